"""Vietnamese typed in the fonts from before Unicode is not decoded. It must then wait for a person."""

import re
import unicodedata

import pytest

from library.models import Document
from tests.samples import demo_records, file_everything, record, take, trained_library

pytestmark = pytest.mark.django_db

TCVN3 = str.maketrans(
    "àảãáạăằẳẵắặâầẩẫấậđèẻẽéẹêềểễếệìỉĩíịòỏõóọôồổỗốộơờởỡớợùủũúụưừửữứựỳỷỹýỵ",
    "µ¶·¸¹¨»¼½¾Æ©ÇÈÉÊË®ÌÎÏÐÑªÒÓÔÕÖ×ØÜÝÞßáâãä«åæçèé¬êëìíîïñòóô\xadõö÷øùúûüýþ",
)
TONES = ["", "\u0301", "\u0300", "\u0309", "\u0303", "\u0323"]
# VNI follows a vowel with one character for its shape and its tone.
VNI = {"": ["", *"ùøûõï"], "\u0302": "âáàåãä", "\u0306": "êéèúüë"}


def in_vni(text):
    def mark(found):
        shape = next((shape for shape in ("\u0302", "\u0306") if shape in found[0]), "")
        return VNI[shape][TONES.index(found[0].replace(shape, ""))]

    parts = unicodedata.normalize("NFD", text).replace("o\u031b", "ô").replace("u\u031b", "ö").replace("đ", "ñ")
    return re.sub("[\u0300-\u036f]+", mark, parts)


@pytest.mark.parametrize("retype", [lambda text: text.translate(TCVN3), in_vni])
def test_text_in_a_legacy_font_is_never_archived(retype):
    trained_library("vi")
    texts = [item["text"].lower() for item in demo_records("vi", labelled=False)]
    take(*[record(text, language="vi") for text in texts])
    file_everything()
    assert Document.objects.filter(filing="automatic").exists()

    stated = [record(retype(text), language="vi") for text in texts]
    files = [record(file=("old.txt", retype(text).encode("latin-1", "ignore"))) for text in texts]
    added = [admission.document_id for admission in take(*stated, *files)]
    file_everything()
    assert set(Document.objects.filter(pk__in=added).values_list("status", flat=True)) == {"review"}
