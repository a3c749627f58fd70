"""Why a topic was suggested: the words that spoke for it, and the most similar training documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.features.reader import Reading
from classifier.features.tokens import trimmed
from classifier.methods.base import Rows
from classifier.methods.linear import Linear
from classifier.methods.svm import Vector, document_counts
from classifier.sparse import Parts, chunks, keep_largest, largest, product, row_sums, stack, steps

WORDS = 8
SIMILAR = 3
_TERMS = 32  # that stand for a document
_POSTINGS = 64  # documents listed under a term, so that a search costs the same in a library of any size


@dataclass(frozen=True)
class Neighbours:
    """An inverted index of the training documents' weightiest terms."""

    keys: NDArray[np.int64]
    weights: Vector
    postings: csr_array  # (terms, documents)

    @classmethod
    def build(cls, linear: Linear, matrix: csr_array, rows: Rows, keys: NDArray[np.int64]) -> Self:
        """Index some rows of the matrix, one for each key."""
        # The very rarest terms link hardly any documents, so they must not crowd out the rest.
        linking = np.minimum(np.log1p(document_counts(matrix, rows)) / np.float32(np.log(9)), 1)
        weights = linear.idf * linear.vocabulary.meaningful * linking
        parts = (csr_array(_profiles(chunk, weights), shape=chunk.shape) for chunk in chunks(matrix, rows))
        profiles = stack(parts, _TERMS * len(keys), len(weights))
        return cls(keys, weights, keep_largest(profiles.T.tocsr(), _POSTINGS))

    def beside(self, matrix: csr_array, keys: NDArray[np.int64]) -> Self:
        """An index of other documents, whose similarities can be compared with these."""
        return replace(self, keys=keys, postings=csr_array(_profiles(matrix, self.weights), matrix.shape).T.tocsr())

    def likeness(self, matrix: csr_array) -> Vector:
        """Each text's similarity to the training document that is most like it."""
        return (csr_array(_profiles(matrix, self.weights), matrix.shape) @ self.postings).max(axis=1).toarray()

    def nearest(self, matrix: csr_array) -> list[list[tuple[int, float]]]:
        sums, documents, starts = product(_profiles(matrix, self.weights), self.postings)
        best, starts = largest(starts, sums, SIMILAR)
        similarity = np.minimum(sums[best], 1, dtype=float).round(4)
        found = list(zip(self.keys[documents[best]].tolist(), similarity.tolist(), strict=True))
        return [found[start:end] for start, end in pairwise(starts.tolist())]


def telling_words(linear: Linear, reading: Reading, columns: Sequence[Sequence[int]]) -> list[list[tuple[str, float]]]:
    """For each text, the words and phrases that did most for its `columns`, each with its share."""
    matrix, vocabulary = reading.matrix, linear.vocabulary
    rows = np.arange(len(columns)).repeat(steps(matrix.indptr))
    meaningful = vocabulary.meaningful.take(matrix.indices)
    support = np.zeros(len(rows), dtype=np.float32)
    for rank in range(max(map(len, columns), default=0)):
        topic = np.array([own[rank] if rank < len(own) else -1 for own in columns]).take(rows)
        asked = (meaningful & (topic >= 0)).nonzero()[0]
        if len(asked):
            support[asked] += np.maximum(linear.machines.weights[matrix.indices[asked], topic[asked]], 0)
    support *= matrix.data

    chosen, starts = largest(matrix.indptr, support, 2 * WORDS)
    rows, terms = rows[chosen], matrix.indices[chosen]
    shares = support[chosen] / (row_sums(matrix.indptr, support) + 1e-12)[rows]
    places = vocabulary.first_places(reading.stream, rows, terms)
    is_pair = terms >= len(vocabulary.words)
    following = iter(reading.tokens_at(places[is_pair] + 1))
    seconds = [next(following) if pair else "" for pair in is_pair.tolist()]
    found = list(zip(reading.tokens_at(places), seconds, shares.tolist(), strict=True))
    bounds = pairwise(starts.tolist())
    return [_as_written(text, found[start:end]) for text, (start, end) in zip(reading.texts, bounds, strict=True)]


def _as_written(text: Text, terms: list[tuple[str, str, float]]) -> list[tuple[str, float]]:
    """A word that is part of a telling phrase adds its weight to the phrase, and is not listed itself."""
    weights: dict[str, float] = {}
    phrase_of: dict[str, str] = {}
    words, body = [], text.body
    for first, second, weight in terms:
        if not second or first == second:
            words.append((first, weight))
        # A pair with punctuation or a line break inside is no phrase; its words can speak for themselves.
        elif (pair := f"{first} {second}") in body or pair in text.title:
            phrase = trimmed(pair)
            weights[phrase] = weight
            phrase_of.setdefault(first.lower(), phrase)
            phrase_of.setdefault(second.lower(), phrase)
    for word, weight in words:
        written = phrase_of.get(word.lower()) or trimmed(word)
        weights[written] = weights.get(written, 0) + weight
    weightiest = sorted(weights, key=weights.__getitem__, reverse=True)[:WORDS]
    return [(word, round(weights[word] * 10_000) / 10_000) for word in weightiest]  # quicker than rounding to digits


def _profiles(matrix: csr_array, weights: Vector) -> Parts:
    values = matrix.data * weights.take(matrix.indices)
    best, starts = largest(matrix.indptr, values, _TERMS)
    values = values[best]
    values /= np.sqrt(row_sums(starts, values**2)).repeat(steps(starts))
    return values, matrix.indices[best], starts
