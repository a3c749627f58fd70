import random

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.samples import demo_records
from tests.service import wait_for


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
    assert "Astronomy" in download.value.path().read_text()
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


def a_mistake(demo):
    """Train a model that learned from wrong labels. Returns its id, their documents' ids, and their cell's address."""
    language, sky, other = "vi", ["Thiên văn học"], ["Y học"]
    words = " ".join(item["text"] for item in demo_records(language) if item["topics"] == sky).split()
    chance = random.Random(0)
    texts = [" ".join(chance.sample(words, 40)) for _ in range(2)]
    ids = [demo.post("documents/", json={"text": t, "topics": other, "language": language}).json()["id"] for t in texts]
    read = "SELECT count(*) FROM library_document WHERE id = ANY(%s) AND processing = 'done'"
    wait_for(lambda: demo.sql(read, [ids]) == [(2,)], "the documents to be read")
    model = train(demo, language)
    [(true,)] = demo.sql("SELECT topics[1] FROM library_document WHERE id = %s", [ids[0]])
    [(predicted,)] = demo.sql("SELECT id FROM library_topic WHERE notation = '520'")
    return model, ids, f"/admin/evaluation/{model}/cell/?true={true}&predicted={predicted}"


def train(demo, language):
    job = demo.post("models/", json={"language": language}).json()["id"]
    return wait_for(lambda: demo.get(f"jobs/{job}/").json()["result"], "the training")["model"]


def test_a_label_mended_in_a_cell_is_confirmed_in_view_also_when_its_model_has_been_pruned(new_page, demo):
    model, (first, second), address = a_mistake(demo)
    page = new_page(viewport={"width": 1280, "height": 300})
    confirmation = page.get_by_role("status").filter(has_text="is filed under Astronomy")
    page.goto(address)
    page.locator(f"#document-{first}").get_by_role("button", name="Move to Astronomy").click()
    expect(page.locator(f"#document-{first}")).to_contain_text("Corrected since")
    assert page.evaluate("scrollY") > 0
    expect(confirmation).to_be_in_viewport(ratio=1)

    while demo.get(f"models/{model}/").status_code == 200:
        train(demo, "vi")
    page.locator(f"#document-{second}").get_by_role("button", name="Move to Astronomy").click()
    expect(page.get_by_text("is no longer kept")).to_be_visible()
    expect(confirmation).to_be_in_viewport(ratio=1)
    assert demo.get(f"documents/{second}/").json()["topics"] == ["Thiên văn học"]


def test_the_matrix_and_its_pages_name_topics_in_the_language_of_the_interface(new_page):
    page = new_page(locale="tr")
    page.goto("/admin/evaluation/?language=en")
    expect(page.locator(".cm-matrix tbody th", has_text="Gökbilim")).to_be_visible()
    expect(page.locator(".cm-scores")).to_contain_text("Gökbilim")
    expect(page.locator("#content")).not_to_contain_text("Astronomy")
    with page.expect_download() as download:
        page.get_by_role("link", name="confusion.csv").click()
    assert "Gökbilim" in download.value.path().read_text()
    page.locator(".cm-matrix tr", has=page.get_by_role("rowheader", name="Gökbilim")).locator(
        "[class^=cm-right] a"
    ).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Gökbilim")
