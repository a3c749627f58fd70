import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.examples import Text
from classifier.keywords import find_keywords
from classifier.keywords.candidates import Candidates
from classifier.keywords.furniture import prose_of
from classifier.keywords.grammar import key_in_text
from classifier.keywords.phrases import without_names
from classifier.keywords.usage import Usage
from classifier.keywords.words import MOST_CHARACTERS


def keywords(body, language, title="", usage=None):
    return [keyword.text for keyword in find_keywords([Text(title, body)], language, usage=usage)[0]]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (
            "We propose a novel wireless sensor network, using elliptic curve cryptography to protect the nodes.",
            "en",
            {"wireless sensor network", "elliptic curve cryptography", "nodes"},
        ),
        (
            "Interest rates worry the companies. They fear that interest rates are rising.",
            "en",
            {"interest rates", "companies"},
        ),
        (
            "Merkez Bankası'nın kitaplarını okudular. Merkez bankasından geldi, ve IŞIĞI gördü.",
            "tr",
            {"merkez bankası", "kitap", "ışık"},
        ),
        (
            "Bu çalışmada küreselleşmenin bilimsel tutumları ve iş sağlığı hemşireliğini etkilediği görülmüştür.",
            "tr",
            {"küreselleşme", "bilimsel tutum", "iş sağlığı hemşireliği"},
        ),
        ("Malathionun ve malathion", "tr", {"malathion"}),
        ("Bài báo trình bày giải thuật di truyền cho các bệnh viện.", "vi", {"giải thuật di truyền", "bệnh viện"}),
        ("Die Photosynthese, und der Klimawandel", "de", {"photosynthese", "klimawandel"}),
    ],
)
def test_keywords_are_whole_noun_phrases(text, language, expected):
    assert set(keywords(text, language)) == expected


def test_forms_of_a_word_share_a_key_and_other_words_do_not():
    found = find_keywords([Text(title, "") for title in ("Companies", "Company", "Organ", "Organization")], "en")
    assert [(one.text, one.key) for (one,) in found] == [
        *(("companies", "company"), ("company", "company")),
        *(("organ", "organ"), ("organization", "organization")),
    ]


@pytest.mark.parametrize(
    ("printed", "text", "language"),
    [("Tümör Belirteçleri", "tümör belirtecinin", "tr"), ("Real-Time Kernels", "a real-time kernel", "en")],
)
def test_a_printed_keyword_has_the_key_of_the_same_phrase_in_a_text(printed, text, language):
    assert key_in_text(printed, language) == find_keywords([Text("", text)], language)[0][0].key


@pytest.mark.parametrize("text", ["Hòa bình và văn hóa", "Hoà\r\nbình và văn hoá", "HÒA BÌNH VÀ VĂN HÓA"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_vietnamese_keywords_are_whole_words_however_they_are_typed(text, form):
    assert set(keywords(unicodedata.normalize(form, text), "vi")) == {"hòa bình", "văn hóa"}


def test_a_phrase_does_not_cross_punctuation():
    assert set(keywords("Wheat, barley. Wheat; barley", "en")) == {"wheat", "barley"}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("1987 wheat: https://example.org/grain or desk@example.org", "en", "wheat"),
        ("Abstract. Using Figure 2 and Table 1 (Halloran and Webb, 2019), the results on wheat. DOI", "en", "wheat"),
        ("ÖZET. Şekil 2 ve Tablo 1'de (Demirci, 2019) buğday. Şekiller, DOI, e-ISSN", "tr", "buğday"),
        ("Tóm tắt. Hình 2 và Bảng 1 cho thấy lúa. Kết quả, DOI", "vi", "lúa"),
    ],
)
def test_a_papers_furniture_is_no_keyword(text, language, expected):
    assert keywords(text, language) == [expected]


def test_only_the_prose_of_a_thesis_is_read():
    prose = [f"the glacier melts in valley {letter}" for letter in "abcdefgh"]
    lines = [
        *("NORTHFIELD UNIVERSITY", "Department of Geography", "Supervisor: Dr Lindqvist", "Harbourton, June 2020"),
        *("ACKNOWLEDGEMENTS", "My parents gave me patience.", "CONTENTS", "Moraines ........ 4"),
        "Bu tez buzul ve vadi ile ilgili bir inceleme olarak yazıldı",
        *(line for number, own in enumerate(prose) for line in (own, f"Mountain Letters {number}")),
        *("References", "Orlov, P. Permafrost atlas."),
    ]
    assert [line for line in prose_of(Text("", "\n".join(lines)), "en").split("\n") if line] == ["CONTENTS", *prose]


def test_what_the_whole_library_has_gives_way():
    text = "The Riverside Archive holds barley."
    library = Usage(Candidates([Text("", "The Riverside Archive")] * 100, "en").terms())
    assert keywords(text, "en", usage=Usage())[0] == "riverside archive"
    assert keywords(text, "en", usage=library)[0] == "barley"


def test_an_author_is_no_keyword_but_a_surname_may_be():
    (found,) = find_keywords([Text("", "Miriam Stone; stone, stone; granite")], "en")
    assert "miriam stone" in {keyword.text for keyword in found}
    assert {keyword.text for keyword in without_names(found, ["Stone, Miriam"])} == {"stone", "granite"}


def test_a_book_is_read_in_part_but_to_its_end():
    book = Text("", "harbour, " * 5000 + "telescope, " * 500_000 + "comet, " * 200)
    assert len(prose_of(book, "en")) < MOST_CHARACTERS + 100
    assert {"harbour", "telescope", "comet"} <= set(keywords(book.body, "en"))


@settings(max_examples=60)
@given(st.text(), st.sampled_from(["tr", "vi", "en", "de", "zh", ""]))
def test_any_text_gets_distinct_keywords_best_first(text, language):
    found, _empty = find_keywords([Text(text, text), Text("", "")], language)
    assert len({keyword.key for keyword in found}) == len(found) <= 12
    assert [keyword.weight for keyword in found] == sorted((k.weight for k in found), reverse=True)
    assert all(keyword.text.strip() and "\x00" not in keyword.text for keyword in found)
