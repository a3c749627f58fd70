from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible


def test_a_comparisons_results_appear_without_reloading(page):
    page.goto("/admin/comparisons/")
    page.get_by_label("doc2vec-svm").uncheck()
    page.get_by_label("keywords:").uncheck()
    assert_accessible(page)
    page.get_by_role("button", name="Start comparing").click()

    expect(page.get_by_role("row", name="Thematic words")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden()
    assert_accessible(page)

    page.get_by_role("link", name="welm").click()
    expect(page.get_by_role("heading", name="Confusion matrix")).to_be_visible()
    assert_accessible(page)
