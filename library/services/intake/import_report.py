"""What became of each row of an import."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.utils import translation

from library.formats.records.tables.delimited import csv_of
from library.locale.stored import translated
from library.models import Import, ImportRow, Outcome
from library.services.intake import imports
from library.services.intake.import_preview import Preview, headings_of

_COLUMNS = {
    "file": "file",
    "row": "number",
    "id": "external_id",
    "outcome": "outcome",
    "message": "message",
    "document": "document_id",
    "undone": "undone",
    "repeats": "repeats",
}


def remarks(imported: Import) -> QuerySet[ImportRow]:
    """The rows that failed, or of which something was not taken."""
    return imported.rows.exclude(message="").order_by("position")


def likely_repeats(imported: Import) -> QuerySet[ImportRow]:
    return remarks(imported).exclude(repeats=None)


def summary(imported: Import, most: int | None = None) -> dict[str, Any]:
    """The counts, with up to `most` of the errors and of the warnings, and how the file was read."""

    def listed(rows: QuerySet[ImportRow]) -> list[dict[str, Any]]:
        return [
            {"file": file, "row": number, "id": external_id or None, "cause": message}
            for file, number, external_id, message in rows.values_list("file", "number", "external_id", "message")[
                :most
            ]
        ]

    errors = listed(remarks(imported).filter(outcome=Outcome.FAILED))
    if cause := imports.cause_of_failure(imported):
        errors.append({"file": imported.name, "row": None, "id": None, "cause": cause})
    preview = Preview.of(imported)
    return {
        **{counter: getattr(imported, counter) for counter in imports.COUNTERS.values()},
        "errors": errors,
        "warnings": listed(remarks(imported).exclude(outcome=Outcome.FAILED)),
        "likely_repeats": likely_repeats(imported).count(),
        "columns": {column.heading: column.field for column in preview.columns},
        "encodings": preview.encodings,
        "new_topics": preview.new_topics,
        "unknown_headings": unknown_headings(imported),
    }


def unknown_headings(imported: Import) -> list[dict[str, Any]]:
    """Nothing while it is being read: this is asked again and again, and counts them all."""
    if imported.dry_run:
        return Preview.of(imported).headings
    return headings_of(imported) if imported.read_at else []


def report(imported: Import) -> Iterator[bytes]:
    """Every row's outcome, as CSV. Its messages are in the active language; its headings and codes are for programs."""
    language = translation.get_language()  # the rows are made after the request has been answered

    def rows() -> Iterator[list[str]]:
        yield list(_COLUMNS)
        for start in range(0, imported.rows_read, 5000):
            part = imported.rows.filter(position__gt=start, position__lte=start + 5000).order_by("position")
            with translation.override(language):
                found = [row | {"message": translated(row["message"])} for row in part.values(*_COLUMNS.values())]
            for row in found:
                yield ["" if row[field] is None else str(row[field]) for field in _COLUMNS.values()]

    return csv_of(rows())
