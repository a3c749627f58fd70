"""The web server's clients, and the limits on what slow ones can hold."""

import asyncio
import math
import time
from collections.abc import Callable

from tornado.iostream import IOStream

SECONDS_TO_SEND = 120  # for a request's headers, and then for each piece of its body
SECONDS_TO_TAKE = 600  # for each piece of a reply


class Client:
    """One connection."""

    def __init__(self, stream: IOStream, address: str) -> None:
        self.stream, self.address = stream, address
        self.gone: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.wait_for(SECONDS_TO_SEND)

    def wait_for(self, seconds: float) -> None:
        """Give the client this long to send or take its next piece."""
        self.silent_since = time.monotonic()
        self.deadline = self.silent_since + seconds

    def stop_waiting(self) -> None:
        """Suspend the client's deadline while the library works on its request."""
        self.silent_since = self.deadline = math.inf

    def drop(self) -> None:
        self.stream.close()
        if not self.gone.done():
            self.gone.set_result(None)


class Room:
    """A budget, such as of bytes or connections. When it runs out, the clients silent for longest are dropped."""

    def __init__(self, capacity: Callable[[], int], stalled_after: float = 10) -> None:
        self._capacity, self._stalled_after = capacity, stalled_after
        self.held: dict[Client, int] = {}

    def take(self, client: Client, amount: int) -> bool:
        """`amount` is all that the client now needs. False if too much is held by clients that are not stalled."""
        lacking = sum(self.held.values()) - self.held.get(client, 0) + amount - self._capacity()
        if lacking > 0:
            latest = time.monotonic() - self._stalled_after
            stalled = [other for other in self.held if other.silent_since <= latest and other is not client]
            if sum(self.held[other] for other in stalled) < lacking:
                return False
            stalled.sort(key=lambda other: other.silent_since, reverse=True)
            while lacking > 0:
                lacking -= self.held.pop(other := stalled.pop())
                other.drop()
        self.held[client] = amount
        return True

    def leave(self, client: Client) -> None:
        self.held.pop(client, None)
