"""What happened in a run, tick by tick, in sentences."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ...actors.definition.scenario import Scenario
from ...actors.rules import history
from ...actors.rules.history import HoldingChangeAt
from ...actors.state.claim_text import sentence
from ...actors.state.claims import Claim
from ...actors.state.holding_records import (
    HoldingEnded,
    HoldingSet,
    LiveHolding,
    Source,
    TellingDismissed,
)
from ...actors.state.log import Breached, EventRecord, Fired, Reconciled, Skipped
from ...actors.state.mind_records import MemoryRecord
from ...actors.state.world_state import WorldState
from ...actors.values.errors import clip
from ...actors.values.prose import Prose, as_text, text_of, unpacked
from ...actors.values.record import Record
from ..shared.deeds import is_question, question_in_words
from ..shared.proofs import Proofs
from ..shared.timeline import sampled_ticks
from ..shared.words import counted, listed
from .doings import action_sentences, handovers, noticings
from .sheet import Sheet
from .thoughts import MOST_THOUGHTS, Thoughts, is_thought

SMALL_CAST = 24
"""The most characters that are followed one by one."""
_MOST_LINES, _MOST_OF_A_KIND, _MOST_SPANS, _LONGEST_TEXT = 400, 30, 12, 600
_MOST_OF_AN_ACTION = 4
"""So that in a long story a common action does not crowd out a rare one."""
_TURNING_POINTS = ("action", "scene", "phase", "trigger", "skipped", "edit")
_BETWEEN_MOVES = ("move", "action", "thing", "scene", "phase")
_NOUNS = {
    "tell": ("telling", "tellings"),
    "lie": ("lie", "lies"),
    "move": ("move", "moves"),
    "question": ("question", "questions"),
    "thing": ("thing noticed or handled", "things noticed or handled"),
    "action": ("more action", "more actions"),
    "words": ("captured event", "captured events"),
    "event": ("event", "events"),
    "belief": ("change of belief", "changes of belief"),
    "thought": ("thought", "thoughts"),
    "memory": ("change of memory", "changes of memory"),
    "refused": ("refused act", "refused acts"),
    "scene": ("more scene", "more scenes"),
    "phase": ("more change of phase", "more changes of phase"),
    "trigger": ("more trigger fired", "more triggers fired"),
    "edit": ("more id reconciled", "more ids reconciled"),
    "skipped": ("more write skipped", "more writes skipped"),
}
_STYLES = {
    "lie": "red",
    "action": "bold",
    "thing": "blue",
    "move": "dim",
    "phase": "bold magenta",
    "trigger": "dim",
    "scene": "bold",
    "skipped": "yellow",
    "refused": "dim",
    "belief": "cyan",
    "thought": "green",
    "memory": "cyan",
    "words": "italic",
}
_LEARNING = {
    "witnessed": "witnesses",
    "revealed": "is let in on",
    "inferred": "works out",
    "evidence": "finds evidence for",
}
_ENDINGS = {
    "forgotten": "forgets",
    "retracted": "takes back",
    "revoked": "loses",
    "abandoned": "gives up",
}
_NIGHTFALL, _AFTERMATH, _CLOSE = -1, 2**80, 2**81
"""Places in a tick's order, before and after those of its events."""


class _Line(NamedTuple):
    """An event is put into words only if it is shown, and is let go if it cannot be."""

    tick: int
    order: int
    kind: str
    what: str | EventRecord


def skip_sentence(note: Skipped, scenario: Scenario) -> str:
    if note.origin == "beat":
        place = scenario.origin.place("script", int(note.name))
        return f"{place}: the beat `{note.operation}` was skipped: {note.reason}"
    if note.origin == "patch":
        return f"the patch {note.name} was skipped, since `{note.operation}` failed: {note.reason}"
    whose = f"{note.name}'s" if note.origin == "turn" else f"the trigger {note.name}'s"
    return f"{whose} `{note.operation}` was skipped: {note.reason}"


def narrate(sheet: Sheet, world: WorldState, scenario: Scenario) -> None:
    """All of a short story. Of a long one, the turning points, and a count of the rest."""
    narrator = _Narrator(world, scenario)
    lines, last = narrator.lines(), world.clock.tick
    in_full = len(lines) <= _MOST_LINES
    ends = range(last + 1) if in_full else sampled_ticks(last, _MOST_SPANS + 1)
    unit, shown = world.stage.settings.timescale, Counter[str]()
    for index, group in groupby(lines, lambda line: bisect_left(ends, line.tick)):
        first, final = ends[index - 1] + 1 if index else 0, ends[index]
        span = f"{first:,}" if first == final else f"{first:,} to {final:,}"
        sheet.heading(f"{unit[:1].upper()}{unit[1:]} {span}")
        told, rest = [], Counter[str]()
        for line in group:
            sort, most = line.kind, _MOST_OF_A_KIND
            if isinstance(line.what, EventRecord) and line.what.deed:
                sort, most = f"action {line.what.type}", _MOST_OF_AN_ACTION
            shown[sort] += 1
            if in_full or (line.kind in _TURNING_POINTS and shown[sort] <= most):
                told.append(line)
            else:
                rest[line.kind] += 1
        for tick, kind, text in narrator.worded(told):
            when = "" if first == final else f"({unit} {tick:,}) "
            sheet.say(when + text, _STYLES.get(kind, ""), lead=(f"  {kind:<9}", "dim"))
        if rest:
            counts = [counted(rest[kind], *nouns) for kind, nouns in _NOUNS.items() if rest[kind]]
            sheet.say(listed(counts, len(counts)) + ".", lead=("  in all   ", "dim"))


def _kind_of(event: EventRecord) -> str:
    if event.told:
        return "tell" if event.told.basis else "lie"
    if event.deed:
        return "action"
    if is_question(event):
        return "question"
    if event.type in ("move", "phase"):
        return event.type
    if event.captured:
        return "words"
    is_scene = event.content or event.participants or event.type == "scene"
    return "scene" if is_scene else "event"


def _answers(telling: EventRecord, question: EventRecord) -> bool:
    is_at_once = (telling.tick, telling.step) == (question.tick, question.step)
    return is_at_once and telling.source == question.target


def _quoted(text: str) -> str:
    text = clip(text, _LONGEST_TEXT)
    return text if text.startswith(("“", '"')) else f"“{text}”"


def _details(payload: Mapping[str, Any]) -> str:
    parts = (f"{key}: {it if isinstance(it, str) else as_text(it)}" for key, it in payload.items())
    return f" ({clip(', '.join(parts), _LONGEST_TEXT)})" if payload else ""


class _Narrator:
    def __init__(self, world: WorldState, scenario: Scenario) -> None:
        self.world, self.scenario, self.name = world, scenario, world.stage.name_of
        self.proofs, definitions = Proofs(world), world.stage.definitions
        self.adds_up = bool(definitions and definitions.weighing == "evidence")
        self.places: dict[str | None, int] = {}
        self.responses: dict[tuple[str | None, str], str] = {}
        """What became of a telling, by its event and its hearer."""
        self.steps: list[tuple[int, int]] = []
        """The tick and the step of each event."""
        self.noticed: dict[tuple[str, str, int, str | None], int] = {}
        """The place of a noticing, by character, thing, tick and the action behind it."""
        self.unanswered: set[str] = set()
        self.breaches: dict[tuple[int, str, str], list[Claim]] = {}
        """The secrets given away, by tick, speaker and hearer."""

    def lines(self) -> list[_Line]:
        lines, cast = list[_Line](), self.world.stage.cast()
        followed = cast if len(cast) <= SMALL_CAST else ()
        asked: EventRecord | None = None
        for key, event in enumerate(history.events(self.world)):
            kind = _kind_of(event)
            may_be_shown = len(lines) < _MOST_LINES or kind in _TURNING_POINTS
            # The action's own line stands for the bare scene in which its writes are witnessed.
            if not (event.cause and event.type == "scene" and not event.content):
                lines.append(_Line(event.tick, key, kind, event if may_be_shown else ""))
            if followed:
                self.places[event.id] = key
                self.steps.append((event.tick, event.step))
            if asked and event.told and _answers(event, asked):
                self.unanswered.remove(asked.id)
            if asked := event if kind == "question" else None:
                self.unanswered.add(event.id)
        # A firing logs no event of its own, but it comes before any later firing's change of phase.
        phases = {
            (line.tick, unpacked(line.what.payload)["trigger"]): line.order
            for line in lines
            if line.kind == "phase" and isinstance(line.what, EventRecord)
        }
        firings: list[_Line] = []
        for tick, note in history.notes(self.world, Record):
            if isinstance(note, Skipped):
                kind = "refused" if note.origin == "turn" else "skipped"
                lines.append(_Line(tick, _CLOSE, kind, skip_sentence(note, self.scenario)))
            elif isinstance(note, Breached) and (fact := self.world.stage.facts.get(note.fact)):
                self.breaches.setdefault((tick, note.speaker, note.hearer), []).append(fact.claim)
            elif isinstance(note, Reconciled):
                lines.append(
                    _Line(tick, _CLOSE, "edit", f"{note.reason[0].upper()}{note.reason[1:]}")
                )
            elif isinstance(note, Fired) and note.phase is None:
                firings.append(_Line(tick, _CLOSE, "trigger", f"{note.trigger} fired."))
            elif isinstance(note, Fired):
                order = phases[tick, note.trigger]
                for index in reversed(range(len(firings))):
                    if firings[index][:2] != (tick, _CLOSE):
                        break
                    firings[index] = firings[index]._replace(order=order)
        lines = firings + lines
        if followed:
            lines += self._things([it.id for it in followed])
        for character in followed:
            lines += self._inner_life(character.id)
        return sorted(lines, key=lambda line: line[:2])

    def _things(self, cast: Sequence[str]) -> Iterator[_Line]:
        """To take a thing is to notice it, which goes without saying."""
        taken, onlookers = set(), dict[tuple[int, int, str], list[str]]()
        for tick, step, placed, text in handovers(self.world):
            taken.add((placed.carrier, placed.thing, placed.times))
            yield _Line(tick, bisect_right(self.steps, (tick, step)) - 1, "thing", text)
        for name in cast:
            for tick, step, it in noticings(self.world, name):
                order = bisect_right(self.steps, (tick, step)) - 1
                self.noticed.setdefault((name, it.thing, tick, it.deed), order)
                if (name, it.thing, it.times) not in taken:
                    onlookers.setdefault((tick, order, it.thing), []).append(name)
        for (tick, order, thing), ids in onlookers.items():
            text = f"{self._names(ids)} notice{'s' * (len(ids) == 1)} {self.name(thing)}."
            yield _Line(tick, order, "thing", text)

    def _place(self, holder: str, source: Source) -> int:
        if source.thing:
            return self.noticed.get((holder, source.thing, source.tick, source.event), _AFTERMATH)
        return self.places.get(source.event, _AFTERMATH)

    def worded(self, lines: Sequence[_Line]) -> Iterator[tuple[int, str, str]]:
        """The moves between two turning points are one line, where the last of them falls."""
        moves: list[EventRecord] = []
        for index, (tick, _, kind, what) in enumerate(lines):
            if isinstance(what, str):
                yield tick, kind, what
            elif kind != "move":
                yield tick, kind, self._event(kind, what)
            else:
                moves.append(what)
                ahead = (it.kind for it in lines[index + 1 :])
                if (
                    next(
                        (it for it in ahead if it in _BETWEEN_MOVES),
                        "",
                    )
                    != "move"
                ):
                    yield tick, kind, self._moves(moves)
                    moves = []

    def _said(self, claim: Claim, wording: Prose | None = None) -> str:
        return _quoted(sentence(self.world.stage, claim, wording))

    def _names(self, ids: Sequence[str]) -> str:
        return listed([self.name(each) for each in ids])

    def _event(self, kind: str, event: EventRecord) -> str:
        content, payload = (
            clip(text_of(event.content) or "", _LONGEST_TEXT),
            unpacked(event.payload),
        )
        if event.told:
            return self._telling(event)
        if kind == "action":
            return clip(action_sentences(self.world.stage, event), 3 * _LONGEST_TEXT)
        if kind == "question":
            silence = ", and gets no answer" * (event.id in self.unanswered)
            return f"{question_in_words(self.world.stage, event)}{silence}."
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
            present = f", with {self._names(list(event.seen))}" if event.seen else ""
            what = "A scene" if event.type == "scene" else event.type
            return content or f"{what}{where}{present}."
        source = f" from {self.name(event.source)}" if event.source else ""
        target = f" to {self.name(event.target)}" if event.target else ""
        return f"“{event.type}”{source}{target or where}{_details(payload)}."

    def _telling(self, event: EventRecord) -> str:
        told, hearers = event.told, event.participants
        assert told and event.source
        verb = "tells" if told.basis else "lies to"
        if told.mutated and told.held_as:
            verb = "gets it wrong, and tells"
        breached = (self.breaches.get((event.tick, event.source, it), ()) for it in hearers)
        secret = " a secret" * (verb == "tells" and any(told.claim in it for it in breached))
        said = self._said(told.claim, event.content)
        text = f"{self.name(event.source)} {verb} {self._names(hearers)}{secret}: {said}"
        text += f", for the goal {told.goal}" if told.goal else ""
        responses = [self.responses.get((event.id, hearer)) for hearer in hearers]
        if len(hearers) == 1:
            return f"{text} ({responses[0]})." if responses[0] else f"{text}."
        doubters = [who for who, it in zip(hearers, responses, strict=True) if it == "dismissed"]
        return f"{text} (dismissed by {self._names(doubters)})." if doubters else f"{text}."

    def _moves(self, events: Sequence[EventRecord]) -> str:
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
            parts.append(f"{'then ' * (nth > 1)}{self._names(ids)} {verb} {place}")
        return "; ".join(parts) + "."

    def _beliefs(self, holder: str, tick: int, turns: Sequence[HoldingChangeAt]) -> Iterator[_Line]:
        """A thought is placed after whatever last came to the character."""
        who, thoughts = self.name(holder), Thoughts(holder, turns, self.proofs, self._said)
        prompt, count = _AFTERMATH, 0
        for turn in turns:
            _, claim, change, before, _ = turn
            if is_thought(turn):
                count += bool(tick)
                if 0 < count <= MOST_THOUGHTS:
                    yield _Line(tick, prompt, "thought", f"{who} {thoughts.sentence(turn)}.")
            elif isinstance(change, TellingDismissed):
                self.responses[change.cause.event, holder] = "dismissed"
                prompt = self._place(holder, change.cause)
            elif isinstance(change, HoldingSet) and not change.weighed:
                order, text = self._held(holder, change, before)
                prompt = self._place(holder, change.cause or change.record.source)
                if text and (tick or change.change != "learned"):
                    yield _Line(tick, order, "belief", f"{who} {text}.")
            elif isinstance(change, HoldingEnded) and change.change != "replaced":
                reason = f" ({change.reason.text})" if change.reason else ""
                said = self._said(claim, before.record.wording if before else None)
                text = f"{who} {_ENDINGS[change.change]} {said}{reason}."
                prompt = _NIGHTFALL if change.faded else _AFTERMATH
                yield _Line(tick, prompt, "belief", text)
        if count > MOST_THOUGHTS:
            more = counted(count - MOST_THOUGHTS, "more thought")
            yield _Line(tick, _AFTERMATH, "thought", f"{who} has {more}.")
        for text in thoughts.reweighings():
            yield _Line(tick, _AFTERMATH, "thought", f"{who} {text}.")

    def _inner_life(self, holder: str) -> Iterator[_Line]:
        """What a character began with is in the chart, and is not told."""
        who = self.name(holder)
        for tick, turns in groupby(history.holding_changes(self.world, holder), lambda it: it.tick):
            yield from self._beliefs(holder, tick, list(turns))
        versions: dict[str, MemoryRecord] = {}
        for tick, memory in history.changes(self.world, holder, MemoryRecord):
            text = _remembering(memory, versions.get(memory.id))
            versions[memory.id] = memory
            if tick or memory.version > 1:
                yield _Line(tick, _AFTERMATH, "memory", f"{who} {text}")

    def _held(self, holder: str, change: HoldingSet, before: LiveHolding | None) -> tuple[int, str]:
        reach = before.record.accessibility if before else None
        record, cause = change.record, change.cause or change.record.source
        is_news = change.change in ("learned", "reinforced")
        if is_news and cause.how == "told" and cause.event in self.places:
            believed = f"believed at {change.confidence:.2f}"
            if before:
                has_added = self.adds_up and change.confidence >= before.confidence + 0.005
                believed = f"now at {change.confidence:.2f}" if has_added else "no news"
            self.responses[cause.event, holder] = believed
            return 0, ""
        order = self._place(holder, cause) if is_news else _AFTERMATH
        said = self._said(record.claim, record.wording)
        if change.change == "learned":
            return (
                order,
                f"{_LEARNING.get(cause.how, record.attitude)} {said}",
            )
        if reach in (None, record.accessibility):
            return 0, ""
        order = _NIGHTFALL if change.by_curve else order
        if record.accessibility == "available":
            return order, f"can recall {said} again"
        return (
            order,
            f"can no longer recall {said} ({record.accessibility})",
        )


def _remembering(memory: MemoryRecord, before: MemoryRecord | None) -> str:
    words = _quoted(memory.content.text)
    if memory.forgotten:
        reason = f" ({memory.forget_reason.text})" if memory.forget_reason else ""
        return f"forgets {words}{reason}"
    if before is None:
        return f"will remember {words}"
    return f"dwells on {words}" if before.content == memory.content else f"now remembers {words}"
