"""Who may see a record's document, and from when: the many ways of saying so.

Of several statements the strictest counts, and the latest day. One that is not understood closes the document.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from typing import Any

import orjson

from library.formats.internal_fields import words_of
from library.formats.record import Record, as_text
from library.formats.records.values.dates import iso_date, needs_order

STAFF, READERS, PUBLIC = LEVELS = ("staff", "readers", "public")  # the strictest first
EMBARGOED = "embargoed"  # open to all from a day that another statement must give
SEMANTICS, EMBARGO_END = "info:eu-repo/semantics/", "info:eu-repo/date/embargoEnd/"

# Without the word for "access" itself. Those of MARC's field 506 and the codes of COAR are among them.
_TERMS = {
    STAFF: "staff, staff only, staffonly, closed, private, confidential, metadata only, no online, non public, c 14cb, "
    "personel, yalnizca personel, kapali, gizli, izinsiz, nhan vien, chi nhan vien, dong",
    READERS: "readers, reader, readers with an account, restricted, online with authorization, validuser, c 16ec, "
    "authenticated, okurlar, okuyucular, kisitli, sinirli, ban doc, han che",
    PUBLIC: "public, the public, open, free, unrestricted, unrestricted online, no restrictions, no restrictions on, "
    "no restriction, anonymous, c abf2, herkes, herkese acik, acik, izinli, cong khai, mo",
    EMBARGOED: "embargoed, embargo, under embargo, c f1cf, ambargolu, ambargo",
}
_MEANINGS = {term: meaning for meaning, terms in _TERMS.items() for term in terms.split(", ")}
_ACCESS = re.compile(r"\b(access|erisime?|truy cap)\b")
_FOR_MEMBERS = re.compile(
    r"((online )?access )?(is )?(available |restricted |limited )?(only )?((to|for|on) )?(the )?"
    r"(campus|subscribers|(campus|registered|authori[sz]ed|licensed|library) (users|members|readers))( access)?( only)?"
)
_CODED = re.compile(
    r"info:eu-repo/(?:semantics/(\w*Access)|date/embargoEnd/(\S*))"
    r"|(?:purl\.org/(?:coar/access_right|eprint/accessRights)|europa\.eu/resource/authority/access-right)/(\w+)",
    re.IGNORECASE,
)
_NO_EMBARGO = re.compile(r"|no|none|false|0|n a|nan|null|no embargo|not embargoed|hayir|yok|ambargo yok|khong")
_FOR_GOOD = re.compile(r"forever|indefinite(ly)?|permanent(ly)?|suresiz|vinh vien|(9999|10000)\b.*")

# In the names of fields.
_EMBARGO = re.compile(r"[ea]mbargo|\blift ?date\b")
_EMBARGO_START = re.compile(r"\b(start|begin|baslangic)")
_ACCESS_FIELD = re.compile(
    r"((dc|dcterms|local|datacite|oaire|others|dspace|thesis) )?((rights|description|identifier) )?"
    r"(access( ?(rights?|level|status|type|conditions?|restrictions?|record|files))?"
    r"|erisim( (hakki|haklari|durumu|duzeyi|turu))?|(quyen|muc|muc do|che do) truy cap)"
)
_RESTRICTION_FIELD = re.compile(
    r"((dc|dcterms|local|thesis) (\w+ )?)?(is )?"
    r"(restricted|restrictions?|confidential(ity)?|gizlilik( durumu| derecesi)?|kisit(lama)?|izin durumu|do mat)"
)
# EPrints and Samvera say it in these. Elsewhere they may be about the weather or a bond.
_VISIBILITY_FIELD = re.compile(r"(documents )?security|visibility|full text status")
_NOTE_FIELD = re.compile(r"(dc )?(description|notes?)")
_DAY_OF_OPENING = re.compile(r"((dc|dcterms) )?((date )?available|other dates)")
_LANGUAGE = re.compile(r"\[[^\]]*\]$")

# "Embargoed until 1 May 2030", "01.05.2030 tarihine kadar erişime kapalı".
_CLOSED = re.compile(r"[ea]mbargo|restrict|closed|not available|unavailable|kapali|kisit|han che|cam truy cap")
_UNTIL = re.compile(
    r"[^;\d]*?\b(?:until|till|ends?(?: on| date)?|expires(?: on)?|lifted on|đến(?: hết)?)\b:? *([^;]+?)\.?"
    r"|[^;\d]*(\d[^;]*?) tarihine kadar[^;\d]*",
    re.IGNORECASE,
)
_EMBARGO_NOTE = re.compile(r"^(?:under )?embargo(?:ed)? (?:until|till) .+$", re.IGNORECASE | re.MULTILINE)
# In a sentence among the rights. Limits on copying or on use are no limits on access.
_RESTRICTING = re.compile(
    r"\b(access( to( \w+){1,5})?( is| has been)? (restricted|limited|closed)|(restricted|limited|closed) access"
    r"|^(restricted|confidential|gizli|mat)$|^restricted to|(available|accessible) only (to|on|within)"
    r"|not (publicly )?available (online|to the public|for download)|(internal|campus|staff) (use|access) only"
    r"|erisime (kapa|kisit)\w+|erisim\w* (kisitli|sinirli|kisitlanmis|engellenmis)\w*|hizmete ozel"
    r"|luu hanh noi bo|han che truy cap|chi (duoc )?truy cap|khong cong khai)\b"
)
_NOT_RESTRICTING = re.compile(r"\b(no|without|khong) (restricted|limited|han che)\b|\b(kapali|kisitli|sinirli) degil")
_DATE_WORDS = 4  # at most, as in "1st of May 2030"


@dataclass
class Stated:
    """What a record says. It is empty where that says nothing."""

    access: str = ""
    embargo_until: str = ""
    notes: list[str] = field(default_factory=list, compare=False)  # for the import's report


def with_access(record: Record) -> Record:
    """The record with `access` and `embargo_until` as all its statements have them."""
    stated = stated_in(record)
    if (stated.access, stated.embargo_until) == (record.access, record.embargo_until):
        return record
    warnings = [*record.warnings, *stated.notes]
    return replace(record, access=stated.access, embargo_until=stated.embargo_until, warnings=warnings)


def stated_in(record: Record) -> Stated:
    reading = _Reading()
    if record.access:
        reading.level(record.access)
    reading.embargo(record.embargo_until)
    # An export still has the statements that its document came with, which a librarian may have overruled.
    if not (record.held_as and record.access):
        for name, text in (*record.statements, *_texts_in(record.metadata)):
            reading.other_field(name, text)
        for line in record.rights.splitlines():
            reading.rights(line.strip())
        for note in _EMBARGO_NOTE.findall(record.abstract) if "mbargo" in record.abstract else ():
            reading.note(note)
        if '"506"' in record.marc:
            reading.marc(record.marc)
    return reading.result()


def is_stricter(level: str, than: str) -> bool:
    return LEVELS.index(level) < LEVELS.index(than)


def is_embargoed(record: Record | Stated) -> bool:
    return record.embargo_until > date.today().isoformat()


def in_dublin_core(record: Record) -> tuple[list[str], list[str]]:
    """Its rights and further dates, in OpenAIRE's terms. A document for readers, as most are, needs no statement."""
    lines = record.rights.split("\n")
    if not is_unsaid(record, stated_in(Record(rights=record.rights))):
        return lines, []
    running = is_embargoed(record)
    term = {STAFF: "closed", READERS: "restricted", PUBLIC: "embargoed" if running else "open"}[record.access]
    ends = [EMBARGO_END + record.embargo_until] if running else []
    return [*_about_copyright(lines), f"{SEMANTICS}{term}Access"], ends


def without_overruled(record: Record) -> Record:
    """For a format that cannot rank statements: without those of its rights and other fields that no longer hold."""
    said = stated_in(Record(rights=record.rights, metadata=record.metadata))
    if said == Stated() or not is_unsaid(record, replace(said, access=said.access or record.access)):
        return record
    metadata = {
        key: value for key, value in record.metadata.items() if stated_in(Record(metadata={key: value})) == Stated()
    }
    rights = "\n".join(_about_copyright(record.rights.split("\n")))
    edited = (*record.history.edited_fields, *(["rights"] if rights != record.rights else []))
    return replace(record, rights=rights, metadata=metadata, history=replace(record.history, edited_fields=edited))


def _about_copyright(lines: list[str]) -> list[str]:
    return [line for line in lines if stated_in(Record(rights=line)) == Stated()]


def is_unsaid(record: Record, said: Stated) -> bool:
    """Whether an export must add who may see the document, to what its format says already."""
    today = date.today().isoformat()
    same_day = max(record.embargo_until, today) == max(said.embargo_until, today)
    # An upgrade opened no document, which does not make its record's own statement wrong.
    as_upgraded = (record.access, said.access) == (READERS, PUBLIC) and "access" not in record.history.edited_fields
    return bool(record.access) and not (same_day and (as_upgraded or record.access == (said.access or READERS)))


class _Reading:
    def __init__(self) -> None:
        self.levels: set[str] = set()
        self.days: list[str] = []
        self.undated: list[str] = []  # they tell of an embargo, but not of its end
        self.restricting: list[str] = []  # they tell of a restriction, but not for whom
        self.notes: list[str] = []

    def result(self) -> Stated:
        if self.restricting and self.levels <= {PUBLIC}:
            self._close(self.restricting[0])
        if self.undated and not self.days:
            self.levels.add(STAFF)
            note = (
                "“%(text)s” gives no day on which the embargo ends, so only staff can see this document. "
                "Set its access and embargo by hand, or give the day as year-month-day."
            )
            self.notes.append(note % {"text": self.undated[0][:100]})
        level = min(self.levels, key=LEVELS.index, default="")
        return Stated(level, max(self.days, default=""), list(dict.fromkeys(self.notes)))

    def other_field(self, name: str, text: str) -> None:
        kind = _kind_of(name)
        if self._coded(text) or not kind:
            return
        for part in filter(None, map(str.strip, text.split("||"))):
            getattr(self, kind)(part)

    def rights(self, line: str) -> None:
        """Most such lines are about copyright, and say nothing of access."""
        if self._coded(line):
            return
        words = words_of(line)
        if line.lower().startswith(SEMANTICS) or (_ACCESS.search(words) and _meaning(words)):
            self.level(line)
        elif self._until(line):
            return
        elif _EMBARGO.search(words):
            self.embargo(line)
        elif _RESTRICTING.search(words) and not _NOT_RESTRICTING.search(words):
            self.restricting.append(line)
        else:
            self.day_to_come(line)

    def restriction(self, text: str) -> None:
        """That there is none does not make a document public."""
        words = words_of(text)
        if not (_NO_EMBARGO.fullmatch(words) or _meaning(words) == PUBLIC or self._understood(text) or self._day(text)):
            self.restricting.append(text)

    def visibility(self, text: str) -> None:
        if _meaning(words_of(text)):
            self.restriction(text)

    def note(self, text: str) -> None:
        if _EMBARGO_NOTE.fullmatch(text):
            self._until(text)

    def level(self, text: str) -> None:
        if not self._understood(text):
            self._close(text)

    def embargo(self, text: str) -> None:
        if not text or _NO_EMBARGO.fullmatch(words := words_of(text)):
            return
        if _FOR_GOOD.fullmatch(words):
            self.levels.add(STAFF)
            self.notes.append("The embargo has no end, so only staff can see this document.")
        elif not (self._coded(text) or self._day(text) or self._until(text)):
            self.undated.append(text)

    def day_to_come(self, text: str) -> None:
        """A repository gives every item a day from which it is available. Only a future one is an embargo."""
        day = re.match(r"\d{4,5}-\d\d(-\d\d|$)", text)
        if day and (text[4] != "-" or day[0] > date.today().isoformat()):
            self.embargo(text)

    def marc(self, written: str) -> None:
        for indicator, subfields in _notes_in(written):
            terms, codes, days, links = ([text for code, text in subfields if code == own] for own in "afgu")
            for day in days:
                self.embargo(day)
            # In a cataloguer's own words, "restricted" does not say to whom.
            clear = [text for text in terms if _ACCESS.sub("", words_of(text)).strip() != "restricted"]
            by_code = any([*map(self._understood, codes), *map(self._coded, links)])
            unclear = [text for text in terms if not (text in clear and self._understood(text))]
            for text in unclear:
                if _EMBARGO.search(words_of(text)):
                    self.embargo(text)
            unclear = [text for text in unclear if not _EMBARGO.search(words_of(text))]
            if by_code or (terms and not unclear):
                continue
            if indicator == "0" and not _CLOSED.search(words_of(" ".join([*unclear, *codes]))):
                self.levels.add(PUBLIC)
            elif unclear or codes or not days:
                self._close(" ".join(text for _code, text in subfields) or "506")

    def _understood(self, text: str) -> bool:
        if meaning := _meaning(words_of(text)):
            self._take(meaning, text)
        return bool(meaning) or self._coded(text) or self._until(text)

    def _coded(self, text: str) -> bool:
        found = list(_CODED.finditer(text)) if "/" in text else []
        for code in found:
            if code[2] is not None:
                self.embargo(code[2] or "embargoEnd")
            elif meaning := _meaning(words_of(re.sub("(?i)access$", "", code[1] or code[3]))):
                self._take(meaning, code[0])
            else:
                self._close(code[0])
        return bool(found)

    def _take(self, meaning: str, text: str) -> None:
        self.levels.add(PUBLIC if meaning == EMBARGOED else meaning)
        self.undated += [text] if meaning == EMBARGOED else []

    def _until(self, text: str) -> bool:
        found = len(text) < 300 and _CLOSED.search(words_of(text)) and _UNTIL.fullmatch(text.strip())
        return bool(found) and self._day(found[1] or found[2])  # type: ignore[index]

    def _day(self, text: str) -> bool:
        """Whatever is in doubt, the embargo lasts the longer."""
        if len(re.findall(r"[^\W\d]+", text)) > _DATE_WORDS:
            return False
        orders = ("dmy", "mdy") if needs_order(text := text.strip()) else ("",)
        readings = {day for order in orders for day, whole in [iso_date(text, order)] if whole}
        # A year of two digits would be taken for one that is past.
        if not readings or not re.search(r"\d{4}", text) or max(readings) >= "9999":
            return False
        self.days.append(day := _after(max(readings)))
        if readings != {day}:
            note = "“%(text)s” is not one clear day, so the embargo lasts until %(day)s. Write it as year-month-day."
            self.notes.append(note % {"text": text[:100], "day": day})
        return True

    def _close(self, text: str) -> None:
        self.levels.add(STAFF)
        note = (
            "The access statement “%(text)s” was not understood, so only staff can see this document. "
            "Set its access by hand, or write staff, readers or public."
        )
        self.notes.append(note % {"text": text[:100]})


def _notes_in(marc: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """The first indicator and the subfields of each 506 in MARC-in-JSON. Any record may have a key called "marc"."""
    try:
        notes = [entry["506"] for entry in orjson.loads(marc)["fields"] if "506" in entry]
        return [
            (note["ind1"], [(code, str(text)) for part in note["subfields"] for code, text in part.items()])
            for note in notes
        ]
    except (ValueError, TypeError, KeyError, AttributeError):
        return []


def _meaning(words: str) -> str:
    return READERS if _FOR_MEMBERS.fullmatch(words) else _MEANINGS.get(" ".join(_ACCESS.sub("", words).split()), "")


def _after(day: str) -> str:
    """A day itself, or the first one after a year or a month."""
    year, *rest = map(int, day.split("-"))
    if len(rest) == 2:
        return day
    month = rest[0] if rest else 12
    return date(year + month // 12, month % 12 + 1, 1).isoformat()


@lru_cache(maxsize=4096)
def _kind_of(name: str) -> str:
    """The method of `_Reading` that reads a field of this name."""
    words = words_of(_LANGUAGE.sub("", name))
    if _EMBARGO.search(words):
        return "" if _EMBARGO_START.search(words) else "embargo"
    kinds = {
        "level": _ACCESS_FIELD,
        "restriction": _RESTRICTION_FIELD,
        "visibility": _VISIBILITY_FIELD,
        "note": _NOTE_FIELD,
        "day_to_come": _DAY_OF_OPENING,
    }
    for kind, names in kinds.items():
        if names.fullmatch(words):
            return kind
    return "rights" if "rights" in words.split() else ""


def _texts_in(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _texts_in(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item, name)
    elif value is not None:
        yield name, as_text(value)
