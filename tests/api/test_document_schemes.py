"""The documents of a library with three schemes."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

from library.models import Document, Scheme
from tests.further_scheme import SKY, trained_scheme
from tests.placing import guess, standings, three_schemes
from tests.samples import add, file_everything

pytestmark = pytest.mark.django_db
ART, UNSURE, THESIS = ("confirmed", ["Art"]), ("review", "unsure"), ("automatic", ["Thesis"])


def placed(text):
    document = add(text=text, language="en", topics=["Art"])
    guess(document, "Skies"), guess(document, "Thesis", archived=True)
    return document


@pytest.fixture
def document():
    three_schemes()
    return placed("Some text.")


@pytest.fixture
def url(document):
    return f"/api/v1/documents/{document.pk}/"


def test_a_document_has_each_further_schemes_topics_reason_and_suggestion(api, url):
    shown = api.get(url).json()
    assert (shown["topics"], shown["schemes"]) == (["Art"], {"dewey": [], "type": ["Thesis"]})
    dewey = shown["placements"]["dewey"]
    assert (dewey["filing"], dewey["reason"], dewey["suggestion"]["topics"]) == ("review", "unsure", ["Skies"])
    assert api.get("/api/v1/documents/").json()["results"][0]["placements"] == shown["placements"]


def test_with_a_scheme_named_its_fields_are_that_schemes_but_the_status(api, url):
    for shown in (
        api.get(f"{url}?scheme=dewey").json(),
        api.get("/api/v1/documents/?scheme=dewey").json()["results"][0],
    ):
        assert (shown["status"], shown["filing"], shown["topics"]) == ("archived", "review", [])
        assert shown["suggestion"]["topics"] == ["Skies"]
    assert "The schemes: main, dewey, type" in api.get(f"{url}?scheme=udc").json()["detail"]


def test_the_explanation_is_by_the_model_of_the_scheme_that_is_named(api):
    trained_scheme()
    url = f"/api/v1/documents/{add(text=SKY).pk}/"
    for query, topics in (("", ["Astronomy"]), ("?scheme=dewey", ["Skies"])):
        suggestion = api.get(url + query).json()["suggestion"]
        assert suggestion["words"]
        assert suggestion["topics"] == suggestion["similar"][0]["topics"] == topics
    assert suggestion["ranking"][0]["notation"] == "520"


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("", {"schemes": {"dewey": ["Farms"]}}),
        ("?scheme=dewey", {"topics": ["Farms"]}),
        ("", {"scheme": "dewey", "topics": ["Farms"]}),
    ],
)
def test_a_correction_changes_only_the_scheme_that_it_names(api, url, document, query, body):
    assert api.patch(url + query, body).json()["schemes"] == {"dewey": ["Farms"], "type": ["Thesis"]}
    assert standings(document) == [ART, ("confirmed", ["Farms"]), THESIS]
    assert [label["topics"] for label in api.get(f"{url}labels/?scheme=dewey").json()] == [["Farms"]]
    assert [label["topics"] for label in api.get(f"{url}labels/").json()] == [["Art"]]


def test_several_schemes_are_confirmed_at_one_revision(api, url, document):
    body = {"topics": ["Law"], "schemes": {"dewey": ["Skies"], "type": ["Thesis"]}, "revision": document.revision}
    assert [api.patch(url, body).status_code for _twice in range(2)] == [200, 409]
    assert standings(document) == [("confirmed", [name]) for name in ("Law", "Skies", "Thesis")]


def test_a_whole_document_that_is_sent_back_confirms_no_further_scheme_that_it_left_alone(api, url, document):
    whole = api.get(url).json()
    assert api.patch(url, whole | {"rights": "CC0"}).status_code == 200
    assert standings(document)[1:] == [UNSURE, THESIS]
    api.patch(url, api.get(url).json() | {"schemes": {"dewey": ["Farms"], "type": ["Thesis"]}})
    assert standings(document)[1:] == [("confirmed", ["Farms"]), THESIS]


@pytest.mark.parametrize(
    "schemes",
    [
        {"udc": ["Skies"]},
        {"dewey": ["Thesis"]},
        {"type": []},
        {"dewey": "Skies"},
        ["Skies"],
        {"main": ["Art"]},
        {"": []},
    ],
)
def test_a_wrong_correction_changes_nothing_in_any_scheme(api, url, document, schemes):
    assert api.patch(url, {"title": "New", "topics": ["Law"], "schemes": schemes}).status_code == 400
    assert (standings(document), Document.objects.get().title) == ([ART, UNSURE, THESIS], "")


@pytest.mark.parametrize(
    ("query", "body"), [("", {"schemes": {"dewey": ["Farms"]}}), ("?scheme=dewey", {"topics": ["Farms"]})]
)
def test_a_new_record_brings_its_topics_in_a_further_scheme(api, query, body):
    three_schemes()
    assert api.post(f"/api/v1/documents/{query}", {"text": "New.", **body}).json()["schemes"]["dewey"] == ["Farms"]
    assert Document.objects.get().topics == []


def test_filing_again_is_for_the_scheme_that_is_named(api, document):
    assert api.post("/api/v1/documents/file_again/").json() == {"documents": 0}
    assert api.post("/api/v1/documents/file_again/?scheme=dewey&filing=review").json() == {"documents": 1}
    file_everything()
    assert standings(document) == [ART, ("review", "no_model"), THESIS]


def test_a_spot_check_hides_the_suggestion_of_its_scheme_alone(api, url, document):
    guess(document, "Thesis", drawn=True)
    shown = api.get(url).json()["placements"]
    assert [(own["spot_check"], own["suggestion"] is None) for own in shown.values()] == [(False, False), (True, True)]


@pytest.mark.parametrize("query", ["", "?scheme=dewey", "?scheme=type"])
def test_a_reader_gets_topics_but_no_suggestion_and_no_reason(url, query):
    reader = APIClient()
    reader.force_authenticate(User.objects.create_user("reader"))
    for reply in (reader.get(url + query), reader.get(f"/api/v1/documents/{query}")):
        telling = ("Thesis", "Skies", "unsure", "not sure", "review", "confidence")
        assert [word for word in telling if word in reply.text] == ["Thesis"]


def test_a_list_makes_no_query_for_each_row(api, document):
    def queries():
        api.get("/api/v1/documents/")
        with CaptureQueriesContext(connection) as made:
            api.get("/api/v1/documents/")
        return len(made)

    for_one = queries()
    for number in range(3):
        guess(placed(f"Text {number}."), "Thesis", drawn=True)
    assert queries() == for_one


def test_a_heading_that_its_scheme_does_not_know_is_shown_to_librarians_alone(api, admin_client):
    three_schemes()
    Scheme.objects.filter(slug="dewey").update(controlled=True)
    record = {"text": "New.", "topics": ["Art"], "schemes": {"dewey": ["Skyes"]}}
    made = api.post("/api/v1/documents/", record).json()
    file_everything()
    assert made["unknown_headings"] == {"dewey": ["Skyes"]}
    assert api.get("/api/v1/documents/").json()["results"][0]["unknown_headings"] == {"dewey": ["Skyes"]}
    page = f"/admin/documents/{made['id']}/"
    assert "Skyes" in admin_client.get(page).text
    assert "Skyes" in admin_client.post("/admin/review/next/?scheme=dewey").json()["cards"][0]["html"]
    reader = APIClient()
    reader.force_authenticate(user := User.objects.create_user("reader"))
    reader.force_login(user)
    for address in ("/api/v1/documents/", page):
        assert (reader.get(address).status_code, "Skyes" in reader.get(address).text) == (200, False)


def test_a_topic_of_the_wrong_scheme_is_refused_with_the_scheme_that_has_it(api, url, document):
    reply = api.patch(url, {"topics": ["Law"], "schemes": {"dewey": ["Report"]}}, format="json")
    assert (reply.status_code, reply.json()["detail"]) == (
        400,
        "“Report” is a topic of the scheme “type”, not of “dewey”.",
    )
    assert standings(document) == [ART, UNSURE, THESIS]


def test_a_spot_checks_answer_from_the_wrong_scheme_is_refused_likewise(api, document):
    guess(document, "Skies", drawn=True)
    reply = api.post(f"/api/v1/spot_checks/{document.pk}/answer/?scheme=dewey", {"topics": ["Law"]}, format="json")
    assert reply.json()["detail"] == "“Law” is a topic of the scheme “main”, not of “dewey”."
