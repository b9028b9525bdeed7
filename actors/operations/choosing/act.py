"""Taking an option: the request, and the event with which an action begins."""

from collections.abc import Mapping
from typing import Annotated

from attrs import Factory, frozen

from ...motives.chooser import Chooser
from ...motives.options import Course, consider, counted_for, courses_for, spent, stopper, worded
from ...motives.repertoire import repertoire_of
from ...reasoning.patterns import ME, filled
from ...reasoning.query import query_of
from ...reasoning.who import defined
from ...rules.holds import canon_on
from ...state.deeds import Acted, Deed
from ...state.definitions import ActionRecord, patterns_in
from ...state.draft import Draft
from ...state.mind import BLANK
from ...state.stage_records import ANYTHING, CHARACTERS
from ...state.viewpoint import record_change
from ...state.weights import weight_of_premises
from ...values.errors import InvalidError, RefusedError, did_you_mean, quoted
from ...values.fields import CharacterRef, Ref, as_name
from ...values.prose import packed, prose
from ...values.sizes import RECORD, VALUE, size_of_all
from ..base import Write, once_each
from .goals import motives_of

_IN_FRONT = ("with", "sees", "carries")


@frozen
class ActRequest(Write):
    """Take one of a character's options, whatever its score. If several fit `roles`, the best."""

    character: CharacterRef
    action: Annotated[str, Ref("action"), "The id of an action."]
    roles: Annotated[Mapping[str, str], "What its variables stand for, without the `$`."] = Factory(
        dict
    )


@frozen
class ActResult:
    """`succeeded` is false if what it `requires` was not so, and `otherwise` was played."""

    event_id: str
    roles: dict[str, str]
    succeeded: bool
    text: str | None


def course_for(draft: Draft, request: ActRequest) -> Course:
    stage = draft.stage
    name, record = stage.active(request.character).id, defined(stage, "action", request.action)
    action = next((it for it in repertoire_of(stage, name).actions if it.record is record), None)
    if action is None:
        fault = (
            "is a reaction, and only what it waits for sets it off"
            if record.upon
            else f"is not one of {name}'s actions. See its `who`"
        )
        raise RefusedError(f"{quoted(record.id)} {fault}.")
    me, wanted = motives_of(draft, name), {}
    for role, value in request.roles.items():
        if (variable := f"${role.removeprefix('$')}") not in record.variables:
            known = [it[1:] for it in record.variables]
            repair = did_you_mean(role, known, f"It has {', '.join(known) or 'none'}.")
            raise InvalidError(f"{quoted(record.id)} has no role {quoted(role)}.{repair}")
        wanted[variable] = _meanings(draft, record, variable, value)
    consider(me, record)
    start = {ME: name} | {
        role: it[0] for role, it in wanted.items() if len(it) == 1 and role in action.query.firm
    }
    meant = {ME: name} | {role: it[-1] for role, it in wanted.items()}
    if len(set(meant.values())) < len(meant):
        raise RefusedError(f"{name} cannot {record.id}: the actor and each role must all differ.")
    fitting = (
        it
        for it in courses_for(me, action, start)
        if all(it.binding[role] in each for role, each in wanted.items())
    )
    if best := max(fitting, key=lambda it: it.score, default=None):
        return best
    raise _stopped(name, record, stopper(me, action, meant))


def _meanings(draft: Draft, action: ActionRecord, variable: str, value: str) -> list[object]:
    """A claim; or else a value, and the id of whatever has that name."""
    if any(it.core.is_variable and it.core.subject == variable for it in patterns_in(action.if_)):
        return [draft.claim(value)]
    entity = draft.stage.lookup(value)
    return list(once_each([as_name(value), *([entity.id] if entity else [])]))


def _stopped(name: str, action: ActionRecord, clause: str) -> RefusedError:
    return RefusedError(f"{name} cannot take the action {quoted(action.id)}: `{clause}` stops it.")


def _check_again(draft: Draft, name: str, course: Course) -> None:
    """What is in front of it may have changed since it chose, and it may have reacted already."""
    action, binding = course.action, course.binding
    if_, unless = (
        tuple(it for it in each if it.kind in _IN_FRONT) for each in (action.if_, action.unless)
    )
    needs_mind = any(it.kind == "sees" for it in (*if_, *unless)) or (
        action.upon and (action.once or action.cooldown)
    )
    if if_ or unless or needs_mind:
        me = Chooser(name, draft.mind(name) if needs_mind else BLANK, draft.stage, draft.clock)
        clause = spent(action, binding, me.mind, draft.clock.tick)
        if clause := clause or query_of(if_, unless).stopper(me, binding):
            raise _stopped(name, action, clause)


def begin_action(draft: Draft, course: Course) -> ActResult:
    stage, action, binding = draft.stage, course.action, course.binding
    name = stage.active(binding[ME]).id
    _check_again(draft, name, course)
    required = filter(None, (filled(it, binding) for it in action.requires))
    unmet = next((it for it in required if canon_on(stage, it)[0] != "agrees"), None)
    target, named, space = None, [name], stage.space_of(name)
    if action.target:
        entity = stage.find(binding.get(action.target, action.target), ANYTHING, "target")
        target = entity.id
        named += [target] * (entity.type in CHARACTERS and not entity.retired)
    seen, crowd = draft.audience(named, None if action.private else space)
    text = action.text and worded(stage, action.text, binding)
    deed = Deed(
        reasons=tuple(course.reasons),
        premises=once_each(course.premises),
        causes=once_each(course.causes),
        weight=action.weight,
        unmet=unmet,
    )
    texts = [text or "", *course.roles.values(), *(it.text for it in deed.reasons)]
    draft.spend(RECORD + size_of_all(texts) + weight_of_premises(deed.premises) + VALUE * len(seen))
    event = draft.record(
        action.id,
        seen,
        crowd=crowd,
        space=space,
        source=name,
        target=target,
        payload=packed(course.roles),
        content=prose(text),
        private=action.private,
        deed=deed,
    )
    if action.once or action.cooldown:
        draft.post(
            name, record_change, Acted(action.id, counted_for(action, binding), event.tick), ()
        )
    return ActResult(event_id=event.id, roles=course.roles, succeeded=unmet is None, text=text)
