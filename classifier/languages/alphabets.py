"""Keys that sort titles and names as their language's alphabet does."""

import re
import unicodedata
from functools import cache

from classifier.languages.registry import analyser_for
from classifier.languages.spelling import fold

# One order serves Turkish, Vietnamese and English at once, so a list that mixes them needs no choice.
_LETTERS = "aăâbcçdđeêfgğhıijklmnoôöơpqrsştuüưvwxyz"
# These are letters of their own only in one language. Elsewhere they are a vowel with an accent: rôle, Über.
_OWN = {"tr": "öü", "vi": "âêô"}
_TONES = "\u0300\u0309\u0303\u0301\u0323"  # in the order of Vietnamese dictionaries
_ARTICLES = {"en": re.compile(r"^(?:the|an?) (?=.)")}
_BREAKS = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"0*([0-9]{1,9})")
_LONGEST = 120


def title_key(title: str, language: str) -> bytes | None:
    """An English title is filed without its article."""
    words = _words(title, language)
    return _key(article.sub("", words) if (article := _ARTICLES.get(language)) else words, language)


def name_key(name: str) -> bytes | None:
    """A name is sorted by its own letters, not its document's language, so that an author's works stay together."""
    language = "tr" if any(letter in name for letter in "çğıöşüÇĞİÖŞÜ") else "vi"
    return _key(_words(name, language), language)


def _words(text: str, language: str) -> str:
    return _BREAKS.sub(" ", analyser_for(language).normalise(text[:_LONGEST]).replace("'", "")).strip()


def _key(words: str, language: str) -> bytes | None:
    """By letters first, and by accents only among equals. Numbers go by their value."""
    words = _NUMBER.sub(lambda number: f"{len(number[1])}{number[1]}", words)
    letters, accents = _tables(language if language in _OWN else "")
    return f"{words.translate(letters)}\0{words.translate(accents).rstrip('0')}".encode() if words else None


class _Letters(dict[int, str]):
    def __init__(self, language: str) -> None:
        self._foreign = "".join(own for code, own in _OWN.items() if code != language)

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFD", chr(code))
        letter = unicodedata.normalize("NFC", "".join(part for part in parts if part not in _TONES))
        if letter not in _LETTERS or letter in self._foreign:
            letter = fold(chr(code)).casefold()
        self[code] = "".join(chr(ord("A") + _LETTERS.index(own)) if own in _LETTERS else own for own in letter)
        return self[code]


class _Accents(dict[int, str]):
    def __missing__(self, code: int) -> str:
        marks = unicodedata.normalize("NFD", chr(code))[1:]
        self[code] = str(max((_TONES.find(mark) + 1 for mark in marks), default=0) or (9 if marks else 0))
        return self[code]


@cache
def _tables(language: str) -> tuple[_Letters, _Accents]:
    return _Letters(language), _Accents()
