import unicodedata

import pytest

from tests.importing import lines, table

TURKISH, VIETNAMESE = "Şeker ve buğday İÇİN", "Lịch sử Việt Nam, đồng bằng sông Hồng và Ấn Độ"


def misread(text, code_page):
    """As Windows does it, which takes a byte that the code page lacks for a control character."""
    return "".join(bytes([byte]).decode(code_page, "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize("text", [TURKISH, VIETNAMESE, "Война и мир"])
@pytest.mark.parametrize("code_page", ["cp1252", "cp1254", "cp1258", "latin-1"])
def test_utf8_that_was_saved_again_in_another_encoding_is_mended_with_a_warning(records_of, text, code_page):
    garbled = misread(text, code_page)
    [record] = records_of("a.jsonl", lines({"title": garbled, "topics": [garbled], "text": garbled, "raf": garbled}))
    assert (record.title, record.topics[0].name, record.text, record.metadata["raf"]) == (text,) * 4
    assert "another encoding" in record.warnings[0]


@pytest.mark.parametrize(
    ("title", "cause"), [("Tarým ve buðday", "Western encoding"), ("Vi?t Nam", "lost letters"), ("Bu\ufffdday", "lost")]
)
def test_other_damage_to_letters_is_reported(records_of, title, cause):
    [record] = records_of("a.jsonl", lines({"title": title}))
    assert (record.title, cause in record.warnings[0]) == (title, True)


@pytest.mark.parametrize(
    "title",
    [
        TURKISH,
        VIETNAMESE,
        "SUÇ’UN TARİHİ",
        "DAĞ’IN ARDI",
        "“ĐÃ…”",
        "IRMÃ’S",
        "Quản lý",
        "Það er góður dagur",
        "Why? Who?",
    ],
)
def test_sound_text_is_left_alone(records_of, title):
    [record] = records_of("a.jsonl", lines({"title": title}))
    assert (record.title, record.warnings) == (title, [])


def test_every_vietnamese_vowel_is_one_letter_whichever_mark_came_first(records_of):
    letters = "ầấẩẫậềếểễệồốổỗộằắẳẵặờứẦẾỔẴ"
    swapped = "".join(parts[0] + parts[:0:-1] for parts in (unicodedata.normalize("NFD", one) for one in letters))
    for written in (swapped, unicodedata.normalize("NFC", swapped)):
        [record] = records_of("a.jsonl", lines({"title": written, "topics": [written]}))
        assert {unicodedata.normalize("NFC", text) for text in (record.title, record.topics[0].name)} == {letters}


@pytest.mark.parametrize(
    ("cell", "isbn", "cause"),
    [
        ("9,78605E+12", "9,78605E+12", "has rounded"),
        ("9786050000000", "9786050000000", "has rounded"),
        ("306406152", "0306406152", "It was mended"),
        ("9780306406157.0", "9780306406157", "It was mended"),
        ("306406153", "306406153", ""),
    ],
)
def test_an_isbn_that_was_taken_for_a_number(records_of, cell, isbn, cause):
    [record] = records_of("a.csv", table(["title", "ISBN"], ["A", cell]))
    assert (record.identifiers, [cause in warning for warning in record.warnings]) == ([isbn], [True] * bool(cause))


@pytest.mark.parametrize("cell", ["1.998", "1,998", "1998.0", "1998,00"])
def test_a_year_that_was_taken_for_a_number(records_of, cell):
    [record] = records_of("a.csv", table(["title", "Yıl"], ["A", cell]))
    assert (record.date, record.metadata, record.warnings) == ("1998", {}, [])


@pytest.mark.parametrize(
    ("others", "read"),
    [(["25/11/2020"], "2019-03-04"), (["11/25/2020"], "2019-04-03"), (["25/11/2020", "11/25/2020"], None)],
)
def test_a_json_files_other_dates_show_the_order(rows_of, others, read):
    first, *_rest = rows_of("a.jsonl", lines(*({"title": "A", "date": day} for day in ["04/03/2019", *others])))
    assert (first.record and first.record.date) == read


def test_a_turkish_word_in_capitals_and_quotes_is_not_taken_for_misread_greek(records_of):
    title = "“MİLLÎ” VE ‘DİNÎ’ ÜZERİNE"
    [record] = records_of("a.jsonl", lines({"title": title}))
    assert (record.title, record.warnings) == (title, [])
