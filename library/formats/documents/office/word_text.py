"""WordprocessingML's paragraphs, as DOCX and Word 2003's XML both have them."""

from lxml import etree

from library.formats import xml
from library.formats.documents.front import Front, Look, inherited, style_named
from library.formats.documents.package import attributes

# The soft hyphen is TCVN3's ư. Any other is dropped when the text is tidied.
_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-", "softHyphen": "\xad"}
_WANTED = [f"{{*}}{name}" for name in ("t", "txbxContent", *_MARKS)]
# A text box is written twice, the second time as a fallback for older programs.
_UNSEEN = ("{*}Fallback", "{*}moveFrom", "{*}del", "{*}rt", "{*}tabs", "{*}rPrChange", "{*}pPrChange")
_OFF = ("0", "false", "off")


class WordText:
    """Is given a document's paragraphs one by one."""

    def __init__(self, styles: xml.Element) -> None:
        self.lines: list[str] = []
        self.front = Front()
        self._styles: dict[str, tuple[str, Look]] = {}
        self._usual_style = ""
        self._cell: xml.Element | None = None
        self._row: xml.Element | None = None
        self._plain = Look(size=10) | _look(styles.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        for style in styles.iter("{*}style"):
            stated = attributes(style)
            if stated.get("type") in ("paragraph", "character"):
                key, named = stated.get("styleId", ""), style_named(_value(style.find("{*}name")))
                look = named | _look(style.find("{*}pPr")) | _look(style.find("{*}rPr"))
                self._styles[key] = _value(style.find("{*}basedOn")), look
                if stated["type"] == "paragraph" and stated.get("default", "0") not in _OFF:
                    self._usual_style = key

    @property
    def titles(self) -> list[str]:
        return [line.text for line in self.front.lines[:10] if line.style == "title"]

    def add(self, paragraph: xml.Element) -> None:
        self.lines.append(_text(paragraph))
        if not self.front.is_full:
            self._lay_out(paragraph)

    def _enter_cell(self, paragraph: xml.Element) -> Look:
        cell, row = (next(paragraph.iterancestors(name), None) for name in ("{*}tc", "{*}tr"))
        if row is not self._row and self._row is not None:
            self.front.end_row()
        elif cell is not self._cell and self._cell is not None:
            self.front.end_cell()
        self._cell, self._row = cell, row
        return Look(in_table=cell is not None)

    def _lay_out(self, paragraph: xml.Element) -> None:
        properties = paragraph.find("{*}pPr")
        style = _value(paragraph.find("{*}pPr/{*}pStyle")) or self._usual_style
        look = self._plain | style_named(style) | inherited(self._styles, style) | _look(properties)
        look |= self._enter_cell(paragraph)
        if look.get("new_page"):
            self.front.turn_page()
        boxes = []
        for run in paragraph.iter("{*}r"):
            if next(run.iterancestors("{*}p")) is paragraph:
                own = inherited(self._styles, _value(run.find("{*}rPr/{*}rStyle"))) | _look(run.find("{*}rPr"))
                self._write(run, look | own)
                boxes += run.findall(".//{*}txbxContent")
        self.front.end_paragraph()
        for box in boxes:
            self.front.leave_gap()
            for inner in box.iter("{*}p"):
                if next(inner.iterancestors("{*}p")) is paragraph:
                    self._lay_out(inner)
            self.front.leave_gap()
        section = paragraph.find("{*}pPr/{*}sectPr")
        if section is not None and _value(section.find("{*}type")) != "continuous":
            self.front.turn_page()

    def _write(self, run: xml.Element, look: Look) -> None:
        for part in run:
            name = part.tag.rpartition("}")[2]
            if name == "lastRenderedPageBreak" or (name == "br" and _value(part) == "page"):
                self.front.turn_page()
            elif name in ("tab", "ptab"):
                self.front.write("\t", look)
            else:
                self.front.write((part.text or "").replace("\n", " ") if name == "t" else _MARKS.get(name, ""), look)


def _look(properties: xml.Element | None) -> Look:
    look = Look()
    for element in () if properties is None else properties:
        match element.tag.rpartition("}")[2], _value(element):
            case "sz", value if value.isdecimal():
                look["size"] = int(value) / 2
            case "b", value:
                look["bold"] = value not in _OFF
            case "jc", value:
                look["centred"] = value == "center"
            case "vertAlign", value:
                look["raised"] = value == "superscript"
            case "pageBreakBefore", value:
                look["new_page"] = value not in _OFF
    return look


def _text(paragraph: xml.Element) -> str:
    """What is not shown is removed from the paragraph."""
    etree.strip_elements(paragraph, *_UNSEEN)
    for hidden in list(paragraph.iter("{*}vanish")):
        run = hidden.getparent().getparent()
        if run is not None and run.tag.endswith("}r") and _value(hidden) not in _OFF:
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
