"""Actors: a task, a mailbox, and the asking of one or many."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from types import CoroutineType
from typing import Any, Generic, TypeVar

import trio
from trio.lowlevel import Abort, Task, current_task, reschedule, wait_task_rescheduled

from .values.errors import StorageError

T = TypeVar("T")
Pace = Callable[[], None]
"""Called before each piece of work. A host may block in it, to keep the GIL free for a while."""

WITHIN: ContextVar[object] = ContextVar("evenfall", default=None)
"""The world whose actor is running, by which a hook that calls back into it is caught."""
_WAVE = 32
"""How many actors are woken before other tasks get a turn."""


def closed() -> StorageError:
    return StorageError("the world is closed.")


class Parking:
    """Where one task waits. It is cheaper than an event or a channel."""

    __slots__ = ("_on_cancel", "_task")

    def __init__(self) -> None:
        self._task: Task | None = None
        self._on_cancel = self._abort  # Bound once, since each wait would keep a new one alive.

    def park(self) -> Awaitable[object]:
        self._task = current_task()
        return wait_task_rescheduled(self._on_cancel)

    def _abort(self, _: object) -> Abort:
        self._task = None
        return Abort.SUCCEEDED

    @trio.lowlevel.enable_ki_protection
    def wake(self) -> None:
        if self._task:
            task, self._task = self._task, None
            reschedule(task)


class Mailbox(Parking, Generic[T]):
    __slots__ = ("is_closed", "letters")

    def __init__(self) -> None:
        super().__init__()
        self.letters: deque[T] = deque()
        self.is_closed = False

    def put(self, letter: T) -> None:
        if self.is_closed:
            raise closed()
        self.letters.append(letter)
        self.wake()


class _Round(Parking):
    """The answers to some jobs. Of their failures the first in order counts, whenever it came."""

    __slots__ = ("answers", "cutoff", "failure", "outstanding", "scopes")

    def __init__(self, count: int) -> None:
        super().__init__()
        self.answers: list[Any] = [None] * count
        self.outstanding = 0
        self.failure: BaseException | None = None
        self.cutoff = count
        self.scopes: dict[int, trio.CancelScope] = {}

    def give_up_from(self, index: int) -> None:
        self.cutoff = min(self.cutoff, index)
        for other, scope in self.scopes.items():
            if other >= index:
                scope.cancel()

    def fail(self, index: int, failure: BaseException) -> None:
        if index < self.cutoff:
            self.failure = failure
            self.give_up_from(index)

    def answered(self) -> None:
        self.outstanding -= 1
        if not self.outstanding:
            self.wake()


class Actor:
    """Takes its jobs one at a time, in its own task. A job may return a coroutine to be awaited."""

    __slots__ = ("_mailbox", "_pace")

    def __init__(self, pace: Pace) -> None:
        self._mailbox = Mailbox[tuple[_Round, int, Callable[..., Any], tuple[Any, ...]]]()
        self._pace = pace

    async def run(self) -> None:
        mailbox, letters = self._mailbox, self._mailbox.letters
        try:
            while True:
                if not letters:
                    await mailbox.park()
                asked, index, job, args = letters[0]
                if index < asked.cutoff:
                    self._pace()
                    try:
                        answer = job(self, *args)
                        if type(answer) is CoroutineType:
                            with asked.scopes.setdefault(index, trio.CancelScope()):
                                answer = await answer
                        asked.answers[index] = answer
                    except Exception as failure:
                        asked.fail(index, failure)
                letters.popleft()
                asked.answered()
                asked = job = args = answer = None  # type: ignore[assignment]
        finally:
            mailbox.is_closed = True
            for asked, index, _, _ in letters:
                asked.fail(index, closed())
                asked.answered()

    async def ask(self, job: Callable[..., Any], *args: Any) -> Any:
        return (await ask_all([self], lambda _: job(*args)))[0]


async def ask_all(actors: Sequence[Actor], job: Callable[..., Any], *args: Any) -> list[Any]:
    """Each actor's answer to `job(actor, *args)`, in order. A cancelled asker cancels the jobs."""
    asked = _Round(len(actors))
    try:
        for index, actor in enumerate(actors):
            if index and not index % _WAVE:
                await trio.lowlevel.checkpoint()
            if asked.failure:
                break
            actor._mailbox.put((asked, index, job, args))
            asked.outstanding += 1
        if asked.outstanding:
            await asked.park()
    except BaseException:
        asked.give_up_from(0)
        raise
    if asked.failure:
        raise asked.failure
    return asked.answers
