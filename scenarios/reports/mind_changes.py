"""A character's changes, each with its place in the one order of events and changes."""

from collections.abc import Iterator
from typing import NamedTuple

from ...actors.rules import history
from ...actors.rules.emotion import felt_by
from ...actors.state.holding_records import HoldingEnded, HoldingSet, TellingDismissed
from ...actors.state.log import EVENT_BITS, EventRecord, Gap, Resumed
from ...actors.state.mind import BLANK
from ...actors.state.mind_editor import MindEditor
from ...actors.state.mind_records import MemoryRecord, MindChange
from ...actors.state.mood import Mood
from ...actors.state.stage_records import Entity
from ...actors.state.stamp import Stamp
from ...actors.state.world_state import WorldState

Place = tuple[int, int, int, int]
"""A moment, a step of it, 0 for an event or 1 for a mind, and a count among those."""


class PlacedChange(NamedTuple):
    """`before` is the holding's record, the memory or the mood that it changed, if any."""

    tick: int
    place: Place
    change: MindChange
    before: object


def place_of(key: int, event: EventRecord) -> Place:
    return key >> EVENT_BITS, event.step, 0, key


def placed_changes(world: WorldState, character: Entity) -> Iterator[PlacedChange]:
    """Those of holdings, memories and mood. What a snapshot restates is no change."""
    editor = MindEditor(BLANK)
    for number, tick, made in history.rows(world, character.id):
        if made and isinstance(made[0], Gap):
            continue
        step, is_snapshot = 0, bool(made) and isinstance(made[0], Resumed)
        if is_snapshot:
            editor, made = MindEditor(BLANK), made[1:]
        for count, change in enumerate(made):
            mind, place = editor.mind, (number, step, 1, count)
            match change:
                case _ if is_snapshot:
                    pass
                case Stamp():
                    step = change.step
                case HoldingSet() | HoldingEnded() | TellingDismissed():
                    held = mind.holding(change.claim)
                    yield PlacedChange(tick, place, change, held and held.record)
                case MemoryRecord():
                    yield PlacedChange(tick, place, change, mind.memories_as_set.get(change.id))
                case Mood():
                    yield PlacedChange(tick, place, change, felt_by(character, mind))
            editor.make(change)
        editor.changes.clear()
