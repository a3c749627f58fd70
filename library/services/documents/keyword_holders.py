"""What a process knows of which documents have each keyword. It follows changes as the census does.

A profile asks about a thousand keywords, and in a large library PostgreSQL would read a row for each use of each.
Keys are known by a 32-bit hash, so the rare two that share one count together. That can only blur a profile's weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Max
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.sparse import offsets, ranges, run_bounds
from library.models import Keywords
from library.models.id_lookup import literal
from library.services.base.id_arrays import Ids, binary_rows, selected
from library.services.documents import census_changes

Uses = NDArray[np.int64]  # sorted. Each is a key's hash, followed by a document's id in 32 bits
_ID = 0xFFFFFFFF
_READ_AT_ONCE = 100_000  # documents
_MOST_RECENT = 300_000  # uses by changed documents that are kept apart from the others

_USES = "SELECT hashtext(unnest(keys))::bigint << 32 | document_id FROM library_keywords WHERE document_id {}"
_HASHES = "SELECT string_agg(int4send(hashtext(key)), '' ORDER BY n) FROM unnest(%s::text[]) WITH ORDINALITY _(key, n)"


@dataclass(frozen=True)
class Holders:
    """A snapshot, shared between threads."""

    _earlier: Uses
    _changed: Ids  # the documents of which those no longer tell
    _recent: Uses  # theirs

    def among(self, keys: Sequence[str], documents: NDArray[np.bool_]) -> csr_array:
        """A row for each key, and a column for each place of the census's mask. Only its documents are marked."""
        [(packed,)] = binary_rows(_HASHES, [list(keys)])
        lowest = np.frombuffer(packed or b"", ">i4").astype(np.int64) << 32
        unchanged = documents.copy()
        unchanged[self._changed.clip(max=len(documents) - 1)] = False
        found = _marked(self._earlier, lowest, unchanged)
        return found + _marked(self._recent, lowest, documents) if len(self._recent) else found

    def _updated(self, ids: Ids) -> "Holders":
        read = _read(f"= ANY('{literal(ids.tolist())}'::bigint[])")
        recent = np.sort(np.concatenate([self._recent[~np.isin(self._recent & _ID, ids)], read]))
        changed = np.union1d(self._changed, ids)
        if len(recent) + len(changed) <= _MOST_RECENT:
            return Holders(self._earlier, changed, recent)
        return _of([self._earlier[~np.isin(self._earlier & _ID, changed)], recent])


def _marked(uses: Uses, lowest: NDArray[np.int64], documents: NDArray[np.bool_]) -> csr_array:
    starts = uses.searchsorted(lowest)
    sizes = uses.searchsorted(lowest | _ID, "right") - starts
    ids = (uses.take(ranges(starts, sizes)) & _ID).astype(np.int32)
    kept = documents.take(ids, mode="clip").nonzero()[0]
    bounds = kept.searchsorted(offsets(sizes)).astype(np.int32)
    return csr_array((np.ones(len(kept)), ids.take(kept), bounds), (len(lowest), len(documents)))


def _read(chosen: str) -> Uses:
    uses = np.sort(selected(_USES.format(chosen)))
    return uses[run_bounds(uses)[:-1]]  # two spellings in one document may share a key


def _of(parts: list[Uses]) -> Holders:
    nothing = np.empty(0, np.int64)
    uses = np.concatenate([nothing, *parts])
    uses.sort()
    return Holders(uses, nothing, nothing)


def _read_all() -> Holders:
    firsts = range(0, (Keywords.objects.aggregate(last=Max("pk"))["last"] or 0) + 1, _READ_AT_ONCE)
    return _of([_read(f"BETWEEN {first} AND {first + _READ_AT_ONCE - 1}") for first in firsts])


current = census_changes.Followed(_read_all, Holders._updated).current
