"""The goals that a character has now."""

from attrs import frozen

from ...motives.goals import Motives, Pursuit
from ...motives.options import worded
from ...reasoning.patterns import spelt, written
from ...state.world_state import WorldState
from ...values.fields import CharacterRef
from ..base import Listing, Page, paged


def motives_of(world: WorldState, character: str) -> Motives:
    name = world.stage.character(character).id
    return Motives(name, world.mind(name), world.stage, world.clock)


@frozen
class GoalsRequest(Listing):
    """A character's goals whose `if` is true, once for each way in which it is."""

    character: CharacterRef


@frozen
class ActiveGoal:
    """`met` is as the character takes things to be. It is None for a goal that has only `text`."""

    id: str
    want: str | None
    avoid: str | None
    weight: float
    text: str | None
    met: bool | None


def goals(world: WorldState, request: GoalsRequest) -> Page[ActiveGoal]:
    me = motives_of(world, request.character)

    def show(it: Pursuit) -> ActiveGoal:
        goal, aim = it.goal, it.aim
        pattern = aim and (
            aim.claim.text if aim.claim else spelt(written(aim.pattern), aim.binding)
        )
        return ActiveGoal(
            id=goal.id,
            want=pattern if goal.is_want else None,
            avoid=None if goal.is_want else pattern,
            weight=goal.weight,
            text=goal.text and worded(world.stage, goal.text, it.proof.binding),
            met=me.is_met(aim) if aim else None,
        )

    return paged(world, request, me.pursuits, show)
