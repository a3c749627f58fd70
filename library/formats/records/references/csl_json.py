"""CSL JSON, which Zotero and Pandoc write. Its names and dates are objects."""

from typing import Any

from library.formats.records.references.reference import in_role, terms_in, without_styles
from library.formats.records.values.further_fields import type_for


def plain(item: Any) -> Any:
    """An item of CSL JSON in the form of any other record. Anything else stays as it is."""
    if not (isinstance(item, dict) and _is_csl(item)):
        return item
    record = dict(item)
    if isinstance(issued := item.get("issued"), dict):
        parts = issued.get("date-parts")
        first = parts[0] if isinstance(parts, list) and parts and isinstance(parts[0], list) else []
        record["issued"] = "-".join(map(str, filter(None, first))) or issued.get("raw") or issued.get("literal")
    if isinstance(item.get("title"), str):
        record["title"] = without_styles(item["title"])
    record["author"] = _names(record.get("author"))
    record["contributors"] = [
        one for role in ("editor", "translator") for one in in_role(role, _names(record.pop(role, [])))
    ]
    if isinstance(record.get("type"), str):
        record["type"] = type_for(record["type"])
    if isinstance(record.get("keyword"), str):
        record["subjects"] = terms_in([record.pop("keyword")])
    return record


def _is_csl(item: dict[str, Any]) -> bool:
    """An undated item is known by its authors, if it has the id and type that CSL asks for."""
    issued, authors = item.get("issued"), item.get("author")
    if isinstance(issued, dict):
        return bool(issued.keys() & {"date-parts", "raw", "literal"})
    has_names = isinstance(authors, list) and any(
        isinstance(one, dict) and one.keys() & {"family", "literal"} for one in authors
    )
    return has_names and {"id", "type"} <= item.keys()


def _names(people: Any) -> list[str]:
    return [_name(one) if isinstance(one, dict) else str(one) for one in people] if isinstance(people, list) else []


def _name(person: dict[str, Any]) -> str:
    family = " ".join(str(person[part]) for part in ("non-dropping-particle", "family") if person.get(part))
    parts = (person.get("literal") or person.get("name") or family, person.get("given"), person.get("suffix"))
    return ", ".join(map(str, filter(None, parts)))
