"""The promise for subjects: of all that are assigned, the target's share is right."""

from dataclasses import replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from classifier.model.cases import FEW_CASES, Evidence, imprecise
from classifier.model.familiarity import UNJUDGED
from classifier.model.policy import OFFERED, Policy
from classifier.model.proof import TOO_FEW_TO_TELL, Ranked, flawless_run, in_reach
from classifier.statistics import ALPHA, chance_of_at_most, design_effect

# A good model meets a low target with errors to spare. They are not spent on a subject that is probably wrong, unless
# the target is so low that it asks for those: then on none that is further than this under it.
_EVEN_CHANCE, _FURTHEST_UNDER = 0.5, 0.2
# In points of precision. The usual reserve is a share of the errors allowed, which a target of 50% would make ten.
_MOST_RESERVE = 0.02
_FEWEST_TO_COMPARE = 30  # cases of common subjects; with fewer, the test of all is as good as one of the rare


def least_chance(target: float) -> float:
    return min(_EVEN_CHANCE, target - _FURTHEST_UNDER)


class SubjectCases:
    """Each subject that was ranked for a held-out document, the likeliest first."""

    def __init__(self, evidence: Evidence, ranked: NDArray[np.int32], chances: NDArray[np.float32]) -> None:
        self.evidence, true = evidence, evidence.held_out.true
        ranked, chances = ranked[evidence.rows, :OFFERED], chances[evidence.rows, :OFFERED]
        places = np.nonzero((ranked >= 0) & (chances >= least_chance(0.5)))
        order = np.argsort(-chances[places], kind="stable")
        self.rows, self.topics = evidence.rows[places[0][order]], ranked[places][order]
        self.chances = chances[places][order].astype(float)
        topics = self.topics.tolist()
        self.right = np.array([topic in true[row] for row, topic in zip(self.rows, topics, strict=True)], dtype=bool)
        # Without the document's own label, or being right would make a subject less rare.
        self.rare = np.array([evidence.support[topic] for topic in topics]) - self.right < FEW_CASES
        self.fit = evidence.held_out.fit[self.rows]
        # Runs are looked for among each document's first subject. That its others go with it is counted apart.
        first = np.sort(np.unique(self.rows, return_index=True)[1])
        self.runs = evidence.ranked(self.rows[first], self.chances[first], self.right[first]).clustering

    def policy(self, target: float) -> Policy:
        evidence, weights = self.evidence, self.evidence.weights[self.rows]
        in_proof = evidence.weights_in_proof[self.rows]
        ranked = Ranked(self.chances, self.right, in_proof, self.runs, most_reserve=_MOST_RESERVE)
        allowed = self.chances >= least_chance(target)
        lowest_fit = evidence.lowest_fit(ranked.only(allowed), self.fit[allowed], target)
        likely = allowed & ranked.likely(target)
        tested = likely if likely.any() else allowed
        ranked = replace(ranked, together=design_effect(self.right[tested], self.rows[tested]))
        only_common = self._rare_ones_miss(ranked.only(tested & self.rare), ranked.only(tested & ~self.rare), target)
        allowed &= ~(self.rare & only_common)
        assigned = evidence.shown(ranked, allowed & (self.fit >= lowest_fit), target)
        if evidence.others_needed or not assigned.any():
            needed = 1 if assigned.any() else self._needed(ranked.only(allowed & (self.fit > UNJUDGED)), target)
            needed = needed and max(needed, evidence.others_needed)
            return Policy(target, evidence=len(evidence), needed=needed, per_subject=True)
        threshold = float(self.chances[assigned].min())
        wrong = imprecise(self.topics[assigned], self.right[assigned], target)
        assigned &= ~np.isin(self.topics, wrong)
        documents = np.unique(self.rows[assigned])
        common = sorted(topic for topic, cases in evidence.support.items() if cases >= FEW_CASES)
        return Policy(
            target,
            threshold,
            dict.fromkeys(wrong, "imprecise"),
            coverage=evidence.share(documents),
            precision=ranked.only(assigned).precision,
            evidence=len(evidence),
            lowest_fit=lowest_fit,
            per_subject=True,
            subjects_each=float(weights[assigned].sum() / evidence.weights[documents].sum())
            if len(documents)
            else None,
            common=common if only_common else None,
        )

    @staticmethod
    def _rare_ones_miss(rare: Ranked, common: Ranked, target: float) -> bool:
        """No rare subject has the cases to be judged by itself, so they are judged together.

        They must also do worse than common ones with like chances. A fault that all share only raises the threshold.
        """
        if not len(rare.right) or len(common.right) < _FEWEST_TO_COMPARE:
            return False
        expected = rare.confidence.mean() + (common.right - common.confidence).mean()
        # What is expected is itself measured, so the comparison has the chance of both groups in it.
        cases = 1 / (1 / len(rare.right) + 1 / len(common.right)) / rare.together
        return bool(chance_of_at_most(rare.right.mean() * cases, cases, np.clip(expected, 0, target)) <= ALPHA)

    def _needed(self, ranked: Ranked, target: float) -> int:
        """In documents, each of which brings as many cases as those so far did."""
        documents, cases = len(self.evidence), len(ranked.right)
        if target == 1:
            return 0
        if not cases:
            return max(flawless_run(target, ALPHA) - documents, 1) if documents < TOO_FEW_TO_TELL else 0
        needed = ceil(ranked.needed(target) * documents / cases)
        return needed if documents + needed <= in_reach(documents) else 0
