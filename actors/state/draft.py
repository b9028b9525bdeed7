"""The world within a transaction.

A write's rule runs in the clock's task. It checks the request against the draft, changes the
stage, and posts steps, which the characters then take. Only the rule may refuse.
Steps wait in the outbox until a rule reads a character that has some waiting, so a run of
unrelated writes shares one round of messages.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal, TypeVar

from msgspec.structs import replace
from rpds import HashTrieMap

from ..search.likeness import Vectors
from ..values.errors import Problem, Within
from ..values.fields import ClaimRef
from ..values.limits import WRITE_BYTES
from ..values.sizes import past_the_limit
from .claim_text import parse_claim, predicate_named
from .claims import Claim
from .clock_state import ClockChange, ClockState
from .definitions import Definitions
from .hooks import PhaseChange
from .log import CLOCK, STAGE, Audience, Crowd, Entry, EventRecord
from .mind import BLANK, Mind
from .stage import NOBODY, Stage
from .stage_editor import apply
from .stage_records import (
    CHARACTERS,
    Crowded,
    Entity,
    FactDropped,
    FactRecord,
    MadeBy,
    Position,
    StageChange,
    Tally,
)
from .stamp import Stamp
from .viewpoint import CharacterStep, Post, Surroundings
from .weights import weight_on_stage
from .world_state import Slot, WorldState

M = TypeVar("M")
T = TypeVar("T")


class UnsettledError(Exception):
    """The rule needs the outbox delivered first. It is then run again from its start."""


Mark = tuple[
    Stage, ClockState, "HashTrieMap[str, Mind]", tuple[int, ...], tuple[int, ...], int, int
]

_CROWD = 24
"""A space with more characters than this is named as an audience, in their place."""
_READ_BY_RULES = (Entity, FactRecord, FactDropped)


class Draft(WorldState):
    def __init__(
        self,
        base: WorldState,
        minds: HashTrieMap[str, Mind],
        number: int,
        scenario_triggers: Collection[str] = (),
    ) -> None:
        self.base = base
        self.stage, self.clock, self.minds = replace(base.stage), base.clock, minds
        self.mark, self.hooks, self.declared = base.mark, base.hooks, base.declared
        self.log = self.entry = Entry(base.log, number, base.clock.tick)
        self._vectors = base.vectors.with_given(self.entry.given_vectors)
        self.scenario_triggers = scenario_triggers
        self.outbox: list[Post[Any]] = []
        self.for_clock: list[ClockChange] = []
        self.phase_changes: list[PhaseChange] = []
        """Those that the `on_phase` hook has yet to hear of."""
        self.waiting: set[str | tuple[str, str | None]] = set()
        """The actors to which earlier rules have posted, alone and with each post's topics."""
        self._events_before = base.stage.tallies.get("event", 0)
        self.purpose: Literal["play", "set-up", "edit"] = "play"
        """Whether its writes are the scenario's declarations: its first, or those of an edit."""
        self.step = 0
        """The number of the step under way. See `Stamp`."""
        self._stamped = self._placed = 0
        self.acting: str | None = None
        """The character whose act this is, if it is one."""
        self.deed: str | None = None
        """The event of the action whose write this is, if it is one."""
        self.answers: dict[str, Callable[[], object]] = {}
        """The results to store with the entry's attempts, once the characters have answered."""
        self.problems: list[Problem] | None = None
        """A dry run collects the errors of a request's parts here, and goes on."""
        self.stage_before: Stage | None = None
        self.entities_changed: list[str] = []
        """These two are for rules, once the write under way has changed what they may read."""
        self.spent = 0
        """The bytes that the write under way has made. A part that fails gives none back."""
        self.is_joined = False
        """Whether that write has several parts: it is a batch, or a trigger's firing."""

    def spend(self, size: int) -> None:
        """Count what is about to be made. A dry run takes no steps, and so counts only a set-up."""
        self.spent += size
        if self.spent > WRITE_BYTES and (self.purpose == "set-up" or self.step):
            raise past_the_limit()

    @contextmanager
    def as_one_write(self) -> Iterator[None]:
        was_joined, self.is_joined = self.is_joined, True
        self.spent = self.spent if was_joined else 0
        try:
            yield
        finally:
            self.is_joined = was_joined

    def mind(self, name: str) -> Mind:
        if name in self.waiting:
            raise UnsettledError
        return self.minds.get(name, BLANK).at(self.clock.tick)

    def mind_on(self, name: str, topic: str) -> Mind:
        """A view of which only the holdings on one topic need be up to date."""
        if (name, topic) in self.waiting or (name, None) in self.waiting:
            raise UnsettledError
        return self.minds.get(name, BLANK).at(self.clock.tick)

    @property
    def vectors(self) -> Vectors:
        return self._vectors

    @property
    def made_by(self) -> MadeBy:
        return "play" if self.purpose == "play" else "file"

    def settled_clock(self) -> ClockState:
        if CLOCK in self.waiting:
            raise UnsettledError
        return self.clock

    def at(self, when: int | str) -> WorldState:
        return self if when == self.clock.tick else self.base.at(when)

    def had(self, bookmark: str) -> None:
        self.base.had(bookmark)

    def saves(self) -> list[Slot]:
        return self.base.saves()

    def stated(self, given: ClaimRef) -> Claim:
        """A claim that is about to enter the story, and so fixes the shape of its predicate."""
        stage = self.stage
        claim = parse_claim(stage, given)
        self.spend(claim.size * (claim.depth + 1))
        predicate = claim.core.predicate if stage.settings.open_vocabulary else None
        if predicate and predicate not in stage.predicates:
            self.change(predicate_named(stage, predicate))
        return claim

    def change(self, change: StageChange) -> None:
        stage = self.stage
        if isinstance(change, Position):
            self._placed += 1
            crowded, name = stage.kept.of(Crowded), change.id
            is_in = change.space in crowded
            if (is_in or stage.space_of(name) in crowded) and stage.entities[
                name
            ].type in CHARACTERS:
                self.entry.stays.append(
                    (name, len(self.entry.logged), change.space if is_in else None)
                )
        else:
            self.spend(weight_on_stage(stage, change))
        if isinstance(change, Definitions) or (
            isinstance(change, _READ_BY_RULES) and stage.definitions
        ):
            self.stage_before = self.stage_before or replace(stage)
            if isinstance(change, Entity):
                self.entities_changed.append(change.id)
        apply(stage, change)
        stamp = () if self._stamped == self.step else (Stamp(self.clock.tick, self.step),)
        self._stamped = self.step
        self.entry.changed.append((STAGE, (*stamp, change)))

    def audience(
        self, named: Iterable[str], *spaces: str | None
    ) -> tuple[Mapping[str, tuple[str, ...]], Crowd | None]:
        """An event's `seen` and `crowd`: some characters, and those who are in some spaces now."""
        stage, seen, crowds = self.stage, set(named), {}
        for space in filter(None, spaces):
            present = stage.present.get(space, NOBODY)
            if len(present) > _CROWD and space not in stage.kept.of(Crowded):
                self.change(Crowded(space))
                self.entry.stays += [(it, len(self.entry.logged), space) for it in present]
            if space in stage.kept.of(Crowded):
                crowds[space] = present
            else:
                seen.update(present)
        listed = dict.fromkeys(sorted(seen), ())
        if not crowds:
            return listed, None
        return Audience(listed, list(crowds.values()).copy), Crowd(tuple(crowds), self._placed)

    def count(self, name: str) -> int:
        """Add one to a tally, and give the new count. `tallied` makes the changes of it."""
        count = self.stage.tallies.get(name, 0) + 1
        apply(self.stage, Tally(name, count))
        return count

    def count_events(self) -> list[str]:
        """Bring the tallies of events up to date, and name them."""
        logged, before = self.entry.logged, self.base.stage.tallies
        counts = {
            f"type {kind}": n for kind, n in Counter(it.type for it in logged.values()).items()
        }
        if logged:
            counts["event"] = len(logged)
        for name, count in counts.items():
            apply(self.stage, Tally(name, before.get(name, 0) + count))
        return list(counts)

    def tallied(self) -> list[Tally]:
        """The tallies that this draft has moved."""
        names = ["fact", "memory", "session", "connection", *self.count_events()]
        now, before = self.stage.tallies, self.base.stage.tallies
        return [Tally(n, now[n]) for n in sorted(names) if now.get(n) != before.get(n)]

    def record(
        self,
        kind: str,
        seen: Mapping[str, tuple[str, ...]],
        name: str | None = None,
        time_ms: int | None = None,
        **details: Any,
    ) -> EventRecord:
        """Log an event."""
        name, time_ms = name or self.next_event_id(), self.time_ms if time_ms is None else time_ms
        event = self.entry.logged[name] = EventRecord(
            id=name,
            type=kind,
            tick=self.clock.tick,
            time_ms=time_ms,
            seen=seen,
            step=self.step,
            cause=self.deed,
            **details,
        )
        return event

    def next_event_id(self) -> str:
        return f"event.{self._events_before + len(self.entry.logged) + 1}"

    def post(
        self,
        character: str,
        step: CharacterStep[M, T],
        message: M,
        topics: Sequence[str] | None = None,
    ) -> Post[T]:
        post = Post(character, step, message, topics)
        self.outbox.append(post)
        return post

    def surroundings(self) -> Surroundings:
        """The stage and the log as they stand, which later writes leave alone."""
        return Surroundings(
            stage=replace(self.stage),
            clock=self.clock,
            mark=self.mark,
            hooks=self.hooks,
            declared=self.declared,
            vectors=self._vectors,
            entry=self.entry,
            so_far=len(self.entry.logged),
            stamp=Stamp(self.clock.tick, self.step),
            stage_before=self.stage_before,
        )

    def address(self, posts: Sequence[Post[Any]]) -> None:
        """A write has ended. Its posts will find the world as it left it."""
        around = self.surroundings()
        self.stage_before, self.entities_changed = None, []
        # A conclusion may be on any topic.
        has_rules = (definitions := self.stage.definitions) is not None and bool(definitions.rules)
        for post in posts:
            post.around = post.around or around
            self.waiting.add(post.character)
            for topic in (
                [None] if post.topics is None or (has_rules and post.topics) else post.topics
            ):
                self.waiting.add((post.character, topic))

    def part(self, *path: str | int) -> AbstractContextManager[None]:
        """Rules work on each part of a request within this, so that an error can name its line."""
        return Within(path, self.problems)

    def begin(self) -> Mark:
        """A mark to `undo` to. The stage that it holds is never changed again."""
        stage, self.stage = self.stage, replace(self.stage)
        own = len(self.outbox), len(self.for_clock), len(self.phase_changes)
        return stage, self.clock, self.minds, self.entry.sizes(), own, self.step, self._placed

    def undo(self, mark: Mark) -> None:
        self.stage, self.clock, self.minds, sizes, own, self.step, self._placed = mark
        posts, for_clock, phases = own
        self._stamped, self.stage_before, self.entities_changed = 0, None, []
        self.entry.cut_back(sizes)
        del self.outbox[posts:], self.for_clock[for_clock:], self.phase_changes[phases:]
