"""RIS, as Zotero, EndNote, Mendeley and the citation databases write it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from library.formats.record import ADVISER, INSTITUTION, Record, Row
from library.formats.records import text
from library.formats.records.references.reference import in_role, record_of, within_known_topics
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.dates import YEAR
from library.formats.records.values.further_fields import type_for

_START = re.compile(r"\s*TY\s{1,2}[-–]\s")
# Some databases put a few lines about themselves first.
_FIRST_RECORD = re.compile(rb"(?:[^\r\n]{0,200}+[\r\n]++){0,8}?TY {1,2}- [A-Za-z]+ *[\r\n]+[A-Z][A-Z0-9] {1,2}-")
_LOOSE_TAG = re.compile(r"^\s*([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)")  # as web pages and word processors leave it
_COLLECTIVE = ("BOOK", "EBOOK", "EDBOOK")


def matches(name: str, head: bytes) -> bool:
    return (name.endswith(".ris") and not head.startswith(b"%PDF")) or bool(_FIRST_RECORD.match(text.ascii_start(head)))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    for number, lines in text.entries(source, options, _START.match):
        yield source.row(number, _record, lines, source, options)


def tagged(lines: list[str], parser: Any) -> dict[str, list[str]]:
    """Each tag's values, with a line break where one goes on in a further line.

    rispy's own loop drops a record that lacks its end, and the repeats of most tags.
    """
    values: defaultdict[str, list[str]] = defaultdict(list)
    last = ""
    for line in filter(str.strip, lines):
        tag, content = parser.parse_line(line)
        if tag == parser.END_TAG:
            break
        if tag:
            values[last := tag].append(content)
        else:
            values[last][-1] += f"\n{content}"
    return values


def _record(lines: text.Entry, source: Source, options: ReadOptions) -> Record:
    import rispy

    lines = [_LOOSE_TAG.sub(r"\1  - ", line) for line in text.sound(lines)]
    values = tagged(lines, rispy.RisParser())

    def texts(*tags: str) -> list[str]:
        return list(dict.fromkeys(" ".join(one.split()) for tag in tags for one in values.pop(tag, ()) if one.strip()))

    def items(*tags: str) -> list[str]:
        """EndNote gives further keywords and addresses a line each, with no tag."""
        return [item.strip() for tag in tags for one in values.pop(tag, ()) for item in one.split("\n") if item.strip()]

    code = "".join(texts("TY")).upper()
    title, *other_titles = texts("TI", "T1") or texts("BT", "CT") or [""]
    publisher = "; ".join(texts("PB"))
    # The secondary and tertiary authors are other people in each type of record.
    editors = ("ED", "A3" if code in _COLLECTIVE else "A2") if code != "THES" else ()
    fields = {
        "title": title,
        "other_titles": [*other_titles, *texts("TT")],
        "authors": [name for line in items("AU", "A1") for name in line.split(" , ")],
        "contributors": [
            *in_role("editor", items(*editors)),
            *in_role("translator", items("A4") if code in (*_COLLECTIVE, "CHAP", "JOUR") else ()),
            *in_role(ADVISER, items("A3", "A2") if code == "THES" else ()),
            *in_role(INSTITUTION, [publisher] if code == "THES" else ()),
        ],
        "date": _date(texts("PY", "Y1"), texts("DA")),
        "publisher": publisher,
        "abstract": "\n\n".join(texts("AB") or texts("N2")),
        "subjects": _keywords(items("KW")),
        "identifiers": [*texts("DO"), *_standard_numbers(items("SN")), *items("UR")],
        "language": "; ".join(texts("LA")),
        "type": type_for(code) if type_for(code) != code else rispy.TYPE_OF_REFERENCE_MAPPING.get(code, code).lower(),
    }
    files = items("L1")
    others = {rispy.TAG_KEY_MAPPING.get(tag, tag): "; ".join(texts(tag)) for tag in list(values)}
    return within_known_topics(record_of(fields, others, files, source, options), options)


def _keywords(lines: list[str]) -> list[str]:
    """Some journals' sites put them all in one line. A single comma may belong to a heading, as in "Law, Roman"."""
    separator = "," if len(lines) == 1 and lines[0].count(",") > 1 and ";" not in lines[0] else ";"
    return [term for line in lines for term in line.split(separator)]


def _date(years: list[str], days: list[str]) -> str:
    """RIS writes 2011/04/05/other, with any part empty. EndNote has the year alone, and "Apr 5" as the date."""
    dates = []
    for written in (*days, *years):
        if found := re.match(r"(\d{4})(?:/(\d{0,2})(?:/(\d{0,2}))?|$)", written):
            dates.append("-".join(part for part in found.groups() if part and int(part)))
    year = YEAR.search(" ".join(years))
    # DA may also be the day on which the database was asked.
    return max((day for day in dates if not year or day.startswith(year[0])), key=len, default="".join(years[:1]))


def _standard_numbers(lines: list[str]) -> list[str]:
    """Without remarks such as (Print)."""
    return [number for line in lines for number in re.findall(r"\d[\d-]{6,}[\dXx]", line) or [line]]
