"""The world within a transaction.

A write's rule runs in the stage's task. It checks the request against the draft, changes the
stage, and posts steps, which characters then take in their own tasks. Only the rule may refuse.
Steps wait in the outbox until a rule reads a character that has some waiting, so a run of
unrelated writes shares one round of messages.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Concatenate, Generic, Literal, NamedTuple, ParamSpec, TypeVar

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from ..values.errors import Problem, Within
from ..values.fields import ClaimRef
from .claim_text import parse_claim, predicate_named
from .claims import Claim
from .clock_state import ClockChange, ClockState
from .hooks import PhaseChange
from .log import CLOCK, STAGE, Entry, EventRecord
from .mind import BLANK, Mind, MindEditor
from .stage import Stage, StageChange, Tally
from .world_state import WorldState

P = ParamSpec("P")
T = TypeVar("T")


class UnsettledError(Exception):
    """The rule needs the outbox delivered first. It is then run again from its start."""


class Consult(NamedTuple):
    """A user's hook to ask before a step. The step gets the answer as its last argument."""

    hook: Literal["believe", "appraise"]
    about: Callable[[Mind], object]


class Post(Struct, Generic[T], gc=False):
    """A step for a character to take. `value` is its outcome, once taken."""

    character: str
    step: Callable[..., T]
    args: tuple[Any, ...]
    topics: Sequence[str] | None = None
    """If given, the step changes no holding on any other topic."""
    consult: Consult | None = None
    value: T = None  # type: ignore[assignment]


Mark = tuple[
    Stage, ClockState, "HashTrieMap[str, Mind]", tuple[int, int, int, int, int], int, int, int
]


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
        self.mark, self.hooks = base.mark, base.hooks
        self.log = self.entry = Entry(base.log, number, base.clock.tick)
        self.scenario_triggers = scenario_triggers
        self.outbox: list[Post[Any]] = []
        self.for_clock: list[ClockChange] = []
        self.phase_changes: list[PhaseChange] = []
        """Those that the `on_phase` hook has yet to hear of."""
        self.waiting: set[str | tuple[str, str | None]] = set()
        """The actors to which earlier rules have posted, alone and with each post's topics."""
        self._events_before = base.stage.tallies.get("event", 0)
        self.acting: str | None = None
        """The character whose act this is, if it is one."""
        self.answers: dict[str, Callable[[], object]] = {}
        """The results to store with the entry's attempts, once the characters have answered."""
        self.problems: list[Problem] | None = None
        """A dry run collects the errors of a request's parts here, and goes on."""

    def mind(self, name: str) -> Mind:
        if name in self.waiting:
            raise UnsettledError
        return self.minds.get(name, BLANK)

    def mind_on(self, name: str, topic: str) -> Mind:
        """A view of which only the holdings on one topic need be up to date."""
        if (name, topic) in self.waiting or (name, None) in self.waiting:
            raise UnsettledError
        return self.minds.get(name, BLANK)

    def settled_clock(self) -> ClockState:
        if CLOCK in self.waiting:
            raise UnsettledError
        return self.clock

    def at(self, when: int | str) -> WorldState:
        return self if when == self.clock.tick else self.base.at(when)

    def vocabularies(self) -> Iterable[Callable[[], Stage]]:
        return self.base.vocabularies()

    def stated(self, given: ClaimRef) -> Claim:
        """A claim that is about to enter the story, and so fixes the shape of its predicate."""
        stage = self.stage
        claim = parse_claim(stage, given)
        predicate = claim.core.predicate if stage.settings.open_vocabulary else None
        if predicate and predicate not in stage.predicates:
            self.change(predicate_named(stage, predicate))
        return claim

    def change(self, change: StageChange) -> None:
        self.stage.apply(change)
        self.entry.changed.append((STAGE, (change,)))

    def count(self, name: str) -> int:
        """Add one to a tally, and give the new count. `tallied` makes the changes of it."""
        tallies = self.stage.tallies
        count = tallies.get(name, 0) + 1
        self.stage.tallies = tallies.insert(name, count)
        return count

    def count_events(self) -> list[str]:
        """Bring the tallies of events up to date, and name them."""
        logged, before = self.entry.logged, self.base.stage.tallies
        counts = {
            f"type {kind}": n for kind, n in Counter(it.type for it in logged.values()).items()
        }
        if logged:
            counts["event"] = len(logged)
            totals = {name: before.get(name, 0) + count for name, count in counts.items()}
            self.stage.tallies = self.stage.tallies.update(totals)
        return list(counts)

    def tallied(self) -> list[Tally]:
        """The tallies that this draft has moved."""
        names = ["fact", "memory", "session", "connection", *self.count_events()]
        now, before = self.stage.tallies, self.base.stage.tallies
        return [Tally(n, now[n]) for n in sorted(names) if now.get(n) != before.get(n)]

    def record(
        self,
        kind: str,
        seen: dict[str, tuple[str, ...]],
        name: str | None = None,
        time_ms: int | None = None,
        **details: Any,
    ) -> EventRecord:
        """Log an event."""
        name, time_ms = name or self.next_event_id(), self.time_ms if time_ms is None else time_ms
        event = self.entry.logged[name] = EventRecord(
            id=name, type=kind, tick=self.clock.tick, time_ms=time_ms, seen=seen, **details
        )
        return event

    def next_event_id(self) -> str:
        return f"event.{self._events_before + len(self.entry.logged) + 1}"

    def post(
        self,
        character: str,
        step: Callable[Concatenate[MindEditor, P], T],
        *args: P.args,
        **_: P.kwargs,
    ) -> Post[T]:
        post = Post(character, step, args)
        self.outbox.append(post)
        return post

    def part(self, *path: str | int) -> AbstractContextManager[None]:
        """Rules work on each part of a request within this, so that an error can name its line."""
        return Within(path, self.problems)

    def begin(self) -> Mark:
        """A mark to `undo` to. The stage that it holds is never changed again."""
        stage, self.stage = self.stage, replace(self.stage)
        sizes = len(self.outbox), len(self.for_clock), len(self.phase_changes)
        return stage, self.clock, self.minds, self.entry.sizes(), *sizes

    def undo(self, mark: Mark) -> None:
        self.stage, self.clock, self.minds, sizes, posts, for_clock, phases = mark
        self.entry.cut_back(sizes)
        del self.outbox[posts:], self.for_clock[for_clock:], self.phase_changes[phases:]
