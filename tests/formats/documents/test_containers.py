"""Files that hold their text in several parts, or hold other files."""

import base64
from email.message import EmailMessage
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pypdfium2 as pdfium
import pytest

from library.formats.documents import sniffing
from library.formats.record import FormatError
from tests.formats.documents import files

TEXT = files.ARTICLES["tr"][1]
OFFICE = f'{files.WORD} xmlns:r="r" xmlns:a="a" xmlns:p="p"'


def lines(extracted):
    return extracted.text.split("\n\n")


def relations(**targets):
    links = (f'<Relationship Id="{key}" Type="x/{key}" Target="{target}"/>' for key, target in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"


def message(body=TEXT, **options):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Ziraat Odası <oda@example.org>", "b@example.org", "Buğday hasadı"
    mail["Date"] = "Fri, 05 Mar 2021 10:00:00 +0300"
    mail.set_content(body, **options)
    return mail


def saved_page():
    page = EmailMessage()
    page["From"], page["Date"] = "<Saved by Blink>", "Fri, 05 Mar 2021 10:00:00 +0300"
    page.set_content(f"<html><title>Hasat günü</title><p>{TEXT}", subtype="html", cte="quoted-printable")
    page.add_related(b"p {color: red}", "text", "css")
    return page.as_bytes()


@pytest.mark.parametrize(
    "chunk", [files.page([TEXT]), files.rtf([TEXT]), files.docx([TEXT]), TEXT.encode(), saved_page()], ids=range(5)
)
def test_a_chunk_of_another_format_stands_at_its_place_in_a_docx(read, chunk):
    markup = '<w:altChunk xmlns:r="r" r:id="one"/><w:p><w:r><w:t>Last</w:t></w:r></w:p>'
    parts = {"word/_rels/document.xml.rels": relations(one="/word/part.dat"), "word/part.dat": chunk}
    assert lines(read(files.docx(["First"], markup, parts))) == ["First", TEXT, "Last"]


def test_smartart_stands_at_its_place_in_a_docx(read):
    markup = f'<w:p {OFFICE}><w:r><a:relIds r:dm="one"/></w:r></w:p><w:p><w:r><w:t>Last</w:t></w:r></w:p>'
    diagram = f"<d {OFFICE}><a:t><a:p><a:t>Sow</a:t><a:t>ing</a:t></a:p></a:t><a:p><a:t>Harvest</a:t></a:p></d>"
    parts = {"word/_rels/document.xml.rels": relations(one="diagrams/data1.xml"), "word/diagrams/data1.xml": diagram}
    assert lines(read(files.docx(["First"], markup, parts))) == ["First", "Sowing", "Harvest", "Last"]


def test_slides_come_in_their_order_with_titles_first_and_notes_last(read):
    def slide(*shapes):
        shape = '<p:sp><p:nvSpPr><p:nvPr><p:ph type="{}"/></p:nvPr></p:nvSpPr><a:p><a:t>{}</a:t></a:p></p:sp>'
        return f"<p:sld {OFFICE}>{''.join(shape.format(*each) for each in shapes)}</p:sld>"

    order = '<p:sldId id="9" r:id="b"/><p:sldId id="8" r:id="a"/>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "ppt/presentation.xml": f"<p:presentation {OFFICE}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations(a="slides/1.xml", b="slides/2.xml"),
        "ppt/slides/1.xml": slide(("body", "Last"), ("sldNum", "2")),
        "ppt/slides/2.xml": slide(("body", "Body"), ("ctrTitle", "Buğday hasadı")),
        "ppt/slides/_rels/2.xml.rels": relations(notesSlide="../notes/1.xml"),
        "ppt/notes/1.xml": slide(("body", "Note")),
    }
    extracted = read(files.zipped(parts))
    assert (lines(extracted), extracted.title) == (["Buğday hasadı", "Body", "Note", "Last"], "Buğday hasadı")


@pytest.mark.parametrize("cte", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-9"])
def test_a_message_gives_its_text_subject_sender_and_day(read, cte, charset):
    extracted = read(message(cte=cte, charset=charset).as_bytes())
    assert lines(extracted) == ["Buğday hasadı", TEXT]
    assert (extracted.title, extracted.authors, extracted.date) == ("Buğday hasadı", ["Ziraat Odası"], "2021-03-05")


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"  \n"])
def test_a_message_is_read_whatever_ends_its_lines(read, line_end):
    data = message(cte="quoted-printable").as_bytes().replace(b"\n", line_end)
    assert lines(read(data)) == ["Buğday hasadı", TEXT]


def test_a_message_has_its_body_once_and_then_its_attachments(read):
    mail = message()
    mail.add_alternative(f"<p>{TEXT}</p>", subtype="html")
    mail.add_attachment(files.docx(["Report"]), "application", "octet-stream", filename="a.docx")
    mail.add_attachment(bytes(100), "application", "octet-stream", filename="b.bin")
    mail.add_attachment(message("Forwarded"))
    expected = ["Buğday hasadı", TEXT, "a.docx", "Report", "b.bin", "Buğday hasadı", "Forwarded"]
    assert lines(read(mail.as_bytes())) == expected


def with_locked_file(mail):
    mail.add_attachment(files.doc(["words"], flags=0x100), "application", "msword", filename="a.doc")
    return mail.as_bytes()


def test_a_message_is_read_without_an_attachment_that_cannot_be(read):
    assert lines(read(with_locked_file(message()))) == ["Buğday hasadı", TEXT, "a.doc", "[could not be read]"]


def test_a_message_that_has_nothing_else_fails_with_its_attachment(read):
    with pytest.raises(FormatError, match=r"“a\.doc”, which lies inside.*password"):
        read(with_locked_file(message("")))


@pytest.mark.parametrize("wrapper", ["alternative", "signed"])
def test_apples_messages_and_signed_ones_give_each_part_once(read, wrapper):
    inner, other = MIMEMultipart(), MIMEApplication(b"seal", "pkcs7-signature", name="smime.p7s")
    for part in (MIMEText(TEXT), MIMEApplication(files.docx(["Report"]), name="a.docx"), MIMEText("Regards")):
        inner.attach(part)
    mail = MIMEMultipart(wrapper, _subparts=[inner, other] if wrapper == "signed" else [MIMEText(TEXT), inner])
    assert lines(read(mail.as_bytes())) == [TEXT, "a.docx", "Report", "Regards"]


def test_a_saved_page_is_not_by_its_browser_nor_of_the_day_it_was_saved(read):
    extracted = read(saved_page())
    assert (extracted.text, extracted.title, extracted.authors, extracted.date) == (TEXT, "Hasat günü", [], "")


@pytest.mark.parametrize(
    "opening",
    [
        "From: The director\nTo: All staff\nSubject: Hours",
        "Title: Wheat\nReceived: 12 March 2020\nAccepted: 3 May 2020",
        "From Ankara the train leaves at 10:30\nNote: it is often late",
        '{"source": "archive"}',
    ],
)
def test_a_text_may_open_as_a_message_or_data_does(read, opening):
    assert read(f"{opening}\n\n{TEXT}", "memo.txt").text == f"{opening}\n\n{TEXT}"


WORD_2003 = f"""<?xml version="1.0"?><?mso-application progid="Word.Document"?>
    <w:wordDocument xmlns:w="w" xmlns:aml="aml"><w:body><w:p><w:r><w:t>{TEXT[:20]}</w:t></w:r>
    <w:r><w:footnote><w:p><w:r><w:t>Note</w:t></w:r></w:p></w:footnote></w:r><w:r><w:t>{TEXT[20:]}</w:t></w:r>
    <aml:annotation w:type="Word.Comment"><w:p><w:r><w:t>Comment</w:t></w:r></w:p></aml:annotation></w:p>
    <w:sectPr><w:hdr><w:p><w:r><w:t>Header</w:t></w:r></w:p></w:hdr></w:sectPr></w:body></w:wordDocument>"""
FLAT_DOCX = f"""<pkg:package xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage">
    <pkg:part pkg:name="/word/document.xml"><pkg:xmlData><w:document {files.WORD}>
    {files.tagged([TEXT, "Note"], "<w:p><w:r><w:t>", "</w:t></w:r></w:p>")}</w:document></pkg:xmlData></pkg:part>
    <pkg:part pkg:name="/word/a.png"><pkg:binaryData>{base64.b64encode(b"png").decode()}</pkg:binaryData></pkg:part>
    </pkg:package>"""
FLAT_ODT = f"""<office:document {files.OFFICE} office:mimetype="application/vnd.oasis.opendocument.text">
    <office:body><text:p>{TEXT}</text:p><text:p>Note</text:p></office:body></office:document>"""
JATS = f"<article><front><abstract><p><bold>L</bold>{TEXT[1:]}</p></abstract></front><body><p>Note</p></body></article>"

TEI = f'<TEI xmlns="t"><text><body><p>{TEXT[:2]}<hi>{TEXT[2:]}</hi><del>x</del></p><p>Note</p></body></text></TEI>'
DOCBOOK = f'<!DOCTYPE book SYSTEM "b.dtd"><book><chapter><para>{TEXT}</para><para>Note</para></chapter></book>'
FICTION_BOOK = f'<FictionBook xmlns="f"><body><p>{TEXT}</p><p>Note</p></body><binary>AAAA</binary></FictionBook>'


@pytest.mark.parametrize("source", [WORD_2003, FLAT_DOCX, FLAT_ODT, JATS, TEI, DOCBOOK, FICTION_BOOK], ids=range(7))
def test_a_document_in_one_xml_file_gives_its_text(read, source):
    assert lines(read(source, "a.doc")) == [TEXT, "Note"]


@pytest.mark.parametrize(
    ("data", "name", "named"),
    [
        ('<?xml version="1.0"?><invoice><sum>3</sum></invoice>', "a.doc", "XML"),
        ("<note>\n<to>Ali</to></note>", "a.txt", "XML"),
        ('<?xml version="1.0"?><svg xmlns="s"><text>a</text></svg>', "a", "SVG"),
        ("%!PS-Adobe-3.0\n/a 1 def", "a.ps", "PostScript"),
        ("% thesis\n\\documentclass{article}", "a.tex", "LaTeX"),
        ("\\section{Wheat}\nIt is \\emph{grown}.", "a.tex", "LaTeX"),
        ('{"cells": []}', "a.ipynb", "JSON"),
        ("From a@example.org Fri Mar  5 10:00:00 2021\nReceived: by x\n\nHello", "inbox", "mbox"),
        ("TY  - JOUR\nTI  - Wheat\nER  - ", "a.txt", "RIS"),
        (b"AT&TFORM\0\0\0\1\2DJVM" + bytes(50), "a", "DjVu"),
        (b"\0\0\0\x18ftypheic" + bytes(50), "a.jpg", "HEIC"),
        (files.compound({"PowerPoint Document": b"1"}), "a", "PowerPoint"),
        (files.compound({"__substg1.0_0037001F": b"1"}), "a", "Outlook"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_format_that_is_not_read_is_refused_by_name(read, data, name, named):
    with pytest.raises(FormatError, match=f"format {named}"):
        read(data, name)


@pytest.mark.parametrize(
    ("cover", "kept"),
    [("For the best experience, open this PDF portfolio in Acrobat.", []), ("Two reports.", ["Two reports."])],
)
def test_a_pdf_package_gives_the_documents_in_it(read, tmp_path, cover, kept):
    package = pdfium.PdfDocument(files.pdf([[cover]]))
    for name, data in {"a.pdf": files.pdf([["First"]]), "b.docx": files.docx(["Second"]), "c.joboptions": b"x"}.items():
        package.new_attachment(name).set_data(data)
    package.save(tmp_path / "package")
    assert lines(read((tmp_path / "package").read_bytes())) == [*kept, "First", "Second"]


def test_opendocument_slides_give_their_title_text_and_notes(read):
    frame = '<frame class="{}"><text-box><text:p>{}</text:p></text-box></frame>'.format
    slides = f"<page>{frame('title', 'Buğday hasadı')}<notes>{frame('notes', 'Note')}</notes></page>"
    slides += f"<page>{frame('outline', TEXT)}</page>"
    extracted = read(files.odt(markup=slides, parts={"mimetype": sniffing.ODP}))
    assert (lines(extracted), extracted.title) == (["Buğday hasadı", "Note", TEXT], "Buğday hasadı")
    assert extracted.media_type == sniffing.ODP


def test_an_xfa_form_is_refused_and_not_stored_as_its_notice(read):
    form = b"/Type/Catalog/NeedsRendering true/AcroForm<</Fields[]/XFA[]>>"
    with pytest.raises(FormatError, match="XFA form"):
        read(files.pdf([["Please wait..."]]).replace(b"/Type/Catalog", form))


@pytest.mark.parametrize("kind", ["text/plain; charset=utf-8", "multipart/mixed; boundary=lost"])
def test_a_message_that_misstates_its_form_keeps_its_words(read, kind):
    data = f"From: a@example.org\nContent-Type: {kind}\n\n{TEXT}".encode("cp1254")
    assert read(data).text == TEXT


def test_a_jats_article_gives_its_authors_its_year_and_the_letters_that_its_dtd_names(read):
    person = '<contrib contrib-type="{}"><name><surname>{}</surname><given-names>Ali</given-names></name></contrib>'
    about = (
        person.format("author", "G&uuml;l") + person.format("editor", "Ak") + "<pub-date><year>2019</year></pub-date>"
    )
    front = (
        f"<front><article-meta><article-title>Wheat &amp; rye&ndash;oats</article-title>{about}</article-meta></front>"
    )
    extracted = read(f'<!DOCTYPE article SYSTEM "j.dtd"><article>{front}</article>')
    assert (extracted.title, extracted.authors, extracted.date) == ("Wheat & rye–oats", ["Ali Gül"], "2019")
