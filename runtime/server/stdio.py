"""JSON-RPC over standard input and output, a message a line.

Pipes are read and written on threads, which is the one way that works on every system. A thread
that is stuck on a pipe is abandoned, so it uses bare descriptors: at exit Python would wait for
the lock of a buffered file.
"""

import codecs
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing

import trio

from ...actors.values import limits
from ..world import World
from .client_queue import Changes
from .jsonrpc import Conversation
from .skim import Skim
from .wire import GRACE_S

PATIENCE_S = 5.0
"""After the end of its input, a client that takes nothing for this long is given up."""
_LOOK_S = 1.0
_READ_BYTES = 2**16
_WRITE_BYTES = 2**14


async def read_some(source: int) -> bytes:
    """Nothing, at the end of the input."""
    try:
        return await trio.to_thread.run_sync(os.read, source, _READ_BYTES, abandon_on_cancel=True)
    except OSError:
        return b""


class _Input:
    """Reads somewhat ahead, so as to see the end also while the lines before it have to wait."""

    def __init__(self, source: int) -> None:
        self._source = source
        self._unread = bytearray()
        self._changes, self._reading = Changes(), trio.CancelScope()
        self.ended = trio.Event()

    async def read(self) -> None:
        with self._reading:
            while chunk := await read_some(self._source):
                self._unread += chunk
                self._changes.announce()
                await self._changes.until(lambda: len(self._unread) < limits.MESSAGE_BYTES)
            self._unread += b"\n"
        self.ended.set()
        self._changes.announce()

    def stop(self) -> None:
        self._reading.cancel()

    async def lines(self) -> AsyncGenerator[bytes | Skim, None]:
        """Of a line that is too long, only its ids are kept."""
        line = bytearray()
        skim: Skim | None = None
        while True:
            await self._changes.until(lambda: self._unread or self.ended.is_set())
            if not self._unread:
                return
            *whole, rest = self._unread[:_READ_BYTES].split(b"\n")
            del self._unread[:_READ_BYTES]
            self._changes.announce()
            for last_part in whole:
                message, line = bytes(line + last_part).removesuffix(b"\r"), bytearray()
                if skim:
                    await skim.read(message)
                    yield skim
                    skim = None
                elif message.removeprefix(codecs.BOM_UTF8).strip():
                    yield message
            line += rest
            if skim or len(line) > limits.MESSAGE_BYTES + len(b"\r"):
                skim = skim or Skim()
                await skim.read(bytes(line))
                line.clear()


class _Output:
    def __init__(self, sink: int) -> None:
        self._sink, self.broken = sink, trio.Event()
        self.sent_bytes = 0
        self.turn = trio.Lock()

    async def write(self, data: bytes) -> None:
        """What cannot be delivered is dropped."""
        async with self.turn:
            try:
                await trio.to_thread.run_sync(self._write, data, abandon_on_cancel=True)
            except OSError:
                self.broken.set()

    def _write(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            count = os.write(self._sink, left[:_WRITE_BYTES])
            left = left[count:]
            self.sent_bytes += count


async def serve_stdio(world: World, source: int, sink: int, stop: trio.Event) -> None:
    """Serve until the input ends and all of it is answered, or for `GRACE_S` after `stop`."""
    conversation = Conversation(world)
    incoming, outgoing = _Input(source), _Output(sink)

    async def listen() -> None:
        async with aclosing(incoming.lines()) as lines:
            async for line in lines:
                await conversation.receive(line)
        await conversation.finish()

    async def watch_the_client() -> None:
        """Once its input has ended, a client may be waiting for its answers, or stuck, or dead."""
        await incoming.ended.wait()
        stalled_s = 0.0
        while stalled_s < PATIENCE_S:
            before = outgoing.sent_bytes
            await trio.sleep(_LOOK_S)
            is_stalled = outgoing.turn.locked() and outgoing.sent_bytes == before
            stalled_s = stalled_s + _LOOK_S if is_stalled else 0.0
            if conversation.replies_due and not outgoing.turn.locked():
                # Only writing shows that a pipe has no reader. JSON allows a leading space.
                nursery.start_soon(outgoing.write, b" ")
        nursery.cancel_scope.cancel()

    async def wind_down() -> None:
        await stop.wait()
        incoming.stop()
        await end_after(stop)

    async def end_after(event: trio.Event) -> None:
        await event.wait()
        await trio.sleep(GRACE_S)
        nursery.cancel_scope.cancel()

    try:
        async with trio.open_nursery() as nursery:
            for task in (incoming.read, listen, watch_the_client, wind_down):
                nursery.start_soon(task)
            # A game that has gone may have left its last writes in the pipe, so reading goes on.
            nursery.start_soon(end_after, outgoing.broken)
            async for messages in conversation.outbox:
                await outgoing.write(b"\n".join([*messages, b""]))
            nursery.cancel_scope.cancel()
    finally:
        conversation.outbox.close()
