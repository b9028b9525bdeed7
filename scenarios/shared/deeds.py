"""Actions, questions and arcs in words, for terminals and pages alike."""

from ...actors.operations.choosing.arcs import ArcsRequest, FoundArc, arcs
from ...actors.reasoning.patterns import VARIABLE
from ...actors.state.claim_text import sentence
from ...actors.state.claims import claim_of
from ...actors.state.log import EventRecord
from ...actors.state.stage import Stage
from ...actors.state.world_state import WorldState
from ...actors.values.prose import on_one_line, unpacked


def all_arcs(world: WorldState) -> list[FoundArc]:
    return arcs(world, ArcsRequest()).items


def deed_in_words(stage: Stage, event: EventRecord) -> str:
    """Its `text`, or else its id and its roles."""
    if event.content:
        text = on_one_line(event.content.text)
        return text if text.rstrip("”\"'’").endswith((".", "!", "?", "…")) else f"{text}."
    roles = ", ".join(f"{key}: {stage.name_of(it)}" for key, it in unpacked(event.payload).items())
    return f"{stage.name_of(event.source or '')} does “{event.type}”{f' ({roles})' * bool(roles)}."


def is_question(event: EventRecord) -> bool:
    """A writer may emit an event of that type too."""
    if event.type != "question" or event.deed or event.content:
        return False
    payload = unpacked(event.payload)
    is_between_two = bool(event.private and event.source and event.target)
    return is_between_two and list(payload) == ["about"] and isinstance(payload["about"], str)


def question_in_words(stage: Stage, event: EventRecord) -> str:
    """Without the stop."""
    about = unpacked(event.payload)["about"]
    matter = stage.name_of(about)
    if " " in about:
        matter = f"“{VARIABLE.sub('…', sentence(stage, claim_of(about)))}”"
    asker, other = (stage.name_of(it or "") for it in (event.source, event.target))
    return f"{asker} asks {other} about {matter}"
