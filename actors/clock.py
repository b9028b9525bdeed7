"""The clock actor: it puts all writes in one order, and drafts, commits and publishes each."""

from collections.abc import Awaitable, Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import attrs
import trio

from .compaction.compact import compact
from .definition.scenario import Patch, Scenario, as_cast
from .embedding import Embedding
from .erasure.job import DryRunOver, erase_in, outcome_of
from .mailbox import Mailbox, closed
from .operations.base import Call, Done, Later, extended
from .operations.clock import AdvanceResult, BookmarkResult
from .operations.erase import EraseResult
from .operations.slots import CompactResult, save_named
from .operations.status import Status, status
from .operations.table import Writes
from .performer import Agenda
from .persistence import Persistence
from .registry import Registry
from .rules.fade import next_loss
from .state.draft import Draft
from .state.hooks import functions_of
from .state.log import CLOCK, Attempt, Skipped
from .state.stage import Stage
from .storage.codec import with_checksum
from .storage.moments import Moment, Present
from .storage.rewriting import Job, Rewritten
from .storage.sealing import Sealed
from .storage.writer import FORGOTTEN_SAVES, Rows
from .tick.arc_watch import ArcWatch
from .tick.edits import patch
from .tick.notices import Notice, notices_of, skip_notice
from .tick.patches import drop_patch, patches_due
from .tick.reconcile import reconcile
from .tick.retries import earlier_attempt, fingerprint, first_result, remember, repeated, stored
from .tick.set_up import curves_of, set_up
from .tick.triggers import Triggers
from .tick.wakes import Wakes
from .transaction import Transaction
from .values.errors import EvenfallError, StaleError, StorageError, placed, problem_of, reworded

T = TypeVar("T")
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


@attrs.frozen(eq=False)
class Subscriber:
    """`receive` gets the notices of each saved write, in the clock's task, and never blocks."""

    kinds: Container[str]
    receive: Callable[[Iterable[Notice]], None]


class Clock:
    present: Present
    """The last saved state. Any thread may read it."""

    def __init__(self, registry: Registry, persistence: Persistence) -> None:
        self._registry, self._persistence = registry, persistence
        self._mailbox = Mailbox[Ticket]()
        self._in_hand: list[Ticket] = []
        self._at_work: Ticket | None = None
        self._highest = self._highest_at_opening = 0
        self._up_to_date: set[int] = set()
        """Older moments that are known to lack nothing that the scenario has."""
        self._at_opening: Sequence[Sealed] = ()
        self.subscribers: list[Subscriber] = []
        self._embedding = Embedding(registry, persistence, lambda: self.present, self._tell_of)

    def subscribe(self, subscriber: Subscriber) -> None:
        """Nobody can listen as a world opens, so until the next write all are told of its edits."""
        self.subscribers.append(subscriber)
        if self._at_opening:
            kinds = [it for it in ("edit", "skipped") if it in subscriber.kinds]
            subscriber.receive(self._notices(self._at_opening, False, kinds))
        if fault := self._embedding.standing_fault():
            self._tell_of(fault, [subscriber])

    def _tell_of(self, fault: Skipped, only: Sequence[Subscriber] = ()) -> None:
        """What befalls the embedder belongs to no write, and is no part of history."""
        for subscriber in only or self.subscribers[:]:
            if "skipped" in subscriber.kinds:
                present = self.present
                subscriber.receive([skip_notice(fault, present.clock.tick, str(present.mark))])

    async def open(self) -> None:
        """Play tick 0, or take up a saved world with whatever its scenario has gained."""
        persistence, head = self._persistence, self._persistence.head
        scenario = self._as_given = self._registry.scenario
        moment = head and Moment.saved(persistence.reader, head.number, head.rewinds, scenario.code)
        scenario = self._registry.scenario = _as_in(scenario, moment)
        self._agenda = Agenda(Triggers(scenario.triggers), curves_of(scenario), Wakes())
        await self._embedding.prepare()
        self.present = blank = persistence.blank(scenario)
        if head is None or moment is None:
            await self._save(await self._set_up(blank))
        else:
            self._highest = self._highest_at_opening = head.highest
            self.present = await self._load(moment, head.rewinds, blank)
            additions = await self._patched(self.present)
            await persistence.start_writing(persistence.reader.format)
            await self._save(additions)
            self._at_opening = additions
        await self._embedding.start()

    async def _set_up(self, blank: Present) -> list[Sealed]:
        transaction = self._begin(blank)
        await transaction.run(set_up, self._registry.scenario)
        transaction.pass_over()
        await transaction.beats()
        return await self._finish(blank, transaction)

    @property
    def is_closed(self) -> bool:
        return self._mailbox.is_closed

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

    def _target(self, call: Call) -> Moment:
        present, request = self.present, call.request
        is_named = call.operation is Writes.load
        return present.at(str(save_named(present, request.name)) if is_named else request.to)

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
        way = _ONCE.get(ticket.call.operation.name)
        return way and partial(self._once, partial(way, self))

    async def _once(self, work: Callable[[Call], Awaitable[Any]], call: Call) -> Any:
        if earlier := earlier_attempt(self.present, call):
            return first_result(call, earlier[1])
        return await work(call)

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

    async def _rewind(self, call: Call) -> Status:
        present, target = self.present, self._target(call)
        is_same_game = target.lineage.start == present.lineage.start
        scenario = self._registry.scenario if is_same_game else _as_in(self._as_given, target)
        with self._playing(scenario):
            world = await self._load(target, present.mark.rewinds + 1, present)
            world.declared = scenario.declared
            return await self._turn_to(call, world, await self._patched(world))

    async def _new_game(self, call: Call) -> Status:
        given, seed = self._as_given, call.request.seed
        scenario = _as_in(given if seed is None else attrs.evolve(given, seed=seed), None)
        blank = self._persistence.blank(scenario)
        blank.mark = blank.mark._replace(rewinds=self.present.mark.rewinds + 1)
        with self._playing(scenario):
            return await self._turn_to(call, blank, await self._set_up(blank))

    @contextmanager
    def _playing(self, scenario: Scenario) -> Iterator[None]:
        """Take up another game's reading of the scenario, unless the block fails."""
        before = self._registry.scenario, self._agenda
        if scenario is not before[0]:
            self._registry.scenario = scenario
            self._agenda = Agenda(
                Triggers(scenario.triggers), curves_of(scenario), self._agenda.wakes
            )
        try:
            yield
        except BaseException:
            self._registry.scenario, self._agenda = before
            raise

    async def _turn_to(self, call: Call, world: Present, sealed: list[Sealed]) -> Status:
        """Save a rewind to `world`, and what was played on arriving."""
        result = status(sealed[-1].world if sealed else world)
        attempt = [
            (key, fingerprint(call), with_checksum(stored(result)))
            for key in call.request.attempt_keys(world)
        ]
        turn = world.mark.rewinds, self._highest, world.mark.number
        record = (*turn, *(attempt[0] if attempt else [None] * 3))
        await self._save(sealed, (world, {"rewinds": [record]}))
        return result

    async def _name(self, call: Call) -> BookmarkResult:
        name, mark = call.request.name, self.present.mark
        self._persistence.expect_return(self.present)
        rows: Rows = {FORGOTTEN_SAVES: [(name,)], "saves": [(name, mark.number, mark.rewinds)]}
        return await self._lasting(call, BookmarkResult(str(mark)), rows)

    async def _delete_save(self, call: Call) -> Done:
        save_named(self.present, call.request.name)
        return await self._lasting(call, Done(), {FORGOTTEN_SAVES: [(call.request.name,)]})

    async def _compact(self, call: Call) -> CompactResult:
        job = partial(compact, keep=call.request.keep, ticks=call.request.ticks)
        done = await self.rewrite(call, job)
        return await self._lasting(call, CompactResult(done.bytes_before, done.bytes_after), {})

    async def _erase(self, call: Call) -> EraseResult:
        """A dry run leaves no attempt, whose result would hold the words."""
        try:
            rewritten = await self.rewrite(call, partial(erase_in, call.request))
        except DryRunOver as over:
            return over.result
        return await self._lasting(call, outcome_of(rewritten), {})

    async def _lasting(self, call: Call, result: T, rows: Rows) -> T:
        """Commit rows that belong to no moment, and with them the write's attempt."""
        rows["attempts"] = [
            (key, 0, fingerprint(call), with_checksum(stored(result)), None)
            for key in call.request.attempt_keys(self.present)
        ]
        with trio.CancelScope(shield=True):
            await self._persistence.ask(self._persistence.commit, (), rows)
        return result

    async def rewrite(self, call: Call, job: Job[T]) -> Rewritten[T]:
        """Have the file rewritten, and take up the present afresh. Reads go on meanwhile."""
        persistence, present = self._persistence, self.present

        def report(done: float) -> None:
            tick, mark, name = present.clock.tick, str(present.mark), call.operation.name
            for subscriber in self.subscribers[:]:
                if "progress" in subscriber.kinds:
                    subscriber.receive([Notice("progress", tick, mark, operation=name, done=done)])

        with trio.CancelScope(shield=True):
            rewritten = await persistence.ask(persistence.rewrite, job, report)
            number, _, rewinds = present.mark
            moment = Moment.saved(persistence.reader, number, rewinds, present.hooks)
            blank = persistence.blank(self._registry.scenario)
            self.present = await self._load(moment, rewinds, blank)
        self._agenda.triggers.arcs, self._up_to_date = ArcWatch(), set()
        for subscriber in self.subscribers[:]:
            subscriber.receive(())
        report(1.0)
        return rewritten

    async def _load(self, moment: Moment, rewinds: int, current: Present) -> Present:
        world, loaded = await self._persistence.ask(
            self._persistence.load, moment, rewinds, current
        )
        for name in self._registry.paced(loaded):
            self._agenda.wakes.add(name, next_loss(world.mind(name), world.clock.tick))
        return world

    async def _patched(self, base: Present) -> list[Sealed]:
        number = base.mark.number
        if number > self._highest_at_opening or number in self._up_to_date:
            return []
        transaction, scenario = self._begin(base), self._registry.scenario
        try:
            await transaction.run(patch, scenario, await transaction.run(reconcile, scenario))
        except EvenfallError as error:
            place = scenario.origin.place(*error.path)
            fault = f"the scenario does not fit the saved world: {problem_of(error).sentence()}"
            raise reworded(error, placed(place, fault)) from None
        sealed = await self._seal(base, transaction.draft, None)
        for due in patches_due(scenario, base.clock):
            sealed += await self._play_patch(due, sealed[-1].world if sealed else base, len(sealed))
        if not sealed:
            self._up_to_date.add(number)
        return sealed

    async def _play_patch(self, due: Patch, base: Present, unsaved: int) -> list[Sealed]:
        """One that fails leaves only a note, so that the player can load all the same."""
        transaction = self._begin(base, unsaved)
        try:
            await transaction.patch(due)
            return await self._finish(base, transaction)
        except StorageError:
            raise
        except EvenfallError as error:
            instead = self._begin(base, unsaved)
            await instead.run(drop_patch, due, transaction.patching, error)
            return await self._seal(base, instead.draft, None)

    def _begin(self, base: Present, unsaved: int = 0) -> Transaction:
        draft = Draft(base, base.minds, self._highest + unsaved + 1, self._agenda.triggers.ids)
        return Transaction(self._registry, self._agenda, draft)

    async def _finish(self, base: Present, transaction: Transaction) -> list[Sealed]:
        unchecked, entry = await transaction.check(base.unchecked), transaction.draft.entry
        if entry.changed or entry.logged:
            await transaction.follow_curves()
        return await self._seal(base, transaction.draft, unchecked)

    async def _seal(
        self, base: Present, draft: Draft, unchecked: frozenset[str] | None
    ) -> list[Sealed]:
        """The draft as a moment, unless it has nothing to save."""
        entry = draft.entry
        if not any(entry.sizes()):
            return []
        for key in entry.attempts.keys() & draft.answers.keys():
            entry.attempts[key] = entry.attempts[key]._replace(result=stored(draft.answers[key]()))
        sealed = await self._persistence.ask(self._persistence.seal, base, draft)
        sealed.world.unchecked = unchecked
        self._agenda.triggers.arcs.follow(draft, sealed.world.mark.digest)
        return [sealed]

    async def _save(
        self, moments: Sequence[Sealed], rewind: tuple[Present, Rows] | None = None
    ) -> None:
        """Commit and publish, with no cancellation between."""
        worlds = [*([rewind[0]] if rewind else []), *(sealed.world for sealed in moments)]
        if not worlds:
            return
        with trio.CancelScope(shield=True):
            await self._persistence.ask(self._persistence.commit, moments, rewind and rewind[1])
        self._highest, self._at_opening = self._highest + len(moments), ()
        worlds[-1].was_saved()
        self.present = worlds[-1]
        self._embedding.follow(moments, rewind is not None)
        for subscriber in self.subscribers[:]:
            subscriber.receive(self._notices(moments, rewind is not None, subscriber.kinds))

    def _notices(
        self, moments: Sequence[Sealed], rewound: bool, kinds: Container[str]
    ) -> Iterable[Notice]:
        if rewound and "rewind" in kinds:
            yield Notice("rewind", self.present.clock.tick, str(self.present.mark))
        for sealed in moments:
            yield from notices_of(sealed.entry, str(sealed.world.mark), kinds, self._registry.paced)


_ONCE: dict[str, Callable[[Clock, Call], Awaitable[Any]]] = {
    Writes.rewind.name: Clock._rewind,
    Writes.load.name: Clock._rewind,
    Writes.new_game.name: Clock._new_game,
    Writes.save.name: Clock._name,
    Writes.delete_save.name: Clock._delete_save,
    Writes.compact.name: Clock._compact,
    Writes.erase.name: Clock._erase,
}
"""The writes that share no commit, and that no rewind undoes."""


def _as_in(scenario: Scenario, game: Moment | None) -> Scenario:
    return as_cast(scenario, game.stage if game else Stage()) if scenario.casting else scenario


def _always(result: Any) -> Later[Any]:
    return lambda: result
