"""OpenDocument text: the body with its tables and frames, then the notes, with tracked changes accepted."""

from lxml import etree

from library.formats.documents.markup import flatten
from library.formats.documents.package import Package, values
from library.formats.documents.reading import Content, Reading, locked

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_MARKS = {f"{_TEXT}{name}": "\n" for name in ("p", "h", "line-break")} | {
    f"{_TEXT}s": " ",
    f"{_TEXT}tab": " ",
}
_UNSEEN = (
    *("{*}tracked-changes", "{*}annotation", "{*}note-citation", "{*}ruby-text", "{*}binary-data"),
    *("{*}index-title-template", f"{_SVG}*"),
)


def read(reading: Reading) -> Content:
    with Package(reading) as package:
        if package.properties("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise locked()
        body = package.tree("content.xml").find("{*}body")
        meta = package.properties("meta.xml")
    etree.strip_elements(body, *_UNSEEN, with_tail=False)
    body.extend(list(body.iter(f"{_TEXT}note-body")))  # out of the sentences that they interrupt
    heading = body.find(f".//{_TEXT}p[@{_TEXT}style-name='Title']")
    return Content(
        flatten(body, _MARKS),
        titles=values(meta, "title") + ([] if heading is None else [flatten(heading, _MARKS)]),
        authors=values(meta, "initial-creator") or values(meta, "creator"),  # `creator` saved it last
        date="".join(values(meta, "creation-date")[:1]),
    )
