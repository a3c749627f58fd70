"""A report's figures under the names that programs and CSV files know them by."""

from collections.abc import Iterator
from typing import Any

from library.formats.records.tables.delimited import csv_of
from library.models import Status
from library.services.reports.counting import FILERS, Figures, Report

_STATUSES = [status for status in Status.values if status != Status.TRASHED]
_BY_PEOPLE = [filer for filer in FILERS if filer != "model"]
COLUMNS = {
    "steps": (
        *("from", "to", "received", *(f"now_{status}" for status in _STATUSES)),
        *(f"filed_by_{filer}" for filer in FILERS),
        *("reviewed_later", "reviews_saved", "checked", "right", "precision"),
    ),
    "people": ("account", *(f"filed_by_{filer}" for filer in _BY_PEOPLE), "reviewed_later"),
    "languages": ("language", "received"),
    "precision": ("language", "target", "per_subject", "checked", "right", "precision", "low", "high", "verdict"),
}


def _cells(figures: Figures) -> list[Any]:
    return [
        *(figures.first, figures.last, figures.received, *(figures.status[status] for status in _STATUSES)),
        *(figures.filed[filer] for filer in FILERS),
        *(figures.reviewed_later, figures.reviews_saved, figures.checked, figures.right, figures.precision),
    ]


def _rows(of: Report, table: str) -> list[list[Any]]:
    match table:
        case "steps":
            return [_cells(figures) for figures in of.steps]
        case "people":
            return [[own.name, *(own.filed[filer] for filer in _BY_PEOPLE), own.reviewed_later] for own in of.people]
        case "languages":
            return [list(row) for row in of.total.language.most_common()]
    return [
        [
            *(own.round.language, own.round.target, own.round.per_subject, own.checked, own.right, own.precision),
            *(*map(float, own.interval), own.verdict),
        ]
        for own in of.measures
    ]


def as_json(of: Report) -> dict[str, Any]:
    return {
        "scheme": of.scheme.slug,
        "by": of.unit.value,
        "total": dict(zip(COLUMNS["steps"], _cells(of.total), strict=True)),
        **{name: [dict(zip(own, row, strict=True)) for row in _rows(of, name)] for name, own in COLUMNS.items()},
    }


def as_csv(of: Report, table: str) -> Iterator[bytes]:
    return csv_of([COLUMNS[table], *(map(_written, row) for row in _rows(of, table))])


def _written(value: Any) -> str:
    return "" if value is None else str(round(value, 4) if isinstance(value, float) else value)
