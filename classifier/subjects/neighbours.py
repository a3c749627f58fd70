"""A text's most similar records, among those that were trained on and those that were corrected since."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from classifier.sparse import indicator, keep_largest
from classifier.subjects.records import Records, described, profile_factors
from classifier.subjects.tables import Places, Vector, best_of_product, column_sums, entries, row_numbers, scaled
from classifier.subjects.thesaurus import Thesaurus

_BY_TEXT, _BY_TITLE = 50, 15


@dataclass(frozen=True)
class Fresh:
    """Records that people labelled after the training."""

    keys: NDArray[np.int64]
    labels: csr_array
    gains: csr_array  # what they add to the concepts' profiles
    by_term: csr_array
    by_title_term: csr_array
    by_profile_term: csr_array  # of their concepts alone


@dataclass(frozen=True)
class Votes:
    """One for each concept of each similar record, the most similar first."""

    rows: Places
    concepts: NDArray[np.int32]
    similarity: Vector
    records: Places


@dataclass(frozen=True)
class SimilarRecords:
    records: Records
    fresh: Fresh | None = None

    def with_fresh(
        self, keys: NDArray[np.int64], labels: csr_array, texts: csr_array, titles: csr_array, thesaurus: Thesaurus
    ) -> "SimilarRecords":
        """`texts` and `titles` are weighted. It takes the same time however many records were learned."""
        learned, added = self.records, column_sums(labels)
        named = scaled(thesaurus.terms, (added > 0) & (learned.sizes == 0))
        gains, changed = (labels.T.tocsr() @ texts + named).tocsr(), added.nonzero()[0]
        sizes, factors = learned.sizes + added, learned.profile_factors.copy()
        profiles = (learned.profiles[changed] + gains[changed]).tocsr()
        factors[changed] = profile_factors(profiles, sizes[changed])
        records = replace(learned)
        vars(records).update(sizes=sizes, profile_factors=factors, by_profile_term=learned.by_profile_term)
        in_place = indicator(changed[:, None].tolist(), len(sizes)).T.tocsr() @ scaled(profiles, factors[changed])
        indexes = (rows.T.tocsr() for rows in (described(texts, labels, thesaurus), titles, in_place))
        return SimilarRecords(records, Fresh(keys, labels, gains, *indexes))

    def profiles_of(self, concepts: Places) -> csr_array:
        learned = self.records.profiles[concepts]
        return learned + self.fresh.gains[concepts] if self.fresh else learned

    def by_profile(self, texts: csr_array, count: int) -> csr_array:
        found = best_of_product(texts, self.records.by_profile_term, count)
        if self.fresh:
            found = keep_largest(found.maximum(best_of_product(texts, self.fresh.by_profile_term, count)), count)
        return found

    @cached_property
    def keys(self) -> NDArray[np.int64]:
        return np.append(self.records.keys, self.fresh.keys) if self.fresh else self.records.keys

    def by_text(self, texts: csr_array) -> csr_array:
        return self._nearest(texts, self.records.by_term, self.fresh and self.fresh.by_term, _BY_TEXT)

    def by_title(self, titles: csr_array) -> csr_array:
        return self._nearest(titles, self.records.by_title_term, self.fresh and self.fresh.by_title_term, _BY_TITLE)

    def votes(self, nearest: csr_array) -> Votes:
        which, places = entries(self._labels, nearest.indices)
        return Votes(
            row_numbers(nearest)[which], self._labels.indices[places], nearest.data[which], nearest.indices[which]
        )

    @cached_property
    def _labels(self) -> csr_array:
        return vstack([self.records.labels, self.fresh.labels], format="csr") if self.fresh else self.records.labels

    @cached_property
    def _current(self) -> NDArray[np.bool_]:
        """A corrected record no longer votes for the label that was learned."""
        return ~np.isin(self.records.keys, self.fresh.keys if self.fresh else [])

    def _nearest(self, texts: csr_array, learned: csr_array, fresh: csr_array | None, count: int) -> csr_array:
        nearest = best_of_product(texts, learned, count)
        if fresh is None:
            return nearest
        nearest.data *= self._current[nearest.indices]
        return keep_largest(hstack([nearest, best_of_product(texts, fresh, count)], format="csr"), count)
