"""What tests do at the review desk, and to the network on the way to it."""

from playwright.sync_api import expect

from tests.service import wait_for


def add(demo, **fields):
    key = demo.post("documents/", json=fields).json()["id"]
    wait_for(lambda: state(demo, key)["status"] != "pending", "the document to be filed")
    return key


def state(demo, key):
    return demo.get(f"documents/{key}/").json()


def open_desk(page, query):
    page.goto(f"/admin/review/?{query}")
    settle(page)


def settle(page):
    expect(page.locator("#desk")).to_have_attribute("aria-busy", "false")


def on_desk(page):
    return page.locator(".cm-title")


def four_waiting(demo, language):
    """In a language that has no model, so that a test has a queue of its own."""
    return [add(demo, title=f"Nr {number}", text=f"{language} {number}", language=language) for number in range(4)]


def names_offered(page):
    """Without their class numbers."""
    labels = page.locator(".cm-option").evaluate_all("options => options.map(option => option.dataset.name)")
    return [label.lstrip("0123456789. ") for label in labels]


def hold_back(page, pattern):
    """Keeps such requests from the server. Returns a function that lets them, and all later ones, through."""
    held, is_open = [], False
    page.route(pattern, lambda route: route.continue_() if is_open else held.append(route))

    def let_through():
        nonlocal is_open
        wait_for(lambda: page.wait_for_timeout(10) or held)
        is_open = True
        for route in held:
            route.continue_()

    return let_through


def break_once(page, pattern, *, arrives):
    """The next such request is lost on its way to the server or, if it `arrives`, on its way back."""

    def lose(route):
        if arrives:
            route.fetch()
        route.abort()

    page.route(pattern, lose, times=1)
