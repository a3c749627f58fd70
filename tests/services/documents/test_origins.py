import pytest

from library.models import Document
from library.services.documents import editing, origins
from library.services.documents.origins import Origin, origins_of
from library.services.documents.reading import LONG, document_text, extracted_from, text_of
from library.services.training.training_jobs import confirmed_examples
from tests import importing
from tests.formats.describing import typesetting
from tests.formats.describing.prose import ABSTRACT, OZET, TEXT
from tests.formats.describing.samples import SAMPLES
from tests.samples import add

pytestmark = pytest.mark.django_db
THESIS, SAID = SAMPLES["tr-all-one-size"]
FILE = ("tez.pdf", typesetting.pdf(THESIS))


def held():
    return Document.objects.get()


def test_a_file_fills_only_what_its_record_left_blank(api):
    document = add(file=FILE, title="Given")
    assert (document.title, document.authors, document.abstract) == ("Given", SAID["authors"], OZET)
    assert document.other_abstracts == [{"language": "en", "text": ABSTRACT}]
    editing.edit(document, {"date": "2020"}, None)
    shown = api.get(f"/api/v1/documents/{document.pk}/").json()["origins"]
    assert [shown[name] for name in ("title", "abstract", "date")] == [
        {"source": "record", "page": None},
        {"source": "page", "page": 2},
        {"source": "librarian", "page": None},
    ]


def test_reading_again_keeps_a_later_record_and_a_librarians_blank():
    editing.edit(add(file=FILE, id="1"), {"authors": []}, None)
    importing.run_import("a.jsonl", importing.lines({"id": "1", "title": SAID["title"], "abstract": "Its own."}))
    document = held()
    origins.describe(document, extracted_from(document))
    assert (document.authors, document.abstract, document.date) == ([], "Its own.", "2019")
    assert origins_of(document)["abstract"] == Origin("record")


def listed(*records):
    rows = importing.lines(*({"file": FILE[0], **record} for record in records))
    return importing.run_import("a.zip", importing.zipped({"list.jsonl": rows, FILE[0]: FILE[1]}))


def test_a_later_record_without_an_id_outranks_the_pages_of_its_file_but_no_record_or_librarian():
    editing.edit(add(file=FILE, date="2001"), {"authors": ["Own"]}, None)
    record = {"title": "Listed", "authors": ["Listed"], "date": "2002", "publisher": "Press", "shelf": "A"}
    imported = listed(record, {"title": "Twice", "rights": "Free"})
    fields = ("title", "authors", "date", "publisher", "rights", "abstract", "metadata")
    assert importing.catalogue(*fields) == [("Listed", ["Own"], "2001", "Press", "", OZET, {"shelf": "A"})]
    assert [row.outcome for row in imported.rows.order_by("position")] == ["updated", "duplicate"]
    again = listed(record)
    assert [row.outcome for row in again.rows.all()] == ["duplicate"]
    importing.undone(again)
    importing.undone(imported)
    assert importing.catalogue("title", "publisher") == [(SAID["title"], "")]


def test_undoing_an_import_makes_a_value_the_files_again():
    add(file=FILE, id="1")
    imported = importing.run_import("a.jsonl", importing.lines({"id": "1", "title": SAID["title"], "date": "2001"}))
    assert (held().date, origins_of(held())["date"]) == ("2001", Origin("record"))
    importing.undone(imported)
    assert (held().date, origins_of(held())["date"]) == ("2019", Origin("page", 1))


def test_another_file_brings_its_own_description_and_undoing_that_takes_it_away():
    before = origins_of(add(file=FILE, id="1", publisher="Given"))
    source, said = SAMPLES["en-run-in-headings"]
    parts = {"list.jsonl": importing.lines({"id": "1", "file": "b.pdf"}), "b.pdf": typesetting.pdf(source)}
    imported = importing.run_import("a.zip", importing.zipped(parts), update=True)
    fields = ("title", "identifiers", "other_titles", "publisher")
    assert importing.catalogue(*fields) == [(said["title"], said["identifiers"], [], "Given")]
    importing.undone(imported)
    assert (held().title, held().identifiers, origins_of(held())) == (SAID["title"], [], before)


def test_what_an_earlier_release_read_is_not_said_to_be_the_records():
    add(file=FILE, publisher="Given")
    Document.objects.update(read_from=None)
    assert ("title" in origins_of(held()), origins_of(held())["publisher"]) == (False, Origin("record"))


LONG_TEXT = "\n\n".join(
    [
        *(
            "Acknowledgements",
            "I thank my family.",
            "Contents",
            "1. Introduction",
            "1",
            "2. Methods 7",
            "References 90",
        ),
        *("Preface", "Printed in Leeds, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20. " * 9, "1. Introduction"),
        *[TEXT] * 30,
        *("The last chapter ends here.", "References", "Brown, A. Astronomy."),
    ]
)


def test_a_long_document_is_judged_by_its_abstract_keywords_and_opening_in_training_and_filing():
    document = add(text=LONG_TEXT, abstract=ABSTRACT, author_keywords=["wheat crops"], topics=["A"], language="en")
    judged = document_text(document)
    assert judged == confirmed_examples("en")[0].text
    assert judged.body.startswith(f"wheat crops\n\n{ABSTRACT}\n\n" * 20 + f"1. Introduction\n\n{TEXT}")
    assert [word for word in ("family", "Leeds", "last chapter", "Astronomy") if word in judged.body] == []
    assert judged.whole == f"{ABSTRACT}\n\n{LONG_TEXT}"


def test_without_an_abstract_only_its_front_matter_and_references_are_left_out():
    body = text_of("", "", LONG_TEXT).body
    assert (body[:24], body[-29:]) == ("1. Introduction\n\nFarming", "The last chapter ends here.\n\n")


def test_an_abstract_in_another_language_does_not_speak_for_the_text():
    document = add(text=LONG_TEXT, abstract=OZET)
    assert (document.language, document_text(document).body.count(OZET)) == ("en", 1)


def test_news_and_catalogue_records_are_judged_as_they_stand():
    assert len(TEXT * 10) > LONG
    news = f"{TEXT}\nIntroduction\n{TEXT * 10}"
    assert text_of("T", "", news).body == news
    assert text_of("T", ABSTRACT, TEXT, ["wheat"]).body == f"{ABSTRACT}\n\n{TEXT}"
