"""Choosing the lines of each section of a prompt, the most wanted first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import chain, islice
from typing import NamedTuple

from attrs import asdict

from ...motives.things import in_view
from ...rules.emotion import emotion_of
from ...rules.holds import public_holdings
from ...search.search_terms import query_terms, terms_of
from ...state.claim_text import sentence
from ...state.log import EventRecord
from ...state.mind_records import MemoryRecord, RelationshipRecord
from ...values.prose import in_quotes, text_of, unpacked
from ...values.times import on_the_clock
from ..base import once_each
from ..context import adjacent_to, phase_shown
from ..status import environment_of
from .budget import Line, Section
from .screen import Screen
from .wording import (
    event_in_words,
    goal_in_words,
    holding_in_words,
    listed,
    mood_in_words,
    person_in_words,
)

SECTIONS = {
    "you": Section("You", 2),
    "world": Section("The world", 0.7),
    "here": Section("Here and now", 2),
    "facts": Section("What you know", 2),
    "beliefs": Section("What you believe", 2),
    "lies": Section("What you say, if it comes up", 2),
    "people": Section("People", 0.7),
    "memories": Section("What you remember", 5),
    "events": Section("What happened lately", 3),
    "conversation": Section("The conversation", 6),
}
_MEMORIES, _BEST_MEMORIES, _LAST_LINES = 10, 5, 8
_LATEST_MATCHES = 200


class Item(NamedTuple):
    """`words` are what a query is held against, and what makes two equal."""

    words: str
    matters: float
    place: float


class Sections:
    """What is kept from the hearer is left out before anything is counted or compared."""

    def __init__(self, screen: Screen, query: str) -> None:
        world, me = screen.world, screen.me
        self.world, self.stage, self.me, self.mind = world, world.stage, me, me.mind
        self.screen, self.discretion = screen, screen.discretion
        self._language = world.stage.settings.language
        self._terms, self._zone = (
            set(query_terms(query, self._language)),
            world.presentation.zone_ms,
        )
        self._shown: set[str] = set()
        """The events that have been chosen, and those that are equal to them."""
        self.passed_over = Counter[str]()

    def _line(
        self, text: str, is_kept: bool = False, place: float = 0, *, is_reserved: bool = False
    ) -> Line:
        mark = (
            f"[Keep this from {in_quotes(self.stage.name_of(self.discretion.hearer))}.] "
            if is_kept and self.discretion
            else ""
        )
        return Line(f"- {mark}{text}", place, is_reserved)

    def _ranked(self, items: Sequence[Item]) -> list[int]:
        """What bears on the query, with rare words counting most; what matters; what is newer."""
        found = [
            self._terms.intersection(terms_of(it.words, self._language)) if self._terms else ()
            for it in items
        ]
        counts = Counter(chain.from_iterable(found))
        bearing = [round(sum(1 / counts[it] for it in each), 9) for each in found]
        return sorted(range(len(items)), key=lambda at: (bearing[at], *items[at][1:]), reverse=True)

    def you(self) -> Iterator[Line]:
        entity, me = self.me.entity, self.me
        if emotion := emotion_of(entity, self.mind):
            yield self._line(mood_in_words(emotion), place=2, is_reserved=True)
        if entity.profile:
            yield self._line(f"Profile: {in_quotes(unpacked(entity.profile))}", is_reserved=True)
        if entity.traits:
            traits = ", ".join(f"{in_quotes(name)} {it:g}" for name, it in entity.traits)
            yield self._line(f"Your traits, from 0 to 1: {traits}.", place=1, is_reserved=True)
        for it in sorted(me.pursuits, key=lambda it: -it.goal.weight):
            is_kept = self.discretion is not None and self.discretion.keeps_goal(it)
            if self.screen.shows(is_kept) and (words := goal_in_words(self.stage, it)):
                yield self._line(words, is_kept, 3, is_reserved=True)

    def setting(self) -> Iterator[Line]:
        settings = self.stage.settings
        for name, data in (("Setting", settings.identity), ("Culture", settings.culture)):
            if data:
                yield self._line(
                    f"{name}: {in_quotes(unpacked(data))}", is_reserved=name == "Setting"
                )

    def here(self) -> Iterator[Line]:
        world, me, name = self.world, self.me, self.stage.name_of
        if me.space:
            yield self._line(f"You are in {in_quotes(name(me.space))}.", place=1, is_reserved=True)
            company = (
                f"With you: {listed(sorted(map(name, me.company)))}."
                if me.company
                else "You are alone."
            )
            yield self._line(company, place=1, is_reserved=True)
        phase = in_quotes(phase_shown(world))
        yield self._line(
            f"It is {on_the_clock(world.time_ms, self._zone)}. The story's phase is {phase}.",
            is_reserved=True,
        )
        for it in in_view(self.stage, me.me, self.mind):
            shown = (
                each.claim.text
                for each in self.mind.holdings.records
                if each.source.thing == it.thing
            )
            if self.screen.shows(is_kept := self.screen.keeps(shown)):
                thing, carrier = in_quotes(name(it.thing)), in_quotes(name(it.carrier or ""))
                carried = (
                    f"You carry {thing}." if it.carrier == me.me else f"{carrier} carries {thing}."
                )
                yield self._line(carried if it.carrier else f"You see {thing} here.", is_kept, 2)
        for key, value in asdict(environment_of(self.stage)).items():
            if value:
                yield self._line(f"{key.capitalize()}: {in_quotes(value)}", place=3)
        if adjacent := adjacent_to(self.stage, me.entity, me.space):
            yield self._line(f"Next to here: {listed(adjacent)}.", place=4)

    def holdings(self) -> tuple[list[Line], list[Line]]:
        """Those of facts, and the rest."""
        stage, mind = self.stage, self.mind
        found: tuple[list[tuple[Item, Line]], ...] = ([], [])
        for place, it in enumerate(chain(public_holdings(stage, mind), mind.all_holdings())):
            record = it.record
            if it.available and self.screen.shows(
                is_kept := self.screen.keeps_holding(record.claim)
            ):
                public = self.me.public.stating(record.claim.text)
                fact = public.as_given() if public else record.fact
                words = ""
                if self._terms:
                    words = " ".join(
                        filter(
                            None,
                            (
                                sentence(stage, record.claim, record.wording),
                                text_of(record.text),
                                text_of(fact.content) if fact else None,
                            ),
                        )
                    )
                line = self._line(holding_in_words(self.world, it, fact), is_kept, place)
                found[fact is None].append((Item(words, record.salience, place), line))
        facts, beliefs = (
            [
                each[at][1]._replace(is_reserved=rank == 0)
                for rank, at in enumerate(self._ranked([it for it, _ in each]))
            ]
            for each in found
        )
        return facts, beliefs

    def lies(self) -> Iterator[Line]:
        for rank, claim in enumerate(self.discretion.lies() if self.discretion else ()):
            yield self._line(
                f"You say that {in_quotes(sentence(self.stage, claim))}.", is_reserved=rank < 3
            )

    def people(self) -> Iterator[Line]:
        """With a hearer, one that is only from having talked is left out, as that may be a
        secret."""
        usual = RelationshipRecord(toward="", order=0, trust=self.stage.settings.default_trust)
        hearer, ranked = self.discretion and self.discretion.hearer, []
        for bond in self.mind.relationships.values():
            if not hearer or person_in_words("", bond) != person_in_words("", usual):
                line = self._line(
                    person_in_words(self.stage.name_of(bond.toward), bond),
                    is_reserved=bond.toward == hearer,
                )
                ranked.append(
                    (
                        bond.toward != hearer,
                        -bond.strength * (1 + self.me.is_with(bond.toward)),
                        line,
                    )
                )
        return (line for _, _, line in sorted(ranked))

    def happened(self, most: int) -> tuple[list[Line], list[Line]]:
        """Events, and the lines between the two."""
        seen = self.screen.window(most)
        events = self._latest(
            "events", [it for it in seen if not self.screen.is_between_them(it[0])], most
        )
        return events, self._latest("conversation", self.screen.conversation(seen, most), most)

    def _latest(
        self, section: str, seen: Sequence[tuple[EventRecord, bool]], most: int
    ) -> list[Line]:
        """The last line comes first. It and the seven before are chosen, whatever else there is."""
        distinct: dict[str, tuple[EventRecord, bool]] = {}
        alike: dict[str, list[EventRecord]] = {}
        for event, is_kept in seen:
            words = (
                self._speech(event)
                if section == "conversation"
                else event_in_words(self.world, self.me.me, event)
            )
            alike.setdefault(words, []).append(event)
            distinct.setdefault(words, (event, is_kept))
        pairs = list(distinct.items())
        items = [
            Item(words, max(map(_importance, alike[words])), -age)
            for age, words in enumerate(distinct)
        ]
        last = [
            at for at, (_, (event, _)) in enumerate(pairs) if event.line_importance is not None
        ][:_LAST_LINES]
        ranked = self._ranked(items)
        chosen = set(
            once_each((*last[:1], *ranked[: max(1, most - _LAST_LINES)], *last, *ranked))[:most]
        )
        ranked = [it for it in once_each((*last[:1], *ranked)) if it in chosen]
        reserved = {*last, *ranked[:3]} if last else set(ranked[:1])
        self.passed_over[section], lines = len(pairs) - len(ranked), []
        for at in sorted(ranked, key=lambda it: it not in reserved):
            words, (event, is_kept) = pairs[at]
            self._shown.update(it.id for it in alike[words])
            if section == "conversation" and event.content:
                line = self._line(words, is_kept, -at, is_reserved=at in reserved)
                said = line.text.removesuffix(words)[2:] + event.content.text
                lines.append(
                    line._replace(
                        speech=("assistant" if event.source == self.me.me else "user", said)
                    )
                )
            else:
                lines.append(
                    self._line(
                        f"{on_the_clock(event.time_ms, self._zone)}: {words}",
                        is_kept,
                        -at,
                        is_reserved=at in reserved,
                    )
                )
        return lines

    def _speech(self, line: EventRecord) -> str:
        who = (
            "You" if line.source == self.me.me else in_quotes(self.stage.name_of(line.source or ""))
        )
        return f"{who}: {in_quotes(text_of(line.content))}"

    def _newest(self, bearing: Iterable[MemoryRecord]) -> MemoryRecord | None:
        """By its own words if it can be, since `hybrid` also scores those made next to a match."""
        latest = nlargest(_LATEST_MATCHES, bearing, key=lambda it: it.order)
        worded = (
            it
            for it in latest
            if self._terms.intersection(terms_of(it.content.text, self._language))
        )
        return next(chain(worded, latest), None)

    def memories(
        self, scored: Iterable[tuple[MemoryRecord, float]], others: Iterable[MemoryRecord]
    ) -> list[Line]:
        """The newest that bears on the query has a place. `others` fill those that are left."""
        ranked = sorted(
            scored, key=lambda it: (round(it[1], 9), it[0].salience, it[0].order), reverse=True
        )
        rest = sorted(others, key=lambda it: (it.salience, it.order), reverse=True)
        distinct: dict[str, MemoryRecord] = {}
        for memory in chain((it for it, _ in ranked), rest):
            if not (memory.is_a_line and self._shown.intersection(memory.provenance)):
                distinct.setdefault(memory.content.text, memory)
        chosen, bearing = (
            list(islice(distinct.values(), _MEMORIES)),
            {it.id for it, score in ranked if score > 0},
        )
        newest = self._newest(it for it in distinct.values() if it.id in bearing)
        if self._terms and newest and newest not in chosen:
            chosen[-1] = newest
        self.passed_over["memories"] = len(distinct) - len(chosen)
        return [
            self._line(
                f"({on_the_clock(it.created_ms, self._zone)[:10]}) {in_quotes(it.content.text)}",
                self.screen.keeps_memory(it),
                rank,
                is_reserved=rank < _BEST_MEMORIES,
            )
            for rank, it in enumerate(chosen)
        ]


def _importance(event: EventRecord) -> float:
    if event.line_importance is not None:
        return event.line_importance
    return event.captured.importance if event.captured else 0.5
