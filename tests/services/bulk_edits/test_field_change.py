import pytest

from library.models import MAIN, Document, Priority, Work
from library.services.bulk_edits.field_change import FieldChange
from library.services.documents import bin, editing
from library.services.documents.history import history_of
from library.services.search import export
from tests.bulk_editing import applied, carried_out, drafted, undone
from tests.further_scheme import standing
from tests.placing import guess, three_schemes
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


def held(field):
    return list(Document.objects.order_by("id").values_list(field, flat=True))


def test_a_field_is_set_found_kept_from_imports_and_put_back():
    document = add(id="1", publisher="Old")
    add(text="Another."), add(text="A third.", publisher="Zeytin")
    sizes, edit = held("size"), applied(FieldChange("publisher", "Zeytin"))
    assert (edit.results, edit.preview["effects"]) == ({"changed": 2, "unchanged": 1}, {"overwrites": 1})
    assert set(Work.objects.filter(stage="filing").values_list("priority", flat=True)) == {Priority.AGAIN}
    file_everything()
    assert (export.chosen({"q": "zeytin"}).count(), held("size")) == (3, sizes)
    assert history_of(document)[0].earlier == [("Publisher", "Old")]
    take(record(id="1", publisher="Imported"), update=True)
    assert held("publisher") == ["Zeytin"] * 3

    undone(edit)
    assert (held("publisher"), held("edited_fields")) == (["Old", "", "Zeytin"], [[]] * 3)


def test_a_field_that_nothing_analyses_asks_for_no_filing():
    add()
    applied(FieldChange("rights", "CC BY"))
    assert (held("rights"), held("processing")) == (["CC BY"], ["done"])
    assert not Work.objects.filter(stage="filing").exists()


def test_one_of_the_other_fields_is_set_removed_and_put_back_without_the_rest():
    document = add(metadata={"shelf": "A", "donor": "Kaya"})
    moved, removed = (applied(FieldChange("metadata", value, "shelf")) for value in ("B", ""))
    assert held("metadata") == [{"donor": "Kaya"}]
    editing.edit(document, {"metadata": {"donor": "Demir"}}, None)
    undone(removed)
    assert held("metadata") == [{"shelf": "B", "donor": "Demir"}]
    undone(moved)
    assert (held("metadata"), held("edited_fields")) == ([{"shelf": "A", "donor": "Demir"}], [["metadata:donor"]])


def test_later_edits_of_the_field_stand_before_and_after():
    unseen, changed, returned, retitled, binned = (add(text=f"Text {n}.", date="1999") for n in range(5))
    edit = drafted(FieldChange("date", "2020"))
    editing.edit(unseen, {"date": "2001"}, None)
    assert carried_out(edit).results == {"changed": 4, "newer": 1}
    for document, values in [(changed, "2002"), (returned, "2003"), (returned, "2020")]:
        editing.edit(document, {"date": values}, None)
    editing.edit(retitled, {"title": "New"}, None)
    bin.trash(Document.objects.filter(pk=binned.pk))
    assert undone(edit).results == {"restored": 2, "spared": 2, "newer": 1}
    assert held("date") == ["2001", "2002", "2020", "1999", "1999"]


def test_of_two_previews_the_later_wins_in_either_order():
    add()
    for order in (1, -1):
        both = [drafted(FieldChange("publisher", f"{name}{order}")) for name in ("earlier", "later")]
        for edit in both[::order]:
            carried_out(edit)
        assert held("publisher") == [f"later{order}"]


def test_another_language_withdraws_what_models_decided():
    three_schemes()
    document = add(text="This is a text in English, and it is long enough for that to be detected.")
    guess(document, "Art", archived=True), guess(document, "Skies", archived=True)
    edit = applied(FieldChange("language", "tr"))
    assert edit.preview["effects"] == {"overwrites": 1, "refiles": 1}
    file_everything()
    assert (held("language"), held("language_detected")) == (["tr"], [False])
    assert (standing(document, MAIN), document.placements.exclude(topics=[]).count()) == (("review", "no_model"), 0)
    undone(edit)
    assert (held("language"), held("language_detected")) == (["en"], [True])
