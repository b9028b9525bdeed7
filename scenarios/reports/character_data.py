"""One character over the ticks, as the page's script reads it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import astuple

from ...actors.operations.why import Words, change_name, is_quiet
from ...actors.rules.emotion import mood_of
from ...actors.rules.holding_history import Turn
from ...actors.rules.holds import on_the_matter
from ...actors.state.claims import Claim
from ...actors.state.holdings import Belief, Dismissed, Ended, Faded, Held, Source
from ...actors.state.mind import BLANK, Bond, Editor
from ...actors.state.stage import Entity, Stage
from ...actors.state.world_state import Scene
from ...actors.values.errors import clip
from ..shared.timeline import Cell, Step, steps, woven
from .page_budget import Choice, Room
from .spread_data import Grapevine

Runs = list[list[Any]]
"""`[stop, value]` for each stop at which a value changes. Before the first it is null."""


def runs(values: Iterable[Any]) -> Runs:
    found: Runs = []
    for stop, value in enumerate(values):
        if value != (found[-1][1] if found else None):
            found.append([stop, value])
    return found


class Phrases(dict[str, int]):
    """Each piece of text is written once, and referred to by its index."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


class _Note(NamedTuple):
    turn: Turn
    before: Belief | None


class Painter:
    """Draws characters one by one, and counts what it had no room for."""

    def __init__(
        self, scene: Scene, choice: Choice, stages: Sequence[Stage], vine: Grapevine, room: Room
    ) -> None:
        self.phrases = Phrases()
        self.notes_left_out = self.relationships_left_out = 0
        self.disbelieved: set[int] = set()
        """The nodes of the grapevine that are tellings which were dismissed."""
        self._scene, self._choice, self._stages = scene, choice, stages
        self._vine, self._room = vine, room
        self._rows = {claim: row for row, claim in enumerate(choice.claims)}

    def portrait(self, character: Entity) -> dict[str, Any]:
        history = list(steps(self._scene, character.id, self._choice.ticks))
        moods = [mood_of(character, step.mind) for step in history]
        return {
            "id": character.id,
            "type": character.type,
            "where": runs(_whereabouts(stage, character.id) for stage in self._stages),
            "mood": runs(mood and [round(value, 2) for value in astuple(mood)] for mood in moods),
            "bonds": self._bonds(history),
            "strands": self._strands(character.id, history),
        }

    def _bonds(self, history: Sequence[Step]) -> list[dict[str, Any]]:
        values = attrgetter("type", "trust", "strength", "intimacy")
        usual = values(Bond("", 0, self._scene.stage.settings.default_trust))

        def plainness(bond: Bond) -> tuple[bool, int]:
            return values(bond) == usual, -bond.interaction_count

        def shown(bond: Bond | None) -> list[Any] | None:
            if bond is None:
                return None
            return [bond.type, *(round(it, 2) for it in (bond.trust, bond.strength, bond.intimacy))]

        bonds = sorted(history[-1].mind.oldest_bonds(), key=plainness)
        self.relationships_left_out += len(bonds[self._room.relationships :])
        return [
            {
                "toward": bond.toward,
                "values": runs(shown(step.mind.bonds.get(bond.toward)) for step in history),
            }
            for bond in bonds[: self._room.relationships]
        ]

    def _strands(self, holder: str, history: Sequence[Step]) -> list[dict[str, Any]]:
        cells = {strand.claim: strand.cells for strand in woven(history, len(history))}
        notes, sources = self._replay(history)
        words, drawn = Words(self._scene, holder), []
        for claim in sorted(notes.keys() | self._choice.public, key=self._rows.__getitem__):
            own = cells.get(claim) or [None] * len(history)
            if claim in self._choice.public:
                own = list(map(partial(_or_public, holder, claim), own, history, self._stages))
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
                        [stop, [self._vine.node(holder, claim, source), attitude]]
                        for stop, (source, attitude) in sources[claim].items()
                    ],
                    "notes": lines,
                    "unnoted": len(notes[claim]) - len(lines),
                }
            )
        return drawn

    def _replay(
        self, history: Sequence[Step]
    ) -> tuple[dict[Claim, list[_Note]], dict[Claim, dict[int, tuple[Source, str]]]]:
        """Each claim's changes other than fading, and by stop, how it was last come by."""
        notes: dict[Claim, list[_Note]] = defaultdict(list)
        sources: dict[Claim, dict[int, tuple[Source, str]]] = defaultdict(dict)
        editor = Editor(BLANK)
        for stop, step in enumerate(history):
            for tick, change in step.changes:
                if isinstance(change, Faded):
                    editor.make(change)
                if not isinstance(change, Held | Ended | Dismissed):
                    continue
                claim = change.claim
                before, after = editor.mind.holdings.find(claim), None
                editor.make(change)
                if claim not in self._rows:
                    continue
                if isinstance(change, Held):
                    after, how = editor.mind.holdings.find(claim), change.row
                    if not before or (before.row.source, before.row.attitude) != (
                        how.source,
                        how.attitude,
                    ):
                        sources[claim][stop] = how.source, how.attitude
                    if change.change == "kept":
                        continue
                notes[claim].append(_Note(Turn(tick, change, after), before))
        return notes, sources

    def _notes(self, words: Words, claim: Claim, notes: list[_Note]) -> list[list[Any]]:
        """`[tick, change, phrase, confidence]`. Echoes and dismissals give way first."""
        refusals = [note for note in notes if isinstance(note.turn.change, Dismissed)]
        if refusals and isinstance(first := refusals[0].turn.change, Dismissed):
            self.disbelieved.add(self._vine.node(words.holder, claim, first.cause))
        most = max(4, self._room.notes // max(1, self._choice.strands))
        minor = [is_quiet(it.turn) or isinstance(it.turn.change, Dismissed) for it in notes]
        # The first change is kept, and otherwise the latest.
        ranked = sorted(range(len(notes)), key=lambda at: (at > 0, minor[at], -at))
        self.notes_left_out += len(ranked[most:])
        return [self._note(words, notes[at]) for at in sorted(ranked[:most])]

    def _note(self, words: Words, note: _Note) -> list[Any]:
        tick, change, after = note.turn
        text = clip(words.turn(note.turn, note.before), 2 * self._room.letters)
        kind = "echo" if is_quiet(note.turn) else change_name(change)
        return [tick, kind, self.phrases[text], after and round(after.confidence, 3)]


def _or_public(
    holder: str, claim: Claim, own: Cell | None, step: Step, stage: Stage
) -> Cell | None:
    is_public = stage.public_fact(claim) and holder in stage.entities
    knows_better = on_the_matter(step.mind.holdings.on(claim.topic), claim)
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
