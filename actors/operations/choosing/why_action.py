"""Why a character took an action."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from attrs import frozen

from ...rules.chains import ChainLink, Premise, Tracer
from ...state.deeds import Deed
from ...state.log import EventRecord
from ...state.stage import Stage
from ...state.world_state import WorldState
from ...values.errors import InvalidError, NotFoundError, quoted
from ...values.prose import on_one_line, unpacked
from ..base import Read
from ..why_text import Words
from .options import Reason

_STEPS = 30
"""How many steps a text goes back through. `premises` has them all."""


@frozen
class WhyActionRequest(Read):
    """Why an action was taken: its reasons, and the beliefs behind it, traced to their origins."""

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
    yield _dated(words, event)
    if deed.unmet:
        yield f"That was in vain, since it needed {words.said(deed.unmet)} to be so."
    if deed.reasons:
        reasons = "; ".join(f"{on_one_line(it.text)} ({it.weight:+.2g})" for it in deed.reasons)
        yield f"The reasons: {reasons}."
    if held := [it for it, record in zip(premises, deed.premises, strict=True) if record.is_held]:
        yield f"{words.who} held {words.listed(held)}."
    if before := _what_led_to(words, deed, premises):
        yield "This is how it came about."
        yield from before


def _dated(words: Words, event: EventRecord) -> str:
    done = what_was_done(words.world.stage, event)
    stop = "" if done.rstrip("”’\"'").endswith((".", "!", "?")) else "."
    return f"On {words.unit} {event.tick}: {done}{stop}"


def _what_led_to(words: Words, deed: Deed, premises: list[Premise]) -> list[str]:
    """Oldest first, and each after what it rests on."""
    ticks: dict[str, int] = {}
    seen: set[str] = set()

    def is_new(text: str) -> bool:
        if text in seen or len(seen) >= _STEPS:
            return False
        seen.add(text)
        return True

    def add_event(name: str | None) -> None:
        event = words.world.log.event(name) if name else None
        if event and not event.told and is_new(text := _dated(words, event)):
            for cause in event.deed.causes if event.deed else ():
                add_event(cause)
            ticks[text] = event.tick

    def add_chain(chain: Sequence[ChainLink]) -> None:
        if not (chain and is_new(text := words.came_by(link := chain[0], with_mover=False))):
            return
        for each in (chain[1:], *(it.chain for it in link.premises)):
            add_chain(each)
        if link.how != "told" and link.event and (event := words.world.log.event(link.event)):
            add_event(event.id if event.deed else event.cause)
        ticks[text] = link.tick

    for cause in deed.causes:
        add_event(cause)
    for premise in premises:
        add_chain(premise.chain)
    return sorted(ticks, key=ticks.__getitem__)
