"""Relationships: how one character stands toward another, or toward a thing."""

from typing import Annotated

from attrs import asdict, evolve, field, frozen
from msgspec.structs import replace

from ..rules.learn import revised
from ..state.draft import Draft
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.mind_records import RelationshipRecord
from ..state.stage import Stage
from ..state.world_state import WorldState
from ..values.errors import InvalidError
from ..values.fields import CharacterRef, EntityRef, Label, Unit, entry
from .base import Later, Listing, Page, Write, paged


@frozen
class Relationship:
    """One character's, toward `entity_id`. `last_interaction` is a tick."""

    entity_id: str
    type: str | None
    strength: float
    trust: float
    intimacy: float
    interaction_count: int
    attachment_style: str | None
    last_interaction: int | None


def relationship_of(relationship: RelationshipRecord) -> Relationship:
    return Relationship(
        entity_id=relationship.toward,
        type=relationship.type,
        strength=relationship.strength,
        trust=relationship.trust,
        intimacy=relationship.intimacy,
        interaction_count=relationship.interaction_count,
        attachment_style=relationship.attachment_style,
        last_interaction=relationship.last_interaction,
    )


def relationship_toward(mind: Mind, stage: Stage, other: str) -> RelationshipRecord:
    known = mind.kept.of(RelationshipRecord)
    return known.get(other) or RelationshipRecord(
        toward=other, order=len(known), trust=stage.settings.default_trust
    )


def interact(editor: MindEditor, stage: Stage, other: str) -> RelationshipRecord:
    before = relationship_toward(editor.mind, stage, other)
    editor.make(
        replace(
            before, interaction_count=before.interaction_count + 1, last_interaction=editor.tick
        )
    )
    return before


@frozen
class RelationshipsRequest(Listing):
    """A character's relationships, oldest first."""

    character: CharacterRef


def relationships(world: WorldState, request: RelationshipsRequest) -> Page[Relationship]:
    mind = world.mind(world.stage.character(request.character).id)
    return paged(world, request, mind.oldest_relationships(), relationship_of)


@frozen
class Nudge:
    """Amounts to add to a relationship. The sums are kept between 0 and 1."""

    strength: Annotated[float, "How strong the bond is."] = 0.0
    trust: Annotated[float, "Multiplies the other's confidence in whatever it tells."] = 0.0
    intimacy: Annotated[float, "How close they are."] = 0.0


@frozen
class RelateRequest(Write):
    """Set or nudge one character's relationship toward another, or toward a thing."""

    character: CharacterRef
    toward: Annotated[EntityRef, "The character or thing that it is toward."]
    type: Annotated[Label | None, "A word for it, such as `friend`."] = None
    strength: Annotated[Unit | None, "How strong the bond is."] = None
    trust: Annotated[Unit | None, "Multiplies the other's confidence in whatever it tells."] = None
    intimacy: Annotated[Unit | None, "How close they are."] = None
    attachment_style: Annotated[Label | None, "A word for the manner of the attachment."] = None
    by: Annotated[Nudge | None, "Amounts to add. The results stay between 0 and 1."] = field(
        default=None, converter=entry
    )


def relate(draft: Draft, request: RelateRequest) -> Later[Relationship]:
    stage = draft.stage
    character, other = stage.active(request.character).id, stage.entity(request.toward).id
    if character == other:
        raise InvalidError(f"{character} cannot have a relationship toward itself.")
    post = draft.post(character, _relate, evolve(request, toward=other))
    return lambda: relationship_of(post.value)


def _relate(editor: MindEditor, stage: Stage, request: RelateRequest) -> RelationshipRecord:
    other = request.toward
    relationship: RelationshipRecord = revised(
        relationship_toward(editor.mind, stage, other),
        type=request.type,
        strength=request.strength,
        trust=request.trust,
        intimacy=request.intimacy,
        attachment_style=request.attachment_style,
    )
    for name, amount in asdict(request.by or Nudge()).items():
        if amount:
            # Rounded, so that 0.1 + 0.2 is not above a trigger's 0.3.
            total = round(getattr(relationship, name) + amount, 12)
            relationship = revised(relationship, **{name: max(0.0, min(1.0, total))})
    if relationship != editor.mind.relationships.get(other):
        editor.make(relationship)
    return relationship
