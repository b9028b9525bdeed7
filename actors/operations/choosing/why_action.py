"""Why a character took an action."""

from collections.abc import Iterator
from typing import Annotated

from attrs import frozen

from ...rules.chains import Premise, Tracer
from ...state.deeds import Deed
from ...state.log import EventRecord
from ...state.stage import Stage
from ...state.world_state import WorldState
from ...values.errors import InvalidError, NotFoundError, quoted
from ...values.prose import on_one_line, unpacked
from ..base import Read
from ..why_text import Words
from .options import Reason


@frozen
class WhyActionRequest(Read):
    """The reasons that won, and what the actor held, each traced back to a sighting or a lie."""

    event: Annotated[str, "The id of the action's event."]


@frozen
class WhyActionResult:
    """`text` says it all in plain sentences."""

    action: str
    character: str
    tick: int
    roles: dict[str, str]
    succeeded: bool
    reasons: list[Reason]
    premises: list[Premise]
    text: str


def why_action(world: WorldState, request: WhyActionRequest) -> WhyActionResult:
    event = world.log.event(request.event.strip())
    if event is None:
        raise NotFoundError(f"there is no event {quoted(request.event)}. `events` lists them.")
    if not (event.deed and event.source):
        repair = f" It is part of the action {event.cause}." if event.cause else ""
        raise InvalidError(
            f"{event.id} is a {quoted(event.type)} event, and not an action.{repair}"
        )
    premises = list(Tracer(world).premises(event.source, event.deed.premises))
    return WhyActionResult(
        action=event.type,
        character=event.source,
        tick=event.tick,
        roles=unpacked(event.payload),
        succeeded=event.deed.unmet is None,
        reasons=[Reason(it.text, it.weight) for it in event.deed.reasons],
        premises=premises,
        text=" ".join(_sentences(Words(world, event.source), event, event.deed, premises)),
    )


def what_was_done(stage: Stage, event: EventRecord) -> str:
    """An event in a sentence, without the stop."""
    if event.content:
        return on_one_line(event.content.text).rstrip(".")
    target = f" to {stage.name_of(event.target)}" if event.target else ""
    return (
        f"{stage.name_of(event.source)} did “{event.type}”{target}"
        if event.source
        else f"“{event.type}” happened{target}"
    )


def _sentences(
    words: Words, event: EventRecord, deed: Deed, premises: list[Premise]
) -> Iterator[str]:
    world = words.world
    yield f"On {words.unit} {event.tick}: {what_was_done(world.stage, event)}."
    if deed.unmet:
        yield f"That was in vain, since it needed {words.said(deed.unmet)} to be so."
    if deed.reasons:
        reasons = "; ".join(f"{on_one_line(it.text)} ({it.weight:+.2g})" for it in deed.reasons)
        yield f"The reasons: {reasons}."
    for cause in filter(None, map(world.log.event, deed.causes)):
        if not cause.told:
            yield f"Behind it, on {words.unit} {cause.tick}: {what_was_done(world.stage, cause)}."
    for is_held, verb in ((True, "held"), (False, "had heard or said")):
        if some := [
            it
            for it, record in zip(premises, deed.premises, strict=True)
            if record.is_held == is_held
        ]:
            yield f"{words.who} {verb} {words.listed(some)}."
    yield from words.beneath(premises)
