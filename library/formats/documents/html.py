"""A web page's own text, without its scripts, menus, banners and footers."""

import codecs
import io
import re

from lxml import etree

from library.formats import encoding
from library.formats.documents.front import Look, style_named
from library.formats.documents.markup import flatten, front_of
from library.formats.documents.reading import Content, Reading
from library.formats.record import FormatError
from library.formats.utf8 import is_utf8
from library.formats.xml import Element

_BLOCKS = """address article aside blockquote br caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table tr ul"""
_MARKS = dict.fromkeys(_BLOCKS.split(), "\n") | {"td": " ", "th": " "}
_HEADING_SIZES = {"h1": 24, "h2": 18, "h3": 14, "h4": 12, "h5": 10, "h6": 8}
_UNSEEN = "title del script style template noscript noframes iframe svg select textarea button rt"
_HIDDEN = etree.XPath(".//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]")
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "search", "dialog")
_FURNITURE_NAME = re.compile(
    r"(?i)(^|\s)((site|main|top|page)[-_]?)?(nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?"
    r"|cookie[-_]?(banner|notice|consent))($|\s)"
)
_DECLARED = re.compile(rb"""(?i)<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?([\w-]+)""")


def read(reading: Reading) -> Content:
    reading.limits.check("max_markup_size", reading.path.stat().st_size, "The page")
    return content_of(decode(reading.path.read_bytes()))


def content_of(page: str) -> Content:
    root = parse(page)
    meta: dict[str, list[str]] = {}
    for element in root.iter("meta"):
        name = element.get("name") or element.get("property") or ""
        meta.setdefault(name.lower(), []).append(element.get("content", ""))

    def stated(*names: str) -> list[str]:
        return next((meta[name] for name in names if name in meta), [])

    titles = [*stated("citation_title", "dc.title", "og:title"), root.findtext("head/title") or ""]
    dates = stated("citation_publication_date", "citation_date", "dc.date", "article:published_time", "date")
    everything = text_of(root)
    titles += [flatten(heading, _MARKS) for heading in root.xpath("(//h1)[1]")]
    main = _own_part(root)
    return Content(
        flatten(main, _MARKS) or everything,  # a page that is all links is still a document
        titles=titles,
        authors=stated("citation_author", "dc.creator", "author"),
        date="".join(dates[:1]),
        front=front_of(main, _MARKS, _look),
    )


def _look(element: Element) -> Look:
    """As far as the tag and its own attributes tell. Style sheets are not read."""
    look, style = style_named(element.get("class", "").removeprefix("Mso")), element.get("style", "").lower()
    if element.tag in _HEADING_SIZES:
        look = Look(size=_HEADING_SIZES[element.tag], bold=True, style="heading") | look
    if size := re.search(r"font-size: *(\d+(?:\.\d+)?)(pt|px)", style):
        look["size"] = float(size[1]) * (1 if size[2] == "pt" else 0.75)
    if element.tag in ("b", "strong") or re.search("font-weight: *(bold|[6-9]00)", style):
        look["bold"] = True
    if "center" in (element.tag, element.get("align", "").lower()) or re.search("text-align: *center", style):
        look["centred"] = True
    if element.tag == "sup":
        look["raised"] = True
    if re.search("break-before: *(always|page)", style):
        look["new_page"] = True
    return look


def decode(data: bytes) -> str:
    """A page that was converted to UTF-8 often keeps its old declaration."""
    stated = "" if is_utf8(data) else _stated(data)
    # chardet would believe any declaration that it was shown.
    return encoding.decode(data, stated or encoding.detect(io.BytesIO(_DECLARED.sub(b"", data))))


def _stated(data: bytes) -> str:
    """Editors declare Latin-1 or UTF-8 by default, whatever they write. Other charsets are meant."""
    declared = _DECLARED.search(data, 0, 8192)
    try:
        codec = codecs.lookup(declared[1].decode() if declared else "").name
    except LookupError:
        return ""
    codec = {"iso8859-9": "cp1254"}.get(codec, codec)  # as browsers read it, with curly quotes
    is_meant = codec.startswith(("cp", "iso8859", "koi8", "mac", "gb", "big5", "euc", "shift"))
    return codec if is_meant and codec not in ("cp1252", "iso8859-1") else ""


def parse(page: str) -> Element:
    # HTML has no entities of its own to expand, and old pages nest deeply by leaving tags open.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows these end tags; libxml2 would drop it.
    page = re.sub(r"(?i)</(html|body)\s*>", "", page)
    root = etree.fromstring(page.encode() or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise FormatError("The page is nested too deeply to be read whole. Print it to PDF and upload that.")
    return etree.Element("html") if root is None else root


def text_of(root: Element) -> str:
    """All that a browser would show. What it would not is removed from the tree."""
    etree.strip_elements(root, *_UNSEEN.split(), with_tail=False)
    for element in _HIDDEN(root):
        if element.tag != "body":  # hidden only until its scripts have run
            element.clear(keep_tail=True)
    return flatten(root, _MARKS)


def _own_part(root: Element) -> Element:
    """The main part, where the page marks one, less whatever is marked as, or looks like, navigation."""
    marked = root.xpath("//*[self::main or @role='main']")
    main = marked[0] if len(marked) == 1 else root
    size = _size(main)
    for element in list(filter(_is_furniture, main.iterdescendants())):
        # Names mislead: a "sidebar" that holds the heading or most of the page is its content.
        if element.tag == "nav" or (element.find(".//h1") is None and _size(element) < size / 2):
            element.clear(keep_tail=True)
    for element in [element for element in main.iter("ul", "div", "td") if _is_menu(element)]:
        element.clear(keep_tail=True)
    return main


def _is_furniture(element: Element) -> bool:
    if element.tag in ("nav", "dialog") or element.get("role") in _FURNITURE_ROLES:
        return True
    if element.tag in ("header", "footer", "aside"):
        return next(element.iterancestors("article", "main"), None) is None
    names = f"{element.get('id', '')} {element.get('class', '')}"
    return element.tag in ("div", "ul", "table", "td", "section") and bool(_FURNITURE_NAME.search(names))


def _is_menu(element: Element) -> bool:
    links = element.findall("a[@href]") + element.findall("li/a[@href]")
    return len(links) > 2 and sum(map(_size, links)) > 0.85 * _size(element)


def _size(element: Element) -> int:
    return len("".join(etree.tostring(element, method="text", encoding=str, with_tail=False).split()))
