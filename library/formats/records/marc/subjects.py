"""A MARC record's headings and class numbers: which scheme each belongs to, and who assigned it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pymarc

from library.formats.record import Record, Subject
from library.formats.records.marc.punctuation import tidy, unpunctuated
from library.formats.scheme_mapping import (
    CLASS_FIELDS,
    GENRE,
    TOPICAL,
    SchemeMapping,
    claim_of,
    scheme_with_uri,
)

SUBDIVISION = " -- "
# The thesauri that a heading's second indicator names. With 7 the code is in $2, and 4 names none.
THESAURI = {"0": "lcsh", "1": "cyac", "2": "mesh", "3": "nal", "5": "cash", "6": "rvm"}

# The subfields of each tag's main heading.
_HEADINGS = {
    "600": "abcdqt",
    "610": "abt",
    "611": "acdnt",
    "630": "anp",
    "647": "acd",
    "648": "a",
    "650": "ab",
    "651": "a",
    "655": "ab",
    "690": "ab",
}
_UNCONTROLLED = "653"
BY_AUTHOR = "author"  # in $9 of a keyword that an export wrote, so that it does not come back as a label
BY_LIBRARIAN = "librarian"  # likewise
# 655 is none of them: a genre is what a work is, not what it is about. Stored fingerprints depend on this set.
SUBJECT_TAGS = {*_HEADINGS, _UNCONTROLLED, "883"} - {GENRE}
# 883's first indicator, as a label's source. Until 2020 the field was only for machines, hence the blank.
_METHODS = {"0": "model", " ": "model", "1": "bulk"}
_TRUST = ("", "bulk", "model")
_URI = re.compile(r"(?:\(uri\)\s*)?([a-z][a-z0-9+.-]*:\S+)", re.I)
_GND_NUMBER = "(DE-588)"


@dataclass(frozen=True, slots=True)
class Heading:
    subject: Subject
    scheme: SchemeMapping
    source: str  # "" for a cataloguer's, else "model" or "bulk"
    field: pymarc.Field
    term: pymarc.Subfield | None = None  # of a keyword or class number, of which a field may have several

    @property
    def is_keyword(self) -> bool:
        return self.field.tag == _UNCONTROLLED

    @property
    def is_number(self) -> bool:
        return self.field.tag in CLASS_FIELDS


def read_labels(marc: pymarc.Record, mappings: Sequence[SchemeMapping], record: Record) -> None:
    """Give the record its topics in each scheme. A machine's headings count only where a person gave none there.

    Keywords (653) stand in where there is no controlled heading.
    """
    found = list(headings(marc, mappings))
    for scheme in mappings:
        if not (own := [one for one in found if one.scheme is scheme]):
            continue
        source = min((one.source for one in own), key=_TRUST.index)
        trusted = [one for one in own if one.source == source]
        chosen = [one for one in trusted if not one.is_keyword] or trusted
        # One heading often comes from two thesauri, or twice with different subdivisions of place.
        identified = {one.subject.name for one in chosen if one.subject.uri}
        subjects = [one.subject for one in chosen if one.subject.uri or one.subject.name not in identified]
        record.set_label(scheme.slug, list(dict.fromkeys(subjects)), source)
    record.warnings += _unplaced_numbers(marc, mappings)


def headings(marc: pymarc.Record, mappings: Sequence[SchemeMapping]) -> Iterator[Heading]:
    """Only those that belong to a scheme."""
    methods = {link: _METHODS.get(note.indicator1, "") for note in marc.get_fields("883") for link in links(note)}
    for field in marc.get_fields(*_HEADINGS, _UNCONTROLLED, *CLASS_FIELDS):
        if is_authors_keyword(field) or is_librarians_keyword(field) or not (scheme := _scheme_of(field, mappings)):
            continue
        source = next(filter(None, map(methods.get, links(field))), "") if methods else ""
        terms = [None] if field.tag in _HEADINGS else [part for part in field if part.code == "a"]
        for subject, term in zip(_subjects(field, marc, scheme), terms, strict=True):
            if subject.name:
                yield Heading(subject, scheme, source, field, term)


def keywords_in(marc: pymarc.Record, record: Record) -> list[str]:
    """The terms of 653, unless they stand in for the record's topics."""
    labels = {topic.name for topic in record.topics}
    terms = (
        tidy(term) if is_authors_keyword(field) else unpunctuated(term)
        for field in marc.get_fields(_UNCONTROLLED)
        if not is_librarians_keyword(field)
        for term in field.get_subfields("a")
        if is_authors_keyword(field) or unpunctuated(term) not in labels
    )
    return list(dict.fromkeys(filter(None, terms)))


def is_authors_keyword(field: pymarc.Field) -> bool:
    return field.tag == _UNCONTROLLED and field.get("9") == BY_AUTHOR


def is_librarians_keyword(field: pymarc.Field) -> bool:
    return field.tag == _UNCONTROLLED and field.get("9") == BY_LIBRARIAN


def librarians_keywords(marc: pymarc.Record) -> list[str]:
    fields = filter(is_librarians_keyword, marc.get_fields(_UNCONTROLLED))
    return [tidy(term) for field in fields for term in field.get_subfields("a")]


def links(field: pymarc.Field) -> list[int]:
    """The numbers in $8, which ties fields together: "3.1\\p" gives 3."""
    return [int(found[0]) for link in field.get_subfields("8") if (found := re.match(r"\s*\d{1,9}", link))]


def is_punctuated(marc: pymarc.Record) -> bool:
    return marc.leader[18] not in "cn"


def _scheme_of(field: pymarc.Field, mappings: Sequence[SchemeMapping]) -> SchemeMapping | None:
    main, tag = mappings[0], field.tag
    takes_subjects = main.tag in ("", TOPICAL)
    if tag == _UNCONTROLLED:
        return main if takes_subjects else None
    if tag in _HEADINGS and len(mappings) == 1 and main.takes_every_thesaurus:
        return None if tag == GENRE else main
    code = _code(field)
    # A code may name an edition or a language after a slash: yso/fin.
    codes = [code, code.partition("/")[0]] if code else []
    if tag in CLASS_FIELDS:
        return _claimant([claim_of(tag, one) for one in codes or [""]], mappings)
    # A thesaurus has names and places too, which stand in other fields than its topical terms.
    tags = [tag] if tag == GENRE else [tag, TOPICAL]
    scheme = next((one for one in mappings if one.local_code == code), None)
    scheme = scheme or _claimant([(one_tag, one) for one in codes for one_tag in tags], mappings)
    scheme = scheme or next((one for one in mappings[1:] if not one.tag and one.slug in codes), None)
    if tag == GENRE:
        return scheme or _claimant([(GENRE, "")], mappings)
    scheme = scheme or scheme_with_uri(_uris(field), mappings)
    scheme = scheme or (_claimant([(tag, "")], mappings) if tag != TOPICAL else None)
    return scheme or (main if main.takes_every_thesaurus or (takes_subjects and not code) else None)


def _claimant(claims: list[tuple[str, str]], mappings: Sequence[SchemeMapping]) -> SchemeMapping | None:
    return next((scheme for claim in claims for scheme in mappings if scheme.claim == claim), None)


def _code(field: pymarc.Field) -> str:
    """Of the field's vocabulary. Some catalogues give $2 whatever the indicator says."""
    if field.tag in _HEADINGS and field.indicator2 in THESAURI:
        return THESAURI[field.indicator2]
    return field.get("2", "").strip(" .").lower()


def _unplaced_numbers(marc: pymarc.Record, mappings: Sequence[SchemeMapping]) -> Iterator[str]:
    """811 is linguistics in UDC and American poetry in Dewey, so a number that merely equals a notation is no label."""
    main = mappings[0]
    for field in () if main.claim[0] else marc.get_fields(*CLASS_FIELDS):
        if (number := main.first_notation([tidy(field.get("a", ""))])) and not _scheme_of(field, mappings):
            yield (
                f"The number “{number}” in field {field.tag} was not used, since it may be of another classification "
                "than your topics. If it is theirs, give their scheme that MARC field and import the record again."
            )


def _uris(field: pymarc.Field) -> list[str]:
    return [found[1] for value in field.get_subfields("0") if (found := _URI.fullmatch(tidy(value)))]


def _uri_in(field: pymarc.Field, scheme: SchemeMapping) -> str:
    """The one that the scheme knows, if there are several. A GND number stands for its URI."""
    if not (values := field.get_subfields("0")):
        return ""
    uris = _uris(field)
    numbers = [value.removeprefix(_GND_NUMBER).strip() for value in values if value.startswith(_GND_NUMBER)]
    known = filter(scheme.has_uri, [*uris, *(f"https://d-nb.info/gnd/{number}" for number in numbers)])
    return next(known, uris[0] if uris else "")


def _subjects(field: pymarc.Field, marc: pymarc.Record, scheme: SchemeMapping) -> list[Subject]:
    if field.tag == _UNCONTROLLED:
        return [Subject(unpunctuated(term)) for term in field.get_subfields("a")]
    uri = _uri_in(field, scheme)
    if field.tag in CLASS_FIELDS:
        written = [tidy(number) for number in field.get_subfields("a")]
        classes = [scheme.class_of(number) for number in written]
        # The URI is of the whole number, not of a broader class.
        uri = uri if len(written) == 1 and classes == written else ""
        return [Subject(number, uri, number) for number in classes]
    # Form, period and place would split a topic into many with one document each. A URI, though, stands
    # for the whole heading.
    subdivisions = field.get_subfields(*("vxyz" if uri else "x"))
    # Thesauri end their headings with a full stop even in a record that otherwise omits punctuation.
    is_local = field.indicator2 == "4" or field.get("2") == scheme.local_code
    clean = tidy if is_local and not is_punctuated(marc) else unpunctuated
    parts = map(clean, [" ".join(field.get_subfields(*_HEADINGS[field.tag])), *subdivisions])
    return [Subject(SUBDIVISION.join(filter(None, parts)) or uri, uri)]
