"""Records that come again: under a repeated id, from an export, from Koha, or as deleted."""

import csv
import io
import shutil
import subprocess
from datetime import timedelta
from importlib import import_module

import openpyxl
import pytest
from django.db import connection
from django.db.models import F

from library.formats.records import WRITERS
from library.models import Content, Document, Version
from library.services.base import jobs
from library.services.documents import editing
from library.services.intake import import_reading, imports
from library.services.search import export
from tests.formats.records.catalogues import marc
from tests.importing import catalogue, causes, counts, finish, lines, run_import, table, undone, upload, zipped
from tests.samples import add, topic_names

pytestmark = pytest.mark.django_db

DOE = {"id": "7", "title": "Poems", "authors": ["Doe, Jane"]}
ROE = {"id": "7", "title": "Poems", "authors": ["Roe, Sam"]}


def marc_file(*records, status="n"):
    return b"".join((data := marc(*fields).as_marc())[:5] + status.encode() + data[6:] for fields in records)


def harvest(*records):
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{"".join(records)}</OAI-PMH>'.encode()


def exported(key):
    return f"export{WRITERS[key].ending}", b"".join(WRITERS[key].write(export.records_of(Document.objects.live())))


def exported_rows():
    return list(csv.DictReader(io.StringIO(exported("csv")[1].decode("utf-8-sig"))))


def import_rows(rows, **options):
    return run_import("edited.csv", table(list(rows[0]), *(row.values() for row in rows)), **options)


@pytest.mark.parametrize("options", [{}, {"update": True}, {"dry_run": True}])
@pytest.mark.parametrize("batch", [1, 1000])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(DOE, DOE, ROE)),
        ("a.csv", b"id,title,author\n7,Poems,Doe\n7,Poems,Doe\n7,Poems,Roe\n"),
        ("a.mrc", marc_file(*(["001 7", f"100 1_$a{name}", "245 10$aPoems"] for name in ("Doe", "Doe", "Roe")))),
    ],
    ids=["jsonl", "csv", "marc"],
)
def test_one_id_for_two_books_of_a_file_is_a_conflict(monkeypatch, name, content, batch, options):
    monkeypatch.setattr(import_reading, "BATCH_ROWS", batch)
    imported = run_import(name, content, **options)
    assert counts(imported) == (1, 0, 1, 1)
    assert "The id “7” is also used in row" in causes(imported)[0]
    assert [authors[0][:3] for authors in catalogue("authors")] == ([] if imported.dry_run else ["Doe"])


def test_a_resumed_import_remembers_the_ids_that_it_has_used(monkeypatch):
    monkeypatch.setattr(import_reading, "BATCH_ROWS", 1)
    monkeypatch.setattr(jobs, "SECONDS_BETWEEN_REPORTS", 0)
    imported = upload("a.jsonl", lines(DOE, ROE))
    with monkeypatch.context() as patch:
        patch.setattr(import_reading._Reading, "_let_small_imports_pass", lambda _self: 1 / 0)
        assert (finish(imported).status, catalogue("authors")) == ("failed", [["Doe, Jane"]])
    assert counts(finish(imports.resume(imported))) == (1, 0, 0, 1)
    assert catalogue("authors") == [["Doe, Jane"]]


def test_of_two_rows_with_one_id_the_held_book_keeps_it_even_if_it_comes_second():
    add(DOE)
    assert counts(run_import("a.jsonl", lines(ROE, DOE))) == (0, 0, 1, 1)
    assert catalogue("authors") == [["Doe, Jane"]]


def test_a_later_file_of_one_import_replaces_a_record_only_on_request():
    content = zipped({"1.jsonl": lines(DOE), "2.jsonl": lines(ROE)})
    assert "also used in “c.zip/1.jsonl”" in causes(run_import("c.zip", content))[0]
    assert counts(run_import("c.zip", content, update=True)) == (0, 1, 1, 0)


def test_a_known_id_with_the_same_title_but_another_author_and_year_is_a_conflict():
    add({**DOE, "date": "1950"})
    assert counts(run_import("a.jsonl", lines({**ROE, "date": "1987"}))) == (0, 0, 0, 1)
    assert counts(run_import("a.jsonl", lines({**DOE, "date": "1987"}))) == (0, 1, 0, 0)


@pytest.mark.parametrize("spoiled", ["9.91214E+15", "9,91214E+15", "1e+12"])
def test_an_id_that_a_spreadsheet_rounded_is_refused(spoiled):
    imported = run_import("a.csv", table(["id", "title"], [spoiled, "Poems"], ["12E45", "Songs"]))
    assert "a spreadsheet has rounded" in causes(imported)[0]
    assert catalogue("external_id") == ["12E45"]


def test_an_edited_export_updates_documents_that_have_no_id():
    original = lines({"title": "Tpyo", "topics": ["Art"]}, {"title": "Two", "text": "Words."}, {"title": "Three"})
    run_import("a.jsonl", original)
    add(file=("notes.txt", b"Some notes in a file."))
    rows = exported_rows()
    rows[0] |= {"title": "Another title", "topics": "Law"}
    rows[1] |= {"title": "2", "text": "Others.", "id": "mine"}
    rows[3] |= {"publisher": "P"}
    assert counts(import_rows(rows, dry_run=True)) == counts(import_rows(rows)) == (0, 3, 1, 0)
    assert catalogue("title", "external_id", "publisher")[:3] == [
        ("Another title", None, ""),
        ("2", "mine", ""),
        ("Three", None, ""),
    ]
    assert topic_names(Document.objects.get(title="Another title")) == ["Law"]
    assert add(file=("again.txt", b"Some notes in a file.")).publisher == "P"
    assert (counts(import_rows(rows)), run_import("a.jsonl", original).created) == ((0, 0, 4, 0), 0)


def test_a_row_that_was_copied_in_an_export_overwrites_nothing():
    add(title="Volume one")
    [row] = exported_rows()
    imported = import_rows([row | {"title": "Volume two"}, row])
    assert "empty its classmark_id" in causes(imported)[0]
    assert catalogue("title") == ["Volume one"]


@pytest.mark.parametrize("update", [False, True])
def test_another_librarys_export_overwrites_nothing(update):
    add(title="Poems", text="The first book.", topics=["Art"])
    [row] = exported_rows()
    # The same number, given at another moment: that is another library.
    Document.objects.update(created_at=F("created_at") - timedelta(seconds=1))
    assert import_rows([row | {"publisher": "Theirs", "topics": "Law"}], update=update).created == 1
    assert catalogue("publisher") == ["", "Theirs"]


def test_a_number_without_its_check_updates_a_like_document_only_on_request():
    add(title="Poems", text="The first book.")
    [row] = exported_rows()
    del row["classmark_check"]
    assert counts(import_rows([row])) == (0, 0, 1, 0)
    assert "no classmark_check" in causes(import_rows([row | {"publisher": "P"}]))[0]
    assert counts(import_rows([row | {"publisher": "P"}], update=True)) == (0, 1, 0, 0)
    assert counts(import_rows([row | {"title": "Songs", "text": "Wholly other words."}], update=True)) == (1, 0, 0, 0)


@pytest.mark.parametrize("key", WRITERS)
def test_an_export_in_any_format_comes_back_as_duplicates(key):
    rich = {
        "title": "Melons: <<an>>  introduction...",
        "text": "How melons\r\nare grown.",
        "topics": ["Science > Farming.", "Law; Roman"],
        "language": "tr",
        "authors": ["Örnek, A. B.", "Deneme; Ltd.", "Örnek, A. B."],
        "date": "2019-01-06",
        "publisher": "Örnek Yay.",
        "identifiers": ["raf-12", "https://example.org/1", "10.1000/kavun", "978-0-306-40615-7"],
        "abstract": "First line,\nsecond line.\n\n\nNext paragraph.",
        "rights": "CC BY 4.0\n\nAsk first.",
        "shelf": 7,
        "type": "book",
    }
    run_import("a.jsonl", lines({"id": "1", **rich}, {**rich, "shelf": 8}, {"id": "2", "text": "No title."}))
    kept = [["001 3", "245 00$aStars."], ["245 00$aMoons.", "999 __$c4$d4"], ["245 00$aSuns.", "650 _0$aLight."]]
    run_import("a.mrc", marc_file(*kept), source="annex")
    editing.edit(Document.objects.get(title="Suns"), {"title": "Our sun"}, None)
    add(title="Stars", id="3", source="annex", topics=["Astronomy"], text="")
    before = list(Document.objects.order_by("id").values()), list(Content.objects.order_by("pk").values())
    imported = run_import(*exported(key))
    assert (counts(imported), causes(imported, "warnings")) == ((0, 0, 6, 0), [])
    assert (list(Document.objects.order_by("id").values()), list(Content.objects.order_by("pk").values())) == before


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_an_export_that_libreoffice_saved_changes_only_the_edited_cell(tmp_path):
    first = {
        "title": "Tpyo",
        "text": "One line.\r\nAnother.",
        "date": "2019-01-06",
        "topics": ["Tarım"],
        "shelf": "A-1",
    }
    run_import("a.jsonl", lines(first, {"title": "=Işık", "date": "2020-03", "identifiers": ["9780306406157"]}))
    (tmp_path / "e.csv").write_bytes(exported("csv")[1].replace(b"Tpyo", b"Typo"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    saving = ["soffice", profile, "--headless", "--infilter=CSV:44,34,76", "--convert-to", "xlsx", "e.csv"]
    subprocess.run(saving, cwd=tmp_path, check=True, capture_output=True)
    assert counts(run_import("e.xlsx", (tmp_path / "e.xlsx").read_bytes())) == (0, 1, 1, 0)
    assert list(Version.objects.values_list("fields", flat=True)) == [{"title": "Tpyo"}]


def test_numbers_that_a_spreadsheet_shortened_in_an_export_change_nothing():
    add({"title": "007", "identifiers": ["9780306406157"], "topics": ["005.1"], "shelf": "00017"})
    [row] = exported_rows()
    shortened = {"title": "7", "identifiers": "9,78031E+12", "topics": "5.1", "shelf": "17"}
    assert counts(import_rows([row | shortened])) == (0, 0, 1, 0)
    import_rows([row | shortened | {"shelf": "18"}])
    assert catalogue("title", "identifiers", "metadata") == [("007", ["9780306406157"], {"shelf": "18"})]


@pytest.mark.parametrize(
    ("held", "saved", "edited"),
    [
        ("true", "TRUE", "FALSE"),
        ("5%", "5.00%", "5"),
        ("1e5", "100000", "100001"),
        ("3/4", "2026-03-04", "2026-03-05"),
        ("2020-01-02T10:00:00", "2020-01-02 10:00:00", "2020-01-02 11:00:00"),
        ("17", "17", "017"),
    ],
)
def test_a_cell_that_a_spreadsheet_rewrote_is_no_edit(held, saved, edited):
    add({"title": "Stars", "note": held})
    [row] = exported_rows()
    assert counts(import_rows([row | {"note": saved}])) == (0, 0, 1, 0)
    import_rows([row | {"note": edited}])
    assert catalogue("metadata") == [{"note": edited}]


def test_an_untitled_text_that_a_spreadsheet_cut_short_is_a_duplicate():
    run_import("a.jsonl", lines({"id": "1", "text": (text := "A long text. " * 4000)}))
    assert counts(import_rows([exported_rows()[0] | {"text": text[:32_767]}])) == (0, 0, 1, 0)
    assert catalogue("content__text") == [text]


def test_an_exported_workbook_that_was_saved_as_csv_keeps_its_long_texts_whole():
    add({"title": "Stars", "text": (text := "A long text. " * 6000)})
    sheet = openpyxl.load_workbook(io.BytesIO(exported("xlsx")[1])).active
    sheet["A2"], sheet["B2"] = "new", "Another"
    sheet.delete_cols([cell.value for cell in sheet[1]].index("classmark_id") + 1)
    run_import("saved.csv", table(*sheet.values))
    assert catalogue("title", "content__text", "metadata") == [("Stars", text, {}), ("Another", text, {})]


def test_an_export_whose_ids_lost_their_zeros_updates_its_documents():
    run_import("a.jsonl", lines(*({"id": key, "title": "Editorial"} for key in ("007", "1.1", "1.10"))))
    rows = [row | {"id": key} for row, key in zip(exported_rows(), ("7", "1.1", "1.1"), strict=True)]
    rows[2]["publisher"] = "New Press"
    assert counts(import_rows(rows)) == (0, 1, 2, 0)
    assert catalogue("external_id", "publisher") == [("007", ""), ("1.1", ""), ("1.10", "New Press")]


@pytest.mark.parametrize("dropped", [{"id_source"}, {"id", "id_source"}, {"label_source", "topic_details"}])
def test_an_export_without_some_columns_doubles_and_confirms_nothing(dropped):
    guessed = {"id": "a1", "title": "Stars", "topics": ["Physics"], "label_source": "model"}
    run_import("a.jsonl", lines(guessed), source="annex")
    [row] = exported_rows()
    assert counts(import_rows([{key: row[key] for key in row.keys() - dropped} | {"date": "1999"}])) == (0, 1, 0, 0)
    assert catalogue("source", "external_id", "date", "label_source") == [("annex", "a1", "1999", "model")]


@pytest.mark.parametrize("new_id", ["a2", ""])
def test_an_exported_row_that_was_typed_over_with_another_book_and_id_is_a_new_document(new_id):
    run_import("a.jsonl", lines({"id": "a1", "title": "Stars"}))
    import_rows([exported_rows()[0] | {"id": new_id, "title": "Wheat"}])
    assert catalogue("title") == ["Stars", "Wheat"]


@pytest.mark.parametrize("code", ["00000", '"D-"000'])
def test_a_workbook_whose_ids_were_stored_without_their_format_doubles_nothing(code):
    run_import("a.jsonl", lines({"id": "17", "title": "Stars"}, {"id": "18", "title": "Of another list"}))
    book = openpyxl.Workbook()
    for row in (["id", "title", "year"], [17, "Stars", 1999], [18, "Wheat", 2001]):
        book.active.append(row)
    book.active["A2"].number_format = book.active["A3"].number_format = code
    book.save(saved := io.BytesIO())
    assert counts(run_import("a.xlsx", saved.getvalue())) == (1, 1, 0, 0)
    assert catalogue("title", "date") == [("Stars", "1999"), ("Of another list", ""), ("Wheat", "2001")]


def test_a_year_never_replaces_its_day_but_another_year_does():
    add({**DOE, "date": "2019-01-06"})
    assert counts(run_import("a.jsonl", lines({**DOE, "date": "2019", "publisher": "P"}), update=True))[1] == 1
    assert catalogue("date", "publisher") == [("2019-01-06", "P")]
    run_import("a.jsonl", lines({**DOE, "date": "2018"}))
    assert catalogue("date") == ["2018"]


def test_a_correction_in_a_marc_export_is_taken_and_nothing_else():
    add({**DOE, "publisher": "Old", "abstract": "One line,\nanother.", "identifiers": ["b", "978-0-306-40615-7"]})
    name, content = exported("marcxml")
    assert counts(run_import(name, content.replace(b">Old<", b">New<"))) == (0, 1, 0, 0)
    assert catalogue("publisher", "abstract") == [("New", "One line,\nanother.")]


def test_kohas_number_is_the_id_of_a_record_without_001():
    first, second = (marc_file(["245 10$aSilk", *copies, "999 __$c9$d9"]) for copies in ([], ["952 __$p0001"]))
    add(id="9", title="Another list's ninth")
    assert [counts(run_import("a.mrc", content)) for content in (first, second)] == [(1, 0, 0, 0), (0, 1, 0, 0)]
    assert catalogue("source", "external_id") == [("", "9"), ("koha", "9")]
    assert run_import("a.mrc", marc_file(["245 10$aWool", "999 __$c9$d9"]), source="annex").created == 1
    copies = marc_file(*([f"245 10$a{title}", "999 __$aQA76$c1$i3900"] for title in ("One", "Two")))
    assert counts(run_import("other.mrc", copies)) == (2, 0, 0, 0)


def test_records_that_came_from_koha_before_its_number_counted_get_it():
    content = marc_file(["245 10$aSilk", "999 __$c9$d9"])
    run_import("a.mrc", content, source="annex")
    Document.objects.update(external_id=None, source="")
    with connection.cursor() as cursor:
        cursor.execute(import_module("library.migrations.0006_imports").KOHA_IDS)
    assert counts(run_import("a.mrc", content, source="annex")) == (0, 0, 1, 0)


MARCXML = '<record><controlfield tag="001">d1</controlfield><datafield tag="245"><subfield code="a">Gone</subfield>'
HEADER = "<identifier>oai:x:1</identifier></header>"
DELETION = harvest(f'<record><header status="deleted">{HEADER}</record>')


@pytest.mark.parametrize(
    ("name", "live", "deleted"),
    [
        ("a.mrc", marc_file(["001 d1", "245 10$aGone"]), marc_file(["001 d1", "245 10$aGone"], status="d")),
        ("a.mrc", marc_file(["001 d1", "245 10$aGone"]), marc_file(["001 d1"], status="d")),
        ("a.mrc", marc_file(["245 10$aGone"]), marc_file(["245 10$aGone"], status="d")),
        (
            "a.xml",
            harvest(
                f"<record><header>{HEADER}<metadata>"
                '<title xmlns="http://purl.org/dc/elements/1.1/">Gone</title></metadata></record>'
            ),
            DELETION,
        ),
        (
            "a.xml",
            harvest(f"<record><header>{HEADER}<metadata>{MARCXML}</datafield></record></metadata></record>"),
            DELETION,
        ),
    ],
    ids=["marc", "marc stub", "marc without id", "oai", "oai with marc"],
)
def test_a_deleted_record_is_reported_and_binned_only_where_an_update_is_asked_for(name, live, deleted):
    unknown = run_import(name, deleted)
    assert (counts(unknown), unknown.deleted, Document.objects.count()) == ((0, 0, 0, 0), 1, 0)
    assert causes(unknown, "warnings") == ["The record is marked as deleted, and was not imported."]
    run_import(name, live)
    assert "its document was kept" in causes(run_import(name, deleted), "warnings")[0]
    assert "moved to the bin" in causes(run_import(name, deleted, update=True, dry_run=True), "warnings")[0]
    assert catalogue("title") == ["Gone"]
    binning = run_import(name, deleted, update=True)
    assert (catalogue("title"), Document.objects.get().status) == ([], "trashed")
    assert (undone(binning)["reverted"], catalogue("title")) == (1, ["Gone"])


def test_what_a_reader_took_only_in_part_is_a_warning():
    content = table(["title", "date", "language", "classmark_id"], ["A", "31.02.2020", "Türkçe, İngilizce", "x"])
    for dry_run in (True, False):
        [warning] = causes(run_import("a.csv", content, dry_run=dry_run), "warnings")
        assert [word in warning for word in ("31.02.2020", "first language", "classmark_id “x”")] == [True] * 3
