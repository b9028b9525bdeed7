"""The lines of a story, in the order in which it happened."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby

from ...actors.definition.scenario import Scenario
from ...actors.rules import history
from ...actors.rules.history import When
from ...actors.state.claims import Claim
from ...actors.state.deeds import Placed
from ...actors.state.log import (
    EVENT_BITS,
    STAGE,
    Breached,
    EventFilter,
    EventRecord,
    Fired,
    Reconciled,
    Skipped,
)
from ...actors.state.stage_records import Entity, FactDropped, FactRecord
from ...actors.state.world_state import WorldState
from ...actors.values.record import Record
from .event_words import EventWords, kind_of
from .inner_life import InnerLife
from .lines import EVENTS, KINDS, NOTICING, REMARKS, STAGING, Line, Selection

SMALL_CAST = 24
"""The most characters that are followed one by one."""
MOST_LINES = 400
_LAST = 2**80
"""A moment later than any, for a remark that does not say when in its tick it was made."""


def skip_sentence(note: Skipped, scenario: Scenario) -> str:
    if note.origin == "beat":
        place = scenario.origin.place("script", int(note.name))
        return f"{place}: the beat `{note.operation}` was skipped: {note.reason}"
    if note.origin == "patch":
        return f"the patch {note.name} was skipped, since `{note.operation}` failed: {note.reason}"
    whose = f"{note.name}'s" if note.origin == "turn" else f"the trigger {note.name}'s"
    return f"{whose} `{note.operation}` was skipped: {note.reason}"


def _answers(telling: EventRecord, question: EventRecord) -> bool:
    is_at_once = (telling.tick, telling.step) == (question.tick, question.step)
    return is_at_once and telling.source == question.target


class StoryLines:
    def __init__(
        self, world: WorldState, scenario: Scenario, words: EventWords, wanted: Selection
    ) -> None:
        self._world, self._scenario, self._words, self._wanted = world, scenario, words, wanted
        cast = world.stage.cast()
        self._followed = [it for it in cast if len(cast) <= SMALL_CAST or it.id in wanted.who]
        self._ids: set[str | None] = set()
        self._opening = When(1, 0, 0)
        """Where the set-up ends: at the first event, or else with tick 0."""

    def in_order(self) -> list[Line]:
        lines = self._events()
        lives = {
            it.id: InnerLife(self._world, it, self._words, self._opening, self._ids)
            for it in self._followed
        }
        rest = [line for life in lives.values() for line in life.lines()]
        changes = list(history.stepped(self._world, STAGE))
        placings = [(when, it) for when, it in changes if isinstance(it, Placed)]
        if lives:
            rest += [*self._handovers(placings), *self._noticings(lives, placings)]
        rest += self._facts(changes, {it for life in lives.values() for it in life.learned})
        rest += self._retirements(changes)
        if gap := history.last_gap(self._world)[0]:  # What a compaction restates is no news.
            rest = [it for it in rest if it.when.moment > gap]
        rest += self._remarks()
        return sorted([*lines, *filter(self._wanted.admits, rest)], key=lambda line: line[:2])

    def _events(self) -> list[Line]:
        """One that will only be counted is let go."""
        lines, unanswered = list[Line](), self._words.unanswered
        asked: EventRecord | None = None
        for key, event in self._world.log.events(EventFilter()):
            kind, when = kind_of(event), When(event.tick, key >> EVENT_BITS, event.step)
            line, self._opening = Line(when, EVENTS, kind, event), min(self._opening, when)
            # The action's own line stands for the bare scene in which its writes are witnessed.
            is_bare = event.cause and event.type == "scene" and not event.content
            if not is_bare and self._wanted.admits(line):
                is_kept = self._wanted.kinds or kind == "lie" or KINDS[kind].is_turning_point
                lines.append(line if is_kept or len(lines) < MOST_LINES else line._replace(what=""))
            if self._followed:
                self._ids.add(event.id)
            if asked and event.told and _answers(event, asked):
                unanswered.remove(asked.id)
            if asked := event if kind == "question" else None:
                unanswered.add(event.id)
        return lines

    def _remarks(self) -> Iterator[Line]:
        for tick, note in history.notes(self._world, Record):
            place = note.place if isinstance(note, Skipped | Fired) else None
            when = When(tick, *place or (_LAST, 0))
            if isinstance(note, Skipped):
                text = skip_sentence(note, self._scenario)
                if note.origin == "turn":
                    yield Line(when, REMARKS, "refused", text, [note.name])
                else:
                    yield Line(when, REMARKS, "skipped", text)
            elif isinstance(note, Breached) and (fact := self._world.stage.facts.get(note.fact)):
                key = tick, note.speaker, note.hearer
                self._words.breaches.setdefault(key, []).append(fact.claim)
            elif isinstance(note, Reconciled):
                yield Line(when, REMARKS, "edit", f"{note.reason[0].upper()}{note.reason[1:]}")
            elif isinstance(note, Fired) and note.phase is None:
                yield Line(when, REMARKS, "trigger", f"{note.trigger} fired.")

    def _retirements(self, changes: Iterable[tuple[When, object]]) -> Iterator[Line]:
        gone = set()
        for when, it in changes:
            if isinstance(it, Entity) and it.retired and it.id not in gone:
                gone.add(it.id)
                yield Line(when, EVENTS, "retired", f"{it.name} is gone from the story.", [it.id])

    def _facts(
        self, changes: Iterable[tuple[When, object]], learned: Container[tuple[When, Claim]]
    ) -> Iterator[Line]:
        """A fact that someone learns at once has that line, and one that is replaced has none."""
        true: dict[str, FactRecord] = {}
        for when, step in groupby(changes, lambda it: it[0]):
            begun, ended = dict[Claim, FactRecord](), dict[Claim, FactRecord]()
            for it in (it for _, it in step if isinstance(it, FactRecord | FactDropped)):
                if before := true.pop(it.fact if isinstance(it, FactDropped) else it.id, None):
                    ended[before.claim] = before
                if isinstance(it, FactRecord) and it.is_true:
                    true[it.id] = begun[it.claim] = it
            news = [it for claim, it in begun.items() if claim not in ended]
            for fact in (news if begun else ended.values()) if when >= self._opening else ():
                if (when, fact.claim) not in learned:
                    said, claim = self._words.said(fact.claim, fact.wording), fact.claim
                    text = f"{said} is {'now' if begun else 'no longer'} so."
                    yield Line(when, STAGING, "fact", text, (claim.subject, claim.object))

    def _handovers(self, placings: Iterable[tuple[When, Placed]]) -> Iterator[Line]:
        name, carriers = self._words.name, dict[str, str | None]()
        for when, it in placings:
            before, carriers[it.thing] = carriers.get(it.thing), it.carrier
            if it.carrier and before:
                text = f"{name(it.carrier)} now has {name(it.thing)}, from {name(before)}."
            elif it.carrier:
                text = f"{name(it.carrier)} {'takes' if when.tick else 'has'} {name(it.thing)}."
            elif before:
                text = f"{name(before)} no longer has {name(it.thing)}."
            else:
                continue
            yield Line(when, STAGING, "thing", text, (it.carrier, before))

    def _noticings(
        self, lives: dict[str, InnerLife], placings: Sequence[tuple[When, Placed]]
    ) -> Iterator[Line]:
        """To take a thing is to notice it, which goes without saying."""
        taken = {(it.carrier, it.thing, it.times) for _, it in placings}
        onlookers: dict[tuple[When, str], list[str]] = {}
        for name, life in lives.items():
            for when, it in life.noticed:
                if (name, it.thing, it.times) not in taken:
                    onlookers.setdefault((when, it.thing), []).append(name)
        for (when, thing), ids in onlookers.items():
            verb = "notices" if len(ids) == 1 else "notice"
            text = f"{self._words.names(ids)} {verb} {self._words.name(thing)}."
            yield Line(when, NOTICING, "thing", text, ids)
