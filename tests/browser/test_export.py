import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.service import wait_for


@pytest.fixture(scope="module")
def last_topic(demo):
    """One document under the last topic of a thesaurus."""

    def load(numbers, name):
        lines = "".join(f"<urn:zoology:{n}>\t{name.format(n)}\n" for n in numbers)
        demo.post("vocabulary/", files={"file": ("zoology.tsv", lines)}).raise_for_status()

    demo.patch("schemes/main/", json={"controlled": False}).raise_for_status()
    load(range(1000, 3101), "Zoology {}")
    demo.post("documents/", json={"title": "Quokkas", "language": "en", "topics": ["Zoology 3100"]})
    wait_for(lambda: demo.get("documents/?q=quokkas").json()["count"] == 1, "the document to be filed")
    yield "Zoology 3100"
    load(range(1000, 3100), "")  # an empty name retires it


def downloaded(page):
    page.get_by_role("radio", name="JSON Lines For programs").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    return [json.loads(line) for line in Path(download.value.path()).read_text().splitlines()]


def test_after_back_the_form_and_its_count_agree(page, demo):
    page.goto("/admin/export/?language=tr")
    button = page.get_by_role("button", name="Download")
    count = demo.get("documents/?language=tr").json()["count"]
    with page.expect_navigation():
        page.get_by_label("Status").select_option("trashed")
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("")
    expect(button).to_contain_text(f"Download {count} documents")
    assert len(downloaded(page)) == count


def test_words_that_were_not_counted_yet_take_the_count_away(page, last_topic):
    page.goto("/admin/export/")
    page.get_by_label("Words").fill("quokkas")
    expect(page.locator("[data-uncounted]")).to_have_text("Download")
    assert [record["title"] for record in downloaded(page)] == ["Quokkas"]


def test_any_topic_of_a_thesaurus_can_be_picked(page, last_topic):
    page.goto("/admin/export/")
    page.get_by_role("combobox", name="Topic").fill(last_topic)
    page.get_by_role("option", name=last_topic).click()
    expect(page.get_by_role("button", name="Download")).to_contain_text("Download 1 document")
    expect(page.locator("[data-chips]")).to_contain_text(last_topic)
    assert_accessible(page)
    page.go_back()
    expect(page.locator("[data-chips]")).to_be_empty()
    expect(page.get_by_role("button", name="Download")).to_contain_text("documents")


def test_a_topic_that_was_typed_but_not_picked_counts(page, last_topic):
    page.goto("/admin/export/?format=jsonl")
    page.get_by_role("combobox", name="Topic").fill(last_topic)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert json.loads(Path(download.value.path()).read_text())["title"] == "Quokkas"
