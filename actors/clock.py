"""The clock actor: it puts all writes in one order, and drafts, commits and publishes each."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import trio

from .mailbox import Mailbox, closed
from .operations.base import Call, Later, extended
from .operations.clock import AdvanceResult, BookmarkResult
from .operations.status import status
from .operations.table import Writes
from .persistence import Persistence
from .registry import Registry
from .save_keeper import ONCE, SaveKeeper
from .state.hooks import functions_of
from .state.log import CLOCK, Attempt
from .storage.moments import Present
from .storage.sealing import Sealed
from .tick.retries import earlier_attempt, fingerprint, first_result, remember, repeated, stored
from .values.errors import EvenfallError, StaleError

_GROUP = 64
"""The most writes that share one commit."""
_REWINDS = (Writes.rewind, Writes.load, Writes.new_game)
_NAMING = (Writes.bookmark, Writes.save)
"""The writes that name all that came before them."""
_DROPPING = (Writes.delete_save, Writes.compact)
"""Those after which a rewind may find that its target has gone."""


class Ticket:
    """A write that waits its turn. `done` is called once, in the clock's task, and never blocks."""

    __slots__ = ("call", "done", "error", "is_overtaken", "result", "scope")

    def __init__(self, call: Call, done: Callable[["Ticket"], None]) -> None:
        self.call, self.done = call, done
        self.result: Any = None
        self.error: BaseException | None = None
        self.scope = trio.CancelScope()
        self.is_overtaken = False
        """Whether a rewind will undo it, so that no async hook is worth waiting for."""

    def cancel(self, reason: EvenfallError) -> None:
        """Drop what is not yet saved of this write."""
        self.error = reason
        self.scope.cancel()


class Clock(SaveKeeper):
    def __init__(self, registry: Registry, persistence: Persistence) -> None:
        super().__init__(registry, persistence)
        self._mailbox = Mailbox[Ticket]()
        self._in_hand: list[Ticket] = []
        self._at_work: Ticket | None = None

    def submit(self, ticket: Ticket) -> None:
        if ticket.call.operation in _REWINDS and self._will_rewind(ticket.call):
            self._overtake()
        self._mailbox.put(ticket)

    def _overtake(self) -> None:
        """A rewind is coming. It waits for no tick and no hook that it would only undo.

        A bookmark names all that came before it, and a write builds on the ticks before it.
        """
        is_built_on = False
        for ticket in reversed([*self._in_hand, *self._mailbox.letters]):
            operation = ticket.call.operation
            if operation in _NAMING:
                return
            if operation is Writes.advance and not is_built_on:
                ticket.cancel(StaleError("a rewind cancelled this advance."))
            elif operation is not Writes.advance:
                is_built_on = ticket.is_overtaken = True
                if ticket is self._at_work:
                    self._registry.hooks.cancel_on_waiting(ticket.scope)

    def _will_rewind(self, call: Call) -> bool:
        if any(it.call.operation in _DROPPING for it in (*self._in_hand, *self._mailbox.letters)):
            return False
        try:
            if call.operation is not Writes.new_game:
                self._target(call)
            return not earlier_attempt(self.present, call)
        except EvenfallError:
            return False

    async def run(self) -> None:
        mailbox = self._mailbox
        try:
            while True:
                if not mailbox.letters:
                    await mailbox.park()
                alone = self._alone(mailbox.letters[0])
                if alone:
                    await self._work_on(self._take(), alone)
                else:
                    await self._group()
                while self._in_hand:
                    ticket = self._in_hand.pop(0)
                    ticket.done(ticket)
        finally:
            mailbox.is_closed = True
            for ticket in (*self._in_hand, *mailbox.letters):
                ticket.error = closed()
                ticket.done(ticket)

    def _alone(self, ticket: Ticket) -> Callable[[Call], Awaitable[Any]] | None:
        if ticket.call.operation is Writes.advance:
            return self._advance
        way = ONCE.get(ticket.call.operation.name)
        return way and partial(self._once, partial(way, self))

    def _take(self) -> Ticket:
        self._in_hand.append(self._mailbox.letters.popleft())
        return self._in_hand[-1]

    async def _work_on(self, ticket: Ticket, work: Callable[[Call], Awaitable[Any]]) -> None:
        """A failure drops the draft and goes to the caller. The world goes on."""
        if ticket.error:
            return
        self._at_work = ticket
        self._registry.hooks.begin_write()
        if ticket.is_overtaken:
            self._registry.hooks.cancel_on_waiting(ticket.scope)
        try:
            with ticket.scope:
                ticket.result = await work(ticket.call)
                ticket.error = None
            if ticket.scope.cancelled_caught and not ticket.error:
                raise StaleError("a rewind overtook this write while it waited for a hook.")
        except Exception as error:
            ticket.error = error
        finally:
            self._at_work = None

    async def _group(self) -> None:
        """Writes that have queued up share one commit."""
        sealed: list[Sealed] = []

        async def write(call: Call) -> Any:
            base = sealed[-1].world if sealed else self.present
            transaction = self._begin(base, len(sealed))
            answer = repeated(transaction.draft, call)
            if answer is None and call.operation is Writes.bookmark:
                answer = _always(BookmarkResult(str(base.mark)))
                self._persistence.expect_return(base)
                remember(transaction.draft, call, answer)
                sealed.extend(await self._seal(base, transaction.draft, base.unchecked))
            elif answer is None:
                answer = await transaction.write(call)
                sealed.extend(await self._finish(base, transaction))
            return answer()

        letters = self._mailbox.letters
        while letters and len(self._in_hand) < _GROUP and not self._alone(letters[0]):
            await self._work_on(self._take(), write)
        try:
            await self._save(sealed)
        except Exception as error:
            for ticket in self._in_hand:
                ticket.error = error

    async def _advance(self, call: Call) -> AdvanceResult:
        """Quiet ticks share a commit. Those that are played stay, even if a later one fails."""
        until, fired = self.present.clock.tick + call.request.ticks, []
        if earlier := earlier_attempt(self.present, call):
            result: AdvanceResult = first_result(call, earlier[1])
            if earlier[1].until_tick is None:
                return result
            until, fired = earlier[1].until_tick, result.fired
        unsaved: list[Sealed] = []
        try:
            while True:
                base = unsaved[-1].world if unsaved else self.present
                sealed, result = await self._tick(call, base, len(unsaved), until, fired)
                unsaved += sealed
                if result.tick >= until or len(unsaved) >= _GROUP or not self._is_lull(sealed[0]):
                    moments, unsaved = unsaved, []
                    await self._save(moments)
                    self._agenda.wakes.were_saved()
                if result.tick >= until:
                    return result
        finally:
            self._agenda.wakes.put_back()
            await self._save(unsaved)

    async def _tick(
        self, call: Call, base: Present, unsaved: int, until: int, fired: list[str]
    ) -> tuple[list[Sealed], AdvanceResult]:
        """Each tick carries the attempt, so that a retry knows how far there is still to go."""
        transaction = self._begin(base, unsaved)
        draft, unchecked = transaction.draft, base.unchecked
        if base.clock.tick < until:
            await transaction.tick()
            unchecked = await transaction.check(unchecked)
            fired += transaction.fired
        attempts, keys = draft.entry.attempts, call.request.attempt_keys(base)
        for key in keys:
            attempts[key] = Attempt(
                fingerprint(call), b"", None if draft.clock.tick >= until else until
            )
        sealed = await self._seal(base, draft, unchecked)
        result = extended(
            status(sealed[0].world if sealed else base), AdvanceResult, fired=fired[:]
        )
        for key in keys:
            attempts[key] = attempts[key]._replace(result=stored(result))
        return sealed, result

    def _is_lull(self, last: Sealed) -> bool:
        """Whether nothing happened on that tick, and the next has nothing that could take long."""
        scenario, entry = self._registry.scenario, last.entry
        is_quiet = not entry.logged and all(actor == CLOCK for actor, _ in entry.changed)
        return is_quiet and not (functions_of(scenario.code) or entry.tick + 1 in scenario.beats)


def _always(result: Any) -> Later[Any]:
    return lambda: result
