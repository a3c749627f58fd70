"""What a MARC record's fields say of its document, apart from its id and subjects."""

import re
from collections.abc import Iterable
from typing import Any

import pymarc

from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import is_punctuated
from library.formats.records.values.dates import YEAR, typed_date
from library.formats.records.values.languages import first_language

# The subfields that are read.
TITLE = "abknp"
IDENTIFIERS = {"020": "a", "022": "a", "024": "a", "856": "u"}
_AUTHORS = {"100": "abc", "110": "ab", "111": "a", "700": "abc", "710": "ab", "711": "a"}
_ONLY_YEARS = re.compile(r"\W*c?[12]\d{3}(?:[-/]\d\d?)?\W*")  # in an imprint, 2011-12 is two years
_NOTES = {"505": "at", "520": "ab", "540": "af"}


def description_of(marc: pymarc.Record) -> dict[str, Any]:
    """By the names of a Record's fields."""
    published = imprints(marc)
    notes: dict[str, list[str]] = {tag: [] for tag in _NOTES}
    for field in marc.get_fields(*_NOTES):
        notes[field.tag] += filter(None, [note_in(field)])
    return {
        "title": _clean(_title(marc), marc),
        "text": "\n\n".join(notes["505"]),
        "abstract": "\n\n".join(notes["520"]),
        "authors": list(dict.fromkeys(author_in(field, marc) for field in author_fields(marc))),
        "publisher": _clean(next(iter(_values(published, "b")), ""), marc),
        "identifiers": _identifiers(marc),
        "rights": "\n".join(notes["540"]),
        "date": _date(_fixed(marc), _values(published, "c")),
        "language": language_of(marc),
    }


def language_of(marc: pymarc.Record) -> str:
    return first_language([_fixed(marc)[35:38]]) or first_language(
        code[:3] for code in _values(marc.get_fields("041"), "a")
    )


def imprints(marc: pymarc.Record) -> list[pymarc.Field]:
    return [field for field in marc.get_fields("264") if field.indicator2 == "1"] + marc.get_fields("260")


def author_fields(marc: pymarc.Record) -> list[pymarc.Field]:
    # A name with a title ($t) is the author of a related work, not of this one.
    return [field for field in _by_tag(marc, _AUTHORS) if field.tag < "700" or "t" not in field]


def author_in(field: pymarc.Field, marc: pymarc.Record) -> str:
    return _clean(" ".join(field.get_subfields(*_AUTHORS[field.tag])), marc)


def note_in(field: pymarc.Field) -> str:
    return tidy(" ".join(field.get_subfields(*_NOTES[field.tag])))


def identifier_in(tag: str, written: str) -> str:
    # An ISBN may be followed by a note such as "(pbk.)".
    return written.partition("(")[0].strip(" :;.") if tag in ("020", "022") else written


def _date(fixed: str, printed: list[str]) -> str:
    """The year of 008 or else of the imprint, with the month and day where either gives them."""
    year = YEAR.fullmatch(fixed[7:11]) or YEAR.search(" ".join(printed))
    coded = re.fullmatch(r"e(\d{4})(\d\d)(\d\d)?\D*", fixed[6:15])  # 008's "detailed date"
    written = ["-".join(filter(None, coded.groups()))] if coded else []
    written += [unpunctuated(text) for text in printed if not _ONLY_YEARS.fullmatch(text)]
    days = (day for text in written if (day := typed_date(text)) and day.startswith(year[0] if year else ""))
    return next(days, year[0] if year else "")


def _fixed(marc: pymarc.Record) -> str:
    return next((field.data or "" for field in marc.fields if field.tag == "008"), "")


def _clean(text: str, marc: pymarc.Record) -> str:
    return unpunctuated(text) if is_punctuated(marc) else tidy(text)


def _by_tag(marc: pymarc.Record, tags: Iterable[str]) -> list[pymarc.Field]:
    return sorted(marc.get_fields(*tags), key=lambda field: field.tag)


def _values(fields: list[pymarc.Field], codes: str) -> list[str]:
    return [value for field in fields for value in field.get_subfields(*codes)]


def _title(marc: pymarc.Record) -> str:
    title = ""
    for code, value in marc["245"].subfields if "245" in marc else ():
        if code in TITLE and (value := value.strip()):
            # The colon before a subtitle is omitted, or went with a skipped $h such as "[sound recording] :".
            unmarked = title and code == "b" and title[-1] not in ":;=.,/" and value[0] not in ":;="
            title += f" : {value}" if unmarked else f" {value}"
    return title


def _identifiers(marc: pymarc.Record) -> list[str]:
    found = (
        identifier_in(field.tag, written)
        for field in _by_tag(marc, IDENTIFIERS)
        for written in field.get_subfields(IDENTIFIERS[field.tag])
    )
    return list(dict.fromkeys(found))
