"""A trigger's condition in plain words."""

from contextlib import suppress

from ...actors.rules import conditions as is_
from ...actors.state.claim_text import sentence
from ...actors.state.world_state import WorldState
from ...actors.values.errors import EvenfallError
from ...actors.values.fields import ClaimRef
from ..shared.words import DIMENSIONS, listed


def _bounds(above: float | None, below: float | None) -> str:
    given = {"above": above, "below": below}
    words = [f"{side} {value:g}" for side, value in given.items() if value is not None]
    return " and ".join(words) or "set"


def _said(world: WorldState, claim: ClaimRef) -> str:
    with suppress(EvenfallError):  # Under `not` or `any`, it may name what never was.
        claim = sentence(world.stage, world.claim(claim))
    return f"“{claim}”"


def in_words(world: WorldState, condition: is_.Condition, nested: bool = False) -> str:
    name = world.stage.name_of
    parts = [in_words(world, part, nested=True) for part in condition.parts()]
    match condition:
        case is_.EventCount(kind, threshold):
            return f"“{kind}” has happened " + ("once" if threshold == 1 else f"{threshold} times")
        case is_.TimeElapsed(seconds):
            settings = world.stage.settings
            return f"{settings.timescale} {-(-seconds // settings.seconds_per_tick):.0f} has come"
        case is_.RelationshipIs(a, b, field, above, below):
            what = field.replace("_", " ")
            return f"{name(a)}’s {what} toward {name(b)} is {_bounds(above, below)}"
        case is_.PersonaEmotion(entity, dimension, above, below):
            return f"{name(entity)}’s {DIMENSIONS[dimension.lower()]} is {_bounds(above, below)}"
        case is_.Holds(holder, claim, least):
            sure = f" at {least:g} or more" if least else ""
            return f"{name(holder)} holds {_said(world, claim)}{sure}"
        case is_.IsFact(claim):
            return f"{_said(world, claim)} is true"
        case is_.AtTick(first, last):
            end = "or later" if last is None else f"to {last}"
            return f"it is {world.stage.settings.timescale} {first}" + f" {end}" * (first != last)
        case is_.ByChance(chance):
            return f"a chance of {chance:g} comes up"
        case is_.Together(entities):
            return f"{listed(list(map(name, entities)))} are together"
        case is_.ArcHappened(arc):
            return f"the arc “{arc}” has happened"
        case is_.InSpace(entity, space):
            return f"{name(entity)} is in {name(space)}"
        case is_.InPhase(phase):
            return f"the phase is “{phase}”"
        case is_.HookSays(hook):
            return f"the hook “{hook}” says so"
        case is_.Not():
            return f"it is not so that {parts[0]}"
        case is_.AnyOf(_, least):
            words = " or ".join(parts) if least == 1 else f"{least} of these: {'; '.join(parts)}"
        case _:
            words = " and ".join(parts)
    return f"({words})" if nested and len(parts) > 1 else words
