"""Collections that are recognised only to tell the librarian what to do with them."""

import re
from collections.abc import Iterator

from library.formats.record import FormatError, Row
from library.formats.records.registry import HEAD_BYTES
from library.formats.records.source import ReadOptions, Source
from library.formats.records.values.markup import as_ascii, root_name

_SPREADSHEETS = (".xls", ".xlsb", ".xlsx", ".ods", ".fods", ".numbers")
_RDF = (".ttl", ".turtle", ".nt", ".rdf", ".owl", ".skos", ".xml")
_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".bz2", ".xz")


# Lists of records that are not read, by their root element or their first lines.
_ROOTS = {
    "modsCollection": "MODS",
    "mods": "MODS",
    "mets": "METS",
    "PubmedArticleSet": "PubMed XML",
    "ONIXMessage": "ONIX",
    "calibredb": "Calibre XML",
    "eprints": "EPrints XML",
    "Sources": "Word bibliography",
    "Workbook": "Excel 2003 XML",
}
_STARTS = {
    "EndNote XML": re.compile(r"(?s)<.{0,200}<records>\s*<record>.{0,1000}<ref-type"),
    "EndNote": re.compile(r"%0 [A-Z][\w ]+[\r\n]+%[A-Z0-9] "),
    "PubMed": re.compile(r"PMID- \d+\s+[A-Z]{2,4} *- "),
    "RefWorks": re.compile(r"RT [A-Z][\w ,/]+[\r\n]+(SR|ID|A1|T1) "),
    "Zotero RDF": re.compile(r"(?s)<.{0,200}rdf:RDF.{0,1000}zotero\.org/namespaces/export"),
}


def _list_in(head: bytes) -> str:
    start = as_ascii(head)
    return _ROOTS.get(root_name(head)) or next((name for name, sign in _STARTS.items() if sign.match(start)), "")


def matches(name: str, head: bytes) -> bool:
    if _list_in(head):
        return True
    if name.endswith(_RDF):
        return b"/2004/02/skos/core#" in head and (b"Concept" in head or b"prefLabel" in head)
    return name.endswith(_SPREADSHEETS + _ARCHIVES) and not head.startswith(b"%PDF")


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    with source.open() as stream:
        if name := _list_in(stream.read(HEAD_BYTES)):
            raise FormatError(
                f"This is a list of records in the format {name}, which cannot be read. "
                "Export it again as RIS, BibTeX, MARC, CSV or XLSX."
            )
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
