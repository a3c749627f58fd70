"""How well each document answers a query.

Every document is scored by its words (BM25F). The best are then opened, to see which have the words close together,
and which are like the very best.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.languages import analyser_for
from classifier.search.query import QUESTION
from classifier.search.senses import Asked, Places, Scores, Sense

OPENED = 200
# The settings were chosen on the tuning halves of `benchmarks.search`.
OTHER_ACCENTS = 0.15  # what a sense counts if another was typed
DOUBT = 0.5  # without accents, a sense counts by how likely it is beside the likeliest, to this power
# Their commonest syllables are parts of longer words, so one that is asked for alone is seldom the commonest.
SYLLABIC = ("vi",)
SIDE_BY_SIDE, SIDE_BY_SIDE_IN_QUESTION = 1.0, 0.3
NEAR, WINDOW = 0.2, 8
# Answers to a question resemble each other, so a document gains by being like the best few.
ALIKE, LEADERS = 2.0, 5


@dataclass(frozen=True)
class Opened:
    """The beginnings of some documents' sequences, end to end, with a gap after each."""

    keys: NDArray[np.uint32]
    spellings: NDArray[np.uint8]
    ends: NDArray[np.intp]

    @classmethod
    def of(cls, entries: Sequence[tuple[bytes, bytes]]) -> "Opened":
        keys = np.frombuffer(b"".join(sequence + bytes(4 * WINDOW) for sequence, _ in entries), "<u4")
        spellings = np.frombuffer(b"".join(spelled + bytes(WINDOW) for _, spelled in entries), np.uint8)
        return cls(keys, spellings, np.cumsum([len(spelled) + WINDOW for _, spelled in entries]))

    def owners(self, places: Places) -> Places:
        return np.searchsorted(self.ends, places, "right")

    def saturated(self, places: Places, weights: NDArray[Any]) -> NDArray[np.float64]:
        counts = np.bincount(self.owners(places), weights, len(self.ends))
        return counts / (counts + 1)


def stop_words_of(words: Sequence[Asked]) -> set[Asked]:
    """Those of the language that has most of them, if the query is long enough to be a question."""
    by_language = defaultdict(set)
    for word in words:
        for language, forms in word.readings.items():
            if forms[0].spelled in analyser_for(language).stop_words and not (word.prefix or word.clause.field):
                by_language[language].add(word)
    most: set[Asked] = max(by_language.values(), key=len, default=set())
    return most if len(words) >= QUESTION and len(most) < len(words) else set()


def best(places: Places, scores: Scores, ids: NDArray[np.int64], count: int) -> Places:
    """The first of these documents by score, and among equals the newest."""
    # The bits of a float that is not negative are in the order of its values.
    keys = scores.take(places).view(np.int32).astype(np.int64) << 32 | ids.take(places) & 0xFFFFFFFF
    if count < len(keys):
        chosen = np.argpartition(keys, -count)[len(keys) - count :]
        places, keys = places[chosen], keys[chosen]
    return places[np.argsort(keys)[::-1]]


def rarity(having: int, documents: int) -> float:
    return math.log(1 + (max(documents - having, 0) + 0.5) / (having + 0.5))


class Ranking:
    """The order of some documents. `words` are the query's in order, and a stop word has no senses.

    `base` has a score for every document of the index, to which the words' are added. A word's rarity is judged among
    so many `documents`.
    """

    def __init__(
        self,
        words: Sequence[tuple[Asked, list[Sense]]],
        places: Places,
        base: Scores,
        ids: NDArray[np.int64],
        documents: int,
        open_entries: Callable[[Places], Opened],
    ) -> None:
        self._words, self._places, self._base, self._ids, self._open = words, places, base, ids, open_entries
        self._documents = documents
        self._accents_typed = any(asked.clause.has_accents for asked, _senses in words)
        self._votes: dict[Sense, float] = defaultdict(float)
        self._doubt = DOUBT
        if len(words) > 1 and len(places) > 1 and not self._accents_typed and any(map(self._is_in_doubt, words)):
            self._let_neighbours_vote()
        self.scores = self._scored()

    def first(self, count: int) -> Places:
        if len(self._places) < 2:
            return self._places[:count]
        rest = best(self._places, self.scores, self._ids, count)[OPENED:] if count > OPENED else self._head[:0]
        return np.concatenate([self._head[:count], rest])

    @cached_property
    def _head(self) -> Places:
        head = best(self._places, self.scores, self._ids, OPENED)
        if len(self._words) < 2:
            return head
        opened = self._open(head)
        scores = self.scores[head] + self._closeness(opened)
        if len(self._words) >= QUESTION and scores.any():
            scores += ALIKE * scores.max() * _likeness(opened, scores)
        return head[np.argsort(-scores, kind="stable")]

    @staticmethod
    def _is_in_doubt(word: tuple[Asked, list[Sense]]) -> bool:
        return len(word[1]) > len({sense.language for sense in word[1]})

    def _let_neighbours_vote(self) -> None:
        """By itself, `tinh` is most often tình. Documents that have it after `may` show that tính is meant."""
        self._doubt = 0
        opened = self._open(best(self._places, self._scored(), self._ids, OPENED))
        self._doubt = DOUBT
        places = [self._occurrences(asked, opened) for asked, _senses in self._words]
        for number, (before, after) in enumerate(pairwise(places)):
            firsts = np.intersect1d(before, after - 1, assume_unique=True)
            for step in (0, 1):
                # A document has one vote for a spelling, and the better ones count more.
                ballots = np.unique(opened.owners(firsts) << 8 | opened.spellings[firsts + step])
                votes = np.bincount(ballots & 0xFF, 20 / ((ballots >> 8) + 5), 256)
                for sense in self._words[number + step][1]:
                    self._votes[sense] += votes[list(sense.spellings)].sum()

    def _weights(self, senses: list[Sense]) -> dict[Sense, tuple[float, float]]:
        """How far each sense is believed, from 0 to 1, and how much its word is worth."""
        by_language = defaultdict(list)
        for sense in senses:
            by_language[sense.language].append(sense)
        beliefs: dict[Sense, float] = {}
        for language, own in by_language.items():
            is_lone = language in SYLLABIC and len(self._words) == 1 and not self._words[0][0].prefix
            usage = {sense: sense.prominence if is_lone else sense.usage for sense in own}
            total = sum(usage.values())
            chances = {sense: self._votes[sense] + usage[sense] / total for sense in own}
            beliefs |= {sense: (chance / max(chances.values())) ** self._doubt for sense, chance in chances.items()}
        if self._accents_typed and any(sense.is_typed for sense in senses):
            beliefs = {sense: 1 if sense.is_typed else OTHER_ACCENTS * belief for sense, belief in beliefs.items()}
        # A word that is common in one language is no better a clue where it strays into another.
        having = sum(len(sense.places) for sense, belief in beliefs.items() if belief == 1)
        return {
            sense: (belief, rarity(having if self._doubt else len(sense.places), self._documents))
            for sense, belief in beliefs.items()
        }

    def _scored(self) -> Scores:
        scores = self._base.copy()
        for _asked, senses in self._words:
            own = scores if len(senses) < 2 else np.zeros_like(scores)
            add = np.add if own is scores else np.maximum  # a document counts for its best sense
            for sense, (belief, worth) in self._weights(senses).items():
                add.at(own, sense.places, np.float32(belief * worth) * sense.strengths)
            if own is not scores:
                scores += own
        return scores

    def _occurrences(self, asked: Asked, opened: Opened) -> Places:
        found = np.zeros(len(opened.keys), np.bool_)
        for language, forms in asked.readings.items():
            for form in forms if language not in asked.repeated else ():
                found |= opened.keys == form.key
        return np.flatnonzero(found)

    def _closeness(self, opened: Opened) -> NDArray[np.float64]:
        words = []
        for asked, senses in self._words:
            places, weights = self._occurrences(asked, opened), self._weights(senses)
            beliefs = np.full(256, 0.0 if senses else 1.0)
            for sense, (belief, _worth) in sorted(weights.items(), key=lambda item: item[1]):
                beliefs[list(sense.spellings)] = belief
            words.append((places, beliefs[opened.spellings[places]], max(weights.values(), default=(0, 0))[1]))
        total = np.zeros(len(opened.ends))
        side_by_side = SIDE_BY_SIDE if len(words) < QUESTION else SIDE_BY_SIDE_IN_QUESTION
        for (before, believed, worth), (after, believed_after, worth_after) in pairwise(words):
            places, one, other = np.intersect1d(before, after - 1, assume_unique=True, return_indices=True)
            both = believed[one] * believed_after[other]
            total += side_by_side * (worth + worth_after) / 2 * opened.saturated(places, both)
        telling = [word for word in words if word[2] and len(word[0])]
        for (before, believed, worth), (after, believed_after, worth_after) in pairwise(telling):
            nearest = np.searchsorted(after, before - WINDOW).clip(max=len(after) - 1)
            near = (abs(after[nearest] - before) <= WINDOW) & (after[nearest] != before)
            both = believed[near] * believed_after[nearest[near]]
            total += NEAR * (worth + worth_after) / 2 * opened.saturated(before[near], both)
        return total


def _likeness(opened: Opened, scores: NDArray[Any]) -> NDArray[np.float64]:
    """How like the best few each document is, in all its words."""
    owners = np.arange(len(opened.ends)).repeat(np.diff(opened.ends, prepend=0))
    pairs, counts = np.unique(opened.keys.astype(np.int64) << 16 | owners, return_counts=True)
    _keys, words, having = np.unique(pairs >> 16, return_inverse=True, return_counts=True)
    owners = pairs & 0xFFFF
    values = (1 + np.log(counts)) * np.log((len(scores) + 1) / having)[words]
    values /= np.sqrt(np.bincount(owners, values**2))[owners]
    leaders = np.argsort(-scores)[:LEADERS]
    shares = np.zeros(len(scores))
    shares[leaders] = (scores[leaders] / scores.max()) ** 4
    centre = np.bincount(words, values * shares[owners]) / shares.sum()
    return np.bincount(owners, values * centre[words]).astype(np.float64)
