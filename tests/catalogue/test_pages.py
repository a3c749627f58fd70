"""Searching, browsing, the masthead and the sitemap."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import etree

from library.catalogue import sitemaps
from library.models import Masthead
from library.services.promise import preferences
from library.services.topics.topic_tree import current_tree
from tests.public import RECORDS, address, page, texts
from tests.samples import add, file_everything

pytestmark = pytest.mark.usefixtures("library")

TIDES, WAVES, BREAD, _CLOSED = (record["title"] for record in RECORDS)
RESULTS, HEADINGS = "//ol[@class='entries']//h3", "//ul[@class='headings']/li"
SVG = b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>'


def link(tree, text):
    return next(node.get("href") for node in tree.xpath("//a") if node.text_content().strip().startswith(text))


def test_nothing_is_there_until_the_catalogue_is_turned_on(client):
    paths = ["/catalogue/", "/catalogue/?q=tides", "/catalogue/topics/", "/sitemap.xml", address("tides")]
    assert [client.get(path).status_code for path in paths] == [200] * 5
    assert client.get("/").url == "/catalogue/"
    assert "Sitemap: http://testserver/sitemap.xml" in client.get("/robots.txt").text
    preferences.change(public_catalogue=False)
    assert [client.get(path).status_code for path in paths] == [404] * 5
    assert client.get("/").url == "/admin/"
    assert client.get("/robots.txt").text == "User-agent: *\nDisallow: /\n"


def test_the_first_page_shows_a_librarian_what_it_shows_a_stranger(client, admin_client):
    first = page(client, "/catalogue/")
    assert texts(first, HEADINGS) == ["Science 2", "Food 1"]
    assert texts(first, "//ul[@class='shelf']//strong") == [BREAD, WAVES, TIDES]
    assert admin_client.get("/catalogue/").content == client.get("/catalogue/").content
    assert admin_client.get("/").url == "/admin/"


def test_a_filter_spells_a_name_as_it_is_and_a_type_with_a_capital(client):
    add(title="Radyo", authors=["iletişim"], type="report", topics=["Food"], access="public")
    file_everything()
    choices = texts(page(client, "/catalogue/?q=radyo"), "//nav[@id='filters']//li")
    assert {"iletişim 1", "Report 1"} <= set(choices)


def test_a_search_is_narrowed_by_its_facets_and_widened_again(client):
    found = page(client, "/catalogue/?q=currents&ordering=title")
    assert texts(found, RESULTS) == [TIDES, WAVES]
    assert texts(found, "//nav[@id='filters']//h2")[:4] == ["Topic", "Language", "Type", "Year"]
    narrowed = page(client, "/catalogue/" + link(found, "2019"))
    assert texts(narrowed, RESULTS) == [WAVES]
    assert texts(page(client, "/catalogue/" + link(narrowed, "2019: Remove")), RESULTS) == [TIDES, WAVES]


def test_taking_the_last_filter_away_lists_everything(client):
    turkish = page(client, "/catalogue/?language=tr")
    assert texts(turkish, RESULTS) == [BREAD]
    assert texts(page(client, "/catalogue/" + link(turkish, "Turkish: Remove")), RESULTS) == [BREAD, WAVES, TIDES]


ODD_QUERIES = [
    ("q=%00%22(", 200),
    ("q=&page=99999999999999999999", 200),
    ("q=&ordering=-confidence&status=review&access=staff", 200),
    ("author_name=%22", 200),
    ("year=soon", 400),
    ("type=%00", 400),
    ("topic_id=99999999999999999999", 404),
]


def test_an_odd_address_gets_a_page_of_the_catalogue(client):
    for query, status in ODD_QUERIES:
        reply = client.get(f"/catalogue/?{query}")
        assert (reply.status_code, "catalogue.css" in reply.text, "Submarine" in reply.text) == (status, True, False), (
            query
        )


def test_topics_are_browsed_from_the_top_and_found_by_name(client):
    top = page(client, "/catalogue/topics/")
    assert texts(top, HEADINGS) == ["Food 1", "Science 2"]
    science = page(client, link(top, "Science"))
    assert (texts(science, HEADINGS), texts(science, RESULTS)) == (["Oceans 2"], [WAVES, TIDES])
    assert texts(page(client, "/catalogue/topics/?q=ocea"), HEADINGS) == ["Oceans 2"]


def test_a_topic_without_public_records_does_not_exist(client):
    navy = current_tree().get("Navy")
    assert texts(page(client, "/catalogue/topics/?q=navy"), HEADINGS) == []
    for path in (f"/catalogue/topics/{navy}/", f"/catalogue/?topic_id={navy}"):
        reply = client.get(path)
        assert (reply.status_code, "Navy" in reply.text) == (404, False)


def test_a_language_is_chosen_by_a_link_that_leads_back_only_into_the_catalogue(client):
    chosen = client.get(link(page(client, "/catalogue/?q=a%26b"), "VI"))
    assert chosen.url == "/catalogue/?q=a%26b"
    assert page(client, chosen.url).get("lang") == "vi"
    assert client.get("/catalogue/language/tr/?next=//example.org/").url == "/catalogue/"


def test_an_administrator_gives_the_name_and_the_logo(client, admin_client):
    def save(**values):
        return admin_client.post(
            "/admin/public-catalogue/", {"public_catalogue": "on", "name": "Sea <Library>", **values}
        )

    assert "not a PNG" in save(logo=SimpleUploadedFile("logo.png", b"<html><svg >")).text
    assert Masthead.current().name == ""
    assert save(logo=SimpleUploadedFile("logo", SVG)).status_code == save().status_code == 302
    first = page(client, "/catalogue/")
    assert texts(first, "//title") == ["Sea <Library>"]
    logo = client.get(first.xpath("//header//img/@src")[0])
    assert (logo.getvalue(), logo["Content-Type"]) == (SVG, "image/svg+xml")
    assert logo["Content-Security-Policy"].startswith("sandbox")
    save(remove_logo="on")
    assert page(client, "/catalogue/").xpath("//header//img") == []


@pytest.mark.parametrize("part", [1, 2, 100])
def test_the_sitemap_leads_to_each_public_record_once(client, monkeypatch, part):
    def pages_in(url):
        root = etree.fromstring(client.get(url).content)
        places = [node.text for node in root.iter("{http://www.sitemaps.org/schemas/sitemap/0.9}loc")]
        return places if root.tag.endswith("urlset") else [one for place in places for one in pages_in(place)]

    monkeypatch.setattr(sitemaps, "PART", part)
    paths = ["/catalogue/", "/catalogue/topics/", *map(address, ("tides", "waves", "bread"))]
    assert pages_in("/sitemap.xml") == [f"http://testserver{path}" for path in paths]
