"""Values past what PostgreSQL indexes, or what the worker for uploads should take on."""

import random

import pytest

from library.formats.record import Attachment, Record, Row, Subject
from library.models import Document, Priority, Topic
from library.services.filing import filing_batches
from library.services.trained.classifying import classify, read
from tests.samples import file_everything, record, take

pytestmark = pytest.mark.django_db
WIDE = "".join(map(chr, random.Random(0).sample(range(0x4E00, 0x9FFF), 1000)))


@pytest.mark.parametrize("subject", [Subject("Wide", WIDE), Subject("x" * 501), Subject(" > ".join("x" * 70))])
def test_a_topic_that_cannot_be_made_fails_its_record_alone_and_leaves_no_other(subject):
    outcomes = take(Record(text="a", topics=[Subject("Left"), subject]), record("b", topics=["Kept"]))
    assert [admission.outcome for admission in outcomes] == ["failed", "created"]
    assert [topic.name for topic in Topic.objects.all()] == ["Kept"]


def test_a_long_record_does_not_keep_uploads_waiting(monkeypatch):
    monkeypatch.setattr(filing_batches, "EXPRESS_BYTES", 100)
    take(record("long " * 50), record("short"), priority=Priority.EXPRESS)
    filing_batches.file_next_batch(express=True)
    statuses = Document.objects.order_by("id").values_list("status", flat=True)
    assert list(statuses.all()) == ["pending", "review"]
    file_everything()
    assert list(statuses.all()) == ["review", "review"]


def test_a_file_that_cannot_be_opened_fails_alone_when_classified(tmp_path):
    gone = Record(file=Attachment("gone.txt", lambda: (tmp_path / "gone.txt").open("rb")))
    first, second = classify(map(read, [Row("gone.txt", None, gone), Row("", 1, record())]))
    assert ("cannot be read" in first["error"], "error" in second) == (True, False)
