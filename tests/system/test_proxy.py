"""The manual's nginx configuration, in front of the real web server."""

import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests import servers
from tests.campus import running_provider
from tests.service import CHECKOUT, Service, wait_for

pytestmark = pytest.mark.slow


def write_configuration(folder, port, behind):
    subject = ["-subj", "/CN=library", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", folder / "library.key", "-out", folder / "library.pem"]
    command = [servers.installed("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files]
    subprocess.run(command, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", (CHECKOUT / "docs/production.md").read_text(), re.DOTALL)[1]
    server = server.replace("/etc/ssl", str(folder)).replace("listen 443", f"listen 127.0.0.1:{port}")
    server = server.replace("127.0.0.1:8000", f"127.0.0.1:{behind}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    own_folders = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    process = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{process} http {{ access_log off; {own_folders} {server} }}")
    return folder / "nginx.conf"


def test_behind_the_proxy_one_signs_in_over_tls_and_plain_http_is_redirected(folder):
    nginx = servers.installed("nginx", "/usr/sbin")
    port, behind = servers.free_port(), servers.free_port()
    public = f"https://127.0.0.1:{port}"
    with (
        Service("--port", str(behind), command="web", env={"CLASSMARK_URL": public}) as web,
        servers.running([nginx, "-e", "stderr", "-c", write_configuration(folder, port, behind)], port),
    ):
        assert web.url == public
        browser = requests.Session()
        browser.verify, browser.trust_env = str(folder / "library.pem"), False
        login = browser.get(public)
        form = {"username": "admin", "password": web.password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        admin = browser.post(login.url, form, headers={"Origin": public})

        assert (admin.status_code, admin.url) == (200, f"{public}/admin/")
        assert admin.headers["Strict-Transport-Security"] == "max-age=31536000"
        assert all(cookie.secure for cookie in browser.cookies)
        plain = requests.get(f"http://127.0.0.1:{behind}/admin/", allow_redirects=False)
        assert plain.headers["Location"].startswith("https://")


def test_the_campus_login_works_behind_it_and_a_silent_provider_keeps_nobody_else_waiting(folder):
    nginx = servers.installed("nginx", "/usr/sbin")
    port, behind = servers.free_port(), servers.free_port()
    public, certificate = f"https://127.0.0.1:{port}", str(folder / "library.pem")

    def new_browser():
        browser = requests.Session()
        browser.verify, browser.trust_env = certificate, False
        return browser

    with (
        running_provider() as provider,
        Service(
            "--port", str(behind), command="web", env={"CLASSMARK_URL": public, **provider.register(public)}
        ) as web,
        servers.running([nginx, "-e", "stderr", "-c", write_configuration(folder, port, behind)], port),
        ThreadPoolExecutor(12) as crowd,
    ):
        provider.knows("s1", groups=["library"])
        librarian, page = new_browser(), "/admin/upload/?" + "a" * 880
        for _tab in range(6):
            form = librarian.get(f"{public}/admin/campus/login/", params={"next": page}).url
        arrived = librarian.get(provider.answer(form, sub="s1"))
        assert (arrived.status_code, arrived.url) == (200, public + page)
        assert all(cookie.secure for cookie in librarian.cookies)

        asked, over = [], threading.Event()
        provider.instead["/.well-known/openid-configuration"] = lambda: asked.append(1) or (str(over.wait(60)), 502)
        waiting = [crowd.submit(new_browser().get, f"{public}/admin/campus/login/") for _ in range(12)]
        try:
            wait_for(lambda: len(asked) >= 2, "the provider to be asked")
            assert new_browser().get(f"{public}/admin/login/").status_code == 200
            assert librarian.get(public + page).status_code == 200
            assert len(asked) == 2  # one address gets no more threads
        finally:
            over.set()
        assert all("does not answer" in login.result().text for login in waiting)
        assert web.env["CLASSMARK_OIDC_CLIENT_SECRET"] not in web.output
