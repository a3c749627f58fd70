"""Bulk edits: the preview of one, its progress and result, and undoing it."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.admin.upkeep.jobs import described
from library.models import UNFINISHED, BulkEdit, BulkOutcome, Document
from library.services.accounts.roles import Role
from library.services.base import retention
from library.services.bulk_edits import edits, running
from library.services.bulk_edits.changes import Effect

ROWS = 50
_TONES = {edits.State.DONE: "good", edits.State.STOPPED: "warn", edits.State.RUNNING: "info"}


def _summary(edit: BulkEdit) -> dict[str, Any]:
    state = edits.state_of(edit)
    return {
        "edit": edit,
        "what": running.change_of(edit).describe(),
        "state": state,
        "tone": _TONES.get(state, "plain"),
    }


@page("documents/edits/", "bulk_edits", Role.LIBRARIAN)
def list_edits(request: Request) -> HttpResponse:
    rows = inputs.page_of(request, edits.all_edits().exclude(started_at=None), ROWS)
    return show(request, "library/bulk/list.html", _("Bulk edits"), {"rows": rows, "edits": list(map(_summary, rows))})


@page("documents/edits/<int:pk>/", "bulk_edit", Role.LIBRARIAN)
def show_edit(request: Request, pk: int) -> HttpResponse:
    edit = get_object_or_404(edits.all_edits(), pk=pk)
    preview = edit.preview or {"outcomes": {}, "effects": {}}
    counts = edit.results if edit.started_at else preview["outcomes"]
    context = {
        **_summary(edit),
        "row": described([edit.job])[0] if edit.job else None,
        "is_busy": bool(edit.job and edit.job.status in UNFINISHED),
        "can_start": edits.can_start(edit) and preview["outcomes"].get(BulkOutcome.CHANGED),
        "can_undo": edits.can_undo(edit),
        "days_kept": retention.DAYS,
        "counts": counts,
        "outcomes": [(outcome, counts[outcome]) for outcome in BulkOutcome if counts.get(outcome)],
        "effects": [(effect, preview["effects"][effect]) for effect in Effect if effect in preview["effects"]],
        **(_results(request, edit) if edit.started_at else _examples(edit)),
    }
    return show(request, "library/bulk/edit.html", _("Bulk edit"), context)


def _examples(edit: BulkEdit) -> dict[str, Any]:
    words = running.change_of(edit).show
    return {"lines": [(step.document, words(step.before), words(step.after)) for step in running.examples(edit)]}


def _results(request: Request, edit: BulkEdit) -> dict[str, Any]:
    tabs = [outcome for outcome in BulkOutcome if edit.results.get(outcome) and outcome != BulkOutcome.UNCHANGED]
    if edit.expired or not tabs:
        return {}
    tab = next((outcome for outcome in tabs if outcome == request.GET.get("outcome")), tabs[0])
    paginator = Paginator(edit.rows.filter(outcome=tab).order_by("document_id"), ROWS)
    paginator.count = edit.results[tab]  # so that a million rows are not counted again
    rows, words = paginator.get_page(request.GET.get("page")), running.change_of(edit).show
    documents = Document.objects.named().in_bulk([row.document_id for row in rows])
    lines = [
        (documents[row.document_id], *((words(row.before["value"]), words(row.after)) if row.before else ("", "")))
        for row in rows
        if row.document_id in documents
    ]
    return {"tabs": tabs, "tab": tab, "rows": rows, "lines": lines}


@page("documents/edits/<int:pk>/apply/", "bulk_edit_apply", Role.LIBRARIAN, methods=["POST"])
def apply(request: Request, pk: int) -> HttpResponse:
    edits.start(get_object_or_404(edits.all_edits(), pk=pk).pk, request.user)
    return redirect("admin:bulk_edit", pk)


@page("documents/edits/<int:pk>/undo/", "bulk_edit_undo", Role.LIBRARIAN, methods=["POST"])
def undo(request: Request, pk: int) -> HttpResponse:
    edits.undo(get_object_or_404(edits.all_edits(), pk=pk).pk, request.user)
    return redirect("admin:bulk_edit", pk)
