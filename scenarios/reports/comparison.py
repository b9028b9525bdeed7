"""Where two saved worlds part, and how they differ in the end."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from attrs import frozen

from ...actors.operations.status import casting_of
from ...actors.rules import history
from ...actors.state.deeds import Acted, Clue, Placed
from ...actors.state.definitions import Definitions
from ...actors.state.grounds import GroundsRecord, LastWord
from ...actors.state.holding_records import HoldingsFaded
from ...actors.state.log import CLOCK, STAGE
from ...actors.state.mind import Mind
from ...actors.state.mind_records import (
    Drawn,
    Fading,
    HookState,
    HookStateEdited,
    MemoriesFaded,
    Retired,
)
from ...actors.state.mood import Mood
from ...actors.state.stage_records import Crowded, Curves, Presentation, Settings, Tally
from ...actors.state.stamp import Stamp
from ...actors.state.world_state import WorldState
from ...actors.values.record import Record
from ..shared.deeds import all_arcs


@frozen
class Difference:
    """What each world has under one name. None is nothing."""

    name: str
    a: Any
    b: Any


@frozen
class BeliefDifference:
    holder: str
    claim: str
    a: Mapping[str, Any] | None
    b: Mapping[str, Any] | None


_TOLERANCE = 1e-9
_BOOKKEEPING = Settings | Presentation | Tally | Stamp | Curves | Crowded | Fading | Retired | Drawn
"""How a story was saved. With settings, two seeds would always part at tick 0."""
_REASONS = Definitions | GroundsRecord | LastWord | Acted | Clue | Placed
"""Two stories part where other rules, grounds or motives first lead to other holdings or deeds."""
_DRIFT = HoldingsFaded | MemoriesFaded | Mood | HookState | HookStateEdited
"""One file may spell these out where another works them out, so their effects are compared."""
_UNTOLD = {"step", "crowd", "way", "via", "made_by", "wording", "cause", "deed"}
"""Fields that format 1 or one `weighing` lacks, or that only give the reasons for the rest."""


def _alike(a: Any, b: Any) -> bool:
    if a == b:
        return True
    if isinstance(a, Record) and type(a) is type(b):
        names = (it for it in a.__struct_fields__ if it not in _UNTOLD)
        return all(_alike(getattr(a, it), getattr(b, it)) for it in names)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_alike(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_alike, a, b))
    return isinstance(a, float) and isinstance(b, float) and abs(a - b) <= _TOLERANCE


def _history(world: WorldState, actor: str | None) -> Iterator[tuple[int, Any]]:
    """An actor's changes, or with None the events."""
    if actor is None:
        return ((event.tick, event) for event in history.events(world))
    changes = history.changes(world, actor, Record)
    return (pair for pair in changes if not isinstance(pair[1], _BOOKKEEPING | _REASONS | _DRIFT))


def _first_unlike(a: WorldState, b: WorldState, actor: str | None, last: int) -> int | None:
    for pair in zip_longest(_history(a, actor), _history(b, actor)):
        if (tick := min(side[0] for side in pair if side)) > last:
            break
        if not _alike(*pair):
            return int(tick)
    return None


def _first_drift(a: WorldState, b: WorldState, name: str, last: int) -> int | None:
    """The first tick at whose end a character's numbers, or its hooks' state, differ."""
    kinds: Any = Fading | _DRIFT
    ours, theirs = (list(history.changes(it, name, kinds)) for it in (a, b))
    if ours == theirs:
        return None
    ticks = range(last + 1)
    for pair in zip(history.minds(a, name, ticks), history.minds(b, name, ticks), strict=True):
        may_differ = pair[0].mind.fading != pair[1].mind.fading or any(it.changes for it in pair)
        if may_differ and not _alike(*(_drifting(it.mind) for it in pair)):
            return pair[0].tick
    return None


def _drifting(mind: Mind) -> list[Any]:
    saliences = {name: it.salience for name, it in mind.memories.items()}
    return [list(mind.confidences()), saliences, mind.emotion, mind.state]


def _cast(a: WorldState, b: WorldState) -> list[str]:
    return list(dict.fromkeys(it.id for world in (a, b) for it in world.stage.cast()))


def parting(a: WorldState, b: WorldState) -> tuple[int | None, list[str]]:
    """The first tick that both have reached and that went differently, and for whom it did."""
    last, cast = min(a.clock.tick, b.clock.tick), _cast(a, b)
    parted: dict[str | None, int] = {}
    for actor in (None, STAGE, CLOCK, *cast):
        if (tick := _first_unlike(a, b, actor, last)) is not None:
            last = parted[actor] = tick
    for name in cast:
        if (tick := _first_drift(a, b, name, last)) is not None:
            last = parted[name] = tick
    return last if parted else None, [it for it in cast if parted.get(it) == last]


def differences(
    of: Callable[[WorldState], Mapping[str, Any]], a: WorldState, b: WorldState
) -> list[Difference]:
    ours, theirs = of(a), of(b)
    pairs = (Difference(name, ours.get(name), theirs.get(name)) for name in {**ours, **theirs})
    return [it for it in pairs if not _alike(it.a, it.b)]


def belief_differences(a: WorldState, b: WorldState) -> list[BeliefDifference]:
    """Those that only one world has come first."""
    found = []
    for holder in _cast(a, b):

        def held(world: WorldState, holder: str = holder) -> dict[str, Any]:
            return {
                it.record.claim.text: {
                    "attitude": it.record.attitude,
                    "confidence": it.confidence,
                    "accessibility": it.record.accessibility,
                }
                for it in world.mind(holder).all_holdings()
            }

        for it in differences(held, a, b):
            sides = (
                side and side | {"confidence": round(side["confidence"], 9)}
                for side in (it.a, it.b)
            )
            found.append(BeliefDifference(holder, it.name, *sides))
    return sorted(found, key=lambda it: bool(it.a and it.b))


def _ticks_by_name(times: Sequence[tuple[str, int]]) -> dict[str, list[int]]:
    ticks: dict[str, list[int]] = {}
    for name, tick in times:
        ticks.setdefault(name, []).append(tick)
    return ticks


def _places(world: WorldState) -> dict[str, str | None]:
    return {name: it.space for name, it in sorted(world.stage.positions.items())}


def _carriers(world: WorldState) -> dict[str, str | None]:
    return {name: it.carrier for name, it in sorted(world.stage.kept.of(Placed).items())}


def _arcs(world: WorldState) -> dict[str, list[int]]:
    return _ticks_by_name([(it.arc, it.last_tick) for it in all_arcs(world)])


def _facts(world: WorldState) -> dict[str, str]:
    facts = sorted(world.stage.facts.values(), key=lambda it: it.order)
    return {it.claim.text: it.visibility for it in facts if it.is_true}


def _side(world: WorldState) -> dict[str, Any]:
    settings, clock = world.stage.settings, world.clock
    return {
        "name": settings.name,
        "seed": settings.seed,
        "tick": clock.tick,
        "phase": clock.phase,
        "digest": world.mark.digest,
    }


def compared(a: WorldState, b: WorldState, parted_at: int | None) -> dict[str, Any]:
    return {
        "same": a.mark.digest == b.mark.digest,
        "parted_at": parted_at,
        "a": _side(a),
        "b": _side(b),
        "beliefs": belief_differences(a, b),
        "triggers": differences(lambda it: _ticks_by_name(history.firings(it)), a, b),
        "phases": differences(lambda it: _ticks_by_name(history.phases_entered(it)), a, b),
        "facts": differences(_facts, a, b),
        "places": differences(_places, a, b),
        "carriers": differences(_carriers, a, b),
        "casting": differences(lambda it: casting_of(it.stage), a, b),
        "arcs": differences(_arcs, a, b),
    }
