"""A bulk edit's life: it is drafted with a preview, started, perhaps stopped and continued, and perhaps undone."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.models import MAIN, UNFINISHED, Action, BulkEdit, BulkOutcome, Document, JobStatus
from library.services.base import audit, jobs, retention
from library.services.base.errors import LibraryError
from library.services.bulk_edits import running
from library.services.bulk_edits.field_change import FieldChange, as_json
from library.services.bulk_edits.topic_change import TopicChange

PREVIEWED_AT_ONCE = 2000  # a job previews more
DRAFTS_KEPT = timedelta(days=7)


class State(models.TextChoices):
    PREVIEWING = "previewing", gettext_lazy("Being previewed")
    READY = "ready", gettext_lazy("Not applied yet")
    RUNNING = "running", gettext_lazy("Running")
    STOPPED = "stopped", gettext_lazy("Stopped")
    DONE = "done", gettext_lazy("Done")
    UNDOING = "undoing", gettext_lazy("Being undone")
    UNDONE = "undone", gettext_lazy("Undone")


def state_of(edit: BulkEdit) -> State:
    job = edit.job
    if job and job.status in UNFINISHED and (edit.started_at or edit.preview is None):
        return {running.PREVIEW: State.PREVIEWING, running.EDIT: State.RUNNING, running.UNDO: State.UNDOING}[job.kind]
    if not edit.started_at:
        return State.STOPPED if edit.preview is None else State.READY
    if edit.undone_at:
        return State.UNDONE if job is None or job.status == JobStatus.DONE else State.STOPPED
    return State.DONE if edit.done == edit.total else State.STOPPED


def can_start(edit: BulkEdit) -> bool:
    is_closed = edit.undone_at or edit.expired
    return edit.preview is not None and not is_closed and state_of(edit) in (State.READY, State.STOPPED)


def can_undo(edit: BulkEdit) -> bool:
    """Also a second time: a later edit that was in the way may have been undone since."""
    standing = any(edit.results.get(outcome) for outcome in running.STANDING)
    return standing and not edit.expired and state_of(edit) in (State.DONE, State.STOPPED, State.UNDONE)


def all_edits() -> QuerySet[BulkEdit]:
    return BulkEdit.objects.select_related("job", "user").defer("documents").order_by("-id")


def draft(documents: QuerySet[Document], change: TopicChange | FieldChange, user: User | None) -> BulkEdit:
    """Choose the documents and preview the change. Nothing is changed yet."""
    from library.services.base.id_arrays import as_text, ids_of  # numpy, which most commands do without

    change.check()
    if not len(ids := ids_of(documents)):
        raise LibraryError(_("There are no documents to change."))
    BulkEdit.objects.filter(started_at=None, created_at__lt=timezone.now() - DRAFTS_KEPT).only("id").delete()
    with transaction.atomic():
        edit = BulkEdit.objects.create(
            change=as_json(asdict(change)), documents=as_text(ids), total=len(ids), user=user
        )
        if edit.total <= PREVIEWED_AT_ONCE:
            running.preview(edit)
        else:
            _submit(edit, running.PREVIEW, user)
    return edit


@transaction.atomic
def start(edit_id: int, user: User | None) -> None:
    """Carry out what was previewed, or go on with an edit that was stopped."""
    edit = _locked(edit_id)
    if not can_start(edit):
        cause = _("Its preview is not complete.") if edit.preview is None else _("This edit was already applied.")
        raise LibraryError(cause)
    running.change_of(edit).check()
    if not edit.started_at:
        edit.started_at, edit.user = timezone.now(), user
        audit.record(Action.BULK_EDIT, f"#{edit.pk}", count=edit.preview["outcomes"].get(BulkOutcome.CHANGED, 0))
    _submit(edit, running.EDIT, user)


@transaction.atomic
def undo(edit_id: int, user: User | None) -> None:
    edit = _locked(edit_id)
    if state_of(edit) in (State.RUNNING, State.UNDOING):
        raise LibraryError(_("This edit is still running. Wait for it, or cancel it first."))
    if not can_undo(edit):
        raise LibraryError(_("There is nothing to undo."))
    edit.undone_at = edit.undone_at or timezone.now()
    audit.record(Action.UNDO_BULK_EDIT, f"#{edit.pk}")
    _submit(edit, running.UNDO, user)


def _locked(edit_id: int) -> BulkEdit:
    """Its job is read afterwards, so that whoever waited for the lock sees the one that was just submitted."""
    edit = BulkEdit.objects.defer("documents").select_for_update(no_key=True).get(pk=edit_id)
    if edit.expired:
        message = _("A bulk edit can be undone or continued for %(days)d days, and this one is older.")
        raise LibraryError(message % {"days": retention.DAYS})
    return edit


def _submit(edit: BulkEdit, kind: str, user: User | None) -> None:
    arguments: dict[str, Any] = {"edit": edit.pk, **jobs.scheme_argument(edit.change.get("scheme_id", MAIN))}
    edit.job = jobs.submit(kind, arguments, user)
    edit.save(update_fields=["job", "user", "started_at", "undone_at"])
