"""A scheme's models, checks and retraining are its own."""

import pytest

from library.machine.broker import Queue
from library.models import MAIN, Document, LabelSource, Placement, Topic, TrainedModel
from library.services.base import jobs
from library.services.documents import bin, labels
from library.services.promise import model_versions, preferences, spot_checks, tightening
from library.services.promise.promise_state import standings
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.trained import doubtful_labels
from library.services.training import comparisons, model_replacement
from tests.further_scheme import SKY, labelled_scheme, trained_scheme
from tests.samples import add, arrive, file_everything, retrain_automatically, train

pytestmark = pytest.mark.django_db


def active():
    return list(TrainedModel.objects.filter(active=True).order_by("scheme").values_list("version", flat=True))


def label(document, name, scheme_id, **how):
    labels.confirm(document, [current_tree(scheme_id).get(name)], None, scheme_id=scheme_id, **how)


def test_wrong_spot_checks_tighten_and_recall_in_their_scheme_only():
    dewey = trained_scheme()
    preferences.change(spot_check_share=1)
    arrive(40)
    automatic, in_main = Document.objects.filter(filing="automatic").count(), spot_checks.open_checks().count()
    for check in spot_checks.open_checks(dewey.pk)[:10]:
        wrong = next(topic for topic in current_tree(dewey.pk).topics if topic not in check.topics)
        assert not spot_checks.answer(check.document, [wrong], None, scheme_id=dewey.pk)
    tightening.watch()
    [main], [own] = standings(), standings(dewey.pk)
    assert (main.tightening, main.measure.checked, main.open_checks) == (None, 0, in_main)
    assert (own.tightening.floor, own.earlier_measure.checked, own.earlier_measure.right) == (None, 10, 0)

    filed = Placement.objects.filter(filing="automatic").count()
    tightening.request_recall("en", None, dewey.pk)
    jobs.run_next_job(Queue.JOBS)
    assert Placement.objects.filter(filing="review", reason="tightened", topics=[]).count() == filed > 20
    assert Document.objects.filter(filing="automatic").count() == automatic == in_main
    assert (add(text=SKY).status, Placement.objects.filter(filing="automatic").count()) == ("archived", 0)

    tightening.lift("en", None, dewey.pk)
    file_everything()
    assert Placement.objects.filter(filing="automatic").count() == filed + 1


def test_each_scheme_has_its_own_target_and_rounds():
    dewey = trained_scheme()
    first = spot_checks.current_round("en")
    preferences.change(target_precision=0.7, scheme_id=dewey.pk)
    train(scheme_id=dewey.pk)
    for scheme_id, target in ((MAIN, 0.8), (dewey.pk, 0.7)):
        assert model_versions.active_model("en", scheme_id).policy["target"] == target
        assert spot_checks.current_round("en", scheme_id).target == target
    assert spot_checks.current_round("en") == first


def test_a_doubtful_label_is_listed_and_settled_in_its_scheme():
    dewey = labelled_scheme()
    document = Document.objects.get(title="Democracy in ancient Athens")
    for scheme_id, wrong in ((MAIN, "Astronomy"), (dewey.pk, "Skies")):
        label(document, wrong, scheme_id)
        train(scheme_id=scheme_id)
    doubt = doubtful_labels.still_open(dewey.pk).get(document=document)
    assert current_tree(dewey.pk).names(doubt.suggested) == ["Ages"]
    label(document, "Skies", dewey.pk)
    train(scheme_id=dewey.pk)
    assert [doubtful_labels.still_open(own).filter(document=document).count() for own in (MAIN, dewey.pk)] == [1, 0]


def test_labels_and_seed_words_retrain_only_their_scheme_and_a_rollback_holds_only_its_own():
    dewey = labelled_scheme()
    retrain_automatically()
    assert active() == [1, 1]
    label(Document.objects.first(), "Ages", dewey.pk)
    [job] = retrain_automatically()
    assert (job.arguments, active()) == ({"language": "en", "automatic": True, "scheme_id": dewey.pk}, [1, 2])
    topic = Topic.objects.get(name="Skies")
    topic.seed_words = {"en": ["comet"]}
    save_topic(topic)
    retrain_automatically()
    assert active() == [1, 3]

    model_versions.roll_back("en", scheme_id=dewey.pk)
    for scheme_id, name in ((MAIN, "History"), (dewey.pk, "Farms")):
        label(Document.objects.last(), name, scheme_id, source=LabelSource.REVIEW)
    retrain_automatically()
    assert active() == [2, 2]


def test_one_schemes_trainings_and_comparisons_prune_nothing_of_anothers():
    dewey = trained_scheme()
    train()
    for scheme_id in (MAIN, dewey.pk):
        jobs.run(comparisons.start(methods=["linear"], folds=2, here=True, scheme_id=scheme_id).job)
    for _ in range(model_versions.KEPT_EARLIER + 1):
        train(scheme_id=dewey.pk)
    assert list(TrainedModel.objects.filter(file="").values_list("scheme", "version")) == [(dewey.pk, 1)]


def test_a_purge_replaces_the_models_of_the_schemes_in_which_it_had_a_label():
    dewey = labelled_scheme()
    document = add(text="The zqxjkvbw comet has a zqxjkvbw tail.", language="en")
    label(document, "Skies", dewey.pk)
    TrainedModel.objects.filter(pk=train().pk).update(details={})  # as if it had read no unlabelled document
    train(scheme_id=dewey.pk)
    for step in (bin.trash, bin.purge):
        step(Document.objects.filter(pk=document.pk))
    model_replacement.request_what_is_due()
    jobs.run_next_job(Queue.TRAINING)
    assert active() == [1, 2]
    assert list(TrainedModel.objects.filter(file="").values_list("scheme", "version")) == [(dewey.pk, 1)]
