"""What the played character sees, in sentences. It is all from that character's own `context`."""

from collections.abc import Iterator

from ...actors.operations.context import Context, SeenEvent
from ...actors.state.claim_text import claim_in, sentence
from ...actors.state.stage import Stage
from ...actors.values.prose import prose, quoted_once


def scene(view: Context) -> Iterator[str]:
    yield f"You are in {view.where_am_i}." if view.where_am_i else "You are in no space."
    if view.who_is_here:
        yield f"With you: {', '.join(view.who_is_here)}."
    for it in view.things_here:
        carrier = "You carry" if it.carrier == view.who_am_i else f"{it.carrier} carries"
        yield f"{carrier} {it.name}." if it.carrier else f"You see {it.name}."
    if view.adjacent_spaces:
        yield f"From here you can go to: {', '.join(view.adjacent_spaces)}."


def knowledge(view: Context) -> dict[str, str]:
    """A sentence for each claim that it holds."""
    known = {
        it.claim: f"You know: {it.content}" + f" ({it.confidence:.0%} sure)" * (it.confidence < 1)
        for it in view.known_facts
    }
    for it in view.beliefs:
        source = f"from {it.speaker}" if it.speaker else it.how
        known[it.claim] = (
            f"You {it.attitude.removesuffix('s')}: {it.sentence} ({it.confidence:.0%} sure, "
            f"{source})"
        )
    return known


def happened(stage: Stage, me: str, event: SeenEvent) -> str:
    def called(name: str | None) -> str:
        return "you" if name == me else name or "someone"

    who, to = called(event.source_entity), ", ".join(map(called, event.participants))
    claims = [claim_in(stage, it) for it in event.claims]
    shown = "; ".join(
        sentence(stage, it, prose(event.content) if event.type == "tell" else None)
        for it in claims
        if not it.inner or event.type == "tell"
    )
    ends = event.payload
    if event.type == "tell":
        text = f"{who} told {to}: {quoted_once(shown)}"
    elif event.type == "say" and event.content:
        text = f"{who} said to {to}: {quoted_once(event.content or '')}"
    elif event.type == "move":
        text = (
            f"{who} went"
            + f" from {ends['from']}" * bool(ends["from"])
            + (f" to {ends['to']}" if ends["to"] else " away")
        )
    elif event.type == "question" and "about" in ends:
        text = f"{who} asked {called(event.target_entity)} about {stage.name_of(ends['about'])}"
    elif event.content or shown:
        text = ": ".join(filter(None, (event.content, shown and f"you saw that {shown}")))
    else:
        text = f"{who}: {event.type}" + f" ({called(event.target_entity)})" * bool(
            event.target_entity
        )
    return text[0].upper() + text[1:]


def news(stage: Stage, before: Context, now: Context) -> Iterator[str]:
    seen, had, has = {it.id for it in before.what_happened}, knowledge(before), knowledge(now)
    yield from (happened(stage, now.who_am_i, it) for it in now.what_happened if it.id not in seen)
    yield from (
        f"You notice {it.name}."
        for it in now.things_here
        if it not in before.things_here and it.carrier is None
    )
    yield from (text for claim, text in has.items() if claim not in had)
    yield from (
        f"You no longer {text.removeprefix('You ').partition(' (')[0]}"
        for claim, text in had.items()
        if claim not in has
    )
