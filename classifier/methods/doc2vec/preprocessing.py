"""The Turkish paper's four ways of preparing a text, for any language."""

from classifier.examples import Text
from classifier.keywords import turkish, vietnamese
from classifier.keywords.words import excerpt
from classifier.languages import analyser_for

PREPROCESSINGS = ("original", "clean", "lemma", "clean-lemma")


def preprocess(text: Text, language: str, preprocessing: str) -> list[str]:
    """`original` only splits at spaces, `clean` drops stop words and numbers, and `lemma` takes roots."""
    analyser = analyser_for(language)
    raw = excerpt(text)
    if preprocessing == "original":
        return analyser.compose(raw).split()
    if language == "vi" and preprocessing != "clean":
        # Vietnamese does not inflect. What it needs instead is its syllables joined into words.
        words = [word for word in vietnamese.segment(raw) if word[0].isalnum()]
    else:
        words = analyser.words(raw)
    if preprocessing != "lemma":
        words = [word for word in words if word not in analyser.stop_words and word[0].isalpha()]
    if preprocessing == "clean":
        return words
    if language == "tr":
        return [turkish.lemma_of(word).root for word in words]
    stems = {word: analyser.stem(word) for word in set(words)}
    return [stems[word] for word in words]
