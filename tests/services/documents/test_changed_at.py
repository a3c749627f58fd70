import pytest
from django.db import connection
from django.utils import timezone

from library.models import Content, Document, Placement, Scheme
from library.services.documents import bin, editing, keyword_editing
from tests.samples import add


@pytest.mark.django_db(transaction=True)
def test_a_document_records_when_any_writer_last_changed_it():
    document, other = add(text="Rain fell.", language="en"), add(text="Snow fell.", language="en")
    rows, scheme = Document.objects.filter(pk=document.pk), Scheme.objects.create(pk=2, slug="kinds", name="Kinds")
    placed = Placement.objects.filter(document=document)

    def changes(write):
        before = rows.get().changed_at
        started = timezone.now()
        write()
        after = rows.get().changed_at
        assert after == before or started <= after <= timezone.now()
        return after != before

    assert changes(lambda: editing.edit(document, {"title": "Rain"}, None))
    assert changes(
        lambda: connection.cursor().execute(f"UPDATE library_document SET rights = 'CC0' WHERE id = {document.pk}")
    )
    assert changes(lambda: Content.objects.filter(pk=document.pk).update(text="Hail fell."))
    assert changes(lambda: keyword_editing.edit(document, ["hail"], None))
    assert changes(lambda: Placement.objects.create(document=document, scheme=scheme, topics=[7], filing="confirmed"))
    assert changes(lambda: placed.update(topics=[8]))
    assert not changes(lambda: placed.update(topics=[8], confidence=0.5))
    assert changes(placed.delete)
    assert not changes(lambda: rows.update(confidence=0.5, suggested=[3], worth=1, rights="CC0"))
    assert not changes(lambda: rows.update(changed_at=document.created_at))
    assert changes(lambda: bin.trash(rows))
    assert Document.objects.get(pk=other.pk).changed_at == other.changed_at
