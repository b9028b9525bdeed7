"""Where two saved worlds part, and how they differ in the end."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from attrs import frozen

from ...actors.rules import history
from ...actors.state.log import CLOCK, STAGE
from ...actors.state.stage_records import Settings, Tally
from ...actors.state.world_state import WorldState
from ...actors.values.record import Record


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


def _history(world: WorldState, actor: str | None) -> Iterator[tuple[int, Any]]:
    """An actor's changes, or with None the events. Settings are left out, or two seeds would
    always part at tick 0; and so are counts, which show how writes were grouped."""
    if actor is None:
        return ((event.tick, event) for event in history.events(world))
    changes = history.changes(world, actor, Record)
    return (pair for pair in changes if not isinstance(pair[1], Settings | Tally))


def _cast(a: WorldState, b: WorldState) -> list[str]:
    return list(dict.fromkeys(it.id for world in (a, b) for it in world.stage.cast()))


def parting(a: WorldState, b: WorldState) -> tuple[int | None, list[str]]:
    """The first tick that both have reached and that went differently, and for whom it did."""
    last, parted = min(a.clock.tick, b.clock.tick), list[str | None]()
    for actor in (None, STAGE, CLOCK, *_cast(a, b)):
        for pair in zip_longest(_history(a, actor), _history(b, actor)):
            tick = min(side[0] for side in pair if side)
            if tick > last:
                break
            if pair[0] != pair[1]:
                last, parted = tick, [*parted, actor] if tick == last else [actor]
                break
    return last if parted else None, [it for it in parted if it and it not in (STAGE, CLOCK)]


def differences(
    of: Callable[[WorldState], Mapping[str, Any]], a: WorldState, b: WorldState
) -> list[Difference]:
    ours, theirs = of(a), of(b)
    pairs = (Difference(name, ours.get(name), theirs.get(name)) for name in {**ours, **theirs})
    return [it for it in pairs if it.a != it.b]


def belief_differences(a: WorldState, b: WorldState) -> list[BeliefDifference]:
    """Those that only one world has come first."""
    found = []
    for holder in _cast(a, b):

        def held(world: WorldState, holder: str = holder) -> dict[str, Any]:
            return {
                it.record.claim.text: {
                    "attitude": it.record.attitude,
                    "confidence": round(it.confidence, 9),
                    "accessibility": it.record.accessibility,
                }
                for it in world.mind(holder).all_holdings()
            }

        found += [BeliefDifference(holder, it.name, it.a, it.b) for it in differences(held, a, b)]
    return sorted(found, key=lambda it: bool(it.a and it.b))


def _ticks_by_name(times: Sequence[tuple[str, int]]) -> dict[str, list[int]]:
    ticks: dict[str, list[int]] = {}
    for name, tick in times:
        ticks.setdefault(name, []).append(tick)
    return ticks


def _places(world: WorldState) -> dict[str, str | None]:
    return {name: it.space for name, it in sorted(world.stage.positions.items())}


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
    }
