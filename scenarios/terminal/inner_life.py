"""What changed in one character, in lines: its beliefs, thoughts, memories, trust and mood."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import Any

from ...actors.motives.happenings import is_learning
from ...actors.rules import history
from ...actors.rules.history import HoldingChangeAt, When
from ...actors.state.claims import Claim
from ...actors.state.deeds import Noticed
from ...actors.state.holding_records import HoldingEnded, HoldingSet, LiveHolding, TellingDismissed
from ...actors.state.mind import BLANK
from ...actors.state.mind_editor import MindEditor
from ...actors.state.mind_records import Fading, MemoryRecord, RelationshipRecord
from ...actors.state.mood import Mood
from ...actors.state.stage_records import Entity
from ...actors.state.stamp import Stamp
from ...actors.state.world_state import WorldState
from ..shared.proofs import Proofs
from ..shared.words import DIMENSIONS, counted, listed
from .event_words import EventWords, in_quotes
from .lines import MINDS, Line
from .thoughts import MOST_THOUGHTS, Thoughts, is_thought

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
_FEELINGS = {
    "v": ("worse", "better"),
    "a": ("calmer", "more agitated"),
    "d": ("less in control", "more in control"),
}
_HOLDING = HoldingSet | HoldingEnded | TellingDismissed


class InnerLife:
    """What came before the `opening` is what it began with. That is in the chart, and is not told.

    `events` are the ids of the story's events.
    """

    def __init__(
        self,
        world: WorldState,
        character: Entity,
        words: EventWords,
        opening: When,
        events: Container[str | None],
    ) -> None:
        self._world, self._me, self._words = world, character, words
        self._opening, self._events, self._proofs = opening, events, Proofs(world)
        self._turns = history.holding_changes(world, character.id)
        self._feelings = MindEditor(BLANK)
        self._memories: dict[str, MemoryRecord] = {}
        self._trust: dict[str, float] = {}
        self._thoughts = Counter[int]()
        self.noticed: list[tuple[When, Noticed]] = []
        self.learned: set[tuple[When, Claim]] = set()

    def lines(self) -> Iterator[Line]:
        overflow: dict[int, When] = {}
        for when, changes in groupby(history.stepped(self._world, self._me.id), lambda it: it[0]):
            yield from filter(None, self._step(when, [it for _, it in changes]))
            if self._thoughts[when.tick] > MOST_THOUGHTS:
                overflow[when.tick] = when
        for tick, when in overflow.items():
            more = counted(self._thoughts[tick] - MOST_THOUGHTS, "more thought")
            yield self._line(when, "thought", f"has {more}.")

    def _line(self, when: When, kind: str, text: str, other: str | None = None) -> Line:
        return Line(when, MINDS, kind, f"{self._me.name} {text}", (self._me.id, other))

    def _step(self, when: When, changes: Sequence[Any]) -> Iterator[Line | None]:
        turns = [next(self._turns) for it in changes if isinstance(it, _HOLDING)]
        thoughts, waiting = (
            Thoughts(self._me.id, turns, self._proofs, self._words.said),
            iter(turns),
        )
        for change in changes:
            if isinstance(change, _HOLDING):
                turn = next(waiting)
                is_own = is_thought(turn)
                yield self._thought(when, turn, thoughts) if is_own else self._belief(when, turn)
            elif isinstance(change, RelationshipRecord):
                yield self._relationship(when, change)
            elif isinstance(change, MemoryRecord):
                yield self._memory(when, change)
            elif isinstance(change, Mood):
                yield self._mood(when, change)
            elif isinstance(change, Stamp | Fading):
                self._feelings.make(change)
            elif isinstance(change, Noticed):
                self.noticed.append((when, change))
        for text in thoughts.reweighings() if when >= self._opening else ():
            yield self._line(when, "thought", f"{text}.")

    def _thought(self, when: When, turn: HoldingChangeAt, thoughts: Thoughts) -> Line | None:
        if when < self._opening:
            return None
        self._thoughts[when.tick] += 1
        if self._thoughts[when.tick] > MOST_THOUGHTS:
            return None
        return self._line(when, "thought", f"{thoughts.sentence(turn)}.")

    def _belief(self, when: When, turn: HoldingChangeAt) -> Line | None:
        _, claim, change, before, _ = turn
        text = ""
        if isinstance(change, TellingDismissed):
            self._words.responses[change.cause.event, self._me.id] = "dismissed"
        elif isinstance(change, HoldingSet) and not change.weighed:
            text = self._held(when, change, before)
        elif isinstance(change, HoldingEnded) and change.change != "replaced":
            reason = f" ({change.reason.text})" if change.reason else ""
            said = self._words.said(claim, before.record.wording if before else None)
            text = f"{_ENDINGS[change.change]} {said}{reason}"
        return self._line(when, "belief", f"{text}.") if text else None

    def _held(self, when: When, change: HoldingSet, before: LiveHolding | None) -> str:
        record, cause = change.record, change.cause or change.record.source
        is_news = change.change in ("learned", "reinforced")
        if is_news and cause.how == "told" and cause.event in self._events:
            believed, rules = f"believed at {change.confidence:.2f}", self._world.stage.definitions
            if before:
                adds_up = rules and rules.weighing == "evidence"
                has_added = adds_up and change.confidence >= before.confidence + 0.005
                believed = f"now at {change.confidence:.2f}" if has_added else "no news"
            self._words.responses[cause.event, self._me.id] = believed
            return ""
        said = self._words.said(record.claim, record.wording)
        if is_learning(change):
            self.learned.add((when, record.claim))
            verb = _LEARNING.get(cause.how, record.attitude)
            return f"{verb} {said}" if when >= self._opening else ""
        if not before or before.record.accessibility == record.accessibility:
            return ""
        if record.accessibility == "available":
            return f"can recall {said} again"
        return f"can no longer recall {said} ({record.accessibility})"

    def _memory(self, when: When, memory: MemoryRecord) -> Line | None:
        """That a line is remembered by all who hear it goes without saying."""
        before, self._memories[memory.id] = self._memories.get(memory.id), memory
        if memory.version == 1 and (memory.is_a_line or when < self._opening):
            return None
        return self._line(when, "memory", _remembering(memory, before))

    def _relationship(self, when: When, now: RelationshipRecord) -> Line | None:
        before = self._trust.get(now.toward, self._world.stage.settings.default_trust)
        self._trust[now.toward] = now.trust
        if when < self._opening or not (shift := _shift(before, now.trust)):
            return None
        way = "more" if now.trust > before else "less"
        text = f"trusts {self._words.name(now.toward)} {way} ({shift})."
        return self._line(when, "trust", text, now.toward)

    def _mood(self, when: When, now: Mood) -> Line | None:
        before, ways, shifts = self._feelings.mind.emotion or self._me.baseline, [], []
        self._feelings.make(now)
        for key, label in DIMENSIONS.items():
            start, end = getattr(before, key), getattr(now, key)
            if shift := _shift(start, end):
                ways.append(_FEELINGS[key][end > start])
                shifts.append(f"{label} {shift}")
        if when < self._opening or not ways:
            return None
        return self._line(when, "mood", f"feels {listed(ways)} ({', '.join(shifts)}).")


def _shift(start: float, end: float) -> str:
    """Nothing, if it is too small to show."""
    figures = f"{start:z.2f}", f"{end:z.2f}"
    return " to ".join(figures) if figures[0] != figures[1] else ""


def _remembering(memory: MemoryRecord, before: MemoryRecord | None) -> str:
    words = in_quotes(memory.content.text)
    if memory.forgotten:
        reason = f" ({memory.forget_reason.text})" if memory.forget_reason else ""
        return f"forgets {words}{reason}"
    if before is None:
        return f"will remember {words}"
    return f"dwells on {words}" if before.content == memory.content else f"now remembers {words}"
