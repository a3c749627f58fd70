"""No face activates a model that should not be trusted without saying so."""

import io

import pytest
from django.core.management import call_command

from classifier.methods import METHODS
from library.models import TrainedModel
from library.services.promise import model_versions
from tests.classifier.training.test_true_figures import Contrary
from tests.samples import arrive, retrain_automatically, trained_library

pytestmark = pytest.mark.django_db
WEAK, OUTDATED = "is worse than a plain baseline", "was trained by an earlier release"


@pytest.fixture
def contrary(monkeypatch):
    monkeypatch.setitem(METHODS, "contrary", "linear:Contrary")
    monkeypatch.setattr("classifier.methods.linear.Contrary", Contrary, raising=False)


def warnings_shown(api, admin_client, words):
    pages = [admin_client.get(path).text for path in ("/admin/", "/admin/settings/", "/admin/evaluation/")]
    active = api.get(f"/api/v1/models/{model_versions.active_model('en').pk}/").json()
    return [words in text for text in (*pages, active["warning"], api.get("/api/v1/promises/en/").json()["warning"])]


def test_a_model_that_loses_to_the_baseline_is_announced_everywhere(api, admin_client, contrary):
    trained_library()
    assert warnings_shown(api, admin_client, WEAK) == [False] * 5
    call_command("train", method="contrary", stdout=io.StringIO(), stderr=(said := io.StringIO()))
    assert WEAK in said.getvalue()
    assert warnings_shown(api, admin_client, WEAK) == [True] * 5


def test_an_earlier_releases_model_is_announced_and_replaced_when_it_is_first_needed(api, admin_client):
    trained_library()
    retrain_automatically()
    TrainedModel.objects.update(digest="")
    assert warnings_shown(api, admin_client, OUTDATED) == [True] * 5
    assert retrain_automatically() == []
    arrive(1)
    assert [job.result["active"] for job in retrain_automatically()] == [True]
    assert warnings_shown(api, admin_client, OUTDATED) == [False] * 5
    arrive(1, seed=1)
    assert retrain_automatically() == []
