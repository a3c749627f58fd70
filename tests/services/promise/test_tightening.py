import pytest

from library.machine.broker import Queue
from library.models import Document
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.promise import model_versions, spot_checks, tightening
from tests.checking import answer, checked_library, drawn, stopped_library
from tests.samples import add, arrive, demo_records, file_everything, retrain_automatically, train

pytestmark = pytest.mark.django_db


def threshold():
    return model_versions.active_model("en").policy["threshold"]


def recall():
    job = tightening.request_recall("en", None)
    jobs.run_next_job(Queue.JOBS)
    job.refresh_from_db()
    return job.result["recalled"]


def test_a_few_errors_that_prove_nothing_tighten_nothing():
    checked_library()
    answer(drawn()[:3], right=False)
    answer(drawn()[:7], right=True)
    tightening.watch()
    assert (spot_checks.measures("en")[0].verdict, tightening.in_force().exists()) == ("undecided", False)


def test_errors_among_the_less_sure_raise_the_threshold_and_only_those_are_recalled():
    checked_library(120)
    before, checks = threshold(), drawn()[::2]
    answer(checks[:35], right=False)
    answer(checks[35:], right=True)
    tightening.watch()
    limit = tightening.in_force().get()
    assert before < threshold() == limit.floor
    automatic = Document.objects.filter(filing="automatic")
    under, above = (automatic.filter(**{f"confidence__{side}": limit.floor}).count() for side in ("lt", "gte"))
    assert (limit.affected, recall(), automatic.count()) == (under, under, above)
    assert min(under, above) > 0
    assert Document.objects.filter(status="review", reason="tightened", topics=[]).count() == under
    assert tightening.in_force().get().affected == 0


def test_a_recall_spares_peoples_labels_and_other_tools():
    stopped_library()
    foreign = add(topics=demo_records()[0]["topics"], label_source="model", language="en")
    confirmed = Document.objects.filter(filing="confirmed").count()
    recall()
    assert list(Document.objects.filter(filing="automatic")) == [foreign]
    assert Document.objects.filter(filing="confirmed").count() == confirmed


def test_no_retraining_rollback_or_target_undoes_a_tightening():
    stopped_library()
    recall()
    for step in (
        retrain_automatically,
        train,
        lambda: model_versions.roll_back("en"),
        lambda: model_versions.set_target(0.6),
    ):
        step()
        file_everything()
        assert (threshold(), Document.objects.filter(filing="automatic").count()) == (None, 0)
    assert add(text=demo_records()[0]["text"], language="en").reason == "tightened"


def test_lifting_files_again_and_new_errors_tighten_again(admin_user):
    planned = stopped_library().policy["threshold"]
    held_back = add(text=demo_records()[0]["text"], language="en")
    tightening.lift("en", admin_user)
    file_everything()
    tightening.watch()
    held_back.refresh_from_db()
    assert (threshold(), held_back.filing) == (planned, "automatic")
    with pytest.raises(LibraryError, match="not tightened"):
        tightening.lift("en", admin_user)
    arrive(10, seed=1)
    answer(drawn(), right=False)
    tightening.watch()
    assert threshold() is None


def test_a_change_of_target_does_not_sweep_away_the_checks_that_were_drawn():
    checked_library()
    model_versions.set_target(0.75)
    tightening.watch()
    answer(drawn()[:10], right=False)
    tightening.watch()
    assert (tightening.in_force().get().target, threshold()) == (0.8, None)
