"""One character over the ticks, as the page's script reads it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from msgspec.structs import astuple

from ...actors.operations.why import change_name
from ...actors.operations.why_text import Words, is_quiet
from ...actors.rules import history
from ...actors.rules.emotion import felt_by
from ...actors.rules.history import HoldingChangeAt, TickState, is_restatement
from ...actors.rules.holds import on_the_matter
from ...actors.state.claims import Claim
from ...actors.state.holding_records import (
    HoldingSet,
    Source,
    TellingDismissed,
)
from ...actors.state.mind_records import RelationshipRecord
from ...actors.state.stage import Stage
from ...actors.state.stage_records import Entity
from ...actors.values.errors import clip
from ..shared.timeline import Cell, woven
from .memory_data import MemoryData
from .mood_data import MoodData
from .page_budget import Budget, Choice
from .runs import Phrases, runs
from .scope import Scope
from .spread_data import Spread


class CharacterData:
    """Draws characters one by one, and counts what it had no room for."""

    def __init__(
        self,
        scope: Scope,
        choice: Choice,
        stages: Sequence[Stage],
        spread: Spread,
        budget: Budget,
    ) -> None:
        self.phrases = Phrases()
        among = max(1, len(choice.cast))
        memories = min(budget.memories, budget.points // len(choice.ticks))
        self.memories = MemoryData(scope, self.phrases, budget.letters, memories // among)
        self.moods = MoodData(scope, self.phrases, budget.letters, budget.moods // among)
        self.notes_left_out = self.relationships_left_out = 0
        self.disbelieved: set[int] = set()
        """The nodes of the spread that are tellings which were dismissed."""
        self._world, self._choice, self._stages = scope.world, choice, stages
        self._spread, self._budget = spread, budget
        self._rows = {claim: row for row, claim in enumerate(choice.claims)}

    def data_of(self, character: Entity) -> dict[str, Any]:
        states = list(history.minds(self._world, character.id, self._choice.ticks))
        moods = [felt_by(character, step.mind) for step in states]
        return {
            "id": character.id,
            "type": character.type,
            "where": runs(_whereabouts(stage, character.id) for stage in self._stages),
            "mood": runs(mood and [round(value, 2) for value in astuple(mood)] for mood in moods),
            "moves": self.moods.of(character) if any(moods) else [],
            "memories": self.memories.of(states, self._stages),
            "bonds": self._relationships(states),
            "strands": self._strands(character.id, states),
        }

    def _relationships(self, states: Sequence[TickState]) -> list[dict[str, Any]]:
        values = attrgetter("type", "trust", "strength", "intimacy")
        usual = values(RelationshipRecord("", 0, self._world.stage.settings.default_trust))

        def plainness(relationship: RelationshipRecord) -> tuple[bool, int]:
            return values(relationship) == usual, -relationship.interaction_count

        def shown(relationship: RelationshipRecord | None) -> list[Any] | None:
            if relationship is None:
                return None
            return [
                relationship.type,
                *(
                    round(it, 2)
                    for it in (relationship.trust, relationship.strength, relationship.intimacy)
                ),
            ]

        relationships = sorted(states[-1].mind.oldest_relationships(), key=plainness)
        self.relationships_left_out += len(relationships[self._budget.relationships :])
        return [
            {
                "toward": relationship.toward,
                "values": runs(
                    shown(step.mind.relationships.get(relationship.toward)) for step in states
                ),
            }
            for relationship in relationships[: self._budget.relationships]
        ]

    def _strands(self, holder: str, states: Sequence[TickState]) -> list[dict[str, Any]]:
        cells = {strand.claim: strand.cells for strand in woven(states, len(states))}
        notes, sources = self._changes(holder)
        words, drawn = Words(self._world, holder), []
        for claim in sorted(notes.keys() | self._choice.public, key=self._rows.__getitem__):
            own = cells.get(claim) or [None] * len(states)
            if claim in self._choice.public:
                own = list(map(partial(_or_public, holder, claim), own, states, self._stages))
            known = [stop for stop, cell in enumerate(own) if cell and cell.confidence is not None]
            stretch = own[known[0] : known[-1] + 1] if known else []
            lines = self._notes(words, claim, notes[claim])
            drawn.append(
                {
                    "claim": self._rows[claim],
                    "from": known[0] if known else 0,
                    "thousandths": [round(1000 * ((it and it.confidence) or 0)) for it in stretch],
                    "state": runs(cell and cell.state for cell in own),
                    "source": [
                        [stop, [self._spread.node(holder, claim, source), attitude]]
                        for stop, (source, attitude) in sources[claim].items()
                    ],
                    "notes": lines,
                    "unnoted": len(notes[claim]) - len(lines),
                }
            )
        return drawn

    def _changes(
        self, holder: str
    ) -> tuple[dict[Claim, list[HoldingChangeAt]], dict[Claim, dict[int, tuple[Source, str]]]]:
        """Each claim's changes other than fading, and by stop, how it was last come by."""
        notes: dict[Claim, list[HoldingChangeAt]] = defaultdict(list)
        sources: dict[Claim, dict[int, tuple[Source, str]]] = defaultdict(dict)
        how = attrgetter("record.source", "record.attitude")
        for turn in history.holding_changes(self._world, holder):
            if turn.claim in self._rows:
                if turn.after and not (turn.before and how(turn.before) == how(turn.after)):
                    sources[turn.claim][bisect_left(self._choice.ticks, turn.tick)] = how(
                        turn.after
                    )
                if not is_restatement(turn):
                    notes[turn.claim].append(turn)
        return notes, sources

    def _notes(self, words: Words, claim: Claim, notes: list[HoldingChangeAt]) -> list[list[Any]]:
        """`[tick, change, phrase, confidence]`. Echoes and dismissals give way first."""
        refusals = [note for note in notes if isinstance(note.change, TellingDismissed)]
        if refusals and isinstance(first := refusals[0].change, TellingDismissed):
            self.disbelieved.add(self._spread.node(words.holder, claim, first.cause))
        most = max(4, self._budget.notes // max(1, self._choice.strands))
        minor = [is_quiet(it) or isinstance(it.change, TellingDismissed) for it in notes]
        # The first change is kept, and otherwise the latest.
        ranked = sorted(range(len(notes)), key=lambda at: (at > 0, minor[at], -at))
        self.notes_left_out += len(ranked[most:])
        return [self._note(words, notes[at]) for at in sorted(ranked[:most])]

    def _is_a_lie(self, turn: HoldingChangeAt) -> bool:
        cause = turn.change.cause if isinstance(turn.change, HoldingSet) else None
        event = self._world.log.event(cause.event) if cause and cause.event else None
        return bool(event and event.told and event.told.is_lie)

    def _note(self, words: Words, turn: HoldingChangeAt) -> list[Any]:
        text = clip(words.turn(turn), 2 * self._budget.letters)
        kind: str = "echo" if is_quiet(turn) else change_name(turn.change)
        if kind == "echo" and self._is_a_lie(turn):
            kind, text = "lie", f"{text}, which was a lie"
        return [turn.tick, kind, self.phrases[text], turn.after and round(turn.after.confidence, 3)]


def _or_public(
    holder: str, claim: Claim, own: Cell | None, step: TickState, stage: Stage
) -> Cell | None:
    is_public = stage.public.stating(claim.text) and holder in stage.entities
    knows_better = on_the_matter(step.mind.near(claim), claim)
    return Cell(1.0, "public") if is_public and not knows_better else own


def _whereabouts(stage: Stage, name: str) -> list[Any] | None:
    character, position = stage.entities.get(name), stage.position(name)
    if character is None:
        return None
    if position.goal:
        return ["travelling", position.goal, position.arrives_at]
    if character.retired:
        return ["retired"]
    return ["in", position.space] if position.space else ["off"]
