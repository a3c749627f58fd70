"""Any file or folder as a stream of rows."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from library.formats.record import Attachment, FormatError, Record, Row
from library.formats.records.registry import HEAD_BYTES, reader_for
from library.formats.records.source import ReadOptions, Source


def read_rows(path: Path, name: str, options: ReadOptions = ReadOptions()) -> Iterator[Row]:  # noqa: B008
    if path.is_dir():
        for child in sorted(path.iterdir()):
            yield from read_rows(child, f"{name}/{child.name}", options)
        return
    try:
        with path.open("rb") as stream:
            zipped = stream.read(2) == b"\x1f\x8b"
        source = Source(name, lambda: gzip.open(path) if zipped else path.open("rb"))
        with source.open() as stream:
            reader = reader_for(name.removesuffix(".gz"), stream.read(HEAD_BYTES))
        if reader:
            yield from reader.read(source, options)
        else:
            yield Row(name, None, Record(file=Attachment(Path(name).name, source.open)))
    except (FormatError, OSError, EOFError) as error:
        yield Row(name, None, error=str(error))
