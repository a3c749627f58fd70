"""Places on the page for a word processor's paragraphs, so that they can be read as printed lines are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from library.formats.describing.layout import Box, Line

_LONGEST_TABBED_ROW = 130  # characters
_NO_COLUMN = re.compile(r"(?<=:)\t(?![^\t:]+:)|\t(?=:)")  # it only sets a value off from its label

Placed = tuple[Line, Box]


def with_places(lines: Sequence[Line]) -> Iterator[Placed]:
    """A page is one unit wide. A table's cells stand side by side, and so do the parts of a line that tabs part."""
    top = 0.0
    for _, run in groupby(lines, lambda line: (line.page, line.cell is None)):
        table = list(run)
        columns = 1 + max(map(_column, table))
        for _, row in groupby(table, lambda line: line.cell and line.cell[0]):
            cells = [list(cell) for _, cell in groupby(row, _column)]
            # An empty cell's room goes to the one before it, which is what a merged cell looks like too.
            edges = [*(_column(cell[0]) / columns for cell in cells), 1]
            start = top + _gap_over(cells[0][0])
            for cell, (left, right) in zip(cells, pairwise(edges), strict=True):
                for line, box in _stacked(cell, left, right, start - _gap_over(cell[0])):
                    top = max(top, box.bottom)
                    yield line, box


def _column(line: Line) -> int:
    return line.cell[1] if line.cell else 0


def _gap_over(line: Line) -> float:
    return line.size * (1.6 if line.after_gap else 0.2)


def _stacked(lines: Sequence[Line], left: float, right: float, top: float) -> Iterator[Placed]:
    for line in lines:
        if line.box:
            yield line, line.box
            continue
        top += _gap_over(line)
        for text in line.text.split("\n"):
            parts = _between_tabs(text.strip())
            width = (right - left) / len(parts)
            for place, part in enumerate(parts):
                box = Box(left + place * width, top, left + (place + 1) * width, top + 1.2 * line.size, 9, 1)
                yield replace(line, text=part), box
            top += 1.2 * line.size


def _between_tabs(text: str) -> list[str]:
    """A tab after a section's number, or before a page's, makes no column."""
    parts = _NO_COLUMN.sub(" ", text).split("\t")
    is_row = len(text) < _LONGEST_TABBED_ROW and all(" " in part or part.endswith(":") for part in parts)
    return parts if is_row else [" ".join(parts)]
