"""Web of Science's records, in its plain text form. Its tables are a dialect, with the same tags as headings."""

import re
from collections.abc import Iterator
from typing import Any

from library.formats.record import Record, Row
from library.formats.records import text
from library.formats.records.references.reference import filled, in_role, record_of
from library.formats.records.references.ris import tagged
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.further_fields import type_for

SOURCE = "wos"

_START = re.compile(rb"FN [^\r\n]*[\r\n]+VR \d|PT [A-Z][\r\n]+[A-Z]{2} ")
_A_LINE_EACH = ("AU", "AF", "BA", "BF", "BE", "CA", "CR", "C1")


def matches(name: str, head: bytes) -> bool:
    return bool(_START.match(text.ascii_start(head)))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    for number, lines in text.entries(source, options, lambda line: line.startswith("PT ")):
        yield source.row(number, _record, lines, source, options)


def _record(lines: text.Entry, source: Source, options: ReadOptions) -> Record:
    import rispy
    from rispy.config import WOK_TAG_KEY_MAPPING

    found = tagged(text.sound(lines), rispy.WokParser())
    values = {tag: "\n".join(own).replace("\n", "; " if tag in _A_LINE_EACH else " ") for tag, own in found.items()}
    fields = _fields(values)
    others = {WOK_TAG_KEY_MAPPING.get(tag, tag): value for tag, value in values.items()}
    return record_of(fields, others, [], source, options)


def _fields(values: dict[str, str]) -> dict[str, Any]:
    """Takes them out of `values`. The authors' keywords stand in for topics only where there are no categories."""

    def items(tag: str) -> list[str]:
        return [item.strip() for item in values.pop(tag, "").split(";") if item.strip()]

    topics, accession = items("WC") or items("DE"), values.pop("UT", "")
    return filled(
        {
            "id": accession,
            "id_source": accession and SOURCE,
            "title": values.pop("TI", ""),
            "authors": items("AF") or items("AU"),
            "contributors": in_role("editor", items("BE")),
            "abstract": values.pop("AB", ""),
            "subjects": topics,
            "author_keywords": items("DE"),
            "date": values.pop("PY", ""),
            "publisher": values.pop("PU", ""),
            "identifiers": [values.pop(tag) for tag in ("DI", "BN", "SN", "EI") if tag in values],
            "language": values.pop("LA", ""),
            "type": values.pop("DT", "") or type_for(values.pop("PT", "")),
        }
    )
