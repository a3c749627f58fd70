"""Opening documents' entries, for the order of their words. That is slow, so it is done for few of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.search import pairs
from classifier.search.postings import Mask
from classifier.search.query import Clause, as_sequence
from classifier.search.ranking import Opened
from classifier.search.terms import Word
from library.models.id_lookup import literal
from library.services.base.id_arrays import Ids, binary_rows, selected

WORDS_RANKED = 3000  # of each document
LOOKED_UP = 10_000  # beyond so many documents, going through a whole table is quicker than looking each up

# What is put into these statements holds only numbers and hex digits, never a user's text.
# For others than staff, the words from the open fields on; and only those, if the text is hidden.
_SHOWN = """
    library_searchentry, LATERAL (SELECT {skipped}::int) skipped (skipped),
    LATERAL (SELECT CASE WHEN {hidden} THEN passages[3]::int - skipped ELSE {most} END) shown (shown) WHERE {chosen}
"""
_WORDS = "substr(sequence, 4 * skipped + 1, 4 * shown)"
_ALL = 2**28


@dataclass(frozen=True)
class Entries:
    ids: Ids
    text_hidden: Mask | None  # for each; None for staff, who may also search internal fields

    def beginnings(self) -> Opened:
        select = f"SELECT document_id, {_WORDS}, substr(spellings, skipped + 1, shown) FROM {self._shown(WORDS_RANKED)}"
        found = {key: (sequence, spellings) for key, sequence, spellings in binary_rows(select)}
        return Opened.of([found.get(key, (b"", b"")) for key in self.ids.tolist()])  # one may have just been purged

    def have(self, runs: Sequence[Sequence[Word]]) -> Mask:
        """Which of them have one of these runs of words."""
        needles = [as_sequence([[word] for word in run]).hex() for run in runs]
        readings = " OR ".join(f"position('\\x{needle}'::bytea IN words) > 0" for needle in needles)
        # OFFSET has each sequence fetched once, rather than once for each language that is tried on it.
        opened = f"SELECT document_id, {_WORDS} AS words FROM {self._shown(_ALL)} OFFSET 0"
        return np.isin(self.ids, selected(f"SELECT document_id FROM ({opened}) opened WHERE {readings}"))

    def _shown(self, most: int) -> str:
        skipped, hidden = (
            (0, "false") if self.text_hidden is None else ("passages[1]", _has_id(self.ids[self.text_hidden]))
        )
        return _SHOWN.format(skipped=skipped, hidden=hidden, most=most, chosen=_has_id(self.ids))


def with_pairs(phrase: Clause, ids: Ids, indexed: int) -> Mask:
    """False for most of those in which the phrase's words are not neighbours. So many are `indexed` in all."""
    readings = []
    for words in phrase.readings.values():
        places = pairs.places(np.frombuffer(as_sequence(words), "<u4")).ravel().tolist()
        readings.append(" AND ".join(f"get_bit(bits, {place} & (8 * length(bits) - 1)) = 1" for place in places))
    chosen = _has_id(ids) if len(ids) <= max(LOOKED_UP, indexed // 8) else "true"
    condition = " OR ".join(reading or "true" for reading in readings)
    return np.isin(ids, selected(f"SELECT document_id FROM library_wordpairs WHERE {chosen} AND ({condition})"))


def runs_of(phrase: Clause) -> list[list[Word]]:
    return [[forms[0] for forms in words] for words in phrase.readings.values()]


def _has_id(ids: Ids) -> str:
    return f"document_id = ANY('{literal(ids.tolist())}'::bigint[])"
