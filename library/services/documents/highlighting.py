"""A text with some stretches marked: a model's evidence, a query's words, or where two texts differ."""

from dataclasses import dataclass
from itertools import pairwise

Pieces = list[tuple[str, bool]]  # stretches of text, each with whether it is marked


@dataclass(frozen=True)
class Marked:
    text: str
    marks: list[tuple[int, int]]  # where each starts and ends, in order

    @property
    def parts(self) -> Pieces:
        edges = pairwise([0, *(edge for mark in self.marks for edge in mark), len(self.text)])
        return [(self.text[start:end], n % 2 == 1) for n, (start, end) in enumerate(edges) if start < end]
