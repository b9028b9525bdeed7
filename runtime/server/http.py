"""The routes of the HTTP host, and who may use them."""

import hmac
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import trio
from msgspec.json import encode
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from ...actors.operations.steps import ErrorInfo
from ...actors.values import limits
from ...actors.values.errors import EvenfallError, InvalidError, NotFoundError, quoted
from ..world import World, engine_of, wanted_kinds
from .client_queue import ClientQueue
from .jsonrpc import Conversation
from .openapi import openapi
from .wire import METHODS, STATUS, decoded, error_info, method_named, too_long

_SOCKET, _NOTICES = "/v1/ws", "/v1/notices"
_GOING_AWAY = 1001
_ROUTES = f"Use POST /v1/<operation>, GET {_NOTICES}, GET /v1/openapi.json or {_SOCKET}."


def application(world: World, token: str, origins: Sequence[str], stop: trio.Event) -> ASGIApp:
    """On `stop`, the streams of notices and the WebSockets end."""

    async def call(request: Request) -> Response:
        try:
            method = method_named(request.path_params["operation"], METHODS, engine_of(world))
        except InvalidError as error:
            raise NotFoundError(str(error)) from None
        body = await _body(request)
        answered, outcome = trio.Event(), list[Any]()

        def answer(result: Any, error: BaseException | None) -> None:
            outcome[:] = result, error
            answered.set()

        method.call(engine_of(world), decoded(body) if body.strip() else None, answer)
        await answered.wait()
        result, failure = outcome
        return _refusal(error_info(failure)) if failure else _json(encode(result))

    async def notices(request: Request) -> ASGIApp:
        given = request.query_params.getlist("kinds")
        kinds = wanted_kinds(",".join(given).split(",") if given else None)
        return lambda *asgi: _stream_notices(world, kinds, stop, *asgi)

    async def converse(socket: WebSocket) -> None:
        await _converse(world, socket, stop)

    async def description(_: Request) -> Response:
        return _json(_description())

    routes = Starlette(
        routes=[
            WebSocketRoute(_SOCKET, converse),
            WebSocketRoute("/{path:path}", _no_socket),
            Route(_NOTICES, notices),
            Route("/v1/openapi.json", description),
            Route("/v1/{operation}", call, methods=["POST"]),
        ],
        exception_handlers=dict.fromkeys(
            (HTTPException, ClientDisconnect, EvenfallError, Exception), _failed
        ),
    )
    routes.router.redirect_slashes = False
    # A browser's preflight carries no token, so it is answered before the token is asked for.
    shared = CORSMiddleware(
        _with_token(routes, token),
        allow_origins=origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
    )
    return _from_origins(shared, origins)


def _from_origins(app: ASGIApp, origins: Sequence[str]) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        given = HTTPConnection(scope).headers.getlist("origin")
        strangers = [] if "*" in origins else [it for it in given if it not in origins]
        chosen = app
        if strangers:
            text = f"the origin {quoted(strangers[0])} is not allowed. Pass it to --allow-origin."
            chosen = _refusal(ErrorInfo("forbidden", text))
        await chosen(scope, receive, send)

    return guarded


def _with_token(app: ASGIApp, token: str) -> ASGIApp:
    text = "send `Authorization: Bearer <token>`, with the token that `serve` printed first."

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        offers = [credential.strip()] if scheme.lower() == "bearer" else []
        if scope["path"] in (_SOCKET, _NOTICES):  # Browsers cannot give these two a header.
            offers.append(request.query_params.get("token", ""))
        chosen = app
        if not any(hmac.compare_digest(offer.encode(), token.encode()) for offer in offers):
            chosen = _refusal(ErrorInfo("unauthorized", text), {"WWW-Authenticate": "Bearer"})
        await chosen(scope, receive, send)

    return guarded


def _json(body: bytes, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(body, status, headers, media_type="application/json")


def _refusal(
    error: ErrorInfo, headers: Mapping[str, str] | None = None, status: int | None = None
) -> Response:
    return _json(encode({"error": error}), status or STATUS[error.kind], headers)


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        error = InvalidError("the body was cut short.")
    if not isinstance(error, HTTPException):
        return _refusal(error_info(error))
    kind = "not_found" if error.status_code == STATUS["not_found"] else "invalid"
    text = f"there is no {request.method} {quoted(request.scope['path'])}. {_ROUTES}"
    return _refusal(ErrorInfo(kind, text), error.headers, error.status_code)


async def _no_socket(socket: WebSocket) -> None:
    text = f"the WebSocket is at {_SOCKET}."
    await socket.send_denial_response(_refusal(ErrorInfo("not_found", text)))


@cache
def _description() -> bytes:
    return encode(openapi())


async def _body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > limits.MESSAGE_BYTES:
        raise too_long()
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.MESSAGE_BYTES:
            raise too_long()
    return bytes(body)


async def _stream_notices(
    world: World, kinds: frozenset[str], stop: trio.Event, *asgi: Any
) -> None:
    """Subscribes before the headers go out, so a client that has them misses nothing."""
    outbox = ClientQueue(engine_of(world), lambda notice: b"data: %b\n\n" % encode(notice))

    async def end_on_stop() -> None:
        await stop.wait()
        outbox.close()

    outbox.subscribe(kinds)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(end_on_stop)
            headers = {"Cache-Control": "no-store"}
            await StreamingResponse(_Joined(outbox), 200, headers, "text/event-stream")(*asgi)
            nursery.cancel_scope.cancel()
    finally:
        outbox.close()


class _Joined(AsyncIterator[bytes]):
    """Not a generator, which Starlette would leave unfinished when the client goes."""

    def __init__(self, outbox: ClientQueue) -> None:
        self._outbox = outbox

    async def __anext__(self) -> bytes:
        return b"".join(await anext(self._outbox))


async def _converse(world: World, socket: WebSocket, stop: trio.Event) -> None:
    """Frames of either type are read. Text frames are sent."""
    conversation = Conversation(world)

    async def listen() -> None:
        while (frame := await socket.receive())["type"] == "websocket.receive":
            if not stop.is_set():
                await conversation.receive(frame.get("bytes") or (frame.get("text") or "").encode())
        nursery.cancel_scope.cancel()

    async def finish_on_stop() -> None:
        await stop.wait()
        await conversation.finish()

    await socket.accept()
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            nursery.start_soon(finish_on_stop)
            with suppress(WebSocketDisconnect):
                async for messages in conversation.outbox:
                    for message in messages:
                        await socket.send_text(message.decode())
                await socket.close(_GOING_AWAY)
            nursery.cancel_scope.cancel()
    finally:
        conversation.outbox.close()
