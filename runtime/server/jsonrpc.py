"""JSON-RPC 2.0 for one client, whatever carries the messages."""

import time
from collections.abc import Callable
from typing import Any

import trio
from msgspec.json import encode

from ...actors.values import limits
from ...actors.values.errors import EvenfallError, InvalidError, TooLargeError
from ..engine import Answer, Engine
from ..world import World, engine_of, wanted_kinds
from .client_queue import ClientQueue
from .skim import Skim
from .wire import (
    ARRAY_REPLY_BYTES,
    METHODS,
    Method,
    SubscribeRequest,
    decoded,
    error_info,
    method_named,
    too_long,
)

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, WORLD_ERROR = -32700, -32600, -32601, -32000
_CODES = {"invalid": -32602, "internal": -32603}
_FORM = 'a request is {"jsonrpc": "2.0", "id": 1, "method": "status", "params": {}}.'

WAITING_WRITES = 1024
WAITING_BYTES = 2 * limits.MESSAGE_BYTES
"""A client with this much unanswered, or this much unread, is not listened to for a while."""
_TURN_S = 0.002


def _failure(request_id: object, error: BaseException, code: int | None = None) -> bytes:
    info = error_info(error)
    code = code or _CODES.get(info.kind, WORLD_ERROR)
    body = {"code": code, "message": info.message, "data": {"kind": info.kind}}
    return encode({"jsonrpc": "2.0", "id": request_id, "error": body})


def _array(replies: list[bytes]) -> bytes:
    return b"[%b]" % b",".join(replies)


def _notification(notice: dict[str, Any]) -> bytes:
    return encode({"jsonrpc": "2.0", "method": "notice", "params": notice})


class Conversation:
    """One task calls `receive`, and another sends what `outbox` gives.

    Writes keep the order in which they were received, and reads overtake them.
    """

    def __init__(self, world: World) -> None:
        self._engine = engine_of(world)
        self._methods = {**METHODS, "subscribe": Method(SubscribeRequest, dict, self._subscribe)}
        self._waiting = self._waiting_bytes = 0
        self._turn_ends = 0.0
        self.outbox = ClientQueue(self._engine, _notification)
        self.replies_due = 0

    async def receive(self, message: bytes | Skim) -> None:
        """Waits while the client is too far ahead of the world, or behind with its reading.

        A message that was too long to keep comes as its `Skim`.
        """
        await self.outbox.changes.until(
            lambda: max(self._waiting_bytes, self.outbox.reply_bytes) < WAITING_BYTES
        )
        await self._take_turn()
        if isinstance(message, Skim):
            await self._refuse(message, too_long())
            return
        try:
            data = decoded(message)
            if isinstance(data, list) and len(data) > limits.LIST_ITEMS:
                raise TooLargeError(f"a message may hold {limits.LIST_ITEMS:,} requests.")
        except EvenfallError as error:
            await (skim := Skim()).read(message)
            await self._refuse(skim, error)
            return
        is_array = isinstance(data, list) and bool(data)
        requests = data if is_array else [data]

        replies: list[bytes] = []
        left, reply_bytes, size = len(requests), 0, len(message)
        is_due = any(isinstance(it, dict) and "id" in it for it in requests)

        def reply(sent: bytes | None) -> None:
            nonlocal left, reply_bytes
            left -= 1
            self._waiting -= 1
            if sent:
                replies.append(sent)
                reply_bytes += len(sent)
            if not left:
                self._waiting_bytes -= size
                self.replies_due -= is_due
                if replies:
                    self.outbox.put(_array(replies) if is_array else replies[0])
            self.outbox.changes.announce()

        self._waiting_bytes += size
        self.replies_due += is_due
        for index, request in enumerate(requests):
            if index:
                await self._take_turn()
            self._waiting += 1
            self._handle(request, reply, is_past_limit=reply_bytes > ARRAY_REPLY_BYTES)

    async def finish(self) -> None:
        """Wait until everything received has been answered, and close the outbox."""
        await self.outbox.changes.until(lambda: not self._waiting)
        self.outbox.close()

    async def _refuse(self, skim: Skim, error: EvenfallError) -> None:
        """None of the message is carried out, and each id in it is told so."""
        code = PARSE_ERROR if error.kind == "invalid" else INVALID_REQUEST
        replies = []
        for request_id in skim.ids or (None,):
            await self._take_turn()
            replies.append(_failure(request_id, error, code))
        for reply in [_array(replies)] if skim.is_array and skim.ids else replies:
            self.outbox.put(reply)

    async def _take_turn(self) -> None:
        """A checkpoint costs more than most reads, but a flood must not starve others."""
        await self.outbox.changes.until(lambda: self._waiting < WAITING_WRITES)
        if time.perf_counter() > self._turn_ends:
            await trio.lowlevel.checkpoint()
            self._turn_ends = time.perf_counter() + _TURN_S

    def _handle(
        self, request: Any, reply: Callable[[bytes | None], None], *, is_past_limit: bool
    ) -> None:
        given = request if isinstance(request, dict) else {}
        request_id = given.get("id")
        if isinstance(request_id, bool | list | dict):
            request_id, given = None, {}
        if given.get("jsonrpc") != "2.0" or not isinstance(given.get("method"), str):
            reply(_failure(request_id, InvalidError(_FORM), INVALID_REQUEST))
            return
        wants_reply = "id" in given

        def answer(result: Any, error: BaseException | None, code: int | None = None) -> None:
            try:
                success = {"jsonrpc": "2.0", "id": request_id, "result": result}
                sent = _failure(request_id, error, code) if error else encode(success)
            except Exception as fault:  # Raised in the clock's task, it would end the world.
                sent = _failure(request_id, fault)
            reply(sent if wants_reply else None)

        try:
            method = method_named(given["method"], self._methods, self._engine)
        except EvenfallError as error:
            answer(None, error, NO_METHOD)
            return
        if is_past_limit:
            text = f"not carried out: the array's replies are past {ARRAY_REPLY_BYTES:,} bytes."
            answer(None, TooLargeError(f"{text} Split it."))
        else:
            method.call(self._engine, given.get("params"), answer)

    def _subscribe(self, _: Engine, request: SubscribeRequest, answer: Answer) -> None:
        kinds = wanted_kinds(request.kinds)
        self.outbox.subscribe(kinds)
        answer({"kinds": sorted(kinds)}, None)
