"""Damage that a record's values took before they came here: mended where that is certain, and always reported."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from classifier.languages.marks import marks_in_order
from library.formats.record import FURTHER_FIELDS, Record, Subject, as_text
from library.formats.records.columns import fold
from library.formats.records.values.dates import date_warning

_WORDED = ("title", "abstract", "authors", "publisher", "rights")

# UTF-8 that was taken for a code page: a first byte, and then one of those that go on with a character.
_GOES_ON = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"
# A pattern that opens with one set of rare letters is sought several times as fast.
# Turkish words in capitals end in Â or Î, and a closing quote may follow: “MİLLÎ”.
_MISREAD_UTF8 = re.compile(f"[{_GOES_ON}](?<![A-ZÇĞİŞ][ÂÎ][”’])(?:(?<=[Â-ÙĂĞĐ].)|(?<=[á-éă].)[{_GOES_ON}])")
# Where windows-1254 and windows-1258 have other letters than windows-1252 for such a first byte.
_OTHER_FIRST_BYTES = re.compile(f"[ĂĞĐ](?=[{_GOES_ON}])")
_AS_WINDOWS_1252 = str.maketrans("ĂĞĐ", "ÃÐÐ")
_LOST_LETTER = re.compile(r"[^\W\d_]\?[^\W\d_A-Z]|[A-Z]\?[A-Z]{2}|\ufffd")
_MISREAD_TURKISH = re.compile("[ðþÐÞÝý](?:(?<!ý)|(?=[a-z]))")
_NOT_TURKISH = re.compile("[^\0-\x7fýÝþÞðÐçÇöÖüÜâîû‘’“”–]")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d{1,3}")
_YEAR_AS_A_NUMBER = re.compile(r"([12])[.,\s]?(\d{3})(?:[.,]0+)?")


def repair(record: Record) -> None:
    words = "\n".join(_words(record))
    if not words.isascii():
        if marks_in_order(words) != words:
            _rewrite(record, marks_in_order, _WORDED)
        _mend_encoding(record, words)
    if "?" in words or "\ufffd" in words:
        _report_lost_letters(record)
    if record.identifiers:
        _mend_identifiers(record)
    if record.warnings:
        _mend_year(record)


def _words(record: Record) -> Iterator[str]:
    yield from (as_text(value) for name in (*_WORDED, *FURTHER_FIELDS) if (value := getattr(record, name)))
    yield from (topic.name for topic in _topics(record))
    if not record.title:
        yield record.text[:300]


def _topics(record: Record) -> list[Subject]:
    return [topic for topics in (record.topics, *record.schemes.values()) for topic in topics]


def _rewrite(record: Record, mend: Callable[[str], str], fields: tuple[str, ...]) -> None:
    def mended(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(mended, value))
        if isinstance(value, dict):
            return {key: mended(item) for key, item in value.items()}
        return mend(value) if isinstance(value, str) else value

    for name in fields:
        record.correct(name, mended(getattr(record, name)))
    for name in FURTHER_FIELDS:
        setattr(record, name, mended(getattr(record, name)))
    for topics in (record.topics, *record.schemes.values()):
        topics[:] = [replace(topic, name=mend(topic.name)) for topic in topics]


def _mend_encoding(record: Record, words: str) -> None:
    if _MISREAD_UTF8.search(words):
        if garbled := next((line for line in words.splitlines() if _read_again(line) != line), ""):
            _rewrite(record, _read_again, (*_WORDED, "text", "metadata"))
            record.warnings.append(
                f"“{garbled[:60]}” is UTF-8 that a program once opened in another encoding, "
                f"and was read as “{_read_again(garbled)[:60]}”. Check the record's letters."
            )
    elif _is_misread_turkish(words, record.language):
        record.warnings.append(
            "The letters ý, þ and ð stand where Turkish has ı, ş and ğ: a program once opened the list in "
            "a Western encoding. Take the list from its source again, or replace those letters."
        )


def _is_misread_turkish(words: str, language: str) -> bool:
    """Icelandic and Czech have those letters too, but among others that Turkish lacks."""
    signs = len(_MISREAD_TURKISH.findall(words)) if language in ("tr", "") else 0
    return signs > (not language) and not _NOT_TURKISH.search(words)


def _read_again(text: str) -> str:
    import ftfy

    if not _MISREAD_UTF8.search(text):
        return text
    western = _OTHER_FIRST_BYTES.sub(lambda found: found[0].translate(_AS_WINDOWS_1252), text)
    mended = ftfy.fix_encoding(western, fix_c1_controls=False)
    return text if mended == western else mended


def _report_lost_letters(record: Record) -> None:
    for name in (record.title, *record.authors, *(topic.name for topic in _topics(record))):
        if _LOST_LETTER.search(name) and not re.search("://|=", name):  # an address may have a query
            record.warnings.append(
                f"“{name[:60]}” has lost letters, as when a list is saved in an encoding that lacks them. "
                "Save it from its source again as UTF-8, and import that as a mended file."
            )
            return


def _mend_identifiers(record: Record) -> None:
    """A rounded number stays: an update must see that it is only a poorer form of what a document has."""
    has_isbns = None
    for identifier in record.identifiers:
        if _ROUNDED.fullmatch(identifier) or re.fullmatch(r"97[89]\d{3}0{7}", identifier):
            record.warnings.append(
                f"The identifier “{identifier}” is a long number that a spreadsheet has rounded, so its last digits "
                "are lost. Take it from its source again, into a column that is formatted as text."
            )
        elif isbn := _whole_isbn(identifier):
            has_isbns = has_isbns or any("isbn" in fold(heading) for heading in record.columns)
            if has_isbns:
                record.correct("identifiers", [isbn if one == identifier else one for one in record.identifiers])
                record.warnings.append(
                    f"A spreadsheet took the ISBN {isbn} for the number {identifier}. It was mended."
                )


def _whole_isbn(written: str) -> str:
    """The ISBN that has lost its first zeros or gained a fraction, if its check digit proves that."""
    if found := re.fullmatch(r"(97[89]\d{10})[.,]0+", written):
        return found[1]
    if (found := re.fullmatch(r"(\d{7,10})(?:[.,]0+)?", written)) and (isbn := found[1].zfill(10)) != written:
        return "" if sum(place * int(digit) for place, digit in enumerate(isbn, 1)) % 11 else isbn
    return ""


def _mend_year(record: Record) -> None:
    """A column of numbers shows the year 1998 as 1.998 or 1998.0."""
    for heading, field in record.columns.items():
        found = _YEAR_AS_A_NUMBER.fullmatch(str(record.metadata.get(heading))) if field == "date" else None
        if found and (warning := date_warning(found[0], record.date)) in record.warnings:
            record.warnings.remove(warning)
            record.correct("date", found[1] + found[2])
            record.correct("metadata", {key: value for key, value in record.metadata.items() if key != heading})
