"""The phases of a saved world, and the triggers behind them."""

from functools import cache
from typing import NamedTuple

import msgspec

from ...actors.rules import history
from ...actors.rules.conditions import Condition
from ...actors.state.clock_state import PhaseSet
from ...actors.state.log import CLOCK, Fired
from ...actors.state.world_state import WorldState
from ...actors.values.convert import convert
from ...actors.values.prose import unpacked
from .condition_text import in_words
from .scope import Scope


class Milestone(NamedTuple):
    """A phase that began, a trigger that fired, or both. `reason` is the trigger's condition."""

    tick: int
    phase: str | None
    trigger: str | None = None
    reason: str | None = None


def _all_milestones(world: WorldState) -> list[Milestone]:
    """In order, beginning with the phase that the story opened in."""
    _, opening = next(history.changes(world, CLOCK, PhaseSet))
    reason = cache(lambda text: in_words(world, convert(msgspec.json.decode(text), Condition)))
    fired = (
        Milestone(tick, note.phase, note.trigger, reason(note.condition))
        for tick, note in history.notes(world, Fired)
    )
    found = [Milestone(0, opening.phase)]
    # Firings are noted apart from the events, and those that set a phase say where they belong.
    for event in history.events(world, "phase"):
        change = unpacked(event.payload)
        if change["trigger"] is None:
            found.append(Milestone(event.tick, change["phase"]))
            continue
        for firing in fired:
            found.append(firing)
            if firing.phase:
                break
    return sorted([*found, *fired], key=lambda milestone: milestone.tick)


def milestones(scope: Scope, most: int) -> tuple[list[Milestone], int]:
    """At most so many, phases before other firings, and how many were left out."""
    marks = [mark for mark in _all_milestones(scope.world) if mark.tick >= scope.first]
    kept = sorted(range(len(marks)), key=lambda at: marks[at].phase is None)[:most]
    return [marks[at] for at in sorted(kept)], len(marks) - len(kept)
