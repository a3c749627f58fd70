"""The web server's connections, on Tornado's HTTP and event loop."""

import asyncio
import resource
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import Any

from tornado import httputil
from tornado.http1connection import HTTP1ConnectionParameters, HTTP1ServerConnection
from tornado.iostream import IOStream
from tornado.tcpserver import TCPServer

from workers import exchange
from workers.clients import Client, Room
from workers.exchange import Application, Exchange
from workers.replies import PIECE_BYTES
from workers.supervisor import GRACE_SECONDS

MAX_CONNECTIONS = 1000
_FILES_A_CONNECTION = 4  # its socket, its request's body, a file to send, and one to spare
# The gate holds the library's own limits on a body.
_HTTP = HTTP1ConnectionParameters(chunk_size=PIECE_BYTES, max_header_size=2**18, max_body_size=sys.maxsize)


async def serve(application: Application, listener: socket.socket) -> None:
    """Until SIGTERM, and then while requests are still being answered."""
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    server = _Server(application)
    listener.setblocking(False)
    server.add_socket(listener)
    while not stopping.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), 5)
        server.drop_the_silent()
    server.stop()
    if exchange.answering:
        await asyncio.wait(exchange.answering, timeout=GRACE_SECONDS - 1)


class _Server(TCPServer):
    def __init__(self, application: Application) -> None:
        super().__init__(max_buffer_size=8 * PIECE_BYTES, read_chunk_size=PIECE_BYTES)
        self._application = application
        most = _allow_open_files(MAX_CONNECTIONS * _FILES_A_CONNECTION) // _FILES_A_CONNECTION
        self._connections = Room(lambda: most, stalled_after=0)

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        client = Client(stream, address[0])
        if self._connections.take(client, 1):
            HTTP1ServerConnection(stream, _HTTP).start_serving(_Requests(self._application, client, self._connections))
        else:
            client.drop()

    def drop_the_silent(self) -> None:
        for client in [client for client in self._connections.held if client.deadline < time.monotonic()]:
            client.drop()


class _Requests(httputil.HTTPServerConnectionDelegate):
    """The requests of one connection."""

    def __init__(self, application: Application, client: Client, connections: Room) -> None:
        self._application, self._client, self._connections = application, client, connections

    def start_request(self, server_conn: object, request_conn: httputil.HTTPConnection) -> Exchange:
        return Exchange(self._application, self._client, request_conn)

    def on_close(self, server_conn: object) -> None:
        self._client.drop()
        self._connections.leave(self._client)


def _allow_open_files(wanted: int) -> int:
    """Raise the limit on open files, and return how many of those wanted the system allows."""
    now, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
    if 0 <= now < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, ceiling))
    return allowed
