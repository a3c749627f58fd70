"""A text as the words that a person would look up, rather than the stems that a model counts."""

import re
from functools import lru_cache
from typing import NamedTuple

from classifier.examples import Text
from classifier.keywords import turkish, vietnamese
from classifier.languages import analyser_for

# Reading words costs far more than counting stems, so a book is read in passages spread over its length.
MOST_CHARACTERS = 30_000
PASSAGES = 10
LONGEST_WORD = 40
PAUSE = "."
_PAUSES = re.compile(r"[.,;:!?()\[\]{}<>\"“”«»…|/•–—]|\s-+\s|\n\s*\n")
_ADDRESSES = re.compile(r"(?:https?://|www\.)\S+|(?<!\S)[^\s@]{1,64}@\S+")
# Not stop words to a model, but of no use to a reader.
_ENGLISH = "one two three four five six seven eight nine ten mr mrs ms dr vs etc et al told inc corp ltd like"
_NO_KEYWORDS = {"tr": turkish.STOP_WORDS, "vi": vietnamese.STOP_WORDS, "en": frozenset(_ENGLISH.split())}


class Word(NamedTuple):
    key: str  # the same for all forms of the word
    text: str  # as it is shown alone
    head: str  # as it is shown at the end of a phrase
    leads: bool  # whether a phrase may go on after it


def excerpt(text: Text) -> str:
    body = text.body
    if len(body) > MOST_CHARACTERS:
        length = MOST_CHARACTERS // PASSAGES
        starts = (number * (len(body) - length) // (PASSAGES - 1) for number in range(PASSAGES))
        # The first and last words of a passage are probably cut.
        passages = (body[start : start + length] for start in starts)
        body = "\n\n".join(" ".join(passage.split()[1:-1]) or passage for passage in passages)
    return f"{text.title[:1000]}\n\n{body}"


def _tokens(text: Text, language: str) -> list[str]:
    """The normalised words in order, with marks where the punctuation was."""
    raw = excerpt(text)
    if any(sign in raw for sign in ("://", "www.", "@")):  # skips the slow pattern for most texts
        raw = _ADDRESSES.sub(PAUSE, raw)
    if language == "vi":
        return vietnamese.segment(raw)
    analyser = analyser_for(language)
    return [token for clause in _PAUSES.split(raw) for token in (*analyser.words(clause), PAUSE)]


def words_of(text: Text, language: str) -> list[Word | None]:
    """A text's words in the form shown to a reader, with None wherever a phrase must end."""
    names = turkish.names_in(excerpt(text)) if language == "tr" else set()
    return [
        Word(token, token, token, leads=True) if token in names else read(token, language)
        for token in _tokens(text, language)
    ]


@lru_cache(maxsize=300_000)
def read(token: str, language: str) -> Word | None:
    """The word that a token is a form of, or None if it cannot be a keyword."""
    analyser = analyser_for(language)
    if not token[0].isalpha() or len(token) > LONGEST_WORD or (len(token) == 1 and token < "\u3040"):
        return None
    if analyser.stop_words.issuperset(token.split()) or token in _NO_KEYWORDS.get(language, ()):
        return None
    if language != "tr":
        return Word(analyser.stem(token), token, token, leads=True)
    lemma = turkish.lemma_of(token)
    if not lemma.is_content or len(lemma.text) == 1 or lemma.text in analyser.stop_words:
        return None
    return Word(lemma.text, lemma.text, lemma.head, leads=token == lemma.text)


def keys_of(text: Text, language: str) -> list[str]:
    return [word.key for token in _tokens(text, language) if (word := read(token, language))]
