import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.conftest import settled_demo
from tests.browser.desk import (
    add,
    break_once,
    four_waiting,
    hold_back,
    names_offered,
    on_desk,
    open_desk,
    settle,
    state,
)
from tests.formats.documents.files import pdf
from tests.samples import demo_records
from tests.service import wait_for


@pytest.fixture(scope="module")
def demo():
    """One of its own: the digits offer every topic only while there are at most nine, and other tests add some."""
    with settled_demo() as service:
        yield service


def test_a_suggestion_is_accepted_with_one_key_and_undone_with_another(page, demo):
    # Half of one topic and half of another, so that the model is unsure.
    first, *others = demo_records("en")
    second = next(other for other in others if other["topics"] != first["topics"])
    key = add(demo, title="Two minds", text=first["text"][:300] + " " + second["text"][:300], language="en")
    demo.sql("UPDATE library_document SET filing = 'review', reason = 'unsure', topics = '{}' WHERE id = %s", [key])
    suggested = state(demo, key)["suggestion"]["topics"]
    open_desk(page, "language=en&order=newest")
    expect(on_desk(page)).to_have_text("Two minds")
    expect(page.locator(".cm-prose mark").first).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status").last).to_contain_text("Filed “Two minds”")
    settle(page)
    assert (state(demo, key)["topics"], state(demo, key)["label_source"]) == (suggested, "review")
    page.keyboard.press("ArrowLeft")
    expect(on_desk(page)).to_have_text("Two minds")
    assert state(demo, key)["status"] == "review"

    page.goto("/admin/review/many/?language=en")
    page.get_by_role("checkbox", name="Two minds").check()
    assert_accessible(page)
    page.get_by_role("button", name="Accept the ticked").click()
    expect(page.get_by_text("1 document was filed.")).to_be_visible()
    assert (state(demo, key)["topics"], state(demo, key)["label_source"]) == (suggested, "bulk")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("1 document is back in review.")).to_be_visible()


def test_digits_typing_a_second_topic_and_skipping_need_no_mouse(page, demo):
    ids = four_waiting(demo, "de")
    open_desk(page, "language=de")
    names = names_offered(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Choose a topic first.")).to_be_visible()
    page.keyboard.press("2")
    expect(on_desk(page)).to_have_text("Nr 1")
    page.keyboard.press("ArrowRight")
    expect(on_desk(page)).to_have_text("Nr 2")
    page.keyboard.type(names[2][:5].lower())
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(names[2])
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(on_desk(page)).to_have_text("Nr 3")
    for key in ("Shift+Digit1", "Shift+Digit3", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="You have reached the end")).to_be_visible()
    assert [state(demo, key)["topics"] for key in ids] == [[names[1]], [], [names[2]], [names[0], names[2]]]
    page.get_by_role("button", name="Go through the skipped ones").press("Enter")
    expect(on_desk(page)).to_have_text("Nr 1")


def test_the_next_document_is_there_before_the_server_answers(page, demo):
    ids = four_waiting(demo, "fr")
    open_desk(page, "language=fr")
    let_through = hold_back(page, "**/decide/**")
    page.keyboard.type("11")
    expect(on_desk(page)).to_have_text("Nr 2")
    assert [state(demo, key)["status"] for key in ids[:2]] == ["review", "review"]
    let_through()
    settle(page)
    assert [state(demo, key)["status"] for key in ids[:3]] == ["archived", "archived", "review"]


def test_two_librarians_get_different_documents_and_a_late_decision_is_not_saved(new_page, demo):
    ids = four_waiting(demo, "es")
    one, other = new_page(), new_page()
    open_desk(one, "language=es")
    open_desk(other, "language=es")
    expect(on_desk(one)).to_have_text("Nr 0")
    expect(on_desk(other)).to_have_text("Nr 3")
    theirs = [names_offered(one)[1]]
    demo.patch(f"documents/{ids[0]}/", json={"topics": theirs}).raise_for_status()
    one.keyboard.press("1")
    expect(one.get_by_role("alert")).to_contain_text("Not saved: Nr 0. Somebody else changed this document")
    assert state(demo, ids[0])["topics"] == theirs
    assert "409" in one.errors.pop()
    settle(one)
    one.goto("/admin/jobs/")
    held = "SELECT document_id FROM library_hold WHERE document_id = ANY(%s)"
    wait_for(lambda: demo.sql(held, [ids]) == [(ids[3],)], "the desk that was left to let go", seconds=30)


def test_on_a_tablet_in_the_dark_a_pdf_lies_beside_its_text(new_page, demo):
    content = pdf([["Questa pagina parla di biblioteche e dei loro cataloghi."]])
    key = demo.post("documents/", files={"file": ("pagina.pdf", content)}, data={"language": "it"}).json()["id"]
    page = new_page(viewport={"width": 820, "height": 1180}, has_touch=True, color_scheme="dark")
    with page.expect_response("**/original/") as original:
        open_desk(page, "language=it")
    assert original.value.headers["content-type"] == "application/pdf"
    expect(page.locator(".cm-prose")).to_contain_text("biblioteche")
    assert page.evaluate("document.documentElement.scrollWidth") <= 820
    assert_accessible(page)
    page.locator("[data-digit='1']").tap()
    expect(page.get_by_role("heading", name="Nothing waits for review.")).to_be_visible()
    assert state(demo, key)["status"] == "archived"


def test_one_of_two_near_duplicates_goes_to_the_bin(page, demo):
    text = " ".join(f"woord{number}" for number in range(200))
    _earlier, later = add(demo, text=text, language="nl"), add(demo, text=f"{text} herdruk", language="nl")
    wait_for(lambda: state(demo, later)["similar_to"], "the flag")
    open_desk(page, "queue=duplicates&language=nl")
    expect(page.locator("mark")).to_have_text("herdruk")
    assert_accessible(page)
    page.keyboard.press("2")
    expect(page.get_by_role("heading", name="No document is flagged")).to_be_visible()
    assert state(demo, later)["status"] == "trashed"
    page.keyboard.press("Control+z")
    expect(page.locator("mark")).to_have_text("herdruk")


@pytest.mark.parametrize(("language", "arrives"), [("da", False), ("fi", True)])
def test_an_undo_that_failed_on_the_network_is_the_one_that_is_undone_next(page, demo, language, arrives):
    ids = four_waiting(demo, language)
    open_desk(page, f"language={language}")
    page.keyboard.type("12")
    settle(page)
    break_once(page, "**/undo/**", arrives=arrives)
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("alert")).to_contain_text("Not undone: “Nr 1”")
    page.keyboard.press("ArrowLeft")
    expect(on_desk(page)).to_have_text("Nr 1")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert [state(demo, key)["status"] for key in ids[:2]] == ["archived", "review"]
    assert "ERR_FAILED" in page.errors.pop()


@pytest.mark.parametrize(("language", "arrives"), [("cs", False), ("hu", True)])
def test_a_decision_that_got_no_answer_is_sent_again_or_undone(page, demo, language, arrives):
    ids = four_waiting(demo, language)
    open_desk(page, f"language={language}")
    names = names_offered(page)
    break_once(page, "**/decide/**", arrives=arrives)
    page.keyboard.press("1")
    page.get_by_role("button", name="Try again").click()
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(demo.sql("SELECT 1 FROM library_label WHERE document_id = %s", [ids[0]])) == 1

    break_once(page, "**/decide/**", arrives=arrives)
    page.keyboard.press("2")
    expect(page.get_by_role("alert")).to_contain_text("Nr 1")
    page.keyboard.press("ArrowLeft")
    expect(on_desk(page)).to_have_text("Nr 1")
    assert [state(demo, key)["topics"] for key in ids[:2]] == [[names[0]], []]
    assert ["ERR_FAILED" in page.errors.pop() for _ in range(2)] == [True, True]


def test_a_digit_right_after_undo_is_for_the_document_that_comes_back(page, demo):
    ids = four_waiting(demo, "pl")
    open_desk(page, "language=pl")
    names, let_through = names_offered(page), hold_back(page, "**/undo/**")
    for key in ("1", "ArrowLeft", "2"):
        page.keyboard.press(key)
    let_through()
    expect(page.locator("#last-step")).to_have_text(re.compile(f"Filed “Nr 0” under [0-9 ]*{names[1]}"))
    settle(page)
    assert [state(demo, key)["topics"] for key in ids[:2]] == [[names[1]], []]


def test_two_tabs_of_one_browser_get_different_documents_and_a_reload_keeps_its_own(page, demo):
    four_waiting(demo, "ro")
    open_desk(page, "language=ro")
    open_desk(other := page.context.new_page(), "language=ro")
    expect(on_desk(page)).to_have_text("Nr 0")
    expect(on_desk(other)).to_have_text("Nr 3")
    page.context.route("**/leave/**", lambda route: route.fulfill(json={}))  # as if it came too late
    page.reload()
    expect(on_desk(page)).to_have_text("Nr 0")
