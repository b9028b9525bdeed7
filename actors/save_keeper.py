"""The writes that no rewind undoes: rewinds themselves, saves, compaction and erasure."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import attrs
import trio

from .compaction.compact import compact
from .definition.scenario import Scenario
from .erasure.job import DryRunOver, erase_in, outcome_of
from .operations.base import Call, Done
from .operations.clock import BookmarkResult
from .operations.erase import EraseResult
from .operations.saves import CompactResult, save_named
from .operations.status import Status, status
from .operations.table import Writes
from .performer import Agenda
from .storage.codec import with_checksum
from .storage.moments import Moment, Present
from .storage.rewriting import Job, Rewritten
from .storage.sealing import Sealed
from .storage.writer import FORGOTTEN_SAVES, Rows
from .tick.arc_watch import ArcWatch
from .tick.notices import Notice
from .tick.retries import earlier_attempt, fingerprint, first_result, stored
from .tick.set_up import curves_of
from .tick.triggers import Triggers
from .timeline import Timeline, as_in

T = TypeVar("T")


class SaveKeeper(Timeline):
    async def _once(self, work: Callable[[Call], Awaitable[Any]], call: Call) -> Any:
        if earlier := earlier_attempt(self.present, call):
            return first_result(call, earlier[1])
        return await work(call)

    def _target(self, call: Call) -> Moment:
        present, request = self.present, call.request
        is_named = call.operation is Writes.load
        return present.at(str(save_named(present, request.name)) if is_named else request.to)

    async def _rewind(self, call: Call) -> Status:
        present, target = self.present, self._target(call)
        is_same_game = target.lineage.start == present.lineage.start
        scenario = self._registry.scenario if is_same_game else as_in(self._as_given, target)
        with self._playing(scenario):
            world = await self._load(target, present.mark.rewinds + 1, present)
            world.declared = scenario.declared
            return await self._turn_to(call, world, await self._patched(world))

    async def _new_game(self, call: Call) -> Status:
        given, seed = self._as_given, call.request.seed
        scenario = as_in(given if seed is None else attrs.evolve(given, seed=seed), None)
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


ONCE: dict[str, Callable[[SaveKeeper, Call], Awaitable[Any]]] = {
    Writes.rewind.name: SaveKeeper._rewind,
    Writes.load.name: SaveKeeper._rewind,
    Writes.new_game.name: SaveKeeper._new_game,
    Writes.save.name: SaveKeeper._name,
    Writes.delete_save.name: SaveKeeper._delete_save,
    Writes.compact.name: SaveKeeper._compact,
    Writes.erase.name: SaveKeeper._erase,
}
"""The writes that share no commit, and that no rewind undoes."""
