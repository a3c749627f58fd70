"""How right a set of predictions was."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classifier.evaluation.ranking import DEPTH, RankingFigures, document_figures
from classifier.statistics import ALPHA, binomial_interval, chance_of_at_most, mean_interval

Topics = tuple[int, ...]
Value = TypeVar("Value")

# The matrix grows as the square of its topics, and a catalogue has tens of thousands.
_MOST_IN_MATRIX = 1000
# Folds are cut anew at each training, and a series that changes folds is won or lost as one. That alone moves the
# share of right answers by a point or so, which a test of single documents would take for a real loss.
_NOTABLE_LOSS = 0.02
# A label is doubtful if another topic's chance is so far above its own that `disagreement` reaches this.
_DOUBT_FROM = 0.75
_DOUBT_SEVERAL_FROM = 0.85  # a catalogue leaves out many a subject that fits, so a likely one proves less
_DOUBTED_SHARE, _FEW_DOUBTS = 0.05, 20  # no more than this share of the labels is doubted, unless they are few


@dataclass(frozen=True)
class TopicScore:
    topic: int
    precision: float
    recall: float
    f1: float
    support: int
    suggested: int  # for how many documents


@dataclass(frozen=True)
class Evaluation:
    documents: int
    accuracy: float  # exact match
    accuracy_interval: tuple[float, float]
    macro_precision: float
    macro_recall: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    micro_f1: float
    ece: float | None  # expected calibration error
    topics: list[TopicScore]
    cells: dict[tuple[int, int], int]  # the confusion matrix without its zeros: (true, predicted) -> count

    ranking: RankingFigures | None = None
    ndcg_interval: tuple[float, float] | None = None

    def figures(self) -> dict[str, Any]:
        """All but what grows with the topics."""
        apart = ("topics", "cells", "ranking")
        own = {name: value for name, value in vars(self).items() if name not in apart}
        own |= asdict(self.ranking) if self.ranking else dict.fromkeys(field.name for field in fields(RankingFigures))
        return {name: list(value) if isinstance(value, tuple) else value for name, value in own.items()}

    def as_json(self, name_of: Callable[[int], Any] | None = None) -> dict[str, Any]:
        name, support = name_of or int, {score.topic: score.support for score in self.topics}
        return {
            **self.figures(),
            "topics": [{**vars(score), "topic": name(score.topic)} for score in self.topics],
            "confusion": square_matrix(support, ((*cell, count) for cell, count in self.cells.items()), name),
        }


def square_matrix(
    support: Mapping[int, int], cells: Iterable[Sequence[int]], name_of: Callable[[int], Any]
) -> dict[str, Any]:
    """Of the commonest topics. Each cell is a true topic, a predicted one and a count."""
    commonest = sorted(support, key=lambda topic: -support[topic])[:_MOST_IN_MATRIX]
    places = {topic: place for place, topic in enumerate(sorted(commonest))}
    matrix = [[0] * len(places) for _ in places]
    for true, predicted, count in cells:
        if true in places and predicted in places:
            matrix[places[true]][places[predicted]] = count
    return {"labels": [name_of(topic) for topic in places], "matrix": matrix}


def evaluate(
    true: Sequence[Topics],
    predicted: Sequence[Topics],
    confidence: ArrayLike | None = None,
    ranked: Sequence[Sequence[int]] | None = None,
) -> Evaluation:
    """Score predictions. Macro averages cover each topic that is true or predicted for some document."""
    support: Counter[int] = Counter()
    assigned: Counter[int] = Counter()
    cells: Counter[tuple[int, int]] = Counter()
    exact, subjects = 0, are_subjects(true)
    for (truth, guess), count in Counter(zip(true, predicted, strict=True)).items():
        exact += count * (set(truth) == set(guess))
        support.update(dict.fromkeys(truth, count))
        assigned.update(dict.fromkeys(guess, count))
        cells.update(dict.fromkeys(_cells(truth, guess, subjects), count))
    topics = [
        TopicScore(
            topic, *_scores(cells[topic, topic], assigned[topic], support[topic]), support[topic], assigned[topic]
        )
        for topic in sorted(support | assigned)
    ]
    macro = np.mean([(t.precision, t.recall, t.f1) for t in topics] or [(0, 0, 0)], axis=0).tolist()
    micro = _scores(sum(cells[topic, topic] for topic in support), assigned.total(), support.total())
    by_document = None if ranked is None else document_figures(true, ranked)
    return Evaluation(
        documents=len(true),
        accuracy=exact / max(len(true), 1),
        accuracy_interval=binomial_interval(exact, len(true)),
        macro_precision=macro[0],
        macro_recall=macro[1],
        macro_f1=macro[2],
        micro_precision=micro[0],
        micro_recall=micro[1],
        micro_f1=micro[2],
        ece=calibration_error(confidence, are_right(true, predicted)) if confidence is not None else None,
        topics=topics,
        cells=dict(cells),
        ranking=by_document.means() if by_document else None,
        ndcg_interval=mean_interval(by_document.ndcg_at_10, 0, 1) if by_document else None,
    )


def are_subjects(true: Sequence[Topics]) -> bool:
    """Whether most documents have several topics."""
    return 2 * sum(len(topics) > 1 for topics in true) > len(true)


def are_right(true: Sequence[Topics], predicted: Sequence[Topics]) -> NDArray[np.bool_]:
    """A filing is right when it assigned something, and every topic that it assigned is right."""
    pairs = zip(true, predicted, strict=True)
    return np.array([bool(guess) and set(guess) <= set(truth) for truth, guess in pairs], dtype=bool)


def calibration_error(confidence: ArrayLike, right: NDArray[np.bool_], bins: int = 15) -> float | None:
    """The mean gap between confidence and the share that was right, over bins of equal width."""
    if not len(right):
        return None
    stated = np.asarray(confidence, dtype=float)
    gaps = np.bincount(np.minimum(stated * bins, bins - 1).astype(int), weights=stated - right)
    return float(np.abs(gaps).sum() / len(right))


def clearly_worse(new_right: ArrayLike, old_right: ArrayLike) -> bool:
    """Whether a new model lost to the old one on the same documents, notably and beyond chance (exact McNemar)."""
    new, old = np.asarray(new_right, dtype=bool), np.asarray(old_right, dtype=bool)
    notable = old.sum() - new.sum() > _NOTABLE_LOSS * len(new)
    return bool(notable and chance_of_at_most(np.sum(new & ~old), np.sum(new != old), 0.5) <= ALPHA)


def clearly_lower(new: ArrayLike, old: ArrayLike) -> bool:
    """The same for a score of each document from 0 to 1, such as its nDCG (a paired t-test)."""
    gains = np.subtract(new, old)
    return bool(len(gains) and gains.mean() < -_NOTABLE_LOSS and mean_interval(gains, -1, 1)[1] < 0)


class DoubtfulLabel(NamedTuple):
    key: int
    suggested: Topics
    strength: float  # 0 to 1


@dataclass(frozen=True)
class HeldOut:
    """What was predicted for each training document by a model that had not seen it."""

    keys: NDArray[np.int64]
    true: list[Topics]
    predicted: list[Topics]
    confidence: NDArray[np.float64]
    # False for a bulk acceptance and for all but one of a set of duplicates: no figure counts those.
    evidence: NDArray[np.bool_]
    fit: NDArray[np.float64]  # as in Prediction
    # How strongly the prediction speaks against the label, 0 to 1.
    disagreement: NDArray[np.float64]
    # All that the model can suggest, since a topic known only by its seed words has no case above.
    topics: Topics = ()
    # How many of the library's documents each stands for; see `arrivals`. None: itself alone.
    weights: NDArray[np.float64] | None = None
    # (documents, candidates): each one's best topics, best first and padded with -1, and the chance that each is
    # right. A model file before version 3 has neither.
    ranked: NDArray[np.int32] | None = None
    chances: NDArray[np.float32] | None = None

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        return are_right(self.true, self.predicted)

    @cached_property
    def of_subjects(self) -> bool:
        return are_subjects(self.counted(self.true))

    @property
    def rankings(self) -> list[list[int]] | None:
        """As far down as any figure looks."""
        return None if self.ranked is None else self.ranked[:, :DEPTH].tolist()

    def counted(self, values: Sequence[Value]) -> list[Value]:
        """Of a value for each document, those that are evidence."""
        return list(compress(values, self.evidence.tolist()))

    def evaluation(self) -> Evaluation:
        true, predicted, rankings = self.counted(self.true), self.counted(self.predicted), self.rankings
        return evaluate(true, predicted, self.confidence[self.evidence], rankings and self.counted(rankings))

    def in_cells(self, wanted: Callable[[int, int], bool]) -> list[tuple[int, int, int]]:
        """The documents behind some cells of the confusion matrix: a key, a true topic and a predicted one each."""
        outcomes, of_row = self._outcomes
        cells = [next((cell for cell in _cells(*own, self.of_subjects) if wanted(*cell)), ()) for own in outcomes]
        rows = np.array(list(map(bool, cells)), dtype=bool)[of_row] & self.evidence
        found = zip(self.keys[rows].tolist(), of_row[rows].tolist(), strict=True)
        return [(key, *cells[outcome]) for key, outcome in found]  # type: ignore[misc]

    @cached_property
    def _outcomes(self) -> tuple[list[tuple[Topics, Topics]], NDArray[np.int32]]:
        """The distinct pairs of true and predicted topics, which are few, and which of them each row has."""
        numbers: dict[tuple[Topics, Topics], int] = {}
        rows = [numbers.setdefault(outcome, len(numbers)) for outcome in zip(self.true, self.predicted, strict=True)]
        return list(numbers), np.array(rows, dtype=np.int32)

    def doubtful(self, limit: int = 100) -> list[DoubtfulLabel]:
        """The few labels that the held-out predictions firmly contradict, the likeliest mistakes first.

        A model is wrong far more often than a catalogue is, so merely disagreeing with it puts no label in doubt.
        """
        # It cannot agree with a topic that was too rare to learn.
        learned = set(self.topics)
        judged = np.array([not learned or learned.issuperset(true) for true in self.true], dtype=bool)
        firm = self.disagreement >= (_DOUBT_SEVERAL_FROM if self.of_subjects else _DOUBT_FROM)
        rows = np.flatnonzero(judged & ~self.right & firm)
        limit = min(limit, max(_FEW_DOUBTS, int(_DOUBTED_SHARE * len(self))))
        rows = rows[np.argsort(-self.disagreement[rows], kind="stable")[:limit]]
        return [DoubtfulLabel(int(self.keys[r]), self.predicted[r], float(self.disagreement[r])) for r in rows]


def _cells(true: Topics, predicted: Topics, subjects: bool) -> Iterator[tuple[int, int]]:
    """Each true topic falls in one cell: its own if it was found, else that of the topic taken for it.

    Among subjects, one that was missed while all that were chosen are right was taken for none.
    """
    wrong = [topic for topic in predicted if topic not in true] or (() if subjects else predicted)
    for topic in true:
        if topic in predicted or wrong:
            yield topic, topic if topic in predicted else wrong[0]


def _scores(hits: int, assigned: int, support: int) -> tuple[float, float, float]:
    return hits / max(assigned, 1), hits / max(support, 1), 2 * hits / max(assigned + support, 1)
