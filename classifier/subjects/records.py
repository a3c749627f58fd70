"""What the catalogue's records say of the concepts: who has which, in what words, and together with what."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack, vstack

from classifier.sparse import chunks, keep_largest, stack, with_values
from classifier.subjects.machines import CommonClasses
from classifier.subjects.meanings import Meanings
from classifier.subjects.tables import (
    Places,
    Vector,
    best_of_product,
    column_sums,
    lengths,
    ones,
    postings,
    row_numbers,
    scaled,
    unit,
    weighted,
)
from classifier.subjects.thesaurus import Thesaurus

TERMS = 64  # that stand for a text
_PROFILE_TERMS, _PARTNERS = 200, 30  # of a concept
_POSTINGS, _TITLE_POSTINGS = 250, 100
_NAMES_IN_RECORD = 0.5  # how much its concepts' names weigh beside a record's own words
_SIZE_POWER = 0.11  # by which a concept with many records is preferred
COUNTED = 100_000  # the first records of a catalogue, whose order is random, in which names and words are counted


@dataclass(frozen=True)
class Catalogue:
    """All the records, read once. Each has a row in every matrix, but only the `COUNTED` in `named`."""

    keys: NDArray[np.int64]
    labels: csr_array
    counts: csr_array
    titles: csr_array
    named: csr_array  # 1 for a concept that the record names, and 2 if its title does


@dataclass(frozen=True)
class Records:
    also_stored: ClassVar = ("sizes", "profile_factors", "by_profile_term", "followers")

    keys: NDArray[np.int64]
    labels: csr_array
    weights: Vector  # of the terms
    by_term: csr_array  # (terms, records), like the next
    by_title_term: csr_array
    profiles: csr_array  # (concepts, terms): the sum of each one's records and its names
    term_totals: Vector  # the same sum over all the records
    partners: csr_array  # (concepts, concepts): how many records have both
    # (2, concepts): how many records name each, anywhere and in their title; and how many of those have it.
    named: NDArray[np.float32]
    rightly_named: NDArray[np.float32]
    # For each word, the records that have it in their text, in their concepts' names, and in both.
    word_uses: NDArray[np.float32]
    meanings: Meanings
    common: CommonClasses

    @classmethod
    def learn(
        cls,
        catalogue: Catalogue,
        rows: Places,
        thesaurus: Thesaurus,
        weigh: Callable[[csr_array, Places], Vector],
        pulse: Callable[[], None],
    ) -> Self:
        weights, labels, names = weigh(catalogue.counts, rows), catalogue.labels[rows], thesaurus.terms
        parts = (keep_largest(weighted(chunk, weights), TERMS) for chunk in chunks(catalogue.counts, rows))
        texts = stack(parts, TERMS * len(rows), len(weights))
        sizes = column_sums(labels)
        members = hstack([labels.T.tocsr(), diags_array((sizes > 0).astype(np.float32))], format="csr")
        members.eliminate_zeros()
        profiles = best_of_product(members, vstack([texts, names], format="csr"), _PROFILE_TERMS)
        pulse()
        together = best_of_product(labels.T.tocsr(), labels, _PARTNERS + 1)
        together.data[together.indices == row_numbers(together)] = 0
        together.eliminate_zeros()
        counted = rows[rows < catalogue.named.shape[0]]
        named, right = catalogue.named[counted], catalogue.labels[counted]
        mentions = [ones(named), ones(with_values(named, named.data - 1))]
        in_text = ones(catalogue.counts[counted][:, : thesaurus.words.shape[1]])
        in_names = ones((right @ thesaurus.words).tocsr())
        return cls(
            catalogue.keys[rows],
            labels,
            weights,
            postings(described(texts, labels, thesaurus), _POSTINGS),
            postings(weighted(catalogue.titles[rows], weights), _TITLE_POSTINGS),
            profiles,
            column_sums(texts),
            together,
            np.array([column_sums(mentioned) for mentioned in mentions]),
            np.array([column_sums(mentioned * right) for mentioned in mentions]),
            np.array([column_sums(in_text), column_sums(in_names), column_sums(in_text * in_names)]),
            Meanings.learn(texts, labels, names, pulse),
            CommonClasses.learn(catalogue.counts, rows, catalogue.labels, thesaurus.broader, weights, pulse),
        )

    @cached_property
    def sizes(self) -> Vector:
        return column_sums(self.labels)

    @cached_property
    def profile_factors(self) -> Vector:
        return profile_factors(self.profiles, self.sizes)

    @cached_property
    def by_profile_term(self) -> csr_array:
        return postings(scaled(self.profiles, self.profile_factors), _POSTINGS)

    @cached_property
    def followers(self) -> csr_array:
        """How likely a record that has one concept is to have another."""
        return scaled(self.partners, 1 / (self.sizes + 2))

    @cached_property
    def word_worth(self) -> Vector:
        """How often a word of a text is also in the name of one of its concepts."""
        in_text, _, both = self.word_uses
        return (both + 0.05) / (in_text + 2)

    @cached_property
    def word_need(self) -> Vector:
        """How often a word of a concept's name is also in the text."""
        _, in_names, both = self.word_uses
        return (both + 1) / (in_names + 2)


def profile_factors(profiles: csr_array, sizes: Vector) -> Vector:
    """What makes each profile of length one, and then prefers the commoner concepts."""
    return ((sizes + 1) ** _SIZE_POWER / (lengths(profiles) + 1e-9)).astype(np.float32)


def described(texts: csr_array, labels: csr_array, thesaurus: Thesaurus) -> csr_array:
    """Records as a text is compared with them: their own terms, and those of their concepts' names."""
    return unit((texts + np.float32(_NAMES_IN_RECORD) * unit((labels @ thesaurus.terms).tocsr())).tocsr())
