"""When a document may be archived without a person: the threshold, and its tightening in use."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from math import ceil, log
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from classifier.evaluation import HeldOut
from classifier.examples import ClassifierError, Prediction
from classifier.statistics import ALPHA, chance_of_at_most, precision_interval

FEW_CASES = 8  # a topic with fewer held-out cases than this goes to review
TARGETS = (0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995)
_OVERLAP, _MOST_OVERLAP, _FEWEST_TOPICS = 16, 0.55, 5  # for the share of weakest fits that goes to review
_OFF_TOPIC, _NO_LIMIT = 0.03, -1e30  # at most this share of the held-out fits counts as off topic
_STEPS = 200  # thresholds tried
_SHARES = (0.25, 0.25, 0.5)  # of ALPHA, for the early, middle and late start


@dataclass(frozen=True)
class Policy:
    target: float
    threshold: float | None = None  # None: nothing is archived automatically
    withheld: dict[int, str] = field(default_factory=dict)  # topic -> "few_cases" or "imprecise"
    coverage: float = 0.0  # the share of the held-out cases that it would have archived
    precision: float | None = None  # among those
    evidence: int = 0  # held-out cases
    # Without a threshold: about how many more cases would give one; 0 if more of the same would not.
    needed: int = 0
    lowest_fit: float | None = None  # a document that fits its best topic less than this may be on none

    def reason(self, prediction: Prediction) -> str:
        """Why a document must go to review, or "" if it may be archived."""
        if prediction.doubt or not prediction.topics:
            return prediction.doubt or "empty"
        if self.threshold is None:
            return "no_evidence"
        # Most weak fits are ordinary documents, so only `doubt` may call one off topic.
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
    cases = _Cases(held_out)
    return [cases.policy(target) for target in targets]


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


def off_topic_score(held_out_fit: NDArray[np.float64]) -> float:
    """The best score under which a text is off topic: unusually low, and much lower if a topic still claims it.

    Of two topics one always does, since their scores mirror each other.
    """
    unusual = float(np.quantile(held_out_fit, _OFF_TOPIC)) if len(held_out_fit) else _NO_LIMIT
    return min(unusual, unusual / 2)


class _Cases:
    """The held-out cases that a policy could archive, the most confident first."""

    def __init__(self, held_out: HeldOut) -> None:
        rows = np.flatnonzero(held_out.evidence).tolist()
        support = Counter(topic for row in rows for topic in held_out.true[row])
        topics = set(held_out.topics).union(*held_out.true, *held_out.predicted)
        self.rare = {topic for topic in topics if support[topic] < FEW_CASES}
        self.evidence, self.topics = len(rows), len(support)
        eligible = [row for row in rows if held_out.predicted[row] and self.rare.isdisjoint(held_out.predicted[row])]
        order = np.array(eligible, dtype=np.intp)
        order = order[np.argsort(-held_out.confidence[order], kind="stable")]
        self.confidence, self.right = held_out.confidence[order], held_out.right[order]
        self.fit = held_out.fit[order]
        self.on_topic = self.fit >= off_topic_score(held_out.fit)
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
        archived = self._proven(self.fit >= (-np.inf if lowest_fit is None else lowest_fit), target)
        if not archived.any():
            return Policy(target, None, withheld, evidence=self.evidence, needed=self._needed(target))
        threshold = float(self.confidence[archived].min())
        archived &= self.on_topic  # the model itself holds the others back
        imprecise = self._imprecise(archived, target)
        archived[self.assignments[np.isin(self.assignments[:, 1], imprecise), 0]] = False
        return Policy(
            target,
            threshold,
            withheld | dict.fromkeys(imprecise, "imprecise"),
            coverage=float(archived.sum() / self.evidence),
            precision=float(self.right[archived].mean()) if archived.any() else None,
            evidence=self.evidence,
            lowest_fit=lowest_fit,
        )

    def _lowest_fit(self, target: float) -> float | None:
        """The fit under which a document may be on a topic that the library does not have.

        Held-out cases are all on known topics, so they cannot show that risk. Such a document may have a clear
        best topic but fits it weakly, so the weakest fits are given up: more of them where the topics overlap,
        and where they are so few that a missing one would be a large part of what arrives.
        """
        # The cases likely to be archived: by their own confidence, they meet the target.
        likely = np.cumsum(1 - self.confidence) <= np.arange(1, len(self.fit) + 1) * (1 - target)
        if not likely.any():
            return None
        share = min(_OVERLAP * (1 - likely.mean()), _MOST_OVERLAP) / max(self.topics, _FEWEST_TOPICS)
        # Never so many that too few cases are left to prove anything.
        spare = 1 - _flawless_run(target, ALPHA * _SHARES[0]) / len(self.fit) if target < 1 else 0
        return float(np.quantile(self.fit[likely], max(min(share, spare), 0), method="lower"))

    def _proven(self, allowed: NDArray[np.bool_], target: float) -> NDArray[np.bool_]:
        size = _largest_proven(self.confidence[allowed], self.right[allowed], target) if target < 1 else 0
        return allowed & (np.cumsum(allowed) <= size)

    def _imprecise(self, archived: NDArray[np.bool_], target: float) -> list[int]:
        """The topics shown to be well under the target: five times the errors allowed, or ten points more."""
        _, topic, right = self.assignments[archived[self.assignments[:, 0]]].T
        topics, index, counts = np.unique(topic, return_inverse=True, return_counts=True)
        hits = np.bincount(index, weights=right).astype(np.int64)
        well_under = max(target - min(4 * (1 - target), 0.1), 0)
        return topics[chance_of_at_most(hits, counts, well_under) <= ALPHA].tolist()

    def _needed(self, target: float) -> int:
        """By how many cases the evidence must grow, at its present error rates, to prove the target."""
        if target == 1:
            return 0
        cases = len(self.right)
        if cases < _flawless_run(target, ALPHA):
            return _flawless_run(target, ALPHA) - cases
        sizes = _with_ties(self.confidence, np.array([cases // 8, cases // 4, cases // 2, cases]).clip(1))
        errors = np.cumsum(~self.right)[sizes - 1]
        for growth in (1.25, 1.5, 2, 3, 5, 10):
            grown_errors, grown = np.ceil(errors * growth), (sizes * growth).astype(np.int64)
            if (chance_of_at_most(np.minimum(grown_errors, grown), grown, 1 - target) <= ALPHA / 2).any():
                return ceil(self.evidence * (growth - 1))
        return 0


def _largest_proven(confidence: NDArray[np.float64], right: NDArray[np.bool_], target: float) -> int:
    """How many of the most confident cases are shown to meet the target.

    Ever larger top parts get an exact binomial test, in a fixed sequence that stops at its first failure, so
    that trying many thresholds costs nothing. An early error would stop a single sequence, so three start at
    different sizes and share the chance of error; one that reaches the next start hands its share on (the
    fallback procedure of Wiens, 2003).
    """
    cases = len(right)
    if not cases:
        return 0
    early = min(_flawless_run(target, ALPHA * _SHARES[0]), cases)
    late = max(early, cases // 2)
    starts = np.array([early, round((early * late) ** 0.5), late])
    steps = np.linspace(early, cases, _STEPS).astype(np.int64)
    starts, steps = _with_ties(confidence, starts), _with_ties(confidence, steps)
    sizes = np.union1d(starts, steps)
    chances = chance_of_at_most(np.cumsum(~right)[sizes - 1], sizes, 1 - target)
    proven, allowed = 0, 0.0
    for size, chance in zip(sizes.tolist(), chances.tolist(), strict=True):
        allowed += ALPHA * sum(share for start, share in zip(starts, _SHARES, strict=True) if start == size)
        if allowed and chance <= allowed:
            proven = size
        else:
            allowed = 0.0
    return proven


def _with_ties(confidence: NDArray[np.float64], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Sizes of top parts, grown to take in all cases of equal confidence: no threshold can part those."""
    return np.searchsorted(-confidence, -confidence[sizes - 1], side="right")


def _flawless_run(target: float, alpha: float) -> int:
    """How many cases without an error prove the target."""
    return ceil(log(alpha) / log(target))
