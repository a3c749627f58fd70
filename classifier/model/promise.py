"""When a document may be archived without a person: the threshold, and its tightening in use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from classifier.evaluation.figures import HeldOut
from classifier.examples import ClassifierError
from classifier.hierarchy import Lineage
from classifier.model.broader_promise import BroaderCases
from classifier.model.cases import Evidence
from classifier.model.class_promise import ClassCases
from classifier.model.policy import SUBJECTS, Policy
from classifier.model.subject_promise import SubjectCases
from classifier.statistics import precision_interval

TARGETS = (0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995)
SUBJECT_TARGETS = (0.5, 0.6, 0.7, 0.75, *TARGETS)
# Spot checks are dense until a round has this many answers: enough to show a fall from 98% to 94% four times in five.
DENSE_UNTIL, _DENSER, _DENSEST = 300, 10, 0.2


@dataclass(frozen=True)
class Terms:
    """What a scheme promises. By default: that all the topics of a filing are right, and are the document's own."""

    subjects: bool = False
    # For classes: the shallowest level at which a document may be filed, and the hierarchy.
    shallowest: int | None = None
    lineage: Lineage | None = None
    hierarchy: str = ""  # a digest that changes when the lineage does

    @property
    def stamp(self) -> str:
        """A policy holds only under the terms whose stamp it has."""
        return (
            SUBJECTS if self.subjects else f"from level {self.shallowest} {self.hierarchy}" if self.shallowest else ""
        )

    @property
    def targets(self) -> Sequence[float]:
        return SUBJECT_TARGETS if self.subjects else TARGETS


def find_policy(held_out: HeldOut, target: float, terms: Terms | None = None) -> Policy:
    """The lowest threshold at which the held-out cases show, with 95% confidence, the target precision."""
    return trade_off(held_out, [target], terms)[0]


def trade_off(held_out: HeldOut, targets: Iterable[float] = TARGETS, terms: Terms | None = None) -> list[Policy]:
    """The policy for each target, which tells how much would be filed automatically."""
    terms, evidence = terms or Terms(), Evidence(held_out)
    ranked, chances, broader = held_out.ranked, held_out.chances, None
    plan: Callable[[float], Policy]
    # An older model's file has no rankings, so it files as it always did.
    if ranked is not None and chances is not None and terms.subjects:
        plan = cache(SubjectCases(evidence, ranked, chances).policy)
    else:
        plan = cache(ClassCases(evidence).policy)
        if ranked is not None and chances is not None and terms.shallowest and terms.lineage:
            broader = BroaderCases(evidence, ranked, chances, cache(terms.lineage), terms.shallowest)
    policies = []
    for target in targets:
        if not 0 < target <= 1:
            raise ClassifierError(f"The target precision must be above 0 and at most 1, not {target}.")
        # What is shown to meet a higher target meets this one, even if its own tests stopped early.
        rivals = [plan(target), *(plan(higher) for higher in terms.targets if higher > target)]
        best = replace(
            max(rivals, key=lambda policy: (policy.archives, policy.coverage)), target=target, terms=terms.stamp
        )
        policies.append(broader.added_to(best) if broader else best)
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
