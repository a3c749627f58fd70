"""What the public may ask of the web server: so many requests a minute for each address, and only so many at once.

All of it is decided in the event loop, so a request that is refused takes no thread and no query.
"""

import asyncio
import ipaddress
import math
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from django.conf import settings

from workers import lanes
from workers.clients import Client, Room

AT_ONCE = 50  # of one address, downloads too; a whole campus may share one
IN_ALL = 400  # of the server's 1,000 connections, so that librarians can always connect
_QUEUED = 2  # of one address; its others wait behind them, and not in front of other people's
_REMEMBERED = 50_000  # addresses
_turns: WeakValueDictionary[tuple[lanes.Lane, str], asyncio.Semaphore] = WeakValueDictionary()


class TooMany(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = math.ceil(seconds)


@dataclass
class _Caller:
    allowance: float
    seen_at: float
    in_progress: int = 0


class Strangers:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._callers: OrderedDict[str, _Caller] = OrderedDict()
        self._room = Room(lambda: IN_ALL)

    @contextmanager
    def admitted(self, client: Client, address: str) -> Iterator[None]:
        """For as long as a request is answered."""
        caller = self._caller(_network_of(address))
        if caller.allowance < 1:
            raise TooMany((1 - caller.allowance) * 60 / settings.PUBLIC_RATE)
        if caller.in_progress >= AT_ONCE:
            raise TooMany(5)
        if not self._room.take(client, 1):
            raise lanes.Crowded
        caller.allowance -= 1
        caller.in_progress += 1
        try:
            yield
        finally:
            caller.in_progress -= 1
            self._room.leave(client)

    def _caller(self, network: str) -> _Caller:
        """Its allowance grows back evenly, up to one minute's."""
        now, rate = self._clock(), settings.PUBLIC_RATE
        caller = self._callers[network] = self._callers.pop(network, _Caller(rate, now))
        caller.allowance, caller.seen_at = min(rate, caller.allowance + (now - caller.seen_at) * rate / 60), now
        if len(self._callers) > _REMEMBERED:
            self._callers.popitem(last=False)
        return caller


def turn_in(lane: lanes.Lane, address: str) -> asyncio.Semaphore:
    """A request without an account holds this while it waits for a thread, or has one."""
    return _turns.setdefault((lane, _network_of(address)), asyncio.Semaphore(_QUEUED))


def _network_of(address: str) -> str:
    """With IPv6, one household or machine has a whole /64 to choose from."""
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv4Address):
        return address
    return str(parsed.ipv4_mapped or ipaddress.ip_network((int(parsed), 64), strict=False))
