"""Word's DOCX: the body with its tables and text boxes, then the notes, with tracked changes accepted."""

import posixpath

from lxml import etree

from library.formats import xml
from library.formats.documents.lines import paragraphs
from library.formats.documents.package import Package, values
from library.formats.documents.reading import Content, Reading

_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_WANTED = [f"{{*}}{name}" for name in ("t", "txbxContent", *_MARKS)]
# A text box is written twice, the second time as a fallback for older programs.
_UNSEEN = ("{*}Fallback", "{*}moveFrom", "{*}del", "{*}rt", "{*}tabs")
_TITLE_STYLES = ("Title", "KonuBal", "Tiu")  # Word makes a style's id from its name in the user's language


def read(reading: Reading) -> Content:
    with Package(reading) as package:
        body = _main_part(package)
        notes = [posixpath.join(posixpath.dirname(body), name) for name in ("footnotes.xml", "endnotes.xml")]
        lines: list[str] = []
        headings = []
        for name in (body, *filter(package.__contains__, notes)):
            with package.part(name) as stream:
                for paragraph in xml.elements(stream, "{*}p"):
                    lines.append(_text(paragraph))
                    if len(lines) < 10 and _value(paragraph.find("{*}pPr/{*}pStyle")) in _TITLE_STYLES:
                        headings.append(lines[-1])
        core = package.properties("docProps/core.xml")
    return Content(
        paragraphs("\n".join(lines)),
        titles=values(core, "title") + headings,
        authors=values(core, "creator"),
        date="".join(values(core, "created")[:1]),
    )


def _main_part(package: Package) -> str:
    for relation in package.properties("_rels/.rels"):
        if relation.get("Type", "").endswith("/officeDocument"):
            return relation.get("Target", "").lstrip("/")
    return "word/document.xml"


def _text(paragraph: xml.Element) -> str:
    etree.strip_elements(paragraph, *_UNSEEN)
    for hidden in list(paragraph.iter("{*}vanish")):
        run = hidden.getparent().getparent()
        if run is not None and run.tag.endswith("}r") and _value(hidden) not in ("0", "false", "off"):
            run.clear()
    parts = []
    for event, element in etree.iterwalk(paragraph, ("start", "end"), tag=_WANTED):
        name = element.tag.rpartition("}")[2]
        if name != "t":
            parts.append(_MARKS.get(name, "") if event == "start" else "\n" * (name == "txbxContent"))
        elif event == "start" and element.text:
            parts.append(element.text.replace("\n", " "))
    return "".join(parts)


def _value(element: xml.Element | None) -> str:
    return "" if element is None else "".join(element.values()[:1])
