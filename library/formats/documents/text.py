"""Plain text, in any usual encoding."""

from library.formats import encoding
from library.formats.documents.reading import Content, Reading


def read(reading: Reading) -> Content:
    # No encoding takes more than four times the room of UTF-8, so this much is refused unread.
    reading.limits.check("max_text_size", reading.path.stat().st_size // 4, "The file's text")
    return Content(encoding.decode(reading.path.read_bytes()))
