"""Collections that are recognised only to tell the librarian what to do with them."""

from collections.abc import Iterator

from library.formats.record import FormatError, Row
from library.formats.records.source import ReadOptions, Source

_SPREADSHEETS = (".xls", ".xlsb", ".xlsx", ".ods", ".numbers")
_RDF = (".ttl", ".turtle", ".nt", ".rdf", ".owl", ".skos", ".xml")
_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".bz2", ".xz")


def matches(name: str, head: bytes) -> bool:
    if name.endswith(_RDF):
        return b"/2004/02/skos/core#" in head and (b"Concept" in head or b"prefLabel" in head)
    return name.endswith(_SPREADSHEETS + _ARCHIVES) and not head.startswith(b"%PDF")


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    if source.name.lower().removesuffix(".gz").endswith(_RDF):
        raise FormatError(
            "This is a SKOS vocabulary, which holds topics and no documents. "
            "Import it on the page Topics, or with “classmark import_topics”."
        )
    if source.name.lower().endswith(_SPREADSHEETS):
        raise FormatError(
            "This spreadsheet is of a kind that cannot be read, or has a password. "
            "Save it as XLSX or CSV, without a password."
        )
    raise FormatError("This kind of archive cannot be read. Unpack it, or pack it as a ZIP file.")
