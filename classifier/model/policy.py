"""What a model may file without a person, and what that makes of one prediction."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from classifier.examples import Prediction
from classifier.hierarchy import Lineage
from classifier.model.broader_classes import ClassChances

SUBJECTS = "subjects"
OFFERED, _OFFERED_CLASSES = 15, 5  # subjects of a document that are weighed and kept for the desk; and classes
_WORTH_A_LOOK = 0.15  # a subject with this chance, if it was not assigned


class Verdict(NamedTuple):
    reason: str  # why the document must go to review; "" if it may be filed
    topics: tuple[int, ...] = ()  # what it is filed under
    confidence: float = 0.0  # of the filing; for subjects, of the least sure one
    partial: str = ""  # what the filing leaves open: "broader_class" or "more_subjects"


@dataclass(frozen=True)
class Broader:
    """When a document that is unsure at its class is filed at a broader one."""

    chances: ClassChances
    threshold: float
    lowest_fit: float
    coverage: float  # its part of the policy's coverage
    precision: float
    withheld: list[int]  # classes at which it is too often wrong


@dataclass(frozen=True)
class Policy:
    target: float
    threshold: float | None = None  # None: nothing is archived automatically, unless at a broader class
    withheld: dict[int, str] = field(default_factory=dict)  # topic -> "few_cases" or "imprecise"
    coverage: float = 0.0  # the share of the library's documents that it would archive, by the held-out cases
    precision: float | None = None  # among those; if `per_subject`, among their subjects
    evidence: int = 0  # held-out documents
    # If it archives nothing: about how many more documents would change that; 0 if more of the same would not.
    needed: int = 0
    lowest_fit: float | None = None  # a document that fits its best topic less than this may be of another field
    per_subject: bool = False  # each subject that reaches the threshold is assigned, whatever the others do
    subjects_each: float | None = None  # how many a document then gets, on average, if it gets any
    common: list[int] | None = None  # if rare subjects were shown to miss the target: those that are not rare
    broader: Broader | None = None
    terms: str = ""  # the stamp of those that it was worked out for; see `promise.Terms`

    @property
    def archives(self) -> bool:
        return self.threshold is not None or self.broader is not None

    @property
    def offered(self) -> int:
        """How long a ranking is worth keeping."""
        return OFFERED if self.terms == SUBJECTS else _OFFERED_CLASSES

    @property
    def candidates(self) -> int:
        """How long a ranking it needs to decide."""
        return OFFERED if self.per_subject else self.broader.chances.candidates if self.broader else 1

    def decide(self, prediction: Prediction, lineage: Lineage | None = None) -> Verdict:
        """Without a `lineage`, nothing is filed at a broader class."""
        if prediction.problem or not prediction.topics:
            return Verdict(prediction.problem or "empty")
        own = self._subjects(prediction) if self.per_subject else self._classes(prediction)
        return (own.reason and lineage and self._broader(prediction, lineage)) or own

    def reason(self, prediction: Prediction) -> str:
        """Why a document must go to review, or "" if it may be archived."""
        return self.decide(prediction).reason

    def is_strange(self, confidence: float, fit: float) -> bool:
        """Sure enough of its class, and yet unlike its documents. A broader class would be no safer."""
        return self.threshold is not None and confidence >= self.threshold and self._fits_weakly(fit)

    def _fits_weakly(self, fit: float) -> bool:
        return self.lowest_fit is not None and fit < self.lowest_fit

    def _unproven(self) -> Verdict:
        return Verdict("unsure" if self.broader else "no_evidence" if self.needed else "out_of_reach")

    def _classes(self, prediction: Prediction) -> Verdict:
        if self.threshold is None:
            return self._unproven()
        # Most weak fits are ordinary documents, so only `problem` may call one off topic.
        if prediction.confidence < self.threshold or self._fits_weakly(prediction.fit):
            return Verdict("unsure")
        why = next(filter(None, map(self.withheld.get, prediction.topics)), "")
        return Verdict(why) if why else Verdict("", prediction.topics, prediction.confidence)

    def _subjects(self, prediction: Prediction) -> Verdict:
        if self.threshold is None:
            return self._unproven()
        ranking = prediction.ranking[:OFFERED]
        sure = [(topic, chance) for topic, chance in ranking if chance >= self.threshold]
        if not sure or self._fits_weakly(prediction.fit):
            return Verdict("unsure")
        assigned = {topic: chance for topic, chance in sure if not self._withholds(topic)}
        if not assigned:
            return Verdict(self._withholds(sure[0][0]))
        more = any(chance >= _WORTH_A_LOOK for topic, chance in ranking if topic not in assigned)
        return Verdict("", tuple(assigned), min(assigned.values()), "more_subjects" if more else "")

    def _withholds(self, subject: int) -> str:
        return self.withheld.get(subject) or ("" if self.common is None or subject in self._common else "few_cases")

    @cached_property
    def _common(self) -> frozenset[int]:
        return frozenset(self.common or ())

    def _broader(self, prediction: Prediction, lineage: Lineage) -> Verdict | None:
        broader = self.broader
        if not broader or prediction.fit < broader.lowest_fit or self.is_strange(prediction.confidence, prediction.fit):
            return None
        topic, chance = broader.chances.deepest(prediction.ranking, lineage, self.target)
        if chance < broader.threshold or topic in broader.withheld:
            return None
        return Verdict("", (topic,), chance, "broader_class")

    def limited(self, floor: float | None, kept: float) -> Self:
        """Under a tightening, which lets through the share `kept` that reaches `floor`; without a floor, none."""
        if not self.archives:
            return self
        if floor is None:
            return replace(self, threshold=None, broader=None, coverage=0.0, precision=None, subjects_each=None)
        threshold, broader = None if self.threshold is None else max(self.threshold, floor), self.broader
        if broader and floor > broader.threshold:
            broader = replace(broader, threshold=floor, coverage=broader.coverage * kept)
        if (threshold, broader) == (self.threshold, self.broader):
            return self
        return replace(self, threshold=threshold, broader=broader, coverage=self.coverage * kept)

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "withheld": {str(topic): why for topic, why in self.withheld.items()}}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        withheld, broader = {int(topic): why for topic, why in data["withheld"].items()}, data.get("broader")
        broader = broader and Broader(**{**broader, "chances": ClassChances(**broader["chances"])})
        return cls(**{**data, "withheld": withheld, "broader": broader})
