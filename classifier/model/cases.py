"""The held-out documents as evidence, and the precautions that every kind of promise takes with them."""

from collections import Counter
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from classifier.evaluation.figures import HeldOut
from classifier.model.familiarity import UNJUDGED
from classifier.model.proof import EARLY_SHARE, Floats, Ranked, clustering, flawless_run
from classifier.statistics import ALPHA, chance_of_at_most

Rows = NDArray[np.intp]

FEW_CASES = 8  # a topic with fewer held-out cases than this is rare
# For the share of weakest fits that goes to review.
_ALWAYS_DOUBTED, _OVERLAP, _LEAST_OVERLAP, _MOST_OVERLAP, _FEWEST_TOPICS = 0.01, 16, 0.12, 0.62, 5
# One topic with this share of the cases is nearly always right, whatever the model does, until the others have these.
_ONE_SIDED, _OTHER_CASES = 0.9, 30


class Evidence:
    def __init__(self, held_out: HeldOut) -> None:
        self.held_out, self.rows = held_out, np.flatnonzero(held_out.evidence)
        labels = [held_out.true[row] for row in self.rows.tolist()]
        self.support = Counter(topic for label in labels for topic in label)
        self.weights = np.ones(len(held_out)) if held_out.weights is None else held_out.weights
        largest = Counter(labels).most_common(1)[0][1] if labels else 0
        one_sided = largest > _ONE_SIDED * len(labels)
        self.others_needed = max(_OTHER_CASES - len(labels) + largest, 0) if one_sided else 0

    def __len__(self) -> int:
        return len(self.rows)

    def share(self, rows: Rows) -> float:
        """Of the library's documents, for which these stand."""
        return float(self.weights[rows].sum() / self.weights[self.rows].sum())

    def ranked(self, rows: Rows, confidence: Floats, right: NDArray[np.bool_]) -> Ranked:
        """Of cases that are in order, the most confident first. `rows` has the document of each."""
        first_topics = np.array([self.held_out.true[row][0] for row in rows.tolist()], dtype=np.int64)
        runs = clustering(confidence - right, first_topics, self.held_out.keys[rows])
        return Ranked(confidence, right, self.weights_in_proof[rows], runs)

    @cached_property
    def weights_in_proof(self) -> Floats:
        """An unsure case that stands for more documents than the surer ones do weighs more again, by that factor.

        People then picked what was easy, and what they left is harder than its confidence says.
        """
        if self.held_out.weights is None or not len(self):
            return self.weights
        surer = self.held_out.confidence >= np.median(self.held_out.confidence[self.rows])
        usual = self.weights[surer & self.held_out.evidence].mean()
        return self.weights * np.where(surer, 1, np.maximum(self.weights / usual, 1))

    def lowest_fit(self, ranked: Ranked, fit: Floats, target: float) -> float:
        """The fit under which a document may be of another field, or on a topic that the library does not have.

        Held-out cases are all on known topics, so they cannot show that risk. Such a document may have a clear
        best topic but fits it weakly, so the weakest fits are given up: more of them where the topics overlap,
        and where they are so few that a missing one would be a large part of what arrives.
        """
        weights, judged = ranked.weights, fit > UNJUDGED
        if not judged.any() or target == 1:
            return UNJUDGED + 1
        likely = ranked.likely(target)
        overlap = min(_LEAST_OVERLAP + _OVERLAP * (1 - np.average(likely, weights=weights)), _MOST_OVERLAP)
        share = _ALWAYS_DOUBTED + overlap / max(len(self.support), _FEWEST_TOPICS)
        likely = likely & judged if (likely & judged).any() else judged
        # Never so many that too few cases are left to prove anything.
        spare = max(1 - flawless_run(target, ALPHA * EARLY_SHARE) / judged.sum(), 0)
        return float(np.quantile(fit[likely], min(share, spare), weights=weights[likely], method="inverted_cdf"))

    def shown(self, ranked: Ranked, allowed: NDArray[np.bool_], target: float) -> NDArray[np.bool_]:
        """The allowed cases that may be filed. Fix `allowed` without their answers, so that there is only one test."""
        return allowed & (np.cumsum(allowed) <= ranked.only(allowed).proven(target))


def imprecise(topics: NDArray[np.integer], right: NDArray[np.bool_], target: float) -> list[int]:
    """Of the topics assigned, those shown to be well under the target: five times its errors, or ten points more."""
    distinct, index, counts = np.unique(topics, return_inverse=True, return_counts=True)
    hits = np.bincount(index, weights=right).astype(np.int64)
    well_under = max(target - min(4 * (1 - target), 0.1), 0)
    return distinct[chance_of_at_most(hits, counts, well_under) <= ALPHA].tolist()
