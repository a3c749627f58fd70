from urllib.parse import urlencode

import pytest
import requests
from annif_client import AnnifClient
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from library.models import Topic
from library.services.accounts.tokens import create_token
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from tests.samples import trained_library

BASE = "/annif/v1/"
SKY = "Gökbilimciler teleskopla uzak bir yıldızın yörüngesindeki gezegeni gözlemledi."
FIELD = "Çiftçiler tarlada buğday hasadına başladı; sulama ve gübre verimi artırdı."


@pytest.fixture
def astronomy(db):
    trained_library("tr")
    topic = Topic.objects.get(name="Gökbilim")
    topic.uri, topic.notation, topic.names["en"] = "http://example.org/astronomy", "520", "Astronomy"
    return save_topic(topic)


def test_annifs_own_client_works_unchanged(live_server, astronomy):
    token = create_token(User.objects.create_superuser("tool"))
    annif = AnnifClient(live_server.url.replace("//", f"//any:{token}@") + BASE)
    assert set(annif.api_info) == {"title", "version"}
    assert annif.projects == [annif.get_project("tr")]
    assert annif.projects[0]["vocab"]["size"] == 4

    results = annif.suggest("tr", SKY)
    assert results[0] == {"uri": astronomy.uri, "label": "Gökbilim", "notation": "520", "score": results[0]["score"]}
    assert [result["score"] for result in results] == sorted((result["score"] for result in results), reverse=True)
    assert len(results) == 4
    assert annif.suggest("tr", SKY, limit=2) == results[:2]
    assert annif.suggest("tr", SKY, threshold=0.5) == results[:1]

    first, second = annif.suggest_batch("tr", [{"text": SKY, "document_id": "a"}, {"text": FIELD}], limit=1)
    assert first == {"results": results[:1], "document_id": "a"}
    assert (second["results"][0]["label"], second["document_id"]) == ("Tarım", None)
    # A topic without a URI of its own is given one, which records may use.
    assert current_tree().name(current_tree().get(second["results"][0]["uri"])) == "Tarım"

    with pytest.raises(ValueError, match="no project"):
        annif.suggest("vi", SKY)
    with pytest.raises(requests.HTTPError, match="403"):
        annif.learn("tr", [])


def test_options_and_odd_texts(api, astronomy):
    def labels(**fields):
        reply = api.post(BASE + "projects/tr/suggest", fields, format="multipart")
        return [result["label"] for result in reply.json()["results"]]

    assert labels(text=f"{SKY}\0", language="en", limit=1) == ["Astronomy"]
    assert labels(text="", metadata_title=SKY, limit=1) == ["Gökbilim"]
    assert labels(text=SKY, limit=0) == labels(text=" ") == []
    assert len(labels(text=SKY, limit=2**31 - 1)) == 4
    assert api.post(BASE + "projects/tr/suggest-batch", {"documents": []}).json() == []


def test_a_whole_book_fits_in_the_form_up_to_the_stated_limit(api, astronomy, monkeypatch):
    def send():
        form = urlencode({"text": f"{SKY} " * 25_000, "limit": 1})
        return api.post(BASE + "projects/tr/suggest", form, content_type="application/x-www-form-urlencoded")

    assert send().json()["results"][0]["label"] == "Gökbilim"
    monkeypatch.setenv("CLASSMARK_MAX_RECORD_SIZE", "1MB")
    assert send().status_code == 413


def test_errors_are_problem_details(api, astronomy):
    for path, body, status, cause in [
        ("projects/tr/suggest", {}, 400, "text: "),
        ("projects/tr/suggest", {"text": "a", "threshold": 2}, 400, "threshold: "),
        ("projects/tr/suggest", {"text": "a", "language": "Klingonese"}, 400, "not a known language"),
        ("projects/tr/suggest-batch?limit=-1", {"documents": []}, 400, "limit: "),
        ("projects/tr/suggest-batch", [], 400, "Expected a dictionary"),
        ("projects/tr/suggest-batch", {"documents": [{}]}, 400, "text: "),
        ("projects/tr/suggest-batch", {"documents": [{"text": ""}] * 1001}, 400, "1000"),
        ("projects/xx/suggest", {"text": "a"}, 404, "no project"),
        ("detect-language", {}, 404, "offers"),
    ]:
        reply = api.post(BASE + path, body)
        assert (reply.status_code, reply["Content-Type"]) == (status, "application/problem+json")
        assert cause in reply.data["detail"]


@pytest.mark.parametrize(
    "path", ["", "vocabs", "projects", "projects/tr", "projects/tr/suggest", "projects/tr/suggest-batch"]
)
def test_only_a_token_lets_a_client_in(db, path):
    user = User.objects.create_superuser("tool", password="the password")
    client = APIClient()
    client.force_login(user)
    with_password = requests.Request("GET", "http://localhost", auth=("tool", "the password")).prepare().headers
    for headers in ({}, dict(with_password)):
        reply = client.get(BASE + path, headers=headers)
        assert (reply.status_code, reply["WWW-Authenticate"][:5]) == (401, "Basic")
