"""A trigger's condition in plain words."""

from contextlib import suppress

from ...actors.rules import conditions as is_
from ...actors.state.claim_text import sentence
from ...actors.state.world_state import WorldState
from ...actors.values.errors import EvenfallError
from ..shared.words import DIMENSIONS


def _bounds(above: float | None, below: float | None) -> str:
    given = {"above": above, "below": below}
    words = [f"{side} {value:g}" for side, value in given.items() if value is not None]
    return " and ".join(words) or "set"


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
            with suppress(EvenfallError):  # Under `not` or `any`, it may name what never was.
                claim = sentence(world.stage, world.claim(claim))
            return f"{name(holder)} holds “{claim}”" + (f" at {least:g} or more" if least else "")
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
