"""Calling the user's hooks that may be async."""

import inspect
import re
from typing import Any

import trio

from .definition.scenario import Scenario
from .state.hooks import HOOK_FAULTS, hook_failed, hook_of


async def call_hook(
    scenario: Scenario, key: str, character: str | None, tick: int, *args: Any
) -> Any:
    hook = hook_of(scenario.code, key)
    assert hook
    try:
        answer = hook(*args)
        if not inspect.isawaitable(answer):
            return answer
        with trio.move_on_after(scenario.hook_timeout) as limit:
            answer = await answer
    except HOOK_FAULTS as fault:
        if isinstance(fault, RuntimeError | TypeError) and re.search(
            "event loop|asyncio", str(fault)
        ):
            fault.add_note(
                "Async hooks run under trio: use trio.sleep, httpx or another anyio client."
            )
        raise hook_failed(scenario.code, key, character, tick, fault) from fault
    if limit.cancel_called:
        late = f"it took longer than hook_timeout, which is {scenario.hook_timeout:g} seconds."
        raise hook_failed(scenario.code, key, character, tick, late)
    return answer
