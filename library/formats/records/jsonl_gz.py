"""Gzipped JSON Lines, going out. Coming in, any file may be gzipped."""

import zlib
from collections.abc import Iterable, Iterator

from library.formats.record import Record
from library.formats.records import jsonl


def write(records: Iterable[Record]) -> Iterator[bytes]:
    packer = zlib.compressobj(level=3, wbits=16 + zlib.MAX_WBITS)  # 16 asks for gzip's framing
    yield from map(packer.compress, jsonl.write(records))
    yield packer.flush()
