"""Bytes to text. chardet names the encoding; this module chooses which bytes it sees."""

import codecs
import io
import unicodedata
from typing import IO

from library.formats.record import FormatError

_SAMPLE_SIZE = 2**16
_LINE_SIZE = 2**10


def decode(data: bytes) -> str:
    """A whole file as text, in NFC: windows-1258 writes Vietnamese tones as separate marks."""
    return unicodedata.normalize("NFC", data.decode(detect(io.BytesIO(data)), "replace"))


def open_text(stream: IO[bytes], errors: str = "replace") -> io.TextIOWrapper:
    """A seekable stream as text, in constant memory. Line ends and Unicode forms stay as they are.

    With `errors="surrogateescape"` a reader can tell which row holds a damaged byte.
    """
    return io.TextIOWrapper(stream, detect(stream), errors, newline="")  # type: ignore[type-var]


def detect(stream: IO[bytes]) -> str:
    """The codec that reads a seekable stream, which is left where it was."""
    start = stream.tell()
    sample = _sample(stream)
    stream.seek(start)
    if _is_utf8(sample):
        return "utf-8-sig"

    import chardet

    found = chardet.detect(sample, prefer_superset=True, compat_names=False)["encoding"]
    if found is None:
        raise FormatError("The file does not hold text. Save it again as UTF-8 text.")
    return found


def _sample(stream: IO[bytes]) -> bytes:
    """The lines that are not plain ASCII. Only they tell encodings apart, and they may come late."""
    block = stream.read(_SAMPLE_SIZE)
    if b"\0" in block or block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return block  # UTF-16 and UTF-32 cannot be cut at a line-feed byte
    sample = bytearray()
    while block and len(sample) < _SAMPLE_SIZE:
        if not block.isascii():
            block += stream.readline(_LINE_SIZE)
            sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
        block = stream.read(_SAMPLE_SIZE)
    return bytes(sample)


def _is_utf8(sample: bytes) -> bool:
    """Other encodings almost never form UTF-8's sequences, so a few damaged bytes do not outvote them."""
    if sample.count(0) > len(sample) // 50 or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    text = sample.decode("utf-8", "ignore")
    damaged = len(sample) - len(text.encode())
    return sample.startswith(codecs.BOM_UTF8) or damaged <= len(text) - len(text.encode("ascii", "ignore"))
