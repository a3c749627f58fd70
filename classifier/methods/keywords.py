"""Classifying by TextRank keywords: exclusive topic profiles and weighted Jaccard (Huynh et al., 2020)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.keywords.profiles import owners_of
from classifier.keywords.textrank import textrank
from classifier.keywords.words import keys_of, tokens_of
from classifier.methods import options
from classifier.methods.base import Method, Rows, Scores, State

Lists = Sequence[Sequence[str]]  # each document's words, best first

NEIGHBOURS = 15
PROFILE_SHARE = {"profile": 1.0, "vote": 0.0, "blend": 0.3}
_BATCH = 128


class Keywords(Method):
    defaults = {"keywords": 50, "similarity": "blend"}

    def __init__(self, language: str, **given: Any) -> None:
        super().__init__(language, **given)
        options.count(self.options, "keywords", most=10_000, besides="all")
        options.choose(self.options, "similarity", PROFILE_SHARE)

    def fit(self, texts: Sequence[Text], labels: csr_array) -> None:
        self.fit_ranked(self._rank(texts), labels)

    def score(self, texts: Sequence[Text]) -> Scores:
        return self.score_ranked(self._rank(texts))

    def fit_with_folds(
        self, texts: Sequence[Text], labels: csr_array, folds: Sequence[tuple[Rows, Rows]]
    ) -> Iterator[Scores]:
        ranked = self._rank(texts)  # a document's keywords depend on no other document
        for training, held_out in folds:
            self.fit_ranked([ranked[row] for row in training], labels[training])
            yield self.score_ranked([ranked[row] for row in held_out])
        self.fit_ranked(ranked, labels)

    def fit_ranked(self, ranked: Lists, labels: csr_array) -> None:
        words = sorted({word for keywords in ranked for word in keywords[: self._limit]})
        self._columns = {word: column for column, word in enumerate(words)}
        self._learn(self.matrix(ranked), labels.astype(np.float32))

    def score_ranked(self, ranked: Lists) -> Scores:
        keywords = self.matrix(ranked)
        share = PROFILE_SHARE[self.options["similarity"]]
        scores = np.zeros((len(ranked), self._labels.shape[1]), np.float32)
        if share > 0:
            scores += share * self.coverage(keywords)
        if share < 1:
            scores += (1 - share) * self.vote(keywords)
        return scores

    def coverage(self, keywords: csr_array) -> Scores:
        """How much of each document's keywords lies in each topic's profile."""
        return _shares((keywords @ self._profiles).toarray())

    def vote(self, keywords: csr_array) -> Scores:
        """The topics of the training documents nearest by weighted Jaccard: sum of minima / sum of maxima.

        A word weighs the same in every document that has it, so the minima are one sparse product.
        """
        votes = np.zeros((keywords.shape[0], self._labels.shape[1]), np.float32)
        sizes = keywords @ self._weights
        for start in range(0, keywords.shape[0], _BATCH):
            self.pulse()
            shared = keywords[start : start + _BATCH] @ self._postings
            for row, (first, last) in enumerate(zip(shared.indptr, shared.indptr[1:], strict=False), start):
                others, minima = shared.indices[first:last], shared.data[first:last]
                similarity = minima / (sizes[row] + self._sizes[others] - minima)
                if len(others) > NEIGHBOURS:
                    # All that tie with the last neighbour vote too, so that their order does not matter.
                    near = similarity >= np.partition(similarity, -NEIGHBOURS)[-NEIGHBOURS]
                    others, similarity = others[near], similarity[near]
                votes[row] = similarity @ self._labels[others]
        return _shares(votes)

    def state(self) -> State:
        arrays = {
            "keywords": self._training.indices,
            "starts": self._training.indptr,
            "labels": self._labels.astype(bool),
        }
        return State(arrays, {"words": list(self._columns)})

    def restore(self, state: State) -> None:
        self._columns = {word: column for column, word in enumerate(state.values["words"])}
        keywords = self._sparse(state.arrays["keywords"], state.arrays["starts"])
        self._learn(keywords, csr_array(state.arrays["labels"].astype(np.float32)))

    def _learn(self, keywords: csr_array, labels: csr_array) -> None:
        self._training, self._labels = keywords, labels.toarray()
        owners, exclusiveness = owners_of(csr_array(labels.T @ keywords), labels.sum(axis=0))
        # A word counts for more if it is rare, and if it keeps to one topic.
        rarity = np.log((keywords.shape[0] + 1) / keywords.sum(axis=0))
        self._weights = (rarity * exclusiveness).astype(np.float32)
        places = (np.arange(len(owners)), owners)
        self._profiles = csr_array((exclusiveness, places), shape=(len(owners), labels.shape[1]))
        self._postings = csr_array((keywords * self._weights).T)
        self._sizes = keywords @ self._weights

    @property
    def _limit(self) -> int | None:
        return None if self.options["keywords"] == "all" else self.options["keywords"]

    def _rank(self, texts: Sequence[Text]) -> list[list[str]]:
        ranked = []
        for start in range(0, len(texts), _BATCH):
            self.pulse()
            batch = texts[start : start + _BATCH]
            words = [keys_of(tokens_of(text, self.language), self.language) for text in batch]
            ranked += [ranking.words[: self._limit] for ranking in textrank(words)]
        return ranked

    def matrix(self, ranked: Lists) -> csr_array:
        columns, limit = self._columns, self._limit
        rows = [[columns[word] for word in keywords[:limit] if word in columns] for keywords in ranked]
        flat = np.array([column for row in rows for column in row], np.int32)
        return self._sparse(flat, np.cumsum([0, *map(len, rows)], dtype=np.int32))

    def _sparse(self, columns: NDArray[np.int32], starts: NDArray[np.int32]) -> csr_array:
        ones = np.ones(len(columns), np.float32)
        return csr_array((ones, columns, starts), shape=(len(starts) - 1, len(self._columns)))


def _shares(amounts: NDArray[Any]) -> Scores:
    return (amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-12)).astype(np.float32)
