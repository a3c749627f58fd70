import pytest

from library.models import Scheme, Topic
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_editing import save_topic
from tests.importing import labels_in

LIST = "/api/v1/unknown_headings/"


@pytest.fixture
def headings(api):
    save_topic(Topic(name="Physics", scheme=create_scheme("gnd")))
    Scheme.objects.update(controlled=True)
    record = {"title": "One", "schemes": {"gnd": ["Fysics", "Zoology", "Misc"]}}
    reply = api.post("/api/v1/documents/", record, format="json")
    assert (reply.status_code, "The nearest topic: “Physics”" in reply.json()["note"]) == (201, True)
    return {one["heading"]: one for one in api.get(LIST, {"scheme": "gnd"}).json()["results"]}


def test_headings_are_listed_mapped_accepted_and_dismissed(api, headings):
    def post(name, action, **body):
        return api.post(f"{LIST}{headings[name]['id']}/{action}/", body, format="json")

    def listed(state):
        return [one["heading"] for one in api.get(LIST, {"scheme": "gnd", "state": state}).json()["results"]]

    assert (headings["Fysics"]["documents"], headings["Fysics"]["topic"]) == (1, "Physics")
    assert post("Fysics", "map", topic="Chemistry").status_code == 400
    assert post("Fysics", "map", topic="Physics").json() == {"labelled": 1, "kept": 0, "left": False}
    assert post("Zoology", "accept").json()["labelled"] == 1
    assert post("Misc", "dismiss").status_code == 204
    assert labels_in("gnd") == [["Physics", "Zoology"]]
    assert [listed(state) for state in ("waiting", "mapped", "dismissed")] == [[], ["Fysics"], ["Misc"]]
    assert [post("Misc", "forget").status_code for _twice in range(2)] == [204, 404]
    assert listed("waiting") == ["Misc"]
    assert api.get(LIST, {"state": "other"}).status_code == 400


def test_a_record_with_an_unknown_scheme_is_refused(api):
    reply = api.post("/api/v1/documents/", {"title": "One", "schemes": {"udc": ["5"]}}, format="json")
    assert (reply.status_code, "There is no scheme “udc”" in reply.json()["detail"]) == (400, True)
