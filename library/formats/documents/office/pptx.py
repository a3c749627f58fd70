"""PowerPoint's PPTX: each slide's title, then its other text, tables and SmartArt, then its speaker's notes."""

from collections.abc import Iterator

from lxml import etree

from library.formats import xml
from library.formats.documents.front import Front, Look
from library.formats.documents.lines import paragraphs
from library.formats.documents.office import drawings, pasted_scans
from library.formats.documents.package import Package, values
from library.formats.documents.reading import Content, Reading

_STYLES = {"title": "title", "ctrTitle": "title", "subTitle": "subtitle"}  # by the kind of placeholder
_FURNITURE = ("sldNum", "dt", "ftr", "hdr")


def read(reading: Reading) -> Content:
    lines: list[str] = []
    pictures: list[str] = []
    front = Front()
    with Package(reading) as package:
        main = package.main_part() or "ppt/presentation.xml"
        related = package.related(main)
        listed = package.tree(main).findall("{*}sldIdLst/{*}sldId")
        reading.limits.check("max_pages", len(listed), "The file")
        for entry in listed:
            slide = related[next(value for name, value in entry.items() if name.endswith("}id"))]
            pictures += package.related(slide, "/image").values()
            for line, style in _lines(package, slide):
                lines.append(line)
                front.write(line, Look(style=style))
                front.end_paragraph()
            front.close()
            for notes in package.related(slide, "/notesSlide").values():
                lines += [line for line, _style in _lines(package, notes)]
            reading.page_done()
        core = package.properties("docProps/core.xml")
        # The stated title is often that of the template, or of the talk that this one was copied from.
        titles = [" ".join(line.text for line in front.lines if line.style == "title"), *values(core, "title")]
        typed = Content(paragraphs("\n".join(lines)), titles, values(core, "creator"), front=front.lines)
        return pasted_scans.added_to(typed, pictures, package, reading)


def _lines(package: Package, name: str) -> Iterator[tuple[str, str]]:
    slide, related = package.tree(name), package.related(name)
    etree.strip_elements(slide, "{*}Fallback")
    for shape in sorted(slide.iter("{*}sp", "{*}graphicFrame"), key=lambda shape: _STYLES.get(_kind(shape)) != "title"):
        if _kind(shape) not in _FURNITURE:
            for line in (*map(drawings.line_of, shape.iter("{*}p")), *drawings.words_in(shape, package, related)):
                yield line, _STYLES.get(_kind(shape), "")


def _kind(shape: xml.Element) -> str:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "")
