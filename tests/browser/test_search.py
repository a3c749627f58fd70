import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.service import wait_for


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_search_is_narrowed_by_a_facet_and_leads_to_its_document(new_page, demo, scheme):
    for language, text in (("tr", "Zümrütköy kitapları IŞIK altında."), ("vi", "Zumrutkoy nói tiếng Việt.")):
        demo.post("documents/", json={"title": f"Zümrütköy {language}", "text": text, "language": language})
    wait_for(lambda: demo.get("documents/?q=zumrutkoy").json()["count"] == 2, "the documents to be filed")
    page = new_page(color_scheme=scheme, viewport={"width": 820, "height": 1100})
    page.goto("/admin/documents/")
    page.get_by_role("searchbox").fill("zumrutkoy")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("2 documents")

    page.get_by_role("navigation", name="Filters").get_by_role("link", name="Turkish").click()
    expect(page.get_by_role("status")).to_have_text("1 document")
    page.get_by_role("searchbox").fill('zumrutkoy "kitap ışık"')
    page.keyboard.press("Enter")
    matches = page.get_by_role("list", name="Documents", exact=True)  # the closest others follow in a list of their own
    expect(matches.locator("p mark")).to_have_text(["Zümrütköy", "kitapları", "IŞIK"])
    expect(page.get_by_role("link", name="Remove this filter")).to_contain_text("Turkish")
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("link", name="Zümrütköy tr").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Zümrütköy tr")
