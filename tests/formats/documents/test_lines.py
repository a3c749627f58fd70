import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from library.formats.documents.lines import rejoin, tidy


@pytest.mark.parametrize(
    ("printed", "written"),
    [
        ("kütüp-\nhanelerin rafları", "kütüphanelerin rafları"),
        ("KÜTÜP-\nHANE", "KÜTÜPHANE"),
        ("classifi\ufffecation", "classification"),
        ("a long-\nterm plan, a long-term view", "a long-term plan, a long-term view"),
        ("Ankara-\nİstanbul", "Ankara-İstanbul"),
        ("1990-\n1995, COVID-\n19, e-\nposta", "1990-1995, COVID-19, e-posta"),
        ("được gửi đến Mát-\nxcơ-va", "được gửi đến Mát-xcơ-va"),
        ("thư\nviện quốc gia", "thư viện quốc gia"),
        ("a dash -\nthen more", "a dash - then more"),
    ],
)
def test_broken_words_are_mended_and_real_hyphens_kept(printed, written):
    assert rejoin([printed]).strip() == written


def test_running_heads_and_page_numbers_do_not_interrupt_a_sentence():
    body = "\n".join(["ing goes on", "and on and", "on and on", "on till a read-"])
    pages = [f"Annual Report 2020\n{body.replace('on', word)}\n{n}" for n, word in enumerate(["on", "up", "by"], 7)]
    text = rejoin(pages)
    assert text.count("Annual Report") == 1
    assert text.count("till a reading goes") == 2
    assert not {"7", "8", "9"} & set(text)


def test_a_total_at_the_foot_of_each_page_is_kept():
    totals = ["Total 120", "Total 75", "Total 310"]
    text = rejoin([f"A\nB\nC\nD\nE\n{total}" for total in totals])
    assert [total for total in totals if total in text] == totals


def test_a_year_at_the_foot_of_a_title_page_is_kept():
    assert "2020" in rejoin(["A\nB\nC\nD\nE\nAnkara\n2020"])


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters()))
def test_tidy_text_can_be_stored_and_is_not_changed_again(text):
    tidied = tidy(text)
    assert b"\0" not in tidied.encode()
    assert tidy(tidied) == tidied


def test_ligatures_colours_and_soft_hyphens_do_not_hide_words():
    assert tidy("\x1b[32mof\xadﬁce\xa0hours\r\n\r\n\r\n\r\nnext") == "office hours\n\nnext"
