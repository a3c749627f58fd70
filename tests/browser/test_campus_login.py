from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.campus import running_provider
from tests.servers import free_port
from tests.service import Service


def test_one_is_refused_tries_again_logs_in_and_goes_back(browser):
    port = free_port()
    with running_provider() as provider:
        provider.knows("s1", preferred_username="ayse", groups=["library"])
        env = provider.register(f"http://127.0.0.1:{port}") | {"CLASSMARK_OIDC_NAME": "Campus ID"}
        with Service("--port", str(port), command="web", env=env) as web, browser.new_context() as context:
            page = context.new_page()
            page.goto(f"{web.url}/admin/topics/")
            button = page.get_by_role("link", name="Log in with Campus ID")
            button.click()
            page.get_by_role("button", name="Deny").click()
            expect(page.get_by_role("alert")).to_contain_text("cancelled or refused")
            assert_accessible(page)

            button.click()
            page.get_by_label("Who").fill("s1")
            page.get_by_role("button", name="Allow").click()
            expect(page).to_have_url(f"{web.url}/admin/topics/")

            page.go_back()
            page.get_by_label("Who").fill("s1")
            page.get_by_role("button", name="Allow").click()
            expect(page).to_have_url(f"{web.url}/admin/")
            expect(page.get_by_label("Your account")).to_contain_text("ayse")
