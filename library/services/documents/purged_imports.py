"""What the record of past imports says about a document, which must go when the document is purged."""

from collections.abc import Collection

from django.db.models.functions import Now

from library.models import Action, AuditEntry, Import, ImportRow


def remove(ids: Collection[int]) -> None:
    rows = ImportRow.objects.filter(document_id__in_array=ids)
    rows.update(file="", external_id="", title="", message="")
    # One that may still go on needs its file and its name.
    finished = Import.objects.filter(pk__in=rows.values("imported")).exclude(finished_at=None)
    # A collection is kept while some of its rows failed. It goes now, unless it is the only copy of those.
    finished.exclude(keep_until=None).exclude(original=None).update(original=None, keep_until=Now())
    # The name of a file that held nothing else is often the document's title.
    for imported in (imported for imported in finished if imported.rows_read == 1):
        name = f"#{imported.pk}"
        Import.objects.filter(pk=imported.pk).update(name=name, paths=[])
        named = AuditEntry.objects.filter(action__in=[Action.IMPORT, Action.UNDO_IMPORT], details__number=imported.pk)
        named.update(subject=name)
