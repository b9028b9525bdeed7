"""World events of the story's own naming."""

from collections.abc import Collection
from typing import Annotated, Any

from attrs import asdict, field, frozen

from ..rules.emotion import Appraisal
from ..state.draft import Draft
from ..state.hooks import hook_of
from ..state.stage_records import CHARACTERS
from ..state.weights import weight_of_prose
from ..values.fields import Data, EntityRef, SpaceRef, entry
from ..values.prose import packed
from ..values.sizes import RECORD, VALUE, size_of_all
from .base import Later, Write
from .events import Event, EventType, event_of, taking_part
from .feel import appraise
from .relationships import interact


@frozen
class EmitRequest(Write):
    """Log a world event. Its source, its target and those in its space see it.

    An `appraisal` moves the target's emotion or, with no target, that of all who saw it but the
    source.
    """

    type: Annotated[EventType, "A kind of event of your own naming."]
    space: Annotated[SpaceRef | None, "Where it happens. By default, where its source is."] = None
    source_entity: Annotated[EntityRef | None, "Who or what does it."] = None
    target_entity: Annotated[EntityRef | None, "To whom or what it is done."] = None
    payload: Data | None = None
    appraisal: Annotated[
        Appraisal | None, "What it means to the character. This moves a persona's emotion."
    ] = field(default=None, converter=entry)
    private: Annotated[bool, "Only the source and the target see it."] = False


def emit(draft: Draft, request: EmitRequest) -> Later[Event]:
    stage = draft.stage
    ends: list[Any] = [
        None if ref is None else taking_part(draft, ref).id
        for ref in (request.source_entity, request.target_entity)
    ]
    source, target = ends
    if request.space is not None:
        space: str | None = stage.space(request.space).id
    else:
        space = source and stage.space_of(source)
    principals = {name for name in ends if name and stage.entities[name].type in CHARACTERS}
    named: Collection[str] = principals
    if not (request.private or space or source or target):
        named = [each.id for each in stage.cast() if not each.retired]
    payload = packed(request.payload)
    present = stage.present.get(space, ()) if space and not request.private else ()
    draft.spend(RECORD + weight_of_prose(payload) + size_of_all(named) + VALUE * len(present))
    seen, crowd = draft.audience(named, None if request.private else space)
    event = draft.record(
        request.type,
        seen,
        crowd=crowd,
        space=space,
        source=source,
        target=target,
        payload=payload,
        appraisal=None if request.appraisal is None else asdict(request.appraisal),
        private=request.private,
    )
    if len(principals) == 2:
        for name, other in (ends, ends[::-1]):
            draft.post(name, interact, other)
    if request.appraisal or hook_of(draft.hooks, "appraise"):
        for name in [target] if target else [it for it in seen if it != source]:
            if stage.entities[name].type == "persona":
                draft.spend(RECORD)
                appraise(draft, stage.entities[name], event)
    return lambda: event_of(event)
