"""All browser tests share one `serve --demo`. A test adds the documents that it changes, and counts on no totals."""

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
    """The running demo, with its three models trained and its arrivals filed."""
    with Service("--demo") as service:
        settled = """
            SELECT (SELECT count(*) FROM library_trainedmodel WHERE active) = 3
               AND NOT EXISTS (SELECT FROM library_work WHERE stage = 'filing')
               AND NOT EXISTS (SELECT FROM library_document WHERE reason = 'no_model')
        """
        wait_for(lambda: service.sql(settled)[0][0], "the demo to be filed", pause=0.5)
        # A retraining would change suggestions under a test's hands, and a spot check would hide them.
        service.sql("UPDATE library_preferences SET retrain_automatically = false, spot_check_share = 0")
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
