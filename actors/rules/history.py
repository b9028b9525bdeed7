"""The one reader of history. Whatever asks what changed, or replays a mind, does it here."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from ..state.claims import Claim
from ..state.clock_state import PhaseSet
from ..state.grounds import GroundRecord, GroundsRecord
from ..state.holding_records import (
    HoldingEnded,
    HoldingSet,
    HoldingsFaded,
    Lapsed,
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
    Gap,
    Log,
    Resumed,
    Row,
)
from ..state.mentions import FADING, GAP, PACKED, mention_of
from ..state.mind import BLANK, Mind
from ..state.mind_editor import MindEditor
from ..state.mind_records import Fading, MemoryRecord, MindChange, Retired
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


class When(NamedTuple):
    """A place in the one order of a story. See `Stamp`."""

    tick: int
    moment: int
    step: int


class TickState(NamedTuple):
    """A character at the end of a tick, and its changes since the last, with their ticks."""

    tick: int
    mind: Mind
    changes: list[tuple[int, MindChange]]


def changes(world: WorldState, actor: str, kind: type[T]) -> Iterator[tuple[int, T]]:
    """An actor's changes of one kind, with their ticks, oldest first."""
    return _of_kind(world.log, actor, kind)


def rows(world: WorldState, actor: str) -> Iterator[Row]:
    """An actor's changes moment by moment, with any `Gap` or `Resumed` that compaction left."""
    return world.log.changes(actor)


def stepped(world: WorldState, actor: str) -> Iterator[tuple[When, Any]]:
    """All of an actor's `changes`, with their places. In format 1, a moment is one step."""
    when = When(0, 0, 0)
    for number, tick, made in world.log.changes(actor):
        when = when if number == when.moment else When(tick, number, 0)
        for change in () if _begins(made, Gap) else made:
            if isinstance(change, Stamp):
                when = When(tick, number, change.step)
            yield when, change


def changes_to_come(world: WorldState, actor: str, kind: type[T]) -> Iterator[tuple[int, T]]:
    """The same, between a past moment and the present that it led to."""
    later = world.future()
    return _of_kind(later[1] if later else NO_HISTORY, actor, kind)


def set_up(world: WorldState, actor: str) -> Sequence[Any]:
    """An actor's changes in the first moment."""
    return next(world.log.changes(actor))[2]


def _of_kind(
    log: Log, actor: str, kind: Any, mentions: Collection[int] = (), *, remnants: bool = False
) -> Iterator[tuple[int, Any]]:
    """`remnants` are what compaction has left in the place of the changes that it dropped."""
    rows = (it for it in log.changes(actor, mentions) if remnants or not _begins(it[2], Gap))
    return ((tick, it) for _, tick, made in rows for it in made if isinstance(it, kind))


def _begins(made: Sequence[Any], kind: Any) -> bool:
    return bool(made) and isinstance(made[0], kind)


def last_gap(world: WorldState) -> tuple[int, list[Any]]:
    """The moment since which history is whole, or 0, with the stage's remnants and snapshot."""
    found: tuple[int, list[Any]] = 0, []
    for number, _, made in world.log.changes(STAGE, [GAP]):
        if _begins(made, Gap | Resumed):
            found = number, [*(found[1] if number == found[0] else ()), *made]
    return found


def whole_since(world: WorldState) -> int:
    """The first tick from whose end on nothing has been compacted."""
    return max((tick for tick, _ in _of_kind(world.log, STAGE, Resumed, [GAP])), default=0)


def ended(world: WorldState, holder: str, near: Claim | None = None) -> Iterator[Claim]:
    """The claims of a character's holdings that have ended, oldest first: at least those `near`."""
    mentions = [mention_of(near.topic)] if near else []
    made = _of_kind(world.log, holder, HoldingEnded | Lapsed, mentions, remnants=True)
    return (it.claim for _, it in made)


def versions(world: WorldState, character: str, memory: str) -> list[MemoryRecord]:
    made = _of_kind(world.log, character, MemoryRecord, [mention_of(memory)])
    found: dict[tuple[int, bool], MemoryRecord] = {}
    for _, it in made:
        if it.id == memory:  # A snapshot may restate a version.
            found.setdefault((it.version, it.forgotten), it)
    return list(found.values())


def grounds_ever(world: WorldState, character: str, claim: Claim) -> Iterator[GroundRecord]:
    """Those that a character has for a claim now, and then all that it has had."""
    if now := world.mind(character).grounds.get(claim.text):
        yield from now.grounds
    mentions = [mention_of(claim.topic)]
    for _, record in _of_kind(world.log, character, GroundsRecord, mentions, remnants=True):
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
            if not _begins(made, Gap | Resumed):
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
    resumed = -1
    for tick, change in _of_kind(
        log, holder, kinds | Resumed, [mention_of(only.topic), FADING] if only else ()
    ):
        if isinstance(change, Resumed):
            editor, resumed = MindEditor(BLANK), tick
            continue
        if isinstance(change, Stamp | Fading):
            if claim and isinstance(change, Stamp) and tick != resumed:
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
            if isinstance(change, Resumed):
                editor = MindEditor(BLANK)
            else:
                editor.make(change)
        editor.changes.clear()
        yield TickState(tick, editor.view().at(tick), since)


def canons(world: WorldState, ticks: Iterable[int]) -> Iterator[Stage]:
    """At each of `ticks`, which must rise, a stage that has only the facts."""
    canon = Stage()
    for _, since in _up_to_each(
        ticks, _of_kind(world.log, STAGE, FactRecord | FactDropped | Resumed)
    ):
        for _, change in since:
            canon = _after(canon, change)
        yield canon


def _after(stage: Stage, change: Any) -> Stage:
    return Stage() if isinstance(change, Resumed) else stage_after(stage, [change])


def as_they_left(world: WorldState) -> Iterator[tuple[str, Retired]]:
    """Format 1 did not keep what was public as a character retired, but its history tells."""
    waiting = {
        it.id for it in world.stage.cast() if it.retired and Retired not in world.mind(it.id).kept
    }
    for name in sorted(waiting):
        for _, left in islice(_of_kind(world.log, name, Retired, [FADING], remnants=True), 1):
            waiting.remove(name)
            yield name, left
    before = stage = Stage()
    kinds = Entity | Position | FactRecord | FactDropped | Resumed
    for _, change in _of_kind(world.log, STAGE, kinds) if waiting else ():
        if isinstance(change, Entity) and change.retired and (name := change.id) in waiting:
            waiting.remove(name)
            yield name, Retired(public=tuple(before.public.all()), space=before.space_of(name))
        before, stage = stage, _after(stage, change)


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
