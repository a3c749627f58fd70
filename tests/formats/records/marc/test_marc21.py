import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from library.formats.record import FormatError, Record
from tests.formats.records.catalogues import as_pymarc_reads, marc, raw_marc, records_in, rows_in, written

FIRST, SECOND, THIRD = (marc(f"001 {n}", f"245 00$aÇağ {n}", "650 _0$aTarih.").as_marc() for n in (1, 2, 3))


def titles(rows):
    return [row.record.title if row.record else None for row in rows]


@pytest.mark.parametrize(
    ("data", "coding", "title"),
    [
        (
            b"\xe7Istanbul'da \xf0ca\xe6gda\xf0s k\xe8ult\xe8ur \xb8\xf0s\xb8\xe6g\xb8",
            b" ",
            "İstanbul'da çağdaş kültür ışığı",
        ),
        (b"L\xf2ich s\xe0\xbd Vi\xf2\xe3et Nam \xb3\xf2ai", b" ", "Lịch sử Việt Nam đại"),
        (b"\x1b(NwOJNA\x1b(B", b" ", "Война"),
        (b"Vi&#x1EC7;t", b" ", "Việt"),
        ("Vie\u0323\u0302t".encode(), b"a", "Việt"),
        ("Işık Việt".encode(), b" ", "Işık Việt"),  # UTF-8 under a leader that says MARC-8
        (b"communaut\xe2e", b"a", "communauté"),  # and the other way round
    ],
)
def test_accents_are_read_whatever_the_leader_says(tmp_path, data, coding, title):
    assert titles(rows_in(tmp_path, "a.mrc", raw_marc(data, coding))) == [title]


def test_a_windows_code_page_is_refused_until_it_is_named(tmp_path):
    # The second title alone would pass for MARC-8.
    data = raw_marc("Türk ışığı".encode("cp1254")) + raw_marc("Gökçe".encode("cp1254"), number=b"2")
    assert ["windows-1254" in row.error for row in rows_in(tmp_path, "a.mrc", data)] == [True, True]
    assert titles(rows_in(tmp_path, "a.mrc", data, encoding="windows-1254")) == ["Türk ışığı", "Gökçe"]


@pytest.mark.parametrize(
    "second",
    [
        b"00000" + SECOND[5:],
        b"99999" + SECOND[5:],
        SECOND[:12] + b"00007" + SECOND[17:],
        SECOND[:39] + b"0003" + SECOND[43:],
        SECOND[:-1],
        b"\r\n" + SECOND + b"\r\n",
    ],
    ids=["no length", "too long", "wrong base", "wrong field length", "no terminator", "line breaks"],
)
def test_a_wrong_leader_or_directory_loses_nothing(tmp_path, second):
    assert titles(rows_in(tmp_path, "a.mrc", FIRST + second + THIRD)) == ["Çağ 1", "Çağ 2", "Çağ 3"]


@pytest.mark.parametrize(
    "second",
    [
        SECOND[:70],
        SECOND[:30] + b"??" + SECOND[32:],
        b"not a record\x1d",
        SECOND.replace("Ç".encode(), b"\xff\xff"),
    ],
    ids=["cut short", "directory", "rubbish", "characters"],
)
def test_a_damaged_record_fails_alone(tmp_path, second):
    rows = rows_in(tmp_path, "a.mrc", FIRST + second + THIRD)
    assert titles(rows) == ["Çağ 1", None, "Çağ 3"]
    assert (rows[1].number, "damaged" in rows[1].error) == (2, True)


def test_fields_stored_out_of_order_keep_their_tags(tmp_path):
    swapped = FIRST[:24] + FIRST[24:36] + FIRST[48:60] + FIRST[36:48] + FIRST[60:]
    [record] = records_in(tmp_path, "a.mrc", swapped)
    assert (record.title, record.topics[0].name) == ("Çağ 1", "Tarih")


def test_a_record_over_99999_bytes_is_read_and_goes_out_only_as_marcxml(tmp_path):
    fields = [(b"001", b"big"), (b"245", b"00\x1faSerial"), *[(b"952", b"  \x1fa" + b"x" * 5000)] * 30]
    directory = b"".join(tag + b"%04d99999" % (len(content) + 1) for tag, content in fields)
    body = b"".join(content + b"\x1e" for _, content in fields)
    records = records_in(tmp_path, "a.mrc", b"99999nas a2200409 a 4500" + directory + b"\x1e" + body + b"\x1d" + FIRST)
    assert [record.id for record in records] == ["big", "1"]
    assert len(as_pymarc_reads("marcxml", written("marcxml", records))[0].get_fields("952")) == 30
    with pytest.raises(FormatError, match=r"“big”.*MARCXML"):
        written("marc21", records)


def test_a_long_abstract_is_spread_over_fields_that_fit():
    abstract = "Việt Nam " * 2000
    [record] = as_pymarc_reads("marc21", written("marc21", [Record(title="T", abstract=abstract)]))
    assert " ".join(field["a"] for field in record.get_fields("520")) == abstract.strip()


def test_an_empty_export_is_reported(tmp_path):
    assert "empty" in rows_in(tmp_path, "a.mrc", b"")[0].error


def test_a_file_is_known_by_its_content(tmp_path):
    assert titles(rows_in(tmp_path, "export.dat", FIRST)) == ["Çağ 1"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, len(SECOND) - 1), st.integers(0, 9), st.binary(max_size=4))
def test_no_damage_to_one_record_harms_its_neighbours(tmp_path_factory, place, removed, added):
    damaged = SECOND[:place] + added + SECOND[place + removed :]
    found = titles(rows_in(tmp_path_factory.getbasetemp(), "a.mrc", FIRST + damaged + THIRD))
    assert (found[0], found[-1]) == ("Çağ 1", "Çağ 3")
