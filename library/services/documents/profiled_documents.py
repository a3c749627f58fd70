"""The documents that keyword profiles are made from and compared with. The census finds them and their topics."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from classifier.keywords.profiles import Rivals, Shares
from classifier.sparse import with_values
from library.models import Filing, Processing, Status
from library.models.id_lookup import literal
from library.services.base.id_arrays import Ids, binary_rows, ids_of
from library.services.documents import census, keyword_holders
from library.services.documents.visibility import Visibility
from library.services.topics.topic_tree import current_tree

MOST_DOCUMENTS = 3000  # a profile is made from so many of a topic's newest
# Readers see profiles, and a document that is confirmed in a further scheme need not be archived yet.
_PROFILED: dict[str, Any] = {"filing": Filing.CONFIRMED, "status": Status.ARCHIVED}

_DIGESTS = """
    SELECT string_agg(int8send(document_id) || int8send(hash_array_extended(keys || texts, document_id)), '')
    FROM library_keywords WHERE document_id = ANY(%s::bigint[])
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

    def under(self, topic_ids: list[int]) -> Ids:
        """Oldest first."""
        return np.flatnonzero(self._census.mask_of(self._census.under(topic_ids)) & self._open)

    def rivals(self, topic_ids: list[int]) -> Rivals:
        """All of the scheme's topics but these."""
        sizes = self._sizes.astype(float)
        sizes[[key for key in topic_ids if key < len(sizes)]] = 0
        sizes[sizes == 0] = np.inf
        holders = keyword_holders.current()

        def totals(keys: list[str]) -> Shares:
            return holders.among(keys, self._open) @ self._census.sum_by_document(1 / sizes)

        def shares(keys: list[str]) -> csr_array:
            held = holders.among(keys, self._open)
            ids = np.flatnonzero(self._census.mask_of(held.indices))
            counts = held[:, ids] @ self._census.topics_of(ids)
            return with_values(counts, counts.data / sizes[counts.indices])

        return Rivals(totals, shares)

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
