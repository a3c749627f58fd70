"""What a librarian edits goes out in every format, comes back, and is spared by imports."""

import pytest

from library.formats.records import WRITERS
from library.formats.records.marc.outgoing import marc_of
from library.models import Document, Keywords
from library.services.documents import bin, editing, keyword_editing
from library.services.search import export
from tests.importing import causes, counts, lines, run_import, undone
from tests.samples import add

pytestmark = pytest.mark.django_db
EDITS = {
    "type": "doctoral thesis",
    "contributors": [{"name": "Kaya, Ayşe", "role": "adviser"}, {"name": "Kaya, Ayşe", "role": "editor"}],
    "other_titles": [{"language": "tr", "text": "Çavdar"}],
    "other_abstracts": [{"language": "tr", "text": "Çavdar üzerine.\n\nEkimi de anlatır."}],
    "author_keywords": ["grain"],
    "metadata": {"shelf": "A 12", "sponsors": ["Ege & Co", "Lê Văn An"]},
}
MARC = b"=LDR  00000nam a2200000 a 4500\n=001  7\n=245  00$aRye\n=520  \\\\$aOn rye.\n=650  \\4$aFarming\n"


def written(key):
    return b"".join(WRITERS[key].write(export.records_of(Document.objects.all())))


@pytest.mark.parametrize(
    ("key", "from_marc"), [("marcxml", True), *((key, False) for key in ("marc21", "dc", "csv", "jsonl"))]
)
def test_edited_fields_and_keywords_go_out_and_come_back(key, from_marc):
    if from_marc:
        run_import("a.mrk", MARC)
    else:
        add(id="7", title="Rye", abstract="On rye.", language="en", topics=["Farming"])
    keyword_editing.edit(editing.edit(Document.objects.get(), EDITS, None), ["winter rye", "sowing"], None)
    name, content = f"export{WRITERS[key].ending}", written(key)
    assert counts(run_import(name, content)) == (0, 0, 1, 0)
    bin.trash(Document.objects.all())
    bin.purge(Document.objects.all())
    run_import(name, content)
    document = Document.objects.get()
    assert {field: getattr(document, field) for field in EDITS} == EDITS
    assert (document.abstract, len(document.topics)) == ("On rye.", 1)
    assert Keywords.objects.values_list("texts", "edited").get() == (["winter rye", "sowing"], True)


def test_a_kept_marc_record_follows_a_change_to_one_paragraph_of_another_abstract():
    notes = ("Bir.$9lang:tr", "İki.$9lang:tr$9continued", "Başka.$9lang:tr")
    run_import("a.mrk", MARC + "".join(f"=520  \\\\$a{note}\n" for note in notes).encode())
    first, second = Document.objects.get().other_abstracts
    assert (first["text"], second["text"]) == ("Bir.\n\nİki.", "Başka.")
    editing.edit(Document.objects.get(), {"other_abstracts": [{**first, "text": "Yeni.\n\nİki."}, second]}, None)
    [marc] = map(marc_of, export.records_of(Document.objects.all()))
    assert [field["a"] for field in marc.get_fields("520")] == ["On rye.", "Başka.", "Yeni.", "İki."]


def test_other_fields_are_notes_that_any_catalogue_shows_but_provenance_is_not():
    add(metadata={"shelf": "A 12", "dc.description.provenance": "Submitted by a@example.org"})
    assert b"<dc:description>shelf: A 12</dc:description>" in written("dc")
    assert b'code="a">shelf: A 12<' in written("marcxml")
    assert b"example.org" not in written("dc") + written("marcxml")


def test_editing_one_other_field_leaves_the_rest_to_imports():
    def imported(**fields):
        return run_import("a.jsonl", lines({"id": "7", "title": "Rye", **fields}))

    imported(shelf="A", copies="1", note="Torn", price="5")
    editing.edit(Document.objects.get(), {"metadata": {"shelf": "Mine", "copies": "1", "price": "5"}}, None)
    update = imported(shelf="B", copies="2", note="Torn", price="6")
    assert Document.objects.get().metadata == {"shelf": "Mine", "copies": "2", "price": "6"}
    assert causes(update, "warnings") == ["A librarian's edit was kept: note, shelf."]
    editing.edit(Document.objects.get(), {"metadata": {"shelf": "Mine", "copies": "2", "price": "9"}}, None)
    undone(update)
    assert Document.objects.get().metadata == {"shelf": "Mine", "copies": "1", "price": "9"}
