from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.desk import add
from tests.proposing import FIELDS, texts_about


def test_groups_are_ticked_on_the_map_named_and_joined_with_a_double_click(page, demo):
    for field in FIELDS:
        for text in texts_about(field, range(8)):
            add(demo, text=text, language="gl")
    page.goto("/admin/topics/proposed/?language=gl")
    page.get_by_role("button", name="Propose topics").click()
    cards = page.locator(".cm-proposal")
    expect(cards).to_have_count(3)

    for place in (0, 2):
        page.locator(".cm-map circle").nth(place).click()
    assert [card.get_by_role("checkbox").is_checked() for card in cards.all()] == [True, False, True]
    assert_accessible(page)
    cards.first.get_by_role("textbox").click()
    page.keyboard.type("Whole\nOther")
    page.get_by_role("button", name="Join").dblclick()
    expect(cards).to_have_count(2)
    assert [card.get_by_role("textbox").input_value() for card in cards.all()] == ["Whole", "Other"]
    expect(cards.first).to_contain_text("16 documents")
