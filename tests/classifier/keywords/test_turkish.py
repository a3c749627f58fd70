import os
import subprocess
import sys

import pytest

from classifier.examples import Text
from classifier.keywords import find_keywords
from classifier.keywords.turkish import lemma_of


@pytest.mark.parametrize(
    ("word", "root", "text", "head"),
    [
        ("kitaplarımızdan", "kitap", "kitap", "kitap"),
        ("bankasından", "banka", "banka", "bankası"),
        ("oyuncularla", "oyun", "oyuncu", "oyuncu"),
        ("başkanlığı", "başkan", "başkanlık", "başkanlığı"),
        ("ödeme", "ödem", "ödeme", "ödeme"),
        ("çözüme", "çözüm", "çözüm", "çözüm"),
        ("reddi", "ret", "ret", "reddi"),
        ("obama", "obama", "obama", "obama"),
        ("ıllinois", "illinois", "illinois", "illinois"),
    ],
)
def test_a_word_gets_its_dictionary_forms(word, root, text, head):
    assert lemma_of(word) == (root, text, head, True)


@pytest.mark.parametrize("word", ["geldi", "yapılması", "ettiğini", "boyunca"])
def test_verbs_and_function_words_are_no_content(word):
    assert not lemma_of(word).is_content


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("Bursa'da, Kayseri ve Kanada", {"bursa", "kayseri", "kanada"}),
        ("Öğrenci, bursa başvurdu", {"öğrenci", "burs"}),
        ("Ankara Üniversitesi'nde", {"ankara üniversitesi"}),
        ("Kitaba Erişim", {"kitap", "erişim"}),
    ],
)
def test_a_name_is_not_cut_to_a_word_that_it_happens_to_begin_with(text, keywords):
    assert {keyword.text for keyword in find_keywords([Text("", text)], "tr")[0]} == keywords


@pytest.mark.slow
def test_zeyrek_depends_neither_on_the_order_of_words_nor_on_the_hash_seed(request):
    # Every reading is compared, not only the chosen one. The words are zeyrek's own list of common ones.
    program = """
import sys
from zeyrek.lexicon import RootLexicon
from classifier.keywords.morphology import readings_of
from classifier.keywords.turkish import _unlikeliness, lemma_of
words = (RootLexicon.RESOURCES_DIR / "tr" / "first-10K").read_text("utf-8").split()[:1200] + ["reddi"]
found = {w: (lemma_of(w), sorted(map(_unlikeliness, readings_of(w)))) for w in words[:: int(sys.argv[1])]}
print(*map(ascii, sorted(found.items())), sep="\\n")
"""
    forwards, backwards = (
        subprocess.check_output(
            [sys.executable, "-c", program, step],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=request.config.rootpath,
        ).splitlines()
        for step, seed in (("1", "1"), ("-1", "2"))
    )
    assert len(forwards) > 1000
    assert forwards == backwards
