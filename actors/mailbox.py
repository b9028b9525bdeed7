"""What actors are made of: mailboxes, and the wait for their answers."""

from collections import deque
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from typing import Any, Generic, TypeVar

import trio
from trio.lowlevel import Abort, Task, current_task, reschedule, wait_task_rescheduled

from .values.errors import StorageError

T = TypeVar("T")
Pace = Callable[[], None]
"""Called before each piece of work. A host may block in it, to keep the GIL free for a while."""

WITHIN: ContextVar[object] = ContextVar("evenfall", default=None)
"""The world whose actor is running, by which a hook that calls back into it is caught."""
Start = Callable[[Callable[[], Awaitable[None]], str], None]
"""Starts a task, with a name, in the world's nursery."""


def closed() -> StorageError:
    error = StorageError("the world is closed.")
    error.is_closed = True
    return error


class Parking:
    """Where one task waits. It is cheaper than an event or a channel."""

    __slots__ = ("_on_cancel", "_task")

    def __init__(self) -> None:
        self._task: Task | None = None
        self._on_cancel = self._abort  # Bound once, since each wait would keep a new one alive.

    @trio.lowlevel.enable_ki_protection
    async def park(self) -> None:
        self._task = current_task()
        await wait_task_rescheduled(self._on_cancel)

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


class Round(Parking):
    """The answers to some jobs. Of their failures the first in order counts, whenever it came."""

    __slots__ = ("answers", "cutoff", "failure", "outstanding", "scopes")

    def __init__(self, count: int) -> None:
        super().__init__()
        self.answers: list[Any] = [None] * count
        self.outstanding = 1
        """How many tasks are at work on it."""
        self.failure: BaseException | None = None
        self.cutoff = count
        """Jobs from this index on are no longer wanted."""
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

    async def finish(self, index: int, job: Callable[[], Awaitable[Any]]) -> None:
        """Wait for a job that may take time."""
        try:
            if index < self.cutoff:
                with self.scopes.setdefault(index, trio.CancelScope()):
                    self.answers[index] = await job()
        except Exception as failure:
            self.fail(index, failure)
        except BaseException:
            self.fail(index, closed())
            raise
        finally:
            self.leave()

    def leave(self) -> None:
        self.outstanding -= 1
        if not self.outstanding:
            self.wake()

    async def gathered(self) -> list[Any]:
        """An asker that is cancelled cancels the jobs."""
        try:
            await self.park()
        except BaseException:
            self.give_up_from(0)
            raise
        if self.failure:
            raise self.failure
        return self.answers


class Actor:
    """Takes its jobs one at a time, in a task that lasts as long as the world."""

    def __init__(self, pace: Pace) -> None:
        self._mailbox = Mailbox[tuple[Round, Callable[[], Awaitable[Any]]]]()
        self._pace = pace

    @trio.lowlevel.enable_ki_protection
    async def run(self) -> None:
        mailbox, letters = self._mailbox, self._mailbox.letters
        try:
            while True:
                if not letters:
                    await mailbox.park()
                self._pace()
                await letters[0][0].finish(0, letters.popleft()[1])
        finally:
            mailbox.is_closed = True
            for asked, _ in letters:
                asked.fail(0, closed())
                asked.leave()

    async def ask(self, job: Callable[..., Awaitable[T]], *args: Any) -> T:
        asked = Round(1)
        self._mailbox.put((asked, partial(job, *args)))
        answer: T = (await asked.gathered())[0]
        return answer
