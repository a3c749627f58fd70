import re
from importlib.util import find_spec

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.service import PATIENCE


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


@pytest.mark.skipif(not find_spec("tensorflow"), reason="the cnn extra is not installed")
def test_the_cnns_pages_draw_its_learning_curves(new_page, demo):
    asked = {"language": "tr", "methods": ["doc2vec-cnn"], "preprocessings": ["clean"], "folds": 2}
    key = demo.post("comparisons/", json=asked | {"options": {"cnn_epochs": 3}}).json()["id"]
    page = new_page(viewport={"width": 1280, "height": 900})
    page.goto(f"/admin/comparisons/{key}/")
    expect(page.get_by_role("img", name="Loss")).to_be_visible(timeout=PATIENCE * 1000)
    [result] = demo.get(f"comparisons/{key}/").json()["results"]
    losses = result["details"]["curves"]["loss"]

    for follow in None, page.get_by_role("link", name="doc2vec-cnn"):
        if follow:
            follow.click()
        figure = page.locator("figure", has=page.get_by_role("img", name="Loss"))
        expect(figure).to_contain_text(f"Training {losses[-1]:.2f}")
        heights = figure.locator("polyline").first.evaluate("line => [...line.points].map(point => point.y)")
        assert len(heights) == len(losses) == 3
        assert [heights[place] for place in np.argsort(losses)] == sorted(heights, reverse=True)
        left, right = (chart.bounding_box() for chart in page.locator("figure").all())
        assert (left["y"], left["width"] > 300) == (right["y"], True)
        expect(page.get_by_role("rowheader", name="Astronomy").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert_accessible(page)


def test_results_are_activated_in_turn_and_a_double_click_rolls_back_one_step(page, demo):
    page.on("dialog", lambda dialog: dialog.accept())
    [(before,)] = demo.sql("SELECT id FROM library_trainedmodel WHERE active AND language = 'tr'")
    page.goto("/admin/comparisons/")
    page.get_by_label("Language", exact=True).first.select_option("tr")
    page.get_by_label("doc2vec-svm").uncheck()
    page.get_by_label("Folds").fill("2")
    started = demo.get("comparisons/").json()["count"]
    page.get_by_role("button", name="Start comparing").dblclick()
    expect(page.get_by_role("button", name="Make active")).to_have_count(3)
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden()
    assert demo.get("comparisons/").json()["count"] == started + 1
    for method in "welm", "keywords":
        page.get_by_role("button", name=re.compile(f"Make active.*{method}")).click()
        expect(page.locator(".cm-results tr", has_text=method)).to_contain_text("Active")

    page.goto("/admin/evaluation/?language=tr")
    page.get_by_role("button", name="Roll back").dblclick()
    expect(page.get_by_text("was rolled back to")).to_be_visible()
    assert demo.sql("SELECT method FROM library_trainedmodel WHERE active AND language = 'tr'") == [("welm",)]
    page.get_by_role("button", name="Roll back").click()
    expect(page.locator("#versions tr", has=page.get_by_text("Active", exact=True))).to_contain_text("linear")
    assert demo.post(f"models/{before}/release/").json()["active"]
