"""Word's DOCX: the body with its tables, text boxes and SmartArt, then the notes, with tracked changes accepted."""

import posixpath

from library.formats import xml
from library.formats.documents import embedded
from library.formats.documents.lines import paragraphs
from library.formats.documents.office import drawings, pasted_scans
from library.formats.documents.office.word_text import WordText
from library.formats.documents.package import Package, attributes, values
from library.formats.documents.reading import Content, Reading


def read(reading: Reading) -> Content:
    with Package(reading) as package:
        body = package.main_part() or "word/document.xml"
        folder = posixpath.dirname(body)
        notes = [posixpath.join(folder, name) for name in ("footnotes.xml", "endnotes.xml")]
        text = WordText(package.properties(posixpath.join(folder, "styles.xml")))
        pictures: list[str] = []
        for name in (body, *filter(package.__contains__, notes)):
            related = package.related(name)
            with package.part(name) as stream:
                for element in xml.elements(stream, ("{*}p", "{*}altChunk")):
                    if element.tag.endswith("}p"):
                        text.add(element)
                        text.lines += drawings.words_in(element, package, related)
                        pictures += pasted_scans.named_in(element, related)
                    else:
                        _add_chunk(text, reading, package, related[attributes(element)["id"]])
            text.front.close()
        core = package.properties("docProps/core.xml")
        typed = Content(
            paragraphs("\n".join(text.lines)),
            titles=values(core, "title") + text.titles,
            authors=values(core, "creator"),
            created="".join(values(core, "created")[:1]),
            front=text.front.lines,
        )
        return pasted_scans.added_to(typed, pictures, package, reading)


def _add_chunk(text: WordText, reading: Reading, package: Package, name: str) -> None:
    """Report generators put in a whole web page, RTF or DOCX file, which Word converts when it opens the document."""
    with package.part(name) as stream:
        data = stream.read()
    if data.strip():
        chunk = embedded.read(reading, data, posixpath.basename(name))
        text.lines.append(chunk.text)
        text.front.extend(chunk.front)
