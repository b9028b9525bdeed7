"""Accepting connections, and running Hypercorn on each so that none can harm the rest.

`hypercorn.trio.serve` lets an exception on one connection end the process (a WebSocket frame sent
before the handshake's reply will do), and shields its sends, so that a client that stops reading
blocks shutdown. So each connection gets Hypercorn's handler by itself, and can be cut.
"""

import errno
import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...actors.values import limits
from ...actors.values.errors import InvalidError
from .open_files import room_for_connections
from .wire import GRACE_S

HOST = "127.0.0.1"
SILENCE_S = 60.0
"""How long a connection may wait between requests, or in the middle of one."""
LINGER_S = 5.0
"""How long a refused client may go on sending. Closing at once would lose it the refusal."""
_CLOSE_FRAME = b"\x88"
"""The first byte of a WebSocket's last frame. No HTTP and no UTF-8 begins with it."""


@asynccontextmanager
async def listening(port: int) -> AsyncIterator[tuple[trio.SocketListener, str]]:
    """A listener, and its address as a URL."""
    try:
        (listener,) = await trio.open_tcp_listeners(port, host=HOST)
    except OSError as error:
        raise InvalidError(
            f"cannot listen on port {port}: {error.strerror}. "
            "Choose another, or use --port 0 for any that is free."
        ) from None
    async with listener:
        yield listener, f"http://{HOST}:{listener.socket.getsockname()[1]}"


def _config() -> Config:
    config = Config()
    # A client's faults are not logged: a game that does not read our stderr would block us.
    config.errorlog = None
    config.include_server_header = False
    config.keep_alive_timeout = SILENCE_S
    config.keep_alive_max_requests = cast(int, math.inf)
    config.max_app_queue_size = 2
    # Up to here a message that is too long gets an error; past it, the WebSocket is closed.
    config.websocket_max_message_size = 2 * limits.MESSAGE_BYTES
    return config


class _Connection:
    """Stands on both sides of Hypercorn: as its stream, and as its application."""

    def __init__(self, stream: trio.SocketStream, app: ASGIApp) -> None:
        self._stream, self._app, self.socket = stream, app, stream.socket
        self.send_eof, self.aclose = stream.send_eof, stream.aclose
        self._context, self._scope = WorkerContext(None), trio.CancelScope()
        self._has_said_goodbye = False
        self._requests = 0

    async def run(self, config: Config) -> None:
        app, stream = cast(Any, self._serve), cast(Any, self)
        self._count_requests(0)
        try:
            with self._scope:
                await TCPServer(ASGIWrapper(app), config, self._context, {}, stream).run()
        except Exception:
            logging.getLogger("evenfall").debug("A connection failed.", exc_info=True)
        finally:
            self.socket.close()

    async def wind_down(self) -> None:
        """End now if idle, and otherwise after the request in hand."""
        await self._context.terminated.set()

    def cut(self) -> None:
        """Closing the socket wakes a shielded send."""
        self.socket.close()
        self._scope.cancel()

    async def send_all(self, data: bytes) -> None:
        self._has_said_goodbye |= data.startswith(_CLOSE_FRAME)
        try:
            await self._stream.send_all(data)
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            # Hypercorn would queue the news behind requests that wait for this very send.
            self.cut()

    async def receive_some(self, max_bytes: int) -> bytes:
        data = b""
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            data = await self._stream.receive_some(max_bytes)
            # Hypercorn would go on storing a message that it has refused as too long.
            with trio.move_on_after(LINGER_S):
                while data and self._has_said_goodbye:
                    data = await self._stream.receive_some(max_bytes)
        if data and not self._has_said_goodbye:
            return data
        await self.wind_down()
        return b""

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Hypercorn hangs on a body that is left unread, and waits for ever on one that stalls."""
        has_more = scope["type"] == "http"

        async def receive_in_time() -> Message:
            nonlocal has_more
            with trio.move_on_after(SILENCE_S if has_more else math.inf):
                message = await receive()
                has_more = message.get("more_body", False)
                return message
            self.cut()
            return {"type": "http.disconnect"}

        async def send_and_drain(message: Message) -> None:
            if has_more and message["type"] == "http.response.body":
                await send({**message, "more_body": True})
                if message.get("more_body"):
                    return
                with trio.move_on_after(LINGER_S):
                    while has_more:
                        await receive_in_time()
                if has_more:
                    self.cut()
                message = {"type": "http.response.body"}
            await send(message)

        self._count_requests(+1)
        try:
            await self._app(scope, receive_in_time, send_and_drain)
        finally:
            self._count_requests(-1)

    def _count_requests(self, change: int) -> None:
        """Hypercorn's own limit on silence is lifted by anything that looks like HTTP/2."""
        self._requests += change
        self._scope.deadline = math.inf if self._requests else trio.current_time() + SILENCE_S


class _Doorway(trio.abc.Listener[trio.SocketStream]):
    """Clients for whom there is no room wait in the system's queue, where they take no file."""

    def __init__(self, listener: trio.SocketListener) -> None:
        self._listener, self.room = listener, trio.Semaphore(room_for_connections())

    async def accept(self) -> trio.SocketStream:
        while True:
            await self.room.acquire()
            try:
                return await self._listener.accept()
            except OSError as error:
                self.room.release()
                # So Wine tells of a client that has already gone. trio knows the other ways.
                if error.errno != errno.ENOTCONN:
                    raise

    async def aclose(self) -> None:
        await self._listener.aclose()


async def serve_connections(app: ASGIApp, listener: trio.SocketListener, stop: trio.Event) -> None:
    """Serve until `stop`, and then give the requests in hand `GRACE_S` to finish."""
    config, connections, doorway = _config(), set[_Connection](), _Doorway(listener)

    async def handle(stream: trio.SocketStream) -> None:
        connections.add(connection := _Connection(stream, app))
        try:
            if not stop.is_set():
                await connection.run(config)
        finally:
            connections.remove(connection)
            doorway.room.release()

    async def accept(handlers: trio.Nursery) -> None:
        await trio.serve_listeners(handle, [doorway], handler_nursery=handlers)

    async with trio.open_nursery() as handlers:
        try:
            async with trio.open_nursery() as accepting:
                accepting.start_soon(accept, handlers)
                await stop.wait()
                accepting.cancel_scope.cancel()
            for connection in list(connections):
                await connection.wind_down()
            with trio.move_on_after(GRACE_S):
                while connections:
                    await trio.sleep(0.01)
        finally:
            for connection in connections:
                connection.cut()
