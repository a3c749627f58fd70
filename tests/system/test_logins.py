import pytest
import requests

from tests.service import Service

pytestmark = pytest.mark.slow


def log_in(server, caller, password):
    token = "a" * 32
    return requests.post(
        f"{server.url}/admin/login/",
        {"username": "admin", "password": password, "csrfmiddlewaretoken": token},
        cookies={"csrftoken": token},
        headers={"X-Forwarded-For": caller},
        allow_redirects=False,
        timeout=180,
    ).status_code


def test_failed_logins_are_counted_by_caller_across_web_servers_behind_a_proxy():
    options = {"command": "web", "env": {"CLASSMARK_TRUSTED_PROXY": "127.0.0.1"}}
    with Service(**options) as one, Service(home=one.home, **options) as other:
        assert [log_in(server, "192.0.2.1", "wrong") for server in [one, other] * 3] == [200] * 5 + [429]
        assert log_in(one, "192.0.2.1", one.password) == 429
        assert log_in(other, "192.0.2.2", one.password) == 302
        assert log_in(one, "192.0.2.1", one.run("reset_password", "admin").stdout.strip()) == 302
