"""The desk with a thesaurus, in a library of its own."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.desk import add, names_offered, on_desk, open_desk, settle, state
from tests.service import Service
from tests.thesaurus import BRANCHES, records, text_on


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Service() as service:
        service.sql("UPDATE library_preferences SET retrain_automatically = false")
        service.sql("UPDATE library_scheme SET target_precision = 0.999")
        file = tmp_path_factory.mktemp("subjects") / "records.json"
        file.write_text(json.dumps(records()))
        service.run("import_documents", file)
        service.run("train")
        yield service


def ticked(page):
    return set(page.locator(".cm-option:has(:checked)").evaluate_all("rows => rows.map(row => row.dataset.name)"))


def test_keys_clicks_and_the_picker_tick_subjects_until_enter_files_them(page, demo):
    key = add(demo, title="Mine", text=text_on("Wheat", "Floods"), language="en")
    open_desk(page, "order=newest")
    offered = names_offered(page)
    assert ticked(page) == {"Wheat", "Floods"}
    assert_accessible(page)
    for pressed in "1", "4", "Shift+Digit1":
        page.keyboard.press(pressed)
    chosen = {offered[1], offered[3], offered[9]}
    assert ticked(page) == chosen

    similar = page.locator(".cm-takes").first
    similar.get_by_text("Take them all").click()
    chosen |= set(similar.locator("[data-take]").all_inner_texts())
    similar.locator("[data-take]").first.click()
    chosen.remove(similar.locator("[data-take]").first.inner_text())

    page.keyboard.type("camels")
    picker = page.locator(".cm-deciding .cm-picker")
    expect(picker.locator("[aria-selected=true]")).to_contain_text("Camels")
    page.keyboard.press("ArrowRight")
    expect(picker.locator("[data-heading=Broader]")).to_contain_text("Animals")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    expect(picker.get_by_role("option")).to_have_count(9)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(picker.locator("[data-chips]")).to_contain_text("Animals")
    expect(on_desk(page)).to_have_text("Mine")

    page.keyboard.press("Enter")
    expect(page.locator("#last-step")).to_contain_text("Filed")
    settle(page)
    assert set(state(demo, key)["topics"]) == {*chosen, "Animals"}


def test_suggestions_are_held_to_a_branch_and_a_typed_name_is_added_on_accepting(page, demo):
    key = add(demo, title="Other", text=text_on("Rice", "Dams"), language="en")
    open_desk(page, "order=newest")
    page.get_by_label("Suggest only within").press_sequentially("Waters")
    page.keyboard.press("Enter")
    page.wait_for_url("**branch=*")
    settle(page)
    assert (set(names_offered(page)) - {"Waters"}, ticked(page)) == (set(BRANCHES["Waters"].split()), {"Dams"})

    page.keyboard.type("Credit")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#last-step")).to_contain_text("Filed")
    settle(page)
    assert state(demo, key)["topics"] == ["Dams", "Credit"]
