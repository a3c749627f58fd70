"""When a document may be archived without a person: the threshold, and its tightening in use."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from classifier.evaluation.figures import HeldOut
from classifier.examples import ClassifierError, Prediction
from classifier.model.familiarity import UNJUDGED
from classifier.model.proof import EARLY_SHARE, Ranked, clustering, flawless_run
from classifier.statistics import ALPHA, chance_of_at_most, precision_interval

FEW_CASES = 8  # a topic with fewer held-out cases than this goes to review
TARGETS = (0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995)
# Spot checks are dense until a round has this many answers: enough to show a fall from 98% to 94% four times in five.
DENSE_UNTIL, _DENSER, _DENSEST = 300, 10, 0.2
# For the share of weakest fits that goes to review.
_ALWAYS_DOUBTED, _OVERLAP, _LEAST_OVERLAP, _MOST_OVERLAP, _FEWEST_TOPICS = 0.01, 16, 0.12, 0.62, 5
# One topic with this share of the cases is nearly always right, whatever the model does, until the others have these.
_ONE_SIDED, _OTHER_CASES = 0.9, 30


@dataclass(frozen=True)
class Policy:
    target: float
    threshold: float | None = None  # None: nothing is archived automatically
    withheld: dict[int, str] = field(default_factory=dict)  # topic -> "few_cases" or "imprecise"
    coverage: float = 0.0  # the share of the library's documents that it would archive, by the held-out cases
    precision: float | None = None  # among those
    evidence: int = 0  # held-out cases
    # Without a threshold: about how many more cases would give one; 0 if more of the same would not.
    needed: int = 0
    lowest_fit: float | None = None  # a document that fits its best topic less than this may be of another field

    def reason(self, prediction: Prediction) -> str:
        """Why a document must go to review, or "" if it may be archived."""
        if prediction.problem or not prediction.topics:
            return prediction.problem or "empty"
        if self.threshold is None:
            return "no_evidence" if self.needed else "out_of_reach"
        # Most weak fits are ordinary documents, so only `problem` may call one off topic.
        fits_weakly = self.lowest_fit is not None and prediction.fit < self.lowest_fit
        if prediction.confidence < self.threshold or fits_weakly:
            return "unsure"
        return next((self.withheld[topic] for topic in prediction.topics if topic in self.withheld), "")

    def limited(self, floor: float | None, kept: float) -> Self:
        """Under a tightening, which lets through the share `kept` that reaches `floor`; without a floor, none."""
        if self.threshold is None or (floor is not None and floor <= self.threshold):
            return self
        if floor is None:
            return replace(self, threshold=None, coverage=0.0, precision=None)
        return replace(self, threshold=floor, coverage=self.coverage * kept)

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "withheld": {str(topic): why for topic, why in self.withheld.items()}}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "withheld": {int(topic): why for topic, why in data["withheld"].items()}})


def find_policy(held_out: HeldOut, target: float) -> Policy:
    """The lowest threshold at which the held-out cases show, with 95% confidence, the target precision."""
    return trade_off(held_out, [target])[0]


def trade_off(held_out: HeldOut, targets: Iterable[float] = TARGETS) -> list[Policy]:
    """The policy for each target, which tells how much would be filed automatically."""
    cases, policies = _Cases(held_out), []
    own = cache(cases.policy)
    for target in targets:
        # What is shown to meet a higher target meets this one, even if its own tests stopped early.
        rivals = [own(target), *(own(higher) for higher in TARGETS if higher > target)]
        best = max(rivals, key=lambda policy: (policy.threshold is not None, policy.coverage))
        policies.append(replace(best, target=target))
    return policies


def dense_share(usual: float) -> float:
    """The share of filings to check while little is known of how they go."""
    return max(usual, min(_DENSER * usual, _DENSEST))


def tighten(policy: Policy, checks: Sequence[tuple[float, bool]]) -> Policy:
    """The policy to go on with after spot checks, each a filing's confidence and whether it was right.

    It is `policy` itself unless the checks show the precision to be under the target. Then the threshold
    rises until the checks above it meet the target with half its errors to spare, since they were chosen
    after the fact. If hardly any do, filing stops.
    """
    if policy.threshold is None:
        return policy
    ordered = sorted((check for check in checks if check[0] >= policy.threshold), key=lambda c: -c[0])
    right = np.array([was_right for _, was_right in ordered], dtype=bool)
    if precision_interval(int(right.sum()), len(right))[1] >= policy.target:
        return policy
    sizes = np.arange(1, len(right) + 1)
    confidence = np.array([value for value, _ in ordered])
    ends_a_tie = np.append(confidence[1:] < confidence[:-1], True)
    meets = ends_a_tie & (np.cumsum(~right) <= sizes * (1 - policy.target) / 2)
    size = int(sizes[meets].max(initial=0))
    if size < 1 / (1 - policy.target):
        return policy.limited(None, 0.0)
    return policy.limited(float(confidence[size - 1]), size / len(right))


class _Cases:
    """The held-out cases that a policy could archive, the most confident first."""

    def __init__(self, held_out: HeldOut) -> None:
        rows = np.flatnonzero(held_out.evidence).tolist()
        support = Counter(topic for row in rows for topic in held_out.true[row])
        topics = set(held_out.topics).union(*held_out.true, *held_out.predicted)
        self.rare = {topic for topic in topics if support[topic] < FEW_CASES}
        self.evidence, self.topics = len(rows), len(support)
        largest = Counter(held_out.true[row] for row in rows).most_common(1)[0][1] if rows else 0
        self.others_needed = max(_OTHER_CASES - len(rows) + largest, 0) if largest > _ONE_SIDED * len(rows) else 0
        eligible = [row for row in rows if held_out.predicted[row] and self.rare.isdisjoint(held_out.predicted[row])]
        order = np.array(eligible, dtype=np.intp)
        order = order[np.argsort(-held_out.confidence[order], kind="stable")]
        weights = np.ones(len(held_out)) if held_out.weights is None else held_out.weights
        confidence, right = held_out.confidence[order], held_out.right[order]
        first_topics = np.array([held_out.true[row][0] for row in order.tolist()], dtype=np.int64)
        runs = clustering(confidence - right, first_topics, held_out.keys[order])
        self.ranked = Ranked(confidence, right, weights[order], runs)
        self.fit, self.total_weight = held_out.fit[order], weights[rows].sum()
        # One entry for each topic assigned: the case's place, the topic, and whether it was right.
        assignments = [
            (place, topic, topic in held_out.true[row])
            for place, row in enumerate(order.tolist())
            for topic in held_out.predicted[row]
        ]
        self.assignments = np.array(assignments, dtype=np.int64).reshape(-1, 3)

    def policy(self, target: float) -> Policy:
        if not 0 < target <= 1:
            raise ClassifierError(f"The target precision must be above 0 and at most 1, not {target}.")
        withheld = dict.fromkeys(sorted(self.rare), "few_cases")
        # The floor is fixed before the answers are looked at, so that the threshold is tested only once.
        lowest_fit = self._lowest_fit(target)
        allowed = self.fit >= lowest_fit
        archived = allowed & (np.cumsum(allowed) <= self.ranked.only(allowed).proven(target))
        if self.others_needed or not archived.any():
            needed = self.others_needed if archived.any() else self.ranked.only(self.fit > UNJUDGED).needed(target)
            needed = needed and max(needed, self.others_needed)
            return Policy(target, None, withheld, evidence=self.evidence, needed=needed)
        threshold = float(self.ranked.confidence[archived].min())
        imprecise = self._imprecise(archived, target)
        archived[self.assignments[np.isin(self.assignments[:, 1], imprecise), 0]] = False
        filed = self.ranked.only(archived)
        return Policy(
            target,
            threshold,
            withheld | dict.fromkeys(imprecise, "imprecise"),
            coverage=float(filed.weights.sum() / self.total_weight),
            precision=float(np.average(filed.right, weights=filed.weights)) if archived.any() else None,
            evidence=self.evidence,
            lowest_fit=lowest_fit,
        )

    def _lowest_fit(self, target: float) -> float:
        """The fit under which a document may be of another field, or on a topic that the library does not have.

        Held-out cases are all on known topics, so they cannot show that risk. Such a document may have a clear
        best topic but fits it weakly, so the weakest fits are given up: more of them where the topics overlap,
        and where they are so few that a missing one would be a large part of what arrives.
        """
        confidence, weights, judged = self.ranked.confidence, self.ranked.weights, self.fit > UNJUDGED
        if not judged.any() or target == 1:
            return UNJUDGED + 1
        # The cases likely to be archived: by their own confidence, they meet the target.
        likely = np.cumsum(weights * (1 - confidence)) <= np.cumsum(weights) * (1 - target)
        overlap = min(_LEAST_OVERLAP + _OVERLAP * (1 - np.average(likely, weights=weights)), _MOST_OVERLAP)
        share = _ALWAYS_DOUBTED + overlap / max(self.topics, _FEWEST_TOPICS)
        likely = likely & judged if (likely & judged).any() else judged
        # Never so many that too few cases are left to prove anything.
        spare = max(1 - flawless_run(target, ALPHA * EARLY_SHARE) / judged.sum(), 0)
        return float(np.quantile(self.fit[likely], min(share, spare), weights=weights[likely], method="inverted_cdf"))

    def _imprecise(self, archived: NDArray[np.bool_], target: float) -> list[int]:
        """The topics shown to be well under the target: five times the errors allowed, or ten points more."""
        _, topic, right = self.assignments[archived[self.assignments[:, 0]]].T
        topics, index, counts = np.unique(topic, return_inverse=True, return_counts=True)
        hits = np.bincount(index, weights=right).astype(np.int64)
        well_under = max(target - min(4 * (1 - target), 0.1), 0)
        return topics[chance_of_at_most(hits, counts, well_under) <= ALPHA].tolist()
