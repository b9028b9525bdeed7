"""The game's side of a world that runs elsewhere: futures, notices, and the way it ends."""

import atexit
import contextlib
import itertools
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from ...actors.mailbox import closed
from ...actors.storage.moments import Moment
from ...actors.tick.backlog import Backlog
from ...actors.tick.notices import Notice
from ...actors.values.errors import StaleError, StorageError
from ...actors.values.unsaveable import Unsaveable
from .dispatcher import Order
from .frame_gate import FrameGate

T = TypeVar("T")
GRACE_S = 3.0
"""How long each step of a hurried close may take."""
_log = logging.getLogger("evenfall")


class Pending(Future[T], Unsaveable):
    """Cannot be cancelled, may be waited for within a frame, and runs no callback in the world."""

    def __init__(self, host: "Host") -> None:
        super().__init__()
        self._host, self._was_seen = host, False
        self.set_running_or_notify_cancel()

    def result(self, timeout: float | None = None) -> T:
        self.exception(timeout)
        return super().result()

    def exception(self, timeout: float | None = None) -> BaseException | None:
        with contextlib.nullcontext() if self.done() else self._host.waiting():
            error = super().exception(timeout)
        self._was_seen = True
        return error

    def add_done_callback(self, fn: Callable[[Future[T]], object]) -> None:
        caller, later = threading.get_ident(), self._host.later
        super().add_done_callback(
            lambda it: fn(it) if threading.get_ident() == caller else later(partial(fn, it))
        )

    def __del__(self) -> None:
        # Games seldom look at a write's future, and a misspelt name must not pass in silence.
        # A stale write is only what a rewind is for.
        error = None if self._was_seen or not self.done() else self.exception()
        if error and not isinstance(error, StaleError):
            _log.error("A write failed, and nothing looked at its future: %s", error)


class Host:
    """Subclasses run the world. The courier, a thread, runs callbacks and then closes the world.

    Any thread may begin the closing, even from within the collector, so that takes no lock.
    """

    def __init__(self) -> None:
        self.gate = FrameGate()
        self._pending: dict[int, Pending[Any]] = {}
        self._numbers = itertools.count()
        self._backlog, self._backlog_lock = Backlog(), threading.Lock()
        self._errands = SimpleQueue[Callable[[], object] | None]()
        self._courier = threading.Thread(target=self._serve, name="evenfall-courier", daemon=True)
        self._opened = Future[None]()
        self._is_closing = self._has_ended = False
        self._failure: BaseException | None = None
        self._blocking: Callable[[], AbstractContextManager[None]] = contextlib.nullcontext
        """Entered whenever a thread of the game waits for the world."""

    def _launch(self) -> None:
        """Begin to open the world. Later, settle `_opened`, and at the last call `_ended`."""
        raise NotImplementedError

    def _post(self, number: int, order: Order) -> None:
        """Hand an order to the dispatcher without waiting. Its outcome goes to `_answer`."""
        raise NotImplementedError

    def _moment(self) -> Moment:
        raise NotImplementedError

    def _halt(self) -> None:
        """Tell the world to drop what it has not saved, and to close. It may be told twice."""
        raise NotImplementedError

    def _join(self) -> None:
        raise NotImplementedError

    def _kill(self) -> None:
        """The last resort, for a world that is stuck in a hook."""

    def refuse_hooks(self) -> None:
        """Raise an error if the caller is one of this world's hooks."""

    def open(self) -> None:
        self._launch()
        self._courier.start()
        try:
            with self._blocking():
                self._opened.result()
        except BaseException:
            self.hurry()
            raise
        # Registered last and so run first, while the world's temporary folder still exists.
        atexit.register(self.hurry)

    def present(self) -> Moment:
        if self._has_ended:
            raise self._why_not()
        return self._moment()

    def submit(self, order: Order) -> Future[Any]:
        self.refuse_hooks()
        number, future = next(self._numbers), Pending[Any](self)
        try:
            # Listed before the check, so that whoever ends the world either sees it or is seen.
            self._pending[number] = future
            if self._is_closing or self._has_ended:
                raise self._why_not()
            self._post(number, order)
        except BaseException:
            self._pending.pop(number, None)
            self._errands.put(None)
            raise
        return future

    def poll(self) -> list[Notice]:
        self.refuse_hooks()
        with self._backlog_lock:
            notices = self._backlog.drain()
        if self._failure and not notices:
            raise self._why_not()
        return notices

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        self.refuse_hooks()
        with self.gate.lifted(), self._blocking():
            yield

    def later(self, errand: Callable[[], object]) -> None:
        self._errands.put(errand)

    def begin_closing(self) -> None:
        self._is_closing = True
        self._errands.put(None)

    def close(self) -> None:
        self.refuse_hooks()
        had_ended = self._has_ended
        self.gate.remove()
        with self._blocking():
            self.begin_closing()
            if threading.current_thread() is not self._courier:
                self._courier.join()
        if self._failure and not had_ended:
            raise self._why_not()

    def hurry(self) -> None:
        """Close, but wait only so long for the queued writes, and for the world."""
        self.gate.remove()
        for step in (self.begin_closing, self._halt, self._kill):
            if self._courier.is_alive():
                step()
                self._courier.join(GRACE_S)

    def _serve(self) -> None:
        errands = self._errands
        while not (self._is_closing and not self._pending and errands.empty()):
            try:
                if errand := errands.get():
                    errand()
            except BaseException:
                _log.exception("A future's callback failed.")
            errand = None
        self._halt()
        self._join()
        atexit.unregister(self.hurry)

    def _notify(self, notices: Iterable[Notice]) -> None:
        # One at a time: making the next may wait at the gate, for a frame that is polling.
        for notice in notices:
            with self._backlog_lock:
                self._backlog.add((notice,))

    def _answer(self, number: int, result: Any, error: BaseException | None) -> None:
        if future := self._pending.get(number):
            if error:
                future.set_exception(error)
            else:
                future.set_result(result)
            self._pending.pop(number, None)
        if self._is_closing:
            self._errands.put(None)

    def _ended(self, failure: BaseException | None) -> None:
        self._failure, self._has_ended = failure, True
        if not self._opened.done():
            self._opened.set_exception(failure or closed())
        elif failure:
            _log.error("%s", self._why_not())
        for number in list(self._pending):
            self._answer(number, None, self._why_not())
        self.begin_closing()

    def _why_not(self) -> StorageError:
        if self._failure is None:
            return closed()
        cause = self._failure if isinstance(self._failure, StorageError) else repr(self._failure)
        error = StorageError(f"the world has stopped: {cause}")
        error.__cause__ = self._failure
        return error
