"""A world that runs beside a game loop."""

import weakref
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, Self, cast

from ...actors.operations.base import Call, Defers, Operation, ReadOperation, WriteOperation
from ...actors.operations.table import Reads, Writes
from ...actors.storage.moments import Moment
from ...actors.tick.notices import AnyNotice
from ...actors.values.convert import convert_field
from ...actors.values.fields import When
from ..auto_advance import checked_rate
from ..checked_path import PathLike, checked_path
from .dispatcher import Fork, SetRate
from .host import Host


class BackgroundWorld(Defers, Reads, Writes):
    """A running world, from `start`. Any thread may use it.

    A write gives a future at once, and writes are made in the order of the calls. A read gives
    its answer from the last saved state, which includes every write whose future is done.
    """

    def __init__(self, host: Host) -> None:
        host.open()
        self._host = host
        weakref.finalize(self, host.begin_closing).atexit = False

    @classmethod
    def _returns(cls, operation: Operation[..., Any]) -> Any:
        result = operation.result
        return Future[result] if isinstance(operation, WriteOperation) else result  # type: ignore[valid-type]

    def _read(self, operation: ReadOperation[..., Any], request: Any) -> Any:
        return operation.answer(self._host.present(), request)

    def _write(self, operation: WriteOperation[..., Any], request: Any) -> Future[Any]:
        return self._host.submit(Call(operation, request))

    def poll(self) -> list[AnyNotice]:
        """The notices since the last poll, oldest first. It never waits."""
        return cast("list[AnyNotice]", self._host.poll())

    def frame(self) -> AbstractContextManager[None]:
        """Within this `with` block the world keeps off the GIL. Leave the frame's sleep outside."""
        self._host.refuse_hooks()
        return self._host.gate.frame()

    def run_clock(self, rate: float) -> Future[None]:
        """Tick `rate` times a second until `pause_clock`; with `math.inf`, without pause.

        A tick that fails pauses the clock, and gives a `skipped` notice whose origin is `clock`.
        """
        return self._host.submit(SetRate(checked_rate(rate)))

    def pause_clock(self) -> Future[None]:
        """Stop the clock from ticking by itself. Done once the tick under way is over."""
        return self._host.submit(SetRate(None))

    def fork(
        self, db: PathLike, *, at: int | str | None = None, history: bool = True
    ) -> Future[None]:
        """Copy the history up to a moment into a new file: by default, with the writes so far."""
        when = None if at is None else convert_field("at", at, When)
        return self._host.submit(
            Fork(checked_path("db", db).absolute(), when, convert_field("history", history, bool))
        )

    def close(self) -> None:
        """Finish the queued writes, and let go of the file."""
        self._host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            self._host.hurry()
        else:
            self.close()


def present_of(world: BackgroundWorld) -> Moment:
    return world._host.present()
