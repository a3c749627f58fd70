import csv
import io
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from library.formats.record import Attachment, FormatError, Record, Subject
from library.formats.records import WRITERS, ReadOptions, format_of, read_rows

FORMATS = ["jsonl", "jsonl.gz", "csv", "xlsx", "zip"]
FULL = Record(
    id="007",
    source="branch",
    title="=SUM(A1)",
    text=" Işık\r\n\x0c_x000D_ 😀" * 9000,
    topics=[
        Subject("Bilim > Fizik", "http://example.org/p", "530", translations=(("en", "Science > Physics"),)),
        Subject("Law, Roman"),
    ],
    label_source="model",
    language="tr",
    authors=["Öz, A.; and others", "Şen, B."],
    date="2020-12",
    publisher="@home",
    identifiers=["10.1002/(SICI)1;2-X", "9780306406157"],
    abstract="'=quoted",
    rights="#N/A",
    metadata={
        "shelf": "-A1",
        "title": "other",
        "count": 3,
        "nested": {"a": [None]},
        "=key": "v",
        "empty": "",
    },
    marc="00000nam\x1e\x1fa",
)


def written(key, records):
    return b"".join(WRITERS[key].write(records))


def round_trip(key, records, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"export{WRITERS[key].ending}")
        path.write_bytes(written(key, records))
        return [row.record or row.error for row in read_rows(path, path.name, ReadOptions(**options))]


@pytest.mark.parametrize("key", FORMATS)
def test_an_export_reads_back_with_nothing_lost(key):
    commas = [Record(title=name, topics=[Subject(name)]) for name in ("a,b", "a", "b")]
    assert round_trip(key, [FULL, *commas]) == [FULL, *commas]
    assert round_trip(key, []) == []


TEXT = st.text(st.sampled_from("a ş\"',;|[]=-\t\r\n\x0b\u2028_x0/.\\"), max_size=8)
NAME = TEXT.map(str.strip).filter(bool)
RECORDS = st.builds(
    Record,
    id=st.none() | NAME,
    title=NAME,
    text=TEXT,
    topics=st.lists(st.builds(Subject, NAME), max_size=2),
    authors=st.lists(NAME, max_size=2),
    identifiers=st.lists(NAME, max_size=2),
    metadata=st.dictionaries(TEXT, TEXT | st.integers(-9, 9), max_size=2),
)


@pytest.mark.parametrize("key", ["jsonl", "csv", "xlsx", "zip"])
@settings(derandomize=True, max_examples=30, deadline=None)
@given(records=st.lists(RECORDS, max_size=5))
def test_any_records_read_back_unchanged(key, records):
    assert round_trip(key, records) == records


def test_text_stays_text_in_a_spreadsheet():
    sheet = openpyxl.load_workbook(io.BytesIO(written("xlsx", [FULL]))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    assert (sheet["A2"].value, sheet["B2"].value) == ("007", "=SUM(A1)")
    rows = csv.reader(io.StringIO(written("csv", [replace(FULL, text="\t+1")]).decode("utf-8-sig")))
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@\t\r"))] == []


def test_originals_lie_in_topic_folders_and_come_back_under_their_names():
    def record(name, data, *topics):
        return Record(text="t", topics=[*map(Subject, topics)], file=Attachment(name, lambda: io.BytesIO(data)))

    records = [
        record("a.pdf", b"one", "Bilim > Fizik"),
        record("A.pdf", b"two", "Bilim > Fizik", "Other"),
        record(".list.csv", b"title\nnot a collection", "../up"),
        record("catalogue.jsonl", b'{"text": "nor this"}'),
    ]
    assert zipfile.ZipFile(io.BytesIO(written("zip", records))).namelist() == [
        *["Bilim/Fizik/a.pdf", "Bilim/Fizik/A (2).pdf", "_.._up/_.list.csv", "(no topic)/catalogue.jsonl"],
        "catalogue.jsonl",
    ]
    back = round_trip("zip", records, topics_from_folders=True)
    assert [(r.file.name, r.file.open().read(), r.topics) for r in back] == [
        (r.file.name, r.file.open().read(), r.topics) for r in records
    ]


def test_the_ending_picks_the_format():
    assert [format_of(name) for name in ("a.CSV", "a.jsonl.gz")] == ["csv", "jsonl.gz"]
    with pytest.raises(FormatError, match=r"\.xlsx"):
        format_of("a.pdf")
