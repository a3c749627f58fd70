"""Browser tests share one library of four topics. A test adds what it changes, and counts on no totals."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.service import Service, wait_for

expect.set_options(timeout=chromium.PATIENCE_MS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@contextmanager
def settled_demo():
    """The demo's texts in a running library, with its three models trained and its arrivals filed."""
    with Service() as service:
        service.run("shell", "--no-imports", "-c", "from tests.four_topics import load; load()")
        settled = """
            SELECT (SELECT count(*) FROM library_trainedmodel WHERE active) = 3
               AND NOT EXISTS (SELECT FROM library_work WHERE stage = 'filing')
               AND NOT EXISTS (SELECT FROM library_document WHERE reason = 'no_model')
        """
        wait_for(lambda: service.sql(settled)[0][0], "the demo to be filed", pause=0.5)
        yield service


@pytest.fixture(scope="session")
def demo():
    with settled_demo() as service:
        yield service


# Not for the session: while Playwright's event loop runs, Django refuses other tests their queries.
@pytest.fixture(scope="module")
def browser():
    if not chromium.PROGRAM:
        pytest.skip("Chromium is not installed")
    with chromium.launched() as running:
        yield running


@pytest.fixture
def new_page(browser, demo):
    """Opens logged-in pages, with Playwright's options for a context. A console error fails the test."""
    pages = []

    def open_page(**options):
        pages.append(chromium.open_page(browser, demo, **options))
        return pages[-1]

    yield open_page
    for page in pages:
        page.context.close()
    assert [error for page in pages for error in page.errors] == []


@pytest.fixture
def page(new_page):
    return new_page()
