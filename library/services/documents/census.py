"""What a process knows of every document: its topics, and the few fields by which lists are narrowed.

PostgreSQL takes most of a second to list half a million matches, and these arrays take a few milliseconds. They are
exact: `current` first reads again the documents that `census_changes` names.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from library.models import MAIN, Filing, Status
from library.models.documents import Opening
from library.models.id_lookup import literal
from library.services.base.id_arrays import Ids, binary_rows
from library.services.documents import census_changes

Mask = NDArray[np.bool_]  # by a document's id. Its last place is no document's, and stands for all beyond it

_MOST_RECENT = 100_000  # topics of changed documents that are kept apart from the others
_LISTED = [status for status in Status.values if status != Status.TRASHED]
_TYPE = Opening.template % {"expressions": "{}"}
_KINDS = f"""
    SELECT {MAIN}, string_agg(int8send(id), ''), filing, reason, status, access, language, left(date, 4),
           {_TYPE.format("type")}, similar_to_id IS NOT NULL, processing
    FROM library_document WHERE {{documents}} GROUP BY 3, 4, 5, 6, 7, 8, 9, 10, 11
    UNION ALL SELECT scheme_id, string_agg(int8send(document_id), ''), filing, reason, '', '', '', '', 0, false, ''
    FROM library_placement WHERE {{placements}} GROUP BY 1, 3, 4
"""
_PAIRS = """
    SELECT string_agg(int8send(id << 32 | topic), '') FROM (
        SELECT id, unnest(topics) FROM library_document WHERE {documents}
        UNION ALL SELECT document_id, unnest(topics) FROM library_placement WHERE {placements}
    ) pairs (id, topic)
"""


class Kind(NamedTuple):
    """What many documents have in common. In a further scheme it has only the first two."""

    filing: str = Filing.UNFILED.value
    reason: str = ""
    status: str = ""
    access: str = ""
    language: str = ""
    year: str = ""
    type: int = 0  # as `type_digest` gives it
    near_duplicate: bool = False
    processing: str = ""


@dataclass(frozen=True)
class _Topics:
    """Which documents have which topics. A change costs what it changes, since the bulk is shared."""

    by_document: csr_array
    by_topic: csc_array
    changed: Mask  # the documents of which those two no longer tell
    recent: NDArray[np.int64]  # their topics: rows of a document and a topic

    @classmethod
    def of(cls, pairs: NDArray[Any]) -> "_Topics":
        documents, topics = pairs.T.astype(np.int32)
        shape = int(documents.max(initial=0)) + 2, int(topics.max(initial=0)) + 1
        matrix = csr_array((np.ones(len(pairs), np.bool_), (documents, topics)), shape)
        return cls(matrix, matrix.tocsc(), np.zeros(shape[0], np.bool_), np.empty((0, 2), np.int64))

    def updated(self, ids: Ids, pairs: NDArray[Any]) -> "_Topics":
        changed = self.changed.copy()
        changed[ids.clip(max=len(changed) - 1)] = True
        recent = np.concatenate([self.recent[~np.isin(self.recent[:, 0], ids)], pairs])
        if len(recent) <= _MOST_RECENT:
            return replace(self, changed=changed, recent=recent)
        earlier = np.column_stack(self.by_document.tocoo().coords)
        return self.of(np.concatenate([earlier[~changed[earlier[:, 0]]], recent], dtype=np.int32))


@dataclass(frozen=True, eq=False)
class Census:
    """A snapshot, shared between threads. It is the same object until a document changes."""

    _kinds: dict[Kind, int]  # each with its number, in that order
    _numbers: dict[int, NDArray[np.int32]]  # by scheme, the number of each document's kind; 0 if it has no row there
    _topics: _Topics

    def where(self, scheme_id: int = MAIN, **values: Any) -> Mask:
        """The documents that have these values of `Kind`, each one value or a list. The bin only if it is named."""
        placed: dict[str, Any] = {name: values.pop(name) for name in ("filing", "reason") if name in values}
        found = self._having(MAIN, {"status": _LISTED} | values)
        return found & self._having(scheme_id, placed) if placed else found

    def under(self, topic_ids: Collection[int]) -> Ids:
        """The documents that have any of these very topics. One may come several times."""
        topics, wanted = self._topics, np.fromiter(topic_ids, np.int64)
        earlier = topics.by_topic[:, wanted[wanted < topics.by_topic.shape[1]]].indices
        recent = topics.recent[np.isin(topics.recent[:, 1], wanted), 0]
        return np.concatenate([earlier[~topics.changed[earlier]], recent])

    def count_by_topic(self, among: Mask) -> NDArray[np.int64]:
        """By a topic's id, how many of these documents have that very topic."""
        topics = self._topics
        counted = among.take(np.arange(len(topics.changed)), mode="clip") & ~topics.changed
        earlier = topics.by_topic.T @ counted.astype(np.int32)
        recent = topics.recent[among.take(topics.recent[:, 0], mode="clip"), 1]
        counts = np.bincount(recent, minlength=max(len(earlier), topics.recent[:, 1].max(initial=0) + 1))
        counts[: len(earlier)] += earlier
        return counts

    def sum_by_document(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each place of a mask, the sum of the values of its topics. `values` is as long as `count_by_topic`."""
        topics = self._topics
        sums = np.bincount(topics.recent[:, 0], values[topics.recent[:, 1]], len(self._numbers[MAIN])).astype(float)
        earlier = np.where(topics.changed, 0, topics.by_document @ values[: topics.by_document.shape[1]])[: len(sums)]
        sums[: len(earlier)] += earlier
        return sums

    def mask_of(self, ids: Ids) -> Mask:
        mask = np.zeros(len(self._numbers[MAIN]), np.bool_)
        mask[ids[ids < len(mask) - 1]] = True
        return mask

    def kinds_of(self, ids: Ids) -> Counter[Kind]:
        counts = np.bincount(self._numbers[MAIN].take(ids, mode="clip")).tolist()
        return Counter({kind: count for kind, count in zip(self._kinds, counts, strict=False) if count})

    def topics_of(self, ids: Ids) -> csr_array:
        """A row for each document, in the order of their ids, and a column for each topic's id."""
        topics, ids = self._topics, np.sort(ids)
        rows = ids.clip(max=len(topics.changed) - 1)
        earlier = topics.by_document[np.where(topics.changed[rows], -1, rows)]  # the last row is empty
        recent = topics.recent[np.isin(topics.recent[:, 0], ids)]
        earlier.resize(len(ids), max(earlier.shape[1], recent[:, 1].max(initial=0) + 1))
        places = np.searchsorted(ids, recent[:, 0]), recent[:, 1]
        return earlier + csr_array((np.ones(len(recent), np.bool_), places), earlier.shape)

    def _having(self, scheme_id: int, values: dict[str, Any]) -> Mask:
        kinds: Iterable[tuple[Kind, int]] = self._kinds.items()
        for name, value in values.items():
            place, wanted = Kind._fields.index(name), {value} if isinstance(value, str | int) else set(value)
            kinds = [(kind, number) for kind, number in kinds if kind[place] in wanted]
        chosen = np.zeros(len(self._kinds), np.bool_)
        chosen[[number for _kind, number in kinds]] = True
        numbers = self._numbers.get(scheme_id)
        return np.full(len(self._numbers[MAIN]), chosen[0]) if numbers is None else chosen.take(numbers)

    def _updated(self, ids: Ids | None) -> "Census":
        """With these documents, or all, as they are now."""
        chosen = "IS NOT NULL" if ids is None else f"= ANY('{literal(ids.tolist())}'::bigint[])"
        conditions = {"documents": f"id {chosen}", "placements": f"document_id {chosen}"}
        groups = [
            (scheme_id, np.frombuffer(packed, ">i8"), Kind(*kind))
            for scheme_id, packed, *kind in binary_rows(_KINDS.format(**conditions))
        ]
        [(packed,)] = binary_rows(_PAIRS.format(**conditions))
        pairs = np.frombuffer(packed or b"", ">i4").reshape(-1, 2)

        length = max([len(self._numbers[MAIN]), *(int(own.max()) + 2 for _scheme, own, _kind in groups)])
        kinds, numbers = self._kinds.copy(), {}
        for scheme_id in {*self._numbers, *(group[0] for group in groups)}:
            earlier = self._numbers.get(scheme_id, np.empty(0, np.int32))
            numbers[scheme_id] = np.pad(earlier, (0, length - len(earlier)))
            if ids is not None:
                numbers[scheme_id][ids[ids < length]] = 0
        for scheme_id, own, kind in groups:
            numbers[scheme_id][own] = kinds.setdefault(kind, len(kinds))
        return Census(kinds, numbers, _Topics.of(pairs) if ids is None else self._topics.updated(ids, pairs))


_EMPTY = Census({Kind(): 0}, {MAIN: np.zeros(1, np.int32)}, _Topics.of(np.empty((0, 2))))
current = census_changes.Followed(lambda: _EMPTY._updated(None), Census._updated).current


def type_digest(name: str) -> int:
    """The same for a type in any letter case."""
    [(digest,)] = binary_rows(f"SELECT {_TYPE.format('%s::text')}", [name])
    return digest
