"""Writing a document's catalogue fields into a MARC record, so that `description_of` reads them back.

Each writer changes only what its own field was read from. The rest of a cataloguer's work stays.
"""

import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from typing import Any

import pymarc
from pymarc import Field, Indicators, Subfield

from classifier.languages import normal_form
from classifier.languages.codes import marc_code
from classifier.languages.marks import marks_in_order
from library.formats.record import ADVISER, INSTITUTION, Contributor, InLanguage, Record, as_text
from library.formats.records.marc import description, kept
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.records.marc.subjects import (
    BY_AUTHOR,
    BY_LIBRARIAN,
    is_authors_keyword,
    is_librarians_keyword,
    is_punctuated,
    keywords_in,
)
from library.formats.records.values import access, roles
from library.formats.records.values.languages import first_language
from library.formats.records.values.notes import notes_of
from library.formats.records.values.titles import title_or_opening

_NOTE_BYTES = 9_990  # what fits in one field of MARC 21
_STANDARD_NUMBERS = {
    "020": re.compile(r"(?:97[89]-?)?(?:\d-?){9}[\dX]"),
    "022": re.compile(r"\d{4}-\d{3}[\dX]"),
}
_RELATOR_TERMS = {ADVISER: "thesis advisor", INSTITUTION: "degree granting institution", "": "contributor"}
# MARC's Standardized Terminology for Access Restriction.
_ACCESS_TERMS = {
    access.STAFF: "No online access",
    access.READERS: "Online access with authorization",
    access.PUBLIC: "Unrestricted online access",
}
_ROLES = "e4"  # the subfields that say what a person did


def describe(marc: pymarc.Record, record: Record) -> None:
    """Fill a new record."""
    for write in _WRITERS.values():
        write(marc, record)
    _keywords(marc, record)
    _other_fields(marc, record)
    _access(marc, record)


def correct(marc: pymarc.Record, record: Record) -> bool:
    """Bring a kept record up to date. Returns whether anything had to change."""
    stated = description.description_of(marc)
    if not (record.contributors or "contributors" in record.history.edited_fields):
        # A document from an earlier release has the record's contributors among its authors.
        others = {person["name"] for person in stated["contributors"]} - set(stated["authors"])
        record = replace(record, authors=[name for name in record.authors if marks_in_order(name) not in others])
    outdated = [name for name in _WRITERS if _is_outdated(name, stated[name], record)]
    for name in outdated:
        _WRITERS[name](marc, record)
    _keywords(marc, record)  # no change to report: subject fields are no part of a fingerprint
    return any([outdated, _other_fields(marc, record), _access(marc, record)])


def _is_outdated(name: str, stated: Any, record: Record) -> bool:
    value, history = getattr(record, name), record.history
    if value == stated or _comparable(name, value) == _comparable(name, stated):
        return False
    if name in history.edited_fields:
        return True
    # Otherwise an import changed the field, unless the library merely holds less than the record, or has guessed.
    less = not value or (name == "date" and stated.startswith(value))
    dropped_by_cataloguer = history.marc_replaced and not stated
    return not (less or dropped_by_cataloguer or (name == "language" and history.language_detected))


def _comparable(name: str, value: str | list[Any]) -> object:
    if isinstance(value, str):
        return marks_in_order(tidy(value))
    items = list(dict.fromkeys(filter(None, (marks_in_order(tidy(as_text(item))) for item in value))))
    return items if name == "authors" else set(items)


def _title(marc: pymarc.Record, record: Record) -> None:
    title = tidy(title_or_opening(record))
    if (field := marc.get("245")) is None:
        kept.insert(marc, _new("245", "10" if marc.get_fields("100", "110", "111") else "00", a=title))
        return
    article = field.get("a", "")[: int(field.indicator2)] if field.indicator2.isdecimal() else ""
    field.indicator2 = str(len(article) if title.startswith(article) else 0)
    main, _, subtitle = title.partition(" : ")
    links = [part for part in field.subfields if part.code in "68"]
    medium = [Subfield("h", text.rstrip(" /:;=.")) for text in field.get_subfields("h")]
    others = [part for part in field.subfields if part.code not in f"68h{description.TITLE}"]
    field.subfields = [*links, Subfield("a", main), *medium, *([Subfield("b", subtitle)] if subtitle else []), *others]
    if is_punctuated(marc):
        _punctuate(field, {"b": " :", "c": " /"})


def _authors(marc: pymarc.Record, record: Record) -> None:
    """An author who stays keeps the field, with its dates and links. A respelled one keeps the kind and role."""
    fields = description.author_fields(marc)
    known = {description.author_in(field, marc): field for field in reversed(fields)}
    authors = list(dict.fromkeys(filter(None, (marks_in_order(tidy(name)) for name in record.authors))))
    gone = [name for name in known if name not in authors]
    has_main_entry = any(field.tag < "700" for field in fields) or not (fields or "130" in marc)
    kept.remove(marc, [field for field in fields if description.author_in(field, marc) in gone])
    for place, author in enumerate(authors):
        own = [field for field in fields if description.author_in(field, marc) == author]
        marc.fields = [field for field in marc.fields if field not in own]
        if not own:
            own = [_new("700", "1 " if "," in author else "0 ", a=author)]
            for earlier in (known[name] for name in get_close_matches(author, gone, 1, 0.8)):
                own[0].tag, own[0].indicators = earlier.tag, Indicators(earlier.indicator1, earlier.indicator2)
                own[0].subfields += [part for part in earlier.subfields if part.code in _ROLES]
        for field in own:
            is_main = has_main_entry and place == 0 and field is own[0]
            if (tag := ("1" if is_main else "7") + field.tag[1:]) != field.tag:
                field.tag, field.indicators = tag, Indicators(field.indicator1, " ")
            kept.insert(marc, field)
    if (title := marc.get("245")) is not None:
        title.indicator1 = "1" if marc.get_fields("100", "110", "111", "130") else "0"
        _correct_responsibility(marc, title, authors, gone)


def _correct_responsibility(marc: pymarc.Record, title: Field, authors: list[str], gone: list[str]) -> None:
    """In 245 $c, the present authors take the place of each statement that names one who is gone."""
    wrong = _name_words(*gone) - _name_words(*authors)
    statements = [statement.strip() for statement in title.get("c", "").split(";")]
    right = [statement for statement in statements if wrong.isdisjoint(_name_words(statement))]
    if right == statements:
        return
    unnamed = [name for name in authors if not _name_words(name.partition(",")[0]) & _name_words(*right)]
    named = ", ".join(" ".join(reversed(name.split(", ", 1))) for name in unnamed)
    title.subfields = [part for part in title if part.code != "c"]
    if statement := " ; ".join(filter(None, [named, *right])):
        title.add_subfield("c", statement)
    if is_punctuated(marc):
        _punctuate(title, {"c": " /"})


def _name_words(*names: str) -> set[str]:
    """Without initials."""
    return set(re.findall(r"\w{2,}", normal_form(" ".join(names))))


def _publisher(marc: pymarc.Record, record: Record) -> None:
    naming = [field for field in description.imprints(marc) if "b" in field]
    for field in naming[:1] if record.publisher else naming:
        _set_in_imprint(marc, field, "b", record.publisher)
    if record.publisher and not naming:
        _set_in_imprint(marc, _imprint(marc), "b", record.publisher)


def _date(marc: pymarc.Record, record: Record) -> None:
    kind, digits, printed = _fixed(marc)[6], record.date.replace("-", ""), record.date
    if not digits:
        _set_fixed(marc, 6, "nuuuuuuuu")
    elif kind in "sebnq| ":
        _set_fixed(marc, 6, ("e" if digits[4:] else "s") + digits.ljust(8))
    else:  # a serial's, a reprint's and the like, whose second date means something else
        _set_fixed(marc, 7, digits[:4])
        if len(digits) == len("201112"):  # only the imprint has the month, and there 2011-12 would be two years
            printed = f"{digits[4:]}/{digits[:4]}"
    dated = [field for field in description.imprints(marc) if "c" in field]
    for field in dated or ([_imprint(marc)] if printed else []):
        _set_in_imprint(marc, field, "c", printed)


def _language(marc: pymarc.Record, record: Record) -> None:
    earlier, code = description.language_of(marc), marc_code(record.language)
    _set_fixed(marc, 35, code)
    for field in marc.get_fields("041"):
        others = [part for part in field.subfields if part.code != "a" or first_language([part.value[:3]]) != earlier]
        own = [Subfield("a", code)] if code != "und" and "2" not in field else []
        field.subfields = list(dict.fromkeys([*own, *others]))
    kept.remove(marc, [field for field in marc.get_fields("041") if all(part.code in "268" for part in field)])
    if record.language and code == "und":
        kept.insert(marc, _new("041", " 7", a=record.language, **{"2": "iso639-1"}))


def _identifiers(marc: pymarc.Record, record: Record) -> None:
    wanted, present = list(dict.fromkeys(map(tidy, record.identifiers))), set[str]()
    for field in marc.get_fields(*description.IDENTIFIERS):
        code = description.IDENTIFIERS[field.tag]
        own = {part: tidy(description.identifier_in(field.tag, part.value)) for part in field if part.code == code}
        present.update(own.values())
        field.subfields = [part for part in field if part not in own or own[part] in wanted]
        if own and code not in field:
            kept.remove(marc, [field])
    for identifier in wanted:
        if identifier and identifier not in present:
            kept.insert(marc, _identifier_field(identifier))


def _identifier_field(identifier: str) -> Field:
    if tag := next((tag for tag, form in _STANDARD_NUMBERS.items() if form.fullmatch(identifier)), None):
        return _new(tag, "  ", a=identifier)
    if identifier.startswith(("http://", "https://")):
        return _new("856", "40", u=identifier)
    return _new("024", "8 ", a=identifier)


def _abstract(marc: pymarc.Record, record: Record) -> None:
    _set_notes(marc, "520", record.abstract.split("\n\n"))


def _rights(marc: pymarc.Record, record: Record) -> None:
    _set_notes(marc, "540", record.rights.split("\n"))


def _access(marc: pymarc.Record, record: Record) -> bool:
    """Returns whether anything had to change."""
    notes = marc.get_fields("506")
    said = Record(rights=record.rights, marc=kept.dumps(kept.new_record("", notes)) if notes else "")
    if not access.is_unsaid(record, access.stated_in(said)):
        return False
    kept.remove(marc, notes)
    day = {"g": record.embargo_until.replace("-", "")} if access.is_embargoed(record) else {}
    indicators = "0 " if record.access == access.PUBLIC and not day else "1 "
    kept.insert(marc, _new("506", indicators, f=_ACCESS_TERMS[record.access], **day, **{"2": "star"}))
    return True


def _type(marc: pymarc.Record, record: Record) -> None:
    kept.remove(marc, marc.get_fields("380")[: 1 if record.type else None])
    if record.type:
        later = marc.get_fields("380")
        marc.fields = [field for field in marc.fields if field not in later]
        for field in (_new("380", "  ", a=tidy(record.type)), *later):
            kept.insert(marc, field)


def _contributors(marc: pymarc.Record, record: Record) -> None:
    known = [(description.contributor_in(field, marc), field) for field in description.contributor_fields(marc)]
    for person in _keep_only(marc, known, record.contributors):
        kept.insert(marc, _contributor_field(person))


def _contributor_field(person: Contributor) -> Field:
    name, role = tidy(person["name"]), tidy(person["role"])
    tag, indicators = ("710", "2 ") if role == INSTITUTION else ("700", "1 " if "," in name else "0 ")
    code = {"4": roles.CODES[role]} if role in roles.CODES else {}
    return _new(tag, indicators, a=name, e=_RELATOR_TERMS.get(role, role), **code)


def _other_titles(marc: pymarc.Record, record: Record) -> None:
    known = [(description.other_text_in(field, marc), field) for field in description.other_title_fields(marc)]
    for title in _keep_only(marc, known, record.other_titles):
        kept.insert(marc, _new("246", "31", a=tidy(title["text"]), **_language_subfield(title)))


def _other_abstracts(marc: pymarc.Record, record: Record) -> None:
    for abstract in _keep_only(marc, description.other_abstracts(marc), record.other_abstracts):
        pieces = [piece for note in map(tidy, abstract["text"].split("\n\n")) if note for piece in _pieces(note)]
        for place, piece in enumerate(pieces):
            field = _new("520", "  ", a=piece, **_language_subfield(abstract))
            if place:
                field.add_subfield("9", description.CONTINUED)
            kept.insert(marc, field)


def _language_subfield(text: InLanguage) -> dict[str, str]:
    return {"9": description.IN_LANGUAGE + (text["language"] or "und")}


def _keep_only(marc: pymarc.Record, known: list[tuple[Any, Field]], wanted: list[Any]) -> list[Any]:
    """Remove the fields whose values are not wanted, and give the values that have no field."""
    missing = {_comparable("", as_text(value)): value for value in wanted}
    present = {_comparable("", as_text(value)) for value, _field in known}
    for value, field in known:
        if _comparable("", as_text(value)) in missing:
            continue
        if field.tag == "502":  # the rest of a dissertation note stays
            field.delete_subfield("c")
        else:
            kept.remove(marc, [field])
    return [value for key, value in missing.items() if key not in present]


def _keywords(marc: pymarc.Record, record: Record) -> None:
    """A cataloguer's keyword goes only if a librarian has taken it out, and it is no label."""
    kept.remove(marc, list(filter(is_librarians_keyword, marc.get_fields("653"))))
    wanted = {normal_form(word): tidy(word) for word in record.author_keywords}
    stays = wanted.keys() | {normal_form(topic.heading) for topic in record.topics}
    for field in marc.get_fields("653"):
        if "author_keywords" in record.history.edited_fields or (wanted and is_authors_keyword(field)):
            field.subfields = [one for one in field if one.code != "a" or normal_form(unpunctuated(one.value)) in stays]
            kept.remove(marc, [] if "a" in field else [field])
    present = {normal_form(word) for word in keywords_in(marc, Record())} if wanted else set()
    for key, word in wanted.items():
        if key not in present:
            kept.insert(marc, _new("653", "  ", a=word, **{"9": BY_AUTHOR}))
    for word in record.librarian_keywords:
        kept.insert(marc, _new("653", "  ", a=tidy(word), **{"9": BY_LIBRARIAN}))


def _other_fields(marc: pymarc.Record, record: Record) -> bool:
    """Returns whether anything had to change."""
    written = description.other_fields(marc)
    wanted = [(tidy(key), tidy(note)) for key, note in notes_of(record)]
    if wanted == [note for note, _field in written]:
        return False
    kept.remove(marc, [field for _note, field in written])
    for key, note in wanted:
        kept.insert(marc, _new("500", "  ", a=note, **{"9": description.OTHER_FIELD + key}))
    return True


def _set_notes(marc: pymarc.Record, tag: str, notes: Iterable[str]) -> None:
    written = [one for one in marc.get_fields(tag) if description.note_in(one) and not description.language_in(one)]
    known = {description.note_in(field): field for field in written}
    pieces = [piece for note in map(tidy, notes) if note for piece in ([note] if note in known else _pieces(note))]
    kept.remove(marc, [field for field in written if description.note_in(field) not in pieces])
    marc.fields = [field for field in marc.fields if field not in written]
    for piece in pieces:
        kept.insert(marc, known[piece] if piece in known else _new(tag, "  ", a=piece))


def _pieces(note: str) -> list[str]:
    if len(note.encode()) <= _NOTE_BYTES:
        return [note]
    return textwrap.wrap(note, _NOTE_BYTES // 4, break_on_hyphens=False)  # a character has up to four bytes


def _new(tag: str, indicators: str, **values: str) -> Field:
    return kept.data_field(tag, indicators, [Subfield(code, value) for code, value in values.items()])


def _imprint(marc: pymarc.Record) -> Field:
    if not description.imprints(marc):
        kept.insert(marc, _new("264", " 1"))
    return description.imprints(marc)[0]


def _set_in_imprint(marc: pymarc.Record, field: Field, code: str, value: str) -> None:
    """In place of the first subfield of that code or, without a value, of them all."""
    codes = [part.code for part in field]
    if not value:
        field.subfields = [part for part in field if part.code != code]
    elif code in codes:
        field.subfields[codes.index(code)] = Subfield(code, tidy(value))
    else:
        place = next((place for place, other in enumerate(codes) if other > code), len(codes))
        field.subfields.insert(place, Subfield(code, tidy(value)))
    if not field.subfields:
        kept.remove(marc, [field])
    elif is_punctuated(marc):
        _punctuate(field, {"a": " ;", "b": " :", "c": ","})


def _punctuate(field: Field, marks: dict[str, str]) -> None:
    """ISBD ends a subfield with the mark that belongs before the next one."""
    following = [part.code for part in field.subfields[1:]]
    for place, (part, code) in enumerate(zip(field.subfields, [*following, ""], strict=False)):
        if part.code.isalpha() and (code in marks or not code):
            field.subfields[place] = Subfield(part.code, part.value.rstrip(" /:;,") + marks.get(code, ""))


def _fixed(marc: pymarc.Record) -> str:
    """Field 008, whose every position has its meaning."""
    if "008" not in marc:
        kept.insert(marc, kept.control_field("008", f"{date.today():%y%m%d}nuuuuuuuuxx {'|' * 17}und d"))
    return (marc["008"].data or "").ljust(40)


def _set_fixed(marc: pymarc.Record, position: int, code: str) -> None:
    fixed = _fixed(marc)
    marc["008"].data = fixed[:position] + code + fixed[position + len(code) :]


_WRITERS: dict[str, Callable[[pymarc.Record, Record], None]] = {
    "authors": _authors,
    "title": _title,
    "publisher": _publisher,
    "date": _date,
    "language": _language,
    "identifiers": _identifiers,
    "abstract": _abstract,
    "rights": _rights,
    "type": _type,
    "contributors": _contributors,
    "other_titles": _other_titles,
    "other_abstracts": _other_abstracts,
}
