"""Classifying by TextRank keywords: exclusive topic profiles and weighted Jaccard (Huynh et al., 2020).

It follows the extended version of "Automatic Keywords-based Classification of Vietnamese Texts" (RIVF 2020). A document
is reduced to its top words, and each word belongs to the topic in which it is a keyword most often.

Where the paper is silent, or its tools are not at hand:
- Words come from pyvi's model in place of vnTokenizer, from zeyrek for Turkish, and are stems elsewhere.
- It gives no window for TextRank. Ours is 3, and an edge counts each time that two words meet.
- It speaks both of covering a topic's profile and of comparing with training documents. So `profile` does the first,
  `vote` asks the nearest documents, and `blend` mixes the two.
- Its Jaccard formula is missing from the text that we had. Ours is the sum of minima over the sum of maxima, and a word
  weighs its IDF times its topic's part in its use.

The weights and the blend were chosen on a held-out part of vntc10's training set.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.examples import Text
from classifier.keywords.profiles import owners_of
from classifier.keywords.textrank import textrank
from classifier.keywords.words import keys_of
from classifier.methods import options
from classifier.methods.base import Scores, State
from classifier.methods.prepared import PreparedMethod
from classifier.sparse import from_arrays, indicator, offsets, ranges, row_sums, to_arrays

Ranked = Sequence[str]  # a document's words, best first

NEIGHBOURS = 15
PROFILE_SHARE = {"profile": 1.0, "vote": 0.0, "blend": 0.3}
# Comparing with every training document makes training quadratic. So with more than this many, a search reads
# as much of the index as it would with this many, and only a shortlist is compared in full.
MOST_SEARCHED = 40_000
SHORTLIST = 200


class Keywords(PreparedMethod[Ranked]):
    defaults = {"keywords": 50, "similarity": "blend"}

    def __init__(self, language: str, **given: Any) -> None:
        super().__init__(language, **given)
        options.count(self.options, "keywords", most=10_000, besides="all")
        options.choose(self.options, "similarity", PROFILE_SHARE)
        self._limit = None if self.options["keywords"] == "all" else self.options["keywords"]

    def fit_prepared(self, documents: Sequence[Ranked], labels: csr_array) -> None:
        words = sorted({word for ranked in documents for word in ranked[: self._limit]})
        self._columns = {word: column for column, word in enumerate(words)}
        self._searched_share = min(1.0, MOST_SEARCHED / len(documents))
        self._learn(self._matrix(documents), labels.astype(np.float32))

    def state(self) -> State:
        arrays = {"keywords": self._training.indices, "starts": self._training.indptr}
        values = {"words": list(self._columns), "searched_share": self._searched_share}
        return State(arrays | to_arrays("labels", self._labels), values)

    def restore(self, state: State) -> None:
        arrays = state.arrays
        self._columns = {word: column for column, word in enumerate(state.values["words"])}
        # Version 0.1.0 searched all documents, and saved their labels as a dense array.
        self._searched_share = state.values.get("searched_share", 1.0)
        labels = csr_array(arrays["labels"], dtype=np.float32) if "labels" in arrays else from_arrays("labels", arrays)
        parts = (np.ones(len(arrays["keywords"]), np.float32), arrays["keywords"], arrays["starts"])
        self._learn(csr_array(parts, shape=(labels.shape[0], len(self._columns))), labels)

    def _prepare_batch(self, texts: Sequence[Text]) -> list[Ranked]:
        return [ranking.words[: self._limit] for ranking in textrank([keys_of(text, self.language) for text in texts])]

    def _matrix(self, documents: Sequence[Ranked]) -> csr_array:
        columns, limit = self._columns, self._limit
        rows = [[columns[word] for word in ranked[:limit] if word in columns] for ranked in documents]
        return indicator(rows, len(columns))

    def _learn(self, keywords: csr_array, labels: csr_array) -> None:
        self._training, self._labels = keywords, labels
        owners, exclusiveness = owners_of(csr_array(labels.T @ keywords), labels.sum(axis=0))
        self._uses = keywords.sum(axis=0)
        # A word counts for more if it is rare, and if it keeps to one topic.
        self._weights = (np.log((keywords.shape[0] + 1) / self._uses) * exclusiveness).astype(np.float32)
        places = (np.arange(len(owners)), owners)
        self._profiles = csr_array((exclusiveness, places), shape=(len(owners), labels.shape[1]))
        self._postings = csr_array((keywords * self._weights).T)
        self._sizes = keywords @ self._weights

    def _score_batch(self, documents: Sequence[Ranked]) -> Scores:
        keywords, share = self._matrix(documents), PROFILE_SHARE[self.options["similarity"]]
        coverage = _shares((keywords @ self._profiles).toarray())  # how much of them lies in each topic's profile
        if share == 1 or not documents:
            return coverage
        return share * coverage + (1 - share) * _shares((self._nearest(keywords) @ self._labels).toarray())

    def _nearest(self, keywords: csr_array) -> csr_array:
        """Each document's weighted Jaccard similarity to the training documents nearest to it.

        That is the sum of minima over the sum of maxima. A word weighs the same in every document that has it, so
        the minima are one sparse product.
        """
        exact, sizes = self._searched_share == 1, keywords @ self._weights
        shared = (keywords if exact else self._rarest(keywords)) @ self._postings
        neighbours, similarities = [], []
        for row, (first, last) in enumerate(pairwise(shared.indptr)):
            others, minima = shared.indices[first:last], shared.data[first:last]
            similarity = minima / (sizes[row] + self._sizes.take(others) - minima)
            if not exact:
                if len(others) > SHORTLIST:
                    others = others[np.argpartition(similarity, -SHORTLIST)[-SHORTLIST:]]
                minima = self._minima(keywords.indices[slice(*keywords.indptr[row : row + 2])], others)
                similarity = minima / (sizes[row] + self._sizes.take(others) - minima)
            if len(others) > NEIGHBOURS:
                # All that tie with the last neighbour vote too, so that their order does not matter.
                near = similarity >= np.partition(similarity, -NEIGHBOURS)[-NEIGHBOURS]
                others, similarity = others[near], similarity[near]
            neighbours.append(others)
            similarities.append(similarity)
        parts = (np.concatenate(similarities), np.concatenate(neighbours), np.cumsum([0, *map(len, neighbours)]))
        return csr_array(parts, shape=shared.shape)

    def _rarest(self, keywords: csr_array) -> csr_array:
        """Each document's rarest keywords, as many as make up the searched share of all their uses. At least one."""
        rows = []
        for first, last in pairwise(keywords.indptr):
            words = keywords.indices[first:last]
            words = words[np.argsort(self._uses[words], kind="stable")]
            uses = self._uses[words].cumsum()
            rows.append(words[: max(1, (uses <= self._searched_share * uses[-1:]).sum())])
        return indicator(rows, keywords.shape[1])

    def _minima(self, words: NDArray[np.int32], others: NDArray[np.int32]) -> NDArray[np.float32]:
        """The weight of the `words` that each of the training documents `others` has."""
        starts = self._training.indptr[others]
        lengths = self._training.indptr[others + 1] - starts
        theirs = self._training.indices.take(ranges(starts, lengths))
        return row_sums(offsets(lengths), self._weights.take(theirs) * np.isin(theirs, words, kind="table"))


def _shares(amounts: NDArray[Any]) -> Scores:
    return (amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-12)).astype(np.float32)
