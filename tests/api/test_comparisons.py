import pytest

from library.machine.broker import Queue
from library.services.base import jobs
from tests.samples import demo_records, file_everything, take

pytestmark = pytest.mark.django_db
URL = "/api/v1/comparisons/"


@pytest.fixture(autouse=True)
def _labelled(db):
    take(*demo_records("en"))
    file_everything()


def test_a_comparison_is_started_followed_and_one_result_activated(api):
    started = api.post(URL, {"methods": ["linear", "welm"], "folds": 2}, format="json")
    url, waiting = f"{URL}{started.json()['id']}/", started.json()["results"][1]
    assert (started.status_code, started.json()["status"], waiting["scores"]) == (202, "pending", None)
    assert api.post(f"{url}results/{waiting['id']}/activate/").status_code == 400

    jobs.run_next_job(Queue.TRAINING)
    welm = api.get(url).json()["results"][1]
    low, high = welm["scores"]["accuracy_interval"]
    assert low < welm["scores"]["accuracy"] <= high
    assert sum(map(sum, welm["scores"]["confusion"]["matrix"])) == 80
    assert welm["auto_archivable"] == 0  # eighty documents cannot show 98%

    assert api.post(f"{url}results/{welm['id']}/activate/").json()["method"] == "welm"
    assert [result["active"] for result in api.get(url).json()["results"]] == [False, True]
    assert api.get(URL).json()["results"][0]["status"] == "done"


def test_a_comparison_can_be_cancelled(api):
    started = api.post(URL, {}, format="json").json()
    assert api.post(f"{URL}{started['id']}/cancel/").json()["status"] == "cancelled"
    assert not jobs.run_next_job(Queue.TRAINING)


@pytest.mark.parametrize(
    "asked", [{"methods": ["magic"]}, {"folds": 0}, {"preprocessings": ["boiled"]}, {"options": {"seed": {}}}]
)
def test_a_senseless_comparison_is_refused(api, asked):
    assert api.post(URL, asked, format="json").status_code == 400
