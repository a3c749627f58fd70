import random

import pytest
from django.core.files.storage import default_storage

from library.machine.broker import Queue
from library.models import Action, AuditEntry, Job, LabelChange, TrainedModel
from library.services.base import jobs
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.promise import model_versions
from library.services.training import comparisons, retraining
from tests.samples import add, demo_records, file_everything, retrain_automatically, take, train, trained_library

pytestmark = pytest.mark.django_db


def compare(methods=("linear", "keywords", "elm")):
    comparison = comparisons.start("en", methods, folds=2, here=True)
    jobs.run(comparison.job)
    return list(comparison.results.all())


def active():
    return TrainedModel.objects.values_list("version", "held").get(active=True)


def correct_something():
    add(text=f"A comet and its tail, {TrainedModel.objects.count()}.", topics=["Astronomy"], language="en")


def test_a_rollback_goes_to_the_one_that_was_active_before_and_then_further_back():
    trained_library()
    _, second, third = compare()
    comparisons.activate(third)
    comparisons.activate(second)
    assert model_versions.roll_back("en") == third.model
    assert active() == (4, True)
    assert model_versions.roll_back("en").version == 1
    with pytest.raises(LibraryError, match="no earlier model"):
        model_versions.roll_back("en")


def test_a_rollback_from_a_page_that_shows_another_model_does_nothing():
    trained_library(), train()
    seen = train()
    model_versions.roll_back("en", seen.pk)
    with pytest.raises(ChangedMeanwhile, match="version 2 has become the active model"):
        model_versions.roll_back("en", seen.pk)
    assert active() == (2, True)


def test_a_chosen_result_stays_while_nothing_changes_and_its_comparison_keeps_every_model():
    trained_library()
    results = compare(["linear", "keywords", "elm", "welm"])
    for result in reversed(results):
        comparisons.activate(result)
    assert (retrain_automatically(), active()) == ([], (2, False))
    assert not AuditEntry.objects.filter(action=Action.RELEASE).exists()
    for _ in range(4):
        train()
    assert TrainedModel.objects.exclude(comparison_result=None).exclude(file="").count() == 4


def test_a_retraining_that_waited_for_the_comparison_does_not_replace_the_choice(monkeypatch):
    take(*demo_records())
    file_everything()
    monkeypatch.setattr(retraining, "QUIET", -retraining.QUIET)
    [waiting] = retraining.request_what_is_due()
    comparisons.activate(compare(["keywords"])[0])
    assert (retrain_automatically(), active()) == ([], (1, False))
    assert Job.objects.get(pk=waiting.pk).status == "cancelled"


def test_a_version_that_was_never_used_is_activated_plainly_and_learns_the_labels_given_since():
    trained_library()
    [unused] = compare(["keywords"])
    correct_something()
    retrain_automatically()
    model_versions.choose(unused.model)
    assert active() == (2, False)
    retrain_automatically()
    assert TrainedModel.objects.values_list("method", "documents").get(active=True) == ("keywords", 81)


def test_a_pruned_result_is_trained_again_only_once():
    trained_library()
    [result] = compare(["keywords"])
    TrainedModel.objects.filter(pk=result.model_id).update(file="")
    result.model.refresh_from_db()
    comparisons.activate(result)
    jobs.run_next_job(Queue.TRAINING)
    assert comparisons.activate(result) == model_versions.active_model("en")
    assert not jobs.run_next_job(Queue.TRAINING)


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_steps_agrees_with_a_plain_stack_of_activations(seed):
    chance = random.Random(seed)
    take(*demo_records()[:24])
    file_everything()
    stack, held, compared = [train().pk], False, []

    def push(key):
        stack[:] = [*(other for other in stack if other != key), key]

    for step in chance.choices(["train", "compare", "choose", "result", "back", "release"], [2, 1, 4, 3, 5, 1], k=30):
        stored = list(TrainedModel.objects.exclude(file="").order_by("id"))
        if step == "train":
            push(train().pk)
            held = False
        elif step == "compare":
            compared = compare(["linear", "keywords"])
        elif step == "choose" and not (chosen := chance.choice(stored)).active:
            never_used = chosen.activated_at is None
            held = model_versions.choose(chosen).held
            assert not (never_used and held)
            push(chosen.pk)
        elif step == "result" and compared and (result := chance.choice(compared)).model_id != stack[-1]:
            push(comparisons.activate(result).pk)
            held = False
        elif step == "back":
            if earlier := [key for key in stack[:-1] if key in {trained.pk for trained in stored}]:
                model_versions.roll_back("en")
                stack[:], held = earlier, True
            else:
                assert model_versions.before("en") is None
        elif step == "release":
            model_versions.release(model_versions.active_model("en"))
            LabelChange.objects.all().delete()
            held = False
        model_versions.prune()

        assert TrainedModel.objects.values_list("pk", "held").get(active=True) == (stack[-1], held)
        assert not LabelChange.objects.exists(), "No label has changed, so no retraining may replace the choice."
        files = dict(TrainedModel.objects.exclude(file="").values_list("pk", "file"))
        assert all(map(default_storage.exists, files.values()))
        assert {stack[-1], *(result.model_id for result in compared)} <= files.keys()
        assert len(files) <= 1 + model_versions.KEPT_EARLIER + model_versions.KEPT_UNUSED + len(compared)
