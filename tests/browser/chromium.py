"""The machine's own Chromium, and what tests ask of a page in it."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")
# No name resolves, so neither Chromium itself nor a page can reach anything but the service under test.
OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 30_000


@contextmanager
def launched():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=PROGRAM, args=OFFLINE)


def open_page(browser, service, username="admin", password=None, **options):
    """A logged-in page. Its `errors` collects what the console and its scripts report."""
    context = browser.new_context(base_url=service.url, **{"viewport": {"width": 1366, "height": 850}, **options})
    context.set_default_timeout(PATIENCE_MS)
    context.request.get("/admin/login/")
    token = next(cookie["value"] for cookie in context.cookies() if cookie["name"].endswith("csrftoken"))
    form = {"username": username, "password": password or service.password, "csrfmiddlewaretoken": token}
    assert context.request.post("/admin/login/", form=form, max_redirects=0).status == 302, "The login failed."
    page = context.new_page()
    page.errors = []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    return page


def assert_accessible(page):
    """axe finds nothing serious in the page as it stands."""
    results = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    serious = [
        f"{found['id']}: {node['html'][:200]} {node['failureSummary']}"
        for found in results
        if found["impact"] in ("serious", "critical")
        for node in found["nodes"][:3]
    ]
    assert not serious, "\n".join(serious)
