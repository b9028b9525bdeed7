"""What happened, line by line and in the order in which it did."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from typing import Any, NamedTuple

from ...actors.rules import history
from ...actors.state.claim_text import sentence
from ...actors.state.claims import Claim
from ...actors.state.holding_records import (
    HoldingEnded,
    HoldingRecord,
    HoldingSet,
    TellingDismissed,
)
from ...actors.state.log import Breached, EventFilter, EventRecord, Fired, Skipped
from ...actors.state.mind_records import MemoryRecord
from ...actors.values.errors import clip
from ...actors.values.prose import quoted_once
from ...actors.values.record import Record
from ..shared.words import listed
from .event_text import event_in_words, payload_in_words
from .memory_data import change_of
from .mind_changes import Place, PlacedChange, place_of, placed_changes
from .page_budget import Budget, Choice
from .runs import Phrases
from .scope import Scope

_VITAL, _USUAL, _MINOR = range(3)
_PAYLOAD_KEYS = 20


class _NewsLine(NamedTuple):
    """It is put into words only if there is room for it."""

    tick: int
    place: Place
    rank: int
    kind: str
    words: Callable[[], dict[str, Any]]


def _after(note: Fired | Skipped) -> Place:
    """It follows all that its step did. In format 1 it has no step, and closes its tick."""
    moment, step = note.place or (2**62, 0)
    return moment, step, 2, 0


class NewsData:
    """`lines` are `[tick, kind, details]`. In `who`, a character is its index in the cast."""

    def __init__(self, scope: Scope, choice: Choice, phrases: Phrases, budget: Budget) -> None:
        self._scope, self._stage, self._choice = scope, scope.world.stage, choice
        self._phrases, self._letters = phrases, budget.letters
        self._cast = {it.id: at for at, it in enumerate(choice.cast)}
        self._rows = {claim: row for row, claim in enumerate(choice.claims)}
        self._responses: dict[tuple[str | None, str], str] = {}
        """What became of a telling, by its event and its hearer."""
        self._breaches: dict[tuple[int, str, str], list[Breached]] = {}
        self._liars: dict[str | None, str] = {}
        """For each telling that is a lie or goes back to one, who lied."""
        self._lies = Counter[tuple[str | None, Claim]]()
        seen = Counter[tuple[int, int]]()

        def share(line: _NewsLine) -> tuple[int, int]:
            """So that every tick has its first lines before any has more."""
            seen[line.tick, line.rank] += 1
            return line.rank, seen[line.tick, line.rank]

        found = (it for it in self._all() if it.tick >= scope.first)
        kept = sorted(nsmallest(budget.events, found, key=share), key=lambda it: it[:2])
        self.lines = [[it.tick, it.kind, it.words()] for it in kept]
        self.left_out = seen.total() - len(kept)

    def _all(self) -> Iterator[_NewsLine]:
        """Minds and notes are read first, since the lines of tellings draw on them."""
        world = self._scope.world
        for character in self._choice.cast:
            for it in placed_changes(world, character):
                yield from self._of_a_mind(character.id, it)
        yield from self._of_the_notes()
        for key, event in world.log.events(EventFilter()):
            place = place_of(key, event)
            # An action's own line stands for the bare scene in which its writes are witnessed.
            is_bare = event.cause and event.type == "scene" and not (event.content or event.payload)
            if event.told:
                yield from self._of_a_telling(place, event)
            elif event.type == "phase":
                words = partial(self._details, event_in_words(self._stage, event))
                yield _NewsLine(event.tick, place, _VITAL, "phase", words)
            elif event.type != "move" and not is_bare and (not self._scope.who or self._in(event)):
                yield _NewsLine(event.tick, place, _USUAL, event.type, partial(self._event, event))

    def _in(self, event: EventRecord) -> list[str]:
        """Those of the cast who took part in it or saw it."""
        return [it for it in self._cast if it in (event.source, event.target) or it in event.seen]

    def _details(self, text: str, who: Sequence[str] | None = None, **more: Any) -> dict[str, Any]:
        """A line with no `who` concerns everyone."""
        found = {key: it for key, it in more.items() if it}
        if who is not None:
            found["who"] = [self._cast[it] for it in who if it in self._cast]
        return {"text": self._phrases[clip(text, 2 * self._letters)], **found}

    def _event(self, event: EventRecord, **more: Any) -> dict[str, Any]:
        pairs = payload_in_words(event)
        if rest := pairs[_PAYLOAD_KEYS:]:
            pairs[_PAYLOAD_KEYS:] = [("…", f"{len(rest):,} more")]
        return self._details(
            event_in_words(self._stage, event),
            self._in(event),
            payload=[[self._phrases[clip(it, self._letters)] for it in pair] for pair in pairs],
            deed=event.deed and event.id,
            **more,
        )

    def _belief(self, holders: Sequence[str], claim: Claim) -> list[int] | None:
        shown = [self._cast[it] for it in holders if it in self._cast]
        return [shown[0], self._rows[claim]] if shown and claim in self._rows else None

    def _of_the_notes(self) -> Iterator[_NewsLine]:
        """A breach goes with its telling."""
        for tick, note in history.notes(self._scope.world, Record):
            if isinstance(note, Breached):
                self._breaches.setdefault((tick, note.speaker, note.hearer), []).append(note)
            elif isinstance(note, Fired) and note.phase is None:
                words = partial(self._details, f"{note.trigger} fired.")
                yield _NewsLine(tick, _after(note), _USUAL, "trigger", words)
            elif isinstance(note, Skipped) and note.origin != "turn":
                words = partial(self._details, f"A {note.origin}’s {note.operation}: {note.reason}")
                yield _NewsLine(tick, _after(note), _USUAL, "skipped", words)

    def _of_a_telling(self, place: Place, event: EventRecord) -> Iterator[_NewsLine]:
        told, speaker, hearers = event.told, event.source, event.participants
        assert told and speaker
        name, marks = self._stage.name_of, []
        kind = "lie" if told.is_lie else "garbled" if told.mutated else "told"
        if told.basis is None:
            self._liars[event.id] = speaker
            self._lies[speaker, told.claim] += 1
            if (times := self._lies[speaker, told.claim]) > 1:
                marks.append(f"the same lie, told {times:,} times")
        elif told.basis.how == "told" and (liar := self._liars.get(told.basis.event)):
            self._liars[event.id] = liar
            marks.append(f"passes on {name(liar)}’s lie")
        breaches = [
            note
            for hearer in hearers
            for note in self._breaches.get((event.tick, speaker, hearer), ())
            if (fact := self._stage.facts.get(note.fact)) is None
            or fact.claim.topic == told.claim.topic
        ]
        is_followed = any(it in self._cast for it in (speaker, *hearers))
        if not (is_followed or (not self._scope.who and (breaches or kind == "lie"))):
            return
        responses = [self._responses.get((event.id, it)) for it in hearers]
        doubters = [name(it) for it, r in zip(hearers, responses, strict=True) if r == "dismissed"]
        is_echo = all(it == "reinforced" for it in responses)
        aside = f"not believed by {listed(doubters)}" if doubters else "held already" * is_echo
        belief = self._belief(hearers, told.claim)
        words = partial(self._event, event, marks=marks, aside=aside, belief=belief)
        rank = _VITAL if kind == "lie" else _MINOR if is_echo else _USUAL
        yield _NewsLine(event.tick, place, rank, kind, words)
        for note in breaches:
            self._breaches[event.tick, speaker, note.hearer].remove(note)
            fact = self._stage.facts.get(note.fact)
            secret = f"the secret “{note.fact}”" if fact and fact.named else "a secret"
            text = f"{name(speaker)} let {secret} out to {name(note.hearer)}."
            words = partial(self._details, text, (speaker, note.hearer))
            yield _NewsLine(event.tick, place, _USUAL, "breach", words)

    def _of_a_mind(self, holder: str, it: PlacedChange) -> Iterator[_NewsLine]:
        tick, place, change, before = it
        if isinstance(change, MemoryRecord):
            # A line's own entry stands for the memories that it leaves.
            if before or not change.is_a_line:
                verb = change_of(change, before)
                text = f"{self._stage.name_of(holder)} {verb} {quoted_once(change.content.text)}"
                words = partial(self._details, text, [holder])
                yield _NewsLine(tick, place, _USUAL, "memory", words)
        elif isinstance(change, HoldingSet | HoldingEnded | TellingDismissed) and (
            kind := self._kind_of(holder, change, before)
        ):
            words = partial(self._holding, holder, change.claim)
            yield _NewsLine(tick, place, _USUAL if tick else _MINOR, kind, words)

    def _holding(self, holder: str, claim: Claim) -> dict[str, Any]:
        text = f"{self._stage.name_of(holder)}: {quoted_once(sentence(self._stage, claim))}."
        return self._details(text, [holder], belief=self._belief([holder], claim))

    def _kind_of(
        self, holder: str, change: HoldingSet | HoldingEnded | TellingDismissed, before: object
    ) -> str | None:
        """None for a change that is no news, or that the line of its telling has."""
        if isinstance(change, HoldingEnded):
            return change.change
        if isinstance(change, TellingDismissed):
            self._responses[change.cause.event, holder] = "dismissed"
            return None
        cause, reach = change.cause or change.record.source, change.record.accessibility
        is_heard = cause.how == "told" and cause.event and not change.weighed
        if is_heard and change.change in ("learned", "reinforced"):
            self._responses[cause.event, holder] = change.change
        if change.change == "learned":
            return None if is_heard else "weighed" if cause.how == "told" else cause.how
        if isinstance(before, HoldingRecord) and before.accessibility != reach:
            return "recovered" if reach == "available" else reach
        return None
