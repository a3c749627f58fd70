"""CSL JSON, which Zotero and Pandoc write. Its names and dates are objects."""

from typing import Any

from library.formats.records.references.reference import in_role, terms_in
from library.formats.records.values.further_fields import type_for


def plain(item: Any) -> Any:
    """An item of CSL JSON in the form of any other record. Anything else stays as it is."""
    issued = item.get("issued") if isinstance(item, dict) else None
    if not (isinstance(issued, dict) and issued.keys() & {"date-parts", "raw", "literal"}):
        return item
    record = dict(item)
    parts = issued.get("date-parts")
    first = parts[0] if isinstance(parts, list) and parts and isinstance(parts[0], list) else []
    record["issued"] = "-".join(map(str, filter(None, first))) or issued.get("raw") or issued.get("literal")
    record["author"] = _names(record.get("author"))
    record["contributors"] = [
        one for role in ("editor", "translator") for one in in_role(role, _names(record.pop(role, [])))
    ]
    if isinstance(record.get("type"), str):
        record["type"] = type_for(record["type"])
    if isinstance(record.get("keyword"), str):
        record["subjects"] = terms_in([record.pop("keyword")])
    return record


def _names(people: Any) -> list[str]:
    return [_name(one) if isinstance(one, dict) else str(one) for one in people] if isinstance(people, list) else []


def _name(person: dict[str, Any]) -> str:
    family = " ".join(str(person[part]) for part in ("non-dropping-particle", "family") if person.get(part))
    parts = (person.get("literal") or person.get("name") or family, person.get("given"), person.get("suffix"))
    return ", ".join(map(str, filter(None, parts)))
