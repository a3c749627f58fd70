"""The documents that keyword profiles are made from and compared with. The census finds them and their topics."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from classifier.keywords.profiles import Use
from library.models import Filing, Processing, Status
from library.models.id_lookup import literal
from library.models.keywords import SAMPLED_EVERY
from library.services.base.id_arrays import Ids, binary_rows, ids_of
from library.services.documents import census
from library.services.documents.visibility import Visibility
from library.services.topics.topic_tree import current_tree

MOST_DOCUMENTS = 5000  # a profile is made from so many of a topic's newest
COUNTED_IN_FULL = 50_000  # with more confirmed documents, a common keyword's use elsewhere is counted in a sample
# How many of a keyword's documents are read at first, and then if it may still be among the best. Then all are.
_STAGES = (20, 500)
# Readers see profiles, and a document that is confirmed in a further scheme need not be archived yet.
_PROFILED: dict[str, Any] = {"filing": Filing.CONFIRMED, "status": Status.ARCHIVED}

_DIGESTS = """
    SELECT string_agg(int8send(document_id) || int8send(hash_array_extended(keys || texts, document_id)), '')
    FROM library_keywords WHERE document_id = ANY(%s::bigint[])
"""
# `OFFSET 0` keeps the limit from tempting the planner to go through every document's keywords.
_USES = """
    SELECT key, string_agg(int8send(document_id), '') FROM unnest(%s::text[]) key, LATERAL (
        SELECT * FROM (SELECT document_id FROM library_keywords WHERE keys @> ARRAY[key] {sample} OFFSET 0) held
        LIMIT %s
    ) used GROUP BY key
"""

Key = tuple[int, str]  # a topic's id and a language


class Confirmed:
    """A scheme's confirmed documents in one language, as far as somebody may have their keywords."""

    def __init__(self, scheme_id: int, language: str, visible: Visibility) -> None:
        self._census, self._tree = census.current(), current_tree(scheme_id)
        self._counted = self._census.where(scheme_id, **_PROFILED | visible.values, language=language)
        self._open = self._counted & self._census.where(processing=Processing.DONE)
        if (hidden := visible.text_hidden()) is not None:
            self._open &= ~self._census.mask_of(ids_of(hidden))
        self.count = int(np.count_nonzero(self._counted))
        step = SAMPLED_EVERY if self.count > COUNTED_IN_FULL else 1
        self._stages: list[tuple[int, int | None]] = [*((1, most) for most in _STAGES), (step, None)]
        self._asked: Counter[str] = Counter()

    def under(self, topic_ids: list[int]) -> Ids:
        """Oldest first."""
        return np.flatnonzero(self._census.mask_of(self._census.under(topic_ids)) & self._open)

    def uses(self, keys: list[str]) -> dict[str, Use]:
        """How the scheme's topics use keywords: in part at first, and more fully each time that it is asked."""
        found = dict.fromkeys(keys, Use({}))
        for stage in {self._asked[key] for key in keys}:
            step, most = self._stages[stage]
            statement = _USES.format(sample=f"AND document_id %% {step} = 0" if step > 1 else "")
            rows = binary_rows(statement, [[key for key in keys if self._asked[key] == stage], most])
            having = [np.frombuffer(packed, ">i8").astype(np.int64) for _key, packed in rows]
            for (key, _packed), ids, shares in zip(rows, having, self._shares(having, step), strict=True):
                found[key] = Use(shares, complete=len(ids) != most)
        self._asked.update(keys)
        return found

    def _shares(self, lists: list[Ids], step: int) -> Iterator[dict[int, float]]:
        """For each list of documents, the part that they make of each topic's."""
        lists = [ids[self._open.take(ids, mode="clip")] for ids in lists]
        distinct, columns = np.unique(np.concatenate([np.empty(0, np.int64), *lists]), return_inverse=True)
        rows = np.arange(len(lists)).repeat([len(ids) for ids in lists])
        members = csr_array((np.ones(len(rows)), (rows, columns)), (len(lists), len(distinct)))
        counts = members @ self._census.topics_of(distinct)
        for start, end in pairwise(counts.indptr):
            topics, own = counts.indices[start:end], counts.data[start:end]
            kept = self._sizes[topics] > 0
            yield dict(zip(topics[kept].tolist(), (own[kept] * step / self._sizes[topics[kept]]).tolist(), strict=True))

    @cached_property
    def _sizes(self) -> Ids:
        """By a topic's id; 0 for those of other schemes."""
        sizes = self._census.count_by_topic(self._counted)
        sizes[[key for key in np.flatnonzero(sizes).tolist() if key not in self._tree.topics]] = 0
        return sizes


def with_keywords(candidates: dict[Key, Ids]) -> dict[Key, tuple[list[int], int]]:
    """For each list, the newest that have keywords, if any do, and a digest of those."""
    found: dict[Key, tuple[list[int], int]] = {}
    reach = MOST_DOCUMENTS
    while candidates:
        asked = np.unique(np.concatenate([ids[-reach:] for ids in candidates.values()]))
        [(packed,)] = binary_rows(_DIGESTS, [literal(asked.tolist())])
        held = np.frombuffer(packed or b"", ">i8").reshape(-1, 2).astype(np.int64)
        held = held[held[:, 0].argsort()]
        rows = {key: held[np.isin(held[:, 0], ids[-reach:])][-MOST_DOCUMENTS:] for key, ids in candidates.items()}
        found |= {key: (own[:, 0].tolist(), int(own[:, 1].sum())) for key, own in rows.items() if len(own)}
        # The newest may still be waiting for their keywords.
        lacking = [key for key, own in rows.items() if len(own) < MOST_DOCUMENTS and len(candidates[key]) > reach]
        candidates, reach = {key: candidates[key] for key in lacking}, 4 * reach
    return found
