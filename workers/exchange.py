"""One request and its reply. All waiting for the client happens here, in the event loop, and takes no thread."""

import asyncio
import logging
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import Any, cast

from django.http import HttpResponseBase
from django.utils.http import http_date
from tornado import httputil

from library.formats.limits import MB
from workers import credentials, lanes
from workers.clients import SECONDS_TO_SEND, SECONDS_TO_TAKE, Client, Room
from workers.environ import environ_of
from workers.gate import SMALL_BYTES, Gate
from workers.replies import PIECE_BYTES, Pieces, Reply
from workers.strangers import Strangers, turn_in

logger = logging.getLogger(__name__)

Application = Callable[[dict[str, Any], Callable[..., Any]], HttpResponseBase]

UNSENT_BYTES = 512 * MB
_unsent = Room(lambda: UNSENT_BYTES)
_unsent_to_public = Room(lambda: UNSENT_BYTES // 2)
_strangers = Strangers()
answering: set[asyncio.Task[None]] = set()


class ClientGone(Exception):
    pass


class Exchange(httputil.HTTPMessageDelegate):
    def __init__(self, application: Application, client: Client, connection: httputil.HTTPConnection) -> None:
        self._application, self._client, self._connection = application, client, connection
        self._size = 0
        self._refused = self._begun = False
        client.wait_for(SECONDS_TO_SEND)

    # Receiving

    async def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> None:
        self._environ = environ_of(start_line, headers, self._client.address)
        self._gate = Gate(self._client, self._environ)
        self._body = tempfile.SpooledTemporaryFile(2 * PIECE_BYTES)  # noqa: SIM115
        self._client.stop_waiting()
        declared = headers.get("Content-Length", "")
        try:
            await self._gate.admit(int(declared) if declared.isdecimal() else 0)
        except Exception as error:
            self._refuse(error)
            if "Expect" in headers:  # the client waits for our answer, and sends no body
                self._connection.finish()
        self._client.wait_for(SECONDS_TO_SEND)

    async def data_received(self, chunk: bytes) -> None:
        if self._refused:
            return
        self._size += len(chunk)
        try:
            await self._gate.admit(self._size)
            self._body.write(chunk)
        except Exception as error:
            self._refuse(error)
        self._client.wait_for(SECONDS_TO_SEND)

    def _refuse(self, error: Exception) -> None:
        """The rest of the body is read and forgotten, for a while: most clients read no reply until it is sent."""
        self._refused = True
        self._forget_body()
        reply = Reply.about(error, self._environ)
        reply.headers.append(("Connection", "close"))
        self._begin(reply, cast(bytes, reply.body))

    def on_connection_close(self) -> None:
        self._forget_body()

    def _forget_body(self) -> None:
        self._gate.leave()
        with suppress(OSError):  # a full disk, for what was not yet written
            self._body.close()

    def finish(self) -> None:
        """The whole request is here."""
        if self._refused:
            self._client.drop()
            return
        self._client.stop_waiting()
        task = asyncio.create_task(self._answer())
        answering.add(task)
        task.add_done_callback(answering.discard)

    # Answering

    async def _answer(self) -> None:
        try:
            try:
                await self._ask_and_send()
            except Exception as error:
                if self._begun or isinstance(error, ClientGone):
                    raise
                await self._send(Reply.about(error, self._environ))
            self._client.wait_for(SECONDS_TO_TAKE)
            self._connection.finish()
        except Exception as error:
            if not isinstance(error, ClientGone):
                logger.exception("A download broke off.")
            self._client.drop()  # cut the connection, so that a partial file is not taken for a whole one

    async def _ask_and_send(self) -> None:
        try:
            lane, address = await credentials.lane_for(self._environ), self._environ["REMOTE_ADDR"]
            turn = nullcontext() if lane in (lanes.READING, lanes.WRITING, lanes.HEALTH) else turn_in(lane, address)
            if lane is not lanes.PUBLIC:
                return await self._ask_in(lane, turn, _unsent)
            with _strangers.admitted(self._client, address):
                return await self._ask_in(lane, turn, _unsent_to_public)
        finally:
            self._forget_body()

    async def _ask_in(self, lane: lanes.Lane, turn: AbstractAsyncContextManager[None], unsent: Room) -> None:
        async with turn:
            reply = await lane.run(self._ask_django)
        self._forget_body()
        if lane is lanes.PUBLIC and isinstance(reply.body, Pieces):
            reply.body.lane = lanes.PUBLIC_FILES
        try:
            # The reply to a change is sent even over the budget of memory: the client must learn that it was made.
            needs_room = reply.held_bytes > SMALL_BYTES and lane is not lanes.WRITING
            if needs_room and not unsent.take(self._client, min(reply.held_bytes, UNSENT_BYTES // 2)):
                raise lanes.Crowded
            await self._send(reply)
        finally:
            unsent.leave(self._client)
            if isinstance(reply.body, Pieces):
                # Not awaited, as the client has the whole file and may be sending its next request.
                reply.body.lane.run_later(reply.body.close)

    def _ask_django(self) -> Reply:
        if self._client.gone.done():
            raise ClientGone
        self._body.seek(0)
        environ = self._environ | {"wsgi.input": self._body, "CONTENT_LENGTH": str(self._size)}
        return Reply.of(self._application(environ, lambda *_status_and_headers: None))

    async def _send(self, reply: Reply) -> None:
        if isinstance(reply.body, Pieces):
            await self._send_pieces(reply, reply.body)
        elif len(reply.body) <= SMALL_BYTES or not self._wants_body(reply):
            self._begin(reply, reply.body)  # too small to count against the budget, so we need not wait
        else:
            await self._taken(self._begin(reply, reply.body[:PIECE_BYTES]))
            for start in range(PIECE_BYTES, len(reply.body), PIECE_BYTES):
                await self._taken(self._connection.write(reply.body[start : start + PIECE_BYTES]))

    async def _send_pieces(self, reply: Reply, pieces: Pieces) -> None:
        piece = await pieces.lane.run(pieces.next) if self._wants_body(reply) else b""
        await self._taken(self._begin(reply, piece))
        while piece and (piece := await pieces.lane.run(pieces.next)):
            await self._taken(self._connection.write(piece))
        if self._environ["SERVER_PROTOCOL"] == "HTTP/1.0":  # which has no other way to mark the end
            self._client.drop()

    def _wants_body(self, reply: Reply) -> bool:
        return self._environ["REQUEST_METHOD"] != "HEAD" and reply.status not in (204, 304)

    def _begin(self, reply: Reply, piece: bytes) -> Awaitable[None]:
        headers = httputil.HTTPHeaders({"Server": "Classmark", "Date": http_date()})
        for name, value in reply.headers:
            headers.add(name, value.strip())
        if reply.status in (204, 304):
            headers.pop("Content-Length", None)
        elif isinstance(reply.body, bytes):
            headers.setdefault("Content-Length", str(len(reply.body)))
        self._begun = True
        line = httputil.ResponseStartLine("HTTP/1.1", reply.status, reply.reason)
        return self._connection.write_headers(line, headers, piece if self._wants_body(reply) else None)

    async def _taken(self, written: Awaitable[None]) -> None:
        self._client.wait_for(SECONDS_TO_TAKE)
        await asyncio.wait([asyncio.ensure_future(written), self._client.gone], return_when=asyncio.FIRST_COMPLETED)
        if self._client.stream.closed():
            raise ClientGone
        self._client.stop_waiting()
