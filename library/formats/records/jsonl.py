"""JSON Lines: one record a line, which may also be MARC-in-JSON or CSL JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from library.formats.limits import limits
from library.formats.record import FormatError, Record, Row
from library.formats.records import text
from library.formats.records.marc.incoming import record_in_json
from library.formats.records.references import csl_json
from library.formats.records.references.reference import within_known_topics
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.fields import mapping_from, record_from, storable_json

_OBJECT_A_LINE = re.compile(rb'\{ *"[^\r\n]*\}\s*[\r\n]\{')
_RECORD_KEY = re.compile(rb'(\[\s*)?\{\s*(?=").*?"(text|title|leader)"\s*:', re.DOTALL)
_SPREAD_OVER_LINES = re.compile(rb"\[\s*\{|\{\s*[\r\n]\s+\"")


def is_json(name: str, head: bytes) -> bool:
    return name.endswith((".jsonl", ".ndjson", ".json", ".mij")) or bool(_RECORD_KEY.match(text.ascii_start(head)))


def matches(name: str, head: bytes) -> bool:
    start = text.ascii_start(head)
    if name.endswith((".jsonl", ".ndjson")):
        return not _SPREAD_OVER_LINES.match(start)
    return is_json(name, head) and bool(_OBJECT_A_LINE.match(start))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    limit = limits()
    with text.opened(source, options) as stream:
        for number, line in enumerate(text.lines(stream, limit.max_record_size), 1):
            if line is None:
                yield Row(source.name, number, error=str(limit.exceeded("max_record_size", "The line")))
            elif line and not line.isspace() and line != "\x1a":
                yield row_from(line, number, source, options)


def row_from(written: str, number: int, source: Source, options: ReadOptions) -> Row:
    return source.row(number, _record, written, source, options)


def _record(written: str, source: Source, options: ReadOptions) -> Record:
    parsed = _parse(written)
    if (
        isinstance(parsed, dict)
        and {"leader", "fields"} <= parsed.keys()
        and parsed.keys().isdisjoint(("title", "text"))
    ):
        return record_in_json(storable_json(parsed), options)
    record = record_from(item := csl_json.plain(parsed), options, source.beside)
    return record if item is parsed or "keyword" not in parsed else within_known_topics(record, options)


def _parse(written: str) -> Any:
    try:
        return orjson.loads(written)
    except orjson.JSONDecodeError:
        text.check_undamaged(written)
    # Python and pandas write NaN and lone surrogates, which only the slower parser takes.
    try:
        return json.loads(written.rstrip().removesuffix(","), strict=False)
    except json.JSONDecodeError as error:
        raise FormatError(
            f"This is not valid JSON ({error.msg.removesuffix(' at')} at character {error.pos + 1}). "
            "Correct it and import the file again."
        ) from None
    except (RecursionError, ValueError):
        raise FormatError("The record is nested too deeply, or holds a huge number. Simplify it.") from None


def write(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        yield orjson.dumps(mapping_from(record), option=orjson.OPT_APPEND_NEWLINE)
