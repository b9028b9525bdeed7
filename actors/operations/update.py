"""Changing a character or a thing that exists."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from attrs import frozen
from msgspec.structs import replace

from ..motives.things import carried_by
from ..rules.fade import follow_curves
from ..rules.learn import revised
from ..state.draft import Draft
from ..state.mind_records import Retired
from ..state.stage import Stage
from ..state.stage_records import Entity, Position
from ..state.viewpoint import record_change
from ..state.weights import weight_on_stage
from ..values.errors import ConflictError, InvalidError, quoted
from ..values.fields import CharacterRef, Data, Door, EntityRef, Label, Traits
from ..values.prose import packed
from .base import Done, Later, Write, once_each
from .move import hand_over
from .status import Character, character_of


def claim_name(draft: Draft, name: str, for_id: str) -> None:
    """Names are unique, and none is another's id. An edit must not fail on what a player chose."""
    stage = draft.stage
    if stage.settings.unique_names and draft.purpose != "edit":
        others = (it for it in (stage.entities.get(name), *stage.named(name)) if it)
        if other := next((it for it in others if it.id != for_id), None):
            raise ConflictError(
                f"{quoted(name)} already refers to {other.id}. Names are unique, unless the "
                "scenario has `unique_names: false`."
            )


def members_of(stage: Stage, group: Entity, members: Sequence[str]) -> tuple[str, ...]:
    if members and group.type != "group":
        raise InvalidError(f"only a group has members, and {group.id} is a {group.type}.")
    return once_each(stage.character(member).id for member in members)


def traits_of(*given: Mapping[str, float] | None) -> tuple[tuple[str, float], ...]:
    """Where several have a trait, the last decides."""
    return tuple(sorted({name: it for each in given for name, it in (each or {}).items()}.items()))


@frozen
class UpdateRequest(Write):
    """Replace a character's name, profile, access or members, or set some of its traits."""

    character: Annotated[EntityRef, "A character, by id or name."]
    name: Annotated[
        Label | None, "What people call it. Names are unique, and default to the id."
    ] = None
    profile: Data | None = None
    access: Annotated[
        Sequence[Door] | None, "Words that open connections whose accessibility is not `open`."
    ] = None
    members: Annotated[
        Sequence[CharacterRef] | None, "The characters who belong to this group."
    ] = None
    traits: Traits | None = None


def update(draft: Draft, request: UpdateRequest) -> Later[Character]:
    stage = draft.stage
    before = stage.entity(request.character)
    if request.name and request.name != before.name:
        claim_name(draft, request.name, before.id)
    after = revised(
        before,
        name=request.name,
        access=None if request.access is None else once_each(request.access),
        members=None if request.members is None else members_of(stage, before, request.members),
    )
    if request.traits:
        after = replace(
            after, traits=traits_of(dict(stage.character(before.id).traits), request.traits)
        )
    if request.profile is not None:
        after = replace(after, profile=packed(request.profile))
    if after != before:
        draft.change(after)
    else:  # Its result has the profile all the same.
        draft.spend(weight_on_stage(stage, after))
    result = character_of(draft, after)
    return lambda: result


@frozen
class RetireRequest(Write):
    """A character leaves its space and takes no further part. What it held stays readable."""

    character: CharacterRef


def retire(draft: Draft, request: RetireRequest) -> Later[Done]:
    leaver = draft.stage.character(request.character)
    if not leaver.retired:
        stage = draft.stage
        left = Retired(public=tuple(stage.public.all()), space=stage.space_of(leaver.id))
        for thing in carried_by(stage, leaver.id):
            hand_over(draft, thing, None)
        draft.change(Position(leaver.id))
        draft.change(replace(leaver, retired=True))
        draft.post(leaver.id, record_change, left)
        draft.post(leaver.id, follow_curves, leaver.id)
    return Done
