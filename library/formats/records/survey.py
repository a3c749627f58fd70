"""What reading finds out about a collection, so that a librarian can see whether it was read as she meant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

SAMPLES = 3
_SAMPLE_LENGTH = 120
_MOST_COLUMNS = 200


@dataclass(slots=True)
class Column:
    field: str | None  # as `columns.fields_for` gives it
    samples: list[str]


@dataclass(slots=True)
class Survey:
    # The columns of its tables and the keys of its JSON records, by heading.
    columns: dict[str, Column] = field(default_factory=dict)
    encodings: set[str] = field(default_factory=set)

    def note(self, headings: Sequence[str], fields: Sequence[str | None], rows: Iterable[Sequence[object]]) -> None:
        for heading, own in zip(headings, fields, strict=True):
            if heading not in self.columns and len(self.columns) < _MOST_COLUMNS:
                self.columns[heading] = Column(own, [])
        for row in rows:
            for heading, value in zip(headings, row, strict=False):
                column = self.columns.get(heading)
                if column and len(column.samples) < SAMPLES and value not in (None, "", []):
                    shown = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
                    column.samples.append(shown[:_SAMPLE_LENGTH])
