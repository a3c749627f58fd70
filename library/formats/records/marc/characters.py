"""Which character set a MARC 21 record is in. Its leader says so, but is often wrong."""

import codecs
import re
from collections.abc import Callable
from functools import partial

from pymarc import marc8_mapping, marc8_to_unicode

from library.formats.record import FormatError
from library.formats.utf8 import is_utf8

Decoder = Callable[[bytes], str]

_ESCAPE = b"\x1b"
_ASCII = bytes(range(128))
_MARC8 = _ASCII + bytes(marc8_mapping.CODESETS[0x45])
_ACCENTED_LETTER = re.compile(rb"[\xe0-\xf9][A-Za-z]")
_CHARACTER_SET = re.compile(rb"\x1b[($)bgps,-]")
_REFERENCE = re.compile(r"&#x((?!D[89A-F])[0-9A-F]{4}|[12][0-9A-F]{4});", re.I)


def could_be_marc8(records: list[bytes]) -> bool:
    """Whether those that are not UTF-8 fit MARC-8. One record may fit by chance where a file does not."""
    legacy = b"".join(data for data in records if _ESCAPE not in data and not is_utf8(data))
    return len(legacy.translate(None, _MARC8)) * 10 <= len(legacy.translate(None, _ASCII))


def named_decoder(encoding: str) -> Decoder:
    if re.fullmatch(r"marc-?8", encoding, re.I):
        return _marc8
    try:
        b"".decode(codecs.lookup(encoding).name)
    except LookupError:
        raise FormatError(f"“{encoding}” is not a known encoding. Give one such as windows-1254.") from None
    return partial(bytes.decode, encoding=encoding)


def decoder_for(data: bytes, file_fits_marc8: bool) -> Decoder:
    says_utf8 = data[9:10] == b"a"
    if data.isascii():
        return _marc8 if _CHARACTER_SET.search(data) or (b"&#x" in data and not says_utf8) else bytes.decode
    if is_utf8(data):  # MARC-8 puts an accent before a plain letter, which is never valid UTF-8
        return bytes.decode
    fits = _ESCAPE in data or (file_fits_marc8 and not data.translate(None, _MARC8))
    if fits and (not says_utf8 or (_ACCENTED_LETTER.search(data) and data.decode(errors="ignore").isascii())):
        return _marc8
    raise FormatError(
        "The record is in neither UTF-8 nor MARC-8, or has damaged characters. Export it again in UTF-8, "
        "or import the file with its encoding named, such as windows-1254."
    )


def _marc8(data: bytes) -> str:
    if data.isascii() and _ESCAPE not in data:
        text = data.decode()
    else:
        # pymarc does not know the two-byte name of the Latin set.
        text = marc8_to_unicode(data.replace(b"\x1b)!E", b"\x1b)E"), hide_utf8_warnings=True)
    # A character that MARC-8 lacks is written as a numeric reference.
    return _REFERENCE.sub(lambda found: chr(int(found[1], 16)), text) if "&#" in text else text
