"""Vietnamese typed in the fonts from before Unicode is filed as the same text in Unicode is."""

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
def test_text_in_a_legacy_font_is_archived_only_under_the_topic_that_it_gets_in_unicode(retype):
    trained_library("vi")
    texts = [item["text"].lower() for item in demo_records("vi", labelled=False)]

    def filed(records):
        added = [admission.document_id for admission in take(*records)]
        file_everything()
        return [Document.objects.get(pk=key) for key in added]

    plain = filed(record(text, language="vi", id=f"u{place}") for place, text in enumerate(texts))
    stated = filed(record(retype(text), language="vi", id=f"o{place}") for place, text in enumerate(texts))
    files = filed(record(file=("old.txt", retype(text).encode("latin-1", "ignore"))) for text in texts)
    for retyped in (stated, files):
        archived = [pair for pair in zip(retyped, plain, strict=True) if pair[0].filing == "automatic"]
        assert archived
        assert [one.topics for one, _same in archived] == [same.suggested for _one, same in archived]
