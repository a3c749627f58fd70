from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from library.models import Document, LabelChange, Priority, Stage, Topic, Work
from library.services.base import work
from library.services.documents import editing, labels
from library.services.filing import decisions, filing_batches
from library.services.promise import model_versions
from library.services.topics.topic_tree import current_tree
from tests.samples import (
    add,
    demo_records,
    file_everything,
    record,
    take,
    topic_names,
    train,
    trained_library,
)

pytestmark = pytest.mark.django_db


def expire_leases():
    Work.objects.exclude(lease=None).update(lease_until=timezone.now() - timedelta(seconds=1))


def clear_case(language="en"):
    """Several confirmed documents of one topic, as one new text."""
    records = demo_records(language)
    topic = records[0]["topics"]
    return " ".join([item["text"] for item in records if item["topics"] == topic][:5]), topic


def during_scoring(monkeypatch, action):
    """Do something after a worker has loaded its batch and before it writes, once."""
    suggest, pending = decisions.suggest, [action]

    def interrupted(*arguments):
        suggestions = suggest(*arguments)
        if pending:
            pending.pop()()
        return suggestions

    monkeypatch.setattr(decisions, "suggest", interrupted)


@pytest.mark.parametrize("language", ["en", "tr", "vi"])
def test_a_clear_upload_is_read_detected_and_archived(language):
    model = trained_library(language)
    text, topic = clear_case(language)
    document = add(file=("new.txt", text.encode()))
    assert (document.status, document.language, topic_names(document)) == ("archived", language, topic)
    assert list(document.labels.values_list("source", "model")) == [("model", model.pk)]


def test_a_language_without_a_model_goes_to_review_and_is_scored_once_there_is_one():
    text, topic = clear_case()
    document = add(text=text)
    assert (document.status, document.reason, document.ranking) == ("review", "no_model", [])
    trained_library()
    file_everything()
    assert (topic_names(document), document.status) == (topic, "archived")


def test_too_little_evidence_archives_nothing_until_the_target_is_lowered():
    trained_library(target=0.98)
    document = add(text=clear_case()[0])
    assert (document.status, document.reason, document.topics) == ("review", "no_evidence", [])
    assert current_tree().names(document.suggested, "en") == clear_case()[1]
    model_versions.set_target(0.8)
    file_everything()
    assert topic_names(document) == clear_case()[1]


def test_a_stated_language_wins_and_a_table_of_numbers_stays_in_the_librarys():
    take(*demo_records("tr"))
    assert add(text=clear_case("en")[0], language="vi").language == "vi"
    assert add(text="12 13,5 14\n15 16 17").language == "tr"


def test_an_unreadable_file_fails_alone_and_a_label_still_archives_it():
    broken, good = take(record(file=("a.pdf", b"%PDF-1.7 broken")), record(file=("b.txt", b"Plain words.")))
    file_everything()
    document = Document.objects.get(pk=broken.document_id)
    assert (document.status, Document.objects.get(pk=good.document_id).status) == ("failed", "review")
    assert document.failure
    labels.confirm(document, [Topic.objects.create(name="Art", key="art").pk], None)
    assert (document.status, document.processing) == ("archived", "failed")


def test_an_unexpected_fault_costs_only_its_own_document(monkeypatch):
    real = filing_batches.document_text
    monkeypatch.setattr(filing_batches, "document_text", lambda item: 1 / 0 if item.title == "3" else real(item))
    take(*[record(title=str(number)) for number in range(7)])
    file_everything()
    assert list(Document.objects.filter(status="failed").values_list("title", flat=True)) == ["3"]
    assert Document.objects.filter(status="review").count() == 6


def test_a_worker_never_overwrites_a_label_given_meanwhile(monkeypatch):
    trained_library()
    [admission] = take(record(clear_case()[0]))
    document, other = Document.objects.get(pk=admission.document_id), Topic.objects.create(name="X", key="x")
    during_scoring(monkeypatch, lambda: labels.confirm(document, [other.pk], None))
    file_everything()
    assert (topic_names(document), document.processing, document.labels.count()) == (["X"], "done", 1)


def test_a_worker_that_lost_its_lease_writes_nothing(monkeypatch):
    trained_library()
    [admission] = take(record(clear_case()[0]))
    during_scoring(monkeypatch, lambda: (expire_leases(), filing_batches.file_next_batch()))
    file_everything()
    assert Document.objects.get(pk=admission.document_id).labels.count() == 1


def test_a_model_activated_during_a_batch_is_not_missed(monkeypatch):
    model_versions.set_target(0.8)
    take(*demo_records())
    file_everything()
    [admission] = take(record(clear_case()[0]))
    during_scoring(monkeypatch, train)
    file_everything()
    assert Document.objects.get(pk=admission.document_id).status == "archived"


def test_a_document_that_kills_workers_is_isolated_and_given_up(monkeypatch):
    def die_on_poison(document):
        if document.title == "poison":
            raise KeyboardInterrupt
        return real(document)

    real = filing_batches.document_text
    monkeypatch.setattr(filing_batches, "document_text", die_on_poison)
    take(record(title="before"), record(title="poison"), record(title="after"))
    for _ in range(work.MAX_ATTEMPTS):
        with pytest.raises(KeyboardInterrupt):
            file_everything()
        expire_leases()
    file_everything()
    assert dict(Document.objects.values_list("title", "status")) == {
        "before": "review",
        "poison": "failed",
        "after": "review",
    }


def test_a_full_disk_fails_no_document(monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    take(record())
    with monkeypatch.context() as patch:
        patch.setattr(decisions, "suggest", full)
        for _ in range(work.MAX_ATTEMPTS + 2):
            with pytest.raises(OSError, match="No space"):
                filing_batches.file_next_batch()
            expire_leases()
    file_everything()
    assert Document.objects.get().status == "review"


def test_the_express_worker_takes_only_single_uploads():
    take(record("bulk"))
    [urgent] = take(record("urgent"), priority=Priority.EXPRESS)
    assert (filing_batches.file_next_batch(express=True), filing_batches.file_next_batch(express=True)) == (1, 0)
    assert Document.objects.get(status="review").pk == urgent.document_id


def test_a_batch_is_bounded_by_size_but_never_empty():
    take(record("a" * 300), record("b" * 60), record("c" * 30), record("d" * 30))
    with (
        work.claim(Stage.FILING, count=10, size=100) as first,
        work.claim(Stage.FILING, count=10, size=100) as second,
    ):
        assert (len(first.ids), len(second.ids)) == (1, 2)


def test_a_new_language_withdraws_the_models_label():
    trained_library()
    document = editing.edit(add(text=clear_case()[0]), {"language": "tr"}, None)
    file_everything()
    assert (topic_names(document), document.status, document.reason) == ([], "review", "no_model")


@pytest.mark.parametrize("damage", [lambda name: default_storage.delete(name), lambda name: _overwrite(name)])
def test_a_lost_or_damaged_model_sends_documents_to_review_and_asks_to_be_rebuilt(damage):
    damage(trained_library().file)
    assert add(text=clear_case()[0]).reason == "no_model"
    assert LabelChange.objects.filter(language="en").exists()


def _overwrite(name):
    with open(default_storage.path(name), "r+b") as file:  # noqa: PTH123
        file.truncate(1000)


def test_an_upload_that_is_slow_to_read_is_left_to_the_workers_for_bulk_work(monkeypatch):
    monkeypatch.setattr(filing_batches, "EXPRESS_SECONDS", 0)
    take(record(file=("slow.txt", b"Read later.")), priority=Priority.EXPRESS)
    assert (filing_batches.file_next_batch(express=True), filing_batches.file_next_batch(express=True)) == (1, 0)
    assert Document.objects.get().status == "pending"
    file_everything()
    assert Document.objects.get().content.text.strip() == "Read later."
