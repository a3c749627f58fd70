"""The bin. A document in it keeps everything, but takes no part in search, training, profiles or exports."""

from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from library.models import Document, Filing
from library.services import near_duplicates
from library.services.labels import labels_changed, locked


def trash(documents: QuerySet[Document]) -> int:
    return _move(documents.filter(trashed_at=None), timezone.now())


def restore(documents: QuerySet[Document]) -> int:
    return _move(documents.exclude(trashed_at=None), None)


@transaction.atomic
def _move(documents: QuerySet[Document], trashed_at: datetime | None) -> int:
    moved = locked(documents.only("language", "filing"))
    ids = [document.pk for document in moved]
    Document.objects.filter(pk__in=ids).update(trashed_at=trashed_at, revision=F("revision") + 1)
    near_duplicates.look_again(ids)
    labels_changed(document.language for document in moved if document.filing == Filing.CONFIRMED)
    return len(ids)
