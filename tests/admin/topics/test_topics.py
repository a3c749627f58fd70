from dataclasses import replace

import pytest
from lxml import html

from library.models import Topic
from library.services.documents import keyword_profiles, keywords
from library.services.topics.topic_tree import current_tree
from tests.samples import add, file_everything, record, take, topic_names, train, trained_library

URL = "/admin/topics/"


@pytest.fixture
def profiled(db):
    trained_library()
    while keywords.find_pending_keywords():
        pass
    return Topic.objects.order_by("id")[0]


def test_the_tree_counts_subtopics_and_can_be_searched(admin_client):
    assert "There are no topics yet" in admin_client.get(URL).text
    add(text="one", topics=["Bilim > Işık", "Bilim"], language="tr")
    rows = admin_client.get(URL).context["rows"]
    assert [(row["name"], len(row["indent"]), row["count"]) for row in rows] == [("Bilim", 0, 1), ("Işık", 1, 1)]
    assert [row["name"] for row in admin_client.get(URL, {"q": "isik"}).context["rows"]] == ["Bilim > Işık"]


def test_each_keyword_leads_to_the_documents_that_it_counts(admin_client, profiled):
    reply = admin_client.get(f"{URL}{profiled.pk}/")
    page = html.fromstring(reply.content)
    for keyword in reply.context["ranked"][:3]:
        assert admin_client.get(keyword["url"]).context["page_obj"].paginator.count == keyword["count"]
    assert len(page.xpath("//ul[@class='cm-cloud']//a")) == 30
    assert reply.context["score"]["support"] == 20


def test_the_graph_is_drawn_with_points_whatever_the_language_of_the_pages(admin_client, profiled, monkeypatch):
    profile = keyword_profiles.profile_of(profiled, "en")
    keys = [keyword["key"] for keyword in profile.keywords[:5]]
    links = [{"source": keys[a], "target": keys[b], "weight": 0.5} for a, b in ((0, 3), (1, 2), (3, 4))]
    monkeypatch.setattr(keyword_profiles, "profile_of", lambda *_: replace(profile, links=links))
    reply = admin_client.get(f"{URL}{profiled.pk}/", headers={"Accept-Language": "tr"})
    circles = html.fromstring(reply.content).xpath("//svg[@class='cm-graph']//circle")
    assert len({(float(circle.get("cx")), float(circle.get("cy"))) for circle in circles}) == 5


def test_a_topic_is_added_renamed_and_moved(admin_client):
    document = add(text="one", topics=["Fizik", "Bilim"], language="tr")
    physics, science = document.topics
    form = {"name": "Fizik", "names_tr": "Fizik bilimi", "names_en": "Physics", "seed_words_tr": "ışık, atom\nışık"}
    assert admin_client.post(f"{URL}{physics}/edit/", {**form, "parent": science}).status_code == 302
    assert (topic_names(document)[0], current_tree().path(physics, "en")) == ("Fizik bilimi", "Bilim > Physics")
    assert Topic.objects.get(pk=physics).seed_words == {"tr": ["ışık", "atom"]}

    refused = admin_client.post(f"{URL}{science}/edit/", {"name": "Changed", "parent": physics})
    assert "cannot be placed under itself" in refused.text
    assert current_tree().name(science) == "Bilim"
    assert "already a topic" in admin_client.post(f"{URL}add/", {"name": "physics", "parent": science}).text
    assert admin_client.post(f"{URL}add/", {"name": "Kimya"}).url == f"{URL}{current_tree().get('Kimya')}/"


def test_merged_and_retired_topics_keep_their_addresses(admin_client):
    document = add(text="one", topics=["A", "B", "C"], language="en")
    a, b, c = document.topics
    assert "Choose the topic" in admin_client.post(f"{URL}{a}/merge/", follow=True).text
    admin_client.post(f"{URL}{a}/merge/", {"into": b})
    admin_client.post(f"{URL}{c}/retire/")
    assert topic_names(document) == ["B"]
    assert admin_client.get(f"{URL}{a}/").url == f"{URL}{b}/"
    assert "This topic was retired" in admin_client.get(f"{URL}{c}/").text
    assert admin_client.get(f"{URL}{c}/edit/").status_code == admin_client.get(f"{URL}{10**20}/").status_code == 404


def test_queries_do_not_grow_with_the_rows(queries_of, profiled):
    urls = [URL, f"{URL}{profiled.pk}/", f"{URL}{profiled.pk}/edit/"]
    few = list(map(queries_of, urls))
    take(*(record(f"text {n}", topics=[f"{profiled.name} > Part {n}"], language="en") for n in range(12)))
    file_everything()
    train()
    assert list(map(queries_of, urls)) == few


def test_a_search_has_a_page_for_every_match(admin_client):
    Topic.objects.bulk_create(Topic(name=f"Part {n}", key=f"part {n}") for n in range(105))
    assert len(admin_client.get(URL, {"q": "part", "page": 2}).context["rows"]) == 5
