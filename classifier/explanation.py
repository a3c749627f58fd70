"""Why a topic was suggested: the words that spoke for it, and the most similar training documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from classifier.examples import Text
from classifier.methods.linear import Linear, Reading
from classifier.methods.svm import Vector, document_counts
from classifier.sparse import chunks, keep_largest, largest, row_sums, steps

WORDS = 8
SIMILAR = 3
_TERMS = 32  # that stand for a document
_POSTINGS = 64  # documents listed under a term, so that a search costs the same in a library of any size
# A token without the quotation marks and dashes around it.
_TRIMMED = re.compile(r"\w(?:.*[\w\u0300-\u036f\u0900-\u0963])?")


@dataclass(frozen=True)
class Neighbours:
    """An inverted index of the training documents' weightiest terms."""

    keys: NDArray[np.int64]
    weights: Vector
    postings: csr_array  # (terms, documents)

    @classmethod
    def build(cls, linear: Linear, matrix: csr_array, keys: NDArray[np.int64]) -> Self:
        """Index the matrix's first rows, one for each key."""
        rows = np.arange(len(keys))
        # The very rarest terms link hardly any documents, so they must not crowd out the rest.
        linking = np.minimum(np.log1p(document_counts(matrix, rows)) / np.float32(np.log(9)), 1)
        weights = linear.idf * linear.vocabulary.meaningful * linking
        profiles = vstack([_profiles(chunk, weights) for chunk in chunks(matrix, rows)], format="csr")
        return cls(keys, weights, keep_largest(profiles.T.tocsr(), _POSTINGS))

    def nearest(self, matrix: csr_array) -> list[list[tuple[int, float]]]:
        products = _profiles(matrix, self.weights) @ self.postings
        best, starts = largest(products.indptr, products.data, SIMILAR)
        similarity = np.minimum(products.data[best], 1, dtype=float).round(4)
        found = list(zip(self.keys[products.indices[best]].tolist(), similarity.tolist(), strict=True))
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
    firsts, seconds = reading.tokens_at(places), reading.tokens_at(places + (terms >= len(vocabulary.words)))
    found = list(zip(firsts, seconds, shares.tolist(), strict=True))
    bounds = pairwise(starts.tolist())
    return [_as_written(text, found[start:end]) for text, (start, end) in zip(reading.texts, bounds, strict=True)]


def _as_written(text: Text, terms: list[tuple[str, str, float]]) -> list[tuple[str, float]]:
    """A word that is part of a telling phrase adds its weight to the phrase, and is not listed itself."""
    weights: dict[str, float] = {}
    phrase_of: dict[str, str] = {}
    for first, second, weight in terms:
        # A pair with punctuation or a line break inside is no phrase; its words can speak for themselves.
        if first != second and ((pair := f"{first} {second}") in text.body or pair in text.title):
            phrase = _trim(pair)
            weights[phrase] = weight
            phrase_of = {first.lower(): phrase, second.lower(): phrase} | phrase_of
    for first, second, weight in terms:
        if first == second:
            written = phrase_of.get(first.lower()) or _trim(first)
            weights[written] = weights.get(written, 0) + weight
    return [(word, round(weights[word], 4)) for word in sorted(weights, key=lambda word: -weights[word])[:WORDS]]


def _trim(token: str) -> str:
    if token[0].isalnum() and token[-1].isalnum():
        return token
    return trimmed[0] if (trimmed := _TRIMMED.search(token)) else token


def _profiles(matrix: csr_array, weights: Vector) -> csr_array:
    values = matrix.data * weights.take(matrix.indices)
    best, starts = largest(matrix.indptr, values, _TERMS)
    values = values[best]
    values /= np.sqrt(row_sums(starts, values**2)).repeat(steps(starts))
    return csr_array((values, matrix.indices[best], starts.astype(np.int32)), shape=matrix.shape)
