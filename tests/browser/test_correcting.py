from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.desk import add, on_desk, open_desk, settle, state


def test_a_description_is_corrected_at_the_desk_and_the_document_then_filed(page, demo):
    key = add(demo, title="Wrong", text="Testun yn y Gymraeg.", language="cy")
    open_desk(page, "language=cy")
    page.keyboard.press("F2")
    panel = page.get_by_role("dialog")
    expect(panel.get_by_label("Title", exact=True)).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Control+a")
    page.keyboard.type("Right 1")  # a digit would file it, if the desk heard it
    page.locator(".cm-prose").press("1")
    panel.get_by_label("Date").fill("last spring")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("Write the date as")
    panel.get_by_label("Date").fill("2019")
    page.keyboard.press("Control+Enter")
    expect(on_desk(page)).to_have_text("Right 1")
    expect(page.locator("[data-byline]")).to_contain_text("2019")
    assert state(demo, key)["filing"] == "review"

    page.keyboard.press("1")
    expect(page.get_by_role("status").last).to_contain_text("Filed “Right 1”")
    settle(page)
    saved = state(demo, key)
    assert (saved["label_source"], saved["origins"]["title"]["source"]) == ("review", "librarian")
