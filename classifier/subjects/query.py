"""A batch of texts as they are compared with records and names."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from classifier.sparse import keep_largest, row_sums, unit_rows, with_values
from classifier.subjects.neighbours import SimilarRecords
from classifier.subjects.records import TERMS
from classifier.subjects.tables import Vector, unit, weighted
from classifier.subjects.thesaurus import Thesaurus

_TELLING_WORDS = 14


@dataclass(frozen=True)
class Query:
    counts: csr_array
    title_counts: csr_array
    thesaurus: Thesaurus
    neighbours: SimilarRecords

    @cached_property
    def terms(self) -> csr_array:
        return weighted(self.counts, self.neighbours.records.weights)

    @cached_property
    def strongest(self) -> csr_array:
        return keep_largest(self.terms, TERMS)

    @cached_property
    def titles(self) -> csr_array:
        return weighted(self.title_counts, self.neighbours.records.weights)

    @cached_property
    def nearest(self) -> csr_array:
        return self.neighbours.by_text(self.strongest)

    @cached_property
    def words(self) -> csr_array:
        words = self.terms[:, : self.thesaurus.words.shape[1]]
        return unit(with_values(words, words.data * np.sqrt(self.neighbours.records.word_worth[words.indices])))

    @cached_property
    def telling_words(self) -> csr_array:
        return keep_largest(self.words, _TELLING_WORDS)

    @cached_property
    def pieces(self) -> csr_array:
        pieces = (self.telling_words @ self.thesaurus.pieces_of_words).tocsr()
        return unit_rows(pieces, self.thesaurus.piece_weights)

    @cached_property
    def crowd(self) -> Vector:
        """How like the records each text is. One from another field has only distant neighbours."""
        return np.sqrt(row_sums(self.nearest.indptr, self.nearest.data**2))
