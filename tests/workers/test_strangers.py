from contextlib import ExitStack

import pytest

from workers import lanes, strangers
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
