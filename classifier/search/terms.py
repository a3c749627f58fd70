"""What a word is searched by. The index and queries both come through here. A change needs `classmark reindex`.

The index lists each spelling as a term, `stem language spelling`, in order. So one look-up finds a word with all its
inflections and accents, and a query can weigh them apart.
"""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from classifier.languages import analyser_for, fold, turkish_endings

# The fields that can be searched by themselves. Their words are also found without naming the field.
FIELDS = ("title", "author", "publisher", "keyword")
# A text is read in passages of about this many characters, so that a snippet needs only one of them.
PASSAGE = 6000
ISBN = r"(?:97[89][- ]?)?(?:[0-9][- ]?){9}[0-9Xx]"
_LONGEST = 100  # letters of a word that count. Terms are keys in a B-tree, which limits their size

_SCHEME = re.compile(r"^(?:urn:)?(?:isbn(?:-1[03]\b)?|issn|doi\b|https?://(?:dx\.)?doi\.org/)")

Span = tuple[str, str]  # the terms from the first, up to but without the second


class Word(NamedTuple):
    stem: str  # without accents
    language: str
    spelled: str
    key: int  # stands for its stem in a document's sequence of words
    spelling: int  # one byte that tells most of a stem's inflections and accents apart

    @property
    def term(self) -> str:
        return f"{self.stem} {self.language} {self.spelled}"

    @property
    def span(self) -> Span:
        """All the terms that have its stem."""
        return beginning_with(f"{self.stem} {self.language} ")

    @property
    def firm_letters(self) -> int:
        """How many of its first letters keep their accents in every inflection: not the k of ışık, ışığı."""
        return len(self.stem) - (self.language == "tr" and len(self.stem) > 3 and self.stem[-1] in "ck")


def beginning_with(letters: str) -> Span:
    return letters, f"{letters}\U0010ffff"


def accents_of(letters: str) -> str:
    """Equal for the spellings of a stem that have the same accents, and empty for those that have none."""
    if letters.isascii():
        return ""
    return "".join(letter if fold(letter) != letter else "-" for letter in letters).rstrip("-")


def analyse(text: str, language: str) -> tuple[Word, ...]:
    return tuple(word_of(word, language) for word in analyser_for(language).words(text))


@lru_cache(maxsize=200_000)
def word_of(word: str, language: str) -> Word:
    """`word` is normalised. It is stemmed without its accents, so that typing it without them always finds it."""
    folded = fold(word := word[:_LONGEST])
    stem = turkish_endings.strip(folded) if language == "tr" else analyser_for(language).stem(folded)
    return Word(stem, language, word, _digest(f"{language} {stem}") & 0xFFFFFFFF, _digest(word) & 0xFF)


def forms_of(word: str, language: str) -> list[Word]:
    """A query's word, and those of its inflections that the index holds under another stem."""
    inflected = turkish_endings.inflect(word) if language == "tr" else []
    forms: dict[int, Word] = {}
    for form in (word_of(spelled, language) for spelled in (word, *inflected)):
        forms.setdefault(form.key, form)
    return list(forms.values())


def identifier_term(identifier: str) -> str:
    """The same for every way of writing an identifier: with or without its scheme and hyphens, ISBN-10 or -13."""
    bare = _SCHEME.sub("", identifier.strip().lower()).strip(": ")
    isbn = re.match(rf"({ISBN})\s*(?:\(|$)", bare)  # a catalogue may add a note: 0306406152 (pbk.)
    compact = "".join(filter(str.isalnum, isbn[1] if isbn else bare))
    if isbn and len(compact) == 10:
        digits = f"978{compact[:9]}"
        compact = f"{digits}{-sum(int(digit) * (1, 3)[place % 2] for place, digit in enumerate(digits)) % 10}"
    return f"#{_digest(compact):016x}  "


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())
