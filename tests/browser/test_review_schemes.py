"""The desk and a document's page with three schemes, in a library of their own."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.desk import add, hold_back, on_desk, open_desk, settle, state
from tests.placing import TOPICS
from tests.service import Service

PLACE = """
    UPDATE {} SET suggested = ARRAY[t.id], ranking = jsonb_build_array(jsonb_build_array(t.id, 0.6)), confidence = 0.6,
        filing = %(filing)s, reason = %(reason)s, label_source = %(source)s::varchar,
        topics = CASE WHEN %(source)s::varchar = '' THEN '{{}}' ELSE ARRAY[t.id] END
    FROM library_topic t WHERE t.name = %(name)s AND {}
"""


@pytest.fixture(scope="module")
def demo():
    with Service() as service:
        service.sql("UPDATE library_preferences SET retrain_automatically = false")
        for slug, names in TOPICS.items():
            if slug != "main":
                service.post("schemes/", json={"slug": slug, "name": slug.title()}).raise_for_status()
            for name in names:
                service.post(f"topics/?scheme={slug}", json={"name": name}).raise_for_status()
        yield service


def waiting(demo, language, count=2):
    """Art and Skies are suggested for each, and a model has archived it as a Thesis."""
    keys = [add(demo, title=f"Nr {number}", text=f"{language} {number}", language=language) for number in range(count)]
    unsure = {"filing": "review", "reason": "unsure", "source": "", "keys": keys}
    further = PLACE.format("library_placement p", "p.scheme_id = t.scheme_id AND document_id = ANY(%(keys)s)")
    demo.sql(PLACE.format("library_document d", "d.id = ANY(%(keys)s)"), unsure | {"name": "Art"})
    demo.sql(further, unsure | {"name": "Skies"})
    demo.sql(further, {"name": "Thesis", "filing": "automatic", "reason": "", "source": "model", "keys": keys})
    return keys


def labels(demo, key):
    """In each scheme: a person's topics, or else how it stands."""
    shown = state(demo, key)
    return [
        "+".join(own["topics"]) if own["filing"] == "confirmed" else own["filing"]
        for own in (shown, *shown["placements"].values())
    ]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def open_scheme(page):
    return page.locator(".cm-scheme-head[aria-expanded=true] strong")


def test_one_key_accepts_what_waits_and_another_takes_it_all_back(page, demo):
    first, _second = waiting(demo, "de")
    open_desk(page, "language=de")
    expect(page.locator(".cm-scheme-head")).to_contain_text(["Suggested, 60%", "Skies", "Thesis"])
    expect(page.locator(".cm-accepted .cm-scheme-head strong")).to_have_text(["Topics", "Dewey"])
    assert_accessible(page)
    page.set_viewport_size({"width": 1280, "height": 500})
    expect(page.locator(".cm-scheme-head").last).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Skip").scroll_into_view_if_needed()
    press(page, "Enter")
    expect(page.locator("#last-step")).to_have_text("Filed “Nr 0” under Art; Skies.")
    expect(page.locator(".cm-scheme-head").first).to_be_in_viewport()
    settle(page)
    assert labels(demo, first) == ["Art", "Skies", "automatic"]
    expect(page.locator("#scheme-queues a")).to_have_text(["Topics 1", "Dewey 1", "Type 0", "Any scheme 1"])
    press(page, "ArrowLeft")
    expect(on_desk(page)).to_have_text("Nr 0")
    assert labels(demo, first) == ["review", "review", "automatic"]


def test_digits_and_typing_go_through_the_schemes_and_reach_an_archived_one(page, demo):
    keys = waiting(demo, "fr", 3)
    open_desk(page, "language=fr")
    press(page, "2")
    expect(open_scheme(page)).to_have_text("Dewey")
    expect(on_desk(page)).to_have_text("Nr 0")
    press(page, "2")
    expect(on_desk(page)).to_have_text("Nr 1")
    press(page, "Shift+ArrowUp")
    expect(open_scheme(page)).to_have_text("Type")
    let_through = hold_back(page, "**/topic-picker/**")
    page.keyboard.type("rep")
    press(page, "Enter", "Shift+Digit2", "Enter")  # typed ahead of the server's answer
    let_through()
    expect(on_desk(page)).to_have_text("Nr 2")
    settle(page)
    assert [labels(demo, key) for key in keys[:2]] == [["Law", "Farms", "automatic"], ["Art+Law", "Skies", "Report"]]


def test_a_scheme_is_left_unsettled_and_its_document_does_not_come_straight_back(page, demo):
    keys = waiting(demo, "es", 3)
    open_desk(page, "language=es&scheme=dewey")
    expect(open_scheme(page)).to_have_text("Dewey")
    press(page, "1", "0", "0", "Enter")
    expect(page.locator("#last-step")).to_have_text("Filed “Nr 1” under Art. Still waits in: Dewey.")
    press(page, "0", "0")
    expect(page.get_by_role("heading", name="You have reached the end")).to_be_visible()
    assert [labels(demo, key)[:2] for key in keys] == [["review", "Skies"], ["Art", "review"], ["review", "review"]]
    page.get_by_role("button", name="Go through the skipped ones").click()
    expect(on_desk(page)).to_have_text("Nr 1")


def test_a_name_that_was_typed_is_settled_before_another_scheme_opens(page, demo):
    [key] = waiting(demo, "it", 1)
    open_desk(page, "language=it&scheme=*")
    page.keyboard.type("law")
    page.get_by_role("button", name="Type").click()
    expect(open_scheme(page)).to_have_text("Type")
    page.get_by_role("button", name="Accept").click()
    settle(page)
    assert labels(demo, key) == ["Law", "Skies", "automatic"]


def test_on_a_documents_page_enter_saves_the_scheme_that_it_is_pressed_in(page, demo):
    [key] = waiting(demo, "nl", 1)
    page.goto(f"/admin/documents/{key}/")
    assert_accessible(page)
    page.locator("#picker-topics-dewey").press_sequentially("far")
    press(page, "Enter")
    expect(page.locator("#filing-dewey [data-chips]")).to_contain_text("Farms")
    press(page, "Enter")
    expect(page.get_by_text("The topics were saved in: Dewey.")).to_be_visible()
    assert labels(demo, key) == ["review", "Farms", "automatic"]


def test_subjects_that_she_did_not_come_for_are_accepted_only_once_she_has_opened_them(page, demo):
    demo.sql("UPDATE library_scheme SET chosen_kind = 'subjects' WHERE slug = 'main'")
    try:
        keys = waiting(demo, "pt")
        open_desk(page, "language=pt&scheme=dewey")
        press(page, "Enter")
        expect(page.locator("#last-step")).to_have_text("Filed “Nr 0” under Skies. Still waits in: Topics.")
        press(page, "Shift+ArrowUp")
        expect(page.locator(".cm-accepted .cm-scheme-head strong")).to_have_text(["Topics", "Dewey"])
        assert_accessible(page)
        press(page, "Enter")
        settle(page)
        assert [labels(demo, key)[:2] for key in keys] == [["review", "Skies"], ["Art", "Skies"]]
    finally:
        demo.sql("UPDATE library_scheme SET chosen_kind = '' WHERE slug = 'main'")


def test_a_class_with_narrower_ones_opens_them(page, demo):
    [(parent,)] = demo.sql("SELECT id FROM library_topic WHERE name = 'Skies'")
    demo.post("topics/?scheme=dewey", json={"name": "Stars", "parent": parent}).raise_for_status()
    [key] = waiting(demo, "sv", 1)
    open_desk(page, "language=sv&scheme=dewey")
    page.locator("#scheme-dewey button[data-walk]").click()
    page.get_by_role("option", name="Stars").click()
    expect(open_scheme(page)).to_have_text("Topics")
    press(page, "Enter")
    settle(page)
    assert labels(demo, key)[:2] == ["Art", "Stars"]
