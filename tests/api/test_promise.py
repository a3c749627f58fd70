import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

from library.machine.broker import Queue
from library.models import Document, Preferences
from library.services.base import jobs
from library.services.documents import bin, labels
from library.services.topics.topic_tree import current_tree
from tests.checking import checked_library, drawn, other_topic, stopped_library
from tests.samples import add, arrive, demo_records, train, trained_library


def test_a_new_target_changes_what_is_archived(api):
    trained_library(target=0.98)
    before = api.get("/api/v1/promises/en/").json()
    trade = {row["target"]: row for row in before["trade_off"]}
    assert (before["coverage"], trade[0.98]["coverage"], trade[0.98]["needed"] > 0) == (0, 0, True)
    changed = api.patch("/api/v1/settings/", {"target_precision": 0.8, "retrain_automatically": False}).json()
    untouched = {"spot_check_share": 0, "demo": False, "default_access": "readers", "public_catalogue": False}
    assert changed == {"target_precision": 0.8, "retrain_automatically": False, **untouched}
    assert api.get("/api/v1/promises/").json()[0]["coverage"] == trade[0.8]["coverage"] > 0


@pytest.mark.parametrize(
    "sent", [{"target_precision": 98}, {"target_precision": "nan"}, {"spot_check_share": -1}, {"target": 0.9}, [1]]
)
def test_a_bad_setting_is_refused(api, sent):
    assert api.patch("/api/v1/settings/", sent).status_code == 400
    assert not Preferences.objects.exists()


def test_only_an_administrator_changes_settings_or_lifts_a_tightening(db):
    client = APIClient()
    for path in ("settings/", "promises/", "spot_checks/", "doubtful_labels/"):
        assert client.get(f"/api/v1/{path}").status_code == 401
    client.force_authenticate(User.objects.create_user("librarian", is_staff=True))
    assert client.patch("/api/v1/settings/", {"target_precision": 0.5}, format="json").status_code == 403
    assert client.post("/api/v1/promises/en/lift/").status_code == 403


def test_a_spot_check_hides_the_models_answer_until_it_is_answered(api):
    checked_library(10)
    first = api.get("/api/v1/spot_checks/?language=en").json()["results"][0]
    shown = api.get(f"/api/v1/spot_checks/{first['id']}/").json()
    assert shown.pop("choices") == []
    assert shown.keys() == {"id", "scheme", "external_id", "language", "title", "revision", "abstract", "text"}
    document = api.get(f"/api/v1/documents/{first['id']}/").json()
    assert (document["spot_check"], document["suggestion"]) == (True, None)
    path = f"/api/v1/spot_checks/{first['id']}/answer/"
    assert api.post(path, {"topics": document["topics"], "revision": 9}).status_code == 409
    assert api.post(path, {"topics": document["topics"]}).json()["right"] is True
    assert api.post(path, {"topics": document["topics"]}).status_code == 404
    assert api.get(f"/api/v1/documents/{first['id']}/").json()["suggestion"]["topics"] == document["topics"]
    measured = api.get("/api/v1/promises/en/").json()["measured"]
    assert [measured[name] for name in ("checked", "right", "verdict")] == [1, 1, "undecided"]


def test_wrong_answers_tighten_filing_at_once(api):
    checked_library(10)
    for document in drawn():
        api.post(f"/api/v1/spot_checks/{document.pk}/answer/", {"topics": [current_tree().name(other_topic(document))]})
    promise = api.get("/api/v1/promises/en/").json()
    assert (promise["tightening"]["floor"], "spot checks showed" in promise["promise"]) == (None, True)


def test_affected_filings_are_recalled_and_the_tightening_lifted(api):
    stopped_library()
    assert api.post("/api/v1/promises/en/recall/").status_code == 202
    jobs.run_next_job(Queue.JOBS)
    assert api.get("/api/v1/documents/?filing=automatic").json()["count"] == 0
    assert api.post("/api/v1/promises/en/lift/").json()["tightening"] is None
    assert api.post("/api/v1/promises/en/recall/").status_code == 400


def test_a_doubtful_label_is_listed_until_it_is_answered(api):
    trained_library()
    document = Document.objects.order_by("id").first()
    true = current_tree().names(document.topics)
    labels.confirm(document, [other_topic(document)], None)
    train()
    path = f"/api/v1/doubtful_labels/{document.pk}/"
    assert api.get(path).json()["suggested"] == true
    strengths = [row["strength"] for row in api.get("/api/v1/doubtful_labels/").json()["results"]]
    assert strengths == sorted(strengths, reverse=True)
    assert api.post(f"{path}answer/", {"topics": true}).json()["topics"] == true
    assert api.get(path).status_code == 404


def test_rollback_is_one_call(api):
    first = trained_library()
    assert api.post("/api/v1/models/rollback/").status_code == 400
    train()
    rolled = api.post("/api/v1/models/rollback/").json()
    assert (rolled["id"], rolled["active"], rolled["held"]) == (first.pk, True, True)


def test_a_suggestion_carries_its_words_and_similar_documents_outside_the_bin(api):
    trained_library("tr")
    known = demo_records("tr")[0]
    sent = [{"text": known["text"]}, {"id": "nothing"}]
    reply, bad = api.post("/api/v1/classify/", sent).json()
    assert {entry["word"] in known["text"] for entry in reply["words"]} == {True}
    assert (reply["similar"][0]["title"], reply["similar"][0]["topics"]) == (known["title"], known["topics"])
    assert (bad["words"], bad["similar"]) == ([], [])
    stored = api.get(f"/api/v1/documents/{add(text=known['text']).pk}/").json()["suggestion"]
    assert (stored["words"], stored["similar"]) == (reply["words"], reply["similar"])
    bin.trash(Document.objects.filter(pk=reply["similar"][0]["id"]))
    assert api.post("/api/v1/classify/", sent).json()[0]["similar"] == reply["similar"][1:]
    assert not {"words", "similar"} & api.post("/api/v1/classify/?explain=false", sent).json()[0].keys()


def test_explaining_and_listing_take_as_many_queries_for_many_as_for_one(api):
    checked_library(10)

    def queries(call):
        call()
        with CaptureQueriesContext(connection) as made:
            assert call().status_code == 200
        return len(made)

    records = [{"text": item["text"], "language": "en"} for item in demo_records()]
    assert queries(lambda: api.post("/api/v1/classify/", records[:1])) == queries(
        lambda: api.post("/api/v1/classify/", records)
    )
    few = queries(lambda: api.get("/api/v1/documents/?filing=automatic"))
    arrive(20, seed=1)
    assert queries(lambda: api.get("/api/v1/documents/?filing=automatic")) == few


@pytest.mark.parametrize("query", ["", "&q=the"])
def test_the_review_queue_is_ordered_by_what_teaches_most(api, query):
    trained_library(target=0.98)
    arrive(20)
    found = api.get(f"/api/v1/documents/?status=review&ordering=-worth{query}").json()["results"]
    worth = [document["suggestion"]["worth"] for document in found]
    assert (worth, len(set(worth)) > 10) == (sorted(worth, reverse=True), True)
    assert api.get("/api/v1/documents/?ordering=colour").status_code == 400
