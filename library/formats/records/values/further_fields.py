"""A record's type, contributors, other titles and abstracts, and keywords, as JSON and tables give them."""

import re
from collections.abc import Mapping
from typing import Any

import orjson

from library.formats.record import Contributor, InLanguage, as_text
from library.formats.records.columns import fold, language_of
from library.formats.records.values.languages import first_language
from library.formats.records.values.lists import SEPARATOR, listed, split
from library.formats.records.values.roles import known_role, role_in

_WITH_ROLE = re.compile(r"(.*\S) \(([^()]+)\)", re.DOTALL)
_WITH_LANGUAGE = re.compile(r"\[([a-z]{2,3})\] (.+)", re.DOTALL)
# As Zotero, OpenAIRE, Web of Science, RIS and BibTeX write them.
_TYPE_CODES = {
    "article": "journalArticle magazineArticle newspaperArticle article-journal J JOUR EJOUR MGZN NEWS",
    "book": "B BOOK EBOOK EDBOOK mvbook",
    "chapter": "bookSection bookPart CHAP ECHAP inbook incollection",
    "conference paper": "conferencePaper conferenceObject paper-conference C CONF CPAPER inproceedings",
    "report": "RPRT techreport",
    "thesis": "THES",
    "bachelor's thesis": "bachelorThesis",
    "master's thesis": "masterThesis mastersthesis mathesis",
    "doctoral thesis": "doctoralThesis phdthesis",
}
_TYPES = {code: name for name, codes in _TYPE_CODES.items() for code in codes.split()}


def type_for(code: str) -> str:
    """The library's name for a type that another system has a code for. Any other stays as it is."""
    return _TYPES.get(code, code)


def value_of(field: str, heading: str, given: Any) -> Any:
    """What a column or key gives its field, or None if it holds something else, which stays metadata."""
    items = _items(field, given)
    if field == "type":
        return "".join(items).strip() if len(items) < 2 and all(isinstance(item, str) for item in items) else None
    values = [_READERS[field](item, heading) for item in items if item is not None and item != ""]
    return None if None in values else [value for value in values if as_text(value)]


def as_cell(field: str, value: Any) -> str:
    """In words where that reads back the same, and otherwise as JSON."""
    if field == "type" or not value:
        return value or ""
    return words if value_of(field, field, words := as_text(value)) == value else orjson.dumps(value).decode()


def _items(field: str, given: Any) -> list[Any]:
    if not isinstance(given, str) or field == "type":
        return given if isinstance(given, list) else [] if given is None else [given]
    if field in ("other_titles", "other_abstracts"):
        return [given] if (values := listed(given.strip())) is None else values
    return split(given, field, "," if field == "author_keywords" and not SEPARATOR.search(given) else "")


def _parts(item: Any, main: str, detail: str) -> tuple[str, str] | None:
    if isinstance(item, Mapping) and main in item and item.keys() <= {main, detail}:
        parts = item[main], item.get(detail) or ""
        if all(isinstance(part, str) for part in parts):
            return parts[0].strip(), parts[1].strip()
    return None


def _contributor(item: Any, heading: str) -> Contributor | None:
    if not isinstance(item, str):
        parts = _parts(item, "name", "role")
        return {"name": parts[0], "role": role_in(parts[1])} if parts and parts[0] else None
    # Brackets may also hold the rest of a name: "Smith, J. (John)".
    if (found := _WITH_ROLE.fullmatch(item.strip())) and (role := known_role(found[2])):
        return {"name": found[1], "role": role}
    return {"name": item.strip(), "role": known_role(fold(heading).removeprefix("contributor")) or ""}


def _in_language(item: Any, heading: str) -> InLanguage | None:
    if not isinstance(item, str):
        parts = _parts(item, "text", "language")
        return {"language": first_language([parts[1]]), "text": parts[0]} if parts and parts[0] else None
    if found := _WITH_LANGUAGE.fullmatch(item.strip()):
        return {"language": first_language([found[1]]), "text": found[2]}
    return {"language": first_language([language_of(heading)]), "text": item.strip()}


def _keyword(item: Any, heading: str) -> str | None:
    return item.strip() if isinstance(item, str) else None


_READERS = {
    "contributors": _contributor,
    "other_titles": _in_language,
    "other_abstracts": _in_language,
    "author_keywords": _keyword,
}
