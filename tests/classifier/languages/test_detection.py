import unicodedata

import pytest

from classifier.languages import contradicts, detect_language

# Model-written.
PAGES = {
    "tr": "Belediye kütüphanesi binlerce eski kitabı saklıyor ve her hafta mahallenin çocukları için okuma "
    "saatleri düzenliyor. Ayrıca yetişkinlere yönelik tarih konuşmaları da yapılıyor.",
    "vi": "Thư viện thành phố lưu giữ hàng nghìn cuốn sách cổ và mỗi tuần đều tổ chức những buổi đọc sách cho "
    "trẻ em trong khu phố, cùng với các buổi nói chuyện về lịch sử.",
    "en": "The town library keeps thousands of old books and holds reading hours for the children of the "
    "neighbourhood every week, as well as talks on history for their parents.",
    "fr": "La bibliothèque municipale conserve des milliers de livres anciens et propose chaque semaine des "
    "ateliers de lecture pour les enfants du quartier, ainsi que des conférences.",
}


@pytest.mark.parametrize("language", PAGES)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_page_is_recognised_whatever_the_library_holds(language, form):
    assert detect_language(unicodedata.normalize(form, PAGES[language]), ["vi"]) == language


@pytest.mark.parametrize("title", ["Data", "La Traviata", "Der Spiegel", "Opera omnia", "COVID-19"])
def test_a_short_title_stays_among_the_expected_languages(title):
    assert detect_language(title, ["tr"]) in {"tr", "vi", "en"}


@pytest.mark.parametrize(
    ("title", "language"), [("Osmanlı şiirinde aşk", "tr"), ("Lịch sử Việt Nam", "vi"), ("The history of ships", "en")]
)
def test_a_telling_title_is_recognised(title, language):
    assert detect_language(title, ["en", "tr"]) == language


def test_a_table_of_numbers_gets_the_commonest_language():
    assert detect_language("12,5 | 13,7 | 1999\n" * 200, ["vi", "tr"]) == "vi"


def test_an_abstract_in_another_language_does_not_decide():
    assert detect_language(f"{PAGES['en']} " * 3 + f"{PAGES['tr']} " * 60) == "tr"


@pytest.mark.parametrize("stated", PAGES)
@pytest.mark.parametrize("actual", PAGES)
def test_a_page_contradicts_every_language_but_its_own(stated, actual):
    assert contradicts(PAGES[actual], stated) == (stated != actual)


def test_a_short_text_contradicts_nothing():
    assert not contradicts("The history of ships", "tr")


def test_the_known_languages_are_not_read_when_stop_words_settle_it():
    known = iter(["vi"])
    assert detect_language(PAGES["en"], known) == "en"
    assert detect_language("", known) == "vi"
