"""A word of a query, and what it finds in the index.

`sut` may be süt or şut, and `tinh` may be tính, tình or tỉnh. Each way of accenting a stem is a sense of the word. All
of them match, and the ranking favours the one that was most likely meant.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.languages import analyser_for, fold
from classifier.search import postings
from classifier.search.postings import Found, Mask
from classifier.search.query import Clause, Forms
from classifier.search.terms import Span, Word, accents_of, beginning_with, word_of

Scores = NDArray[np.float32]
Places = NDArray[np.intp]

# BM25F (Robertson and Zaragoza, 2009). The settings were chosen on the tuning halves of `benchmarks.search`.
SATURATION, OWN_SATURATION = 1.2, {"vi": 0.7}  # a syllable that comes again is often part of another word
LENGTH_EFFECT = 0.75
TITLE, AUTHOR, KEYWORD = 2.0, 2.0, 1.0  # what a word in the field adds to its count
INFLECTED = 0.9  # what another inflection counts beside the one that was typed
# Turkish verbs and derived words keep their first letters, though not their stem. They rank, but do not match.
ROOT_LETTERS = {"tr": 5}
RELATED = 0.5
_TYPED = 2.0  # a spelling counts as so much more common than it is, if it is the one that was typed
_DWELLING, _FEW, _STOP_WORD = 12, 5, 0.05  # of `Sense.prominence`; chosen on the training part of vntc10


@dataclass(frozen=True, eq=False)
class Asked:
    """One word of a clause, as each language reads it."""

    clause: Clause
    readings: dict[str, Forms]
    prefix: bool
    repeated: frozenset[str]  # languages that read fewer words in the clause, and for which this is their last again

    @property
    def likeness(self) -> Hashable:
        """Equal for two that find the same."""
        words = tuple(forms[0] for forms in self.readings.values())
        return words, self.prefix, self.repeated, self.clause.field, self.clause.has_accents

    def spans(self, related: bool) -> Iterator[Span]:
        for language, forms in self.readings.items():
            yield from (form.span for form in forms)
            if self.prefix:
                # A word that begins so may have a stem that is shorter, or whose last letter has changed.
                letters = fold(forms[0].spelled)
                yield beginning_with(letters)
                for part in (letters[:end] for end in range(2, len(letters) + 1)):
                    stems = {part, word_of(part, language).stem, *(part[:-1] + last for last in "iptk")}
                    yield from (beginning_with(f"{stem} {language} ") for stem in stems)
            elif related and (root := _root(forms[0])):
                yield beginning_with(root)


def asked_in(clause: Clause, languages: Collection[str]) -> list[Asked]:
    """`languages` are those of the documents."""
    readings = {language: words for language, words in clause.readings.items() if language in languages}
    count = max(map(len, readings.values()), default=1)
    return [
        Asked(
            clause,
            {language: words[min(place, len(words) - 1)] for language, words in readings.items()},
            clause.prefix and place == count - 1,
            frozenset(language for language, words in readings.items() if place >= len(words)),
        )
        for place in range(count)
    ]


def _root(word: Word) -> str:
    letters = ROOT_LETTERS.get(word.language, 0)
    return word.stem[:letters] if len(word.stem) >= letters and word.stem.isalpha() else ""


class Lengths:
    """The words in each part of each document. Only the documents that count make up the means."""

    def __init__(self, lengths: Mapping[str, Scores], counting: Mask, with_text: Mask) -> None:
        self.documents, self._lengths, self._steps = len(counting), lengths, {}
        for name, own in lengths.items():
            counted = own * (with_text if name == "text" else counting)
            self._steps[name] = LENGTH_EFFECT * int(np.count_nonzero(counted > 0)) / (float(counted.sum()) or 1.0)

    def _shares(self, name: str, places: Places) -> Scores:
        """What one occurrence of a word counts there."""
        return np.reciprocal(1 - LENGTH_EFFECT + self._steps[name] * self._lengths[name].take(places), dtype=np.float32)

    def counts(self, places: Places, hits: NDArray[np.uint16]) -> Scores:
        counts = (hits & postings.MOST_IN_TEXT) * self._shares("text", places)
        listed = np.flatnonzero(hits > postings.MOST_IN_TEXT)
        places, hits, bits = places.take(listed), hits.take(listed), postings.FIELD_BITS
        counts[listed] += (
            (hits >> postings.CATALOGUE_SHIFT & postings.MOST_IN_CATALOGUE) * self._shares("catalogue", places)
            + (hits & bits["title"] > 0) * (TITLE * self._shares("title", places))
            + (hits & bits["author"] > 0) * np.float32(AUTHOR)
            + (hits & bits["keyword"] > 0) * np.float32(KEYWORD)
            + (hits & (postings.INTERNAL | postings.FOR_ACCOUNTS) > 0)
        )
        return counts


@dataclass(eq=False)
class Sense:
    language: str
    is_typed: bool  # it has the very accents of the query
    spellings: set[int]
    usage: float  # how common it is, above all in the inflection that was typed
    places: Places  # distinct
    strengths: Scores  # for each, from 0 to 1
    is_stop_word: bool

    @property
    def prominence(self) -> float:
        """How far documents are about it: thuộc is in more of them than thuốc, but only in passing."""
        dwelt_on = float((self.strengths.astype(np.float64) ** _DWELLING).sum()) / (len(self.places) + _FEW) ** 0.5
        return dwelt_on * (_TYPED if self.is_typed else 1) * (_STOP_WORD if self.is_stop_word else 1)


def senses_of(asked: Asked, found: Found, lengths: Lengths | None) -> tuple[Places, list[Sense]]:
    """The documents that have the word, some of them twice, and its senses if `lengths` are given to weigh them."""
    found = found.in_field(asked.clause.field)
    numbers: dict[tuple[str, str], int] = {}
    sense_of, weights = np.full(len(found.terms), -1, np.int16), np.zeros(len(found.terms), np.float32)
    matches, usage = np.zeros(len(found.terms), np.bool_), np.zeros(len(found.terms))
    spellings, stop_words = defaultdict(set), set()
    for number, term in enumerate(found.terms):
        stem, language, spelled = term.split(" ")
        if not (forms := asked.readings.get(language)):
            continue
        typed, plain = forms[0], fold(spelled)
        as_typed = plain == fold(typed.spelled)
        if asked.prefix:
            matches[number] = plain.startswith(fold(typed.spelled))
            weights[number] = matches[number]
        elif any(form.stem == stem for form in forms):
            matches[number], weights[number] = True, 1 if as_typed else INFLECTED if stem == typed.stem else RELATED
        elif (root := _root(typed)) and stem.startswith(root):
            weights[number] = RELATED
        if weights[number] and language not in asked.repeated:
            key = language, accents_of(spelled[: typed.firm_letters])
            sense_of[number] = numbers.setdefault(key, len(numbers))
            # Another stem may be another word: kişi looks like an inflection of `kis`, and is far commoner than kış.
            usage[number] = 1 if as_typed or asked.prefix else 0.1 if stem == typed.stem else 0.001
            if any(form.stem == stem for form in forms):
                spellings[key].add(word_of(spelled, language).spelling)
            if spelled in analyser_for(language).stop_words:
                stop_words.add(key)

    matched = found.places if matches.all() else found.places[matches.take(found.which)]
    if lengths is None:
        return matched, []
    counts = lengths.counts(found.places, found.hits)
    counts *= weights.take(found.which)
    usage *= np.bincount(found.which, minlength=len(usage))
    owners, senses = sense_of.take(found.which), []
    for (language, accents), number in numbers.items():
        own = np.flatnonzero(owners == number)
        places, summed = found.places.take(own), counts.take(own)
        if np.count_nonzero(sense_of == number) > 1:
            places, summed = _summed(places, summed, lengths.documents)
        typed = asked.readings[language][0]
        is_typed = accents == (accents_of(typed.spelled[: typed.firm_letters]) if asked.clause.has_accents else "")
        common = float(usage[sense_of == number].sum()) * (_TYPED if is_typed else 1)
        if len(places):
            strengths = summed / (summed + OWN_SATURATION.get(language, SATURATION))
            key = language, accents
            senses.append(Sense(language, is_typed, spellings[key], common, places, strengths, key in stop_words))
    return matched, senses


def _summed(places: Places, counts: Scores, documents: int) -> tuple[Places, Scores]:
    if len(places) * 30 < documents:
        distinct, which = np.unique(places, return_inverse=True)
        return distinct, np.bincount(which, counts).astype(np.float32)
    sums = np.zeros(documents, np.float32)
    np.add.at(sums, places, counts)
    distinct = np.flatnonzero(sums > 0)
    return distinct, sums.take(distinct)
