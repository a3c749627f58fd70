"""Pruning the rows of old imports, which a catalogue that is imported every night would pile up for ever.

Three kinds stay. The row that created a document says where it came from, and one that was undone is part of its
history. One that put it in the bin tells a later harvest that no librarian did. Of the others only the documents' ids
stay, packed, since a mended file is paired with them.
"""

import zlib
from collections.abc import Iterator
from itertools import accumulate, pairwise

import orjson
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from library.models import UNFINISHED, Import, ImportRow, Job, Outcome
from library.models.imports import PackedRows, UnknownHeading
from library.services.base import retention

_PART = 5000  # rows. It must stay as it is: stored parts are found by their first position


def expire() -> int:
    """End the time for undoing and resuming."""
    old = Import.objects.filter(pruned=False, expired=False, created_at__lt=retention.cutoff())
    return retention.expire(old.exclude(job__status__in=UNFINISHED).exclude(undo_job__status__in=UNFINISHED))


@transaction.atomic
def prune_next() -> int:
    """One part of one import. Call it once `expire` has nothing left: undoing an import reads later ones' rows too."""
    ended = Import.objects.alias(ended_at=Coalesce("finished_at", "job__finished_at", "created_at"))
    due = ended.filter(pruned=False, expired=True, ended_at__lt=retention.cutoff()).order_by("id")
    due = due.exclude(read_at__isnull=False, finished_at=None)  # finishing keeps its file only if it finds failed rows
    imported = due.select_for_update(no_key=True, skip_locked=True, of=["self"]).first()
    if imported is None or Job.objects.filter(kind="undo_import", status__in=UNFINISHED).exists():
        return 0
    removed = UnknownHeading.objects.filter(removed_by=imported)  # they were kept for undoing it
    if (first := _PART * imported.packed_rows.count()) < imported.rows_read:
        _pack(imported, first)
    elif not retention.delete_some(removed):
        Import.objects.filter(pk=imported.pk).update(pruned=True, preview={} if imported.dry_run else imported.preview)
    return 1


def documents_of(imported: Import) -> Iterator[list[int]]:
    """The document that each row stood for, or 0, a part at a time."""
    for first in range(0, imported.rows_read, _PART):
        # The rows first: if there is no packed part after that, they were still whole.
        ids, packed = _from_rows(imported, first), imported.packed_rows.filter(first=first).first()
        yield list(accumulate(orjson.loads(zlib.decompress(packed.documents)))) if packed else ids


def _from_rows(imported: Import, first: int) -> list[int]:
    rows = _part(imported, first).order_by("position").values_list("document_id", "outcome", "effect")
    return [key if key and (effect or outcome == Outcome.DUPLICATE) else 0 for key, outcome, effect in rows]


def _pack(imported: Import, first: int) -> None:
    ids, rows = [] if imported.dry_run else _from_rows(imported, first), _part(imported, first)
    steps = [key - before for before, key in pairwise([0, *ids])]
    PackedRows.objects.create(imported=imported, first=first, documents=zlib.compress(orjson.dumps(steps)))
    if imported.dry_run:
        rows.delete()
    elif imported.rows_read > 1:  # a purge finds an import that is named after its one document by that row
        rows.filter(undone="").exclude(effect__in=[Outcome.CREATED, Outcome.DELETED]).delete()
    else:
        rows.filter(document_id=None).delete()


def _part(imported: Import, first: int) -> QuerySet[ImportRow]:
    return imported.rows.filter(position__gt=first, position__lte=first + _PART)
