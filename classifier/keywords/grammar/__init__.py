"""What each word can be in a noun phrase. A language that has no module here is cut at its punctuation alone."""

from collections.abc import Callable

from classifier.keywords.grammar import english, plain, turkish, vietnamese
from classifier.keywords.grammar.parts import Part
from classifier.keywords.keys import key_of

_READERS: dict[str, Callable[[str], list[Part]]] = {
    "en": english.parts_of,
    "tr": turkish.parts_of,
    "vi": vietnamese.parts_of,
}


def parts_of(text: str, language: str) -> list[Part]:
    """One for each word and punctuation mark of a raw text."""
    return _READERS[language](text) if language in _READERS else plain.parts_of(text, language)


def key_in_text(keyword: str, language: str) -> str:
    """The key that a person's keyword would have if it had been found in a text."""
    return (turkish.key_of(keyword) if language == "tr" else "") or key_of(keyword, language)
