"""How common words are in the library, from an even sample of each language's documents.

Every document has a fixed draw, and those with the lowest are kept. So in a large library hardly any writes here.
"""

import hashlib
import time
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from library.models import KeywordSample

if TYPE_CHECKING:
    from classifier.keywords.candidates import Candidates
    from classifier.keywords.usage import Usage

SIZE = 2000
# A full sample changes slowly, so a process reads it only so often.
SECONDS_KEPT = 60

_full: dict[str, tuple[float, "Usage", int]] = {}  # by language: when it was read, its usage and its highest draw


def usage_with(ids: list[int], candidates: "Candidates") -> tuple["Usage", list[KeywordSample]]:
    """The library's usage, and the rows of those documents that now belong in the sample."""
    import numpy as np

    from classifier.keywords.usage import Usage

    language = candidates.language
    read_at, usage, highest = _full.get(language, (0.0, None, 0))
    if usage is None or time.monotonic() - read_at > SECONDS_KEPT:
        stored = list(_in_order(language).values_list("pk", "draw", "terms")[:SIZE])
        terms = {key: np.frombuffer(own, "<u4") for key, _draw, own in stored}
        if len(stored) == SIZE:
            usage, highest = Usage(list(terms.values())), stored[-1][1]
            _full[language] = time.monotonic(), usage, highest
        else:
            terms.update(zip(ids, candidates.terms(), strict=True))
            usage, highest = Usage(list(terms.values())), 2**32
    return usage, [
        KeywordSample(pk=key, language=language, draw=draw, terms=candidates.terms_of(place).astype("<u4").tobytes())
        for place, key in enumerate(ids)
        if (draw := _draw(key)) <= highest
    ]


def write(ids: set[int], rows: list[KeywordSample]) -> None:
    """Replace what these documents, which the caller has locked, had in the sample. Call it last in a transaction."""
    KeywordSample.objects.filter(pk__in_array=ids).delete()
    added = KeywordSample.objects.bulk_create([row for row in rows if row.pk in ids])
    for language in {row.language for row in added}:
        surplus = list(_in_order(language).values_list("pk", flat=True)[SIZE:])
        # Two workers that waited for each other's rows would never end.
        free = KeywordSample.objects.filter(pk__in_array=surplus).select_for_update(skip_locked=True)
        KeywordSample.objects.filter(pk__in_array=list(free.values_list("pk", flat=True))).delete()


def _in_order(language: str) -> QuerySet[KeywordSample]:
    return KeywordSample.objects.filter(language=language).order_by("draw")


def _draw(document_id: int) -> int:
    return int.from_bytes(hashlib.blake2b(b"%d" % document_id, digest_size=4).digest())
