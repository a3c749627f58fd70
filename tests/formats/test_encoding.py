import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from library.formats.documents import html
from library.formats.encoding import decode, detect, open_text
from tests.formats.documents.files import ARTICLES, encoded

TURKISH, VIETNAMESE = ARTICLES["tr"][0], ARTICLES["vi"][0]


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode()) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        (TURKISH, "cp1254"),
        (TURKISH, "cp857"),
        (TURKISH, "utf-8"),
        (TURKISH, "utf-16"),
        (VIETNAMESE, "cp1258"),
    ],
    ids=lambda value: value[:6],
)
def test_a_stream_whose_first_accent_comes_late_is_read_rightly(text, codec):
    start = "id,plain words\r\n" * 40_000
    stream = io.BytesIO((start + text).encode(codec) if "utf" in codec else start.encode() + encoded(text, codec))
    assert unicodedata.normalize("NFC", open_text(stream).read()) == start + text


@pytest.mark.parametrize("codec", ["utf-8", "cp1254"])
@pytest.mark.parametrize("start", ["a\0\n", "a\0\n" + "plain\n" * 20_000], ids=len)
def test_stray_zero_bytes_do_not_mislead(codec, start):
    assert decode((start + TURKISH).encode(codec)) == start + TURKISH


@pytest.mark.parametrize("text", ["", "\n", "plain\n" * 9000, "\n\npage\n\fnext\x1a", "a row\0with a zero\n"], ids=len)
def test_plain_ascii_is_called_utf8(text):
    assert detect(io.BytesIO(text.encode())) == "utf-8"


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_long_wide_file_needs_no_byte_order_mark(codec):
    text = f"{VIETNAMESE}\r\n\r\nplain\n" * 300
    assert decode(text.encode(codec)) == text


def test_one_damaged_byte_spoils_only_its_own_line():
    data = TURKISH.encode() + b"\nbad \xfe\n" + TURKISH.encode()
    assert decode(data) == f"{TURKISH}\nbad \ufffd\n{TURKISH}"


@pytest.mark.parametrize("declared", ["", "iso-8859-1", "utf-8", "iso-8859-9", "rot13", "no-such-charset"])
def test_a_pages_default_or_unknown_declaration_does_not_garble_turkish(declared):
    page = f'<meta charset="{declared}">“{TURKISH}”'
    assert html.decode(page.encode("cp1254")) == page


@pytest.mark.parametrize("codec", ["cp1257", "utf-8"])
def test_a_pages_declaration_settles_a_short_text_unless_it_is_utf8(codec):
    page = '<meta charset="windows-1257">Šiaulių'
    assert html.decode(page.encode(codec)) == page


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("İki doz", "cp1254"),
        ("1;İnce Memed;2020", "cp1254"),
        ("1;TÜRK EĞİTİM TARİHİ VE ÖĞRETMEN YETİŞTİRME;2020", "cp1254"),
        ("1;Số đỏ;2020", "cp1258"),
        ("the résumé of Müller", "cp1252"),
        ("Knihovna dnes otevřela novou čítárnu pro studenty, kteří připravují své závěrečné práce.", "cp1250"),
        ("Biblioteka otworzyła dziś nową czytelnię dla studentów piszących prace końcowe.", "cp1250"),
        ("Библиотека сегодня открыла новый читальный зал для студентов.", "cp1251"),
        ("Η βιβλιοθήκη άνοιξε σήμερα ένα νέο αναγνωστήριο για τους φοιτητές.", "cp1253"),
    ],
)
def test_a_few_words_lean_to_the_librarys_code_pages_but_other_languages_keep_theirs(text, codec):
    assert decode(encoded(text, codec)) == text
    assert decode(encoded(f"{text}\n" * 30, codec)) == f"{text}\n" * 30
