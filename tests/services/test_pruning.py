"""What goes after a while, and what must not."""

import io
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from library.formats.record import Attachment
from library.machine.broker import Queue
from library.models import (
    Backup,
    BulkEdit,
    Document,
    Import,
    Job,
    JobStatus,
    LabelChange,
    Original,
    Topic,
    Verification,
)
from library.models.documents import LooseOriginal
from library.models.topics import TopicChange
from library.services import pruning
from library.services.base import jobs, retention
from library.services.base.errors import LibraryError
from library.services.bulk_edits import edits
from library.services.bulk_edits.field_change import FieldChange
from library.services.files import originals
from library.services.intake import imports, old_imports, undo
from library.services.intake.import_options import ImportOptions
from library.services.search import export
from library.services.topics import topic_tree
from tests.bulk_editing import applied, on_topics
from tests.importing import catalogue, counts, finish, lines, numbered, run_import, table, undone, upload
from tests.samples import add

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _small_steps(monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    monkeypatch.setattr(old_imports, "_PART", 2)


def days_later(days=retention.DAYS + 1):
    dated = {
        "import": "created_at finished_at",
        "bulkedit": "started_at",
        "job": "finished_at",
        **dict.fromkeys(("backup", "verification", "labelchange"), "created_at"),
    }
    with connection.cursor() as cursor:
        for name, columns in dated.items():
            moved = ", ".join(f"{column} = {column} - %(days)s" for column in columns.split())
            cursor.execute(f"UPDATE library_{name} SET {moved}", {"days": timedelta(days=days)})
    while pruning.prune_next():
        pass


def test_an_old_import_keeps_only_the_rows_that_created_documents_and_says_so(admin_client):
    first = run_import("a.jsonl", lines(*numbered(3)))
    again = run_import("a.jsonl", lines(*numbered(5), {"id": "secret", "date": "never"}))
    trial = run_import("a.jsonl", lines(*numbered(7)), dry_run=True)
    days_later(retention.DAYS - 1)
    assert [own.rows.count() for own in (first, again, trial)] == [3, 6, 7]
    assert "can be undone, and keeps" in admin_client.get(f"/admin/imports/{again.pk}/").text
    days_later(2)
    assert [list(own.rows.values_list("position", flat=True)) for own in (again, trial)] == [[4, 5], []]
    assert (first.rows.count(), counts(Import.objects.get(pk=again.pk))) == (3, (2, 0, 3, 1))
    page = admin_client.get(f"/admin/imports/{again.pk}/").text
    assert ("can no longer be undone" in page, "Title 4" in page, 'value="undo"' in page) == (True, True, False)
    with pytest.raises(LibraryError, match="can be undone for 90 days"):
        undo.start(first, None)


def test_a_file_without_ids_still_mends_an_import_whose_rows_are_gone():
    rows = [("title", "author"), *((f"A book about {name}", "Doe") for name in ("owls", "rivers", "stars"))]
    run_import("a.csv", table(*rows))
    again = run_import("a.csv", table(*rows))
    days_later()
    assert not again.rows.exists()
    mended = run_import("a.csv", table(*rows[:3], ("A book about stars", "Doe, Jane")), mends=again)
    assert (counts(mended), catalogue("authors")[2]) == ((0, 1, 2, 0), ["Doe, Jane"])


def test_undoing_a_new_import_spares_what_an_old_one_with_no_rows_left_had_too():
    first, _second, third = (run_import("a.jsonl", lines(*numbered(2))) for _ in range(3))
    assert undone(first)["spared"] == 2
    Import.objects.filter(pk=third.pk).update(created_at=timezone.now() + timedelta(days=50))
    days_later()
    undone(third)
    assert Document.objects.live().count() == 2


def test_an_import_that_is_under_way_keeps_all_and_one_that_was_stopped_expires():
    waiting, stopped = (upload(name, lines(*numbered(2))) for name in ("a.jsonl", "b.jsonl"))
    imports.stop(stopped)
    days_later()
    with pytest.raises(LibraryError, match="can be resumed for 90 days"):
        imports.resume(stopped)
    assert undone(finish(waiting))["binned"] == 2


def test_the_only_copy_of_failed_rows_stays_until_somebody_deletes_it(admin_client):
    content = lines(*numbered(2), {"id": "bad", "date": "never"})
    kept = finish(
        imports.start(Attachment("a.jsonl", lambda: io.BytesIO(content)), ImportOptions(), None, only_copy=True)
    )
    days_later()
    imports.finish_imports()
    assert (kept.failed, originals.discard_unused(), Original.objects.count()) == (1, 0, 1)
    admin_client.post(f"/admin/imports/{kept.pk}/", {"action": "delete_file"})
    assert (originals.discard_unused(), Original.objects.count()) == (1, 0)
    assert (originals.discard_unused(), LooseOriginal.objects.count()) == (0, 0)


def test_an_import_that_is_filed_only_after_a_long_pause_keeps_the_only_copy_of_its_failed_rows():
    content = lines(*numbered(2), {"id": "bad", "date": "never"})
    paused = imports.start(Attachment("a.jsonl", lambda: io.BytesIO(content)), ImportOptions(), None, only_copy=True)
    jobs.run_next_job(Queue.JOBS)
    assert Import.objects.filter(read_at__isnull=False, finished_at=None).exists()
    days_later()
    finish(paused)
    assert (originals.discard_unused(), Original.objects.count(), paused.rows.count()) == (0, 1, 3)


def test_every_table_that_refers_to_originals_notes_those_it_lets_go():
    with connection.cursor() as cursor:
        cursor.execute("SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'library_original_let_go'")
        noting = {table for (table,) in cursor.fetchall()}
    assert noting == {relation.related_model._meta.db_table for relation in Original._meta.related_objects}


def test_an_old_bulk_edit_cannot_be_undone_and_keeps_what_exports_read(admin_client):
    ids = {add(text=f"Text {number}.", topics=[name]).pk for number, name in enumerate(["Birds", "Birds", "Rivers"])}
    of_topics = applied(on_topics("add", "Rivers"))
    of_field = applied(FieldChange("publisher", "Owl Press"))
    chosen = export._chosen_by_hand(ids)
    assert (len(chosen), of_field.rows.count()) == (2, 3)
    days_later()
    assert (export._chosen_by_hand(ids), of_field.rows.count()) == (chosen, 0)
    assert set(BulkEdit.objects.values_list("documents", flat=True)) == {""}
    for edit in (of_topics, of_field):
        assert "can no longer be undone" in admin_client.get(f"/admin/documents/edits/{edit.pk}/").text
        with pytest.raises(LibraryError, match="for 90 days"):
            edits.undo(edit.pk, None)


def test_old_jobs_go_but_not_the_last_of_a_kind_nor_one_that_is_unfinished_or_shown():
    def ended(kind, **arguments):
        return Job.objects.create(kind=kind, arguments=arguments, status=JobStatus.DONE, finished_at=timezone.now()).pk

    first, second = (run_import("a.jsonl", lines({"text": text})) for text in ("One.", "Another."))
    undone(first), undone(second)
    kept = {*Job.objects.exclude(pk=first.job_id).values_list("pk", flat=True), jobs.submit("verify", {}).pk}
    for arguments in ({"language": "en"}, {"language": "tr"}, {"language": "en", "scheme_id": 7}):
        kept.add([ended("train", **arguments) for _ in range(3)][-1])
    kept.add(ended("verify"))
    days_later()
    assert set(Job.objects.values_list("pk", flat=True)) == kept
    assert Import.objects.get(pk=first.pk).status == JobStatus.DONE


def test_records_of_backups_go_only_with_their_files_and_notes_keep_their_ends():
    for path, removed in (("rotated", True), ("by hand", False), ("by hand", False), ("another", False)):
        Backup.objects.create(path=path, size=1, documents=1, faulty=0, removed=removed)
    checks = [Verification.objects.create(files=1) for _ in range(3)]
    notes = [LabelChange.objects.create(language="en") for _ in range(5)]
    days_later()
    assert list(Backup.objects.order_by("id").values_list("path", flat=True)) == ["by hand", "another"]
    assert (list(Verification.objects.all()), set(LabelChange.objects.all())) == (checks[-1:], {notes[0], notes[-1]})


@pytest.mark.parametrize("while_reading", [False, True])
def test_a_tree_that_is_older_than_the_pruned_log_is_read_again(monkeypatch, while_reading):
    monkeypatch.setattr(pruning, "TOPIC_CHANGES_KEPT", 2)
    add(text="A text.", topics=["Birds"])
    topic_tree.current_tree()
    for name in "abcde":
        Topic.objects.create(name=name, key=name)
    if while_reading:
        changed_since = topic_tree.tree_changes.changed_since
        monkeypatch.setattr(topic_tree.tree_changes, "changed_since", lambda *own: days_later() or changed_since(*own))
    else:
        days_later()
    assert (len(topic_tree.current_tree().topics), TopicChange.objects.count()) == (6, 2)
