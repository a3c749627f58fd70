from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.service import wait_for


def test_ticks_on_two_pages_are_edited_and_the_edit_is_undone(page, demo):
    records = [
        {"title": f"Quillwort {n}", "text": f"Notes {n}.", "language": "en", "topics": ["History"]} for n in range(21)
    ]
    for record in records:
        demo.post("documents/", json=record).raise_for_status()

    def under(topic):
        return demo.get(f"documents/?q=quillwort&topic={topic}").json()["count"]

    wait_for(lambda: under("History") == 21, "the documents to be filed")
    page.goto("/admin/documents/?q=quillwort")
    expect(page.get_by_role("button", name="Edit the ticked")).to_be_disabled()
    page.get_by_label("Tick all on this page").check()
    page.get_by_role("checkbox", name="Quillwort").first.uncheck()
    page.goto("/admin/documents/?q=quillwort&page=2")
    page.get_by_role("checkbox", name="Quillwort").check()
    assert_accessible(page)
    page.get_by_role("button", name="Edit the ticked (20)").click()

    page.get_by_role("link", name="Replace all topics").click()
    page.get_by_role("combobox", name="The only topics").fill("Medicine")  # and not picked
    assert_accessible(page)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Replace all topics by 610 Medicine")
    assert_accessible(page)
    page.get_by_role("button", name="Change 20 documents").dblclick()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert (under("History"), under("Medicine")) == (1, 20)

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#edit").get_by_role("status")).to_contain_text("Undone")
    assert under("History") == 21
    page.goto("/admin/documents/?q=notes")
    expect(page.get_by_role("button", name="Edit the ticked")).to_be_disabled()

    page.get_by_role("link", name="Report").click()
    expect(page.locator(".cm-columns rect").first).to_be_visible()
    assert_accessible(page)
