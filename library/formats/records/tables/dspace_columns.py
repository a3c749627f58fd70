"""DSpace's CSV: a column for each field and language, with || between values and :: before an authority."""

import re
from collections.abc import Mapping, Sequence

from library.formats.record import InLanguage
from library.formats.records.columns import IGNORE, fields_for, holds_topics, language_of
from library.formats.records.dublin_core import is_main_subject
from library.formats.records.source import ReadOptions
from library.formats.records.values import bilingual
from library.formats.records.values.fields import Entry
from library.formats.records.values.further_fields import type_for
from library.formats.records.values.languages import first_language
from library.formats.records.values.lists import split

_HEADING = re.compile(r"(?:dc|dcterms|thesis)\.(\w+)(?:\.([\w-]+))?(?:\[[^\]]*\])?", re.IGNORECASE)
_AUTHORITY = re.compile(r"::(?!\s).*::-?\d+$|::[0-9a-f]{8}-[0-9a-f-]{27}$")
_NEW_ITEM = "+"  # in place of the id that DSpace has yet to give


def matches(headings: Sequence[str]) -> bool:
    return any((found := _HEADING.fullmatch(heading)) and found[1].lower() == "title" for heading in headings)


def fields(headings: Sequence[str], options: ReadOptions) -> Mapping[str, str | None]:
    """A field's columns in all languages are that field."""
    bare = {heading: heading.partition("[")[0] for heading in headings}
    distinct = list(dict.fromkeys(bare.values()))
    usual = dict(zip(distinct, fields_for(distinct, {}, options.scheme_headings), strict=True))
    known = {}
    for heading in headings:
        if found := _HEADING.fullmatch(heading):
            element, qualifier = found[1].lower(), (found[2] or "").lower()
            known[heading] = usual[bare[heading]]
            if not known[heading] and element == "subject" and is_main_subject(qualifier, options.mappings):
                known[heading] = "topics"
            elif not known[heading] and element in ("creator", "contributor") and qualifier in ("", "author"):
                known[heading] = "authors"
    return known


def entries(row: list[Entry]) -> list[Entry]:
    values = [(heading, _values(cell), field) for heading, cell, field in row if _HEADING.fullmatch(heading)]
    result = [
        entry for entry in row if not _HEADING.fullmatch(entry[0]) and (entry[2], entry[1].strip()) != ("id", _NEW_ITEM)
    ]

    def tagged(wanted: str) -> list[InLanguage]:
        return [
            {"language": _language(heading), "text": text}
            for heading, own, field in values
            if field == wanted
            for text in own
        ]

    languages = [one["text"] for one in tagged("language")]
    language = first_language(languages)
    chosen, own_language = bilingual.by_language(language, tagged("title"), tagged("abstract"))
    result += [(name, value, name) for name, value in chosen.items() if value]
    if language:
        result.append(("language", "|".join(one for one in languages if first_language([one])), "language"))
    foreign = bilingual.foreign([one["language"] for one in tagged("topics")], own_language)
    met = set()
    for heading, own, field in values:
        if field in ("title", "abstract", "language", IGNORE) or not own:
            continue
        if field == "type" and len(own) == 1:
            own = [type_for(own[0])]
        if field == "topics" and _language(heading) in foreign:
            field = "author_keywords"
        if field in ("date", "type") and (field in met or len(own) > 1):  # a record has one; the rest is metadata
            result += [] if field in met else [(heading, own[0], field)]
            result.append((heading, "||".join(own), None))
        elif len(own) == 1 and field != "other_titles":
            result.append((heading, own[0], field))  # to be parted as in any other list
        elif holds_topics(field) or field == "author_keywords":
            result.append((heading, [term for value in own for term in split(value, "topics")], field))
        else:
            result.append((heading, own if field else "||".join(own), field))
        met.add(field)
    return result


def _values(cell: str) -> list[str]:
    return [value for part in cell.split("||") if (value := _AUTHORITY.sub("", part.strip()).strip())]


def _language(heading: str) -> str:
    return first_language([language_of(heading)])
