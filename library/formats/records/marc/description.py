"""What a MARC record's fields say of its document, apart from its id and subjects."""

import re
from collections.abc import Iterable
from typing import Any

import pymarc

from classifier.languages import plain_form
from classifier.languages.marks import marks_in_order
from library.formats.record import INSTITUTION, Contributor, InLanguage, as_text
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import is_punctuated
from library.formats.records.values.dates import YEAR, typed_date
from library.formats.records.values.languages import first_language
from library.formats.records.values.roles import AUTHOR, known_role

# The subfields that are read.
TITLE = "abknp"
IDENTIFIERS = {"020": "a", "022": "a", "024": "a", "856": "u"}
_AUTHORS = {"100": "abc", "110": "ab", "111": "a", "700": "abc", "710": "ab", "711": "a"}
_ONLY_YEARS = re.compile(r"\W*c?[12]\d{3}(?:[-/]\d\d?)?\W*")  # in an imprint, 2011-12 is two years
IN_LANGUAGE = "lang:"  # MARC has no place for a note's language, so it follows this in $9, the subfield for local use
OTHER_FIELD = "field:"  # likewise the name of the field that a general note (500) stands for
CONTINUED = "continued"  # likewise, that a 520 is the next paragraph of the abstract before it
_DEGREES = {
    "doctoral thesis": re.compile(r"\b(ph\.? ?d|doctor|doktor|tien si)"),
    "master's thesis": re.compile(r"\b(master|m\.? ?(a|s|sc)\b|yuksek lisans|thac si)"),
    "bachelor's thesis": re.compile(r"\b(bachelor|b\.? ?(a|s|sc)\b|lisans|cu nhan)"),
}
_NOTES = {"505": "at", "520": "ab", "540": "af"}


def description_of(marc: pymarc.Record) -> dict[str, Any]:
    """By the names of a Record's fields."""
    published = imprints(marc)
    notes: dict[str, list[str]] = {tag: [] for tag in _NOTES}
    for field in marc.get_fields(*_NOTES):
        if field.tag != "520" or not language_in(field):
            notes[field.tag] += filter(None, [note_in(field)])
    return {
        "title": _clean(_title_in(marc["245"]), marc) if "245" in marc else "",
        "text": "\n\n".join(notes["505"]),
        "abstract": "\n\n".join(notes["520"]),
        "authors": list(dict.fromkeys(author_in(field, marc) for field in author_fields(marc))),
        "publisher": _clean(next(iter(_values(published, "b")), ""), marc),
        "identifiers": _identifiers(marc),
        "rights": "\n".join(notes["540"]),
        "date": _date(_fixed(marc), _values(published, "c")),
        "language": language_of(marc),
        "type": _type(marc),
        "contributors": _distinct(contributor_in(field, marc) for field in contributor_fields(marc)),
        "other_titles": _distinct(other_text_in(field, marc) for field in other_title_fields(marc)),
        "other_abstracts": _distinct(abstract for abstract, _field in other_abstracts(marc)),
    }


def all_names(marc: pymarc.Record) -> list[str]:
    """Whatever their roles. Releases up to 0.3.0 took them all for authors."""
    return list(dict.fromkeys(_name_in(field, marc) for field in _name_fields(marc)))


def names_in_original_script(marc: pymarc.Record) -> list[str]:
    fields = ((field, _AUTHORS.get(field.get("6", "")[:3], "")) for field in marc.get_fields("880"))
    names = (" ".join(field.get_subfields(*codes)) for field, codes in fields if codes)
    return list(dict.fromkeys(filter(None, (_clean(name, marc).rstrip("،，") for name in names))))


def contributor_fields(marc: pymarc.Record) -> list[pymarc.Field]:
    fields = [field for field in _name_fields(marc) if _role_in(field) != AUTHOR]
    if not any(_role_in(field) == INSTITUTION for field in fields):
        fields += [note for note in marc.get_fields("502") if "c" in note]
    return fields


def contributor_in(field: pymarc.Field, marc: pymarc.Record) -> Contributor:
    if field.tag == "502":
        return {"name": marks_in_order(unpunctuated(field["c"])), "role": INSTITUTION}
    return {"name": author_in(field, marc), "role": _role_in(field)}


def other_title_fields(marc: pymarc.Record) -> list[pymarc.Field]:
    """The title in its original script, translated titles, and parallel ones."""
    parallel = [field for field in marc.get_fields("246") if field.indicator2 == "1" or language_in(field)]
    return [*_in_script(marc, "245"), *marc.get_fields("242"), *parallel]


def other_abstracts(marc: pymarc.Record) -> list[tuple[InLanguage, pymarc.Field]]:
    """Each of their fields, with the whole abstract that it is a part of."""
    found: list[tuple[InLanguage, pymarc.Field]] = []
    for field in (*_in_script(marc, "520"), *filter(language_in, marc.get_fields("520"))):
        abstract = other_text_in(field, marc)
        if found and CONTINUED in field.get_subfields("9") and found[-1][0]["language"] == abstract["language"]:
            found[-1][0]["text"] += f"\n\n{abstract['text']}"
            abstract = found[-1][0]
        found.append((abstract, field))
    return found


def other_text_in(field: pymarc.Field, marc: pymarc.Record) -> InLanguage:
    is_note = "520" in (field.tag, field.get("6", "")[:3])
    text = tidy(" ".join(field.get_subfields("a", "b"))) if is_note else _clean(_title_in(field), marc)
    stated = language_of(marc) if field.tag == "880" else language_in(field) or field.get("y", "")
    return {"language": first_language([stated.strip(" .")]), "text": marks_in_order(text)}


def language_in(field: pymarc.Field) -> str:
    stated = (text for text in field.get_subfields("9") if text.startswith(IN_LANGUAGE))
    return next(stated, "").removeprefix(IN_LANGUAGE)


def other_fields(marc: pymarc.Record) -> list[tuple[tuple[str, str], pymarc.Field]]:
    """The notes that an export wrote for a document's other fields, each as the field's name and the note."""
    named = (field for field in marc.get_fields("500") if field.get("9", "").startswith(OTHER_FIELD))
    return [((field["9"].removeprefix(OTHER_FIELD), tidy(field.get("a", ""))), field) for field in named]


def _in_script(marc: pymarc.Record, tag: str) -> list[pymarc.Field]:
    return [field for field in marc.get_fields("880") if field.get("6", "").startswith(tag)]


def _distinct(values: Iterable[Contributor | InLanguage]) -> list[Any]:
    return list({as_text(value): value for value in values if value.get("name") or value.get("text")}.values())


def _type(marc: pymarc.Record) -> str:
    if forms := _values(marc.get_fields("380"), "a"):
        return _clean(forms[0], marc)
    if not (notes := marc.get_fields("502")):
        return ""
    # The institution follows the dashes, and its name may hold a degree's.
    degree = plain_form(" ".join(_values(notes, "ab"))).partition("--")[0]
    return next((name for name, sign in _DEGREES.items() if sign.search(degree)), "thesis")


def _role_in(field: pymarc.Field) -> str:
    """A main entry, and a name with no stated role, are authors."""
    terms = field.get_subfields("j" if field.tag == "711" else "e")
    codes = [code.rpartition("/")[2] for code in field.get_subfields("4")]  # a code may be given as its URI
    roles = [role for word in (*terms, *codes) if (role := known_role(word)) is not None]
    if field.tag < "700" or AUTHOR in roles or not (terms or codes):
        return AUTHOR
    return next(filter(None, roles), "") or ("" if roles and not terms else _unknown_role([*terms, *codes][0]))


def _unknown_role(term: str) -> str:
    return "" if known_role(term) == "" else unpunctuated(term)


def language_of(marc: pymarc.Record) -> str:
    return first_language([_fixed(marc)[35:38]]) or first_language(
        code[:3] for code in _values(marc.get_fields("041"), "a")
    )


def imprints(marc: pymarc.Record) -> list[pymarc.Field]:
    return [field for field in marc.get_fields("264") if field.indicator2 == "1"] + marc.get_fields("260")


def author_fields(marc: pymarc.Record) -> list[pymarc.Field]:
    return [field for field in _name_fields(marc) if _role_in(field) == AUTHOR]


def _name_fields(marc: pymarc.Record) -> list[pymarc.Field]:
    # A name with a title ($t) is the author of a related work, not of this one.
    return [field for field in _by_tag(marc, _AUTHORS) if field.tag < "700" or "t" not in field]


def author_in(field: pymarc.Field, marc: pymarc.Record) -> str:
    return marks_in_order(_name_in(field, marc))


def _name_in(field: pymarc.Field, marc: pymarc.Record) -> str:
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


def _title_in(field: pymarc.Field) -> str:
    title = ""
    for code, value in field.subfields:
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
