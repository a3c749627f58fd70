import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from library.models import AuditEntry, BulkEdit, BulkEditRow, Document, Job, Version
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.bulk_edits import edits, running
from library.services.bulk_edits.field_change import FieldChange
from library.services.documents import bin
from tests.bulk_editing import applied, carried_out, drafted, on_topics, run_jobs, undone
from tests.placing import three_schemes
from tests.samples import record, take

pytestmark = pytest.mark.django_db
CHANGE = FieldChange("rights", "Free")


class Killed(BaseException):
    pass


@pytest.fixture
def five(monkeypatch):
    take(*(record(f"Text {n}.") for n in range(5)))
    monkeypatch.setattr(running, "BATCH", 2)
    monkeypatch.setattr(jobs, "SECONDS_BETWEEN_REPORTS", 0)


def in_second_batch(monkeypatch, happen):
    """Just before it commits."""
    real, calls = jobs.Run.checkpoint, []

    def checkpoint(run, **fields):
        calls.append(run)
        if len(calls) == 2:
            happen(run)
        real(run, **fields)

    monkeypatch.setattr(jobs.Run, "checkpoint", checkpoint)


def free():
    return Document.objects.filter(rights="Free").count()


def test_a_killed_edit_and_a_killed_undoing_go_on_and_repeat_nothing(five, monkeypatch):
    def kill(_run):
        raise Killed

    edit = drafted(CHANGE)
    for step, halfway, results in [(carried_out, 2, {"changed": 5}), (undone, 3, {"restored": 5})]:
        in_second_batch(monkeypatch, kill)
        with pytest.raises(Killed):
            step(edit)
        assert free() == halfway
        Job.objects.update(lease_until=None)
        run_jobs()
        assert BulkEdit.objects.get().results == results
    assert (free(), Version.objects.count(), BulkEditRow.objects.count()) == (0, 10, 5)


@pytest.mark.parametrize(("then", "count", "state"), [(carried_out, 5, "done"), (undone, 0, "undone")])
def test_a_cancelled_edit_can_go_on_or_be_undone(five, monkeypatch, then, count, state):
    in_second_batch(monkeypatch, lambda run: jobs.cancel(run.job))
    edit = applied(CHANGE)
    assert (free(), edits.state_of(edit)) == (4, "stopped")
    assert (edits.state_of(then(edit)), free()) == (state, count)


def test_other_jobs_run_between_its_batches_under_their_own_account(five, monkeypatch):
    editor, other = User.objects.create_user("editor"), User.objects.create_user("other")
    last = Document.objects.filter(pk=Document.objects.latest("id").pk)
    in_second_batch(monkeypatch, lambda _run: bin.request_trashing(other, last))
    assert applied(CHANGE, user=editor).results == {"changed": 4, "gone": 1}
    assert {*AuditEntry.objects.filter(action__in=["edit", "trash"]).values_list("action", "user")} == {
        ("edit", editor.pk),
        ("trash", other.pk),
    }


def test_a_long_list_is_previewed_by_a_job_and_stays_as_it_was_chosen(five, monkeypatch):
    monkeypatch.setattr(edits, "PREVIEWED_AT_ONCE", 4)
    edit = drafted(CHANGE)
    take(record("A latecomer."))
    with pytest.raises(LibraryError, match="preview"):
        edits.start(edit.pk, None)
    run_jobs()
    assert (BulkEdit.objects.get().preview["outcomes"], free()) == ({"changed": 5}, 0)
    edits.start(edit.pk, None)
    for repeat in (edits.start, edits.undo):
        with pytest.raises(LibraryError, match=r"already applied|still running"):
            repeat(edit.pk, None)
    run_jobs()
    assert free() == 5


def test_a_purge_takes_the_earlier_values_with_it(five):
    edit = applied(CHANGE)
    bin.trash(Document.objects.all()), bin.purge(Document.objects.all())
    assert not BulkEditRow.objects.exists()
    assert edits.state_of(undone(edit)) == "undone"


@pytest.mark.parametrize("kind", ["field", "topic"])
def test_more_documents_take_no_more_queries(kind):
    three_schemes()
    change, counts = FieldChange("language", "tr") if kind == "field" else on_topics("add", "Skies"), []
    for size in (1, 2, 12):
        new = [Document(pk=own.document_id) for own in take(*(record(f"Text {size} {n}.") for n in range(size)))]
        with CaptureQueriesContext(connection) as queries:
            undone(applied(change, *new))
        counts.append(len(queries))
    assert counts[1] == counts[2]
