"""A cell reads as it shows, and what is no value is reported."""

import io
import zipfile
from datetime import datetime

import pytest

from library.formats.record import Record, Subject
from library.formats.records.values.dates import typed_date
from tests.formats.records.catalogues import written
from tests.formats.records.workbooks import make
from tests.formats.records.workbooks.make import workbook
from tests.importing import zipped


def saved_by_libreoffice(name):
    return name, (make.FOLDER / name).read_bytes()


def rewritten(book, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


@pytest.mark.parametrize(
    "file",
    [
        saved_by_libreoffice("numbers.xlsx"),
        saved_by_libreoffice("numbers.csv"),
        ("a.xlsx", make.written()["numbers"]),
        saved_by_libreoffice("numbers.xls"),
        saved_by_libreoffice("numbers.ods"),
    ],
    ids=["LibreOffice", "as LibreOffice shows them", "openpyxl", "XLS", "ODS"],
)
def test_a_cell_reads_as_it_shows(records_of, file):
    assert [record.title for record in records_of(*file)] == [shown for _value, _code, shown in make.NUMBERS]


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        ((9786050000009, "0.00E+00"), "9786050000009"),
        ((1984, "#,##0"), "1984"),
        ((17, ";;;"), "17"),
        (9.91214000000001e15, "9.91214000000001E+15"),
        ((datetime(2019, 2, 1), "mmm-yy"), "2019-02"),
        ((datetime(2019, 2, 1, 10, 30), "d.m.yyyy"), "2019-02-01"),
        ((datetime(2019, 2, 1, 10, 30), "d.m.yyyy h:mm"), "2019-02-01 10:30:00"),
    ],
)
def test_what_depends_on_the_computer_or_hides_digits_is_written_one_way(records_of, cell, read):
    assert records_of("a.xlsx", workbook([["title"], [cell]]))[0].title == read


def test_a_workbook_from_an_old_mac_counts_its_days_from_1904(records_of):
    book = rewritten(workbook([["title"], [(366, "d.m.yy")]]), b"<workbookPr/>", b'<workbookPr date1904="1"/>')
    assert records_of("a.xlsx", book)[0].title == "1905-01-01"


@pytest.mark.parametrize("name", ["formulas.xlsx", "formulas.csv", "formulas.xls", "formulas.ods"])
def test_an_error_refuses_its_row_or_is_left_out_of_the_metadata(rows_of, name):
    lookup, computed, no_id, bad_shelf = rows_of(*saved_by_libreoffice(name))
    assert (lookup.number, lookup.record, no_id.record) == (2, None, None)
    assert "under “topic” shows the spreadsheet's error “#N/A”" in lookup.error
    assert "under “id” shows the spreadsheet's error “#DIV/0!”" in no_id.error
    assert (computed.record.topics, computed.record.warnings) == ([Subject("Physics")], [])
    assert bad_shelf.record.metadata == {}
    assert "“#N/A” under “shelf”" in bad_shelf.record.warnings[0]


@pytest.mark.parametrize("result", [b"<v></v>", b"<v>0</v>"])
def test_a_formula_that_was_never_computed_is_reported(rows_of, result):
    row = rows_of("a.xlsx", rewritten(make.written()["formulas"], b"<v></v>", result))[1]
    assert 'The formula “=IF(1,"Physics")” under “topic” was never computed' in row.error


@pytest.mark.parametrize("cell", ["#YOK", "#BAŞV!", "#NAME?", "Err:502", "########", "=VLOOKUP(A2)", "=B2"])
def test_errors_are_known_in_a_turkish_sheet_and_as_text(rows_of, cell):
    for row in rows_of("a.csv", f"Başlık;Konu\nKitap;{cell}\n") + rows_of("a.xlsx", workbook([["title"], [cell]])):
        assert cell in row.error


def test_text_that_only_resembles_an_error_is_text(records_of):
    titles = ["#MeToo", "C#", "#N/A and other stories", "=mc2"]
    assert [record.title for record in records_of("a.csv", "\n".join(["title", *titles]))] == titles


@pytest.mark.parametrize("key", ["csv", "xlsx"])
def test_an_exported_text_that_equals_an_error_comes_back(records_of, key):
    records = [Record(title=title) for title in ("#N/A", "'#REF!", "Err:502", "=SUM(A1)")]
    assert records_of(f"a.{key}", written(key, records)) == records


def test_only_a_spreadsheet_counts_days(records_of):
    assert [typed_date(typed) for typed in ("20201", "43831", "20201 May", "2020")] == [None, None, None, "2020"]
    [listed] = records_of("a.jsonl", '{"title": "a", "date": "43831"}')
    assert (listed.date, listed.metadata) == ("", {"date": "43831"})
    assert "“43831” is not a date" in listed.warnings[0]
    for file in (("a.csv", "title,date\na,43831"), ("a.xlsx", workbook([["title", "date"], ["a", 43831]]))):
        [record] = records_of(*file)
        assert record.date == "2020-01-01"
        assert "count of days" in record.warnings[0]


def test_a_year_typed_in_a_cell_for_dates_is_pointed_out(records_of):
    [record] = records_of("a.xlsx", workbook([["title", "date"], ["a", (1998, "dd.mm.yyyy")]]))
    assert record.date == "1905-06-20"
    assert "if the year 1998 is typed" in record.warnings[0]


@pytest.mark.parametrize(
    ("date", "taken", "warned"),
    [
        ("31.02.2020", "2020", True),
        ("2019-2020", "2019", True),
        ("yakında", "", True),
        ("29.02.2020", "2020-02-29", False),
    ],
)
def test_a_date_that_is_read_in_part_is_warned_of(records_of, date, taken, warned):
    for file in (("a.csv", f"title,date\na,{date}"), ("a.jsonl", f'{{"title": "a", "date": "{date}"}}')):
        [record] = records_of(*file)
        assert (record.date, [f"“{date}”" in warning for warning in record.warnings]) == (taken, [True] * warned)
