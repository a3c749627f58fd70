"""A file that is corrected and imported again, as a mended file or as a new one."""

import io
import json
import random
from datetime import timedelta

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db.models import F

from library.models import Document, Import, ImportRow
from library.services.base.errors import LibraryError
from library.services.documents import editing, labels
from library.services.intake import import_reading, import_report, imports
from library.services.intake.import_preview import Preview
from library.services.topics.topic_tree import current_tree
from tests.importing import catalogue, causes, counts, lines, run_import, table, undone, work, zipped
from tests.samples import demo_records, topic_names

pytestmark = pytest.mark.django_db

HEADINGS = ["Sıra", "Eser Adı", "Yazar", "Özet", "Konu", "Dil", "Yayın Tarihi"]


def books(count=8):
    return [
        [
            n,
            item["title"],
            f"Yazar {item['title'].split()[0]}",
            item["text"],
            item["topics"][0],
            "Türkçe",
            f"{n}.03.2020",
        ]
        for n, item in enumerate(demo_records("tr")[:count], 1)
    ]


def listed(rows):
    return table(HEADINGS, *rows)


def workbook(rows):
    book = openpyxl.Workbook()
    for row in (HEADINGS, *rows):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def shelf():
    documents = Document.objects.live()
    return sorted((one.title, one.authors, one.abstract, one.date, one.metadata, topic_names(one)) for one in documents)


def topics():
    return sorted(topic.name for topic in current_tree().live_topics())


@pytest.mark.parametrize(("name", "saved"), [("a.csv", listed), ("a.xlsx", workbook)])
def test_a_mended_list_gives_the_library_that_a_right_one_would_have_given(name, saved):
    right, wrong = books(), books()
    wrong[0][1] = wrong[0][3] = ""
    wrong[1][5] = "Trükçe"
    wrong[2][6] = "31.02.2020"
    wrong[3][6] = "bilinmiyor"
    wrong[4][4] = "Sağlk"
    wrong[5][1] = "Wholly another title"
    right[6][2] = ""
    clean = run_import(name, saved(right))
    wanted = shelf(), topics()
    undone(clean)
    Document.objects.all().delete()

    first = run_import(name, saved(wrong))
    before = shelf(), topics()
    for dry_run in (True, False):
        mended = run_import(name, saved(right), mends=first, dry_run=dry_run)
        assert (counts(mended), causes(mended, "warnings")) == ((2, 5, 1, 0), [])
    assert (shelf(), topics()) == wanted
    assert counts(run_import(name, saved(right), dry_run=True)) == (0, 0, 8, 0)
    undone(mended)
    assert (shelf(), topics()) == before


@pytest.mark.parametrize("seed", range(6))
def test_rows_keep_their_documents_through_renumbering_sorting_additions_and_corrections(monkeypatch, seed):
    monkeypatch.setattr(import_reading, "BATCH_ROWS", 5)
    chance, rows = random.Random(seed), books(16)
    first = run_import("a.csv", listed(rows[:12]))
    numbers = catalogue("id")
    mended = [*chance.sample(list(zip(numbers, rows, strict=False)), 10), *((None, row) for row in rows[12:])]
    chance.shuffle(mended)
    for place, (_number, row) in enumerate(mended, 1):
        row[0], row[chance.choice([1, 2, 3])] = place, f"Corrected {place}"
    second = run_import("b.csv", listed(row for _number, row in mended), mends=first)
    assert counts(second) == (4, 10, 0, 0)
    taken = second.rows.order_by("position").values_list("document_id", flat=True)
    assert [key if key in numbers else None for key in taken] == [number for number, _row in mended]


def test_a_slip_in_a_list_of_bare_titles_is_mended_but_another_volume_or_book_is_added():
    first = run_import("a.csv", table(["title"], ["Wra and Peace"], ["Emma"], ["Diaries 1"], ["Ulysses"]))
    run_import("a.csv", table(["title"], ["War and Peace"], ["Emma"], ["Diaries 2"], ["Beloved"]), mends=first)
    assert catalogue("title") == ["War and Peace", "Emma", "Diaries 1", "Ulysses", "Diaries 2", "Beloved"]


def test_a_book_with_the_same_title_takes_no_other_books_document():
    head, doe, roe = ["title", "author", "year"], ["Poems", "Doe, Jane", "1950"], ["Poems", "Roe, Sam", "1987"]
    first = run_import("a.csv", table(head, doe))
    assert counts(run_import("a.csv", table(head, roe), mends=first)) == (1, 0, 0, 0)
    assert counts(run_import("a.csv", table(head, [*doe[:2], "1960"], doe, roe), mends=first)) == (1, 0, 2, 0)


def test_a_file_of_only_the_failed_rows_adds_them():
    rows = [["title", "author", "year", "language"], *([title, "Doe", "1950", "en"] for title in ("Poems", "B", "C"))]
    first = run_import("a.csv", table(*rows, ["Poems", "Doe", "1960", "Elvish"]))
    assert counts(run_import("a.csv", table(rows[0], ["Poems", "Doe", "1960", "en"]), mends=first)) == (1, 0, 0, 0)


def test_a_file_is_mended_again_from_either_page_and_a_librarians_work_stays():
    rows = books(3)
    first = run_import("a.csv", listed(rows[:2]))
    second = run_import("a.csv", listed(rows), mends=first)
    document = Document.objects.get(title=rows[0][1])
    editing.edit(document, {"date": "1999"}, None)
    labels.confirm(document, document.topics, None)
    for earlier, year in ((first, "2001"), (second, "2002")):
        run_import("a.csv", listed([*row[:4], "Yeni", "tr", year] for row in rows), mends=earlier)
        assert catalogue("date") == ["1999", year, year]
    assert topic_names(document) == [rows[0][4]]


def test_ids_are_corrected_and_a_title_is_corrected_under_its_id():
    first = run_import("a.csv", table(["No", "title"], ["1", "Emam"], ["22", "Ulysses"]), columns={"No": "id"})
    mended = run_import("a.csv", table(["No", "title"], ["1", "Emma"], ["2", "Ulysses"]), mends=first)
    assert catalogue("external_id", "title") == [("1", "Emma"), ("2", "Ulysses")]
    run_import("b.jsonl", lines({"id": "22", "title": "Beloved"}))
    undone(mended)
    assert catalogue("external_id", "title") == [("1", "Emam"), ("2", "Ulysses"), ("22", "Beloved")]


def test_a_mended_zip_replaces_a_damaged_file_and_moves_another():
    first = run_import("c.zip", zipped({"Art/a.txt": "One.", "Law/b.pdf": b"%PDF-1.4 x"}), topics_from_folders=True)
    assert counts(run_import("c.zip", zipped({"Law/a.txt": "One.", "Law/b.pdf": "Two."}), mends=first)) == (0, 2, 0, 0)
    assert (catalogue("filename", "processing"), topics()) == ([("a.txt", "done"), ("b.pdf", "done")], ["Law"])


def test_a_dry_run_cannot_be_mended():
    with pytest.raises(LibraryError, match="nothing to mend"):
        run_import("a.csv", b"title\nA", mends=run_import("a.csv", b"title\nA", dry_run=True))


def test_the_api_and_the_command_take_a_mended_file(api, tmp_path, capsys):
    first = run_import("a.csv", b"title,year\nEmma,1851\n")
    for mends, status in ((first.pk + 1, 400), ("x", 400), (first.pk, 202)):
        sent = {"file": SimpleUploadedFile("a.csv", b"title,year\nEmma,1816\n"), "mends": mends}
        assert api.post("/api/v1/imports/", sent, format="multipart").status_code == status
    work()
    assert catalogue("date") == ["1816"]
    (path := tmp_path / "a.csv").write_text("title,year\nEmma,1815\n")
    call_command("import_documents", path, "--mends", first.pk, "--json")
    assert (json.loads(capsys.readouterr().out)["updated"], catalogue("date")) == (1, ["1815"])
    with pytest.raises(CommandError, match="no import 0"):
        call_command("import_documents", path, "--mends", 0)


def test_any_other_import_names_its_likely_repeats():
    held = [{"title": "Poems", "authors": ["Doe"]}, {"title": "Old", "abstract": "On bees."}, {"text": "Only text."}]
    run_import("a.jsonl", lines(*held))
    again = [{**item, "row": 1} for item in held] + [{"title": "Poems", "authors": ["Roe"]}, {"title": "New"}]
    again[0]["title"], again[1]["title"] = "POEMS", "Bees"
    numbers = catalogue("id")
    for dry_run in (True, False):
        imported = run_import("b.jsonl", lines(*again), dry_run=dry_run)
        assert list(imported.rows.order_by("position").values_list("repeats", flat=True)) == [*numbers, None, None]
        assert import_report.summary(imported)["likely_repeats"] == 3
        assert f"the same as document {numbers[0]}," in causes(imported, "warnings")[0]


def test_a_dry_run_keeps_its_samples_for_a_day():
    trial = run_import("a.jsonl", lines({"title": "Emma", "topic": "Art > Novels", "shelf": 3}), dry_run=True)
    preview = Preview.of(trial)
    assert (preview.samples[0].title, preview.unmapped_columns) == ("Emma", ["shelf"])
    assert preview.new_topics == ["Art", "Art > Novels"]
    Import.objects.update(finished_at=F("finished_at") - timedelta(days=2))
    imports.finish_imports()
    assert (Import.objects.get().preview, ImportRow.objects.get().title) == ({}, "")


def test_a_row_whose_title_was_respelled_is_matched_after_sorting():
    rows = [["Tutunamyanlar", "Atay", 1972], ["Huzur", "Tanpınar", 1949], ["Yaban", "Karaosmanoğlu", 1932]]
    first = run_import("a.csv", table(["title", "author", "year"], *rows))
    rows[0][0] = "Tutunamayanlar"
    mended = run_import("a.csv", table(["title", "author", "year"], *sorted(rows)), mends=first)
    assert (counts(mended), catalogue("title")) == ((0, 1, 2, 0), ["Tutunamayanlar", "Huzur", "Yaban"])


def test_ids_keep_the_zeros_that_a_spreadsheet_dropped_from_the_mended_file():
    first = run_import("a.csv", table(["id", "title", "year"], ["0051", "Ateş", 1990], ["0052", "Su", 1991]))
    run_import("a.csv", table(["id", "title", "year"], [51, "Ateş", 1990], [52, "Su", 1992]), mends=first)
    assert catalogue("external_id", "date") == [("0051", "1990"), ("0052", "1992")]
