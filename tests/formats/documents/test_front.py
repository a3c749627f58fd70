"""The look of a file's first paragraphs, from which it is described."""

import io

import docx
import pytest
from docx.shared import Pt

from library.formats.documents import registry
from library.formats.documents.reading import Reading
from library.formats.limits import limits
from tests.formats.documents import files


def word():
    document, data = docx.Document(), io.BytesIO()
    document.styles["Normal"].font.size = Pt(12)
    document.styles["Title"].font.size, document.styles["Title"].font.bold = Pt(20), True
    document.add_paragraph("Wheat", "Title").alignment = 1
    document.add_paragraph()
    document.add_paragraph("Ali Kaya").add_run("1").font.superscript = True
    document.add_page_break()
    document.add_paragraph("Rain")
    document.save(data)
    return data.getvalue()


STYLES = """<s xmlns:style="s" xmlns:fo="f">
    <style:style style:name="Title"><style:p fo:font-size="20pt" fo:font-weight="bold"/></style:style>
    <style:style style:name="P1" style:parent-style-name="Title"><style:p fo:text-align="center"/></style:style>
    <style:style style:name="P2"><style:p fo:break-before="page"/></style:style>
    <style:style style:name="T1"><style:p style:text-position="super 58%"/></style:style></s>"""
ODT = """<text:p text:style-name="P1">Wheat</text:p><text:p/>
    <text:p>Ali Kaya<text:span text:style-name="T1">1</text:span></text:p><text:p text:style-name="P2">Rain</text:p>"""
RTF = rb"""{\rtf1{\stylesheet{Normal;}{\s15\b\fs40 Title;}}\pard\s15\qc\b\fs40 Wheat\par
    \pard\plain\par Ali Kaya{\super 1}\par\page Rain\par}"""
HTML = b"""<p class=MsoTitle align=center><b style="font-size:20pt">Wheat</b><p>&nbsp;<p>Ali Kaya<sup>1</sup>
    <p style="page-break-before:always">Rain"""


@pytest.mark.parametrize(
    "data", [word(), files.odt(markup=ODT, parts={"styles.xml": STYLES}), RTF, HTML], ids=["docx", "odt", "rtf", "html"]
)
def test_a_cover_looks_the_same_in_every_format(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    front = registry.content_of(Reading(tmp_path / "file", limits()), "file")[1].front
    assert [
        (line.text, line.page, line.size, line.bold, line.centred, line.style, line.after_gap) for line in front
    ] == [
        ("Wheat", 1, 20, True, True, "title", False),
        ("Ali Kaya", 1, 12, False, False, "", True),
        ("Rain", 2, 12, False, False, "", False),
    ]


def table(whole, row, cell, paragraph):
    rows = [[["a", "b"], [""], ["c"]], [[""], ["d"], ["e"]]]
    cells = (["".join(map(paragraph.format, one)) for one in cells] for cells in rows)
    return whole.format("".join(row.format("".join(map(cell.format, one))) for one in cells)) + paragraph.format("f")


WORD_TABLE = ("<w:tbl>{}</w:tbl>", "<w:tr>{}</w:tr>", "<w:tc>{}</w:tc>", "<w:p><w:r><w:t>{}</w:t></w:r></w:p>")
ODT_TABLE = ("{}", "<table-row>{}</table-row>", "<table-cell>{}</table-cell>", "<text:p>{}</text:p>")
TABLES = {
    "docx": files.docx(markup=table(*WORD_TABLE)),
    "odt": files.odt(markup=table(*ODT_TABLE)),
    "html": table("<table>{}</table>", "<tr>{}</tr>", "<td>{}</td>", "<p>{}</p>").encode(),
    "rtf": rb"{\rtf1\pard\intbl a\par b\cell\cell c\cell\row\cell d\cell e\cell\row\pard f\par}",
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_paragraph_knows_its_cell_in_every_format(tmp_path, kind):
    (tmp_path / "file").write_bytes(TABLES[kind])
    front = registry.content_of(Reading(tmp_path / "file", limits()), "file")[1].front
    expected = {"a": (0, 0), "b": (0, 0), "c": (0, 2), "d": (1, 1), "e": (1, 2), "f": None}
    assert {line.text: line.cell for line in front} == expected
