"""Keep a file's title, authors and date only where a person, not a program, is likely to have meant them."""

import datetime
import re
from collections.abc import Sequence

from library.formats.documents.lines import tidy

_LONGEST = 300
_NO_TITLE = re.compile(
    r"""(?ix)
    microsoft\ (office\ )?(word|powerpoint|excel)\ -.*
    | .*\.(docx?|dotx?|rtf|odt|pdf|txt|md|html?|tex|dvi|ps|indd|qx[dp]|pmd|p65|cdr|pptx?|xlsx?)
    | .*\.(tiff?|jpe?g|png)
    | ([a-z]:\\|\\\\|file:|https?://|about:|/\w+/).*
    | \(?(untitled|unknown|unspecified|anonymous|none|no\ title|title|new|normal|print|layout|slide|index|home
        |(untitled|new|word|scanned|pdf)\ (document|page|image)|document|doc|scan|image|img
        |powerpoint\ presentation
        |adsız|başlıksız|isimsiz|başlık|(adsız|yeni)\ (belge|doküman|sayfa)|belge|slayt|bilinmiyor
        |không\ (có\ )?tiêu\ đề|tài\ liệu(\ không\ có\ tiêu\ đề)?|tiêu\ đề)\)?[\ _\d-]*
    | [0-9a-f-]{16,} | \S*_\S*\d\S*
    """
)
_NO_AUTHOR = re.compile(
    r"""(?ix)
    \(?(admin|administrator|user|owner|guest|root|author|unknown|anonymous|unspecified|none|default|home|office
        |your\ name|(windows|microsoft\ office|office|valued\ \w+|preferred|registered)\ (user|customer)
        |pc|my\ ?pc|computer|laptop|hp|dell|acer|asus|lenovo|toshiba|casper|samsung|sony|exper
        |win(dows)?|x+|a+
        |(windows\ |microsoft\ office\ )?kullan[ıi]c[ıi](s[ıi])?|yönetici|yazar|bilinmiyor|bilgisayar
        |người\ dùng(\ windows|\ microsoft\ office)?|tác\ giả|không\ rõ|un-named
        |python-docx|openpyxl|apache\ poi|phpword|calibre|pandoc|camscanner|writer)\)?([\ _-]?pc)?[\ _\d-]*
    """
)
# What programs write when they have no date: the start of their calendar, or the day of their template.
_NO_DATE = re.compile(r"(1601|1904|1970|1980|2000)-01-01T|1899-12-3|1969-12-31T|2013-12-23T23:15")


def title(candidates: Sequence[str]) -> str:
    return next((text for text in map(_line, candidates) if _is_meant(text, _NO_TITLE)), "")


def authors(candidates: Sequence[str]) -> list[str]:
    # Not split at commas, which also stand inside "Surname, Given name".
    names = (_line(name) for candidate in candidates for name in candidate.split(";"))
    return list(dict.fromkeys(name for name in names if _is_meant(name, _NO_AUTHOR)))


def date(stated: str) -> str:
    """The day, month or year that an ISO 8601 date or time gives, if it can be true."""
    stated = stated.strip()
    match = re.match(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?:$|[T ])", stated)
    if not match or _NO_DATE.match(stated):
        return ""
    parts = [int(part) for part in match.groups() if part]
    try:
        day = datetime.date(*[*parts, 1, 1][:3])
    except ValueError:
        return ""
    if day.year < 1000 or day > datetime.date.today() + datetime.timedelta(days=1):
        return ""
    return "-".join(day.isoformat().split("-")[: len(parts)])


def _line(text: str) -> str:
    return " ".join(tidy(text).split())


def _is_meant(text: str, placeholder: re.Pattern[str]) -> bool:
    readable = 1 < len(text) <= _LONGEST and "\ufffd" not in text and any(map(str.isalnum, text))
    return readable and not placeholder.fullmatch(text)
