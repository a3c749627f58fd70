"""A topic's URI, notation and other names. An export puts them beside `topics`, which holds plain names."""

import re
from dataclasses import replace
from typing import Any

from library.formats.record import FormatError, Subject


def topic_details(topics: list[Subject]) -> dict[str, Any]:
    details = {}
    for topic in topics:
        parts = {"uri": topic.uri, "notation": topic.notation, "names": dict(topic.translations)}
        if any(parts.values()):
            details[topic.name] = {part: value for part, value in parts.items() if value}
    return details


def with_details(topics: list[Subject], details: Any) -> list[Subject]:
    """Details go by name, so they do not follow a topic that somebody has rewritten in a spreadsheet."""
    if not isinstance(details, dict):
        raise _malformed()
    return [_detailed(topic, details[topic.name]) if topic.name in details else topic for topic in topics]


def _detailed(topic: Subject, parts: Any) -> Subject:
    match {"uri": "", "notation": "", "names": {}} | parts if isinstance(parts, dict) else None:
        case {"uri": str(uri), "notation": str(notation), "names": dict(names)} if all(
            re.fullmatch("[a-z]{0,3}", code) and isinstance(path, str) for code, path in names.items()
        ):
            return replace(topic, uri=uri, notation=notation, translations=tuple(names.items()))
    raise _malformed()


def _malformed() -> FormatError:
    return FormatError("“topic_details” is not as an export wrote it. Empty it, and import the record again.")
