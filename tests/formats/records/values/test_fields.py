import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from library.formats.record import FormatError, Record, Subject
from library.formats.records.values.dates import iso_date
from library.formats.records.values.fields import record_from


def test_a_record_is_read_as_people_write_it():
    written = {"id": 7.0, "Title": " Maç ", "topics": "Spor", "lang": "Türkçe", "shelf": {"row": [1]}}
    assert record_from(written) == Record(
        id="7", title="Maç", topics=[Subject("Spor")], language="tr", metadata={"shelf": {"row": [1]}}
    )


def test_an_id_of_zero_is_an_id_and_an_empty_one_is_none():
    assert [record_from({"id": id, "text": "a"}).id for id in (0, "", " ", None)] == ["0", None, None, None]


def test_what_postgresql_refuses_is_taken_out_everywhere():
    record = record_from({"text": "a\0b\ud800", "topics": ["x\0"], "k\0": ["\udc00", float("nan"), 2**70]})
    assert (record.text, record.topics) == ("ab\ufffd", [Subject("x")])
    assert record.metadata == {"k": ["\ufffd", None, str(2**70)]}


def test_the_usual_name_of_a_field_wins_and_the_other_is_kept():
    record = record_from({"category": "News", "topics": ["Sport"], "body": "b", "text": "t", "source": "AP"})
    assert (record.topics, record.text, record.source) == ([Subject("Sport")], "t", "")
    assert record.metadata == {"category": "News", "body": "b", "source": "AP"}


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ([], "must be an object"),
        ({"id": 1, "text": " "}, "no title, text or file"),
        ({"text": {"a": 1}}, "“text” must be text"),
        ({"text": "a", "topics": [[1]]}, "“topics” must be text"),
        ({"text": "a", "id": "x" * 256}, "longer than 255"),
        ({"text": "a", "language": "Klingonese"}, "not a known language"),
        ({"text": "a", "label_source": "robot"}, "label_source"),
        ({"title": "a", "file": "/etc/hostname"}, "did not come with"),
        ({"title": "a", "date": "01/02/2024"}, "day or the month first"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(written, cause):
    with pytest.raises(FormatError, match=cause):
        record_from(written)


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *[(day, "2020-12-31") for day in ("31.12.2020", "31/12/2020", "12/31/2020", "2020/12/31", "20201231")],
        *[(day, "2020-12-31") for day in ("2020-12-31T10:00:00Z", "31.12.2020 00:00", "31-Dec-20", "31.12.20")],
        *[(day, "2020-12-31") for day in ("31 ARALIK 2020", "December 31st, 2020", "ngày 31 tháng 12 năm 2020")],
        ("1.2.2024", "2024-02-01"),
        *[(month, "2020-12") for month in ("12/2020", "2020-12", "Aralık 2020", "tháng 12/2020")],
        ("1928", "1928"),
    ],
)
def test_dates_are_read_in_their_usual_spellings(written, date):
    assert iso_date(written) == (date, True)


@pytest.mark.parametrize(("written", "date"), [("[c1998?]", "1998"), ("31.02.2020", "2020"), ("n.d.", "")])
def test_a_date_that_is_only_partly_understood_is_also_kept_as_written(written, date):
    record = record_from({"title": "a", "date": written})
    assert (record.date, record.metadata) == (date, {"date": written})


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "uri", "x"]), inner),
    max_leaves=5,
)
KEYS = [
    "id",
    "title",
    "text",
    "topics",
    "authors",
    "date",
    "language",
    "file",
    "text_file",
    "metadata",
    "topic_details",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS), JSON))
def test_any_json_object_gives_a_storable_record_or_a_format_error(written):
    try:
        record = record_from({"title": "t"} | written)
    except FormatError:
        return
    assert b"\0" not in (record.title + record.text + (record.id or "")).encode()
