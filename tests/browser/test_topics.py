import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.service import wait_for


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_keyword_of_a_topic_leads_to_its_documents(new_page, demo, scheme):
    wait_for(lambda: not demo.sql("SELECT 1 FROM library_work LIMIT 1"), "the keywords")
    page = new_page(color_scheme=scheme)
    page.goto("/admin/topics/")
    assert_accessible(page)
    page.get_by_role("link", name="Astronomy").click()
    page.get_by_role("navigation", name="Languages").get_by_role("link", name="Vietnamese").click()
    expect(page.locator(".cm-cloud")).to_have_attribute("lang", "vi")
    assert_accessible(page)
    first = page.locator(".cm-ranked li").first
    count = first.locator(".cm-number").inner_text()
    first.get_by_role("link").click()
    expect(page.get_by_role("status")).to_contain_text(f"{count} document")


def test_a_topic_is_added_moved_merged_and_retired(page, demo):
    def pick(label, name):
        page.get_by_role("combobox", name=label).fill(name)
        page.get_by_role("option", name=name).first.click()

    page.on("dialog", lambda dialog: dialog.accept())
    for name in ("Seafaring", "Sailing"):
        page.goto("/admin/topics/add/")
        page.get_by_label("Name", exact=True).first.fill(name)
        if name == "Sailing":
            pick("Broader topic", "Seafaring")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator(".cm-crumbs")).to_contain_text("Seafaring")

    page.get_by_role("link", name="Edit, merge or retire").click()
    pick("Merge into", "Seafaring")
    assert_accessible(page)
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Seafaring")
    page.get_by_role("link", name="Edit, merge or retire").click()
    page.get_by_role("button", name="Retire").click()
    expect(page.get_by_role("status")).to_contain_text("The topic was retired")
    expect(page.get_by_role("link", name="Seafaring")).to_have_count(0)
