"""The world's side of a host: it takes orders from other threads, and carries them out in turn."""

import contextlib
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import trio

from ...actors.definition.scenario import Scenario
from ...actors.mailbox import Pace
from ...actors.operations.base import Call
from ...actors.operations.table import Writes
from ...actors.state.world_state import Bookmark
from ...actors.tick.notices import NoticeKind
from ..engine import Answer, Engine
from ..fork_live import fork_file
from ..world import Synchronous
from .game_loop import GameLoop


class Launch(NamedTuple):
    """What `start` was asked for. `load` is called in the process that needs the hooks."""

    load: Callable[[], Scenario]
    db: Path | None
    synchronous: Synchronous
    kinds: frozenset[NoticeKind]
    loop: GameLoop | None = None


class SetRate(NamedTuple):
    """Run the clock, or with None pause it."""

    rate: float | None


class Fork(NamedTuple):
    target: Path
    at: int | str | None
    history: bool


Order = Call | SetRate | Fork
_BOOKMARK = Call(Writes.bookmark, Writes.bookmark.parse({}))


class Dispatcher:
    """Made under trio. Any thread may `post` and `halt`."""

    def __init__(self, engine: Engine, pace: Pace) -> None:
        self.engine, self._pace = engine, pace
        self.path = engine.present().reader.path
        self._token, self._halted = trio.lowlevel.current_trio_token(), trio.Event()
        self._last_fork: threading.Thread | None = None

    def post(self, order: Order, answer: Answer) -> None:
        self._soon(self._take, order, answer)

    def halt(self) -> None:
        self._soon(self._halted.set)

    async def run(self) -> None:
        try:
            await self._halted.wait()
        finally:
            self.engine.close()
            if self._last_fork:
                self._last_fork.join()

    def _soon(self, function: Callable[..., object], *args: Any) -> None:
        # Once the world has ended, its host answers whoever still waits.
        with contextlib.suppress(trio.RunFinishedError):
            self._token.run_sync_soon(function, *args)

    def _take(self, order: Order, answer: Answer) -> None:
        try:
            if isinstance(order, Call):
                self.engine.submit(order, answer)
            elif isinstance(order, Fork):
                self.engine.submit(_BOOKMARK, partial(self._start_fork, order, answer))
            elif order.rate is None:
                self.engine.pause_clock(lambda: answer(None, None))
            else:
                self.engine.run_clock(order.rate)
                answer(None, None)
        except Exception as error:
            answer(None, error)

    def _start_fork(
        self, order: Fork, answer: Answer, now: Any, refusal: BaseException | None
    ) -> None:
        """Not in one of trio's threads, since those outlive the world."""

        def copy(earlier: threading.Thread | None) -> None:
            if earlier:
                earlier.join()
            failure = None
            try:
                fork_file(
                    self.engine.last_saved().reader, Bookmark.read(now.bookmark), *order, self._pace
                )
            except Exception as error:
                failure = error
            self._soon(answer, None, failure)

        if refusal:
            answer(None, refusal)
            return
        thread = threading.Thread(None, copy, "evenfall-fork", [self._last_fork], daemon=True)
        thread.start()
        self._last_fork = thread
