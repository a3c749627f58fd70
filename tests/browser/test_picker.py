"""What is typed into a topic picker is used or asked about, on every page that has one."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.desk import add, four_waiting, hold_back, names_offered, on_desk, open_desk, settle, state

LOOKUPS = "**/topic-picker/**"


@pytest.fixture(scope="module")
def topics(demo):
    """Topics of this module's own, by name. They are retired afterwards, so that the digits pick the demo's."""
    before = demo.sql("SELECT max(id) FROM library_topic")[0][0]
    names = ("Misjudged", "Glassware", "Glaciers", "Văn học")
    yield {name: demo.post("topics/", json={"name": name}).json()["id"] for name in names}
    for (key,) in demo.sql("SELECT id FROM library_topic WHERE id > %s AND retired_at IS NULL", [before]):
        demo.post(f"topics/{key}/retire/")


@pytest.fixture
def misjudged(demo, topics):
    """The newest document in review, with a wrong suggestion."""
    key = add(demo, title="On trial", text=secrets.token_hex(), language="lt")
    demo.sql("UPDATE library_document SET suggested = %s WHERE id = %s", [[topics["Misjudged"]], key])
    yield key
    demo.request("DELETE", f"documents/{key}/")


@pytest.fixture(params=["desk", "document"])
def save(request, page, misjudged):
    """Opens a page that files the document, puts the focus in its picker, and gives the button that saves."""
    if request.param == "desk":
        open_desk(page, "language=lt&order=newest")
    else:
        page.goto(f"/admin/documents/{misjudged}/")
    expect(page.get_by_role("button", name="Remove Misjudged")).to_be_visible()
    page.locator("#picker-topics").focus()
    return page.locator("[data-do=accept]").or_(page.get_by_role("button", name="File it under these topics"))


def filed_under(page, demo, key):
    expect(page.get_by_text("The topics were saved.").or_(page.get_by_text("Filed “On trial”"))).to_be_visible()
    expect(page.locator("#desk[aria-busy=true]")).to_have_count(0)
    return state(demo, key)["topics"]


def answer(page, save):
    """Enter picks what is highlighted. The desk then files at once; a form has yet to be sent."""
    page.keyboard.press("Enter")
    if "/review/" not in page.url:
        expect(page.locator("#picker-topics")).to_have_value("")
        save.click()


def question(page):
    return page.locator(".cm-picker [role=status]:not(:empty)")


def test_a_whole_name_is_used_after_tab_and_enter_however_slow_the_server(page, demo, misjudged, save):
    let_through = hold_back(page, LOOKUPS)
    page.keyboard.type("glassware")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert state(demo, misjudged)["topics"] == []
    let_through()
    assert filed_under(page, demo, misjudged) == ["Glassware"]


def test_part_of_a_name_is_asked_about_and_the_pick_replaces_the_suggestion(page, demo, misjudged, save):
    page.keyboard.type("glaci")
    page.keyboard.press("Tab")
    save.dblclick(delay=200)
    expect(question(page)).to_contain_text("Which topic do you mean by “glaci”?")
    assert_accessible(page)
    assert state(demo, misjudged)["topics"] == []
    answer(page, save)
    assert filed_under(page, demo, misjudged) == ["Glaciers"]


def test_shift_adds_a_topic_and_a_further_typed_one_is_asked_about(page, demo, misjudged, save):
    page.keyboard.type("glaci")
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_role("button", name="Remove Glaciers")).to_be_visible()
    page.keyboard.type("Glassware")
    save.press("Enter")
    expect(question(page)).to_contain_text("Should “Glassware” be the only topic?")
    page.keyboard.press("Shift+Enter")
    save.click()
    assert filed_under(page, demo, misjudged) == ["Misjudged", "Glaciers", "Glassware"]


def test_a_new_name_is_made_once_she_has_said_so(page, demo, misjudged, save):
    name = "ware" if "/review/" in page.url else "Bookbinding"  # the first is also found inside Glassware
    page.keyboard.type(f"{name}\n")
    expect(question(page)).to_contain_text(f"No topic is named “{name}”. Press Enter")
    assert demo.sql("SELECT 1 FROM library_topic WHERE name = %s", [name]) == []
    answer(page, save)
    assert filed_under(page, demo, misjudged) == [name]


def test_enter_and_digits_belong_to_an_input_method_while_it_composes(page, demo, misjudged, save):
    chromium, box = page.context.new_cdp_session(page), page.locator("#picker-topics")

    def compose(*stages):
        for text in stages:
            chromium.send("Input.imeSetComposition", {"text": text, "selectionStart": 0, "selectionEnd": len(text)})

    def press(key, code):
        chromium.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": code})

    compose("v", "va")
    press("8", 56)
    compose("vă", "văn")
    chromium.send("Input.insertText", {"text": "văn "})
    compose("h", "ho", "hoc", "học")
    expect(page.get_by_role("option", selected=True, name="Văn học")).to_be_visible()
    press("Enter", 13)
    chromium.send("Input.insertText", {"text": "học"})
    press("Enter", 229)  # as Safari sends it, after the composition has ended
    expect(box).to_have_value("văn học")
    assert state(demo, misjudged)["topics"] == []
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert filed_under(page, demo, misjudged) == ["Văn học"]


def test_nothing_is_saved_while_the_name_cannot_be_looked_up(page, demo, misjudged, save):
    page.route(LOOKUPS, lambda route: route.abort())
    page.keyboard.insert_text("Glassware")
    expect(question(page)).to_contain_text("did not answer")
    with page.expect_event("requestfailed"):
        save.click()
    expect(page.locator("#picker-topics")).to_be_editable()
    assert state(demo, misjudged)["topics"] == []
    page.unroute(LOOKUPS)
    save.click()
    assert filed_under(page, demo, misjudged) == ["Glassware"]
    page.errors[:] = [error for error in page.errors if "ERR_FAILED" not in error]


def test_keys_pressed_while_the_picker_waits_are_kept_in_order(page, demo, topics):
    add(demo, title="So that a digit has a topic to pick", topics=["Misjudged"], language="lv")
    ids = four_waiting(demo, "lv")
    open_desk(page, "language=lv")
    names, let_through = names_offered(page), hold_back(page, LOOKUPS)
    page.keyboard.type("glassw\n1glaci\n")
    let_through()
    expect(on_desk(page)).to_have_text("Nr 3")
    settle(page)
    assert [state(demo, key)["topics"] for key in ids] == [["Glassware"], [names[0]], ["Glaciers"], []]


def test_keys_pressed_before_a_question_do_not_answer_it(page, demo, topics):
    ids = four_waiting(demo, "et")
    open_desk(page, "language=et")
    let_through = hold_back(page, LOOKUPS)
    page.keyboard.type("glasware\n\n2")
    let_through()
    expect(question(page)).to_contain_text("No topic is named “glasware”")
    expect(page.locator("#picker-topics")).to_have_value("glasware")
    assert [state(demo, key)["topics"] for key in ids[:2]] == [[], []]


def test_a_typed_broader_topic_merge_and_filter_are_used(page, demo, topics):
    page.goto("/admin/topics/add/")
    page.get_by_label("Name", exact=True).first.fill("Goblets")
    page.get_by_role("combobox", name="Broader topic").fill("Nonesuch")
    page.get_by_role("button", name="Save").click()
    expect(question(page)).to_contain_text("No topic is named “Nonesuch”. Change the name")
    page.get_by_role("combobox", name="Broader topic").fill("Glassware")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".cm-crumbs")).to_contain_text("Glassware")

    questions = []
    page.on("dialog", lambda dialog: questions.append(dialog.message) or dialog.accept())
    page.get_by_role("link", name="Edit, merge or retire").click()
    page.get_by_role("combobox", name="Merge into").fill("Glassware")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Glassware")
    assert len(questions) == 1

    page.goto("/admin/review/many/")
    page.get_by_role("combobox", name="Only those").fill("Glaciers")
    page.keyboard.press("Tab")
    page.wait_for_url(f"**/many/?language=&topic_id={topics['Glaciers']}")
