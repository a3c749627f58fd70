import csv
import io
import json
import threading
from datetime import timedelta

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection
from django.utils import timezone

from library.machine.broker import Queue
from library.models import Document, Import, Job, Original, Topic, Work
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.documents import labels
from library.services.files import originals
from library.services.filing import filing_batches
from library.services.intake import import_reading, import_report, imports
from library.services.intake.import_options import ImportOptions
from library.services.topics.topic_tree import current_tree
from tests.importing import counts, finish, lines, numbered, run_import, upload, zipped
from tests.samples import add, file_everything, record, take, topic_names

pytestmark = pytest.mark.django_db


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(import_reading, "BATCH_ROWS", 2)


def before_batch(monkeypatch, number, action):
    """Do something just before an import takes its `number`th batch."""
    take_batch, seen = import_reading._Reading._take, []

    def taking(self, batch):
        seen.append(batch)
        if len(seen) == number:
            action()
        take_batch(self, batch)

    monkeypatch.setattr(import_reading._Reading, "_take", taking)


def test_an_import_is_done_only_when_its_documents_are_filed():
    imported = upload("a.jsonl", lines(*numbered(3)))
    assert (imported.status, originals.open_original(imported.original_id).read()) == ("pending", lines(*numbered(3)))
    jobs.run_next_job(Queue.JOBS)
    imported = imports.settle(imported)
    assert (imported.job.status, imported.status, imports.progress_of(imported).waiting) == ("done", "running", 3)
    file_everything()
    imports.finish_imports()
    imported.refresh_from_db()
    assert (imported.status, counts(imported), imported.original) == ("done", (3, 0, 0, 0), None)


def test_bad_rows_and_unreadable_files_fail_alone_with_their_causes():
    files = {"a.jsonl": lines({"text": "good"}) + b"{oops\n", "b.pdf": b"%PDF-1.4 broken", "c.txt": "Fine text."}
    imported = run_import("c.zip", zipped(files))
    assert counts(imported) == (2, 0, 0, 2)
    bad_row, bad_file = import_report.summary(imported)["errors"]
    assert (bad_row["file"], bad_row["row"], bad_file["file"]) == ("c.zip/a.jsonl", 2, "c.zip/b.pdf")
    assert bad_file["cause"] == Document.objects.get(status="failed").failure
    report = csv.DictReader(io.StringIO(b"".join(import_report.report(imported)).decode("utf-8-sig")))
    assert [row["outcome"] for row in report] == ["created", "failed", "failed", "created"]


def test_a_file_with_no_records_is_reported():
    assert "no records" in import_report.summary(run_import("a.csv", b"title,text\n"))["errors"][0]["cause"]


def test_an_upload_stays_for_a_while_if_some_of_it_failed():
    imported = run_import("a.jsonl", b"{oops\n")
    imports.finish_imports()
    assert originals.discard_unused() == 0
    Import.objects.update(keep_until=timezone.now() - timedelta(days=1))
    imports.finish_imports()
    assert (imported.original_id is not None, originals.discard_unused()) == (True, 1)


def test_two_lists_numbered_from_one_do_not_overwrite_each_other():
    first, second = b"id,title,text\n1,A,Alpha\n", b"id,title,text\n1,B,Beta\n"
    run_import("first.csv", first)
    assert "source" in import_report.summary(run_import("second.csv", second))["errors"][0]["cause"]
    assert counts(run_import("second.csv", second, source="annex")) == (1, 0, 0, 0)
    assert sorted(Document.objects.values_list("title", flat=True)) == ["A", "B"]


def test_a_duplicate_with_other_topics_is_reported():
    imported = run_import("c.zip", zipped({"Art/a.txt": "Same.", "Law/a.txt": "Same."}), topics_from_folders=True)
    [warning] = import_report.summary(imported)["warnings"]
    assert (counts(imported), warning["file"]) == ((1, 0, 1, 0), "c.zip/Law/a.txt")
    assert "(Law)" in warning["cause"]


def test_case_makes_no_new_topic_but_an_accent_does():
    run_import("a.csv", "title,konu\na,Spor\nb,spor \nc,SPOR\nd,ma\ne,má\n".encode())
    assert sorted(Topic.objects.values_list("name", flat=True)) == ["Spor", "ma", "má"]


def test_an_interrupted_import_goes_on_without_doubles(monkeypatch, small_batches):
    imported = upload("a.jsonl", lines(*({"text": f"Text {n}"} for n in range(7))))

    def die():
        raise SystemExit

    before_batch(monkeypatch, 3, die)
    with pytest.raises(SystemExit):
        jobs.run_next_job(Queue.JOBS)
    assert Document.objects.count() == 4
    Job.objects.update(lease_until=timezone.now() - timedelta(minutes=1))
    assert counts(finish(imported)) == (7, 0, 0, 0)
    assert list(imported.rows.order_by("position").values_list("number", flat=True)) == [1, 2, 3, 4, 5, 6, 7]


def test_a_stopped_import_can_be_resumed(monkeypatch, small_batches):
    monkeypatch.setattr(jobs, "SECONDS_BETWEEN_REPORTS", 0)
    imported = upload("a.jsonl", lines(*numbered(7)))
    before_batch(monkeypatch, 2, lambda: imports.stop(imported))
    imported = finish(imported)
    assert (imported.status, imported.created) == ("failed", 4)
    imported = finish(imports.resume(imported))
    assert (imported.status, counts(imported)) == ("done", (7, 0, 0, 0))
    with pytest.raises(LibraryError):
        imports.resume(imported)


def test_a_second_command_takes_over_and_the_first_commits_nothing_more(tmp_path, monkeypatch, small_batches):
    (path := tmp_path / "a.jsonl").write_bytes(lines(*numbered(5)))
    first, later = imports.start_here([path], ImportOptions()), []
    before_batch(monkeypatch, 2, lambda: later.append(imports.start_here([path], ImportOptions())))
    jobs.run(first.job)
    assert (later[0].pk, Document.objects.count()) == (first.pk, 2)
    jobs.run(later[0].job)
    assert counts(finish(first)) == (5, 0, 0, 0)


def test_files_that_changed_are_not_resumed_by_counting_rows(tmp_path):
    (tmp_path / "b.txt").write_text("Second.")
    first = imports.start_here([tmp_path], ImportOptions())
    (tmp_path / "a.txt").write_text("First.")
    assert imports.start_here([tmp_path], ImportOptions()).pk != first.pk
    assert "have changed" in jobs.run(first.job).error


def everything():
    models = apps.get_app_config("library").get_models()
    stored = {
        model.__name__: list(model.objects.order_by("pk").values())
        for model in models
        if model.__name__ not in ("Import", "ImportRow", "Job")
    }
    return stored, sorted(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


def test_a_dry_run_predicts_the_real_one_and_leaves_only_its_report(small_batches):
    add(id="kept", title="Kept", text="Old text.", topics=["Art"])
    corrected = add(id="corrected", text="Corrected.", topics=["Art"])
    add(text="Has no id.", topics=["Law"])
    add(file=("held.txt", b"A held file."))
    labels.confirm(corrected, [current_tree().get("Law")], None)
    records = lines(
        {"id": "kept", "title": "Kept", "text": "New text."},
        {"id": "new", "text": "New.", "topics": ["Science > Physics"]},
        {"id": "corrected", "text": "Corrected.", "topics": ["Art"]},
        {"text": "Has no id.", "topics": ["Art"]},
        {"id": "kept", "title": "Kept", "text": "New text."},
        {"id": "new", "title": "Another", "text": "document"},
        {"text": "x", "topics": ["Music > Physics"]},
        {"text": "y", "topics": ["Physics"]},
    )
    content = zipped(
        {"a.jsonl": records, "b.pdf": b"%PDF-1.4 x", "c.txt": "A held file.", "d.txt": "", "e.txt": "New."}
    )

    originals.discard_unused()
    before = everything()
    trial = run_import("c.zip", content, dry_run=True)
    originals.discard_unused()
    assert everything() == before

    real = run_import("c.zip", content)
    columns = ("file", "number", "outcome", "message")
    assert list(trial.rows.order_by("position").values(*columns)) == list(
        real.rows.order_by("position").values(*columns)
    )
    assert counts(trial) == counts(real) == (3, 1, 4, 4)


def test_an_interrupted_dry_run_starts_again(monkeypatch, small_batches):
    imported = upload("a.jsonl", lines(*numbered(3), *numbered(3)), dry_run=True)
    before_batch(monkeypatch, 3, lambda: 1 / 0)
    assert finish(imported).status == "failed"
    assert counts(finish(imports.resume(imported))) == (3, 0, 3, 0)
    assert not Document.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_dry_run_holds_up_nobody(monkeypatch, small_batches):
    held = add(id="0", title="Title 0", text="Earlier text.", topics=["Art"])
    outcomes = []

    def upload_the_same():
        with connection.cursor() as cursor:
            cursor.execute("SET lock_timeout = '5s'")
        outcomes.extend(take(record(id="0", title="Title 0"), record(id="1", topics=["New"])))
        connection.close()

    def meanwhile():
        thread = threading.Thread(target=upload_the_same)
        thread.start()
        thread.join()

    before_batch(monkeypatch, 2, meanwhile)
    trial = run_import("a.jsonl", lines(*numbered(4, topics=["New"])), dry_run=True)
    assert [admission.outcome for admission in outcomes] == ["updated", "created"]
    assert (counts(trial), topic_names(held), Original.objects.count()) == ((3, 1, 0, 0), ["Art"], 1)


@pytest.mark.parametrize("options", [{"encoding": "klingon"}, {"encoding": "hex"}, {"source": "x" * 999}])
def test_bad_options_are_refused_before_anything_is_stored(options):
    with pytest.raises(LibraryError):
        upload("a.json", json.dumps(numbered(1)).encode(), **options)
    assert not Original.objects.exists()


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_small_import_passes_a_large_one(monkeypatch, small_batches, dry_run):
    monkeypatch.setattr(import_reading, "SMALL_BYTES", 100)
    monkeypatch.setattr(filing_batches, "BATCH", 3)
    large, small, seen = upload("a.jsonl", lines(*numbered(7)), dry_run=dry_run), [], []
    before_batch(monkeypatch, 2, lambda: small.append(upload("b.jsonl", lines({"text": "Small."}), dry_run=dry_run)))
    before_batch(monkeypatch, 4, lambda: seen.append(imports.settle(small[0]).created))
    jobs.run_next_job(Queue.JOBS)
    assert seen == [1]
    filing_batches.file_next_batch()
    assert (imports.settle(small[0]).status, imports.settle(large).status) == ("done", "done" if dry_run else "running")
    assert counts(finish(large)) == (7, 0, 0, 0)


def test_progress_is_estimated_from_a_sample_but_the_end_is_exact(monkeypatch):
    monkeypatch.setattr(imports, "SAMPLED_ROWS", 2)
    imported = upload("a.jsonl", lines(*numbered(8)))
    jobs.run_next_job(Queue.JOBS)
    assert imports.progress_of(imports.settle(imported)).waiting == 8
    Work.objects.exclude(document__external_id="0").delete()
    take(record("Another import's."))
    assert imports.settle(imported).status == "running"
    Work.objects.filter(document__external_id="0").delete()
    assert imports.settle(imported).status == "done"


@pytest.mark.parametrize("titles", [("Preface", "B", "C"), ("News", "News", "News")])
def test_lists_numbered_from_one_do_not_overwrite_each_other_where_rows_share_a_title(titles):
    def listed(name, texts):
        own = [title if title in ("Preface", "News") else name + title for title in titles]
        return lines(*({"id": n, "title": own[n], "text": text} for n, text in enumerate(texts)))

    run_import("a.jsonl", listed("a", ["Alpha", "Beta", "Gamma"]))
    assert counts(run_import("b.jsonl", listed("b", ["One", "Two", "Three"]))) == (0, 0, 0, 3)
    assert sorted(Document.objects.values_list("content__text", flat=True)) == ["Alpha", "Beta", "Gamma"]
    assert counts(run_import("a.jsonl", listed("a", ["Alpha, revised", "Beta", "Gamma"]))) == (0, 1, 2, 0)
