"""Undoing an import: bin what it created and revert what it updated, but spare whatever was done since."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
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
    ImportRow,
    Label,
    LabelSource,
    Outcome,
    Placed,
    Stage,
    Version,
    bulk,
    locked,
)
from library.models.imports import BINNED, REVERTED, SHARED, SPARED
from library.models.placements import LABEL_FIELDS
from library.services.base import audit, jobs, locks, retention, work
from library.services.base.changes import labels_changed
from library.services.base.errors import LibraryError
from library.services.documents import bin, edit_marks, editing, import_topics, placements, unknown_headings
from library.services.documents.labels import set_label
from library.services.topics.topic_tree import current_tree

BATCH = 1000
_IDENTITY = ("fingerprint", "external_id", "source")
_FILES = {"original_id", "further_files"}

Entry = TypeVar("Entry", Label, Version)


def has_begun(imported: Import) -> bool:
    return bool(imported.undone_at or (imported.undo_job and imported.undo_job.status in UNFINISHED))


def obstacle(imported: Import) -> str:
    """Why it cannot be undone now, or nothing."""
    if imported.dry_run:
        return _("A dry run changed nothing, so there is nothing to undo.")
    if has_begun(imported):
        return _("This import has already been undone.")
    if imported.expired:
        return _("An import can be undone for %(days)d days, and this one is older.") % {"days": retention.DAYS}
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
    touched = {own}
    for first in range(0, own.rows_read, BATCH):
        with transaction.atomic():
            rows = own.rows.filter(position__gt=first, position__lte=first + BATCH, undone="")
            ids = {key for key in rows.values_list("document_id", flat=True) if key}
            # All of a document's rows are marked, so that a later batch does not take it up again.
            for result, keys in _Undoing(own, own, run.job.user).undo(ids).items():
                own.rows.filter(document_id__in_array=keys).exclude(effect="").update(undone=result)
            touched |= _finish_earlier_undoings(own, ids, run.job.user)
            run.checkpoint()
        run.progress(first / own.rows_read)
    for each in touched:
        import_topics.withdraw(each)
    Import.objects.filter(pk=own.pk).update(undone_at=Now())
    return {"import": own.pk, **results_of(own)}


def _finish_earlier_undoings(own: Import, ids: set[int], user: User | None) -> set[Import]:
    """Undo what was left of other imports only because this one had the same documents. Returns those imports."""
    waiting = ImportRow.objects.filter(document_id__in_array=ids, undone=SHARED).exclude(imported=own)
    # For one that has expired it can no longer be told which other imports have its documents, so those stay.
    owners = Import.objects.filter(pk__in=set(waiting.values_list("imported_id", flat=True)), expired=False)
    earlier = list(owners.order_by("-id"))
    for other in earlier:
        rows = waiting.filter(imported=other)
        shared = {key for key in rows.values_list("document_id", flat=True) if key}
        for result, keys in _Undoing(other, own, user).undo(shared).items():
            rows.filter(document_id__in_array=keys).update(undone=result)
            if result in (BINNED, REVERTED):
                own.rows.filter(document_id__in_array=keys).update(undone=result)
    return set(earlier)


def results_of(imported: Import) -> dict[str, int]:
    counted = imported.rows.exclude(undone="").values_list("undone").annotate(Count("document_id", distinct=True))
    results = dict.fromkeys((BINNED, REVERTED, SPARED, SHARED), 0) | dict(counted)
    results[SPARED] += results.pop(SHARED)
    return results


@dataclass
class _Undoing:
    """One batch, decided in memory. What undoing writes to a document's history also counts as the import's."""

    imported: Import
    asked: Import  # the one whose undoing was asked for: the same, or a later one that shared its documents
    user: User | None
    labels: list[Label] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)

    def undo(self, ids: set[int]) -> dict[str, list[int]]:
        locks.share(locks.Lock.FILES)
        locks.share(locks.Lock.TOPICS_IN_USE)
        self.tree_of = cache(current_tree)
        self.undone = {self.asked.pk, *Import.objects.exclude(undone_at=None).values_list("id", flat=True)}
        documents = locked(Document.objects.filter(pk__in_array=ids))
        effects, later = self._rows_of(ids)
        labels = _by_document(Label.objects.filter(document_id__in_array=effects).order_by("id"))
        versions = _by_document(Version.objects.filter(document_id__in_array=effects).order_by("id"))
        placed = placements.of(documents)
        learned = {key: _confirmed(own) for key, own in placed.items()}
        contents = Content.objects.in_bulk([key for key, own in effects.items() if own[0] != Outcome.CREATED])

        results: dict[str, list[int]] = {BINNED: [], REVERTED: [], SPARED: [], SHARED: []}
        updated, reverted, deleted = [], [], []
        for document in documents:
            if (key := document.pk) not in effects:
                continue
            if key not in contents:
                is_wanted = self._is_wanted(document, labels[key], versions[key])
                results[SHARED if later[key] else SPARED if is_wanted else BINNED].append(key)
            elif Outcome.DUPLICATE in later[key] and effects[key][-1] != Outcome.DELETED:
                results[SHARED].append(key)
            else:
                updated.append(document)
        with_other_headings = self._revert_headings(updated, labels)
        for document in updated:
            key = document.pk
            is_reverted = self._revert_fields(document, contents[key], versions[key], placed[key][1:])
            relabelled = [self._revert_topics(own, labels[key]) for own in placed[key]]
            if is_reverted := is_reverted or any(relabelled) or key in with_other_headings:
                document.revision += 1
                reverted.append((document, contents[key]))
            if is_deleted := effects[key][-1] == Outcome.DELETED and not later[key] and bool(document.trashed_at):
                deleted.append(key)
            results[REVERTED if is_reverted or is_deleted else SPARED].append(key)

        editing.write(reverted)
        changed = [document.pk for document, _content in reverted]
        placements.save([own for key in changed for own in placed[key][1:]], LABEL_FIELDS)
        bulk.insert(self.labels)
        bulk.insert(self.versions)
        import_topics.bring_back(Document.objects.filter(pk__in_array=changed))
        work.request_ids(changed, Stage.FILING)
        bin.restore(Document.objects.filter(pk__in_array=deleted))
        bin.trash(Document.objects.filter(pk__in_array=results[BINNED]))
        for scheme_id, language in {pair for key in changed for pair in learned[key] | _confirmed(placed[key])}:
            labels_changed([language], scheme_id)
        # A heading that has come back may have been mapped in the meantime.
        for scheme_id in {one.scheme_id for own in unknown_headings.of(with_other_headings).values() for one in own}:
            unknown_headings.settle_documents(with_other_headings, scheme_id, self.user, unknown_headings.Settled())
        return results

    def _revert_headings(self, documents: list[Document], labels: dict[int, list[Label]]) -> set[int]:
        ids = [document.pk for document in documents]
        relabelled = {(key, label.scheme_id) for key in ids for label in labels[key] if self._is_later_work(label)}
        return unknown_headings.take_back(self.imported, ids, relabelled)

    def _rows_of(self, ids: set[int]) -> tuple[dict[int, list[str]], dict[int, set[str]]]:
        """By document: what this import did to it, and the outcomes of the later imports that have it and stand."""
        effects: dict[int, list[str]] = {}
        later = defaultdict(set)
        rows = ImportRow.objects.filter(document_id__in_array=ids, imported__dry_run=False).order_by("id")
        attaches = bool(self.imported.options.get("attach"))
        for key, owner, undoing, attach, outcome, effect in rows.values_list(
            "document_id", "imported_id", "imported__undo_job", "imported__options__attach", "outcome", "effect"
        ):
            if (
                outcome == Outcome.DUPLICATE
                and bool(attach) != attaches
                and Outcome.CREATED not in effects.get(key or 0, ())
            ):
                continue  # a record that came again vouches for no attached file, nor such a file for an update
            if key and owner == self.imported.pk and effect:
                effects.setdefault(key, []).append(effect)
            elif key in effects and not undoing and (effect or outcome) not in (Outcome.FAILED, Outcome.DELETED):
                later[key].add(effect or outcome)
        return effects, later

    def _is_wanted(self, document: Document, labels: list[Label], versions: list[Version]) -> bool:
        """Whether somebody has worked on it since, or has sent it and was told that the library holds it."""
        if document.sent_again_at and document.sent_again_at >= self.imported.created_at:
            return True
        return any(map(self._is_later_work, labels)) or any(map(self._is_later_work, versions))

    def _is_own(self, entry: Label | Version) -> bool:
        return entry.imported_id == self.imported.pk

    def _counts(self, entry: Label | Version) -> bool:
        """Whether it is the work of a person, or of another import that still stands."""
        by_machine = entry.source == LabelSource.MODEL if isinstance(entry, Label) else entry.is_rereading
        return not (by_machine or self._is_own(entry) or entry.imported_id in self.undone)

    def _is_later_work(self, entry: Label | Version) -> bool:
        return self._counts(entry) and entry.created_at >= self.imported.created_at

    def _revert_fields(
        self, document: Document, content: Content, versions: list[Version], further: list[Placed]
    ) -> bool:
        earlier: dict[str, Any] = {}
        changed_since: set[str] = set()
        metadata = None  # as the first later change found it
        for version in versions:
            if self._is_own(version):
                earlier = version.fields | earlier
            elif earlier and self._counts(version):
                changed_since |= version.fields.keys() - {"metadata"}
                metadata = version.fields.get("metadata") if metadata is None else metadata
        if "original_id" in changed_since or (changed_since & _FILES and "original_id" in earlier):
            changed_since.add("text")
        if metadata is not None and "metadata" in earlier:
            keys = edit_marks.differing_keys(metadata, document.metadata)
            earlier["metadata"] = edit_marks.with_keys_of(document.metadata, keys, earlier["metadata"])
            changed_since |= {"metadata"} if earlier["metadata"] == document.metadata else set()
        if changed_since & _FILES and earlier.keys() & _FILES:  # its files are one list, which goes back whole or not
            changed_since |= {*_FILES, "filename", "size", "media_type", "read_from", *(earlier.get("read_from") or ())}
        earlier = {name: value for name, value in earlier.items() if name not in changed_since}
        if _is_taken(document, earlier):
            earlier = {name: value for name, value in earlier.items() if name not in _IDENTITY}
        if not earlier.keys() - {"fingerprint"}:
            return False
        if "fingerprint" in earlier:
            earlier["fingerprint"] = uuid.UUID(earlier["fingerprint"])
        version, withdrawn = editing.change(document, content, earlier, further=further)
        version.imported, version.user = self.imported, self.user
        self.versions.append(version)
        self.labels += withdrawn
        return True

    def _revert_topics(self, placed: Placed, labels: list[Label]) -> bool:
        labels, tree = (
            [label for label in labels if label.scheme_id == placed.scheme_id],
            self.tree_of(placed.scheme_id),
        )
        first = next((place for place, label in enumerate(labels) if self._is_own(label)), None)
        if first is None or any(map(self._counts, labels[first:])):
            return False
        # With no person's label to go back to, the present model decides anew.
        before = next((label for label in reversed(labels[:first]) if self._counts(label)), None)
        earlier = before.topics if before else []
        # A topic that went when this import mended its name is brought back once the document is written.
        topics = tree.live_ids(earlier) + [key for key in earlier if tree.topics[key].undone]
        label = set_label(placed, topics, before.source if before else LabelSource.IMPORT)
        label.imported, label.user = self.imported, self.user
        self.labels.append(label)
        return True


def _confirmed(placements: list[Placed]) -> set[tuple[int, str]]:
    """The scheme and language of each model that learns from them."""
    return {(own.scheme_id, own.document.language) for own in placements if own.filing == Filing.CONFIRMED}


def _is_taken(document: Document, earlier: dict[str, Any]) -> bool:
    """Whether another document has since come with the id or, without one, the fingerprint that this one had."""
    identity = {name: earlier.get(name, getattr(document, name)) for name in _IDENTITY}
    if identity["external_id"]:
        del identity["fingerprint"]
    else:
        del identity["source"]
    return (
        bool(earlier.keys() & identity.keys()) and Document.objects.filter(**identity).exclude(pk=document.pk).exists()
    )


def _by_document(entries: Iterable[Entry]) -> dict[int, list[Entry]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.document_id].append(entry)
    return grouped
