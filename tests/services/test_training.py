import random
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db.models import F

from library.models import Document, Job, LabelChange, LabelSource, TrainedModel
from library.services import jobs, labels, model_versions, retraining, training
from library.services.topic_tree import current_tree
from library.site.broker import Queue
from tests.samples import add, demo_records, file_everything, record, take, train, trained_library

pytestmark = pytest.mark.django_db


def let_time_pass():
    for model in (LabelChange, TrainedModel):
        model.objects.update(created_at=F("created_at") - timedelta(minutes=5))


def retrain_automatically():
    let_time_pass()
    requested = retraining.request_what_is_due()
    while jobs.run_next_job(Queue.TRAINING):
        pass
    file_everything()
    return [Job.objects.get(pk=job.pk) for job in requested]


def test_models_learn_from_people_only_and_bulk_acceptances_are_no_evidence():
    trained_library()
    take(*demo_records(labelled=False))
    file_everything()
    assert Document.objects.filter(filing="automatic").exists()
    waiting = Document.objects.filter(status="review").exclude(suggested=[]).first()
    labels.confirm(waiting, waiting.suggested, None, source=LabelSource.BULK)
    examples = training.confirmed_examples("en")
    assert len(examples) == len(demo_records()) + 1
    assert [example.key for example in examples if not example.evidence] == [waiting.pk]


def test_retraining_waits_for_labels_to_settle_and_then_happens_once():
    take(*demo_records())
    file_everything()
    assert retraining.request_what_is_due() == []
    assert [job.status for job in retrain_automatically()] == ["done"]
    assert retrain_automatically() == []
    assert TrainedModel.objects.get().active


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
    assert train() == model_versions.active_model("en")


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
    topic = Document.objects.first().topics
    labels.confirm_many(
        dict.fromkeys(Document.objects.values_list("id", flat=True), topic), None, source="review"
    )
    [job] = retrain_automatically()
    assert (job.status, model_versions.active_model("en"), retrain_automatically()) == ("failed", old, [])
    assert "two topics" in job.error


def test_old_versions_are_pruned_to_a_few():
    first = trained_library()
    for _ in range(5):
        train()
    assert sorted(TrainedModel.objects.exclude(file="").values_list("version", flat=True)) == [3, 4, 5, 6]
    assert not default_storage.exists(first.file)
