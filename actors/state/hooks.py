"""The user's hooks, and what goes wrong in them."""

import asyncio
import enum
import inspect
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final, TypeVar, overload

from attrs import frozen

from ..values.errors import HookFailedError, InvalidError, quoted
from ..values.fields import Accessibility, Attitude, Unit

F = TypeVar("F", bound=Callable[..., Any])
_PACKAGE = Path(quoted.__code__.co_filename).parents[2]
"""As tracebacks give it, which in a frozen program is not as `__file__` does."""
_OURS = tuple(str(_PACKAGE / folder) for folder in ("actors", "runtime", "scenarios/loading"))
_MAY_WAIT = ("turn", "believe", "appraise", "on_phase", "on_close", "embed")
BUILT_IN_RANKERS = ("terms", "bm25")


class Forget(enum.Enum):
    FORGET = "FORGET"

    def __repr__(self) -> str:
        return "FORGET"


FORGET: Final = Forget.FORGET
"""What a curve hook returns for a holding or a memory that is now forgotten."""


@frozen(kw_only=True)
class Change:
    """What a curve hook returns to change more than a number. A memory takes only `salience`."""

    confidence: Unit | None = None
    salience: Unit | None = None
    accessibility: Accessibility | None = None
    attitude: Attitude | None = None
    pinned: bool | None = None


@frozen
class PhaseChange:
    """What `on_phase` is told. `trigger` is None after `set_phase`."""

    phase: str
    previous: str
    trigger: str | None
    tick: int


class Hooks:
    """A story's own code. Each method is a decorator that registers one hook."""

    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., Any]] = {}
        self._model = ""

    def forgetting_curve(self, function: F) -> F:
        """`(holding, now)` gives a confidence, a `Change`, `FORGET`, or None for no change."""
        return self._add("forgetting_curve", function, 2)

    def memory_curve(self, function: F) -> F:
        """`(memory, now)` gives a salience, `FORGET`, or None for no change."""
        return self._add("memory_curve", function, 2)

    def turn(self, function: F) -> F:
        """`(me)` queues what a persona or a secondary does this tick. It may be async."""
        return self._add("turn", function, 1)

    def believe(self, function: F) -> F:
        """`(me, telling)` gives the confidence to take a telling at, or None for the default."""
        return self._add("believe", function, 2)

    def appraise(self, function: F) -> F:
        """`(me, event)` gives the shift in emotion as `{v, a, d}`, or None for the default."""
        return self._add("appraise", function, 2)

    def on_phase(self, function: F) -> F:
        """`(change, world)` runs when the phase is set. Its writes join the transaction."""
        return self._add("on_phase", function, 2)

    def on_close(self, function: F) -> F:
        """`()` runs as the world closes, to let go of what the other hooks use. It may be async."""
        return self._add("on_close", function, 0)

    def condition(self, name: str) -> Callable[[F], F]:
        """`(world)` says whether the condition `{type: hook, name: …}` is true."""
        return self._named("condition", name, 1)

    def ranker(self, name: str) -> Callable[[F], F]:
        """`(query, memories)` gives a score for each memory, or None for one to leave out."""
        if name in BUILT_IN_RANKERS:
            raise InvalidError(f"the ranker {quoted(name)} is built in. Choose another name.")
        return self._named("ranker", name, 2)

    @overload
    def embed(self, model: str, /) -> Callable[[F], F]: ...
    @overload
    def embed(self, function: F, /) -> F: ...
    def embed(self, given: Any, /) -> Any:
        """`(texts)` gives a vector for each. It may be async.

        Vectors are kept under the name in `@hooks.embed("model")`, or else the function's own.
        """

        def add(function: F) -> F:
            self._add("embed", function, 1)
            self._model = given if isinstance(given, str) else getattr(given, "__name__", "")
            return function

        return add if isinstance(given, str) else add(given)

    def _named(self, kind: str, name: str, arguments: int) -> Callable[[F], F]:
        if not isinstance(name, str):
            raise InvalidError(f'a {kind} hook needs a name: write @hooks.{kind}("its-name").')
        return lambda function: self._add(f"{kind} {name}", function, arguments)

    def _add(self, key: str, function: F, arguments: int) -> F:
        if key in self._functions:
            raise InvalidError(f"there is already a {key} hook. Call one from the other.")
        if inspect.iscoroutinefunction(function) and key not in _MAY_WAIT:
            raise InvalidError(f"the {key} hook cannot be async. Only {', '.join(_MAY_WAIT)} can.")
        try:
            inspect.signature(function).bind(*[None] * arguments)
        except TypeError:
            raise InvalidError(f"the {key} hook must take {arguments} argument(s).") from None
        self._functions[key] = function
        return function


def hook_of(hooks: Hooks, key: str) -> Callable[..., Any] | None:
    return hooks._functions.get(key)


def rewrapped(hooks: Hooks, wrap: Callable[[str, Callable[..., Any]], Callable[..., Any]]) -> Hooks:
    """A copy, with each that may be async put through `wrap`."""
    copy = Hooks()
    copy._model = hooks._model
    copy._functions = {
        key: wrap(key, it) if key in _MAY_WAIT else it for key, it in hooks._functions.items()
    }
    return copy


def embedding_model(hooks: Hooks) -> str:
    return hooks._model or "embed"


def functions_of(hooks: Hooks) -> list[Callable[..., Any]]:
    return list(hooks._functions.values())


def hook_names(hooks: Hooks, kind: str) -> list[str]:
    return [key.partition(" ")[2] for key in hooks._functions if key.startswith(f"{kind} ")]


HOOK_FAULTS = (Exception, SystemExit, GeneratorExit, asyncio.CancelledError)
"""What a hook may raise without ending the program."""


def hook_failed(
    hooks: Hooks, key: str, character: str | None, tick: int, fault: BaseException | str
) -> HookFailedError:
    """Names the hook, the character and the tick, with the user's part of the traceback."""
    function = hook_of(hooks, key)
    whose = f" for {character}" if character else ""
    text = (
        f"the {key} hook ({getattr(function, '__name__', function)}) failed{whose} at tick {tick}"
    )
    if isinstance(fault, str):
        return HookFailedError(f"{text}: {fault}")
    error = HookFailedError(f"{text}: {users_traceback(fault)}")
    error.__cause__ = fault
    return error


def users_traceback(fault: BaseException) -> str:
    while isinstance(fault, BaseExceptionGroup):
        fault = fault.exceptions[0]
    frames = [
        frame
        for frame in traceback.extract_tb(fault.__traceback__)
        if not frame.filename.startswith(_OURS)
    ]
    lines = [*traceback.format_exception_only(fault), *traceback.format_list(frames[-20:])]
    if isinstance(fault, ModuleNotFoundError) and getattr(sys, "frozen", False):
        lines.append(f"Add `import {fault.name}` to the script that you freeze, and build again.")
    return "".join(lines).rstrip().encode(errors="backslashreplace").decode()


def checked_hooks(given: object) -> Hooks | None:
    if given is None or isinstance(given, Hooks):
        return given
    raise InvalidError("hooks takes an evenfall.Hooks.")
