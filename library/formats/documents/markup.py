"""The text of a tree in which words stand between the tags, as in HTML and ODT."""

from collections.abc import Mapping

from lxml import etree

from library.formats.documents.lines import paragraphs
from library.formats.xml import Element


def flatten(root: Element, marks: Mapping[str, str]) -> str:
    """`marks` gives what an element puts around itself: a line end for a paragraph, a space for a cell."""
    parts = []
    for event, element in etree.iterwalk(root, ("start", "end")):
        parts.append(marks.get(element.tag, ""))
        if event == "start":
            parts.append((element.text or "").replace("\n", " "))
        elif element is not root:
            parts.append((element.tail or "").replace("\n", " "))
    return paragraphs("".join(parts))
