"""The one way XML is parsed: no outside entities, no DTD, no network, no entity bombs.

Entities that a file defines for itself are expanded, and libxml2 stops any that multiply. Its limits on
nesting (256 levels) and on one run of text (10 MB) stay on.
"""

from collections.abc import Iterator, Sequence
from typing import IO, Any, TypeAlias

from lxml import etree

from library.formats.record import FormatError

Element: TypeAlias = etree._Element

_SAFE: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "huge_tree": False,
    "remove_comments": True,
    "remove_pis": True,
}


def parse(source: bytes | IO[bytes]) -> Element:
    """The root of a whole document."""
    parser = etree.XMLParser(**_SAFE)
    try:
        if isinstance(source, bytes):
            return etree.fromstring(source, parser)
        return etree.parse(source, parser).getroot()
    except etree.XMLSyntaxError as error:
        raise _refusal(error) from error


def elements(stream: IO[bytes], tag: str | Sequence[str]) -> Iterator[Element]:
    """Each outermost element named `tag` ("{*}record" for any namespace), in constant memory.

    An element is whole when it is yielded, and is emptied when the next is asked for.
    """
    depth = 0
    try:
        for event, element in etree.iterparse(stream, ("start", "end"), tag=tag, **_SAFE):
            depth += 1 if event == "start" else -1
            if depth == 0:
                yield element
                _forget(element)
    except etree.XMLSyntaxError as error:
        raise _refusal(error) from error


def _forget(element: Element) -> None:
    element.clear()
    while (parent := element.getparent()) is not None:
        del parent[: parent.index(element)]
        element = parent


def _refusal(error: etree.XMLSyntaxError) -> FormatError:
    return FormatError(
        f"The XML is damaged, or relies on outside entities, which are never loaded ({error.msg}). "
        "Export or save the file again."
    )
