"""EPUB 2 and 3: the chapters in reading order."""

import posixpath
import re
from urllib.parse import unquote

from library.formats.documents import html
from library.formats.documents.package import Package, values
from library.formats.documents.reading import Content, Reading
from library.formats.record import FormatError

# Chapters are read as HTML, which forgives more than XML but would take <title/> for an opening tag.
_EMPTY_ELEMENT = re.compile(r"<((?!br\b)[\w:]++)([^<>]*)/>")


def read(reading: Reading) -> Content:
    with Package(reading) as package:
        index = package.tree("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        book = package.tree(index)
        items = {item.get("id"): item for item in book.iter("{*}item")}
        # Fonts are often listed here too, and do no harm.
        references = package.properties("META-INF/encryption.xml").iter("{*}CipherReference")
        encrypted = {unquote(reference.get("URI", "")) for reference in references}
        chapters = []
        for reference in book.iter("{*}itemref"):
            item = items.get(reference.get("idref"))
            if item is None or "nav" in item.get("properties", "").split():
                continue
            name = posixpath.normpath(posixpath.join(posixpath.dirname(index), unquote(item.get("href"))))
            if name in encrypted:
                raise FormatError("The book is copy-protected (DRM). Ask its publisher for a copy without.")
            if not item.get("media-type", "").startswith("image/"):
                with package.part(name) as stream:
                    page = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", html.decode(stream.read()))
                chapters.append(html.text_of(html.parse(page)))
    dates = [date.text or "" for date in book.iter("{*}date") if "modification" not in date.values()]
    return Content("\n\n".join(chapters), values(book, "title"), values(book, "creator"), "".join(dates[:1]))
