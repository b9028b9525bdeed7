"""aiosqlite needs asyncio, so it runs on a private loop, one hop from trio."""

import asyncio
import selectors
import threading
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import Any, TypeVar, TypeVarTuple

import trio
from trio.lowlevel import Abort

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class _Sleeper(selectors.DefaultSelector):
    """Sleeps until it is woken, and then looks at the loop's own socket only to empty it."""

    def __init__(self) -> None:
        super().__init__()
        self.woken = threading.Event()

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        self.woken.wait(timeout)
        self.woken.clear()
        return super().select(0)


class _Loop(asyncio.SelectorEventLoop):
    """Windows's default loop would take the signal wake-up from trio, and with it Ctrl-C.

    A plain selector loop is woken through a socket, and Wine loses some of those wake-ups.
    """

    def __init__(self) -> None:
        self._sleeper = _Sleeper()
        super().__init__(self._sleeper)

    def call_soon_threadsafe(
        self, callback: Callable[[*Ts], object], *args: *Ts, context: Context | None = None
    ) -> asyncio.Handle:
        handle = super().call_soon_threadsafe(callback, *args, context=context)
        self._sleeper.woken.set()
        return handle


class AsyncioBridge:
    def __init__(self) -> None:
        self._loop = _Loop()
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="evenfall-sqlite", daemon=True
        )
        self._thread.start()

    @trio.lowlevel.enable_ki_protection
    async def run(
        self, work: Coroutine[Any, Any, T], hurry: Callable[[], None] = lambda: None
    ) -> T:
        """Cannot be cancelled, since the caller must learn how the work ended. `hurry` is told."""

        def refuse(_: object) -> Abort:
            hurry()
            return Abort.FAILED

        task, token = trio.lowlevel.current_task(), trio.lowlevel.current_trio_token()
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        future.add_done_callback(lambda _: token.run_sync_soon(trio.lowlevel.reschedule, task))
        await trio.lowlevel.wait_task_rescheduled(refuse)
        return future.result()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
