"""Type, contributors, other titles and abstracts, and keywords: in, out, and in libraries that had no such fields."""

from uuid import UUID

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from library.formats.record import FURTHER_FIELDS
from library.models import Document, Topic
from library.services.search import export
from library.services.topics import schemes
from tests.formats.records.catalogues import marc, records_in, written
from tests.importing import catalogue, causes, counts, lines, run_import, table, undone

pytestmark = pytest.mark.django_db(transaction=True)

FURTHER = {
    "type": "doctoral thesis",
    "contributors": [
        {"name": "Ak, Su", "role": "adviser"},
        {"name": "Smith, J. (John)", "role": ""},
        {"name": "Er, Al", "role": "jury member"},
        {"name": "Ege Üniversitesi", "role": "institution"},
    ],
    "other_titles": [{"language": "en", "text": "Wheat; a study"}],
    "other_abstracts": [{"language": "en", "text": "It grows."}, {"language": "vi", "text": "Lúa mì mọc."}],
    "author_keywords": ["buğday, sert", "sulama"],
}
THESIS = {"id": "1", "title": "Buğday", "abstract": "Büyür.", "language": "tr", "authors": ["Örnek, Ayşe"], **FURTHER}
ENDINGS = {"jsonl": "jsonl", "csv": "csv", "xlsx": "xlsx", "marc21": "mrc", "marcxml": "xml", "dc": "dc.xml"}


def exported(format):
    return f"out.{ENDINGS[format]}", written(format, export.records_of(Document.objects.all()))


@pytest.mark.parametrize("with_scheme_of_types", [False, True])
def test_they_go_out_in_every_format_and_come_back_as_no_labels(tmp_path, with_scheme_of_types):
    run_import("a.jsonl", lines(THESIS))
    if with_scheme_of_types:
        schemes.create_scheme("type", "Type")
    for format in ENDINGS:
        [record] = records_in(tmp_path, *exported(format))
        assert {name: getattr(record, name) for name in FURTHER_FIELDS} == FURTHER, format
        assert (record.authors, record.abstract, record.topics, record.metadata) == (["Örnek, Ayşe"], "Büyür.", [], {})
        assert counts(run_import(*exported(format))) == (0, 0, 1, 0), format


def test_an_import_updates_them_and_is_undone():
    run_import("a.csv", table(["id", "title", "Danışman"], ["1", "Buğday", "Ak, Su"]))
    update = run_import("b.csv", table(["id", "title", "Danışman", "Tür"], ["1", "Buğday", "Er, Al", "Tez"]))
    assert catalogue("contributors", "type", "metadata") == [([{"name": "Er, Al", "role": "adviser"}], "Tez", {})]
    undone(update)
    assert catalogue("contributors", "type") == [([{"name": "Ak, Su", "role": "adviser"}], "")]


def test_an_import_says_that_it_cannot_change_a_held_documents_keywords():
    def remark(*keywords):
        return run_import("a.jsonl", lines(THESIS | {"librarian_keywords": keywords})).rows.get().message

    assert (remark("rye", "oats"), remark("oats", "rye"), remark()) == ("", "", "")
    assert remark("wheat").startswith("Its keywords were left as they are.")


def test_a_value_of_another_shape_stays_metadata():
    run_import("a.jsonl", lines({"title": "A", "type": {"code": 3}, "keywords": [["a", 0.5]]}))
    assert catalogue("type", "author_keywords", "metadata") == [
        ("", [], {"type": {"code": 3}, "keywords": [["a", 0.5]]})
    ]


def test_the_api_takes_shows_and_changes_them(api):
    url = f"/api/v1/documents/{api.post('/api/v1/documents/', THESIS).json()['id']}/"
    assert {name: api.get(url).json()[name] for name in FURTHER} == FURTHER
    changes = {"contributors": [{"name": "Su"}], "other_titles": [{"text": "Rye", "language": "English"}], "type": ""}
    assert api.patch(url, changes).status_code == 200
    assert catalogue(*changes) == [([{"name": "Su", "role": ""}], [{"text": "Rye", "language": "en"}], "")]
    for wrong in ({"contributors": [{"role": "editor"}]}, {"other_titles": ["Rye"]}, {"metadata": [1]}):
        assert api.patch(url, wrong).status_code == 400


def test_the_api_makes_no_document_of_a_collection(api):
    file = SimpleUploadedFile("refs.txt", b"TY  - JOUR\nTI  - Oats\nER  - \n")
    response = api.post("/api/v1/documents/", {"file": file}, format="multipart")
    assert (response.status_code, "imports/" in response.json()["detail"], catalogue("id")) == (400, True, [])


DC = """<record xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title xml:lang="en">Rye</dc:title>
<dc:title xml:lang="tr">Çavdar</dc:title><dc:type>Thesis</dc:type><dc:contributor>Ak, Su</dc:contributor>
<dc:language>tr</dc:language></record>"""
# A file, the document that release 0.3.0 made of it, and what an update changes in that.
EARLIER = {
    "a.csv": (
        table(["title", "Tür", "Keywords"], ["Rye", "Tez", "a; b"]),
        {
            "title": "Rye",
            "metadata": {"Tür": "Tez", "Keywords": "a; b"},
            "fingerprint": "d5e5557d8d32158caff84ea497db04b6",
        },
        {"type": "Tez", "author_keywords": ["a", "b"], "metadata": {}},
    ),
    "a.jsonl": (
        lines({"id": "1", "title": "Rye", "type": "Book", "editor": None}),
        {
            "external_id": "1",
            "title": "Rye",
            "metadata": {"type": "Book", "editor": None},
            "fingerprint": "bc5b4b5fb7452a8dcd9f5e0fd57b1820",
        },
        {"type": "Book"},
    ),
    "dc.xml": (
        DC.encode(),
        {"title": "Rye", "language": "tr", "fingerprint": "a66b0de94e133b6c84c30aa3ac1ae9e1"}
        | {"metadata": {"type": ["Thesis"], "contributor": ["Ak, Su"], "other_titles": ["Çavdar"]}},
        {"title": "Çavdar", "type": "Thesis", "contributors": [{"name": "Ak, Su", "role": ""}], "metadata": {}},
    ),
    "zotero.csv": (
        table(["Key", "Item Type", "Title", "Abstract Note"], ["ZK1", "book", "Rye", "It grows."]),
        {"title": "Rye", "metadata": {"Key": "ZK1", "Item Type": "book", "Abstract Note": "It grows."}}
        | {"fingerprint": "dbe9a046703baf3140a49040c6837ac0"},
        {"external_id": "ZK1", "abstract": "It grows.", "type": "book", "metadata": {}},
    ),
    "dspace.csv": (
        table(["id", "dc.title[en]", "dc.title[tr]", "dc.language.iso"], ["1", "Rye", "Çavdar", "tr"]),
        {"external_id": "1", "title": "Rye", "language": "tr", "metadata": {"dc.title[tr]": "Çavdar"}}
        | {"fingerprint": "2538cda5a09617b2503b6ca0b37b5d94"},
        {"title": "Çavdar", "other_titles": [{"language": "en", "text": "Rye"}], "metadata": {}},
    ),
    "garbled.csv": (
        table(["title"], ["BuÄŸday Ã¼retimi"]),
        {"title": "BuÄŸday Ã¼retimi", "fingerprint": "a94a32bfe52040efc45502134f5e17d5"},
        {"title": "Buğday üretimi"},
    ),
    "a.mrc": (
        marc("245 00$aTe\u0301\u0302", "700 1_$aAk, Su$4trl").as_marc(),
        {"title": "Té\u0302", "authors": ["Ak, Su"], "fingerprint": "7ea860c599ce0cee76ddbff8a3e4d246"},
        {"title": "Tế", "authors": [], "contributors": [{"name": "Ak, Su", "role": "translator"}]},
    ),
}


def stored_earlier(name):
    run_import("first.jsonl", lines({"title": "To be rewritten"}))
    fields = EARLIER[name][1]
    Document.objects.update(**fields | {"fingerprint": UUID(fields["fingerprint"])})
    return Document.objects.values().get()


@pytest.mark.parametrize("name", EARLIER)
def test_a_file_that_an_earlier_release_imported_is_the_same_and_an_update_reads_it_anew(name):
    (content, _fields, improved), before = EARLIER[name], stored_earlier(name)
    again = run_import(name, content)
    assert (counts(again), Document.objects.values().get()) == ((0, 0, 1, 0), before)
    assert any("read better" in cause for cause in causes(again, "warnings")) == bool(
        improved.keys() & {"title", "abstract"}
    )
    assert counts(run_import(name, content, update=True)) == (0, 1, 0, 0)
    assert Document.objects.values(*improved).get() == improved
    assert counts(run_import(name, content, update=True)) == counts(run_import(name, content)) == (0, 0, 1, 0)


def test_what_an_earlier_release_kept_as_metadata_goes_out_once_and_stays():
    before = stored_earlier("dc.xml")
    assert [exported("dc")[1].decode().count(text) for text in ("Thesis", "Ak, Su", "Çavdar")] == [1, 1, 1]
    for format in ENDINGS:
        assert counts(run_import(*exported(format))) == (0, 0, 1, 0), format
    assert Document.objects.values().get() == before


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.ris", "TY  - JOUR\nTI  - Wheat\nKW  - FARMING\nKW  - Dry soil\nER  - "),
        ("a.bib", "@article{a, title={Wheat}, keywords={FARMING, Dry soil}}"),
        ("a.json", '[{"title": "Wheat", "issued": {"raw": "2001"}, "keyword": "FARMING, Dry soil"}]'),
    ],
)
def test_a_reference_lists_keywords_only_choose_among_a_librarys_own_topics(name, data):
    run_import("own.jsonl", lines({"title": "Barley", "topics": ["Farming"]}))
    run_import(name, data.encode())
    wheat, [topic] = Document.objects.get(title="Wheat"), Topic.objects.all()
    assert (wheat.topics, wheat.author_keywords) == ([topic.pk], ["Dry soil"])
    run_import("b" + name, data.replace("Wheat", "Rye").encode(), columns={"subjects": "topics"})
    assert Topic.objects.count() == 2
