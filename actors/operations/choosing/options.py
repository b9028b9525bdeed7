"""A character's menu."""

from attrs import frozen

from ...motives.options import Course, all_courses, stopper, worded
from ...reasoning.patterns import ME
from ...state.stage import Stage
from ...state.world_state import WorldState
from ...values.fields import CharacterRef
from ..base import Listed, Read
from .goals import motives_of


@frozen
class OptionsRequest(Read):
    """What a character could do now, best first, and what stops each of its other actions."""

    character: CharacterRef


@frozen
class Reason:
    text: str
    weight: float


@frozen
class Option:
    """`score` is the action's weight and its `reasons`, before `whim`. `roles` has no `$`."""

    action: str
    roles: dict[str, str]
    score: float
    reasons: list[Reason]
    text: str | None


@frozen
class Blocked:
    action: str
    clause: str


@frozen
class OptionsResult(Listed[Option]):
    items: list[Option]
    blocked: list[Blocked]


def option_of(stage: Stage, course: Course) -> Option:
    text = course.action.text
    return Option(
        action=course.action.id,
        roles=course.roles,
        score=course.score,
        reasons=[Reason(it.text, it.weight) for it in course.reasons],
        text=text and worded(stage, text, course.binding),
    )


def options(world: WorldState, request: OptionsRequest) -> OptionsResult:
    me, result = motives_of(world, request.character), OptionsResult([], [])
    for action, courses in all_courses(me):
        result.items.extend(option_of(world.stage, it) for it in courses)
        if not courses:
            result.blocked.append(Blocked(action.record.id, stopper(me, action, {ME: me.me})))
    result.items.sort(key=lambda it: -it.score)
    return result
