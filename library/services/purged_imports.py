"""What the record of past imports says about a document, which must go when the document is purged."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from library.models import Action, AuditEntry, Document, Import, ImportRow


def remove(ids: Collection[int]) -> None:
    """Call it once the documents themselves are deleted."""
    rows = ImportRow.objects.filter(document_id__among=ids)
    rows.update(file="", external_id="", message="")
    finished = Import.objects.filter(pk__in=list(rows.values_list("imported", flat=True).distinct()))
    finished = finished.exclude(finished_at=None)  # one that may go on needs its file
    # A collection is kept while some of its rows failed. It goes now, unless it is the only copy of those.
    finished.exclude(keep_until=None).update(original=None, keep_until=Now())

    # The name of a file that held nothing else is often the document's title.
    held = Document.objects.filter(pk=OuterRef("document_id"))
    others = ImportRow.objects.filter(imported=OuterRef("pk")).filter(Exists(held) | Q(document_id=None))
    for imported in finished.exclude(Exists(others)):
        name = f"#{imported.pk}"
        Import.objects.filter(pk=imported.pk).update(name=name, paths=[])
        named = AuditEntry.objects.filter(action__in=[Action.IMPORT, Action.UNDO_IMPORT], details__number=imported.pk)
        named.update(subject=name)
