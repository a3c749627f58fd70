"""A document's file to its text, title, authors and date. One module a format; see `registry`."""

from library.formats.documents.isolation import extract
from library.formats.documents.reading import Extracted, NeedsOcr, TakesLong
from library.formats.documents.sniffing import media_type_of

__all__ = ["Extracted", "NeedsOcr", "TakesLong", "extract", "media_type_of"]
