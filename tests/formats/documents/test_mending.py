import codecs
import random

import pytest

from library.formats.documents.mending import mended
from library.formats.documents.pdf.legibility import is_language
from tests.formats.documents import files

TURKISH, VIETNAMESE = (" ".join(files.ARTICLES[language]) for language in ("tr", "vi"))
ENGLISH = (
    "Farmers changed the watering of their wheat fields during the drought, measured moisture every morning, "
    "lowered their use of fertiliser, and began harvesting several weeks earlier than people expected."
)
TCVN3 = ["N«ng d©n ®ång b»ng s«ng Cöu Long ®\xadîc mïa, c¸c hé nh\xad x\xada.", "Ruéng t\xadíi n\xadíc."]
VNI = ["Noâng daân ñoàng baèng soâng Cöûu Long ñöôïc muøa, caùc hoä nhö xöa.", "Ruoäng töôùi nöôùc."]
MEANT = "Nông dân đồng bằng sông Cửu Long được mùa, các hộ như xưa. Ruộng tưới nước."
FORMATS = {
    "docx": lambda lines: files.docx(
        markup=files.tagged(lines, "<w:p><w:r><w:t>", "</w:t></w:r></w:p>").replace(
            "\xad", "</w:t><w:softHyphen/><w:t>"
        )
    ),
    "doc": lambda lines: files.doc([line.replace("\xad", "\x1f") for line in lines]),
    "rtf": lambda lines: files.rtf(lines, "cp1252").replace(b"\\'ad", b"\\-"),
    "odt": files.odt,
    "html": lambda lines: files.page(lines, "cp1252"),
    "txt": lambda lines: "\n".join(lines).encode("cp1252"),
    "pdf": lambda lines: files.pdf([lines]),
}


@pytest.mark.parametrize("lines", [TCVN3, VNI], ids=["TCVN3", "VNI"])
@pytest.mark.parametrize("kind", FORMATS)
def test_old_vietnamese_fonts_are_converted_in_every_format(read, kind, lines):
    assert read(FORMATS[kind](lines), ocr=False).text.split() == MEANT.split()


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (TURKISH.encode("cp1254").decode("cp1252"), TURKISH),
        (TURKISH.translate(str.maketrans("şİŞ", "ĢĠġ")), TURKISH),
        (VIETNAMESE.replace("ư", "ƣ"), VIETNAMESE),
        ("bug˘day o¨lc¸u¨ldu¨", "buğday ölçüldü"),
        *((text, text) for text in ("Það er gott að búa á Íslandi, þjóðin er öll ný", "Quản lý và xử lý", "Ģirts ēd")),
    ],
)
def test_letters_that_a_font_swapped_are_put_back_but_other_languages_keep_theirs(stored, shown):
    assert mended(stored) == shown


@pytest.mark.parametrize(
    "text",
    [
        TURKISH.replace("i", "\ufffd"),
        TURKISH.replace("i", " "),
        TURKISH.replace("i", ""),
        TURKISH.translate(str.maketrans("ğşı", "!#$")),
        TURKISH.translate(str.maketrans("ıİğ", "›‹¤")),
        "".join(letter for letter in VIETNAMESE * 4 + " là có" if letter < "\u1ea0"),
        "".join(letter if letter == " " else chr(ord(letter) - 29) for letter in ENGLISH.replace(",", "")[:-1]),
        "".join(letter if letter == " " else chr(ord(letter) + 0xF000) for letter in ENGLISH),
        "".join(letter if letter == " " else chr(ord(letter) + 190) for letter in ENGLISH),
        codecs.encode(ENGLISH, "rot13"),
    ],
)
def test_a_text_whose_font_names_the_wrong_letters_is_no_language(text):
    assert not is_language(text)


@pytest.mark.parametrize(
    "text",
    [
        *(TURKISH, TURKISH.upper(), VIETNAMESE, ENGLISH, ""),
        "Die Landwirte änderten während der Trockenheit ihre Bewässerung, prüften täglich Böden, senkten "
        "Düngermengen, begannen früher, schrieben Geschichtsschreibung, berichteten schließlich ausführlich.",
        "Фермеры изменили полив пшеничных полей во время засухи " * 4,
        " ".join(f"{random.Random(number).random():.4f}" for number in range(200)),
        'for (int i = 0; i < count; i++) { total += values[i].getWeight(); printf("%d\\n", total); } ' * 3,
        "\uf0b7 one\n\uf0b7 two\n\uf0b7 six\n\uf0b7 ten",
        "See https://example.org/?page=first#top and https://example.org/a?query=word#end%20note",
    ],
)
def test_prose_tables_code_and_other_scripts_are_language(text):
    assert is_language(text)
