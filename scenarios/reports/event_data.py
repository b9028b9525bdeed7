"""The phases of a saved world, the triggers behind them, and its other events in words."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import msgspec

from ...actors.rules import history
from ...actors.rules.conditions import Condition
from ...actors.state.clock_state import PhaseSet
from ...actors.state.log import CLOCK, Breached, EventRecord, Fired, Skipped
from ...actors.state.world_state import WorldState
from ...actors.values.convert import convert
from ...actors.values.fields import RESERVED_EVENTS
from ...actors.values.prose import on_one_line, unpacked
from ...actors.values.record import Record
from ..shared.deeds import deed_in_words, is_question, question_in_words
from .condition_text import in_words
from .scope import Scope


class Milestone(NamedTuple):
    """A phase that began, a trigger that fired, or both. `reason` is the trigger's condition."""

    tick: int
    phase: str | None
    trigger: str | None = None
    reason: str | None = None


class Happening(NamedTuple):
    tick: int
    kind: str
    text: str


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


def _line(world: WorldState, event: EventRecord) -> str:
    if event.deed:
        return deed_in_words(world.stage, event)
    if is_question(event):
        return f"{question_in_words(world.stage, event)}."
    name = world.stage.name_of
    actors = [name(each) for each in (event.character or event.source, event.target) if each]
    who = " → ".join(actors) or ", ".join(map(name, sorted(event.seen)[:4]))
    if not actors and len(event.seen) > 4:
        who += f" and {len(event.seen) - 4:,} more"
    where = f"in {name(event.space)}" if event.space else ""
    title = f"“{on_one_line(event.content.text)}”" if event.content else ""
    return " · ".join(filter(None, (title, who, where)))


def _all_happenings(scope: Scope) -> Iterator[Happening]:
    world, name = scope.world, scope.world.stage.name_of
    wanted = {character.id for character in scope.who}
    for tick, note in history.notes(world, Record):
        if isinstance(note, Breached) and (not wanted or wanted & {note.speaker, note.hearer}):
            fact = world.stage.facts.get(note.fact)
            secret = f"the secret “{note.fact}”" if fact and fact.named else "a secret"
            yield Happening(
                tick, "breach", f"{name(note.speaker)} let {secret} out to {name(note.hearer)}"
            )
        elif isinstance(note, Skipped) and note.origin != "turn":
            yield Happening(tick, "skipped", f"A {note.origin}’s {note.operation}: {note.reason}")
    logged = (tally[5:] for tally in world.stage.tallies if tally.startswith("type "))
    if types := sorted(set(logged) - RESERVED_EVENTS.keys()):  # Those are told elsewhere.
        for event in history.events(world, *types):
            if not wanted or not wanted.isdisjoint(event.seen):
                yield Happening(event.tick, event.type, _line(world, event))


def happenings(scope: Scope, most: int) -> tuple[list[Happening], int]:
    """At most so many, shared fairly among the ticks, and how many were left out."""
    seen: Counter[int] = Counter()
    ranked = []
    for happening in _all_happenings(scope):
        if happening.tick >= scope.first:
            seen[happening.tick] += 1
            ranked.append((seen[happening.tick], happening))
            if len(ranked) > 2 * most:
                ranked = sorted(ranked)[:most]
    kept = sorted(sorted(ranked)[:most], key=lambda entry: (entry[1].tick, entry[0]))
    return [happening for _, happening in kept], seen.total() - len(kept)
