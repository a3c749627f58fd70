import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_cell_of_the_matrix_opens_its_documents(new_page, scheme):
    page = new_page(color_scheme=scheme, viewport={"width": 820, "height": 1100})
    page.goto("/admin/evaluation/?language=tr")
    cell = page.locator(".cm-matrix td[class^=cm-right] a").first
    count = cell.inner_text()
    page.get_by_role("link", name="Shares").click()
    expect(cell).to_contain_text("%")
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    with page.expect_download() as download:
        page.get_by_role("link", name="confusion.svg").click()
    assert "Gökbilim" in download.value.path().read_text()
    cell.press("Enter")
    expect(page.locator("#content")).to_contain_text(f"A person filed {count} documents")
    assert_accessible(page)


def test_a_model_is_trained_rolled_back_and_released(page, demo):
    [(before,)] = demo.sql("SELECT version FROM library_trainedmodel WHERE active AND language = 'vi'")
    active = page.locator("#versions tr", has=page.get_by_text("Active", exact=True)).get_by_role("rowheader")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/admin/evaluation/?language=vi")
    page.get_by_role("button", name="Train now").click()
    expect(active).not_to_have_text(f"v{before}")
    page.get_by_role("button", name="Roll back").click()
    expect(active).to_have_text(f"v{before}")
    page.get_by_role("button", name="Release").click()
    expect(page.get_by_role("status")).to_contain_text("Automatic retraining may replace")
