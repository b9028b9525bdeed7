"""What kept moments need of the history that is dropped before them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from itertools import tee
from typing import Any

from ..motives.arcs import ArcFinder
from ..motives.causes import Cause, just_behind
from ..operations.context import ContextRequest, what_happened
from ..operations.prompt import events_within_reach
from ..rules import history
from ..rules.chains import premises_of
from ..state.claims import Claim
from ..state.deeds import Noticed, Placed
from ..state.grounds import GroundRecord, GroundsRecord, LastWord
from ..state.holding_records import HoldingEnded, HoldingSet, Lapsed, TellingDismissed
from ..state.log import STAGE, EventRecord
from ..state.mind_records import MemoryRecord
from ..state.stage_records import Curves, Entity, FactDropped, FactRecord
from ..state.world_state import WorldState
from ..storage.moments import Moment
from ..values.errors import TooLargeError
from ..values.prose import unpacked

_MOVING_THE_GATE = HoldingSet | HoldingEnded | MemoryRecord | FactRecord | FactDropped
_LAPSED_PER_TOPIC = 8
"""Without a bound, a value that is new each day would leave something behind each day."""


class Needs:
    """Those of the first moment after a gap, and of the moments that follow it without one."""

    def __init__(self, first: Moment) -> None:
        self.first = first
        self.events: set[str] = set()
        self.remnants = defaultdict[str, list[Any]](list)
        """By actor, the records that stand in for its dropped changes."""
        self._traced: set[Cause] = set()
        for actor, left in history.as_they_left(first) if Curves not in first.stage.kept else ():
            self.remnants[actor].append(left)
        # Any of them may be the last that is not hidden, since a scenario says which are.
        previous = {unpacked(it.payload)["previous"]: it.id for it in list(first.phases())[::-1]}
        self.events.update(previous.values())

    def of_view(self, actor: str) -> None:
        first = self.first
        view = first.stage if actor == STAGE else first.mind(actor)
        self._of_records(first, actor, view.snapshot(with_shelf=False))
        if actor != STAGE:
            self._of_prompts(first, first.stage.entities[actor])

    def of_changes(self, world: Moment, actor: str, changes: list[Any]) -> None:
        """Those of a later moment. With the gate, what a prompt reaches back to moves."""
        self._of_records(world, actor, changes)
        if any(isinstance(it, _MOVING_THE_GATE) for it in changes):
            for me in world.stage.cast() if actor == STAGE else [world.stage.entities.get(actor)]:
                if me:
                    self._of_prompts(world, me)

    def of_event(self, world: WorldState, event: EventRecord) -> None:
        """`why_action` can be asked of any action that stays."""
        self.events.add(event.id)
        if event.deed or event.cause:
            self._trace(world, [event.id])

    def _of_prompts(self, world: Moment, me: Entity) -> None:
        # The same events are gone through several times, and so are read once.
        world, (source, *_) = copy(world), tee(world.seen_by(me.id))
        read: dict[str, EventRecord] = {}
        vars(world)["seen_by"] = lambda _: (read.setdefault(it.id, it) for it in copy(source))
        shown = {
            it.id
            for it in (
                *what_happened(world, me, ContextRequest(me.id).max_events),
                *events_within_reach(world, me),
            )
        }
        for event in read.values():
            # Those that are not shown can decide where, and whether, others are seen.
            is_own_move = event.type == "move" and event.source == me.id
            if event.id in shown or event.cause in shown or is_own_move:
                self.of_event(world, event)

    def _of_records(self, world: WorldState, actor: str, records: list[Any]) -> None:
        self._trace(world, (cause for it in records for cause in _causes_in(actor, it)))
        for name in (name for it in records if type(it) is MemoryRecord for name in it.provenance):
            if name not in self.events and (event := world.log.event(name)):
                self.of_event(world, event)

    def _trace(self, world: WorldState, causes: Iterable[Cause]) -> None:
        waiting = list(causes)
        while waiting:
            if (cause := waiting.pop()) in self._traced:
                continue
            self._traced.add(cause)
            waiting += just_behind(world, cause)
            if isinstance(cause, str):
                self.events.add(cause)
            elif cause[2].rule and cause[2].tick <= self.first.clock.tick:
                holder, claim, source = cause
                now = self.first.mind(holder).grounds.get(claim.text)
                grounds = now.grounds if now else ()
                if not any(it.source == source and it.premises for it in grounds):
                    premises = tuple(premises_of(world, holder, claim, source))
                    proof = GroundRecord(source=source, origin=holder, weight=0, premises=premises)
                    self.remnants[holder].append(GroundsRecord(claim, (proof,)))

    def lapsed(self, actor: str) -> Iterator[Lapsed]:
        """What a character once held, where its mind keeps no trace of that."""
        mind, topics = self.first.mind(actor), defaultdict[str, dict[Claim, None]](dict)
        for claim in history.ended(self.first, actor):
            topics[claim.topic].pop(claim, None)
            topics[claim.topic][claim] = None
        for claims in topics.values():
            for claim in list(claims)[-_LAPSED_PER_TOPIC:]:
                if not (mind.holding(claim) or claim.text in mind.hidden):
                    yield Lapsed(claim)

    def arcs_so_far(self) -> Iterator[Any]:
        """To be asked last, once all is known that later happenings could be traced to."""

        def is_traceable(key: Hashable) -> bool:
            first = key[0] if isinstance(key, tuple) else key
            return key in self._traced or first in self.events

        definitions = self.first.stage.definitions
        for arc in definitions.arcs if definitions else ():
            with suppress(TooLargeError):  # Nor could a condition have asked about it.
                (finder := ArcFinder(arc, one_will_do=True)).read(self.first)
                yield finder.progress(self.first.clock.tick, is_traceable)


def _causes_in(actor: str, record: object) -> Iterator[Cause]:
    match record:
        case HoldingSet():
            sources = filter(None, (record.record.source, record.cause))
            yield from ((actor, record.claim, it) for it in sources)
        case TellingDismissed():
            yield actor, record.claim, record.cause
        case GroundsRecord():
            yield from ((actor, record.claim, it.source) for it in record.grounds)
        case LastWord() if record.source:
            yield actor, record.claim, record.source
        case Noticed() | Placed() if record.deed:
            yield record.deed
