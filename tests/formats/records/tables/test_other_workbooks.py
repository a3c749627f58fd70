import io
import random
import zipfile

import pytest

from library.formats.record import Subject
from tests.formats.records.workbooks.make import FOLDER
from tests.importing import zipped


@pytest.mark.parametrize("name", ["sheets.xlsx", "sheets.xls", "sheets.ods"])
def test_every_kind_of_workbook_gives_the_same_rows(rows_of, name):
    rows = rows_of(name, (FOLDER / name).read_bytes())
    assert [(row.file, row.number, row.error) for row in rows] == [(f"{name} [Kitaplar]", n, "") for n in (4, 5)]
    assert [(row.record.title, row.record.topics, row.record.date, row.record.warnings) for row in rows] == [
        ("Buğday  ve\narpa", [Subject("Tarım")], "1998", []),
        ("Çeltik", [Subject("Tarım")], "1998", []),
    ]


@pytest.mark.parametrize(
    "content",
    [
        (FOLDER / "sheets.xlsx").read_bytes(),
        "Konu\tBaşlık\nTarım\tBuğday\nTarım\tÇeltik\n".encode("utf-16"),
        "<table><tr><th>Konu<th>Başlık<tr><td rowspan=2>Tarım<td>Buğday<tr><td>&Ccedil;eltik</table>",
    ],
    ids=["XLSX", "tabs", "HTML"],
)
def test_what_is_only_named_xls_is_read_as_what_it_is(records_of, content):
    _first, second = records_of("export.xls", content)
    assert (second.title, second.topics) == ("Çeltik", [Subject("Tarım")])


def with_content(old, new):
    with zipfile.ZipFile(io.BytesIO((FOLDER / "sheets.ods").read_bytes())) as package:
        return zipped({name: package.read(name).replace(old, new) for name in package.namelist()})


def test_a_huge_cell_fails_its_row_alone(rows_of, monkeypatch):
    monkeypatch.setenv("CLASSMARK_MAX_RECORD_SIZE", "1KB")
    first, second = rows_of("a.ods", with_content("Çeltik".encode(), b"x" * 2000))
    assert (first.error, "CLASSMARK_MAX_RECORD_SIZE" in second.error) == ("", True)


def test_rows_that_are_repeated_past_a_sheets_end_are_refused(rows_of):
    endless = with_content(b"<table:table-row ", b'<table:table-row table:number-rows-repeated="999999999" x="" ')
    assert all("damaged" in row.error for row in rows_of("a.ods", endless))


@pytest.mark.parametrize("name", ["sheets.xls", "sheets.ods"])
def test_a_damaged_workbook_gives_rows_or_a_cause(rows_of, name):
    chance, whole = random.Random(1), (FOLDER / name).read_bytes()
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(8):
            damaged[chance.randrange(100, len(whole))] = chance.randrange(256)
        assert all(row.error or row.record for row in rows_of(name, bytes(damaged)))
