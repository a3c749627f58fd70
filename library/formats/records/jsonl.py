"""JSON Lines: one record a line."""

from collections.abc import Iterable, Iterator

import orjson

from library.formats.record import FormatError, Record, Row
from library.formats.records.fields import mapping_from, record_from
from library.formats.records.source import ReadOptions, Source


def matches(name: str, head: bytes) -> bool:
    return name.endswith((".jsonl", ".ndjson"))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with source.open() as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace():
                continue
            try:
                yield Row(source.name, number, record_from(orjson.loads(line), options, source.beside))
            except (FormatError, orjson.JSONDecodeError) as error:
                yield Row(source.name, number, error=str(error))


def write(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        yield orjson.dumps(mapping_from(record), option=orjson.OPT_APPEND_NEWLINE)
