"""Events in sentences."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...actors.state.claim_text import sentence
from ...actors.state.claims import Claim
from ...actors.state.log import EventRecord
from ...actors.state.stage import Stage
from ...actors.values.errors import clip
from ...actors.values.prose import Prose, as_text, text_of, unpacked
from ..shared.deeds import deed_in_words, is_question, question_in_words
from ..shared.words import listed

_LONGEST_TEXT, _MOST_NAMED = 600, 4


def kind_of(event: EventRecord) -> str:
    if event.told:
        return "tell" if event.told.basis else "lie"
    if event.deed:
        return "action"
    if event.line_importance is not None:
        return "say"
    if is_question(event):
        return "question"
    if event.type in ("move", "phase"):
        return event.type
    if event.captured:
        return "words"
    is_scene = event.content or event.participants or event.type == "scene"
    return "scene" if is_scene else "event"


def in_quotes(text: str) -> str:
    text = clip(text, _LONGEST_TEXT)
    return text if text.startswith(("“", '"')) else f"“{text}”"


def _details(payload: Mapping[str, Any]) -> str:
    parts = (f"{key}: {it if isinstance(it, str) else as_text(it)}" for key, it in payload.items())
    return f" ({clip(', '.join(parts), _LONGEST_TEXT)})" if payload else ""


class EventWords:
    """What came of an event is told with it, if it has been noted here first."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.name = stage, stage.name_of
        self.responses: dict[tuple[str | None, str], str] = {}
        """What became of a telling, by its event and its hearer."""
        self.unanswered: set[str] = set()
        self.breaches: dict[tuple[int, str, str], list[Claim]] = {}
        """The secrets given away, by tick, speaker and hearer."""

    def said(self, claim: Claim, wording: Prose | None = None) -> str:
        return in_quotes(sentence(self.stage, claim, wording))

    def names(self, ids: Sequence[str]) -> str:
        return listed([self.name(each) for each in ids])

    def event(self, event: EventRecord) -> str:
        kind, payload = kind_of(event), unpacked(event.payload)
        content = clip(text_of(event.content) or "", _LONGEST_TEXT)
        if event.told:
            return self._telling(event)
        if kind == "action":
            return clip(self._action(event), 3 * _LONGEST_TEXT)
        if kind == "move":
            return self.moves([event])
        if kind == "say":
            hearers = f" to {self.names(event.participants)}" if event.participants else " aloud"
            return f"{self.name(event.source or '')} says{hearers}: {in_quotes(content)}"
        if kind == "question":
            silence = ", and gets no answer" * (event.id in self.unanswered)
            return f"{question_in_words(self.stage, event)}{silence}."
        if kind == "phase":
            cause = f", on the trigger {payload['trigger']}" if payload["trigger"] else ""
            if payload["previous"] == payload["phase"]:
                return f"{payload['phase']} once more{cause}."
            return f"From {payload['previous']} to {payload['phase']}{cause}."
        if kind == "words":
            manner = "" if event.type == "dialogue" else f" ({event.type})"
            return f"{self.name(event.character or '')}{manner}: {content}"
        where = f" in {self.name(event.space)}" if event.space else ""
        if kind == "scene":
            present = f", with {self.names(list(event.seen))}" if event.seen else ""
            what = "A scene" if event.type == "scene" else event.type
            return content or f"{what}{where}{present}."
        source = f" from {self.name(event.source)}" if event.source else ""
        target = f" to {self.name(event.target)}" if event.target else ""
        return f"“{event.type}”{source}{target or where}{_details(payload)}."

    def _action(self, event: EventRecord) -> str:
        deed, parts = event.deed, [deed_in_words(self.stage, event)]
        assert deed
        if deed.unmet:
            parts.append(f"In vain: it needed {self.said(deed.unmet)}.")
        why = [f"{it.text} ({it.weight:+.3g})" for it in deed.reasons if it.weight]
        if held := dict.fromkeys(it.claim for it in deed.premises if it.is_held):
            why.append(f"holds {listed(list(map(self.said, held)), _MOST_NAMED)}")
        if why:
            parts.append(f"Why: {'; '.join(why)}.")
        return " ".join(parts)

    def _telling(self, event: EventRecord) -> str:
        told, hearers = event.told, event.participants
        assert told and event.source
        verb = "tells" if told.basis else "lies to"
        if told.mutated and told.held_as:
            verb = "gets it wrong, and tells"
        breached = (self.breaches.get((event.tick, event.source, it), ()) for it in hearers)
        secret = " a secret" * (verb == "tells" and any(told.claim in it for it in breached))
        said = self.said(told.claim, event.content)
        text = f"{self.name(event.source)} {verb} {self.names(hearers)}{secret}: {said}"
        text += f", for the goal {told.goal}" if told.goal else ""
        responses = [self.responses.get((event.id, hearer)) for hearer in hearers]
        if len(hearers) == 1:
            return f"{text} ({responses[0]})." if responses[0] else f"{text}."
        doubters = [who for who, it in zip(hearers, responses, strict=True) if it == "dismissed"]
        return f"{text} (dismissed by {self.names(doubters)})." if doubters else f"{text}."

    def moves(self, events: Sequence[EventRecord]) -> str:
        """Those with one goal go together, but a mover's second move comes after its first."""
        movers: dict[tuple[int, str | None, bool], list[str]] = {}
        legs = Counter[str]()
        for event in events:
            payload, mover = unpacked(event.payload), event.source or ""
            legs[mover] += 1
            leg = (legs[mover], payload["to"], "arrives_at" in payload)
            movers.setdefault(leg, []).append(mover)
        parts = []
        for (nth, goal, on_a_trip), ids in sorted(movers.items(), key=lambda it: it[0][0]):
            verbs = ("sets out for", "set out for") if on_a_trip else ("goes to", "go to")
            verb = (verbs if goal else ("leaves", "leave"))[len(ids) > 1]
            place = self.name(goal) if goal else "the stage"
            parts.append(f"{'then ' * (nth > 1)}{self.names(ids)} {verb} {place}")
        return "; ".join(parts) + "."
