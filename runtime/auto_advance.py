"""Makes a world tick by itself."""

import logging
import math
from collections.abc import Callable

import trio

from ..actors.clock import Clock, Ticket
from ..actors.mailbox import Parking
from ..actors.operations.base import Call
from ..actors.operations.table import Writes
from ..actors.tick.notices import Notice
from ..actors.values.convert import convert_field
from ..actors.values.errors import StaleError, StorageError
from ..actors.values.fields import Positive

_ONE_TICK = Call(Writes.advance, Writes.advance.parse({}))


def checked_rate(rate: object) -> float:
    if isinstance(rate, float) and rate == math.inf:
        return rate
    return float(convert_field("rate", rate, Positive))


class AutoAdvance:
    """Queues one `advance` at a time, like any other caller, so other writes get their turn."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._rate: float | None = None
        self._last_beat = 0.0
        self._wait, self._parking = trio.CancelScope(), Parking()
        self._is_ticking = False
        self._after_tick: list[Callable[[], None]] = []

    def start(self, rate: float) -> None:
        """A change of rate keeps the time already waited, so it may be set at every frame."""
        if self._rate is None:
            self._last_beat = trio.current_time()
        self._rate = rate
        self._wait.cancel()

    def pause(self, paused: Callable[[], None]) -> None:
        """`paused` is called once no tick of its own is under way, and never blocks."""
        self._rate = None
        self._wait.cancel()
        if self._is_ticking:
            self._after_tick.append(paused)
        else:
            paused()

    @trio.lowlevel.enable_ki_protection
    async def run(self) -> None:
        while True:
            due = self._last_beat + 1 / self._rate if self._rate else math.inf
            with trio.CancelScope() as self._wait:
                await trio.sleep_until(due)
            if self._wait.cancel_called:
                continue
            assert self._rate
            # Lateness of less than a period is made up, so the rate does not drift. More is not.
            now = trio.current_time()
            self._last_beat = due if now - due < 1 / self._rate else now
            self._is_ticking = True
            self._clock.submit(Ticket(_ONE_TICK, self._ticked))
            await self._parking.park()

    def _ticked(self, ticket: Ticket) -> None:
        self._is_ticking = False
        error = ticket.error
        is_closing = isinstance(error, StorageError) and error.is_closed
        if error and not (is_closing or isinstance(error, StaleError)):
            self._give_up(error)
        while self._after_tick:
            self._after_tick.pop(0)()
        self._parking.wake()

    def _give_up(self, error: BaseException) -> None:
        """Nobody waits for this tick, so its failure goes to the subscribers and to the log."""
        self._rate = None
        logging.getLogger("evenfall").error("The clock is paused, since a tick failed: %s", error)
        present = self._clock.present
        notice = Notice(
            "skipped",
            present.clock.tick,
            str(present.mark),
            origin="clock",
            operation="advance",
            error=getattr(error, "kind", "internal"),
            reason=str(error),
        )
        for subscriber in self._clock.subscribers[:]:
            if notice.kind in subscriber.kinds:
                subscriber.receive([notice])
