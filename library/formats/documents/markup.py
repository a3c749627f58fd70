"""The text of a tree in which words stand between the tags, as in HTML and ODT."""

from collections.abc import Callable, Mapping

from lxml import etree

from library.formats.describing.layout import Line
from library.formats.documents.front import Front, Look
from library.formats.documents.lines import paragraphs
from library.formats.xml import Element

_LINE_BREAKS = ("br", "line-break")
_CELLS, _ROWS = ("td", "th", "table-cell"), ("tr", "table-row")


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


def front_of(root: Element, marks: Mapping[str, str], look_of: Callable[[Element], Look]) -> list[Line]:
    """The first paragraphs of the same text."""
    front, looks = Front(), [Look(size=12)]
    for event, element in etree.iterwalk(root, ("start", "end")):
        name, mark = element.tag.rpartition("}")[2], marks.get(element.tag, "")
        if front.is_full:
            break
        if name == "text-box":
            front.leave_gap()
        elif event == "end" and name in _CELLS:
            front.end_cell()
        elif event == "end" and name in _ROWS:
            front.end_row()
        elif name == "tab":
            front.write("\t", looks[-1])
        elif name in _LINE_BREAKS or mark != "\n":
            front.write(mark, looks[-1])
        elif event == "end" and name == "p":
            front.end_paragraph()
        else:
            front.end_if_begun()
        if event == "start":
            own = look_of(element) | (Look(in_table=True) if name in _CELLS else Look())
            if own.get("new_page"):
                front.turn_page()
            looks.append(looks[-1] | own)
        else:
            looks.pop()
        front.write(((element.text if event == "start" else element.tail) or "").replace("\n", " "), looks[-1])
    front.end_if_begun()
    return front.lines
