"""The records of an XML file, each within the limit of size.

libxml2 builds elements fast, but cannot pass over one that is too large. A file that has such a record is therefore
read again, at a third of the speed, by a builder that can.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, cast

from lxml import etree

from library.formats import xml
from library.formats.limits import LimitExceeded, limits
from library.formats.records.source import Source

# libxml2 refuses a longer text than 10 MB, and a tree takes many times the memory of its XML.
_MOST_FOR_LIBXML2 = 2**21
_ELEMENT_SIZE = 200  # what an element takes in memory, besides its text


def records(source: Source, names: Sequence[str]) -> Iterator[tuple[int, xml.Element | LimitExceeded]]:
    """Each outermost element of one of these names, in any namespace, or its refusal; numbered from 1."""
    given = 0
    with source.open() as stream:
        metered = _Metered(stream, min(_MOST_FOR_LIBXML2, limits().max_record_size))
        try:
            for given, element in enumerate(xml.elements(cast(IO[bytes], metered), [f"{{*}}{n}" for n in names]), 1):
                metered.since_record = 0
                yield given, element
        except _LongRecord:
            pass
        else:
            return
    with source.open() as stream:
        builder = _Builder(names)
        built = (element for _block in xml.fed(stream, builder) for element in builder.take())
        yield from islice(enumerate(built, 1), given, None)


class _LongRecord(Exception):
    pass


class _Metered:
    def __init__(self, stream: IO[bytes], most: int) -> None:
        self.stream, self.most, self.since_record = stream, most, 0

    def read(self, size: int) -> bytes:
        # Reading runs a block ahead of the records, so that no record of more than `most` bytes can slip through.
        block = self.stream.read(min(size, self.most // 2 + 1))
        self.since_record += len(block)
        if self.since_record > self.most // 2 + 1:
            raise _LongRecord
        return block


class _Builder:
    """Builds a record until it passes the limit, and from there on only looks for its end."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.limit = names, limits()
        self.finished: list[xml.Element | LimitExceeded] = []
        self.tree: etree.TreeBuilder | None = None
        self.depth = self.size = 0

    def take(self) -> list[xml.Element | LimitExceeded]:
        finished, self.finished = self.finished, []
        return finished

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if not self.depth:
            if tag.rpartition("}")[2] not in self.names:
                return
            self.tree, self.size = etree.TreeBuilder(), 0
        self.depth += 1
        self._count(_ELEMENT_SIZE + sum(map(len, attributes.values())))
        if self.tree:
            self.tree.start(tag, dict(attributes))

    def data(self, text: str) -> None:
        if self.tree:
            self.tree.data(text)
            self._count(len(text.encode()))

    def end(self, tag: str) -> None:
        if not self.depth:
            return
        self.depth -= 1
        if self.tree:
            self.tree.end(tag)
        if not self.depth:
            self.finished.append(
                self.tree.close() if self.tree else self.limit.exceeded("max_record_size", "The record")
            )
            self.tree = None

    def close(self) -> None:
        pass

    def _count(self, size: int) -> None:
        self.size += size
        if self.size > self.limit.max_record_size:
            self.tree = None
