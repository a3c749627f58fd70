"""The collection formats. A new one is a module and a line here.

A reader module has `matches(name, head) -> bool`, given a file's lower-case name and its first bytes, and
`read(source, options) -> Iterator[Row]`. It gives a bad row as a Row with an error, and raises FormatError
where it cannot go on. Every reader is imported to ask whether it matches, so it loads heavy libraries
inside `read`.

A writer module has `write(records) -> Iterator[bytes]`, so that an export can stream to a file or a browser.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from library.formats.record import FormatError, Record, Row
from library.formats.records.source import ReadOptions, Source

HEAD_BYTES = 16_384


class Reader(Protocol):
    def matches(self, name: str, head: bytes) -> bool: ...

    def read(self, source: Source, options: ReadOptions) -> Iterator[Row]: ...


@dataclass(frozen=True, slots=True)
class Writer:
    module: str
    ending: str
    media_type: str
    label: str
    # Whether it may leave records out with no word of it in the file, so that only the `LeftOut` at its end tells.
    limited: bool = False

    def write(self, records: Iterable[Record]) -> Iterator[bytes]:
        return import_module(f"{__package__}.{self.module}").write(records)


# Modules of this package. The first that matches reads the file, so the particular come before the general.
READERS = [
    "jsonl",
    "json_array",
    "marc.marcedit",
    "marc.marc21",
    "dspace",
    "oai",
    "marc.marcxml",
    "dublin_core",
    "references.web_of_science",
    "references.ris",
    "references.bibtex",
    "annif_tsv",
    "tables.xlsx",
    "tables.xls",
    "tables.ods",
    "tables.html_tables",
    "tables.delimited",
    "unsupported",
]

WRITERS = {
    "jsonl": Writer("jsonl", ".jsonl", "application/x-ndjson", "JSON Lines"),
    "jsonl.gz": Writer("jsonl_gz", ".jsonl.gz", "application/gzip", "JSON Lines (gzip)"),
    "csv": Writer("tables.delimited", ".csv", "text/csv; charset=utf-8", "CSV"),
    "xlsx": Writer(
        "tables.xlsx", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "Excel (XLSX)"
    ),
    "marcxml": Writer("marc.marcxml", ".xml", "application/marcxml+xml", "MARCXML"),
    "marc21": Writer("marc.marc21", ".mrc", "application/marc", "MARC 21", limited=True),
    "dc": Writer("oai", ".dc.xml", "application/xml", "Dublin Core"),
    "zip": Writer("originals", ".zip", "application/zip", "ZIP"),
}


@cache
def _readers() -> list[Reader]:
    return [cast(Reader, import_module(f"{__package__}.{module}")) for module in READERS]


def reader_for(name: str, head: bytes) -> Reader | None:
    """The reader of a collection file, or None for a file that is one document."""
    return next((reader for reader in _readers() if reader.matches(name.lower(), head)), None)


def format_of(name: str) -> str:
    """The key in WRITERS that a file name's ending asks for. The longest ending wins."""
    fitting = [key for key, writer in WRITERS.items() if name.lower().endswith(writer.ending)]
    if not fitting:
        endings = ", ".join(writer.ending for writer in WRITERS.values())
        raise FormatError(f"The ending of “{name}” names no export format. Use one of: {endings}.")
    return max(fitting, key=lambda key: len(WRITERS[key].ending))
