"""Model-written cells, and the workbooks and CSV files that LibreOffice makes of them.

`python -m tests.formats.records.workbooks.make` saves them again. It needs `soffice`.
"""

import io
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

import openpyxl
from openpyxl.comments import Comment

FOLDER = Path(__file__).parent
# A value, its format, and what the cell shows.
NUMBERS = [
    (17, "00000", "00017"),
    (5.1, "000.0", "005.1"),
    (5.1, "000.000", "005.100"),
    (5.13, "000.###", "005.13"),
    (2.5, "0", "3"),
    (0.5, "#.00", ".50"),
    (306406152, "0000000000", "0306406152"),
    (306406152, "0\\-000\\-00000\\-0", "0-306-40615-2"),
    (123456, "000", "123456"),
    (42, '"KT-"0000', "KT-0042"),
    (7, '"No. "General', "No. 7"),
    ("A1", '"Raf "@', "Raf A1"),
    (0.155, "0.0%", "15.5%"),
    (-3, "0.00", "-3.00"),
    (-3, "0;[Red]\\(0\\)", "(3)"),
    (12.5, "0.00\\ [$₺-41F]", "12.50 ₺"),
    (5551234, "[<=9999999]000\\-0000;\\(000\\)\\ 000\\-0000", "555-1234"),
    (9786050000009, "General", "9786050000009"),
    (0.1 + 0.2, "General", "0.3"),
    (datetime(2019, 2, 1), "yyyy\\-mm\\-dd", "2019-02-01"),
    (datetime(2019, 2, 1), "yyyy", "2019"),
    (True, "General", "TRUE"),
]
FORMULAS = [
    ["id", "title", "topic", "shelf"],
    [1, "Lookup", "=NA()"],
    [2, "Computed", '=IF(1,"Physics")'],
    ["=1/0", "No id", "Law"],
    [4, "Bad shelf", "Law", "=NA()"],
]


def workbook(rows):
    """A cell is a value, or a value and its format."""
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for place, cell in enumerate(row, 1):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            book.active.cell(number, place, value).number_format = code
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def sheets():
    """A cover, a table with a merged topic and a comment, and a hidden sheet of lookups."""
    book = openpyxl.Workbook()
    book.active["B2"] = "Katalog"
    table = book.create_sheet("Kitaplar")
    for row in (["Liste"], [], ["Konu", "Başlık", "Yıl"], ["Tarım", "Buğday  ve\narpa", 1998], [None, "Çeltik", 1998]):
        table.append(row)
    table.merge_cells("A4:A5")
    table["B4"].comment = Comment("Not this", "")
    table["C5"].number_format = "#,##0"
    hidden = book.create_sheet("Kodlar")
    hidden.sheet_state = "hidden"
    for number in range(4):
        hidden.append([number, f"kod {number}"])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def written():
    numbers = [[f"n{place}", (value, code)] for place, (value, code, _shown) in enumerate(NUMBERS)]
    return {"numbers": workbook([["id", "title"], *numbers]), "formulas": workbook(FORMULAS), "sheets": sheets()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in written().items():
            (path := Path(scratch, f"{name}.xlsx")).write_bytes(content)
            for kind in ("xlsx", "xls", "ods", "csv:Text - txt - csv (StarCalc):44,34,76"):
                profile = f"-env:UserInstallation={Path(scratch).as_uri()}/profile"
                subprocess.run(
                    ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", FOLDER, path], check=True
                )
