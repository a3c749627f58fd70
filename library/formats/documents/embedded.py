"""Files inside a document: a PDF's attachments, a message's, the parts that Word puts into its text."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

from library.formats.documents import registry, sniffing
from library.formats.documents.reading import Content, MissingProgram, Reading, TakesLong, damaged
from library.formats.limits import LimitExceeded
from library.formats.record import FormatError

_DEEPEST = 5


class UnreadablePart(FormatError):
    """A file inside the document is damaged, locked or of an unknown kind."""


def is_document(data: bytes, name: str) -> bool:
    return sniffing.media_type_of(io.BytesIO(data), name) is not None


def read(reading: Reading, data: bytes, name: str) -> Content:
    """Raises `UnreadablePart`, which fails the whole unless its reader can do without the part."""
    if reading.depth == _DEEPEST:
        raise FormatError("The file holds files within files, too deep to be read. Save them and upload each.")
    with tempfile.NamedTemporaryFile() as copy:
        copy.write(data)
        copy.flush()
        try:
            content = registry.content_of(replace(reading, path=Path(copy.name), depth=reading.depth + 1), name)[1]
        except (TakesLong, MissingProgram, LimitExceeded, MemoryError, ImportError):
            raise
        except Exception as error:  # parsers meet damage with every kind of exception
            cause = error if isinstance(error, FormatError) else damaged()
            where = f"“{name[:100]}”, which lies inside this file, could not be read."
            raise UnreadablePart(f"{where} {cause}") from error
    reading.limits.check("max_text_size", len(content.text), "The file's text")
    reading.page_done()
    return content
