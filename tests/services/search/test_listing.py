import json

import pytest
from django.http import QueryDict
from lxml import html

from library.models import MAIN, Document, Placement, Topic
from library.services.documents import document_counts
from library.services.search import listing
from library.services.search.document_filters import DocumentFilter
from library.services.topics import schemes
from library.services.topics.topic_tree import current_tree
from tests.samples import file_everything, record, take

pytestmark = pytest.mark.django_db


def listed(query="", **filters):
    chosen = DocumentFilter(filters or QueryDict(query), Document.objects.all())
    assert chosen.is_valid()
    return listing.Listing(chosen)


def titles(found):
    shown = [document.title for document in found[:10]]
    assert len(shown) == found.count()
    return shown


def key(name):
    return Topic.objects.get(name=name).pk


def named(counts):
    return {Topic.objects.get(pk=topic).name: count for topic, count in counts.items()}


@pytest.fixture
def shelf():
    take(
        record("star", title="a", topics=["Science > Physics", "Science > Biology"], language="en", date="2020-01-02"),
        record("star", title="b", topics=["Science"], language="en", date="2020"),
        record("star", title="c", topics=["Art"], language="tr", date="1999"),
        record("moon", title="d", language="tr"),
    )
    file_everything()
    document_counts.fold()


@pytest.fixture
def types(shelf):
    scheme = schemes.create_scheme("types", "Document types")
    book = Topic.objects.create(scheme=scheme, name="Book", key="book")
    atlas = Topic.objects.create(scheme=scheme, name="Atlas", key="atlas", parent=book)
    for title, values in {
        "a": {"filing": "confirmed", "topics": [atlas.pk], "confidence": 0.2},
        "b": {"filing": "review", "reason": "unsure", "confidence": 0.9, "worth": 0.1},
        "c": {"filing": "confirmed", "topics": [book.pk], "confidence": 0.5, "worth": 0.7},
    }.items():
        Placement.objects.create(document=Document.objects.get(title=title), scheme=scheme, **values)
    return scheme.pk


@pytest.mark.parametrize("filters", [{}, {"near_duplicate": "false"}, {"q": "star"}])
def test_facets_count_a_document_once_under_each_broader_topic(types, filters):
    facets = listed(**filters).facets()
    assert named(facets.topics[MAIN]) == {"Science": 2, "Physics": 1, "Biology": 1, "Art": 1}
    assert named(facets.topics[types]) == {"Book": 2, "Atlas": 1}
    assert (facets.year, facets.language["en"], facets.status["archived"]) == ({"2020": 2, "1999": 1}, 2, 3)
    assert listed(topic="Science", year="2020", **filters).count() == 2


@pytest.mark.parametrize("more", ["", "&near_duplicate=false"])
def test_filters_work_by_scheme_and_their_facets_count_the_list(types, more):
    for query, expected in {
        "scheme=types": "dcba",
        "scheme=types&topic=Book": "ca",
        "topic=Book": "",
        f"topic_id={key('Book')}": "ca",
        f"topic_id={key('Book')}&year=1999": "c",
        f"topic_id={key('Book')},{key('Science')}": "a",
        f"topic_id={key('Book')}&topic_id={key('Art')}": "c",
        f"topic_id={key('Book')}&topic=Art": "c",
        f"topic_id={key('Physics')}": "a",
        f"topic_id={key('Science')}&scheme=types&filing=review": "b",
        f"topic_id={key('Book')},{10**30}": "",
        "filing=review": "d",
        "scheme=types&filing=review": "b",
        "scheme=types&reason=unsure": "b",
        "scheme=types&filing=unfiled": "d",
        "scheme=types&ordering=-confidence": "bcad",
        "scheme=types&ordering=-worth": "cbad",
        "scheme=types&ordering=-confidence&q=star&topic=Book": "ca",
    }.items():
        found = listed(query + more)
        assert "".join(titles(found)) == expected, query
        facets = found.facets()
        assert facets.status.total() == len(expected), query
        for topic in Topic.objects.all():
            within = listed(f"{query}{more}&topic_id={topic.pk}").count()
            assert facets.topics[topic.scheme_id][topic.pk] == within, (query, topic)


def test_facets_of_very_many_matches_say_that_they_are_lower_bounds(shelf, monkeypatch):
    monkeypatch.setattr(listing, "FACETED", 2)
    found = listed(q="star")
    assert (found.count(), found.count_is_exact, found.facets().exact) == (3, True, False)
    uncounted = listed(near_duplicate=False)
    assert (uncounted.count(), uncounted.facets().status.total(), uncounted.facets().exact) == (4, 2, False)


def test_within_a_large_topic_only_the_other_schemes_counts_are_lower_bounds(types, monkeypatch):
    monkeypatch.setattr(listing, "FACETED", 1)
    facets = listed(topic="Science").facets(subtopics_only=True)
    assert (facets.exact, facets.partly, facets.topics[MAIN][key("Physics")]) == (True, {types}, 1)
    facets = listed(topic="Science").facets()
    assert (facets.exact, facets.partly, named(facets.topics[types])) == (True, set(), {"Book": 1, "Atlas": 1})


def test_a_restricted_set_is_counted_itself(shelf):
    chosen = DocumentFilter({}, Document.objects.filter(language="tr"))
    assert chosen.is_valid()
    assert listing.Listing(chosen).count() == 2


def test_pages_from_either_end_are_newest_first(shelf):
    assert [listed()[place : place + 1][0] for place in range(4)] == list(Document.objects.order_by("-id"))


def test_the_api_has_a_facet_for_each_scheme_and_refuses_an_unknown_one(types, api):
    facets = api.get("/api/v1/documents/", {"facets": "true", "topic": "Science"}).json()["facets"]
    assert [(entry["value"], entry["count"]) for entry in facets["schemes"]["types"]] == [
        ("Book", 1),
        ("Book > Atlas", 1),
    ]
    assert api.get("/api/v1/documents/", {"scheme": "types", "topic": "Atlas"}).json()["count"] == 1
    refused = api.get("/api/v1/documents/", {"scheme": "tipes"})
    assert (refused.status_code, "main, types" in refused.text) == (400, True)
    for wrong in (",", "1,x", "1,,2"):
        assert api.get("/api/v1/documents/", {"topic_id": wrong}).status_code == 400


def test_the_page_narrows_by_one_scheme_after_another(types, admin_client):
    def follow(page, path):
        return html.fromstring(admin_client.get("/admin/documents/" + page.xpath(f"{path}/@href")[0]).text)

    def choose(page, name):
        return follow(page, f"//nav[contains(@class, 'cm-facets')]//a[span='{name}']")

    def texts(page, path):
        return [" ".join(element.text_content().split()) for element in page.xpath(path)]

    page, rows = html.fromstring(admin_client.get("/admin/documents/").text), "//ol[contains(@class, 'cm-results')]/li"
    assert texts(page, "//nav[contains(@class, 'cm-facets')]//h2")[:2] == [schemes.main_scheme().name, "Document types"]
    assert "Document types: Atlas" in texts(page, rows)[-1]
    page = choose(page, "Book")
    assert texts(page, f"{rows}/h2") == ["c", "a"]
    page = choose(choose(page, "Science"), "Atlas")
    assert texts(page, f"{rows}/h2") == ["a"]
    page = follow(page, "//a[span='Remove this filter'][contains(., 'Document types: Book > Atlas')]")
    assert texts(page, f"{rows}/h2") == ["b", "a"]


def test_more_rows_cost_no_more_queries(types, admin_client, django_assert_max_num_queries):
    def queries(most):
        with django_assert_max_num_queries(most) as made:
            admin_client.get("/admin/documents/")
        return len(made)

    queries(100)
    few = queries(100)
    take(*(record(f"text {number}", language="en", topics=["Art"]) for number in range(10)))
    for document in Document.objects.filter(title=""):
        Placement.objects.create(document=document, scheme_id=types, filing="automatic", topics=[key("Book")])
    current_tree()
    queries(few)


def test_export_and_the_bin_take_what_the_list_shows(types, admin_client):
    asked = f"topic_id={key('Science')},{key('Book')}"
    page = html.fromstring(admin_client.get(f"/admin/export/?{asked}").text)
    picked = {
        picker.get("data-name"): json.loads(picker.get("data-chosen")) for picker in page.xpath("//*[@data-picker]")
    }
    form = {name: topic["id"] for name, [topic] in picked.items()}
    exported = admin_client.get("/admin/export/", {**form, "format": "jsonl", "download": 1}).getvalue()
    assert (len(form), [json.loads(line)["title"] for line in exported.splitlines()]) == (2, ["a"])

    admin_client.post("/admin/documents/trash/?scheme=types")  # a scheme alone is no filter
    admin_client.post(f"/admin/documents/trash/?{asked}")
    assert titles(listed(status="trashed")) == ["a"]
