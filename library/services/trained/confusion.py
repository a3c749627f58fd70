"""A stored evaluation, arranged for reading: its confusion matrix, its commonest mistakes and its topics' scores."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from library.models import MAIN
from library.services.topics.topic_tree import TopicTree, current_tree, name_key

if TYPE_CHECKING:  # every process loads this module, and that one needs NumPy
    from classifier.evaluation.figures import Evaluation

TOP = 0  # in place of a branch: the whole scheme
ELSEWHERE = 0  # in place of a topic: any outside the branch that is shown
MOST_TOPICS = 100  # in a heat map: those with the most mistakes
MOST_IN_SQUARE = 2000  # topics in a table with a column for each; that of 20,000 would be 800 MB of zeros
_FEW_TOPICS = 15  # so many are easier to find by name; more go by size, which gathers the counts in one corner
# The share of a row at which a cell takes the next shade. Mistakes are rare, so their shades start lower.
_SHADES = {True: (0.5, 0.7, 0.85, 0.95), False: (0.01, 0.03, 0.1, 0.3)}


@dataclass(frozen=True)
class Cell:
    true: int
    predicted: int
    count: int
    share: float  # of the true topic's row

    @property
    def right(self) -> bool:
        return self.true == self.predicted

    @property
    def shade(self) -> int:
        """From 1 to 5."""
        return 1 + sum(self.share >= step for step in _SHADES[self.right])


def stored_cells(evaluation: "Evaluation") -> list[list[int]]:
    """Each cell that is not zero, as its true topic, its predicted one and its count."""
    return [[true, predicted, count] for (true, predicted), count in sorted(evaluation.cells.items())]


def cells_of(evaluation: Mapping[str, Any]) -> Sequence[Sequence[int]]:
    """Before format 3, only a square matrix of the commonest topics was stored."""
    if "cells" in evaluation:
        return evaluation["cells"]
    labels, matrix = evaluation["confusion"]["labels"], evaluation["confusion"]["matrix"]
    return [
        [true, predicted, count]
        for true, row in zip(labels, matrix, strict=True)
        for predicted, count in zip(compress(labels, row), filter(None, row), strict=True)
    ]


def folding(tree: TopicTree, branch: int) -> Callable[[int], int]:
    """Takes a topic to the one directly under the branch that it lies in. The branch's own topic stays itself."""

    @cache
    def fold(topic: int) -> int:
        line = [TOP, *tree.lineage_ids(tree.live(topic) or topic)]
        return line[min(line.index(branch) + 1, len(line) - 1)] if branch in line else ELSEWHERE

    return fold


class Matrix:
    """How often each topic was taken for each other. `sizes` has the documents of each."""

    branch: int | None = None  # if it is folded, the topic whose subtopics are its rows, or TOP
    unfolding: Collection[int] = ()  # the rows that stand for topics below them

    def __init__(
        self, counts: Mapping[tuple[int, int], int], sizes: Mapping[int, int], tree: TopicTree, language: str
    ) -> None:
        self.counts, self.sizes, self.tree, self.language = counts, sizes, tree, language

    def cell(self, true: int, predicted: int) -> Cell | None:
        count = self.counts.get((true, predicted))
        return Cell(true, predicted, count, count / self.sizes[true]) if count else None

    @cached_property
    def names(self) -> dict[int, str]:
        """A few topics are known by their names, and many by their class numbers too."""
        name_of = self.tree.name if self._by_name and self.branch is None else self.tree.label
        names = {key: name_of(key, self.language) for key in self.sizes}
        uses = Counter(names.values())
        return {key: self.tree.path(key, self.language) if uses[name] > 1 else name for key, name in names.items()}

    @property
    def _by_name(self) -> bool:
        return len(self.sizes) <= _FEW_TOPICS

    @cached_property
    def topics(self) -> list[int]:
        if self._by_name:
            return sorted(self.sizes, key=lambda key: name_key(self.names[key]))
        return sorted(self.sizes, key=lambda key: (-self.sizes[key], self.names[key].casefold()))

    def mistakes(self, most: int, true: int | None = None, predicted: int | None = None) -> list[Cell]:
        """The commonest first; of all, or of one row or column."""
        wrong = (
            (-count, self.sizes[row], row, column)
            for (row, column), count in self.counts.items()
            if row != column and true in (None, row) and predicted in (None, column)
        )
        return [Cell(row, column, -count, -count / size) for count, size, row, column in heapq.nsmallest(most, wrong)]

    @cached_property
    def shown(self) -> list[int]:
        """The rows of a heat map."""
        involved = dict.fromkeys([*self.sizes, ELSEWHERE], 0)
        for (true, predicted), count in self.counts.items():
            if true != predicted:
                involved[true] += count
                involved[predicted] += count
        chosen = set(heapq.nlargest(MOST_TOPICS, self.topics, key=involved.__getitem__))
        return [key for key in self.topics if key in chosen]

    def columns(self, rows: Sequence[int]) -> list[int]:
        return [*rows, ELSEWHERE] if self.branch else list(rows)

    def table(self, *, shares: bool = False) -> Iterator[list[str]]:
        """The whole matrix, with the true topics as rows. A very large one has a line for each cell instead."""
        places, rows = {key: place for place, key in enumerate(self.columns(self.topics))}, defaultdict(list)
        for (true, predicted), count in self.counts.items():
            rows[true].append((predicted, f"{count / self.sizes[true]:.4f}" if shares else str(count)))
        if len(self.topics) > MOST_IN_SQUARE:
            yield ["topic", "taken for", "share" if shares else "documents"]
            for true in self.topics:
                yield from ([self.names[true], self.names[predicted], value] for predicted, value in rows[true])
            return
        yield ["", *(self.names[key] for key in places)]
        for true in self.topics:
            values = ["0"] * len(places)
            for predicted, value in rows[true]:
                values[places[predicted]] = value
            yield [self.names[true], *values]


class Folded(Matrix):
    """The topics directly under a branch, each with all that lies below it."""

    branch: int

    def __init__(self, whole: Matrix, branch: int) -> None:
        fold, counts, sizes = folding(whole.tree, branch), Counter[tuple[int, int]](), Counter[int]()
        for (true, predicted), count in whole.counts.items():
            if (row := fold(true)) != ELSEWHERE:
                counts[row, fold(predicted)] += count
        for key, size in whole.sizes.items():
            sizes[fold(key)] += size
        del sizes[ELSEWHERE]
        super().__init__(counts, sizes, whole.tree, whole.language)
        self.branch = branch
        live = self.tree.live_ids(whole.sizes)
        self.unfolding = {fold(key) for key in live if fold(key) != key} - {ELSEWHERE}
        self.names[ELSEWHERE] = _("Elsewhere")

    @property
    def above(self) -> list[tuple[int, str]]:
        """From the top down to the branch."""
        line = self.tree.lineage(self.branch) if self.branch else []
        return [(topic.pk, topic.label_in(self.language)) for topic in line]


class Confusion(Matrix):
    """`evaluation` is a stored one, with topics by id. Names are those in `language`."""

    def __init__(self, evaluation: Mapping[str, Any], language: str, scheme_id: int = MAIN) -> None:
        self.scores = {score["topic"]: score for score in evaluation["topics"]}
        counts = {(true, predicted): count for true, predicted, count in cells_of(evaluation)}
        sizes = {key: score["support"] for key, score in self.scores.items()}
        super().__init__(counts, sizes, current_tree(scheme_id), language)

    @cached_property
    def folds(self) -> bool:
        """Whether it is too large to take in, and a hierarchy can make it smaller."""
        topics = self.tree.topics
        return not self._by_name and any(key in topics and topics[key].parent_id for key in self.sizes)

    def folded(self, branch: int = TOP) -> Matrix:
        """Itself, if it does not fold. A scheme that has one topic at its top is opened below that."""
        if not self.folds:
            return self
        folded = Folded(self, self.tree.live(branch) or TOP)
        return self.folded(*folded.unfolding) if len(folded.sizes) == len(folded.unfolding) == 1 else folded

    def score_table(self) -> Iterator[list[str]]:
        yield ["topic", "precision", "recall", "f1", "documents"]
        for key in self.topics:
            score = self.scores[key]
            shares = (f"{score[name]:.4f}" for name in ("precision", "recall", "f1"))
            yield [self.names[key], *shares, str(score["support"])]
