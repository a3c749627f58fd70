"""DSpace's archive packages: the Simple Archive Format, with a folder for each item, and an item's AIP."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from library.formats import xml
from library.formats.encoding import decode
from library.formats.limits import limits
from library.formats.record import Attachment, FormatError, Record, Row
from library.formats.records import dublin_core
from library.formats.records.dublin_core import Term
from library.formats.records.source import MissingFile, ReadOptions, Source
from library.formats.records.values.markup import as_ascii, root_name

DESCRIPTIONS = ("dublin_core.xml", "mets.xml")

_OTHER_SCHEMA = re.compile(r"metadata_\w+\.xml")
_HOUSEKEEPING = ("collections", "relationships")
_ORIGINAL = "ORIGINAL"  # the bundle of the item's own files; the others hold licences, thumbnails and extracted text
_READ_BY = re.compile(r"^permissions: *-r *['\"]?([^'\"]*)")  # the group that may read a file
_EVERYBODY = "Anonymous"
_ADDRESS = "{http://www.w3.org/1999/xlink}href"


def matches(name: str, head: bytes) -> bool:
    root = root_name(head)
    return root == "dublin_core" or (root == "mets" and "dspace.org/schema/aip/" in as_ascii(head))


def read(source: Source, options: ReadOptions) -> Iterator[Row]:
    root = xml.parse(_content(Attachment(source.name, source.open)))
    if not root.tag.endswith("mets"):
        yield Row(source.name, 1, _simple_item(root, source, options))
    elif root.get("TYPE", "").upper().endswith("ITEM"):
        yield Row(source.name, 1, _archived_item(root, source, options))
    else:
        raise FormatError("This package describes a collection or a community of DSpace. Import those of its items.")


def _simple_item(root: xml.Element, source: Source, options: ReadOptions) -> Record:
    def text_in(name: str) -> str:
        return decode(_content(source.beside(name))) if source.folder.has(name) else ""

    handle, originals, others = text_in("handle").strip(), list[str](), list(_HOUSEKEEPING)
    limited: list[tuple[str, str]] = []
    for line in filter(str.strip, text_in("contents").splitlines()):
        name, *remarks = map(str.strip, line.split("\t"))
        bundle = next((remark.removeprefix("bundle:") for remark in remarks if remark.startswith("bundle:")), "")
        files = originals if (bundle or ("LICENSE" if name == "license.txt" else _ORIGINAL)) == _ORIGINAL else others
        files.insert(0 if "primary:true" in remarks else len(files), name)
        groups = [group.strip() for remark in remarks for group in _READ_BY.findall(remark)]
        if files is originals and groups and _EVERYBODY not in groups:
            limited.append(_only_for(groups))
    _pass_over(others, source)
    further = [name for name in source.folder.names if _OTHER_SCHEMA.fullmatch(name)]
    further = [name for name in further if name != posixpath.basename(source.name)]
    terms = [
        dublin_core.dspace_term(schema.get("schema") or "dc", value)
        for schema in (root, *(xml.parse(_content(source.beside(name))) for name in further))
        for value in schema.iterfind("dcvalue")
    ]
    record = _item(terms, handle, dict(zip(originals, originals, strict=True)), source, options)
    record.statements += limited
    if not (source.folder.names or source.folder.has("contents")):
        record.warnings.append("The item came without its files. To have them, send its whole folder as a ZIP file.")
    return record


def _archived_item(root: xml.Element, source: Source, options: ReadOptions) -> Record:
    originals, others = dict[str, str](), list[str]()
    sections = [key for item in root.iterfind("{*}structMap/{*}div") for key in item.get("ADMID", "").split()]
    primary = {pointer.get("FILEID") for pointer in root.iterfind("{*}structMap/{*}div/{*}fptr")}
    for file in sorted(root.iterfind("{*}fileSec//{*}file"), key=lambda file: file.get("ID") not in primary):
        path = next((unquote(place.get(_ADDRESS, "")) for place in file.iterfind("{*}FLocat")), "")
        if (bundle := file.getparent()) is not None and bundle.get("USE") in (_ORIGINAL, "CONTENT"):
            # It is packed under a number. Its own name is the title in its technical description.
            described = (one for one in root.iterfind("{*}amdSec") if one.get("ID") == file.get("ADMID"))
            titles = (term.text for one in described for term in dublin_core.terms_in(one) if term.name == "title")
            originals[path] = next(titles, path)
            sections += file.get("ADMID", "").split()
        else:
            others.append(path)
    _pass_over(others, source)
    terms = [term for section in root.iterfind("{*}dmdSec") for term in dublin_core.terms_in(section)]
    record = _item(terms, root.get("OBJID", "").removeprefix("hdl:"), originals, source, options)
    for section in root.iterfind("{*}amdSec"):
        if section.get("ID") in sections and (policies := section.findall(".//{*}RightsDeclarationMD/{*}Context")):
            record.statements.append(_statement_of(policies))
    return record


def _statement_of(policies: list[xml.Element]) -> tuple[str, str]:
    """DSpace keeps an embargo as the day from which everybody may read an item or one of its files."""
    reading = [policy for policy in policies if policy.find("{*}Permissions[@DISPLAY='true']") is not None]
    if days := [policy.get("start-date", "") for policy in reading if policy.get("CONTEXTCLASS") == "GENERAL PUBLIC"]:
        return "available", min(days)
    return _only_for([policy.findtext("{*}UserName") or policy.get("CONTEXTCLASS", "") for policy in reading])


def _only_for(groups: list[str]) -> tuple[str, str]:
    """No group of DSpace's is known here, so the document is closed, and the report names them."""
    return "access", f"DSpace: {', '.join(groups)}"


def _item(terms: list[Term], handle: str, originals: dict[str, str], source: Source, options: ReadOptions) -> Record:
    """`originals` gives each file's name by its path, the main one first."""
    came = list(filter(source.folder.has, originals))
    more: dict[str, Any] = {
        "id": handle,
        "further_files": [{"file": path, "name": originals[path]} for path in came[1:]],
    }
    if came:
        more |= {"file": came[0], "original_file_name": originals[came[0]]}
    record = dublin_core.record_of(terms, options, more, source.beside)
    if missing := [path for path in originals if path not in came]:
        record.warnings.append(f"The item's file “{missing[0][:200]}” is not in the package. Export the item again.")
    return record


def _pass_over(names: list[str], source: Source) -> None:
    """A file that a record has named is not imported by itself."""
    for name in names:
        with suppress(MissingFile):
            source.beside(name)


def _content(file: Attachment) -> bytes:
    limit = limits()
    with file.open() as stream:
        content = stream.read(limit.max_record_size + 1)
    limit.check("max_record_size", len(content), "The record")
    return content
