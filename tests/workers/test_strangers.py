import asyncio
import base64
import io
from contextlib import ExitStack

import pytest
from django.conf import settings
from django.db import connections

from library.services.accounts.tokens import create_token
from workers import credentials, lanes, strangers
from workers.strangers import Strangers, TooMany


class Served:
    silent_since = float("inf")


def ask(gate, address):
    """How many seconds the address is told to wait."""
    try:
        with gate.admitted(Served(), address):
            return 0
    except TooMany as refusal:
        return refusal.seconds


def test_an_address_has_its_allowance_which_grows_back(settings):
    settings.PUBLIC_RATE, now = 3, 0
    gate = Strangers(lambda: now)
    assert [ask(gate, "192.0.2.1") for _ in range(4)] == [0, 0, 0, 20]
    assert [ask(gate, "::ffff:192.0.2.1"), ask(gate, "192.0.2.2")] == [20, 0]
    assert [ask(gate, f"2001:db8::{n}") for n in range(4)] == [0, 0, 0, 20]
    now = 20
    assert [ask(gate, "192.0.2.1") for _ in range(2)] == [0, 20]
    now = 9999
    assert [ask(gate, "192.0.2.1") for _ in range(4)] == [0, 0, 0, 20]


def test_only_so_many_are_answered_at_once(monkeypatch):
    monkeypatch.setattr(strangers, "AT_ONCE", 2)
    monkeypatch.setattr(strangers, "IN_ALL", 3)
    gate = Strangers()
    with ExitStack() as answering:
        for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2"):
            answering.enter_context(gate.admitted(Served(), address))
        assert ask(gate, "192.0.2.1") == 5
        with pytest.raises(lanes.Crowded):
            ask(gate, "192.0.2.3")
    assert ask(gate, "192.0.2.1") == 0


@pytest.mark.parametrize("path", ["/catalogue/", "/catalogue/records/1/text.txt", "/oai", "/sitemap-3.xml"])
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_no_cookie_gets_a_public_page_into_the_librarians_threads(path, method):
    assert lanes.lane_of({"PATH_INFO": path, "REQUEST_METHOD": method, "HTTP_COOKIE": "sessionid=x"}) is lanes.PUBLIC


def test_an_address_leaves_threads_for_others_to_log_in():
    async def fill():
        own = strangers.turn_in(lanes.STRANGERS, "192.0.2.1")
        async with own, own:
            asked = [(lanes.STRANGERS, "192.0.2.1"), (lanes.STRANGERS, "192.0.2.2"), (lanes.PUBLIC, "192.0.2.1")]
            return [strangers.turn_in(*one).locked() for one in asked]

    assert asyncio.run(fill()) == [True, False, False]


@pytest.mark.django_db(transaction=True)
def test_a_made_up_cookie_or_token_gets_nobody_into_the_accounts_threads(admin_client, admin_user, monkeypatch):
    monkeypatch.setattr(lanes, "STRANGERS", lanes.Lane("strangers", 1))

    def lane(**headers):
        environ = {"PATH_INFO": "/admin/", "REQUEST_METHOD": "GET", "REMOTE_ADDR": "192.0.2.1", **headers}
        return asyncio.run(credentials.lane_for(environ | {"wsgi.input": io.BytesIO()}))

    name, token = settings.SESSION_COOKIE_NAME, create_token(admin_user, "mine")
    made_up = [lane(HTTP_COOKIE=f"{name}={'x' * 32}"), lane(HTTP_AUTHORIZATION="Token x"), lane(HTTP_AUTHORIZATION="x")]
    real = [lane(HTTP_COOKIE=f"{name}={admin_client.cookies[name].value}"), lane(HTTP_AUTHORIZATION=f"Token {token}")]
    asyncio.run(lanes.STRANGERS.run(connections.close_all))
    assert (made_up, real) == ([lanes.STRANGERS] * 3, [lanes.READING] * 2)


@pytest.mark.django_db(transaction=True)
def test_a_session_counts_beside_the_password_of_a_proxy(admin_client, monkeypatch):
    for name in ("STRANGERS", "READING"):
        monkeypatch.setattr(lanes, name, lanes.Lane(name.lower(), 1))
    environ = {"PATH_INFO": "/admin/", "REQUEST_METHOD": "GET", "REMOTE_ADDR": "192.0.2.1", "wsgi.input": io.BytesIO()}
    environ["HTTP_AUTHORIZATION"] = "Basic " + base64.b64encode(b"campus:visitor").decode()
    name = settings.SESSION_COOKIE_NAME
    with_session = environ | {"HTTP_COOKIE": f"{name}={admin_client.cookies[name].value}"}
    found = [
        (asyncio.run(credentials.lane_for(own)), asyncio.run(credentials.is_librarian(own)))
        for own in (environ, with_session)
    ]
    for lane in (lanes.STRANGERS, lanes.READING):
        asyncio.run(lane.run(connections.close_all))
    assert found == [(lanes.STRANGERS, False), (lanes.READING, True)]
