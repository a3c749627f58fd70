import gzip
import json

import pytest

from library.formats.records import json_array

RECORDS = [
    {
        "id": 1,
        "title": "Işık ve gölge",
        "text": 'Öğrenciler şöyle dedi: "}] \\ çığ düştü"',
        "topics": ["Sanat"],
    },
    {"id": 2, "title": "Dağ başında", "text": "Yağmur yağıyor,\u2028İstanbul üşüyor", "topics": []},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.JSONL", "\ufeff\n" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("upload", gzip.compress(LINES.encode(), mtime=0)),
        ("a.txt", LINES),
        ("a.json", LINES),
        ("a.json", json.dumps(RECORDS)),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.jsonl", "".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("a.json", json.dumps({"count": 2, "next": None, "results": RECORDS, "after": {"title": "x"}})),
    ],
    ids=range(11),
)
def test_json_gives_the_same_records_however_it_is_saved(records_of, name, content):
    found = [(record.id, record.title, record.text) for record in records_of(name, content)]
    assert found == [(str(record["id"]), record["title"], record["text"]) for record in RECORDS]


def test_a_bad_line_fails_alone_under_its_number(rows_of):
    lines = [b'{"title": ', b"", '{"text": "çğ ışık"}'.encode(), b"[1]", b'{"text": "\xff"}', b"[" * 5000]
    rows = rows_of("a.jsonl", b"\n".join([*lines, b'{"text": "a\\ud800", "x": NaN}']))
    assert [(row.number, bool(row.record)) for row in rows] == [
        *[(1, False), (3, True), (4, False), (5, False), (6, False), (7, True)]
    ]
    assert "not valid JSON" in rows[0].error
    assert "encoding" in rows[3].error


def test_a_bad_element_of_an_array_fails_alone(rows_of):
    rows = rows_of("a.json", '[{"text": "a"}, {"text": oops}, null, "b", {"text": "c"}]')
    assert [row.record and row.record.text for row in rows] == ["a", None, None, None, "c"]


@pytest.mark.parametrize("block", [1, 2, 3, 7])
def test_an_array_is_cut_rightly_wherever_a_block_ends(records_of, monkeypatch, block):
    monkeypatch.setattr(json_array, "_BLOCK", block)
    assert [record.text for record in records_of("a.json", json.dumps(RECORDS))] == [r["text"] for r in RECORDS]


def test_a_file_that_breaks_off_keeps_its_rows_and_says_so(rows_of):
    *good, last = rows_of("a.json", json.dumps(RECORDS)[:-30])
    assert [row.record.id for row in good] == ["1"]
    assert "Nothing after row 1 was read" in last.error
    many = "".join(f'{{"text": "çığ {n**3}"}}\n' for n in range(20_000))
    *good, last = rows_of("a.jsonl.gz", gzip.compress(many.encode())[:-2000])
    assert len(good) > 19_000
    assert "cut short" in last.error


def test_a_line_past_the_limit_fails_alone(rows_of, monkeypatch):
    monkeypatch.setenv("CLASSMARK_MAX_RECORD_SIZE", "1KB")
    first, second = rows_of("a.jsonl", json.dumps({"text": "a" * 5000}) + '\n{"text": "b"}')
    assert "CLASSMARK_MAX_RECORD_SIZE" in first.error
    assert (second.number, second.record.text) == (2, "b")


def test_gzip_may_not_unpack_past_the_limit(rows_of, monkeypatch):
    monkeypatch.setenv("CLASSMARK_MAX_UNPACKED_SIZE", "1MB")
    [row] = rows_of("a.jsonl.gz", gzip.compress(b"\n" * 3_000_000))
    assert "CLASSMARK_MAX_UNPACKED_SIZE" in row.error
