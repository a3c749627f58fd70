import io
import shutil
import struct

import docx
import pytest

from library.formats.record import FormatError
from tests.formats.documents import files


def lines(extracted):
    return extracted.text.split("\n\n")


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def test_docx_gives_tables_text_boxes_and_notes_once_with_changes_accepted(read):
    box = f"<w:txbxContent><w:p>{run('box')}</w:p></w:txbxContent>"
    markup = f"""
        <w:p>{run("Kü")}{run("tüphane")}<w:r><w:tab/></w:r><w:ins>{run("new")}</w:ins>
          <w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:moveFrom>{run("moved")}</w:moveFrom>
          {run("hidden", "<w:vanish/>")}<w:r><w:instrText>PAGE</w:instrText></w:r></w:p>
        <w:tbl><w:tr><w:tc><w:p>{run("left")}</w:p></w:tc><w:tc><w:p>{run("right")}</w:p></w:tc></w:tr></w:tbl>
        <w:p><w:r><Choice>{box}</Choice><Fallback>{box}</Fallback></w:r>{run("after")}</w:p>"""
    notes = {"word/footnotes.xml": f"<w:footnotes {files.WORD}><w:p>{run('note')}</w:p></w:footnotes>"}
    extracted = read(files.docx(markup=markup, parts=notes))
    assert lines(extracted) == ["Kütüphane new", "left", "right", "box", "after", "note"]


def test_docx_takes_its_heading_and_nothing_from_its_template(read):
    document, data = docx.Document(), io.BytesIO()
    document.add_heading("Şehir tarihi", 0)
    document.save(data)
    extracted = read(data.getvalue())
    assert (extracted.title, extracted.authors, extracted.date) == ("Şehir tarihi", [], "")


def test_damaged_properties_do_not_cost_a_docx_its_text(read):
    assert read(files.docx(["words"], parts={"docProps/core.xml": "<broken"})).text == "words"


def test_odt_moves_notes_to_the_end_and_drops_deletions_and_comments(read):
    markup = """
        <text:tracked-changes><text:p>old</text:p></text:tracked-changes>
        <text:h>One<text:s/>two<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p
        >note</text:p></text:note-body></text:note> th<text:span>ree</text:span></text:h>
        <text:p><office:annotation><text:p>comment</text:p></office:annotation>four</text:p>"""
    meta = f"""<m {files.OFFICE} {files.DUBLIN_CORE}><dc:title>Sử ký</dc:title>
        <dc:creator>Last editor</dc:creator>
        <meta:initial-creator>Thư viện</meta:initial-creator>
        <meta:creation-date>2019-03-04T10:11:12</meta:creation-date></m>"""
    extracted = read(files.odt(markup=markup, parts={"meta.xml": meta}))
    assert lines(extracted) == ["One two three", "four", "note"]
    assert (extracted.title, extracted.authors, extracted.date) == ("Sử ký", ["Thư viện"], "")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (rb"{\fonttbl{\f0 Arial;}{\f1\fcharset162 Arial Tur;}}{\f1 \'fd\'FE}\'fd", "ışý"),
        (rb"\deff1{\fonttbl{\f1\fcharset162 Arial;}}" + "ığ".encode("cp1254"), "ığ"),
        (rb"\uc2 a\u305\'3f\'3fb{\uc0\u351 c}\u287??d", "aıbşcğd"),
        ("ığ ệ".encode() + rb" \'e9", "ığ ệ é"),
        (rb"smile \u-10179?\u-8704?", "smile 😀"),
        (rb"a {\deleted old }{\v hidden }b{\*\footnote note} c", "a b c\n\nnote"),
        (rb'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt link}}', "link"),
        (rb"{\header head}a{\pict\bin3 }}}}b{\*\shppict{\pict 00ff}}", "ab"),
        (rb"left\cell right\cell\row", "left\n\nright"),
        (rb"a{\shp{\*\shpinst{\sp{\sn x}}{\shptxt box}}{\shprslt box}}", "a\n\nbox"),
    ],
)
def test_rtf_shows_what_a_word_processor_would(read, body, expected):
    assert read(rb"{\rtf1\ansi " + body + b"}").text == expected


def test_rtf_gives_its_title_and_author_but_not_the_day_it_was_made(read):
    info = rb"{\info{\title I\'fe\'fdk}{\author Ar\'feiv}{\creatim\yr2019\mo3\dy4}{\revtim\yr2021\mo1\dy1}}"
    extracted = read(rb"{\rtf1\ansicpg1254" + info + b"words}")
    assert (extracted.text, extracted.title) == ("words", "Işık")
    assert (extracted.authors, extracted.date) == (["Arşiv"], "")


def test_doc_gives_cells_and_notes_without_field_codes_headers_or_deletions(read):
    body = ["See \x13 HYPERLINK \x13 PAGE \x15 x \x14this\x15 old page\x02", "left\aright\a\a"]
    extracted = read(files.doc(body, footnote="\x02 note\r", header="head\r", deleted="old "))
    assert lines(extracted) == ["See this page", "left", "right", "note"]


def test_word_95_without_antiword_names_the_package(read, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FormatError, match="apt install antiword"):
        read(files.doc(["words"], version=104))


@pytest.mark.skipif(not shutil.which("antiword"), reason="antiword is not installed")
def test_word_95_is_read_by_antiword(read):
    head = bytearray(1024)
    text = b"An old caf\xe9 menu.\r"
    head[:4] = b"\xdc\xa5\x68\x00"
    struct.pack_into("<2I20xI", head, 0x18, 1024, 1024 + len(text), len(text))
    struct.pack_into("<2I", head, 0x60, 700, 16)  # an empty style sheet: antiword crashes without one
    struct.pack_into("<3H", head, 700, 14, 0, 8)
    assert read(files.compound({"WordDocument": bytes(head) + text})).text == "An old café menu."
