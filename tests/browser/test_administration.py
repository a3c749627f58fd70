from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.formats.documents.files import pdf
from tests.service import wait_for


def test_a_new_reader_can_search_and_no_more(page, new_page):
    page.goto("/admin/accounts/")
    assert_accessible(page)
    page.get_by_label("Username").fill("okur")
    page.get_by_role("button", name="Add it").click()
    reader = new_page(username="okur", password=page.locator("#secret").input_value())
    reader.goto("/")
    expect(reader.get_by_role("navigation", name="Pages").get_by_role("listitem")).to_contain_text(
        ["Documents", "Topics", "API tokens"]
    )
    expect(reader.get_by_role("link", name="Review desk")).to_have_count(0)
    page.goto("/admin/audit/?action=login")
    expect(page.get_by_role("row").nth(1)).to_contain_text("okur")
    assert_accessible(page)


def test_a_document_goes_through_the_bin(page, demo):
    key = demo.post("documents/", json={"title": "Doomed pamphlet"}).json()["id"]
    demo.request("DELETE", f"documents/{key}/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/admin/bin/")
    assert_accessible(page)
    page.get_by_role("checkbox", name="Doomed pamphlet").check()
    page.get_by_role("button", name="Purge the ticked").click()
    expect(page.get_by_role("status")).to_have_text("1 document was purged.")
    assert demo.get(f"documents/{key}/").status_code == 404


def test_a_backup_and_a_check_are_made_from_the_page(page):
    page.goto("/admin/backups/")
    page.get_by_role("button", name="Back up now").click()
    expect(page.get_by_text("Latest backups")).to_be_visible()
    page.get_by_role("button", name="Check the files now").click()
    expect(page.get_by_text("All whole")).to_be_visible()
    assert_accessible(page)


def test_the_policy_stops_inline_scripts(page):
    page.goto("/admin/tokens/")
    assert_accessible(page)
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))")
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in page.errors.pop()


def test_the_api_reference_works_under_the_policy(page):
    page.goto("/api/v1/docs/")
    page.locator("#operations-settings-settings_retrieve").get_by_role("button").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("target_precision")


def test_an_original_is_shown_in_its_page_under_the_policy(page, demo):
    content = pdf([["A page about the spring flood of the river, and the plain."]])
    key = demo.post("documents/", files={"file": ("policy.pdf", content)}).json()["id"]
    wait_for(lambda: demo.get(f"documents/{key}/").json()["media_type"], "the file to be read")
    with page.expect_response(f"**/documents/{key}/original/*") as shown:
        page.goto(f"/admin/documents/{key}/")
        page.locator("iframe").scroll_into_view_if_needed()
    assert shown.value.headers["content-type"] == "application/pdf"
