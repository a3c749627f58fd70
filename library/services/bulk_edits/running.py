"""The jobs of a bulk edit. Each batch commits with the count of what is done, so a lost worker repeats nothing."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from library.models import Action, BulkEdit, BulkEditRow, BulkOutcome, Document, bulk, locked
from library.services.base import audit, jobs, locks
from library.services.bulk_edits.changes import Change, Step
from library.services.bulk_edits.field_change import SET_FIELD, FieldChange
from library.services.bulk_edits.topic_change import TopicChange
from library.services.documents import rereading

PREVIEW, EDIT, UNDO = "preview_edit", "bulk_edit", "undo_edit"
BATCH = 500
EXAMPLES = 20
STANDING = (BulkOutcome.CHANGED, BulkOutcome.SPARED)
# Edits keep their order, and reading again may take days.
_WAIT_THEIR_TURN = (EDIT, UNDO, rereading.KIND)
_UNREAD = ("abstract", "other_abstracts", "ranking")


def change_of(edit: BulkEdit) -> Change:
    return (FieldChange if edit.change["action"] == SET_FIELD else TopicChange)(**edit.change)


def _ids(edit: BulkEdit) -> list[int]:
    from library.services.base.id_arrays import from_text  # numpy, which most commands do without

    return from_text(edit.documents).tolist()


def _documents(ids: Sequence[int]) -> QuerySet[Document]:
    return Document.objects.filter(pk__in_array=ids).defer(*_UNREAD).order_by("id")


def _steps(edit: BulkEdit, documents: Sequence[Document]) -> list[Step]:
    binned = [Step(document, BulkOutcome.GONE) for document in documents if document.trashed_at]
    return change_of(edit).plan([document for document in documents if not document.trashed_at], edit) + binned


def _tally(steps: Sequence[Step], asked: int) -> Counter[str]:
    """A document that is missing was purged."""
    return Counter(step.outcome.value for step in steps) + Counter({BulkOutcome.GONE.value: asked - len(steps)})


def preview(edit: BulkEdit, after_batch: Callable[[float], None] = lambda _share: None) -> None:
    ids = _ids(edit)
    examples: list[int] = []
    outcomes: Counter[str] = Counter()
    effects: Counter[str] = Counter()
    for first in range(0, len(ids), BATCH):
        batch = ids[first : first + BATCH]
        steps = _steps(edit, list(_documents(batch)))
        outcomes += _tally(steps, len(batch))
        effects.update(effect.value for step in steps for effect in step.effects)
        examples += [step.document.pk for step in steps if step.outcome == BulkOutcome.CHANGED][
            : EXAMPLES - len(examples)
        ]
        after_batch(first / len(ids))
    # Only numbers, so that nothing of a document stays here once it is purged.
    edit.preview = {"outcomes": outcomes, "effects": effects, "examples": examples}
    edit.save(update_fields=["preview"])


def examples(edit: BulkEdit) -> list[Step]:
    """The first documents that it would change."""
    ids = edit.preview["examples"] if edit.preview and not edit.started_at else []
    steps = _steps(edit, list(_documents(ids).named()))  # type: ignore[attr-defined]
    return [step for step in steps if step.outcome == BulkOutcome.CHANGED]


def run_preview(run: jobs.Run, edit: int, scheme_id: int | None = None) -> dict[str, Any]:
    def after_batch(share: float) -> None:
        run.progress(share)
        jobs.make_way(but=(PREVIEW, *_WAIT_THEIR_TURN))

    preview(BulkEdit.objects.get(pk=edit), after_batch)
    return {"edit": edit}


def run_edit(run: jobs.Run, edit: int, scheme_id: int | None = None) -> dict[str, Any]:
    own = BulkEdit.objects.get(pk=edit)
    ids = _ids(own)
    while batch := ids[own.done : own.done + BATCH]:
        run.progress(own.done / own.total)
        with transaction.atomic():
            own.results = Counter(own.results) + _apply(run, own, batch)
            own.done += len(batch)
            own.save(update_fields=["done", "results"])
            run.checkpoint()
        jobs.make_way(but=_WAIT_THEIR_TURN)
    return {"edit": edit, **own.results}


def _apply(run: jobs.Run, edit: BulkEdit, ids: Sequence[int]) -> Counter[str]:
    locks.share(locks.Lock.TOPICS_IN_USE)
    change = change_of(edit)
    change.check()  # a topic may have been retired since the last batch
    steps = _steps(edit, locked(_documents(ids)))
    changing = [step for step in steps if step.outcome == BulkOutcome.CHANGED]
    earlier = dict(
        zip((step.document.pk for step in changing), change.apply(changing, edit, run.job.user), strict=True)
    )
    rows = [
        BulkEditRow(
            edit_id=edit.pk,
            document_id=step.document.pk,
            outcome=step.outcome,
            before=earlier.get(step.document.pk, {}),
            after=step.after,
        )
        for step in steps
        if step.outcome != BulkOutcome.UNCHANGED
    ]
    bulk.insert(rows)
    if changing and isinstance(change, FieldChange):  # labels make their own entry
        audit.record(Action.EDIT, documents=earlier, fields=[change.field])
    return _tally(steps, len(ids))


def run_undo(run: jobs.Run, edit: int, scheme_id: int | None = None) -> dict[str, Any]:
    own = BulkEdit.objects.get(pk=edit)
    ids = _ids(own)[: own.done]
    for first in range(run.job.result.get("done", 0), len(ids), BATCH):
        run.progress(first / len(ids))
        with transaction.atomic():
            _undo(run, own, ids[first : first + BATCH])
            run.checkpoint(result={"done": first + BATCH})
        jobs.make_way(but=_WAIT_THEIR_TURN)
    return {"edit": edit, **own.results}


def _undo(run: jobs.Run, edit: BulkEdit, ids: Sequence[int]) -> None:
    locks.share(locks.Lock.TOPICS_IN_USE)
    change, standing = change_of(edit), BulkEditRow.objects.filter(outcome__in=STANDING, document_id__in_array=ids)
    documents = {document.pk: document for document in locked(_documents(ids))}
    if not (rows := {row.document_id: row for row in standing.filter(edit=edit)}):
        return
    others = standing.filter(edit__change__contains=change.target, pk__gt=min(row.pk for row in rows.values()))
    covered = {key for key, later in others.values_list("document_id", "pk") if key in rows and later > rows[key].pk}
    results = Counter(edit.results) - Counter(row.outcome for row in rows.values())
    for key, row in rows.items():
        row.document, row.outcome = documents[key], BulkOutcome.SPARED
    restored = change.undo([row for key, row in rows.items() if key not in covered], edit, run.job.user)
    for row in restored:
        row.outcome = BulkOutcome.RESTORED
    bulk.update(list(rows.values()), ["outcome"])
    edit.results = results + Counter(str(row.outcome) for row in rows.values())
    edit.save(update_fields=["results"])
    if restored:
        audit.record(Action.UNDO_BULK_EDIT, f"#{edit.pk}", [row.document_id for row in restored])
