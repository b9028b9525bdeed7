"""The one reader of history. Whatever asks what changed, or replays a mind, does it here."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from ..state.claims import Claim
from ..state.clock_state import PhaseSet
from ..state.grounds import GroundRecord, GroundsRecord
from ..state.holding_records import (
    HoldingEnded,
    HoldingSet,
    HoldingsFaded,
    LiveHolding,
    TellingDismissed,
)
from ..state.log import (
    CLOCK,
    EVENT_BITS,
    NO_HISTORY,
    STAGE,
    Entry,
    EventFilter,
    EventRecord,
    Fired,
    Log,
)
from ..state.mentions import FADING, PACKED, mention_of
from ..state.mind import BLANK, Mind
from ..state.mind_editor import MindEditor
from ..state.mind_records import Fading, MemoryRecord, MindChange
from ..state.stage import Stage
from ..state.stage_editor import stage_after
from ..state.stage_records import CHARACTERS, Entity, FactDropped, FactRecord, Position
from ..state.stamp import Stamp
from ..state.world_state import WorldState

T = TypeVar("T")

_SMALL_CAST = 64
"""Up to this, asking everyone is quicker than asking the index."""
_BY_THE_CURVE = HoldingsFaded(b"")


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
    return next(world.log.changes(actor))[2]


def _of_kind(
    log: Log, actor: str, kind: Any, mentions: Collection[int] = ()
) -> Iterator[tuple[int, Any]]:
    rows = log.changes(actor, mentions)
    return ((tick, it) for _, tick, made in rows for it in made if isinstance(it, kind))


def versions(world: WorldState, character: str, memory: str) -> list[MemoryRecord]:
    made = _of_kind(world.log, character, MemoryRecord, [mention_of(memory)])
    return [it for _, it in made if it.id == memory]


def grounds_ever(world: WorldState, character: str, claim: Claim) -> Iterator[GroundRecord]:
    """Those that a character has for a claim now, and then all that it has had."""
    if now := world.mind(character).grounds.get(claim.text):
        yield from now.grounds
    for _, record in _of_kind(world.log, character, GroundsRecord, [mention_of(claim.topic)]):
        if record.claim == claim:
            yield from record.grounds


def may_hold(world: WorldState, claim: Claim) -> Iterable[Entity]:
    """Some of the cast, among whom are all who hold a claim."""
    stage = world.stage
    if len(stage.entities) <= _SMALL_CAST or stage.public.near(claim):
        return stage.cast()
    names = set(world.log.mentioners(mention_of(claim.topic)))
    return [it for it in map(stage.entities.get, names) if it and it.type in CHARACTERS]


def notes(world: WorldState, kind: type[T]) -> Iterator[tuple[int, T]]:
    return ((tick, note) for tick, note in world.log.notes() if isinstance(note, kind))


def events(world: WorldState, *types: str, newest_first: bool = False) -> Iterator[EventRecord]:
    """All of them, or those of some types."""
    return (it for _, it in world.log.events(EventFilter(types=types), newest_first=newest_first))


def moments(
    world: WorldState, actors: Iterable[str], types: Collection[str], mentions: Collection[int] = ()
) -> Iterator[Entry]:
    """Oldest first, each moment's events of some types and its changes by some actors."""
    entries: dict[int, Entry] = {}

    def entry(number: int, tick: int) -> Entry:
        return entries.get(number) or entries.setdefault(number, Entry(NO_HISTORY, number, tick))

    for key, event in world.log.events(EventFilter(types=types)) if types else ():
        entry(key >> EVENT_BITS, event.tick).logged[event.id] = event
    for actor in actors:
        for number, tick, made in world.log.changes(actor, () if actor == STAGE else mentions):
            entry(number, tick).changed.append((actor, made))
    return (entries[number] for number in sorted(entries))


def firings(world: WorldState) -> list[tuple[str, int]]:
    return [(note.trigger, tick) for tick, note in notes(world, Fired)]


def phases_entered(world: WorldState) -> list[tuple[str, int]]:
    return [(it.phase, tick) for tick, it in changes(world, CLOCK, PhaseSet)]


def holding_changes(
    world: WorldState, holder: str, claim: Claim | None = None
) -> Iterator[HoldingChangeAt]:
    """What became of a character's holdings, oldest first. Of one claim, its fading too."""
    editor, log = MindEditor(BLANK), world.log
    only = claim if claim and not log.mentions(holder, PACKED) else None
    kinds = Stamp | Fading | HoldingSet | HoldingEnded | TellingDismissed | HoldingsFaded
    for tick, change in _of_kind(
        log, holder, kinds, [mention_of(only.topic), FADING] if only else ()
    ):
        if isinstance(change, Stamp | Fading):
            if claim and isinstance(change, Stamp):
                yield from _runs(editor.mind, claim, change.tick)
            editor.make(change)
            continue
        about = claim if isinstance(change, HoldingsFaded) else change.claim
        if about is None or claim not in (None, about):
            if not only:
                editor.make(change)
            continue
        before = editor.mind.holding(about)
        editor.make(change)
        editor.changes.clear()
        after = editor.mind.holding(about)
        if before != after or not isinstance(change, HoldingsFaded):
            yield HoldingChangeAt(tick=tick, claim=about, change=change, before=before, after=after)
    if claim:
        yield from _runs(editor.mind, claim, world.clock.tick)


def _runs(mind: Mind, claim: Claim, until: int) -> Iterator[HoldingChangeAt]:
    """The runs of a built-in curve that change a holding, from the mind's tick to a later one."""
    fader, before, last = mind.holding_fader, mind.holding(claim), mind.at(until).holding(claim)
    tick = mind.tick
    while fader and before and last and before.revision != last.revision and tick < until:
        tick += fader.curve.every - tick % fader.curve.every
        after = mind.at(tick).holding(claim)
        if after and after.revision != before.revision:
            yield HoldingChangeAt(
                tick=tick, claim=claim, change=_BY_THE_CURVE, before=before, after=after
            )
        before = after


def minds(world: WorldState, holder: str, ticks: Iterable[int]) -> Iterator[TickState]:
    """A character at each of `ticks`, which must rise."""
    editor = MindEditor(BLANK)
    for tick, since in _up_to_each(ticks, _of_kind(world.log, holder, object)):
        for _, change in since:
            editor.make(change)
        editor.changes.clear()
        yield TickState(tick, editor.view().at(tick), since)


def canons(world: WorldState, ticks: Iterable[int]) -> Iterator[Stage]:
    """At each of `ticks`, which must rise, a stage that has only the facts."""
    canon = Stage()
    for _, since in _up_to_each(ticks, _of_kind(world.log, STAGE, FactRecord | FactDropped)):
        yield (canon := stage_after(canon, (it for _, it in since)) if since else canon)


def stages_on_retiring(
    world: WorldState, characters: Collection[str]
) -> Iterator[tuple[str, Stage]]:
    """Each of those characters, with the stage just before it left its space."""
    before, stage, waiting = Stage(), Stage(), set(characters)
    for _, change in (
        _of_kind(world.log, STAGE, Entity | Position | FactRecord | FactDropped) if waiting else ()
    ):
        if isinstance(change, Entity) and change.retired and change.id in waiting:
            waiting.remove(change.id)
            yield change.id, before
        before, stage = stage, stage_after(stage, [change])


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
