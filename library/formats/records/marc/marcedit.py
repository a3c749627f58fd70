"""MarcEdit's text form of MARC 21 (.mrk), which the Library of Congress calls MARCMaker.

pymarc's reader holds the whole file, knows none of the names in braces, and stops at the first bad line.
"""

import re
import unicodedata
from collections.abc import Iterator

import pymarc

from library.formats.record import FormatError, Record, Row
from library.formats.records import text
from library.formats.records.marc import kept
from library.formats.records.marc.incoming import record_of
from library.formats.records.source import ReadOptions, Source

_START = re.compile(rb"=(?:LDR|000) +[\d \\]{5}")
_FIELD = re.compile(r"=([0-9A-Za-z]{3})(?: {1,2}|\t|$)(.*)", re.DOTALL)
_LETTERS = {
    **{"dollar": "$", "bsol": "\\", "lcub": "{", "rcub": "}", "Lstrok": "Ł", "lstrok": "ł", "Ostrok": "Ø"},
    **{"ostrok": "ø", "Dstrok": "Đ", "dstrok": "đ", "THORN": "Þ", "thorn": "þ", "AElig": "Æ", "aelig": "æ"},
    **{"OElig": "Œ", "oelig": "œ", "eth": "ð", "Ohorn": "Ơ", "ohorn": "ơ", "Uhorn": "Ư", "uhorn": "ư", "inodot": "ı"},
    **{"softsign": "ʹ", "hardsign": "ʺ", "mlrhring": "ʼ", "mllhring": "ʻ", "middot": "·", "flat": "♭", "sharp": "♯"},
    **{"reg": "®", "copy": "©", "phono": "℗", "plusmn": "±", "pound": "£", "euro": "€", "deg": "°", "scriptl": "ℓ"},
    **{"iquest": "¿", "iexcl": "¡", "szlig": "ß"},
}
# As in MARC-8, an accent stands before its letter.
_ACCENTS = {
    **{"grave": 0x300, "acute": 0x301, "circ": 0x302, "tilde": 0x303, "macr": 0x304, "breve": 0x306, "dot": 0x307},
    **{"uml": 0x308, "diaer": 0x308, "hooka": 0x309, "ring": 0x30A, "dblac": 0x30B, "caron": 0x30C, "dotb": 0x323},
    **{"dbldotb": 0x324, "ringb": 0x325, "commab": 0x326, "cedil": 0x327, "ogon": 0x328, "breveb": 0x32E},
    **{"under": 0x332, "dblunder": 0x333, "llig": 0xFE20, "rlig": 0xFE21, "ldbltil": 0xFE22, "rdbltil": 0xFE23},
}
# Some letters have one name with their accent: {eacute}.
_NAMED = re.compile(
    rf"((?:\{{(?:{'|'.join(_ACCENTS)})\}})*)(?:\{{([A-Za-z])({'|'.join(_ACCENTS)})\}}|\{{({'|'.join(_LETTERS)})\}}"
    r"|(?:\{U\+|&#x)((?!D[89A-F])[0-9A-Fa-f]{4})[};]|((?<=\})[^{]))"
)


def matches(name: str, head: bytes) -> bool:
    return name.endswith((".mrk", ".mrk8")) or bool(_START.match(text.ascii_start(head)))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    for number, lines in text.entries(source, options, lambda line: line.startswith(("=LDR", "=000"))):
        yield source.row(number, _record, lines, options)


def _record(lines: text.Entry, options: ReadOptions) -> Record:
    leader, fields = "", []
    for line in re.split(r"\n(?==)", "\n".join(text.sound(lines)).strip()):
        if not (found := _FIELD.fullmatch(re.sub(r" *\n\s*", " ", line.rstrip("\n")))):
            raise FormatError(f"The line “{line[:40]}” is no MARC field. Begin it with =, its tag and two spaces.")
        tag, content = found.groups()
        if tag in ("LDR", "000"):
            leader = content.replace("\\", " ")
        elif tag < "010" or "$" not in content:
            fields.append(kept.control_field(tag, _spelled_out(content.replace("\\", " "))))
        else:
            indicators, *parts = content.split("$")
            subfields = [pymarc.Subfield(part[0], _spelled_out(part[1:])) for part in parts if part]
            fields.append(kept.data_field(tag, re.sub(r"[\\#]", " ", indicators), subfields))
    return record_of(kept.new_record(leader, fields), options)


def _spelled_out(value: str) -> str:
    if "{esc}" in value:
        raise FormatError("The record has another script in MARC-8. In MarcEdit, break it with “Translate to UTF-8”.")
    return _NAMED.sub(_character, value) if "{" in value or "&#x" in value else value


def _character(found: re.Match[str]) -> str:
    before, base, accent, name, code, plain = found.groups()
    letter = base or _LETTERS.get(name) or plain or chr(int(code, 16) or 32)
    accents = [chr(_ACCENTS[one]) for one in (accent, *re.findall(r"\w+", before)) if one]
    return unicodedata.normalize("NFC", letter + "".join(accents))
