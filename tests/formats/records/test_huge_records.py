"""In every format, a record past the limit is refused alone, and is never held whole."""

import json
import tracemalloc
import zipfile

import pytest

from library.formats.records import read_rows
from tests.formats.records.catalogues import marc
from tests.formats.records.workbooks import make
from tests.importing import zipped

MB = 2**20
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def as_workbook(titles, shared):
    """LibreOffice's workbook, with other cells."""
    with zipfile.ZipFile(make.FOLDER / "numbers.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist()}
    texts = ["title", *titles]
    cell = '<c t="s"><v>{0}</v></c>' if shared else '<c t="inlineStr"><is><t>{1}</t></is></c>'
    rows = "".join(f"<row>{cell.format(*entry)}</row>" for entry in enumerate(texts))
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst>{''.join(f'<si><t>{text}</t></si>' for text in texts if shared)}</sst>"
    return zipped(parts)


def as_xml(root, record, titles):
    return f"<{root} {DC}>{''.join(map(record.format, titles))}</{root}>"


FILES = {
    "inline.xlsx": lambda titles: as_workbook(titles, shared=False),
    "shared.xlsx": lambda titles: as_workbook(titles, shared=True),
    "a.csv": lambda titles: "\n".join(["title", *titles]),
    "lines.csv": lambda titles: (
        "title,text\n"
        + "".join('"{}",\n'.format(title.replace("x" * 999, 'x,""' + "x" * 990 + "\n")) for title in titles)
    ),
    "a.jsonl": lambda titles: "\n".join(json.dumps({"title": title}, ensure_ascii=False) for title in titles),
    "a.json": lambda titles: json.dumps([{"title": title, "notes": ['"]}\\']} for title in titles]),
    "a.mrc": lambda titles: b"".join(
        marc("245 00$a~").as_marc().replace(b"\x1fa~", b"\x1fa" + title.encode()) for title in titles
    ),
    "marc.xml": lambda titles: as_xml(
        "collection", '<record><datafield tag="245"><subfield code="a">{}</subfield></datafield></record>', titles
    ),
    "dc.xml": lambda titles: as_xml("records", "<record><dc:title>{}</dc:title></record>", titles),
    "oai.xml": lambda titles: as_xml(
        "OAI-PMH", "<record><metadata><dc:title>{}</dc:title></metadata></record>", titles
    ),
}


def saved(tmp_path, name, titles):
    content = FILES[name](titles)
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


@pytest.mark.parametrize("name", FILES)
def test_a_huge_record_is_refused_alone_and_never_held(tmp_path, monkeypatch, name):
    monkeypatch.setenv("CLASSMARK_MAX_RECORD_SIZE", "1MB")
    list(read_rows(saved(tmp_path, name, ["To load the reader"]), name))
    path = saved(tmp_path, name, ["Before", "x" * 30 * MB, "After"])
    tracemalloc.start()
    try:
        before, huge, after = read_rows(path, name)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (before.record.title, after.record.title) == ("Before", "After")
    assert (huge.number, after.number) == (before.number + 1, before.number + 2)
    assert "past the limit of 1 MB" in huge.error
    assert "CLASSMARK_MAX_RECORD_SIZE" in huge.error
    assert peak < 15 * MB


@pytest.mark.parametrize("name", ["inline.xlsx", "shared.xlsx", "a.json", "dc.xml"])
def test_a_long_record_within_the_limit_is_whole(tmp_path, name):
    titles = ["Before", "ş" * 6 * MB, "After"]  # more than libxml2 takes as one text
    assert [row.record.title for row in read_rows(saved(tmp_path, name, titles), name)] == titles


@pytest.mark.parametrize("name", ["inline.xlsx", "a.csv", "a.jsonl", "a.mrc", "dc.xml"])
def test_the_limit_counts_bytes(tmp_path, monkeypatch, name):
    monkeypatch.setenv("CLASSMARK_MAX_RECORD_SIZE", "1MB")
    [row] = read_rows(saved(tmp_path, name, ["ệ" * (MB // 2)]), name)
    assert "past the limit" in row.error


def test_the_cells_of_a_row_add_up(rows_of, monkeypatch):
    monkeypatch.setenv("CLASSMARK_MAX_RECORD_SIZE", "50KB")
    rows = rows_of("a.xlsx", make.workbook([["title", "text"], ["x" * 30_000] * 2, ["x" * 30_000]]))
    assert ["past the limit" in row.error for row in rows] == [True, False]
