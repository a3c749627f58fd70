"""A topic's URI, notation and other names. An export puts them beside `topics`, which holds plain names."""

import re
from dataclasses import replace
from typing import Any

from classifier.languages import normal_form
from library.formats.record import FormatError, Record, Subject


def topic_details(record: Record) -> dict[str, Any]:
    details = {}
    for topic in record.topics:
        parts: dict[str, Any] = {"uri": topic.uri, "notation": topic.notation, "names": dict(topic.translations)}
        parts |= {"by_model": record.label_source == "model"}
        if any(parts.values()):
            details[topic.name] = {part: value for part, value in parts.items() if value}
    return details


def with_details(topics: list[Subject], details: Any) -> list[Subject]:
    """Details go by name, so they do not follow a topic that somebody has rewritten in a spreadsheet."""
    if not isinstance(details, dict):
        raise _malformed()
    return [_detailed(topic, details[topic.name]) if topic.name in details else topic for topic in topics]


def was_corrected(topics: list[Subject], details: dict[str, Any]) -> bool:
    """Whether somebody has changed, in the exported file, the topics that a model gave."""
    guessed = [name for name, parts in details.items() if isinstance(parts, dict) and parts.get("by_model")]
    return bool(guessed) and set(map(_plain, guessed)) != {_plain(topic.name) for topic in topics}


def _plain(name: str) -> str:
    """A name without what saving a spreadsheet may change: spaces, case, the form of accents, the 0 of 004."""
    return normal_form(name).replace(" ", "").lstrip("0")


def _detailed(topic: Subject, parts: Any) -> Subject:
    match {"uri": "", "notation": "", "names": {}} | parts if isinstance(parts, dict) else None:
        case {"uri": str(uri), "notation": str(notation), "names": dict(names)} if all(
            re.fullmatch("[a-z]{0,3}", code) and isinstance(path, str) for code, path in names.items()
        ):
            return replace(topic, uri=uri, notation=notation, translations=tuple(names.items()))
    raise _malformed()


def _malformed() -> FormatError:
    return FormatError("“topic_details” is not as an export wrote it. Empty it, and import the record again.")
