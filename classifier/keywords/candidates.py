"""Every noun phrase of a batch of texts, and the signs by which it may be a keyword."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Text
from classifier.keywords.furniture import prose_of
from classifier.keywords.grammar import parts_of
from classifier.keywords.grammar.parts import BREAK, TRAIT_BITS, Part, Trait
from classifier.keywords.textrank import scores_of
from classifier.keywords.usage import Terms, Usage

LONGEST_PHRASE = 5
TITLE = 12  # where a text has no title, so many of its first words and marks stand for one
OPENING = 250
MOST_TERMS = 600  # that one document adds to a library's usage
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_DOCUMENT_SHIFT = np.uint64(48)

Numbers = NDArray[np.float64]


class Candidates:
    """Arrays have a row for each distinct phrase of each text, in the order of the texts. At most 65,536 texts."""

    def __init__(self, texts: Sequence[Text], language: str) -> None:
        self.language = language
        titles = [text.title[:1000] for text in texts]
        documents = [
            [*parts_of(f"{title}\n\n{prose_of(text, language)}", language), BREAK]
            for title, text in zip(titles, texts, strict=True)
        ]
        self._parts = list(chain.from_iterable(documents))
        self._keys = [part.key for part in self._parts]
        self.sizes = np.array([len(document) for document in documents], np.intp)  # in words and marks
        self._titles = np.array([len(parts_of(title, language)) or TITLE for title in titles], np.intp)
        self._codes = np.array([part.code for part in self._parts], np.uint64)
        self._digests = self._codes >> np.uint64(TRAIT_BITS)
        self._owners = np.repeat(np.arange(len(texts)), self.sizes)

        starts, lengths, digests = self._occurrences()
        identities = self._owners[starts].astype(np.uint64) << _DOCUMENT_SHIFT | digests >> np.uint64(16)
        order = np.argsort(identities, kind="stable")
        identities = identities[order]
        self._starts, self._lengths = starts[order], lengths[order]  # of each occurrence, a phrase's together
        self._firsts = np.flatnonzero(np.append(True, identities[1:] != identities[:-1])[: len(identities)])
        self.counts = np.diff(self._firsts, append=len(identities))
        self._terms = (digests[order[self._firsts]] >> np.uint64(32)).astype(np.uint32)
        self.owners = self._owners[self._starts[self._firsts]]
        self._bounds = np.searchsorted(self.owners, np.arange(len(texts) + 1))

    def rows_of(self, text: int) -> slice:
        return slice(*self._bounds[text : text + 2])

    def occurrences_of(self, row: int, most: int = 9) -> list[list[Part]]:
        first = self._firsts[row]
        length = self._lengths[first]
        starts = self._starts[first : first + min(most, self.counts[row])].tolist()
        return [self._parts[start : start + length] for start in starts]

    def keys_of(self, rows: NDArray[np.intp]) -> list[str]:
        firsts = self._firsts[rows]
        spans = zip(self._starts[firsts].tolist(), self._lengths[firsts].tolist(), strict=True)
        return [" ".join(self._keys[start : start + length]) for start, length in spans]

    def terms(self) -> list[Terms]:
        return [self.terms_of(text) for text in range(len(self.sizes))]

    def terms_of(self, text: int) -> Terms:
        """What a text adds to a library's `Usage`: its commonest phrases and words, and of those the shortest."""
        rows = self.rows_of(text)
        order = np.lexsort((self._lengths[self._firsts[rows]], -self.counts[rows]))
        return np.unique(self._terms[rows][order[:MOST_TERMS]])

    def _has(self, trait: Trait) -> NDArray[np.bool_]:
        return (self._codes & np.uint64(trait)) != 0

    def _occurrences(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint64]]:
        """The start, length and digest of each run of words that grammar allows as a phrase."""
        leads, ends, opens = self._has(Trait.LEADS), self._has(Trait.ENDS), self._has(Trait.STARTS)
        starts = np.flatnonzero(self._codes)
        digests = self._digests[starts] * _MIXER
        found = []
        for length in range(1, LONGEST_PHRASE + 1):
            last = starts + length - 1
            whole = ends[last]
            found.append((starts[whole], np.full(whole.sum(), length), digests[whole]))
            following = self._digests[last + 1]
            goes_on = opens[starts] & leads[last] & (following != 0) & (following != self._digests[last])
            starts, digests = starts[goes_on], (digests[goes_on] + following[goes_on]) * _MIXER
        starts, lengths, digests = map(np.concatenate, zip(*found, strict=True))
        return starts, lengths, digests

    def signs(self, usage: Usage) -> dict[str, Numbers]:
        """The names are those that `weights.py` has a weight for."""
        starts, ends = self._starts, self._starts + self._lengths - 1
        first, last, words = starts[self._firsts], ends[self._firsts], self._lengths[self._firsts]
        places = np.arange(len(self._codes)) - (np.cumsum(self.sizes) - self.sizes)[self._owners]

        def count(occurs: NDArray[np.bool_]) -> Numbers:
            return np.add.reduceat(occurs.astype(float), self._firsts) if len(occurs) else np.zeros(0)

        def mean(values: NDArray[Any]) -> Numbers:
            """Over a phrase's words, as they first occur."""
            steps = range(LONGEST_PHRASE)
            return sum(values[np.minimum(first + step, last)] * (step < words) * 1.0 for step in steps) / words

        def within(trait: Trait) -> Numbers:
            """How many words before the last have it."""
            return mean(self._has(trait)) * words - self._has(trait)[last]

        # A phrase is cut on one side if a word there could belong to it.
        telling = ~self._has(Trait.VAGUE)
        cut_before = (self._has(Trait.LEADS) & telling)[starts - 1]
        cut_after = self._has(Trait.LEADS)[ends] & (self._has(Trait.ENDS) & telling)[ends + 1]
        before_vague = self._has(Trait.LEADS)[ends] & (self._has(Trait.ENDS) & ~telling)[ends + 1]
        whole = count(~cut_before & ~cut_after)
        centrality = self._centrality()
        commonness = np.zeros(len(self._codes))
        content = np.flatnonzero(self._codes)
        commonness[content] = usage.commonness((self._digests[content] * _MIXER >> np.uint64(32)).astype(np.uint32))
        single = words == 1
        signs = {
            "any phrase": np.ones(len(first)),
            "occurrences": np.log(self.counts),
            "repeated phrase": ~single & (self.counts > 1),
            "phrase's occurrences": ~single * np.log(self.counts),
            "whole occurrences": np.log1p(whole),
            "ever whole": whole > 0,
            "cut before": count(cut_before) / self.counts,
            "cut after": count(cut_after) / self.counts,
            "before a vague word": count(before_vague) / self.counts,
            "first place": np.log1p(places[first] / 10),
            "in the title": places[first] < self._titles[self.owners],
            "in the opening": np.log1p(count(places[starts] < OPENING)),
            "textrank": mean(centrality),
            "one word": single,
            "three words": words == 3,
            "more words": words > 3,
            "common in the library": usage.commonness(self._terms),
            "of common words": mean(commonness),
            "letters": np.log(mean(np.array(list(map(len, self._keys))))),
            "all vague": mean(telling) == 0,
            "starts vaguely": ~telling[first] & ~single,
            "ends vaguely": ~telling[last] & ~single,
            "lone adjective": self._has(Trait.ADJECTIVE)[first] & single,
            "lone action": self._has(Trait.ACTION)[first] & single,
            "lone compound": self._has(Trait.COMPOUND)[first] & single,
            "starts with an adjective": self._has(Trait.ADJECTIVE)[first] & ~single,
            "starts with an action": self._has(Trait.ACTION)[first] & ~single,
            "ends with an adjective": self._has(Trait.ADJECTIVE)[last] & ~single,
            "ends with an action": self._has(Trait.ACTION)[last] & ~single,
            "ends inflected": count(self._has(Trait.INFLECTED)[ends]) / self.counts * ~single,
            "inflected within": within(Trait.INFLECTED) > 0.5,
            "action within": within(Trait.ACTION) - (self._has(Trait.ACTION)[first] & ~single) > 0.5,
            "name": mean(self._has(Trait.NAME)),
            "acronym": mean(self._has(Trait.ACRONYM)),
        }
        return {name: np.asarray(values, float) for name, values in signs.items()}

    def _centrality(self) -> Numbers:
        """For each word, the logarithm of its TextRank in its text, where the mean word has 1."""
        content = np.flatnonzero(self._codes)
        owners = self._owners[content]
        words, vertices = np.unique(
            owners.astype(np.uint64) << _DOCUMENT_SHIFT | self._digests[content], return_inverse=True
        )
        centrality = np.zeros(len(self._codes))
        centrality[content] = np.log(scores_of(vertices.astype(np.int32), owners, len(words)))[vertices]
        return centrality
