"""MARC 21 in its exchange format, ISO 2709: read in MARC-8 or UTF-8, written in UTF-8.

pymarc's reader trusts each record's stated length, so one wrong leader costs the rest of the file, and wrong
offsets garble fields unnoticed. Records and fields are therefore cut at their terminators here.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

import pymarc

from library.formats.limits import limits
from library.formats.record import FormatError, LeftOut, Record, Row
from library.formats.records.marc import characters, kept
from library.formats.records.marc.incoming import record_of
from library.formats.records.marc.outgoing import marc_of
from library.formats.records.source import ReadOptions, Source

_END_OF_RECORD, _END_OF_FIELD, _SUBFIELD = b"\x1d", b"\x1e", b"\x1f"
_PADDING = b"\xef\xbb\xbf\r\n\t\0\x1a"
_LEADER = re.compile(rb"\d{5}[a-z ][a-z][a-z ].{2}22\d{5}.{3}45..\d{12}", re.S)
_START = re.compile(rb"[\d ]{5}[ -~\0]{19}(?:\w{3}\d{9})+(?:\x1e|\w{0,11}$)")
_ENTRY = re.compile(rb"([ -~]{3})(\d{4})(\d{5})")
_MAX_RECORD, _MAX_FIELD = 99_999, 9_999
_SAMPLE_RECORDS, _SAMPLE_BYTES = 1000, 2**24
_NAMED = 20


def matches(name: str, head: bytes) -> bool:
    if name.endswith((".mrc", ".marc", ".marc21")):
        return not head.lstrip(_PADDING + b" ").startswith(b"<")
    return bool(_START.match(head.lstrip(_PADDING)))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    named = characters.named_decoder(options.encoding) if options.encoding else None
    with source.open() as stream:
        records = _records(stream)
        sample = _sample(records)
        if not sample:
            raise FormatError("The file is empty. Export the records again.")
        fits_marc8 = characters.could_be_marc8(list(filter(None, sample)))

        def record(data: bytes | None) -> Record:
            if data is None:
                raise limits().exceeded("max_record_size", "The record")
            fields = _fields(data)
            return record_of(_decoded(data[:24], fields, named or characters.decoder_for(data, fits_marc8)), options)

        for number, data in enumerate(chain(sample, records), 1):
            yield source.row(number, record, data)


def write(records: Iterable[Record]) -> Iterator[bytes]:
    """A record that is too long is left out: loaded back in a shortened form, it would replace the whole one."""
    too_long = []
    for record in records:
        marc = marc_of(record)
        data = marc.as_marc()
        # A field that is too long has a wider directory entry, which moves the directory's end.
        if len(data) <= _MAX_RECORD and data.index(_END_OF_FIELD) == 24 + 12 * len(marc.fields):
            yield data
        else:
            too_long.append(f"“{record.id or record.title[:60]}”")
    if too_long:
        raise LeftOut(
            f"Left out ({len(too_long):,}): {', '.join(too_long[:_NAMED])}{', …' if too_long[_NAMED:] else '.'} "
            f"MARC 21 holds {_MAX_RECORD:,} bytes a record and {_MAX_FIELD:,} a field. "
            "Export MARCXML, which has no limits.",
            len(too_long),
        )


def _records(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Each record, or None in place of one that is too long to hold."""
    longest, held = limits().max_record_size, bytearray()
    for block in chain(iter(partial(stream.read, 2**20), b""), [_END_OF_RECORD]):
        for place, piece in enumerate(block.split(_END_OF_RECORD)):
            if place:
                yield from [None] if len(held) > longest else _separated(bytes(held))
                held.clear()
            if len(held) <= longest:
                held += piece


def _sample(records: Iterator[bytes | None]) -> list[bytes | None]:
    sample, size = [], 0
    for data in islice(records, _SAMPLE_RECORDS):
        sample.append(data)
        if (size := size + len(data or b"")) > _SAMPLE_BYTES:
            break
    return sample


def _separated(data: bytes) -> Iterator[bytes]:
    """A record that was cut short has no terminator, and must not take the next one with it."""
    data = data.lstrip(_PADDING)
    if data[:5] == b"%05d" % (len(data) + 1):
        yield data
    elif data.strip():
        starts = [found.start() for found in _LEADER.finditer(data, 1)]
        pieces = (data[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True))
        yield from filter(bytes.strip, pieces)


def _fields(data: bytes) -> list[tuple[bytes, bytes]]:
    directory, _, body = data[24:].partition(_END_OF_FIELD)
    entries = _ENTRY.findall(directory)
    *contents, rest = body.split(_END_OF_FIELD)
    if not entries or len(entries) * 12 != len(directory) or len(entries) != len(contents) or rest.strip():
        raise FormatError("The record is damaged, cut short or not MARC 21. Export it again.")
    # Offsets tell the fields' order only if they are right. They are not in a record over 99,999 bytes, nor
    # where a system counted characters for bytes; such fields lie in the directory's order.
    at, offset = {}, 0
    for content in contents:
        at[offset] = content
        offset += len(content) + 1
    offsets = [int(entry[2]) for entry in entries]
    if at.keys() == set(offsets):
        contents = [at[offset] for offset in offsets]
    return [(entry[0], content) for entry, content in zip(entries, contents, strict=True)]


def _decoded(leader: bytes, raw: list[tuple[bytes, bytes]], decode: characters.Decoder) -> pymarc.Record:
    fields = []
    for tag, content in raw:
        try:
            if _SUBFIELD in content:
                indicators, *parts = content.split(_SUBFIELD)
                subfields = [pymarc.Subfield(chr(part[0]), decode(part[1:])) for part in parts if part]
                fields.append(kept.data_field(tag.decode(), indicators.decode("latin-1"), subfields))
            else:
                fields.append(kept.control_field(tag.decode(), decode(content)))
        except UnicodeError:
            raise FormatError(
                f"Field {tag.decode()} has characters that its encoding lacks. Export it again in UTF-8."
            ) from None
    return kept.new_record(leader.decode("latin-1"), fields)
