import gzip
import json
import subprocess
import sys
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st
from pyvi import ViTokenizer

from classifier.keywords import vietnamese
from classifier.keywords.pyvi_model import pyvi_model
from classifier.keywords.syllables import join, syllable_of
from classifier.languages import analyser_for

WORDS = st.sampled_from(sorted(map(" ".join, pyvi_model().words)))
OTHERS = st.sampled_from(["và", "của", "không", "Nguyễn", "Hà Nội", "TP", "2004", "3G", "½", ",", ".", "-", "“", "%"])
CASES = st.sampled_from([str, str, str, str.title, str.capitalize, str.upper])
TEXTS = st.lists(st.builds(lambda case, text: case(text), CASES, WORDS | OTHERS | st.text(max_size=4)), max_size=30)


def by_pyvi(text):
    """What `segment` must give, with pyvi itself doing the joining."""
    spelled = map(vietnamese._as_pyvi_spells, vietnamese._TOKEN.findall(analyser_for("vi").compose(text)))
    joined = ViTokenizer.tokenize(" ".join(spelled))
    return [analyser_for("vi").normalise(word.replace("_", " ")) for word in joined.split()]


def test_syllables_are_joined_into_words_and_names():
    syllables = [syllable_of(text) for text in ["Trường", "đại", "học", "ở", "Hà", "Nội", ",", "năm", "2004"]]
    assert join(syllables) == ["Trường", "đại học", "ở", "Hà Nội", ",", "năm", "2004"]


@settings(max_examples=400)
@given(TEXTS)
def test_any_text_is_segmented_as_pyvi_does_it(parts):
    text = " ".join(" ".join(parts).split())
    assert vietnamese.segment(text) == by_pyvi(text)


def test_a_letter_that_capitals_part_from_its_accent_is_segmented_as_pyvi_does_it():
    assert vietnamese.segment("học ŉ Aǰ ßa İa sinh") == by_pyvi("học ŉ Aǰ ßa İa sinh")


def test_news_is_segmented_as_pyvi_does_it(shared):
    with gzip.open(shared / "corpora" / "vntc10" / "train.jsonl.gz") as lines:
        texts = [" ".join(json.loads(line)["text"].split()) for line in islice(lines, 0, None, 170)]
    assert len(texts) > 150
    for text in texts:
        assert vietnamese.segment(text) == by_pyvi(text)


def test_segmenting_does_not_load_scikit_learn(request):
    program = """
import sys
from classifier.keywords.vietnamese import segment
assert segment("Sinh viên") == ["sinh viên"] and "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=request.config.rootpath)
