"""Articles and books in XML: JATS, TEI, DocBook and FictionBook."""

from lxml import etree

from library.formats.documents.markup import flatten
from library.formats.documents.package import unpacked
from library.formats.documents.reading import Content, Reading

_TITLES = ("article-title", "book-title", "title")
_UNSEEN = ("{*}binary", "{*}tex-math", "{*}del", "{*}journal-meta", "{*}encodingDesc", "{*}revisionDesc")
_INLINE = "hi emph emphasis italic bold strong sub sup sc underline ref xref link a foreign name term quote literal"


def read(reading: Reading) -> Content:
    root = unpacked(reading)
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    # An element is a paragraph unless it stands among words, or is known to be meant to.
    in_line = {child.tag for parent in root.iter() if (parent.text or "").strip() for child in parent}
    tags = {element.tag for element in root.iter()}
    marks = {tag: "\n" for tag in tags if tag.rpartition("}")[2] not in _INLINE.split() and tag not in in_line}
    marks |= {tag: "\n" for tag in tags if tag.rpartition("}")[2] in ("p", "para", "lb", "break")}
    titles = [
        " ".join(flatten(title, marks).split()) for name in _TITLES for title in root.findall(f".//{{*}}{name}")[:1]
    ]
    names = root.xpath("front/article-meta//contrib[not(@contrib-type) or @contrib-type='author']/name")  # JATS's
    authors = [" ".join(filter(None, map(name.findtext, ("given-names", "surname")))) for name in names]
    return Content(flatten(root, marks), titles, authors, root.findtext("front/article-meta/pub-date/year") or "")
