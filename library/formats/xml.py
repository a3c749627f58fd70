"""The one way XML is parsed: no outside entities, no DTD, no network, no entity bombs.

Entities that a file defines for itself are expanded, and libxml2 stops any that multiply. Its limits on
nesting (256 levels) and on one run of text (10 MB) stay on.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, Protocol, TypeAlias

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
_BLOCK = 2**16


class Target(Protocol):
    def start(self, tag: str, attributes: Mapping[str, str]) -> None: ...

    def data(self, text: str) -> None: ...

    def end(self, tag: str) -> None: ...

    def close(self) -> None: ...


def parse(source: bytes | IO[bytes]) -> Element:
    """The root of a whole document."""
    parser = etree.XMLParser(**_SAFE)
    try:
        if isinstance(source, bytes):
            return etree.fromstring(source, parser)
        return etree.parse(source, parser).getroot()
    except etree.XMLSyntaxError as error:
        raise _refusal(error) from error


def fed(stream: IO[bytes], target: Target) -> Iterator[None]:
    """Parse a block at each step, and build no tree. `target` gets even the longest text in small pieces."""
    parser = etree.XMLParser(target=target, **_SAFE)  # type: ignore[call-overload]
    try:
        while block := stream.read(_BLOCK):
            parser.feed(block)
            yield
        parser.close()
        yield
    except etree.XMLSyntaxError as error:
        yield  # what came before the damage still counts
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
