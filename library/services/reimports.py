"""Where a known id does not mean what it usually does: used twice, in another list's numbering, or after an undo."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import QuerySet

from library.models import CATALOGUE_FIELDS, Content, Document, Import, ImportRow, Outcome
from library.services.identity import Arrival, Holdings, Origin, entry_of
from library.services.likeness import is_by_others
from library.services.revising import Revision

BINNED = "binned"


class Numbering:
    """Tells a revised record from one of another list that happens to share its id and title, such as "Preface"."""

    def __init__(self, arrivals: Sequence[Arrival], holdings: Holdings) -> None:
        known = [(item, held) for item in arrivals if item.record.id and (held := holdings.find(item))]
        conflicts = sum(item.conflicts_with(held, holdings.contents[held.pk]) for item, held in known)
        self._foreign = conflicts > max(1, len(known) / 2)
        self._titles = Counter(title for title, _id in {(item.record.title, item.record.id) for item in arrivals})

    def is_another(self, arrival: Arrival, document: Document, content: Content) -> bool:
        record = arrival.record
        if arrival.fingerprint == document.fingerprint or (record.text and record.text == content.text):
            return False
        if self._foreign:
            return bool(arrival.original or Revision(arrival, document, content).changes())
        if is_by_others(record, entry_of(document, content)):
            return not (record.abstract and record.abstract == document.abstract)
        return self._titles[record.title] > 1 and _unrelated(record.text, content.text)


def _unrelated(one: str, other: str) -> bool:
    ours, theirs = (set(re.findall(r"\w+", text.casefold())) for text in (one, other))
    return 2 * len(ours & theirs) < min(len(ours), len(theirs))


def earlier_rows(imported: Import, ids: Collection[int]) -> dict[int, Origin]:
    """For those of the documents that an earlier batch of the import has met, the row that stood for each."""
    # Asked by document alone, so that no statistics make PostgreSQL go through all of the import's rows.
    rows = ImportRow.objects.filter(document_id__among=ids).exclude(outcome__in=[Outcome.FAILED, Outcome.DELETED])
    found = rows.order_by("position").values_list("imported_id", "document_id", "file", "number")
    return {key: Origin(file, number) for owner, key, file, number in found if key and owner == imported.pk}


def binning_rows(ids: Collection[int]) -> QuerySet[ImportRow]:
    return ImportRow.objects.filter(document_id__in=ids, undone=BINNED)


def binned_by_undo(documents: Collection[Document]) -> set[int]:
    """Those that an undo put in the bin, and that have lain there since."""
    since = {document.pk: document.trashed_at for document in documents if document.trashed_at}
    ends = binning_rows(since).values_list("document_id", "imported__undone_at")
    return {key for key, undone_at in ends if key and (undone_at is None or since[key] <= undone_at)}


def replacement(arrival: Arrival, document: Document, content: Content) -> dict[str, Any]:
    """The changes that leave nothing of the document but its number and history."""
    record, original = arrival.record, arrival.original
    stated = {name: getattr(record, name) for name in (*CATALOGUE_FIELDS, "text", "marc")}
    stated |= {
        "original_id": original.pk if original else None,
        "filename": record.file.name if record.file else record.filename,
        "size": original.size if original else len(record.text),
        "media_type": "",
    }
    held = {name: getattr(content if name in ("text", "marc") else document, name) for name in stated}
    return {name: value for name, value in stated.items() if value != held[name]}
