"""The words of SmartArt and charts, which Word and PowerPoint keep in parts of their own."""

from collections.abc import Iterator, Mapping

from library.formats import xml
from library.formats.documents.package import Package, attributes


def words_in(element: xml.Element, package: Package, related: Mapping[str, str]) -> Iterator[str]:
    """A line for each paragraph of the diagrams and charts that an element shows."""
    for drawing in element.iter("{*}relIds", "{*}chart"):
        stated = attributes(drawing)
        name = related.get(stated.get("dm") or stated.get("id", ""), "")
        yield from map(line_of, package.properties(name).iter("{*}p"))


def line_of(paragraph: xml.Element) -> str:
    return "".join(part.text or "" if part.tag.endswith("}t") else "\n" for part in paragraph.iter("{*}t", "{*}br"))
