"""What became of a document that was public, and up to when harvesters have been able to see every change.

Triggers keep `Publication`, so no way of changing a document can forget to. See the migration that adds them.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from django.db import connection
from django.utils import timezone

from library.models import Document, Merge, Publication
from library.services.documents.visibility import Visibility

# A commit that stamps rows holds this lock, whose second number says in which second it began.
_STAMPING, _EPOCH = 0x436C6D74, datetime(2025, 1, 1, tzinfo=UTC)
_SETTLED = """
    SELECT least(statement_timestamp(), %s + min(objid::bigint) * interval '1 second')
    FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE locktype = 'advisory' AND classid = %s AND datname = current_database()
"""


@dataclass(frozen=True)
class Gone:
    created_at: datetime  # the document's
    withdrawn_at: datetime
    merged_into: Document | None  # the copy that was kept, if they may see it


def fate(document_id: int, visible: Visibility) -> Gone | None:
    """None unless the document was public and no longer is: one that never was must seem never to have existed."""
    marker = Publication.objects.filter(pk=document_id, withdrawn=True).first() if visible.levels else None
    if marker is None:
        return None
    return Gone(marker.created_at, marker.datestamp or timezone.now(), _successor(document_id, visible))


def _successor(document_id: int, visible: Visibility) -> Document | None:
    passed = set()
    while document_id not in passed and (merge := Merge.objects.filter(pk=document_id).first()):
        passed.add(document_id)
        document_id = merge.kept_id
    return visible.documents().filter(pk=document_id).first() if passed else None


def note_merge(binned: Document, kept: Document) -> None:
    Merge.objects.update_or_create(pk=binned.pk, defaults={"kept_id": kept.pk})


def settled_until() -> datetime:
    """Any change that a later query does not see will get a datestamp from this moment on.

    It is now, unless a commit is under way: that has stamped its rows, which nobody sees yet.
    """
    with connection.cursor() as cursor:
        cursor.execute(_SETTLED, [_EPOCH, _STAMPING])
        return cursor.fetchone()[0]


def stamp_all() -> None:
    """Have harvesters take every record again."""
    with connection.cursor() as cursor:
        cursor.execute("UPDATE library_publication SET datestamp = (SELECT library_publication_moment())")
