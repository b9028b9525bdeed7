"""Running async hooks on the game's own asyncio loop."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any

import trio

from ...actors.values.errors import InvalidError

_PATIENCE_S = 1.0
_STUCK = (
    "the loop that it runs on is itself waiting for the world. On that loop, wait with "
    "`await asyncio.wrap_future(future)`, and call `start` and `close` with `asyncio.to_thread`."
)


class GameLoop:
    def __init__(self, loop: object) -> None:
        if not isinstance(loop, asyncio.AbstractEventLoop):
            raise InvalidError(
                "loop takes an asyncio event loop, as from asyncio.get_running_loop()."
            )
        self._loop = loop
        self._wait: object | None = None
        """Set, and new each time, while the loop's own thread is blocked on the world."""

    @contextmanager
    def waiting(self) -> Iterator[None]:
        is_own = False
        with suppress(RuntimeError):
            is_own = asyncio.get_running_loop() is self._loop
        self._wait = object() if is_own else self._wait
        try:
            yield
        finally:
            self._wait = None if is_own else self._wait

    def wrap(self, key: str, hook: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(hook)
        def plain(*args: Any) -> Any:
            return self._run(key, it) if inspect.isawaitable(it := hook(*args)) else it

        @wraps(hook)
        async def awaited(*args: Any) -> Any:
            return await self._run(key, hook(*args))

        return awaited if inspect.iscoroutinefunction(hook) else plain

    async def _run(self, key: str, answer: Awaitable[Any]) -> Any:
        token, ended = trio.lowlevel.current_trio_token(), trio.Event()

        async def run() -> Any:
            return await answer

        def wake(_: object) -> None:
            with suppress(trio.RunFinishedError):
                token.run_sync_soon(ended.set)

        future = asyncio.run_coroutine_threadsafe(run(), self._loop)
        if key == "on_close" and self._wait:
            return None  # It runs once `close` has given the loop back.
        future.add_done_callback(wake)
        try:
            while not ended.is_set():
                wait = self._wait
                with trio.move_on_after(_PATIENCE_S):
                    await ended.wait()
                if wait and wait is self._wait and not ended.is_set():
                    raise RuntimeError(_STUCK)
            return future.result()
        finally:
            future.cancel()
