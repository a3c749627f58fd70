"""A file's description: what its pages print, and else its properties, where a person is likely to have meant them."""

import datetime
import mmap
import re
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from library.formats.documents.lines import tidy
from library.formats.documents.reading import Content
from library.formats.record import FormatError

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
_OPENING = 6000  # characters in which an author's name is looked for
_XMP_REACH = 2_000_000  # bytes at each end of a file
_XMP_OF_A_PDF = re.compile(rb"application/pdf|pdf:Producer|pdfaid:")


def described(content: Content, text: str, *, by_account: bool) -> dict[str, Any]:
    """The fields of `Extracted` that describe the document. `text` is the content's, tidied.

    `by_account` is for formats whose "author" is whoever was logged in when the file, or its template, was saved.
    """
    from library.formats.describing.description import Description, describe
    from library.formats.describing.titles import key

    stated, named = title(content.titles), authors(content.authors)
    printed, fault = Description(), ""
    try:
        printed = describe(content.front, text, [stated])
    except Exception as error:  # a page that baffles the describer must not keep a sound file from being read
        frames = traceback.extract_tb(error.__traceback__)
        fault = f"{type(error).__name__} at {', '.join(f'{Path(one.filename).name}:{one.lineno}' for one in frames)}"
    values, pages = printed.values, printed.pages

    def prefer(name: str, value: object) -> None:
        if value and value != values.get(name):
            values[name] = value
            pages.pop(name, None)

    if not (by_account and (printed.title_is_sure or key(stated) == key(values.get("title", "")))):
        prefer("title", stated)
    if not by_account:
        prefer("authors", named)
    # Whoever typed the title into the properties will have looked at the author there too.
    elif not (stated and key(stated) == key(values.get("title", ""))):
        opening = key(text[:_OPENING])
        named = [name for name in named if " " in name and all(key(word) in opening for word in name.split())]
    values.setdefault("authors", named)
    prefer("date", date(content.date))
    own: dict[str, Any] = {name: values.pop(name) for name in ("title", "authors", "date") if name in values}
    return {**own, "more": values, "pages": pages, "fault": fault}


def xmp(path: Path) -> tuple[list[str], list[str]]:
    """The titles and authors in a PDF's XMP packet, which is left uncompressed so that it can be found like this."""
    from library.formats import xml

    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        ends = data[:_XMP_REACH] + data[max(_XMP_REACH, len(data) - _XMP_REACH) :]
    # Pictures and fonts bring packets of their own, and a file that was saved again has its latest last.
    for part in reversed(ends.split(b"<rdf:RDF")[1:]):
        packet, end, _ = part.partition(b"</rdf:RDF>")
        if end and _XMP_OF_A_PDF.search(packet):
            with suppress(FormatError):
                root = xml.parse(b"<rdf:RDF" + packet + end)
                titles, names = (root.iterfind(f".//{{*}}{name}//{{*}}li") for name in ("title", "creator"))
                return [item.text or "" for item in titles], [item.text or "" for item in names]
    return [], []


def title(candidates: Sequence[str]) -> str:
    return next((text for text in map(_line, candidates) if _is_meant(text, _NO_TITLE)), "")


def authors(candidates: Sequence[str]) -> list[str]:
    # Not split at commas, which also stand inside "Surname, Given name".
    names = (_line(name) for candidate in candidates for name in candidate.split(";"))
    return list(dict.fromkeys(name for name in names if _is_meant(name, _NO_AUTHOR) and _has_a_word(name)))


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


def _has_a_word(name: str) -> bool:
    """Unlike `123`, `pc01` or `DESKTOP-4F2K9`, which name an account or a machine."""
    return any(word.strip(".,()").replace("-", "").isalpha() for word in name.split()) or not re.search(r"\d", name)
