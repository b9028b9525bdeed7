"""Warnings of behaviours that nothing in the scenario lets run."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...actors.definition.behaviours import Behaviour, Gossip, Routine, Wander
from ...actors.definition.scenario import Scenario
from ...actors.operations.move import MoveRequest, quickest
from ...actors.operations.update import UpdateRequest
from ...actors.reasoning.patterns import is_variable
from ...actors.rules.sight import is_open
from ...actors.state.hooks import hook_of
from ...actors.state.stage import Stage
from ...actors.state.stage_records import Entity
from ...actors.values.errors import KeyPath
from .lint_sources import all_writes

_TAKE_TURNS = ("persona", "secondary")
_OFF_STAGE = "all who have it are off stage. Give them a `space`"


def idle_behaviours(story: Scenario, stage: Stage) -> Iterator[tuple[KeyPath, str]]:
    cast = _at_their_freest(story, stage)
    placed = ever_placed(story, stage)
    for index, behaviour in enumerate(story.behaviours):
        path, name = ("behaviours", index, behaviour.name), behaviour.name
        named = [cast[it] for it in behaviour.who or ()]
        for each in named:
            if each.type not in _TAKE_TURNS:
                repair = "Name its members." if each.type == "group" else "Make it a persona."
                fault = f"{name} cannot run for {each.id}: a {each.type} takes no turns."
                yield (*path, "who"), f"{fault} {repair}"
        doers = [it for it in named or cast.values() if it.type in _TAKE_TURNS]
        if behaviour.who == ():
            yield path, f"{name} cannot run: `who` is empty. Leave it out to mean everyone."
        elif not (doers or named):
            yield path, f"{name} cannot run: there is no persona or secondary to take a turn."
        elif doers and (hindrance := _hindrance(behaviour, stage, doers, placed)):
            yield path, hindrance


def _meant(stage: Stage, name: str) -> set[str]:
    """An action's variable may stand for anyone."""
    if entity := stage.lookup(name):
        return {entity.id}
    return {it.id for it in stage.cast()} if is_variable(name) else set()


def _at_their_freest(story: Scenario, stage: Stage) -> dict[str, Entity]:
    """The cast, each with all the access that the story ever gives it."""
    cast = {it.id: it for it in stage.cast()}
    for _, request in all_writes(story):
        if isinstance(request, UpdateRequest) and request.access:
            for it in map(cast.__getitem__, _meant(stage, request.character) & cast.keys()):
                cast[it.id] = replace(it, access=(*it.access, *request.access))
    return cast


def ever_placed(story: Scenario, stage: Stage) -> set[str]:
    """The characters who may at some time be in a space."""
    everyone = [it.id for it in stage.cast()]
    if any(hook_of(story.code, it) for it in ("turn", "on_phase")):
        return set(everyone)
    placed = {it for it in everyone if stage.space_of(it)}
    movers = {it.character for _, it in all_writes(story) if isinstance(it, MoveRequest)}
    placed.update(*(_meant(stage, it) for it in movers))
    return placed.union(*(it.who or everyone for it in story.behaviours if isinstance(it, Routine)))


def _hindrance(behaviour: Behaviour, stage: Stage, doers: list[Entity], placed: set[str]) -> str:
    is_on_stage = any(it.id in placed for it in doers)
    by_access = {it.access: it for it in reversed(doers)}.values()
    match behaviour:
        case Gossip() if len(stage.cast()) < 2:
            return f"{behaviour.name} cannot run: there is nobody to tell. Add a character."
        case Gossip(reach="space") if not is_on_stage:
            return f"{behaviour.name} cannot run: {_OFF_STAGE}, or add `reach: world`."
        case Gossip() if behaviour.mutate and not any(
            it.alternatives for it in stage.predicates.values()
        ):
            return "`mutate` has nothing to change a claim to. Give a predicate `alternatives`."
        case Wander() if not stage.connections:
            return "wander cannot run: it follows `connections`, and there are none. Add some."
        case Wander() if not is_on_stage:
            return f"wander cannot run: {_OFF_STAGE}."
        case Wander() if not any(
            is_open(way, it) for way in stage.all_connections() for it in by_access
        ):
            return "wander cannot run: every connection is closed to them. Give them `access`."
        case Routine(stops=stops):
            for here, there in zip(stops, (*stops[1:], stops[0]), strict=True):
                if stage.entities[there].capacity == 0:
                    return f"routine cannot stop at {there}: it has no room. Raise `capacity`."
                for it in by_access if stage.connections else ():
                    if not quickest(stage, here, there, it):
                        fault = f"routine cannot take {it.id} from {here} to {there}"
                        return f"{fault}: no route is open. Add a connection, or `access`."
    return ""
