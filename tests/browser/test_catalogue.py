"""The public catalogue on the real server, as a stranger finds it."""

import pytest
import requests

from tests.browser.chromium import assert_accessible
from tests.importing import lines
from tests.public import RECORDS
from tests.service import Service

RATE = 40


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    records = tmp_path_factory.mktemp("records") / "records.jsonl"
    records.write_bytes(lines(*RECORDS[1:]))
    with Service(env={"CLASSMARK_PUBLIC_RATE": str(RATE)}) as service:
        service.run("import_documents", records)
        service.patch("settings/", json={"public_catalogue": True}).raise_for_status()
        yield service


def test_on_a_phone_a_record_is_found_without_scripts_and_every_page_is_accessible(browser, opened):
    phone = {"viewport": {"width": 340, "height": 700}}
    page, visited = browser.new_page(java_script_enabled=False, **phone), [f"{opened.url}/catalogue/topics/"]
    page.goto(opened.url)
    visited.append(page.url)
    page.get_by_role("searchbox").fill("waves")
    for role, name in (("button", "Search"), ("link", "Waves and currents"), ("link", "Oceans")):
        with page.expect_navigation():
            page.get_by_role(role, name=name).first.click()
        visited.append(page.url)
    assert page.locator("h1").inner_text() == "Oceans"
    for colours in ("light", "dark"):
        page = browser.new_page(color_scheme=colours, **phone)
        for url in visited:
            assert page.goto(url).ok
            assert page.evaluate("document.documentElement.scrollWidth") == 340
            assert_accessible(page)


def test_a_stranger_who_asks_too_often_is_told_to_wait_and_a_librarian_is_not(opened):
    replies = (requests.get(f"{opened.url}/sitemap.xml", timeout=60) for _ in range(10 * RATE))
    refused = next(reply for reply in replies if not reply.ok)
    assert (refused.status_code, refused.headers["Retry-After"] in ("1", "2")) == (429, True)
    assert opened.get("documents/").json()["count"] == 3
