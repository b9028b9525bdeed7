"""A running world: it starts and supervises the actors, and offers the table under trio."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, Literal, Self, cast

import trio

from ..actors.clock import Clock
from ..actors.definition.scenario import Scenario
from ..actors.mailbox import Pace
from ..actors.operations.base import Awaits, Call, ReadOperation, WriteOperation
from ..actors.operations.table import Reads, Writes
from ..actors.persistence import Persistence
from ..actors.registry import Registry
from ..actors.storage.scratch import scratch_folder
from ..actors.storage.writer import Durability
from ..actors.tick.backlog import Backlog
from ..actors.tick.notices import KINDS, AnyNotice, Notice, NoticeKind
from ..actors.timeline import Subscriber
from ..actors.values.convert import convert_field
from ..actors.values.errors import StaleError, StorageError
from .checked_path import PathLike, checked_path
from .engine import Engine
from .fork_live import fork_file

Synchronous = Literal["full", "normal"]


def wanted_kinds(kinds: object, key: str = "kinds") -> frozenset[NoticeKind]:
    return KINDS if kinds is None else frozenset(convert_field(key, kinds, Sequence[NoticeKind]))


class Subscription:
    """Notices in order, for `async for`. It ends when the world closes."""

    def __init__(self) -> None:
        self._backlog, self._arrived, self._ended = Backlog(), trio.Event(), False

    def _receive(self, notices: Iterable[Notice]) -> None:
        self._backlog.add(notices)
        self._arrived.set()

    def _end(self) -> None:
        self._ended = True
        self._arrived.set()

    def poll(self) -> list[AnyNotice]:
        """What has arrived and has not been taken."""
        return cast("list[AnyNotice]", self._backlog.drain())

    def __aiter__(self) -> Self:
        return self

    @trio.lowlevel.enable_ki_protection
    async def __anext__(self) -> AnyNotice:
        await trio.lowlevel.checkpoint()
        while not self._backlog:
            if self._ended:
                raise StopAsyncIteration
            self._arrived = trio.Event()
            await self._arrived.wait()
        return cast("AnyNotice", self._backlog.pop())


class World(Awaits, Reads, Writes):
    """A running world, from `open_world`. Each operation is a method to await."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._subscriptions: set[Subscription] = set()
        self._reads = 0

    @contextmanager
    def subscribe(self, kinds: Sequence[NoticeKind] | None = None) -> Iterator[Subscription]:
        """Get the notices of each write saved within the `with` block."""
        subscription = Subscription()
        subscriber = Subscriber(wanted_kinds(kinds), subscription._receive)
        self._subscriptions.add(subscription)
        self._engine.subscribe(subscriber)
        try:
            yield subscription
        finally:
            self._engine.unsubscribe(subscriber)
            self._subscriptions.remove(subscription)
            subscription._end()

    async def fork(
        self, db: PathLike, *, at: int | str | None = None, history: bool = True
    ) -> None:
        """Copy the history up to a moment into a new file, or with no `history` that moment."""
        now, target = self._engine.present(), checked_path("db", db)
        await trio.to_thread.run_sync(fork_file, now.reader, now.mark, target, at, history)

    async def run_clock(self, rate: float) -> None:
        """Tick `rate` times a second until `pause_clock`; with `math.inf`, without pause.

        A tick that fails pauses the clock, and gives a `skipped` notice whose origin is `clock`.
        """
        await trio.lowlevel.checkpoint()
        self._engine.run_clock(rate)

    @trio.lowlevel.enable_ki_protection
    async def pause_clock(self) -> None:
        """Stop the clock from ticking by itself, once the tick under way is over."""
        await trio.lowlevel.checkpoint_if_cancelled()
        paused = trio.Event()
        self._engine.pause_clock(paused.set)
        await paused.wait()

    async def _read(self, operation: ReadOperation[..., Any], request: Any) -> Any:
        # A checkpoint costs more than most reads, but a loop of reads must not starve others.
        self._reads += 1
        if not self._reads % 64:
            await trio.lowlevel.checkpoint()
        await trio.lowlevel.checkpoint_if_cancelled()
        return operation.answer(self._engine.present(), request)

    @trio.lowlevel.enable_ki_protection
    async def _write(self, operation: WriteOperation[..., Any], request: Any) -> Any:
        await trio.lowlevel.checkpoint_if_cancelled()
        done = trio.Event()
        ticket = self._engine.submit(Call(operation, request), lambda *_: done.set())
        try:
            await done.wait()
        except BaseException:
            ticket.cancel(StaleError("the caller was cancelled."))
            raise
        if ticket.error:
            raise ticket.error
        return ticket.result

    def _close(self) -> None:
        self._engine.close()
        for subscription in self._subscriptions:
            subscription._end()


def engine_of(world: World) -> Engine:
    """For the hosts. It is no attribute, since those of a `World` are public."""
    return world._engine


@contextmanager
def as_itself() -> Iterator[None]:
    """The world's nursery is no business of the caller's, so a lone failure leaves it unwrapped."""
    try:
        yield
    except BaseExceptionGroup as group:
        # An actor that Ctrl-C stops tells whoever waits for it that the world is closed.
        causes = [
            it for it in group.exceptions if not (isinstance(it, StorageError) and it.is_closed)
        ] or group.exceptions[:1]
        if len(causes) > 1:
            raise
        failure = causes[0]
    else:
        return
    context = failure.__context__
    try:
        raise failure
    finally:
        failure.__context__ = context


@asynccontextmanager
@trio.lowlevel.enable_ki_protection
async def running(
    scenario: Scenario,
    db: PathLike | None = None,
    *,
    synchronous: Durability = "full",
    overwrite: bool = False,
    pace: Pace = lambda: None,
    is_private: bool = False,
) -> AsyncIterator[World]:
    """Without `db` the file is temporary, and nothing waits for the disk.

    A private world has no file that another could open, and its reader outlasts the block.
    """
    with ExitStack() as stack:
        if db is None and not is_private:
            folder = stack.enter_context(scratch_folder())
            db, synchronous = Path(folder, "world.db"), "off"
        persistence = Persistence(None if db is None else checked_path("db", db), pace)
        try:
            await persistence.open(synchronous, overwrite=overwrite)
            with as_itself():
                async with trio.open_nursery() as nursery:
                    registry = Registry(nursery, scenario, pace)
                    registry.start(persistence.run, "persistence")
                    registry.start(persistence.keep_the_file_fresh, "checkpoints")
                    clock = Clock(registry, persistence)
                    await clock.open()
                    registry.start(clock.run, "the clock")
                    world = World(Engine(registry, clock))
                    try:
                        yield world
                    finally:
                        world._close()
                        await registry.hooks.close()
                    nursery.cancel_scope.cancel()
        finally:
            await persistence.close()
