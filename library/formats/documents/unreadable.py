"""Formats that are recognised only to be refused by name, and never stored as if their markup were a text."""

import re
from pathlib import Path

from library.formats.record import FormatError

# How each begins, for those that would pass for text.
_MARKUP = {
    "PostScript": r"\x04?%!(PS|\s)",
    "LaTeX": r"(%.*\n\s*)*+\\(document(class|style)|RequirePackage)\b",
    "SVG": r"(?s)(<[?!].*?>\s*)*+<svg[\s>]",
    "Excel 2003 XML": r"(?s)(<[?!].*?>\s*)*+<(\w+:)?Workbook[\s>]",
    "XML": r"<\?xml\s|<[\w:.-]+\s[^<>]*\bxmlns[:=]|(?s:<([\w:.-]+)>\s*<[\w:.-]+[\s>].*</\w)",
    "JSON": r'(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "mbox": r"From \S+ +[A-Z][a-z]{2},? .*\d\d:\d\d.*\r?\n[\w-]+: ",
    "vCard": r"BEGIN:VCARD\s",
    "iCalendar": r"BEGIN:VCALENDAR\s",
}
_LINE_OF_JSON = re.compile(r'[{}]|^\s*["\[\]\d]')
_LISTS = {
    "RIS": r"(.*\n){0,5}TY  - \w+\s*\n\w\w  - ",
    "BibTeX": r"(%.*\n\s*)*+@(?i:article|book|inbook|incollection|inproceedings|misc|\w+thesis|techreport)\s*\{",
    "MarcEdit": r"=LDR  ",
    "Web of Science": r"FN .*\nVR 1",
}
_SIGNATURES = {
    "DjVu": rb"AT&TFORM",
    "HEIC": rb"....ftyp(hei|mif1|hev)",
    "AVIF": rb"....ftypavi",
    "Kindle (MOBI)": rb".{60}BOOKMOBI",
    "CHM": rb"ITSF",
    "WordPerfect": rb"\xffWPC",
    "Word 2": rb"\xdb\xa5",
    "DVI": rb"\xf7\x02",
    "Photoshop": rb"8BPS",
    "XPS": rb"PK.*(FixedDoc|\.fdseq|\.fpage)",
    "Apple iWork": rb"PK.*(Index/Document\.iwa|Index\.zip)",
}
_RECORDINGS = rb"ID3|OggS|fLaC|RIFF....(WAVE|AVI )|....ftyp|\x1aE\xdf\xa3"
LATEX = (".tex", ".ltx")  # a chapter's file has no preamble to be known by
_ENDINGS = {
    **dict.fromkeys(LATEX, "LaTeX"),
    **dict.fromkeys((".ppt", ".pps"), "PowerPoint 97-2003"),
    **dict.fromkeys((".xls", ".xlsx"), "Excel"),
    **dict.fromkeys((".xps", ".oxps"), "XPS"),
    **dict.fromkeys((".pages", ".key"), "Apple iWork"),
    **{".msg": "Outlook (MSG)", ".pub": "Publisher", ".wps": "Works", ".vsd": "Visio", ".vsdx": "Visio"},
    **{".ods": "OpenDocument (ODS)", ".odg": "OpenDocument (ODG)", ".udf": "UYAP (UDF)", ".zip": "ZIP"},
}
_STREAMS = {"PowerPoint Document": ".ppt", "__substg1.0_": ".msg", "Workbook": ".xls"}


def markup_in(text: str) -> str:
    """The name of the format, if a text is markup that no reader here knows."""
    text = text.lstrip()
    name = next((name for name, start in (_MARKUP | _LISTS).items() if re.match(start, text)), "")
    return "" if name == "JSON" and _is_mostly_prose(text) else name


def _is_mostly_prose(text: str) -> bool:
    """As notes are that open with a piece of code, or a text that has a line of data about itself first."""
    return sum(len(line) for line in text.splitlines() if not _LINE_OF_JSON.search(line)) > 0.6 * len(text)


def refusal(head: bytes, text: str, name: str) -> FormatError:
    """For a file that is no document which can be read. `head` is its start, and `text` that as text."""
    kind = next((kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), "")
    kind = kind or markup_in(text)
    endings = [ending for stream, ending in _STREAMS.items() if stream.encode("utf-16-le") in head]
    kind = kind or _ENDINGS.get([*endings, Path(name).suffix.lower()][0], "")
    if kind in _LISTS:
        return FormatError(f"This is a list of records in the format {kind}, not a document. Import it instead.")
    if kind:
        return FormatError(f"Files in the format {kind} cannot be read. Open it, save it as PDF and upload that.")
    if re.match(_RECORDINGS, head, re.DOTALL):
        return FormatError("This is a sound or video recording, which has no text. Give it a title and label it.")
    return FormatError(
        "The file is damaged, or of a type that cannot be read. Save it as PDF, DOCX, DOC, ODT, RTF, "
        "EPUB, HTML, Markdown or text, or a scan as PNG, JPEG or TIFF."
    )
