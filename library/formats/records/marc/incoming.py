"""A MARC record as a Record."""

from collections import defaultdict

import pymarc

from library.formats.record import FormatError, Record
from library.formats.records.dates import YEAR
from library.formats.records.fields import record_from
from library.formats.records.languages import first_language
from library.formats.records.marc import kept
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import is_punctuated, subjects_of
from library.formats.records.source import ReadOptions
from library.formats.records.titles import marked

_OTHER_KINDS = {"z": "an authority", "w": "a classification", **dict.fromkeys("uvxy", "a holdings")}
_AUTHORS = {"100": "abc", "110": "ab", "111": "a", "700": "abc", "710": "ab", "711": "a"}

Fields = defaultdict[str, list[pymarc.Field]]


def record_of(marc: pymarc.Record, options: ReadOptions, fallback_id: str = "") -> Record:
    if kind := _OTHER_KINDS.get(marc.leader[6]):
        raise FormatError(f"This is {kind} record, which describes no document. Export bibliographic records.")
    fields: Fields = defaultdict(list)
    for field in marc.fields:
        fields[field.tag].append(field)
    clean = unpunctuated if is_punctuated(marc) else tidy
    title = clean(_title(fields))
    summaries = _joined(fields["520"], "ab")
    text = "\n\n".join(_joined(fields["505"], "at"))
    if not (title or summaries or text):
        raise FormatError(
            "The record has no title (245), summary (520) or contents (505). Add one, or, if it is UNIMARC, "
            "convert it to MARC 21."
        )
    fixed = _control(fields, "008")
    imprints = [field for field in fields["264"] if field.indicator2 == "1"] + fields["260"]
    year = YEAR.fullmatch(fixed[7:11]) or YEAR.search(" ".join(_values(imprints, "c")))
    record = record_from(
        {
            "id": _control(fields, "001").strip() or fallback_id,
            "id_source": _control(fields, "003"),
            "title": title,
            "text": text,
            "abstract": "\n\n".join(summaries),
            "authors": list(dict.fromkeys(map(clean, _authors(fields)))),
            "publisher": clean(next(iter(_values(imprints, "b")), "")),
            "identifiers": _identifiers(fields),
            "rights": "\n".join(_joined(fields["540"], "af")),
            "date": year[0] if year else "",
        }
    )
    record.language = first_language([fixed[35:38], *(code[:3] for code in _values(fields["041"], "a"))])
    record.topics, record.label_source = subjects_of(marc, options.known_topics)
    record.marc = kept.dumps(marc)
    if not record.id:
        record.stands_for = next(filter(None, map(marked, _values(fields["035"], "a"))), None)
    return record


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
