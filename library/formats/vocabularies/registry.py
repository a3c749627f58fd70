"""The vocabulary formats. A new one is a module and a line here; each is imported when first used."""

import gzip
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import IO

from library.formats.limits import limits
from library.formats.record import FormatError
from library.formats.vocabularies.concept import Concept, Vocabulary

# Ending -> a module with `read(data: bytes) -> Vocabulary`.
READERS = {
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".rdf", ".xml", ".owl", ".skos"), "skos"),
    **dict.fromkeys((".tsv", ".csv", ".txt"), "annif"),
}


@dataclass(frozen=True, slots=True)
class Writer:
    function: str  # in the module skos
    endings: tuple[str, ...]
    media_type: str
    label: str

    def filename(self, scheme: str = "") -> str:
        return f"{scheme or 'topics'}{self.endings[0]}"

    def write(self, concepts: Iterable[Concept], scheme: str = "") -> bytes:
        """`scheme` is the slug of a further scheme."""
        return getattr(import_module(f"{__package__}.skos"), self.function)(concepts, scheme)


WRITERS = {
    "turtle": Writer("write_turtle", (".ttl",), "text/turtle; charset=utf-8", "SKOS, Turtle"),
    "rdfxml": Writer("write_rdfxml", (".rdf", ".xml"), "application/rdf+xml", "SKOS, RDF/XML"),
}


def read_vocabulary(stream: IO[bytes], name: str) -> Vocabulary:
    """Read a file, which may be gzipped, or raise FormatError."""
    plain = name.lower().removesuffix(".gz")
    module = next((module for ending, module in READERS.items() if plain.endswith(ending)), None)
    if module is None:
        raise FormatError(f"The ending of “{name}” names no vocabulary format. Use one of: {', '.join(READERS)}.")
    allowed = limits()
    try:
        opened = gzip.GzipFile(fileobj=stream, mode="rb") if name.lower().endswith(".gz") else stream
        data = opened.read(allowed.max_markup_size + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise FormatError(f"“{name}” is not a whole gzip file. Download or compress it again.") from None
    allowed.check("max_markup_size", len(data), "The vocabulary")
    vocabulary: Vocabulary = import_module(f"{__package__}.{module}").read(data)
    if not vocabulary.concepts and not vocabulary.errors:
        raise FormatError(f"“{name}” holds no concepts. Give a SKOS file, or one of Annif's TSV or CSV lists.")
    return vocabulary


def format_of(name: str) -> str:
    """The key in WRITERS that a file name's ending asks for."""
    for key, writer in WRITERS.items():
        if name.lower().endswith(writer.endings):
            return key
    endings = ", ".join(ending for writer in WRITERS.values() for ending in writer.endings)
    raise FormatError(f"The ending of “{name}” names no vocabulary format. Use one of: {endings}.")
