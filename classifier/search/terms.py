"""What a word is searched by. The index and queries both come through here.

Words are stored as 64-bit digests: they compare faster than text, and a `bigint[]` has none of a `tsvector`'s limits
(1 MB, 16,383 positions, 256 of them a word), all of which one book passes. A change here needs `classmark reindex`.
"""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from classifier.languages import analyser_for, fold, turkish_endings

# The fields that can be searched by themselves. Their words are also found without naming the field.
FIELDS = ("title", "author", "publisher")
# A text is read in passages of about this many characters, so that a snippet needs only one of them.
PASSAGE = 6000
ISBN = r"(?:97[89][- ]?)?(?:[0-9][- ]?){9}[0-9Xx]"

_SCHEME = re.compile(r"^(?:urn:)?(?:isbn(?:-1[03]\b)?|issn|doi\b|https?://(?:dx\.)?doi\.org/)")


class Word(NamedTuple):
    key: int  # its stem, without accents
    exact: int  # its stem, with them; the same as `key` if it has none
    spelling: int  # one byte that tells most of a stem's inflections and accents apart

    @property
    def accented(self) -> int:
        """Shared by all the words that would be `key` but for their accents."""
        return ~self.key

    @property
    def terms(self) -> tuple[int, int]:
        """What the index holds for it."""
        return self.exact, self.exact if self.exact == self.key else self.accented


def analyse(text: str, language: str) -> tuple[Word, ...]:
    return tuple(word_of(word, language) for word in analyser_for(language).words(text))


@lru_cache(maxsize=200_000)
def word_of(word: str, language: str) -> Word:
    """`word` is normalised. It is stemmed without its accents, so that typing it without them always finds it."""
    folded = fold(word)
    stem = turkish_endings.strip(folded) if language == "tr" else analyser_for(language).stem(folded)
    # The last consonant of a Turkish stem changes before a vowel: ışık, ışığı; ağaç, ağacı.
    length = len(stem) - (language == "tr" and len(stem) > 3 and stem[-1] in "ck")
    key = _digest(f"{language} {stem}")
    exact = key if word[:length] == folded[:length] else _digest(f"{language} {stem} {word[:length]}")
    return Word(key, exact, _digest(word) & 0xFF)


def forms_of(word: str, language: str) -> list[Word]:
    """A query's word, and those of its inflections that the index holds under another stem."""
    inflected = turkish_endings.inflect(word) if language == "tr" else []
    forms: dict[int, Word] = {}
    for form in (word_of(spelled, language) for spelled in (word, *inflected)):
        forms.setdefault(form.key, form)
    return list(forms.values())


def in_field(term: int, field: str) -> int:
    return term ^ _digest(field) if field else term


def identifier_term(identifier: str) -> int:
    """The same for every way of writing an identifier: with or without its scheme and hyphens, ISBN-10 or -13."""
    bare = _SCHEME.sub("", identifier.strip().lower()).strip(": ")
    isbn = re.match(rf"({ISBN})\s*(?:\(|$)", bare)  # a catalogue may add a note: 0306406152 (pbk.)
    compact = "".join(filter(str.isalnum, isbn[1] if isbn else bare))
    if isbn and len(compact) == 10:
        digits = f"978{compact[:9]}"
        compact = f"{digits}{-sum(int(digit) * (1, 3)[place % 2] for place, digit in enumerate(digits)) % 10}"
    return _digest(f"identifier: {compact}")


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "big", signed=True)
