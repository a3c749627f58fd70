"""Going through the stored keywords, newest first: after an upgrade, or when a word is barred or allowed again."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from library.models import BarredWord, Document, Keywords, Priority, Stage, bulk, locked
from library.services.base import jobs, locks, work
from library.services.documents.keywords import Bars

KIND = "keywords"
BATCH = 2000


def start(barred_id: int, user: User | None) -> None:
    """Does the first batch now, so that a small library needs no job."""
    if before := _sweep(barred_id, None)[0]:
        jobs.submit(KIND, {"barred_id": barred_id, "before": before}, user)


def run(run: jobs.Run, barred_id: int | None = None, before: int | None = None) -> dict[str, Any]:
    """Without a barred word, every document's keywords are found anew. It keeps the old ones until then."""
    highest, queued = Keywords.objects.aggregate(last=Max("pk"))["last"], run.job.result.get("documents", 0)
    while True:
        with transaction.atomic():
            before, count = _sweep(barred_id, before)
            queued += count
            if not before:
                return run.finish({"documents": queued})
            run.checkpoint(arguments={"barred_id": barred_id, "before": before}, result={"documents": queued})
        run.progress(1 - before / highest)


def _sweep(barred_id: int | None, before: int | None) -> tuple[int | None, int]:
    """One batch. Returns where the next one starts, if there is one, and how many documents were queued."""
    locks.share(locks.Lock.BARRED_WORDS)
    rows = Keywords.objects.order_by("-pk")
    batch = list((rows.filter(pk__lt=before) if before else rows)[:BATCH])
    bars = Bars(BarredWord.objects.filter(pk=barred_id or 0))
    ids = [row.pk for row in batch if barred_id is None or barred_id in row.barred_by or _strip(row, bars)]
    locked(Document.objects.filter(pk__in_array=ids).values_list("id"))
    if barred_id:
        # Read again, since a librarian or a worker may have written before the lock was ours.
        stripped = [row for row in Keywords.objects.filter(pk__in_array=ids) if _strip(row, bars)]
        bulk.update(stripped, ["texts", "keys", "barred_by"])
    work.request_ids(ids, Stage.KEYWORDS, Priority.AGAIN)
    return batch[-1].pk if len(batch) == BATCH else None, len(ids)


def _strip(row: Keywords, bars: Bars) -> bool:
    """Take the barred keywords out of a row in memory. False if it has none."""
    pairs = list(zip(row.texts, row.keys, strict=True))
    against = [[] if row.edited else bars.against(*pair) for pair in pairs]
    kept = [pair for pair, own in zip(pairs, against, strict=True) if not own]
    row.texts, row.keys = [text for text, _key in kept], [key for _text, key in kept]
    row.barred_by = sorted(set(row.barred_by).union(*against))
    return len(kept) < len(pairs)
