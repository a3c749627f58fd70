import pytest

from classifier.examples import ClassifierError
from classifier.languages import language_code

STATEMENTS = {
    "tr": ["tr", " TR ", "tr-TR", "tr_TR.UTF-8", "tur", "Turkish", "Türkçe", "TÜRKÇE", "turkce"],
    "vi": ["vie", "Vietnamese", "Tiếng Việt", "vi-VN"],
    "en": ["eng", "English (UK)", "İNGİLİZCE", "Tiếng Anh"],
    "de": ["ger", "deu"],
    "ota": ["ota", "Ottoman Turkish"],
    "haw": ["haw"],
    "": ["", "und", "mul", "|||"],
}


@pytest.mark.parametrize(("code", "stated"), [(c, s) for c, ways in STATEMENTS.items() for s in ways])
def test_every_way_of_stating_a_language_gives_its_code(code, stated):
    assert language_code(stated) == code


@pytest.mark.parametrize("stated", ["Economics", "12", "t", "<b>"])
def test_nonsense_is_refused_with_examples(stated):
    with pytest.raises(ClassifierError, match="such as tr, vi or en"):
        language_code(stated)
