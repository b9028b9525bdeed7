"""aiosqlite needs asyncio, so it runs on a private loop, one hop from trio."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import trio
from trio.lowlevel import Abort

T = TypeVar("T")


class AsyncioBridge:
    def __init__(self) -> None:
        # Windows's default loop would take the signal wake-up from trio, and with it Ctrl-C.
        self._loop = asyncio.SelectorEventLoop()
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
