"""The generic analyser, which the languages refine."""

import re
import threading
import unicodedata
from typing import ClassVar

import Stemmer

from classifier.languages.marks import marks_in_order
from classifier.languages.references import unescaped

_APOSTROPHES = re.compile("[’‘ʼ`´′]")
# Soft hyphens, zero-width characters and direction marks: unseen, so they must not split a word.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
# `\w` leaves out combining marks, which Hebrew, Arabic and the Indic scripts write inside words.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1100) if unicodedata.category(chr(code))[0] == "M")
# Chinese and Japanese put no spaces between words, so each character stands for one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_GENERIC_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+")

_stemmers = threading.local()  # a Snowball stemmer must not be shared between threads


class Analyser:
    stop_words: ClassVar[frozenset[str]] = frozenset()
    # Finds the words of a normalised text.
    word_pattern: ClassVar[re.Pattern[str]] = _GENERIC_WORD
    # Its words are syllables, so a phrase in another order, or without a stop word, means something else.
    by_syllables: ClassVar[bool] = False

    def __init__(self, code: str) -> None:
        self.code = code

    def normalise(self, text: str) -> str:
        """One spelling for all the ways of typing a text: composed, lower case, with plain apostrophes."""
        return self.respell(self._lower(self.compose(text)))

    def respell(self, text: str) -> str:
        """Choose one of the spellings that the language allows, in a text that is composed and in lower case."""
        return text

    def respell_in_any_language(self, text: str) -> str:
        """As much of `respell` as is safe where the text may be in another language."""
        return self.respell(text)

    def compose(self, text: str) -> str:
        """The same, with its capitals kept."""
        text = unescaped(text)
        if not text.isascii():
            # NFKC is NFC that also opens the ligatures of PDFs and narrows full-width letters.
            # By line, since one character that needs it sends all that is given with it the slow way.
            lines = _INVISIBLE.sub("", _APOSTROPHES.sub("'", text)).split("\n")
            text = marks_in_order("\n".join([unicodedata.normalize("NFKC", line) for line in lines]))
        return text.replace("`", "'")

    def words(self, text: str) -> list[str]:
        """The normalised words of a raw text, in order, with stop words and numbers, not stemmed."""
        return self.word_pattern.findall(self.normalise(text))

    def words_by_line(self, text: str) -> list[str]:
        """Like `words`, with an empty one for each line break. So many short texts can be read as one."""
        found = re.findall(f"{self.word_pattern.pattern}|\n", self.normalise(text))
        return found if self.word_pattern.groups else list(map(str.strip, found))

    def in_capitals(self, token: str) -> bool:
        """Whether it is written as an acronym is."""
        return token.isupper()

    def singular(self, word: str) -> str:
        """The same for a normalised noun and its plural. Unlike a stem, it tells product from production."""
        return word

    def stem(self, word: str) -> str:
        return self.stems([word])[0]

    def stems(self, words: list[str]) -> list[str]:
        """The stems of normalised words, by Snowball where it knows the language."""
        stemmers = vars(_stemmers)
        if self.code not in stemmers:
            try:
                stemmers[self.code] = Stemmer.Stemmer(self.code, 0)
            except KeyError:
                stemmers[self.code] = None
        if not (stemmer := stemmers[self.code]):
            return words
        stems = stemmer.stemWords(words)
        return stems if all(stems) else [stem or word for stem, word in zip(stems, words, strict=True)]

    def _lower(self, text: str) -> str:
        # Python lowers İ to an i with a second, combining dot.
        return text.replace("İ", "i").lower()
