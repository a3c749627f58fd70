"""Bytes to text. chardet names the encoding."""

import io
import re
import unicodedata
from typing import IO

from classifier.languages import from_legacy_fonts
from library.formats.record import FormatError
from library.formats.utf8 import is_damaged_utf8

# Each further code page costs the library's languages some accuracy: windows-1256 takes a third of Turkish in capitals.
_ENCODINGS = """
    utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp1254 iso8859-9 cp857 cp1258 cp1252 iso8859-1 cp1250
    cp1251 cp1253 cp1255 gb18030 big5hkscs cp932 cp949 euc_jis_2004
"""
# It may hold a stray zero byte, but not one at every other place, as in UTF-16.
_PLAIN_LINE = re.compile(rb"(?m)^[^\0\n\x80-\xff]++(?:\0[^\0\n\x80-\xff]{2,}+)*+$\n*")
_BLOCK, _SAMPLE = 2**13, 2**16


def decode(data: bytes, stated: str = "") -> str:
    """A whole file as text, in NFC: windows-1258 writes Vietnamese tones as separate marks."""
    return unicodedata.normalize("NFC", data.decode(stated or detect(io.BytesIO(data)), "replace"))


def open_text(stream: IO[bytes], errors: str = "replace") -> io.TextIOWrapper:
    """A seekable stream as text, in constant memory. Line ends and Unicode forms stay as they are.

    With `errors="surrogateescape"` a reader can tell which row holds a damaged byte.
    """
    return io.TextIOWrapper(stream, detect(stream), errors, newline="")  # type: ignore[type-var]


def detect(stream: IO[bytes]) -> str:
    """The codec that reads a seekable stream, which is left where it was."""
    import chardet

    # chardet weighs only the first 16 KB, so it is not given the lines of plain ASCII, which tell nothing.
    start, sample = stream.tell(), b""
    while len(sample) < _SAMPLE and (block := stream.read(_BLOCK)):
        sample += _PLAIN_LINE.sub(b"", block)
    stream.seek(start)
    found = chardet.detect(
        sample,
        include_encodings=_ENCODINGS.split(),
        no_match_encoding="utf-8",
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if not (found or "").startswith("utf") and _is_in_legacy_fonts(sample):
        return "cp1252"
    if found is None:
        raise FormatError("The file does not hold text. Save it again as UTF-8 text.")
    # One wrong byte makes chardet name a code page, in which every accented letter would be garbled.
    return "utf-8" if not found.startswith("utf") and is_damaged_utf8(sample) else found


def _is_in_legacy_fonts(sample: bytes) -> bool:
    """TCVN3 and VNI borrow the codes of windows-1252. Their text is read as that, and converted later."""
    words = sample[:_BLOCK].decode("cp1252", "replace").split()
    accented = sum(not word.isascii() for word in words)
    changed = sum(map(str.__ne__, words, from_legacy_fonts(" ".join(words)).split()))
    return changed > 0.7 * accented
