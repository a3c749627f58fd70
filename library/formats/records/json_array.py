"""A JSON array of records, also inside an envelope such as {"results": [...]}, or objects one after another.

The text is only cut into records here, by counting brackets, so memory stays flat and a record that is not
valid JSON fails alone.
"""

import io
import re
from collections.abc import Iterator

from library.formats.limits import limits
from library.formats.record import FormatError, Row
from library.formats.records import text
from library.formats.records.jsonl import is_json, row_from
from library.formats.records.source import ReadOptions, Source

_BLOCK = 2**18
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}}"]', re.DOTALL)
_SCALAR = re.compile(rf'{_STRING}|[^\s,\]"]+', re.DOTALL)
_STRUCTURE = re.compile(r'\\.?|[\[\]{}"]', re.DOTALL)
_GAP = re.compile(r"[\s,\ufeff]*")
_ENVELOPE = re.compile(
    rf'\{{\s*(?:(?!"text"){_STRING}\s*:\s*(?:{_STRING}|[\w.+-]++|\{{[^{{}}]*+\}})\s*,\s*)*?'
    r'"(?:records|documents|results|data|items|rows|articles)"\s*:\s*(?=\[\s*[{\]])'
)

matches = is_json


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with text.opened(source, options) as stream:
        for number, written in enumerate(_values(stream), 1):
            if written is None:
                yield Row(source.name, number, error=str(limits().exceeded("max_record_size", "The record")))
            else:
                yield row_from(text.composed(written, stream.encoding), number, source, options)


def _values(stream: io.TextIOWrapper) -> Iterator[str | None]:
    """Each record's text, or None in place of one that is too long to hold."""
    longest = limits().max_record_size
    buffer = stream.read(_BLOCK).lstrip("\ufeff \t\r\n")
    envelope = _ENVELOPE.match(buffer)
    start = envelope.end() if envelope else 0
    in_array = ended = False
    while True:
        start = _GAP.match(buffer, start).end()  # type: ignore[union-attr]
        if buffer.startswith("]" if in_array else "[", start):
            if in_array and envelope:
                return
            in_array, start = not in_array, start + 1
        elif (end := _end_of_value(buffer, start)) and (end < len(buffer) or ended):
            yield written if text.size_of(written := buffer[start:end]) <= longest else None
            start = end
        elif len(buffer) - start > longest:
            yield None
            buffer, start = _after_value(buffer[start:], stream), 0
        elif not ended:
            # Doubling keeps the work on one long record linear.
            more = stream.read(max(_BLOCK, min(len(buffer) - start, longest + 1 - len(buffer) + start)))
            buffer, start, ended = buffer[start:] + more, 0, not more
        elif in_array or start < len(buffer):
            raise FormatError(
                "The JSON breaks off here: a bracket or a quotation mark is never closed. "
                "Correct the file, or export it again."
            )
        else:
            return


def _after_value(block: str, stream: io.TextIOWrapper) -> str:
    """Pass over the value that `block` begins, a block at a time, and give what was read beyond it."""
    depth, quoted = 0, False
    while block:
        escape = ""  # a backslash at a block's end belongs with the next block's first character
        for token in _STRUCTURE.finditer(block):
            mark = token[0]
            if mark[0] == "\\":
                escape = mark if len(mark) == 1 else ""
                continue
            quoted ^= mark == '"'
            if not quoted:
                depth += (mark in "[{") - (mark in "]}")
                if depth <= 0:
                    return block[token.end() :]
        block = (more := stream.read(_BLOCK)) and escape + more
    return ""


def _end_of_value(buffer: str, start: int) -> int | None:
    """Where the value that begins at `start` ends, or None if the buffer ends first."""
    if not buffer.startswith(("{", "["), start):
        scalar = _SCALAR.match(buffer, start)
        return scalar.end() if scalar else None
    depth = 0
    for token in _TOKEN.finditer(buffer, start):
        first = buffer[token.start()]
        if first == '"' and token.end() - token.start() == 1:
            return None
        depth += (first in "[{") - (first in "]}")
        if depth == 0:
            return token.end()
    return None
