"""What `World` and every host drive: a running world, behind calls that never wait."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import trio

from ..actors.clock import Clock, Ticket
from ..actors.mailbox import WITHIN, closed
from ..actors.operations.base import Call, Done
from ..actors.operations.table import Writes
from ..actors.registry import Registry
from ..actors.state.world_state import Bookmark
from ..actors.storage.moments import Present
from ..actors.values.errors import InvalidError
from .auto_advance import AutoAdvance, checked_rate
from .fork_live import fork_file

Answer = Callable[[Any, BaseException | None], None]
"""Takes a result or an error, once. It may be called in the clock's task, so it never blocks."""


class Engine:
    def __init__(self, registry: Registry, clock: Clock) -> None:
        self._registry, self._clock, self._auto_advance = registry, clock, AutoAdvance(clock)
        self._is_closed = False
        self.forks: Path | None = None
        """The folder in which the wire may write forks."""
        self.subscribe, self.unsubscribe = clock.subscribe, clock.subscribers.remove
        registry.start(self._auto_advance.run, "auto advance")

    def refuse_hooks(self) -> None:
        if WITHIN.get() is self._registry:
            raise InvalidError(
                "a hook cannot call the World that is running it. "
                "Use the `me` or `world` that it is given."
            )

    def present(self) -> Present:
        """The last saved state. Any thread may ask."""
        self.refuse_hooks()
        if self._is_closed:
            raise closed()
        return self._clock.present

    def last_saved(self) -> Present:
        """The same, for a subscriber: it is told of a commit also while the world closes."""
        return self._clock.present

    def submit(self, call: Call, answer: Answer) -> Ticket:
        """Queue a write. Writes are made in the order of these calls."""
        self.present()
        ticket = Ticket(call, lambda done: answer(done.result, done.error))
        self._clock.submit(ticket)
        return ticket

    def fork(self, target: Path, at: object, history: bool, answer: Answer) -> None:
        """With the writes that are queued."""
        source = self.present().reader

        def begin(now: Any, refusal: BaseException | None) -> None:
            async def copy() -> None:
                try:
                    mark = Bookmark.read(now.bookmark)
                    await trio.to_thread.run_sync(fork_file, source, mark, target, at, history)
                except Exception as error:
                    answer(None, error)
                else:
                    answer(Done(), None)

            answer(None, refusal) if refusal else self._registry.start(copy, "fork")

        self.submit(Call(Writes.bookmark, Writes.bookmark.parse({})), begin)

    def run_clock(self, rate: object) -> None:
        self.present()
        self._auto_advance.start(checked_rate(rate))

    def pause_clock(self, paused: Callable[[], None]) -> None:
        self.present()
        self._auto_advance.pause(paused)

    def close(self) -> None:
        """Take no more calls."""
        self._is_closed = True
