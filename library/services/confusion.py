"""A stored evaluation, arranged for reading: its confusion matrix, its commonest mistakes and its topics' scores."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

from library.services.topic_tree import current_tree, name_key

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


class Confusion:
    """`evaluation` is as `Evaluation.as_json` gives it, with topics by id. Names are those in `language`."""

    def __init__(self, evaluation: Mapping[str, Any], language: str) -> None:
        labels, matrix = evaluation["confusion"]["labels"], evaluation["confusion"]["matrix"]
        self.scores = {score["topic"]: score for score in evaluation["topics"]}
        self.cells: dict[tuple[int, int], Cell] = {}
        for true, row in zip(labels, matrix, strict=True):
            total = sum(row)
            for predicted, count in zip(compress(labels, row), filter(None, row), strict=True):
                self.cells[true, predicted] = Cell(true, predicted, count, count / total)
        tree = current_tree()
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
        for true in self.topics:
            cells = (self.cells.get((true, predicted)) for predicted in self.topics)
            values = ("0" if cell is None else f"{cell.share:.4f}" if shares else str(cell.count) for cell in cells)
            yield [self.names[true], *values]

    def score_table(self) -> Iterator[list[str]]:
        yield ["topic", "precision", "recall", "f1", "documents"]
        for key in self.topics:
            score = self.scores[key]
            shares = (f"{score[name]:.4f}" for name in ("precision", "recall", "f1"))
            yield [self.names[key], *shares, str(score["support"])]
