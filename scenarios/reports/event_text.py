"""One event in words, for a world's page."""

from ...actors.state.claim_text import sentence
from ...actors.state.log import EventRecord
from ...actors.state.stage import Stage
from ...actors.values.prose import as_text, quoted_once, unpacked
from ..shared.deeds import deed_in_words, is_question, question_in_words
from ..shared.words import listed


def event_in_words(stage: Stage, event: EventRecord) -> str:
    name = stage.name_of
    if event.deed:
        return deed_in_words(stage, event)
    if is_question(event):
        return f"{question_in_words(stage, event)}."
    title = quoted_once(event.content.text) if event.content else ""
    if event.told or event.line_importance is not None:
        speaker, hearers = name(event.source or ""), listed([*map(name, event.participants)])
        if event.told:
            said = quoted_once(sentence(stage, event.told.claim, event.content))
            return f"{speaker} told {hearers} {said}."
        return f"{speaker} to {hearers}: {title}" if hearers else f"{speaker}: {title}"
    if event.type == "phase":
        change = unpacked(event.payload)
        cause = f", when {change['trigger']} fired" if change["trigger"] else ""
        return f"{quoted_once(change['phase'])} began{cause}."
    actors = [name(each) for each in (event.character or event.source, event.target) if each]
    who = " → ".join(actors) or ", ".join(map(name, sorted(event.seen)[:4]))
    if not actors and len(event.seen) > 4:
        who += f" and {len(event.seen) - 4:,} more"
    where = f"in {name(event.space)}" if event.space else ""
    return " · ".join(filter(None, (title, who, where)))


def payload_in_words(event: EventRecord) -> list[tuple[str, str]]:
    """Empty where the event's own sentence says it all."""
    if event.deed or event.type == "phase" or is_question(event):
        return []
    metadata = unpacked(event.captured.metadata) if event.captured else {}
    pairs = [*unpacked(event.payload).items(), *metadata.items()]
    return [(key, it if isinstance(it, str) else as_text(it)) for key, it in pairs]
