"""The casting with which a run's narration opens, and the arcs with which it closes."""

from ...actors.operations.status import casting_of
from ...actors.state.stage import Stage
from ...actors.state.world_state import WorldState
from ..shared.deeds import all_arcs
from ..shared.words import counted, listed
from .sheet import Sheet

_MOST_OF_AN_ARC = 5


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
