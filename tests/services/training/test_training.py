import random
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.db.models import F

from classifier.examples import ClassifierError, Example, Text
from library.models import Document, LabelChange, LabelSource, Topic, TrainedModel
from library.services.documents import labels
from library.services.promise import model_versions
from library.services.promise.promise_state import standings
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.trained import model_files
from library.services.training import awaiting, retraining, training_jobs
from tests.samples import (
    add,
    demo_records,
    file_everything,
    record,
    retrain_automatically,
    take,
    train,
    trained_library,
)

pytestmark = pytest.mark.django_db


def test_models_learn_from_people_only_and_bulk_acceptances_are_no_evidence():
    trained_library()
    take(*demo_records(labelled=False))
    file_everything()
    assert Document.objects.filter(filing="automatic").exists()
    waiting = Document.objects.filter(status="review").exclude(suggested=[]).first()
    labels.confirm(waiting, waiting.suggested, None, source=LabelSource.BULK)
    examples = training_jobs.confirmed_examples("en")
    assert len(examples) == len(demo_records()) + 1
    assert [example.key for example in examples if not example.evidence] == [waiting.pk]


def test_retraining_waits_for_labels_to_settle_and_then_happens_once():
    take(*demo_records())
    file_everything()
    assert retraining.request_what_is_due() == []
    assert [job.status for job in retrain_automatically()] == ["done"]
    assert retrain_automatically() == []
    assert TrainedModel.objects.get().active


def test_a_small_library_learns_from_steady_work_at_the_desk_without_waiting_for_a_pause():
    topics = [save_topic(Topic(name=name)).pk for name in ("One", "Two")]
    take(*[{**item, "topics": []} for item in demo_records()[:16]])
    file_everything()
    *first, last = Document.objects.order_by("id")
    retraining.request_what_is_due()
    for place, document in enumerate(first[:14]):
        labels.confirm(document, [topics[place % 2]], None, source=LabelSource.REVIEW)
    labels.confirm(first[14], topics[:1], None, source=LabelSource.BULK)
    assert retraining.request_what_is_due() == []
    labels.confirm(last, topics[:1], None, source=LabelSource.REVIEW)
    assert [job.kind for job in retraining.request_what_is_due()] == ["train"]


@pytest.mark.parametrize("reason", ["share", "time"])
def test_a_large_library_retrains_when_a_share_has_changed_or_after_a_wait_by_its_size(monkeypatch, reason):
    trained_library()
    one, two, *_others = documents = Document.objects.confirmed().order_by("id")
    monkeypatch.setattr(retraining, "LARGE", 10)
    monkeypatch.setattr(retraining, "CHANGED_SHARE", 1.5 / len(documents))
    monkeypatch.setattr(retraining, "WAIT_A_DOCUMENT", timedelta(hours=1) / len(documents))
    labels.confirm(one, one.topics, None)
    assert retrain_automatically() == []
    if reason == "share":
        labels.confirm(two, two.topics, None)
    else:
        LabelChange.objects.update(created_at=F("created_at") - timedelta(hours=1))
    assert [job.status for job in retrain_automatically()] == ["done"]


def test_a_correction_is_learned():
    trained_library(target=0.98)
    words = "Quasar pulsar nebula magnetar {} observed by the interferometer telescope."
    corrected, waiting = (
        add(text=words.format("flare"), language="en"),
        add(text=words.format("glow"), language="en"),
    )
    topic = next(topic for topic in current_tree().topics if topic not in waiting.suggested)
    labels.confirm(corrected, [topic], None)
    retrain_automatically()
    waiting.refresh_from_db()
    assert (waiting.suggested, waiting.model.version) == ([topic], 2)


def test_a_clearly_worse_model_is_not_activated_unless_a_person_trains_it():
    good = trained_library()
    texts, names = [item["text"] for item in demo_records()], [item["topics"] for item in demo_records()]
    shuffle = random.Random(0)
    take(
        *[
            record(" ".join(shuffle.sample(text.split(), 15)), topics=shuffle.choice(names), language="en")
            for text in texts * 4
        ]
    )
    file_everything()
    [job] = retrain_automatically()
    assert (job.result["rejected"], model_versions.active_model("en")) == (True, good)
    assert "Version 2 was not put to use" in standings()[0].rejection
    assert train() == model_versions.active_model("en")
    assert standings()[0].rejection == ""


def test_a_rollback_holds_until_it_is_released():
    first, _second = trained_library(), train()
    assert model_versions.roll_back("en") == first
    add(topics=demo_records()[0]["topics"], language="en")
    assert (retrain_automatically(), model_versions.active_model("en")) == ([], first)
    model_versions.release(first)
    retrain_automatically()
    assert model_versions.active_model("en").version == 3


def test_a_failed_training_says_why_is_not_repeated_and_leaves_the_old_model():
    old = trained_library()
    TrainedModel.objects.update(options={"no_such": 1})
    add(topics=demo_records()[0]["topics"], language="en")
    [job] = retrain_automatically()
    assert (job.status, model_versions.active_model("en"), retrain_automatically()) == ("failed", old, [])
    assert "no_such" in job.error
    assert standings()[0].failure == job.error
    TrainedModel.objects.update(options={})
    train()
    assert standings()[0].failure == ""


def test_the_gate_does_not_test_the_active_model_on_what_it_learned_or_on_copies_of_that():
    learned = model_files.read(trained_library())
    original = training_jobs.confirmed_examples("en")[0]
    copy = replace(original, key=10**9)
    near = Example(10**9 + 1, Text("", "Nearly the same."), original.topics, same_as=original.key)
    new = Example(10**9 + 2, Text("", "Something else."), original.topics)
    assert retraining._new_to(learned, [original, copy, near, new]) == [new]


def test_a_lost_model_is_rebuilt_by_its_own_method_and_cannot_be_rolled_back_to():
    trained_library()
    lost = train(method="keywords")
    train(method="linear")
    default_storage.delete(lost.file)
    with pytest.raises(ClassifierError, match="gone"):
        model_versions.roll_back("en")
    default_storage.delete(train(method="keywords").file)
    assert add(text=demo_records()[0]["text"], language="en").reason == "no_model"
    retrain_automatically()
    assert model_versions.active_model("en").method == "keywords"


def test_old_versions_are_pruned_to_a_few():
    first = trained_library()
    for _ in range(5):
        train()
    assert sorted(TrainedModel.objects.exclude(file="").values_list("version", flat=True)) == [3, 4, 5, 6]
    assert not default_storage.exists(first.file)


def test_a_training_straight_after_an_import_waits_for_its_documents(monkeypatch):
    records = demo_records()
    take(*records[:40])
    file_everything()
    take(*records[40:])
    monkeypatch.setattr(awaiting, "time", SimpleNamespace(sleep=lambda seconds: file_everything()))
    assert train().documents == len(records)


def test_a_training_goes_on_without_a_document_that_nobody_reads(monkeypatch):
    records = demo_records()
    take(*records[:-1])
    file_everything()
    take(records[-1])
    monkeypatch.setattr(awaiting, "_MOST_PAUSES", 2)
    assert train().documents == len(records) - 1


def test_near_duplicates_count_once_even_if_training_comes_before_they_are_flagged():
    original = demo_records()[0]
    take(*demo_records(), {**original, "id": "copy", "text": original["text"] + " Reprinted."})
    file_everything()
    assert not Document.objects.filter(similar_to__isnull=False).exists()
    assert train().evaluation["documents"] == len(demo_records())
