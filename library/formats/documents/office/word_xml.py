"""Word's two formats of a single XML file, which are often named .doc: that of Word 2003, and a DOCX laid flat."""

import base64
import io
import zipfile

from lxml import etree

from library.formats import xml
from library.formats.documents import embedded
from library.formats.documents.lines import paragraphs
from library.formats.documents.office.word_text import WordText
from library.formats.documents.package import attributes, unpacked, values
from library.formats.documents.reading import Content, Reading

_LEFT_OUT = ("Word.Comment", "Word.Deletion")


def read(reading: Reading) -> Content:
    root = unpacked(reading)
    if root.tag.endswith("}package"):
        return embedded.read(reading, _packed(root), "document.docx")
    body, none = root.find("{*}body"), xml.parse(b"<none/>")
    etree.strip_elements(body, "{*}hdr", "{*}ftr")
    for annotation in list(body.iter("{*}annotation")):
        if attributes(annotation).get("type") in _LEFT_OUT:
            annotation.clear()
    body.extend(list(body.iter("{*}footnote", "{*}endnote")))  # out of the sentences that they interrupt
    text = WordText(next(root.iter("{*}styles"), none))
    for paragraph in [element for element in body.iter("{*}p") if next(element.iterancestors("{*}p"), None) is None]:
        text.add(paragraph)
    stated = next(root.iter("{*}DocumentProperties"), none)
    titles = values(stated, "Title") + text.titles
    return Content(paragraphs("\n".join(text.lines)), titles, values(stated, "Author"), front=text.front.lines)


def _packed(root: xml.Element) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("[Content_Types].xml", "")
        for part in root.iterfind("{*}part"):
            tree = part.find("{*}xmlData/*")
            content = base64.b64decode(part.findtext("{*}binaryData") or "") if tree is None else etree.tostring(tree)
            archive.writestr(attributes(part)["name"].lstrip("/"), content)
    return data.getvalue()
