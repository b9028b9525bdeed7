"""What a character could see of an event, from where it stood."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..state.log import EventRecord
from ..state.mind_records import Retired
from ..state.stage import Stage
from ..state.stage_records import ConnectionRecord, Entity
from ..state.world_state import WorldState
from ..values.prose import packed, unpacked


def is_open(connection: ConnectionRecord, to: Entity) -> bool:
    return connection.accessibility == "open" or connection.accessibility in to.access


def is_apparent(connection: ConnectionRecord, to: Entity) -> bool:
    return connection.accessibility != "hidden" or is_open(connection, to)


def as_seen(world: WorldState, me: Entity) -> Iterator[EventRecord]:
    """A character's events, newest first, without the spaces that it had no way to know."""
    retired = world.mind(me.id).kept.one(Retired)
    here = retired.space if retired else world.stage.space_of(me.id)
    for event in world.seen_by(me.id):
        event = replace(event, payload=None) if event.deed else event
        if event.type == "move" and event.source == me.id:
            here = None if _ends_a_trip(event) else unpacked(event.payload)["from"]
            yield event
        elif event.type == "move":
            yield _passing(world.stage, me, here, event)
        elif event.space in (None, here) or _was_placed_there(me.id, event):
            yield event
        else:
            yield replace(event, space=None)


def _ends_a_trip(move: EventRecord) -> bool:
    """Nobody sees it set out, yet it comes by a way. A traveller was in no space until then."""
    went_by, came_by = move.way or (None, None)
    return bool(came_by and not went_by and unpacked(move.payload)["to"])


def _was_placed_there(character: str, event: EventRecord) -> bool:
    """By its own deed, or by the author's word that it was in that scene."""
    return character in (event.source, *event.participants) or bool(event.seen[character])


def _passing(stage: Stage, me: Entity, here: str | None, event: EventRecord) -> EventRecord:
    """One who looks on sees the way that was taken, and not where it leads or how far."""
    ends = unpacked(event.payload)
    went_by, came_by = event.way or (ends["to"], ends["from"])

    def apparent(start: str | None, end: str | None) -> bool:
        ways = (it for space, it in stage.exits(start) if space == end)
        return not stage.connections or any(is_apparent(it, me) for it in ways)

    if here and here == ends["to"]:
        shown = {"from": came_by if apparent(came_by, here) else None, "to": here}
    elif here == ends["from"]:
        shown = {"from": here, "to": went_by if apparent(here, went_by) else None}
    else:  # Format 1 did not keep where a retired character had stood.
        here, shown = None, {"from": None, "to": None}
    return replace(event, space=shown["to"] or here, payload=packed(shown))
