"""What characters chose to do, and what became of things, in a run's narration."""

from collections.abc import Iterator
from typing import Any

from ...actors.operations.status import casting_of
from ...actors.rules import history
from ...actors.state.claim_text import sentence
from ...actors.state.deeds import Noticed, Placed
from ...actors.state.log import STAGE, EventRecord
from ...actors.state.stage import Stage
from ...actors.state.stamp import Stamp
from ...actors.state.world_state import WorldState
from ..shared.deeds import all_arcs, deed_in_words
from ..shared.words import counted, listed
from .sheet import Sheet

_MOST_NAMED, _MOST_OF_AN_ARC = 4, 5


def action_sentences(stage: Stage, event: EventRecord) -> str:
    """With the id that `why_action` takes."""
    deed, parts = event.deed, [deed_in_words(stage, event)]
    assert deed
    if deed.unmet:
        parts.append(f"In vain: it needed “{sentence(stage, deed.unmet)}”.")
    why = [f"{it.text} ({it.weight:+.3g})" for it in deed.reasons if it.weight]
    if held := dict.fromkeys(it.claim for it in deed.premises if it.is_held):
        why.append(f"holds {listed([f'“{sentence(stage, it)}”' for it in held], _MOST_NAMED)}")
    if why:
        parts.append(f"Why: {'; '.join(why)}.")
    return " ".join([*parts, f"[{event.id}]"])


def _stepped(world: WorldState, actor: str, kind: Any) -> Iterator[tuple[int, int, Any]]:
    """Each change with its tick and its step."""
    when = (0, 0)
    for tick, change in history.changes(world, actor, kind | Stamp):
        if isinstance(change, Stamp):
            when = tick, change.step
        else:
            yield tick, when[1] if when[0] == tick else 0, change


def handovers(world: WorldState) -> Iterator[tuple[int, int, Placed, str]]:
    name, carriers = world.stage.name_of, dict[str, str | None]()
    for tick, step, it in _stepped(world, STAGE, Placed):
        before, carriers[it.thing] = carriers.get(it.thing), it.carrier
        if it.carrier and before:
            text = f"{name(it.carrier)} now has {name(it.thing)}, from {name(before)}."
        elif it.carrier:
            text = f"{name(it.carrier)} {'takes' if tick else 'has'} {name(it.thing)}."
        elif before:
            text = f"{name(before)} no longer has {name(it.thing)}."
        else:
            continue
        yield tick, step, it, text


def noticings(world: WorldState, character: str) -> Iterator[tuple[int, int, Noticed]]:
    return _stepped(world, character, Noticed)


def show_casting(sheet: Sheet, stage: Stage) -> None:
    if roles := [f"{role} is {stage.name_of(it)}" for role, it in casting_of(stage).items()]:
        sheet.say(f"Casting: {listed(roles, len(roles))}.", "dim")


def show_arcs(sheet: Sheet, world: WorldState) -> None:
    definitions, unit = world.stage.definitions, world.stage.settings.timescale
    if not (definitions and definitions.arcs):
        return
    sheet.heading("Arcs")
    found, width = all_arcs(world), min(20, max(len(it.id) for it in definitions.arcs))
    for arc in definitions.arcs:
        own, lead = [it for it in found if it.arc == arc.id], (f"  {arc.id:<{width}}  ", "dim")
        for it in own[:_MOST_OF_AN_ARC]:
            span = " to ".join(dict.fromkeys(f"{each:,}" for each in (it.first_tick, it.last_tick)))
            sheet.say(f"{it.text} ({unit} {span})" if arc.text else it.text, lead=lead)
        if rest := own[_MOST_OF_AN_ARC:]:
            sheet.say(f"And {counted(len(rest), 'more time')}.", "dim", lead=lead)
        elif not own:
            sheet.say("It did not happen.", "dim", lead=lead)
