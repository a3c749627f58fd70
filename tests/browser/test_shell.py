from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible


def test_the_login_works_by_keyboard_alone(page, demo):
    page.context.clear_cookies()
    page.goto("/")
    assert_accessible(page)
    page.keyboard.type("admin")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{demo.password}\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Dashboard")


def test_colours_follow_the_system_until_the_librarian_chooses(new_page):
    page = new_page(color_scheme="dark")
    page.goto("/admin/")
    switch = page.get_by_role("button", name="Dark colours")
    expect(switch).to_have_attribute("aria-pressed", "true")
    assert_accessible(page)
    switch.press("Enter")
    page.reload()
    expect(switch).to_have_attribute("aria-pressed", "false")
    assert_accessible(page)


def test_the_language_is_switched_in_place(page):
    page.goto("/admin/password_change/")
    page.get_by_role("button", name="Türkçe").click()
    expect(page.locator("html")).to_have_attribute("lang", "tr")
    assert page.url.endswith("/admin/password_change/")


def test_on_a_tablet_the_sidebar_is_a_menu(new_page):
    page = new_page(viewport={"width": 820, "height": 1180})
    page.goto("/admin/")
    link = page.get_by_role("link", name="Dashboard")
    expect(link).to_be_hidden()
    page.get_by_role("button", name="Menu").press("Enter")
    expect(link).to_be_visible()
    page.keyboard.press("Escape")
    expect(link).to_be_hidden()


def test_the_fonts_of_text_and_icons_load(page):
    page.goto("/admin/")
    loaded = page.evaluate("document.fonts.ready.then(all => [...all].map(font => `${font.family} ${font.status}`))")
    assert {"Inter loaded", "Material Symbols Outlined loaded"} <= {font.replace('"', "") for font in loaded}
