"""What one client has yet to be sent. Filling it never blocks, so no client holds up the world."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import trio

from ...actors.tick.backlog import Backlog
from ...actors.tick.notices import Notice, on_the_wire
from ...actors.timeline import Subscriber
from ..engine import Engine

_HELPING_BYTES = 2**16


class Changes:
    """Lets tasks wait for a condition on state that plain functions change."""

    def __init__(self) -> None:
        self._waiting = trio.lowlevel.ParkingLot()

    def announce(self) -> None:
        self._waiting.unpark_all()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._waiting.park()


class ClientQueue:
    """Replies and notices in the order they arose, for `async for`, a few at a time.

    Notices are dropped once too many wait. Replies never are: their maker watches `reply_bytes`.
    """

    def __init__(self, engine: Engine, worded: Callable[[dict[str, Any]], bytes]) -> None:
        self._engine, self._worded = engine, worded
        self._subscriber: Subscriber | None = None
        self._backlog = Backlog()
        self._notices_in = self._notices_out = 0
        self._replies: deque[tuple[int, bytes]] = deque()
        """Each with the count of the notices that came before it."""
        self._is_closed = False
        self.reply_bytes = 0
        self.changes = Changes()

    def subscribe(self, kinds: frozenset[str]) -> None:
        self._unsubscribe()
        if not self._is_closed:
            self._subscriber = Subscriber(kinds, self._notify)
            self._engine.subscribe(self._subscriber)

    def put(self, reply: bytes) -> None:
        if not self._is_closed:
            self._replies.append((self._notices_in, reply))
            self.reply_bytes += len(reply)
            self.changes.announce()

    def close(self) -> None:
        """Take no more. What is here can still be sent."""
        self._unsubscribe()
        self._is_closed = True
        self.changes.announce()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> list[bytes]:
        await self.changes.until(lambda: self._replies or self._backlog or self._is_closed)
        messages, size = [], 0
        while size < _HELPING_BYTES and (self._replies or self._backlog):
            messages.append(self._next())
            size += len(messages[-1])
        if not messages:
            raise StopAsyncIteration
        self.changes.announce()
        return messages

    def _next(self) -> bytes:
        if self._replies and (self._replies[0][0] <= self._notices_out or not self._backlog):
            reply = self._replies.popleft()[1]
            self.reply_bytes -= len(reply)
            return reply
        notice = self._backlog.pop()
        self._notices_out += notice.dropped or 1
        return self._worded(on_the_wire(notice))

    def _notify(self, notices: Iterable[Notice]) -> None:
        def counted() -> Iterator[Notice]:
            for notice in notices:
                self._notices_in += 1
                yield notice

        self._backlog.add(counted())
        self.changes.announce()

    def _unsubscribe(self) -> None:
        if self._subscriber:
            self._engine.unsubscribe(self._subscriber)
            self._subscriber = None
