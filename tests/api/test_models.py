from library.machine.broker import Queue
from library.models import Document
from library.services.base import jobs
from tests.samples import demo_records, file_everything, take, trained_library


def test_classify_ranks_topics_stores_nothing_and_lets_a_bad_record_fail_alone(api):
    trained_library("tr")
    known, count = demo_records("tr")[0], Document.objects.count()
    sent = [{"id": "a", "text": known["text"]}, {"id": "b"}, {"text": demo_records("en")[0]["text"]}]
    turkish, bad, english = api.post("/api/v1/classify/", sent).json()
    assert (turkish["id"], turkish["language"], turkish["topics"]) == ("a", "tr", known["topics"])
    scores = [entry["score"] for entry in turkish["ranking"]]
    assert (scores, turkish["ranking"][0]["topic"]) == (sorted(scores, reverse=True), known["topics"][0])
    assert (bad["id"], bad["decision"], "no title, text or file" in bad["error"]) == ("b", "review", True)
    assert [english[key] for key in ("decision", "reason", "topics", "ranking")] == [
        "review",
        "no_model",
        [],
        [],
    ]
    assert Document.objects.count() == count


def test_training_is_a_job_whose_model_and_evaluation_are_listed(api):
    assert api.post("/api/v1/models/", {}).status_code == 400
    take(*demo_records("vi"))
    file_everything()
    assert api.post("/api/v1/models/", {"options": {"no_such": 1}}).status_code == 400
    started = api.post("/api/v1/models/", {"language": "vi"})
    assert started.status_code == 202
    jobs.run_next_job(Queue.TRAINING)
    model = api.get(f"/api/v1/jobs/{started.json()['id']}/").json()["result"]["model"]
    assert "Confirm about" in api.get(f"/api/v1/models/{model}/").json()["promise"]
    confusion = api.get(f"/api/v1/evaluations/{model}/").json()["confusion"]
    assert set(confusion["labels"]) == {item["topics"][0] for item in demo_records("vi")}
    assert sum(map(sum, confusion["matrix"])) == len(demo_records("vi"))


def test_activating_an_older_version_holds_it(api):
    first = trained_library()
    api.post("/api/v1/models/", {})
    jobs.run_next_job(Queue.TRAINING)
    activated = api.post(f"/api/v1/models/{first.pk}/activate/").json()
    assert (activated["active"], activated["held"]) == (True, True)
    assert api.get("/api/v1/models/?active=true").json()["count"] == 1


def test_topics_are_added_and_given_names_in_other_languages(api):
    created = api.post("/api/v1/topics/", {"names": {"en": "Sport"}}).json()
    renamed = api.patch(f"/api/v1/topics/{created['id']}/", {"names": {"tur": "Spor"}}).json()
    assert (renamed["name"], renamed["names"]) == ("Sport", {"en": "Sport", "tr": "Spor"})
    assert api.post("/api/v1/topics/", {"name": "SPOR"}).status_code == 400


def test_the_api_describes_itself_without_the_internet(api):
    assert "/api/v1/classify/" in api.get("/api/v1/schema/?format=json").json()["paths"]
    page = api.get("/api/v1/docs/").content.decode()
    assert "/static/drf_spectacular_sidecar/" in page
    assert "//cdn" not in page
