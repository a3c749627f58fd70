"""Undoing an import: bin what it created and revert what it updated, but spare whatever was done since."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from library.models import (
    UNFINISHED,
    Action,
    Content,
    Document,
    Filing,
    Import,
    Label,
    LabelSource,
    Outcome,
    Stage,
    Version,
    bulk,
)
from library.services import audit, bin, editing, import_topics, jobs, locks, work
from library.services.errors import LibraryError
from library.services.labels import labels_changed, locked, set_label
from library.services.reimports import BINNED
from library.services.topic_tree import current_tree

BATCH = 1000
REVERTED, SPARED = "reverted", "spared"

Entry = TypeVar("Entry", Label, Version)


def obstacle(imported: Import) -> str:
    """Why it cannot be undone now, or nothing."""
    if imported.dry_run:
        return _("A dry run changed nothing, so there is nothing to undo.")
    if imported.undone_at or (imported.undo_job and imported.undo_job.status in UNFINISHED):
        return _("This import has already been undone.")
    if not imported.read_at and imported.status in UNFINISHED:
        return _("This import is still being read. Stop it first.")
    return ""


@transaction.atomic
def start(imported: Import, user: User | None) -> Import:
    imported = Import.objects.select_for_update(no_key=True).get(pk=imported.pk)
    if refusal := obstacle(imported):
        raise LibraryError(refusal)
    imported.undo_job = jobs.submit("undo_import", {"imported": imported.pk}, user)
    imported.save(update_fields=["undo_job"])
    audit.record(Action.UNDO_IMPORT, imported.name, number=imported.pk)
    return imported


def run_undo(run: jobs.Run, imported: int) -> dict[str, Any]:
    own = Import.objects.get(pk=imported)
    for first in range(0, own.rows_read, BATCH):
        with transaction.atomic():
            rows = own.rows.filter(position__gt=first, position__lte=first + BATCH, undone="").exclude(effect="")
            effects: dict[int, str] = {}
            for document_id, effect in rows.order_by("position").values_list("document_id", "effect"):
                effects.setdefault(document_id or 0, effect)
            for result, ids in _Undoing(own, run.job.user).undo(effects).items():
                # All of a document's rows, so that a later batch does not take it up again.
                own.rows.filter(document_id__among=ids).exclude(effect="").update(undone=result)
            run.checkpoint()
        run.progress(first / own.rows_read)
    import_topics.withdraw(own)
    Import.objects.filter(pk=own.pk).update(undone_at=Now())
    return {"import": own.pk, **results_of(own)}


def results_of(imported: Import) -> dict[str, int]:
    counted = imported.rows.exclude(undone="").values_list("undone").annotate(Count("document_id", distinct=True))
    return dict.fromkeys((BINNED, REVERTED, SPARED), 0) | dict(counted)


@dataclass
class _Undoing:
    """One batch, decided in memory. What undoing writes to a document's history also counts as the import's."""

    imported: Import
    user: User | None
    labels: list[Label] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)

    def undo(self, effects: dict[int, str]) -> dict[str, list[int]]:
        locks.share(locks.Lock.FILES)
        locks.share(locks.Lock.TOPICS_IN_USE)
        self.tree = current_tree()
        self.undone = set(Import.objects.exclude(undone_at=None).values_list("id", flat=True))
        documents = locked(Document.objects.filter(pk__among=effects))
        labels = _by_document(Label.objects.filter(document_id__among=effects).order_by("id"))
        versions = _by_document(Version.objects.filter(document_id__among=effects).order_by("id"))
        confirmed = {document.pk: document.language for document in documents if document.filing == Filing.CONFIRMED}
        updated = [key for key, effect in effects.items() if effect == Outcome.UPDATED]
        contents = Content.objects.in_bulk(updated)

        results: dict[str, list[int]] = {BINNED: [], REVERTED: [], SPARED: []}
        reverted = []
        for document in documents:
            key = document.pk
            if key not in contents:
                worked_on = any(map(self._is_later_work, labels[key])) or any(map(self._is_later_work, versions[key]))
                results[SPARED if worked_on else BINNED].append(key)
            elif self._revert_fields(document, contents[key], versions[key]) | self._revert_topics(
                document, labels[key]
            ):
                document.revision += 1
                reverted.append((document, contents[key]))
                results[REVERTED].append(key)
            else:
                results[SPARED].append(key)

        editing.write(reverted)
        bulk.insert(self.labels)
        bulk.insert(self.versions)
        work.request_ids(results[REVERTED], Stage.FILING)
        bin.trash(Document.objects.filter(pk__among=results[BINNED]))
        labels_changed(confirmed[key] for key in results[REVERTED] if key in confirmed)
        return results

    def _is_own(self, entry: Label | Version) -> bool:
        return entry.imported_id == self.imported.pk

    def _counts(self, entry: Label | Version) -> bool:
        """Whether it is the work of a person, or of another import that still stands."""
        by_model = isinstance(entry, Label) and entry.source == LabelSource.MODEL
        return not (by_model or self._is_own(entry) or entry.imported_id in self.undone)

    def _is_later_work(self, entry: Label | Version) -> bool:
        return self._counts(entry) and entry.created_at >= self.imported.created_at

    def _revert_fields(self, document: Document, content: Content, versions: list[Version]) -> bool:
        earlier: dict[str, Any] = {}
        changed_since = set()
        for version in versions:
            if self._is_own(version):
                earlier = version.fields | earlier
            elif earlier and self._counts(version):
                changed_since |= version.fields.keys()
        if "original_id" in changed_since:
            changed_since.add("text")
        earlier = {name: value for name, value in earlier.items() if name not in changed_since}
        if not earlier.keys() - {"fingerprint"}:
            return False
        if "fingerprint" in earlier:
            earlier["fingerprint"] = uuid.UUID(earlier["fingerprint"])
        version, withdrawn = editing.change(document, content, earlier)
        version.imported, version.user = self.imported, self.user
        self.versions.append(version)
        self.labels += withdrawn
        return True

    def _revert_topics(self, document: Document, labels: list[Label]) -> bool:
        first = next((place for place, label in enumerate(labels) if self._is_own(label)), None)
        if first is None or any(map(self._counts, labels[first:])):
            return False
        # With no person's label to go back to, the present model decides anew.
        before = next((label for label in reversed(labels[:first]) if self._counts(label)), None)
        topics = self.tree.live_ids(before.topics) if before else []
        label = set_label(document, topics, before.source if before else LabelSource.IMPORT)
        label.imported, label.user = self.imported, self.user
        self.labels.append(label)
        return True


def _by_document(entries: Iterable[Entry]) -> dict[int, list[Entry]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.document_id].append(entry)
    return grouped
