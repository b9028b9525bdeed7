"""The one reader of history. Whatever asks what changed, or replays a mind, does it here."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from ..state.claims import Claim
from ..state.clock_state import PhaseSet
from ..state.holding_records import (
    HoldingEnded,
    HoldingSet,
    HoldingsFaded,
    LiveHolding,
    TellingDismissed,
)
from ..state.log import CLOCK, NO_HISTORY, STAGE, EventFilter, EventRecord, Fired, Log
from ..state.mind import BLANK, Mind
from ..state.mind_editor import MindEditor
from ..state.mind_records import MindChange
from ..state.stage import Stage
from ..state.stage_editor import stage_after
from ..state.stage_records import FactDropped, FactRecord
from ..state.world_state import WorldState

T = TypeVar("T")


class HoldingChangeAt(NamedTuple):
    """One change to a character's hold on a claim, with the holding before it and after."""

    tick: int
    claim: Claim
    change: HoldingSet | HoldingsFaded | HoldingEnded | TellingDismissed
    before: LiveHolding | None
    after: LiveHolding | None


class TickState(NamedTuple):
    """A character at the end of a tick, and its changes since the last, with their ticks."""

    tick: int
    mind: Mind
    changes: list[tuple[int, MindChange]]


def changes(world: WorldState, actor: str, kind: type[T]) -> Iterator[tuple[int, T]]:
    """An actor's changes of one kind, with their ticks, oldest first."""
    return _of_kind(world.log, actor, kind)


def changes_to_come(world: WorldState, actor: str, kind: type[T]) -> Iterator[tuple[int, T]]:
    """The same, between a past moment and the present that it led to."""
    later = world.future()
    return _of_kind(later[1] if later else NO_HISTORY, actor, kind)


def set_up(world: WorldState, actor: str) -> Sequence[Any]:
    """An actor's changes in the first moment."""
    return next(world.log.changes(actor))[1]


def _of_kind(log: Log, actor: str, kind: Any) -> Iterator[tuple[int, Any]]:
    return ((tick, it) for tick, made in log.changes(actor) for it in made if isinstance(it, kind))


def notes(world: WorldState, kind: type[T]) -> Iterator[tuple[int, T]]:
    return ((tick, note) for tick, note in world.log.notes() if isinstance(note, kind))


def events(world: WorldState, *types: str, newest_first: bool = False) -> Iterator[EventRecord]:
    """All of them, or those of some types."""
    return (it for _, it in world.log.events(EventFilter(types=types), newest_first=newest_first))


def firings(world: WorldState) -> list[tuple[str, int]]:
    return [(note.trigger, tick) for tick, note in notes(world, Fired)]


def phases_entered(world: WorldState) -> list[tuple[str, int]]:
    return [(it.phase, tick) for tick, it in changes(world, CLOCK, PhaseSet)]


def holding_changes(
    world: WorldState, holder: str, claim: Claim | None = None
) -> Iterator[HoldingChangeAt]:
    """What became of a character's holdings, oldest first. Of one claim, its fading too."""
    editor = MindEditor(BLANK)
    kinds = HoldingSet | HoldingEnded | TellingDismissed | HoldingsFaded
    for tick, change in _of_kind(world.log, holder, kinds):
        about = claim if isinstance(change, HoldingsFaded) else change.claim
        wanted = about is not None and claim in (None, about)
        before = editor.mind.holdings.find(about) if about and wanted else None
        editor.make(change)
        editor.changes.clear()
        if about and wanted:
            after = editor.mind.holdings.find(about)
            if before != after or not isinstance(change, HoldingsFaded):
                yield HoldingChangeAt(
                    tick=tick, claim=about, change=change, before=before, after=after
                )


def minds(world: WorldState, holder: str, ticks: Iterable[int]) -> Iterator[TickState]:
    """A character at each of `ticks`, which must rise."""
    editor = MindEditor(BLANK)
    for tick, since in _up_to_each(ticks, _of_kind(world.log, holder, object)):
        for _, change in since:
            editor.make(change)
        editor.changes.clear()
        yield TickState(tick, editor.view(), since)


def canons(world: WorldState, ticks: Iterable[int]) -> Iterator[Stage]:
    """At each of `ticks`, which must rise, a stage that has only the facts."""
    canon = Stage()
    for _, since in _up_to_each(ticks, _of_kind(world.log, STAGE, FactRecord | FactDropped)):
        yield (canon := stage_after(canon, (it for _, it in since)) if since else canon)


def _up_to_each(
    ticks: Iterable[int], made: Iterator[tuple[int, T]]
) -> Iterator[tuple[int, list[tuple[int, T]]]]:
    waiting = next(made, None)
    for tick in ticks:
        since = []
        while waiting and waiting[0] <= tick:
            since.append(waiting)
            waiting = next(made, None)
        yield tick, since


def is_restatement(turn: HoldingChangeAt) -> bool:
    return isinstance(turn.change, HoldingSet) and turn.change.change == "kept"
