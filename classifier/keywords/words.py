"""A text as its content words, which the `keywords` method ranks. Changing them changes its figures."""

import re
from functools import lru_cache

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


def excerpt(text: Text) -> str:
    return f"{text.title[:1000]}\n\n{passages_of(text.body, MOST_CHARACTERS)}"


def passages_of(body: str, characters: int) -> str:
    if len(body) <= characters:
        return body
    length = characters // PASSAGES
    starts = (number * (len(body) - length) // (PASSAGES - 1) for number in range(PASSAGES))
    # The first and last words of a passage are probably cut.
    passages = (body[start : start + length] for start in starts)
    return "\n\n".join(" ".join(passage.split()[1:-1]) or passage for passage in passages)


def without_addresses(raw: str) -> str:
    if any(sign in raw for sign in ("://", "www.", "@")):  # skips the slow pattern for most texts
        return _ADDRESSES.sub(PAUSE, raw)
    return raw


def _tokens(text: Text, language: str) -> list[str]:
    """The normalised words in order, with marks where the punctuation was."""
    raw = without_addresses(excerpt(text))
    if language == "vi":
        return vietnamese.segment(raw)
    analyser = analyser_for(language)
    return [token for clause in _PAUSES.split(raw) for token in (*analyser.words(clause), PAUSE)]


def may_be_keyword(token: str, language: str) -> bool:
    """False for a normalised token that is a number, a mark or a stop word."""
    if not token[0].isalpha() or len(token) > LONGEST_WORD or (len(token) == 1 and token < "\u3040"):
        return False
    stop_words = analyser_for(language).stop_words
    return not (stop_words.issuperset(token.split()) or token in _NO_KEYWORDS.get(language, ()))


@lru_cache(maxsize=300_000)
def _key(token: str, language: str) -> str | None:
    """What all the forms of a token's word have in common, or None if it cannot be a keyword."""
    if not may_be_keyword(token, language):
        return None
    analyser = analyser_for(language)
    if language != "tr":
        return analyser.stem(token)
    lemma = turkish.lemma_of(token)
    return lemma.text if lemma.is_content and len(lemma.text) > 1 and lemma.text not in analyser.stop_words else None


def keys_of(text: Text, language: str) -> list[str]:
    return [key for token in _tokens(text, language) if (key := _key(token, language))]
