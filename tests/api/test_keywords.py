import pytest

from library.services.documents.keywords import find_pending_keywords
from tests.samples import add

pytestmark = pytest.mark.django_db


def test_documents_show_their_keywords_and_topics_their_profiles(api):
    add(text="Companies, wheat.", language="en", topics=["Farming"])
    add(text="Company.", language="en", topics=["Farming"])
    add(text="Comets.", language="en")
    find_pending_keywords()

    [profile] = api.get("/api/v1/topics/").json()["results"][0]["keyword_profiles"]
    assert (profile["language"], profile["documents"]) == ("en", 2)
    shown = [(k["keyword"], k["key"], k["count"], k["weight"]) for k in profile["keywords"]]
    assert shown == [("companies", "companies", 2, 1), ("wheat", "wheat", 1, 0.5)]
    assert profile["links"] == [{"source": "companies", "target": "wheat", "count": 1, "weight": 0.5}]

    def found(keyword):
        return [row["keywords"] for row in api.get("/api/v1/documents/", {"keyword": keyword}).json()["results"]]

    assert found("company") == found(" COMPANIES") == [["company"], ["companies", "wheat"]]
    assert found("barley") == found("?") == []


def test_a_librarian_replaces_a_documents_keywords_and_gives_them_up(api):
    document = f"/api/v1/documents/{add(text='Wheat.', language='en').pk}/"
    address = f"{document}keywords/"
    find_pending_keywords()
    seen = api.get(address).json()
    assert (seen["keywords"], seen["edited"]) == (["wheat"], False)
    saved = api.put(address, {**seen, "keywords": ["Oats"]}, format="json")
    assert saved.json() == {"keywords": ["Oats"], "edited": True, "revision": seen["revision"] + 1}
    assert api.put(address, seen, format="json").status_code == 409
    assert api.put(address, {"keywords": "rye"}, format="json").status_code == 400
    assert api.get(document).json()["keywords"] == ["Oats"]
    assert api.delete(address).status_code == 204
    find_pending_keywords()
    assert api.get(document).json()["keywords"] == ["wheat"]


def test_a_word_is_barred_once_and_allowed_again(api):
    document = f"/api/v1/documents/{add(text='Wheat.', language='en').pk}/"
    find_pending_keywords()
    replies = [api.post("/api/v1/barred_words/", {"word": word}, format="json") for word in ("wheat", "WHEAT", "-")]
    assert [reply.status_code for reply in replies] == [201, 200, 400]
    [barred] = api.get("/api/v1/barred_words/").json()["results"]
    assert (barred["word"], barred["in_phrases"], api.get(document).json()["keywords"]) == ("wheat", True, [])
    assert api.delete(f"/api/v1/barred_words/{barred['id']}/").status_code == 204
    find_pending_keywords()
    assert api.get(document).json()["keywords"] == ["wheat"]


def test_profiles_are_worked_out_only_where_they_are_wanted(api, monkeypatch):
    [topic] = add(text="Wheat.", language="en", topics=["Farming"]).topics
    find_pending_keywords()

    def listed(**query):
        return api.get("/api/v1/topics/", query).json()["results"][0]["keyword_profiles"]

    profiles = api.get(f"/api/v1/topics/{topic}/").json()["keyword_profiles"]
    assert (len(profiles), listed(), listed(profiles="false")) == (1, profiles, None)
    monkeypatch.setattr("library.api.topics.FEW_TOPICS", 0)
    assert (listed(), listed(profiles="true")) == (None, profiles)
    assert api.get("/api/v1/topics/", {"profiles": "some"}).status_code == 400
    assert api.patch(f"/api/v1/topics/{topic}/", {"name": "Crops"}, format="json").json()["keyword_profiles"] is None
