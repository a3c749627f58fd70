"""Bytes to text. chardet names the encoding; this module chooses which bytes it sees."""

import codecs
import io
import unicodedata
from typing import IO

from library.formats.record import FormatError

_SAMPLE_SIZE = 2**16
_LINE_SIZE = 2**10
# A few words can fit several code pages. Those of the library's languages are the likelier.
_ODDS: dict[str | None, int] = {"cp1254": 10, "iso8859-9": 10, "cp1258": 10, "cp857": 6, "cp1252": 3}


def decode(data: bytes, declared: str = "") -> str:
    """A whole file as text, in NFC: windows-1258 writes Vietnamese tones as separate marks."""
    return unicodedata.normalize("NFC", data.decode(detect(io.BytesIO(data), declared), "replace"))


def open_text(stream: IO[bytes], errors: str = "replace") -> io.TextIOWrapper:
    """A seekable stream as text, in constant memory. Line ends and Unicode forms stay as they are.

    With `errors="surrogateescape"` a reader can tell which row holds a damaged byte.
    """
    return io.TextIOWrapper(stream, detect(stream), errors, newline="")  # type: ignore[type-var]


def detect(stream: IO[bytes], declared: str = "") -> str:
    """The codec that reads a seekable stream, which is left where it was.

    `declared` is the charset that the file names. UTF-8 wins over it, as files get converted.
    """
    start = stream.tell()
    sample = _sample(stream)
    stream.seek(start)
    if not _is_wide(sample) and (codec := "utf-8-sig" if _is_mostly_utf8(sample) else _believable(declared)):
        return codec

    import chardet

    guesses = chardet.detect_all(sample, ignore_threshold=True, prefer_superset=True, compat_names=False)
    found = max(guesses, key=lambda guess: guess["confidence"] * _ODDS.get(guess["encoding"], 1))["encoding"]
    if found is None:
        raise FormatError("The file does not hold text. Save it again as UTF-8 text.")
    return found


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _sample(stream: IO[bytes]) -> bytes:
    """The lines that are not plain ASCII. Only they tell encodings apart, and they may come late."""
    block = stream.read(_SAMPLE_SIZE)
    if _is_wide(block):
        return block  # it cannot be cut at a line-feed byte
    sample = bytearray()
    while block and len(sample) < _SAMPLE_SIZE:
        if not block.isascii():
            block += stream.readline(_LINE_SIZE)
            sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
        block = stream.read(_SAMPLE_SIZE)
    return bytes(sample)


def _is_wide(data: bytes) -> bool:
    """UTF-16 or UTF-32, whose zero bytes keep to every other place, as stray ones and padding do not."""
    lopsided = abs(data[::2].count(0) - data[1::2].count(0)) > 1 + len(data) / 10
    return lopsided or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _is_mostly_utf8(sample: bytes) -> bool:
    """Other encodings almost never form UTF-8's sequences, so a few damaged bytes do not outvote them."""
    text = sample.decode("utf-8", "ignore")
    damaged = len(sample) - len(text.encode())
    return sample.startswith(codecs.BOM_UTF8) or damaged <= len(text) - len(text.encode("ascii", "ignore"))


def _believable(declared: str) -> str:
    """Editors declare Latin-1 or UTF-8 by default, whatever they write. Other charsets are meant."""
    try:
        codec = codecs.lookup(declared).name
    except LookupError:
        return ""
    codec = {"iso8859-9": "cp1254"}.get(codec, codec)  # as browsers read it, with curly quotes
    is_meant = codec.startswith(("cp", "iso8859", "koi8", "mac", "gb", "big5", "euc", "shift"))
    return codec if is_meant and codec not in ("cp1252", "iso8859-1") else ""
