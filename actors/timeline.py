"""The present, and how the clock makes the next: it drafts, seals, commits and publishes."""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import tee

import attrs
import trio

from .definition.scenario import Patch, Scenario, as_cast
from .embedding import Embedding
from .performer import Agenda
from .persistence import Persistence
from .registry import Registry
from .rules.fade import next_loss
from .state.draft import Draft
from .state.log import Skipped
from .state.stage import Stage
from .storage.moments import Moment, Present
from .storage.sealing import Sealed
from .storage.writer import Rows
from .tick.edits import patch
from .tick.notices import Notice, notices_of, skip_notice
from .tick.patches import drop_patch, patches_due
from .tick.reconcile import reconcile
from .tick.retries import stored
from .tick.set_up import curves_of, set_up
from .tick.triggers import Triggers
from .tick.wakes import Wakes
from .transaction import Transaction
from .values.errors import EvenfallError, StorageError, placed, problem_of, reworded


@attrs.frozen(eq=False)
class Subscriber:
    """`receive` gets the notices of each saved write, in the clock's task, and never blocks."""

    kinds: frozenset[str]
    receive: Callable[[Iterable[Notice]], None]


class Timeline:
    present: Present
    """The last saved state. Any thread may read it."""

    def __init__(self, registry: Registry, persistence: Persistence) -> None:
        self._registry, self._persistence = registry, persistence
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

    @trio.lowlevel.disable_ki_protection
    async def open(self) -> None:
        """Play tick 0, or take up a saved world with whatever its scenario has gained."""
        persistence, head = self._persistence, self._persistence.head
        scenario = self._as_given = self._registry.scenario
        moment = head and Moment.saved(persistence.reader, head.number, head.rewinds, scenario.code)
        scenario = self._registry.scenario = as_in(scenario, moment)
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
        # Subscribers share their notices, or a crowd that falls behind would each keep a copy.
        alike: dict[frozenset[str], list[Subscriber]] = {}
        for subscriber in self.subscribers:
            alike.setdefault(subscriber.kinds, []).append(subscriber)
        for kinds, group in alike.items():
            notices = self._notices(moments, rewind is not None, kinds)
            for subscriber, own in zip(group, tee(notices, len(group)), strict=True):
                subscriber.receive(own)

    def _notices(
        self, moments: Sequence[Sealed], rewound: bool, kinds: Container[str]
    ) -> Iterable[Notice]:
        if rewound and "rewind" in kinds:
            yield Notice("rewind", self.present.clock.tick, str(self.present.mark))
        for sealed in moments:
            yield from notices_of(sealed.entry, str(sealed.world.mark), kinds, self._registry.paced)


def as_in(scenario: Scenario, game: Moment | None) -> Scenario:
    return as_cast(scenario, game.stage if game else Stage()) if scenario.casting else scenario
