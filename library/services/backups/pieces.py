"""A snapshot's tables, in pieces that later snapshots share. A day copies only the rows that were written since.

PostgreSQL never changes a row in place: each version has its own address and writing transaction. Beside each piece
lies the list of the versions in it. A later snapshot marks its outdated lines, and adds new pieces.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from library.models import DocumentCount
from library.services.backups import archive
from library.services.backups.copies import Copies
from library.services.backups.row_versions import Numbers, RowVersions, document_ids
from library.services.backups.source import Source

PIECE_BYTES = 2**20  # on average. A purge has the pieces that hold the document copied again
MOST_OUTDATED = 1 / 3  # the share of its lines at which a piece is copied again without them
_MOST_SMALL = 8  # pieces of a table that are under a quarter of the size. More are copied again, together
_ONLY_NUMBERS = (DocumentCount._meta.db_table,)


@dataclass(frozen=True)
class Contents:
    """For each line of a piece: the version of the row, and the document that it belongs to, or 0."""

    addresses: Numbers
    writers: Numbers
    documents: Numbers

    def packed(self, origin: bytes) -> bytes:
        steps = np.diff([self.addresses, self.writers, self.documents], prepend=0)
        return origin + zlib.compress(steps.astype("<i8").tobytes(), level=1)

    @classmethod
    def unpacked(cls, packed: bytes, origin: bytes) -> "Contents | None":
        """None if its addresses are those of another table or server, or from before the table was rebuilt."""
        if not packed.startswith(origin):
            return None
        return cls(*np.frombuffer(zlib.decompress(packed[len(origin) :]), "<i8").reshape(3, -1).cumsum(axis=1))


@dataclass(frozen=True)
class _Piece:
    contents: str  # the SHA-256 of its `Contents`
    rows: str
    places: Numbers  # in the table as it is, of the rows that are not outdated
    outdated: NDArray[np.bool_]


def copy_tables(library: Source, copies: Copies) -> Iterator[float]:
    """Fill in the snapshot's pieces. Between two, it yields the share of the tables that are done."""
    tables, documents = copies.snapshot.columns, document_ids(library.database)
    for done, name in enumerate(tables):
        yield done / len(tables)
        for _piece in _Table(name, library, copies, documents).copy():
            yield done / len(tables)


class _Table:
    def __init__(self, name: str, library: Source, copies: Copies, documents: Numbers) -> None:
        self.name, self.library, self.copies, self.documents = name, library, copies, documents
        self.versions = RowVersions.read(library.database, name, copies.snapshot.migrations)
        self.origin = hashlib.sha256(self.versions.origin.encode()).digest()
        self.rows_in_a_piece = max(1, PIECE_BYTES * len(self.versions.addresses) // max(self.versions.size, 1))

    def copy(self) -> Iterator[None]:
        snapshot = self.copies.snapshot
        snapshot.pieces[self.name] = pieces = {}
        is_new = np.ones(len(self.versions.addresses), np.bool_)
        for piece in self._kept():
            pieces[piece.contents] = piece.rows
            is_new[piece.places] = False
            if piece.outdated.any():
                snapshot.outdated[piece.contents] = archive.marks_as_text(piece.outdated.tobytes())
        new = np.flatnonzero(is_new)
        for first in range(0, len(new), self.rows_in_a_piece):
            places = new[first : first + self.rows_in_a_piece]
            owners = self.versions.documents_of(self.library.database, places, snapshot.columns[self.name])
            contents = Contents(self.versions.addresses[places], self.versions.writers[places], owners)
            pieces[self.copies.add([contents.packed(self.origin)])] = self._copy_rows(places)
            yield

    def _kept(self) -> list[_Piece]:
        earlier = self.copies.previous.pieces.get(self.name, {})
        kept = [piece for contents, rows in earlier.items() if (piece := self._if_still_good(contents, rows))]
        full = [piece for piece in kept if 4 * len(piece.outdated) >= self.rows_in_a_piece]
        return full if len(kept) - len(full) > _MOST_SMALL else kept

    def _if_still_good(self, listed_in: str, rows: str) -> _Piece | None:
        packed = self.copies.shared.read(listed_in)  # none in a snapshot of format 3
        if not (contents := packed and Contents.unpacked(packed, self.origin)):
            return None
        places = self.versions.places_of(contents.addresses, contents.writers)
        outdated = places < 0
        if outdated.mean() >= MOST_OUTDATED or not self._may_stay(contents.documents[outdated]):
            return None
        # The same rows give the same bytes, so copying them again mends the earlier snapshots too.
        if self.copies.has_whole(rows) or (not outdated.any() and self._copy_rows(places) == rows):
            return _Piece(listed_in, rows, places[~outdated], outdated)
        return None

    def _may_stay(self, owners: Numbers) -> bool:
        """Outdated rows stay only if they belong to documents that the library still has, so a purge leaves nothing."""
        found = np.searchsorted(self.documents, owners, "right") > np.searchsorted(self.documents, owners)
        return self.name in _ONLY_NUMBERS or bool(found.all())

    def _copy_rows(self, places: Numbers) -> str:
        chosen = self.versions.condition(places)
        return self.library.copy_rows(self.name, lambda rows: self.copies.add(_gzipped(rows)), chosen)


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(level=1, wbits=16 + zlib.MAX_WBITS)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()
