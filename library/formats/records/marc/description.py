"""What a MARC record's fields say of its document, apart from its id and subjects."""

import re
from collections import defaultdict
from typing import Any

import pymarc

from library.formats.records.dates import YEAR, typed_date
from library.formats.records.languages import first_language
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import is_punctuated

_AUTHORS = {"100": "abc", "110": "ab", "111": "a", "700": "abc", "710": "ab", "711": "a"}

Fields = defaultdict[str, list[pymarc.Field]]


def description_of(marc: pymarc.Record) -> dict[str, Any]:
    """By the names of a Record's fields."""
    fields: Fields = defaultdict(list)
    for field in marc.fields:
        fields[field.tag].append(field)
    clean = unpunctuated if is_punctuated(marc) else tidy
    fixed = _control(fields, "008")
    imprints = [field for field in fields["264"] if field.indicator2 == "1"] + fields["260"]
    return {
        "title": clean(_title(fields)),
        "text": "\n\n".join(_joined(fields["505"], "at")),
        "abstract": "\n\n".join(_joined(fields["520"], "ab")),
        "authors": list(dict.fromkeys(map(clean, _authors(fields)))),
        "publisher": clean(next(iter(_values(imprints, "b")), "")),
        "identifiers": _identifiers(fields),
        "rights": "\n".join(_joined(fields["540"], "af")),
        "date": _date(fixed, _values(imprints, "c")),
        "language": first_language([fixed[35:38], *(code[:3] for code in _values(fields["041"], "a"))]),
    }


def _date(fixed: str, printed: list[str]) -> str:
    """The year of 008 or else of the imprint, with the month and day where either gives them."""
    year = YEAR.fullmatch(fixed[7:11]) or YEAR.search(" ".join(printed))
    coded = re.fullmatch(r"e(\d{4})(\d\d)(\d\d)?\D*", fixed[6:15])  # 008's "detailed date"
    written = ["-".join(filter(None, coded.groups()))] if coded else []
    # In an imprint, 2011-12 is two years.
    written += [text for text in map(unpunctuated, printed) if not re.fullmatch(r"\d{4}[-/]\d\d?", text)]
    days = (day for text in written if (day := typed_date(text)) and day.startswith(year[0] if year else ""))
    return next(days, year[0] if year else "")


def _control(fields: Fields, tag: str) -> str:
    return (fields[tag][0].data or "") if fields[tag] else ""


def _values(fields: list[pymarc.Field], codes: str) -> list[str]:
    return [value for field in fields for value in field.get_subfields(*codes)]


def _joined(fields: list[pymarc.Field], codes: str) -> list[str]:
    return [text for field in fields if (text := tidy(" ".join(field.get_subfields(*codes))))]


def _title(fields: Fields) -> str:
    title = ""
    for code, value in fields["245"][0].subfields if fields["245"] else ():
        if code in "abknp" and (value := value.strip()):
            # The colon before a subtitle is omitted, or went with a skipped $h such as "[sound recording] :".
            unmarked = title and code == "b" and title[-1] not in ":;=.,/" and value[0] not in ":;="
            title += f" : {value}" if unmarked else f" {value}"
    return title


def _authors(fields: Fields) -> list[str]:
    # A name with a title ($t) is the author of a related work, not of this one.
    return [
        " ".join(field.get_subfields(*codes))
        for tag, codes in _AUTHORS.items()
        for field in fields[tag]
        if tag < "700" or "t" not in field
    ]


def _identifiers(fields: Fields) -> list[str]:
    # An ISBN may be followed by a note such as "(pbk.)".
    numbers = [number.partition("(")[0].strip(" :;.") for number in _values(fields["020"] + fields["022"], "a")]
    return list(dict.fromkeys([*numbers, *_values(fields["024"], "a"), *_values(fields["856"], "u")]))
