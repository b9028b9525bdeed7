"""Routes, moves and trips."""

import heapq
import math
from typing import Annotated

from attrs import frozen

from ..motives.things import carried_by, placing
from ..rules.sight import is_open
from ..state.deeds import Carrying, Placed
from ..state.draft import Draft
from ..state.stage import Stage
from ..state.stage_records import CHARACTERS, Entity, Position
from ..values.errors import RefusedError
from ..values.fields import EntityRef, SpaceRef
from ..values.prose import packed
from .base import Later, Write
from .events import taking_part


def quickest(
    stage: Stage, start: str, goal: str, mover: Entity | None
) -> tuple[float, tuple[str, ...]] | None:
    """The time and the stops of the best route: by time, then distance, then hops, then ids.

    With no `mover`, every door is open.
    """
    frontier: list[tuple[float, float, int, tuple[str, ...]]] = [(0.0, 0.0, 0, (start,))]
    reached = set()
    while frontier:
        time, distance, hops, path = heapq.heappop(frontier)
        if path[-1] == goal:
            return time, path[1:]
        if path[-1] in reached:
            continue
        reached.add(path[-1])
        for space, connection in stage.exits(path[-1]):
            if space not in reached and (mover is None or is_open(connection, mover)):
                later = round(time + (connection.traversal_time or 0), 9)
                further = round(distance + (connection.distance or 0), 9)
                heapq.heappush(frontier, (later, further, hops + 1, (*path, space)))
    return None


def need_room(stage: Stage, entity: Entity, space: Entity) -> None:
    if entity.type in CHARACTERS and not stage.has_room(space):
        raise RefusedError(
            f"{space.id} has no room for {entity.id}: its capacity is {space.capacity}."
        )


@frozen
class MoveRequest(Write):
    """Send a character by the quickest route open to it, or with `to` null, off the stage.

    A thing that is carried is put down.
    """

    character: EntityRef
    to: Annotated[SpaceRef | None, "A space, or null to leave the stage."]
    teleport: Annotated[bool, "Arrive at once, with no need of a route."] = False


@frozen
class MoveResult:
    """`space` is None until the tick `arrives_at`. `route` lists the spaces after the first."""

    space: str | None
    arrives_at: int
    route: list[str]


def move(draft: Draft, request: MoveRequest) -> Later[MoveResult]:
    stage, now = draft.stage, draft.clock.tick
    mover = taking_part(draft, request.character)
    goal = None if request.to is None else stage.space(request.to)
    here, there = stage.position(mover.id), goal.id if goal else None
    if (
        mover.type == "thing"
        and not here.goal
        and (here.space != there or placing(stage, mover.id).carrier)
    ):
        hand_over(draft, mover.id, None)
    if here.goal:
        raise RefusedError(f"{mover.id} is on the way to {here.goal} until tick {here.arrives_at}.")
    if here.space == there:
        return lambda: MoveResult(there, now, [])
    time, route = 0.0, tuple[str, ...]([there] if there else [])
    way = (None, None) if stage.connections else (there, here.space)
    if here.space and there and stage.connections and not request.teleport:
        found = quickest(stage, here.space, there, mover)
        if found is None:
            barred = quickest(stage, here.space, there, None)
            fault = f"{mover.id} lacks the access for every" if barred else "there is no"
            raise RefusedError(f"{fault} route from {here.space} to {there}.")
        time, route = found
        way = route[0], (here.space, *route)[-2]
    if goal:
        need_room(stage, mover, goal)
    arrives_at = now + min(2**62, math.floor(time / stage.settings.seconds_per_tick + 1e-9))
    if arrives_at > now:
        trip = Position(
            id=mover.id, goal=there, arrives_at=arrives_at, origin=here.space, via=way[1]
        )
        _relocate(draft, here, trip, way)
        return lambda: MoveResult(None, arrives_at, list(route))
    _relocate(draft, here, Position(mover.id, there), way)
    return lambda: MoveResult(there, now, list(route))


def hand_over(draft: Draft, thing: str, carrier: str | None) -> None:
    """It changes hands or is put down, and so may be noticed afresh."""
    stage = draft.stage
    before = placing(stage, thing)
    if before.carrier:
        draft.change(
            Carrying(
                before.carrier, tuple(it for it in carried_by(stage, before.carrier) if it != thing)
            )
        )
    if carrier:
        draft.change(Carrying(carrier, tuple(sorted((*carried_by(stage, carrier), thing)))))
        draft.change(Position(thing, stage.space_of(carrier)))
    draft.change(Placed(thing=thing, times=before.times + 1, carrier=carrier, deed=draft.deed))


def arrive(draft: Draft) -> None:
    """End the trips that are due."""
    stage = draft.stage
    for name in sorted(stage.travellers):
        trip = stage.position(name)
        if trip.arrives_at <= draft.clock.tick:
            _relocate(draft, trip, Position(name, trip.goal), (None, trip.via or trip.origin))


def _relocate(
    draft: Draft, before: Position, after: Position, way: tuple[str | None, str | None]
) -> None:
    draft.change(after)
    for thing in carried_by(draft.stage, after.id) if Carrying in draft.stage.kept else ():
        draft.change(Position(thing, after.space))
    mover = [after.id] if draft.stage.entities[after.id].type in CHARACTERS else []
    seen, crowd = draft.audience(mover, before.space, after.space)
    payload: dict[str, object] = {"from": before.space or before.origin, "to": after.space}
    if after.goal:
        payload |= {"to": after.goal, "arrives_at": after.arrives_at}
    draft.record(
        "move",
        seen,
        space=after.space or before.space,
        source=after.id,
        payload=packed(payload),
        crowd=crowd,
        way=way,
    )
