"""Calling the user's hooks that may be async."""

import inspect
import logging
import re
from collections.abc import Awaitable
from concurrent.futures import Future
from functools import partial
from typing import Any

import trio

from .definition.scenario import Scenario
from .mailbox import Start
from .state.hooks import HOOK_FAULTS, hook_failed, hook_of, users_traceback

_log = logging.getLogger("evenfall")


class HookCaller:
    """An async hook gets a task of its own, so one that ignores cancellation can be left behind."""

    def __init__(self, scenario: Scenario, start: Start) -> None:
        self._scenario, self._start = scenario, start
        self._waiting: set[trio.Event] = set()
        self._unwanted: trio.CancelScope | None = None

    def begin_write(self) -> None:
        """Hooks that an earlier write left behind are no concern of this one's."""
        self._waiting, self._unwanted = set(), None

    def cancel_on_waiting(self, scope: trio.CancelScope | None) -> None:
        """Cancel the write under way if it is waiting for a hook, or as soon as it has to."""
        self._unwanted = scope
        if scope and self._waiting:
            scope.cancel()

    async def call(self, key: str, character: str | None, tick: int, *args: Any) -> Any:
        scenario = self._scenario
        hook, failed = (
            hook_of(scenario.code, key),
            partial(hook_failed, scenario.code, key, character, tick),
        )
        assert hook
        try:
            answer = hook(*args)
        except HOOK_FAULTS as fault:
            raise failed(_with_advice(fault)) from fault
        if not inspect.isawaitable(answer):
            return answer
        outcome = await self._wait_for(answer, f"{key} hook")
        if not outcome.done():
            raise failed(
                f"it took longer than hook_timeout, which is {scenario.hook_timeout:g} seconds."
            )
        if error := outcome.exception():
            raise failed(_with_advice(error)) from error
        return outcome.result()

    @trio.lowlevel.disable_ki_protection
    async def close(self) -> None:
        """Run the `on_close` hook. All is saved by then, so a failure is only logged."""
        scenario = self._scenario
        if hook := hook_of(scenario.code, "on_close"):
            try:
                with trio.fail_after(scenario.hook_timeout) as limit:
                    limit.shield = True
                    if inspect.isawaitable(answer := hook()):
                        await answer
            except trio.TooSlowError:
                _log.error("The on_close hook took longer than hook_timeout.")
            except HOOK_FAULTS as fault:
                _log.error("The on_close hook failed: %s", users_traceback(_with_advice(fault)))

    @trio.lowlevel.enable_ki_protection
    async def _wait_for(self, answer: Awaitable[Any], name: str) -> Future[Any]:
        outcome, ended = Future[Any](), trio.Event()
        limit = trio.move_on_at(trio.current_time() + self._scenario.hook_timeout)

        async def run() -> None:
            try:
                with limit:
                    value = await answer
            except (*HOOK_FAULTS, BaseExceptionGroup) as fault:
                if BaseExceptionGroup("", [fault]).subgroup((trio.Cancelled, KeyboardInterrupt)):
                    raise
                outcome.set_exception(fault)
            else:
                if not limit.cancel_called:
                    outcome.set_result(value)
            ended.set()

        self._start(run, name)
        self._waiting.add(ended)
        try:
            self.cancel_on_waiting(self._unwanted)
            with trio.move_on_at(limit.deadline):
                await ended.wait()
        finally:
            self._waiting.discard(ended)
            if not ended.is_set():
                limit.cancel()
        return outcome


def _with_advice(fault: BaseException) -> BaseException:
    if isinstance(fault, RuntimeError | TypeError) and re.search("event loop|asyncio", str(fault)):
        fault.add_note(
            "Async hooks run under trio: use trio.sleep, httpx or another anyio client. Or "
            "pass `loop` to `start`."
        )
    return fault
