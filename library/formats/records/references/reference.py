"""What the formats of reference managers share."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from classifier.languages import normal_form
from library.formats.record import Contributor, Record
from library.formats.records.columns import fold
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.fields import record_from
from library.formats.records.values.languages import first_language

_STYLE = re.compile(r"</?(?:i|b|em|strong|su[bp]|inf|scp|span)(?: (?:class|style)=[^<>]*)?>")
_ELSEWHERE = re.compile(r"[/\\~]|[A-Za-z][\w+.-]*\\?:")  # an address, or a path on its owner's computer


def record_of(
    fields: dict[str, Any], others: dict[str, Any], files: list[str], source: Source, options: ReadOptions
) -> Record:
    """`fields` go by a record's own names, and `others` are metadata. The first of `files` that came is its file."""
    came = [found for path in files if (found := next(filter(source.folder.has, (path, unquote(path))), ""))]
    came.sort(key=lambda path: not path.lower().endswith(".pdf"))  # rather than the snapshot of its web page
    stated = fields.pop("language", "")
    language = first_language(re.split("[,;/]| and ", stated))
    others |= {"files": files if len(files) > len(came[:1]) else [], "stated_language": "" if language else stated}
    fields |= {"language": language, "file": next(iter(came), ""), "metadata": filled(others)}
    fields |= {name: without_styles(fields[name]) for name in ("title", "abstract") if name in fields}
    record = record_from(filled(fields), options, source.beside)
    if not came and (missing := [path for path in files if not _ELSEWHERE.match(path)]):
        record.warnings.append(
            f"The file “{missing[0][:200]}” did not come with this record. "
            "To have it, import the list and its files in one folder or ZIP file."
        )
    return record


def within_known_topics(record: Record, options: ReadOptions) -> Record:
    """Free keywords would swamp a library that has topics of its own, so there they only choose among those."""
    if options.known_topics and "subjects" not in map(fold, options.columns):
        known = _normal_forms(options.known_topics)
        others = [topic.name for topic in record.topics if normal_form(topic.name) not in known]
        record.topics = [topic for topic in record.topics if topic.name not in others]
        record.author_keywords = list(dict.fromkeys([*record.author_keywords, *others]))
    return record


@lru_cache(maxsize=1)
def _normal_forms(names: frozenset[str]) -> frozenset[str]:
    return frozenset(map(normal_form, names))


def without_styles(text: str) -> str:
    """Reference managers keep italics and raised letters as tags."""
    return _STYLE.sub("", text)


def filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def in_role(role: str, names: Iterable[str]) -> list[Contributor]:
    return [{"name": name, "role": role} for name in names if name]


def terms_in(lists: Iterable[str]) -> list[str]:
    """Keywords are parted by semicolons or, failing those, by commas."""
    terms = (term.strip() for one in lists for term in one.split(";" if ";" in one else ","))
    return list(dict.fromkeys(filter(None, terms)))
