"""The sentences of a prompt.

Whatever a user or a player wrote goes in as JSON on one line, so it cannot pass for a heading.
"""

from collections.abc import Iterable

from attrs import asdict

from ...motives.goals import Pursuit
from ...motives.options import worded
from ...reasoning.patterns import VARIABLE, spelt, written
from ...rules.emotion import Emotion
from ...state.claim_text import sentence
from ...state.claims import claim_of
from ...state.holding_records import GivenFact, LiveHolding
from ...state.log import EventRecord
from ...state.mind_records import RelationshipRecord
from ...state.stage import Stage
from ...state.world_state import WorldState
from ...values.prose import in_quotes, prose, text_of
from ..context import seen_event

_MOODS = {"v": ("unhappy", "happy"), "a": ("calm", "agitated"), "d": ("powerless", "in control")}
_NOTES = {"secret": "a secret", "rumor": "a rumor"}
_WAYS = {
    "witnessed": "you saw it",
    "told": "you were told",
    "inferred": "you worked it out",
    "evidence": "you found evidence",
}


_SPANS = (("year", 365 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def mood_in_words(emotion: Emotion) -> str:
    words = [
        ("very " if abs(value) >= 0.6 else "" if abs(value) >= 0.3 else "a little ")
        + _MOODS[name][value > 0]
        for name, value in asdict(emotion).items()
        if abs(value) >= 0.1
    ]
    return f"You feel {', '.join(words)}." if words else "Your mood is even."


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(in_quotes, names))


def _sureness(confidence: float) -> str:
    return "certain" if confidence >= 0.9 else "fairly sure" if confidence >= 0.6 else "unsure"


def _age(seconds: float) -> str:
    """Days are counted up to two years."""
    for unit, length in _SPANS:
        if (count := int(seconds / length + 1e-9)) >= (2 if unit == "year" else 1):
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def holding_in_words(world: WorldState, holding: LiveHolding, fact: GivenFact | None) -> str:
    """A public fact has no age."""
    stage, record, source = world.stage, holding.record, holding.record.source
    said = in_quotes(
        (fact and text_of(fact.content)) or sentence(stage, record.claim, record.wording)
    )
    age = _age((world.clock.tick - source.tick) * stage.settings.seconds_per_tick)
    own = f" In your words: {in_quotes(record.text.text)}" if record.text else ""
    if fact:
        notes = [
            _NOTES.get(fact.visibility),
            holding.confidence < 0.9 and _sureness(holding.confidence),
            fact.visibility != "public" and f"learned {age}",
        ]
        return f"{said}{f' ({text})' if (text := '; '.join(it for it in notes if it)) else ''}{own}"
    way = (
        f"you had it from {in_quotes(stage.name_of(source.speaker))}"
        if source.speaker
        else _WAYS.get(source.how, "learned")
    )
    return (
        f"You {record.attitude.removesuffix('s')} {said} ({_sureness(holding.confidence)}; {way} "
        f"{age}).{own}"
    )


def person_in_words(name: str, bond: RelationshipRecord) -> str:
    labels = listed(filter(None, (bond.type, bond.attachment_style)))
    return (
        f"{in_quotes(name)}{f' ({labels})' if labels else ''}: trust {bond.trust:.0%}, bond "
        f"{bond.strength:.0%}, intimacy {bond.intimacy:.0%}."
    )


def event_in_words(world: WorldState, me: str, record: EventRecord) -> str:
    event = seen_event(world.stage, me, record)

    def who(name: str | None) -> str:
        return "you" if name == me else in_quotes(world.stage.name_of(name or ""))

    # A fact's words may have changed since a scene. A telling keeps those that were said.
    wording = prose(event.content) if event.type == "tell" else None
    claims = [it for it in map(claim_of, event.claims) if wording or it.core.predicate]
    least = min((claim.depth for claim in claims), default=0)
    said = listed([sentence(world.stage, it, wording) for it in claims if it.depth == least])
    source, others = who(record.source), ", ".join(map(who, record.participants))
    if event.type == "tell":
        text = f"{source} told {others}: {said}"
    elif record.line_importance is not None:
        text = f"{source} said to {others}: {in_quotes(event.content)}"
        text += f", meaning {said}" * bool(said)
    elif event.type == "move":
        start, end = event.payload["from"], event.payload["to"]
        verb = "set out" if "arrives_at" in event.payload else "went" if end else "left"
        text = f"{source} {verb}" + f" from {in_quotes(start)}" * bool(start)
        text += f" to {in_quotes(end)}" * bool(end)
    else:
        parts = [
            in_quotes(event.type),
            event.source_entity and f" by {source}",
            event.target_entity and f" to {who(record.target)}",
            others and f" with {others}",
            event.space and f" in {in_quotes(event.space)}",
            event.content and f": {in_quotes(event.content)}",
            f": {in_quotes(event.payload)}" if event.payload else "",
            said and f"; it showed {said}",
        ]
        text = "".join(part for part in parts if part)
    return text + " (you looked on)" * event.observed


def goal_in_words(stage: Stage, pursuit: Pursuit) -> str | None:
    """Its `text`, or else its claim. A free variable reads as `someone`."""
    goal, aim = pursuit.goal, pursuit.aim
    if goal.text or aim is None:
        return (
            goal.text and f"Your goal: {in_quotes(worded(stage, goal.text, pursuit.proof.binding))}"
        )
    claim = aim.claim or claim_of(VARIABLE.sub("someone", spelt(written(aim.pattern), aim.binding)))
    return (
        f"You {'want' if aim.is_want else 'do not want'} this to be so: "
        f"{in_quotes(sentence(stage, claim))}."
    )
