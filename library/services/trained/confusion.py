"""A stored evaluation, arranged for reading: its confusion matrix, its commonest mistakes and its topics' scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

from library.models import MAIN
from library.services.topics.topic_tree import current_tree, name_key

if TYPE_CHECKING:  # every process loads this module, and that one needs NumPy
    from classifier.evaluation.figures import Evaluation

MOST_TOPICS = 100  # in a heat map: those with the most mistakes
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
    """Each cell that is not zero, as its true topic, its predicted one and its count.

    The square matrix that is stored beside them has room only for the commonest topics.
    """
    return [[true, predicted, count] for (true, predicted), count in sorted(evaluation.cells.items())]


def _cells_of(labels: list[int], matrix: list[list[int]]) -> list[list[int]]:
    return [
        [true, predicted, count]
        for true, row in zip(labels, matrix, strict=True)
        for predicted, count in zip(compress(labels, row), filter(None, row), strict=True)
    ]


class Confusion:
    """`evaluation` is a stored one, with topics by id. Names are those in `language`."""

    def __init__(self, evaluation: Mapping[str, Any], language: str, scheme_id: int = MAIN) -> None:
        self.scores = {score["topic"]: score for score in evaluation["topics"]}
        labels, cells = list(self.scores), evaluation.get("cells") or _cells_of(**evaluation["confusion"])
        totals: Counter[int] = Counter()
        for true, _predicted, count in cells:
            totals[true] += count
        self.cells = {
            (true, predicted): Cell(true, predicted, count, count / totals[true]) for true, predicted, count in cells
        }
        tree = current_tree(scheme_id)
        uses = Counter(tree.names(labels, language))
        self.names = {
            key: tree.path(key, language) if uses[name] > 1 else name
            for key, name in zip(labels, tree.names(labels, language), strict=True)
        }
        by_size = len(labels) > _FEW_TOPICS
        self.topics: list[int] = sorted(
            labels, key=lambda key: (-self.scores[key]["support"] * by_size, name_key(self.names[key]))
        )

    @cached_property
    def mistakes(self) -> list[Cell]:
        """The commonest first."""
        wrong = (cell for cell in self.cells.values() if not cell.right)
        return sorted(wrong, key=lambda cell: (-cell.count, -cell.share))

    @cached_property
    def shown(self) -> list[int]:
        involved: Counter[int] = Counter()
        for cell in self.mistakes:
            involved.update({cell.true: cell.count, cell.predicted: cell.count})
        chosen = set(sorted(self.topics, key=lambda key: -involved[key])[:MOST_TOPICS])
        return [key for key in self.topics if key in chosen]

    def table(self, *, shares: bool = False) -> Iterator[list[str]]:
        """The whole matrix, with the true topics as rows."""
        yield ["", *(self.names[key] for key in self.topics)]
        places, rows = {key: place for place, key in enumerate(self.topics)}, defaultdict(list)
        for cell in self.cells.values():
            rows[cell.true].append(cell)
        for true in self.topics:
            values = ["0"] * len(places)
            for cell in rows[true]:
                values[places[cell.predicted]] = f"{cell.share:.4f}" if shares else str(cell.count)
            yield [self.names[true], *values]

    def score_table(self) -> Iterator[list[str]]:
        yield ["topic", "precision", "recall", "f1", "documents"]
        for key in self.topics:
            score = self.scores[key]
            shares = (f"{score[name]:.4f}" for name in ("precision", "recall", "f1"))
            yield [self.names[key], *shares, str(score["support"])]
