"""Several values in one text, as a table's cell holds them."""

import ast
import re
from contextlib import suppress
from typing import Any

import orjson

SEPARATOR = re.compile(r"[;|\r\n]")
_IDENTIFIER_SEPARATOR = re.compile(r";\s|[|\r\n]|;(?=97[89]|10\.)")  # a DOI may hold a semicolon


def split(cell: str, field: str, separator: str = "") -> list[Any]:
    """The values in a cell. A comma is no separator here, since names hold commas."""
    cell = cell.strip()
    if (values := listed(cell)) is not None:
        return values
    pattern = _IDENTIFIER_SEPARATOR if field == "identifiers" else SEPARATOR
    parts = cell.split(separator) if separator else pattern.split(cell)
    return [part.strip() for part in parts if part.strip()]


def listed(cell: str) -> list[Any] | None:
    """A list as JSON writes it, or as pandas does: ['a', 'b']."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(cell)
    if len(cell) < 10_000:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if all(isinstance(item, str) for item in ast.literal_eval(cell)):
                return list(ast.literal_eval(cell))
    return None
