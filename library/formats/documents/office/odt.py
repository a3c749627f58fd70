"""OpenDocument text and slides: the body with its tables and frames, then the notes, with tracked changes accepted."""

import re
from functools import cache

from lxml import etree

from library.formats import xml
from library.formats.describing.layout import Line
from library.formats.documents import sniffing
from library.formats.documents.front import Look, inherited, style_named
from library.formats.documents.markup import flatten, front_of
from library.formats.documents.office import pasted_scans
from library.formats.documents.package import Package, attributes, unpacked, values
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
    if sniffing.media_type_of(reading.path) == sniffing.FLAT_ODT:  # all the parts in one XML file
        content = unpacked(reading)
        return _typed(content, next(content.iter("{*}meta"), xml.parse(b"<none/>")), [content])
    with Package(reading) as package:
        if package.properties("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise locked()
        content = package.tree("content.xml")
        typed = _typed(content, package.properties("meta.xml"), [package.properties("styles.xml"), content])
        pictures = [attributes(picture).get("href", "") for picture in content.iter("{*}image")]
        return pasted_scans.added_to(typed, pictures, package, reading)


def _typed(content: xml.Element, meta: xml.Element, styles: list[xml.Element]) -> Content:
    body = content.find("{*}body")
    etree.strip_elements(body, *_UNSEEN, with_tail=False)
    body.extend(list(body.iter(f"{_TEXT}note-body")))  # out of the sentences that they interrupt
    heading = body.find(f".//{_TEXT}p[@{_TEXT}style-name='Title']")
    return Content(
        flatten(body, _MARKS),
        titles=values(meta, "title") + ([] if heading is None else [flatten(heading, _MARKS)]),
        authors=values(meta, "initial-creator") or values(meta, "creator"),  # `creator` saved it last
        created="".join(values(meta, "creation-date")[:1]),
        front=_front(body, styles),
    )


def _front(body: xml.Element, parts: list[xml.Element]) -> list[Line]:
    stated = [(attributes(style), style) for part in parts for style in part.iter("{*}style")]
    styles = {own.get("name", ""): (own.get("parent-style-name", ""), _look(style)) for own, style in stated}
    named = cache(lambda name: inherited(styles, name))

    def look_of(element: xml.Element) -> Look:
        own, name = attributes(element), element.tag.rpartition("}")[2]
        if name in ("soft-page-break", "page"):
            return Look(new_page=True)
        if name == "frame":
            return named(own.get("style-name", "")) | style_named(own.get("class", ""))
        look = named(own.get("style-name", "")) if name in ("p", "h", "span") else Look()
        return Look(style="heading") | look if name == "h" else look

    return front_of(body, _MARKS, look_of)


def _look(style: xml.Element) -> Look:
    stated = {name: value for properties in style for name, value in attributes(properties).items()}
    look = style_named(attributes(style).get("name", ""))
    if size := re.fullmatch(r"(\d+(?:\.\d+)?)(pt|%)", stated.get("font-size", "")):
        look["size"] = float(size[1]) * (1 if size[2] == "pt" else 0.14)  # only headings have shares, of 14 points
    if "font-weight" in stated:
        look["bold"] = stated["font-weight"] in ("bold", "600", "700", "800", "900")
    if "text-align" in stated:
        look["centred"] = stated["text-align"] == "center"
    if "text-position" in stated:
        look["raised"] = bool(re.match("super|[1-9]", stated["text-position"]))
    if stated.get("break-before") == "page" or attributes(style).get("master-page-name"):
        look["new_page"] = True
    return look
