"""Forms that are sent twice, pages that are reloaded, and two people at one form."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible, open_page


def test_a_token_is_made_once_and_stays_in_view_until_it_is_copied(page, demo):
    page.goto("/admin/tokens/")
    page.get_by_label("What it is for").fill("Harvester")
    page.get_by_role("button", name="Make the token").dblclick()
    secret = page.locator("#secret").input_value()
    page.reload()
    expect(page.locator("#secret")).to_have_value(secret)

    page.go_back()
    page.get_by_label("What it is for").fill("Harvester")
    page.get_by_role("button", name="Make the token").click()
    expect(page.get_by_role("status")).to_contain_text("had already been sent")
    expect(page.locator("#secret")).to_have_value(secret)
    page.get_by_role("button", name="Türkçe").click()
    expect(page.locator("html")).to_have_attribute("lang", "tr")
    expect(page.locator("#secret")).to_have_value(secret)
    page.get_by_role("button", name="English").click()
    assert len(demo.sql("SELECT 1 FROM library_token WHERE name = 'Harvester'")) == 1
    assert demo.get("topics/", headers={"Authorization": f"Token {secret}"}).status_code == 200

    page.get_by_role("button", name="I have copied it").click()
    expect(page.get_by_role("rowheader", name="Harvester")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("no longer shown")


def test_the_same_values_on_a_new_visit_are_a_new_request(page, demo):
    for _visit in range(2):
        page.goto("/admin/tokens/")
        page.get_by_label("What it is for").fill("Twin")
        page.get_by_role("button", name="Make the token").click()
        expect(page.locator("#secret")).to_be_visible()
    assert len(demo.sql("SELECT 1 FROM library_token WHERE name = 'Twin'")) == 2


def test_ones_own_new_password_survives_a_double_click_a_reload_and_another_language(page, new_page, browser, demo):
    page.goto("/admin/accounts/")
    page.get_by_label("Username").fill("deputy")
    page.get_by_label("Role").select_option(label="Administrator")
    page.get_by_role("button", name="Add it").click()
    own = new_page(username="deputy", password=page.locator("#secret").input_value())
    own.on("dialog", lambda dialog: dialog.accept())
    own.goto("/admin/accounts/?q=deputy")
    own.get_by_role("link", name="deputy").click()
    own.get_by_role("button", name="New password").dblclick()
    password = own.locator("#secret").input_value()
    own.reload()
    own.get_by_role("button", name="Tiếng Việt").click()
    expect(own.locator("html")).to_have_attribute("lang", "vi")
    expect(own.locator("#secret")).to_have_value(password)
    open_page(browser, demo, "deputy", password).context.close()


def test_two_people_edit_one_topic_and_both_keep_their_typing(new_page, demo):
    # A Dewey number would be placed under its broader class at any moment, which would be a third change.
    key = demo.post("topics/", json={"name": "Weaving", "seed_words": {"en": ["loom", "hemp"]}}).json()["id"]
    first, second = new_page(), new_page()
    for page, language, name, seeds, notation in (
        (first, "Turkish", "Dokuma", "loom, warp", "TS1490"),
        (second, "Vietnamese", "Dệt", "loom, hemp, weft", "NK8800"),
    ):
        page.goto(f"/admin/topics/{key}/edit/")
        page.get_by_role("group", name=language).get_by_label("Name", exact=True).fill(name)
        page.get_by_role("group", name="English").get_by_label("Seed words").fill(seeds)
        page.get_by_label("Notation").fill(notation)
    first.get_by_role("button", name="Save").click()
    expect(first.get_by_text("The topic was saved.")).to_be_visible()
    second.get_by_role("button", name="Save").click()
    expect(second.get_by_role("alert")).to_contain_text("Somebody else changed this")
    expect(second.get_by_text("They wrote: TS1490")).to_be_visible()
    assert_accessible(second)
    assert demo.get(f"topics/{key}/").json()["names"] == {"tr": "Dokuma"}
    second.get_by_role("button", name="Save").click()
    expect(second.get_by_text("The topic was saved.")).to_be_visible()
    topic = demo.get(f"topics/{key}/").json()
    assert (topic["names"], topic["notation"]) == ({"tr": "Dokuma", "vi": "Dệt"}, "NK8800")
    assert topic["seed_words"] == {"en": ["loom", "warp", "weft"]}
    demo.post(f"topics/{key}/retire/")


@pytest.mark.parametrize("address", ["/admin/tokens/", "/admin/topics/add/"])
def test_a_form_that_was_refused_can_switch_language(page, address):
    page.goto(address)
    page.locator("#id_name").fill(" ")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This field is required.")).to_be_visible()
    page.get_by_role("button", name="Türkçe").click()
    expect(page.locator("html")).to_have_attribute("lang", "tr")
    expect(page.locator("#id_name")).to_be_visible()
