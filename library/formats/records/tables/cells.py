"""Which cells of a table are lists of topics, and a record as a row of cells."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import orjson

from classifier.languages import normal_form
from library.formats.record import FURTHER_FIELDS, Record
from library.formats.records.columns import SCHEME, fields_for
from library.formats.records.values import further_fields
from library.formats.records.values.fields import scheme_extras
from library.formats.records.values.lists import SEPARATOR, split
from library.formats.records.values.topic_details import topic_details

CONTINUED = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)

_TEXT_COLUMNS = ("title", "text", "language", "label_source", "date", "publisher", "abstract", "rights")
_HEADINGS = (
    *("id", "title", "text", "topics", "language", "label_source", "authors", "date", "publisher"),
    *("identifiers", "abstract", "rights", "original_file_name", "id_source", "classmark_id"),
    *("classmark_check", "topic_details", "marc", "metadata", "unknown_headings", *FURTHER_FIELDS),
    *("librarian_keywords", "access", "embargo_until"),
)
_MOST_METADATA_COLUMNS = 200


def has_bare_comma(cell: str) -> bool:
    return "," in cell and not SEPARATOR.search(cell) and not cell.lstrip().startswith("[")


def comma_lists(cells: Collection[str], known_topics: Iterable[str]) -> set[str]:
    """Which of a topic column's distinct cells are lists ("Sport, Health"), not names ("Law, Roman").

    A cell is a list if each of its parts is a topic elsewhere, in the column or in the library. Where that
    holds for most cells with a comma, the column separates by commas, and the others are lists too.
    """
    known = {normal_form(name) for name in known_topics}
    doubtful = [cell for cell in cells if has_bare_comma(cell) and normal_form(cell) not in known]
    parts = {cell: {normal_form(part) for part in split(cell, "topics", ",")} for cell in doubtful}
    plain = (part for cell in cells if cell not in parts for part in split(cell, "topics"))
    alone = known | {normal_form(part) for part in plain if isinstance(part, str)}
    lists = {cell for cell in doubtful if parts[cell] <= alone}
    if any(SEPARATOR.search(cell) for cell in cells):
        return lists  # the column has another separator
    uses = Counter(part for distinct in set(map(frozenset, parts.values())) for part in distinct)
    for cell in doubtful:
        # "Art, Turkish", "Art, Roman", "Law, Turkish" and "Law, Roman" share parts, but none stands alone.
        shared = parts[cell] & alone and all(part in alone or uses[part] > 1 for part in parts[cell])
        if shared or re.search(r"[^\W\d],[^\W\d]", cell):  # names have a space after their comma
            lists.add(cell)
    return set(doubtful) if 2 * len(lists) > len(doubtful) else lists


def table_of(records: Iterable[Record]) -> Iterator[list[str]]:
    """The headings, then a row for each record.

    Each scheme gets a column, since an export's records name them all, even those in which they have no topics.
    Plain metadata of the first records gets columns of its own. The rest shares one column, as JSON.
    """
    records = iter(records)
    first = list(islice(records, 1000))
    keys = dict.fromkeys(key for record in first for key, value in record.metadata.items() if _plain(value))
    own = [key for key in keys if _can_head_a_column(key)][:_MOST_METADATA_COLUMNS]
    slugs = dict.fromkeys(slug for record in first for slug in record.schemes)
    headings = list(_HEADINGS)
    headings[headings.index("language") : headings.index("language")] = [SCHEME + slug for slug in slugs]
    headings += ["scheme_sources", "scheme_details"] if slugs else []
    yield [*headings, *own]
    for record in chain(first, records):
        spread: dict[str, Any] = {key: value for key in own if _plain(value := record.metadata.get(key))}
        rest = {key: value for key, value in record.metadata.items() if key not in spread}
        details = topic_details(record)
        row = {
            **{field: getattr(record, field) for field in _TEXT_COLUMNS},
            **{field: further_fields.as_cell(field, getattr(record, field)) for field in FURTHER_FIELDS},
            "id": record.id or "",
            "access": record.access,
            "embargo_until": record.embargo_until,
            "id_source": record.source,
            "marc": record.marc,
            "original_file_name": record.filename,
            "classmark_id": str(record.held_as or ""),
            "classmark_check": record.held_check,
            "topics": _joined([topic.name for topic in record.topics], "topics"),
            "authors": _joined(record.authors, "authors"),
            "identifiers": _joined(record.identifiers, "identifiers"),
            "librarian_keywords": _joined(record.librarian_keywords, "librarian_keywords"),
            "topic_details": orjson.dumps(details).decode() if details else "",
            "metadata": orjson.dumps(rest).decode() if rest else "",
        }
        row |= {SCHEME + slug: _joined([one.name for one in record.schemes.get(slug, ())], "topics") for slug in slugs}
        row |= {name: orjson.dumps(by_slug).decode() for name, by_slug in scheme_extras(record).items()}
        yield [*(row.get(heading, "") for heading in headings), *(spread.get(key, "") for key in own)]


def _plain(value: Any) -> bool:
    return isinstance(value, str) and value != "" and value == value.strip()


def _can_head_a_column(key: str) -> bool:
    tidy = key != "" and key == " ".join(key.split()) and key.isprintable() and len(key) <= 100
    return tidy and not CONTINUED.fullmatch(key) and fields_for([key], {}) == (None,)


def _joined(values: list[str], field: str) -> str:
    cell = "; ".join(values)
    if field == "topics" and has_bare_comma(cell):
        cell += ";"  # says that the comma belongs to the name
    return cell if split(cell, field) == values else orjson.dumps(values).decode()
