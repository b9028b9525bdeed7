"""A character's memories over the ticks: their words, their changes and their loss."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...actors.rules.history import TickState
from ...actors.rules.holds import memory_gated
from ...actors.state.claim_text import sentence
from ...actors.state.claims import claim_of
from ...actors.state.mind_records import MemoryRecord
from ...actors.state.stage import Stage
from ...actors.values.errors import clip
from ...actors.values.prose import text_of
from .event_text import event_in_words
from .runs import Phrases, runs
from .scope import Scope

_MOST_VERSIONS, _MOST_SOURCES = 20, 5


def change_of(memory: MemoryRecord, before: object) -> str:
    if memory.forgotten:
        return "merged into a summary" if memory.into else "forgot"
    if not isinstance(before, MemoryRecord):
        return "came to remember"
    return "revised" if before.content == memory.content else "now remembers"


class MemoryData:
    """Draws at most so many memories of each character, and counts the rest."""

    def __init__(self, scope: Scope, phrases: Phrases, letters: int, most: int) -> None:
        self._scope, self._phrases, self._letters, self._most = scope, phrases, letters, most
        self.left_out = self.versions_left_out = 0

    def of(self, states: Sequence[TickState], stages: Sequence[Stage]) -> list[dict[str, Any]]:
        """Oldest first. The pinned and the changed are kept first, and lines of talk last."""
        found: dict[str, dict[int, tuple[int, MemoryRecord]]] = defaultdict(dict)
        for state in states:
            for tick, it in state.changes:
                if isinstance(it, MemoryRecord):  # A snapshot may restate a version.
                    found[it.id].setdefault(it.version, (tick if it.version > 1 else it.tick, it))
        lives = [
            life
            for name, versions in found.items()
            if (life := list(versions.values()))[-1][0] >= self._scope.first
            or name in states[0].mind.memories_as_set
        ]

        def rank(life: list[tuple[int, MemoryRecord]]) -> tuple[bool, bool, float, int]:
            first, last = life[0][1], life[-1][1]
            is_plain = not last.pinned and first.content == last.content
            return is_plain, last.is_a_line, -first.salience, -first.order

        kept = sorted(sorted(lives, key=rank)[: self._most], key=lambda it: it[0][1].order)
        self.left_out += len(lives) - len(kept)
        return [self._memory(it, states, stages) for it in kept]

    def _phrase(self, text: str) -> int:
        return self._phrases[clip(text, 5 * self._letters)]

    def _memory(
        self,
        life: Sequence[tuple[int, MemoryRecord]],
        states: Sequence[TickState],
        stages: Sequence[Stage],
    ) -> dict[str, Any]:
        stage, last = self._scope.world.stage, life[-1][1]
        standing = [it.mind.memories.get(last.id) for it in states]
        versions = [*life[:1], *life[1:][1 - _MOST_VERSIONS :]]
        self.versions_left_out += len(life) - len(versions)
        return {
            "id": last.id,
            "type": last.type,
            "pinned": last.pinned,
            "claims": [
                self._phrase(sentence(stage, claim_of(it))) for it in last.claims[:_MOST_SOURCES]
            ],
            "versions": [self._version(tick, it) for tick, it in versions],
            "salience": runs(it and round(it.salience, 2) for it in standing),
            "withheld": runs(
                (it and memory_gated(then, state.mind, it)) or None
                for it, state, then in zip(standing, states, stages, strict=True)
            ),
        }

    def _version(self, tick: int, memory: MemoryRecord) -> dict[str, Any]:
        if memory.forgotten:
            reason = clip(text_of(memory.forget_reason) or "", self._letters)
            return {"tick": tick, "lost": reason, "into": memory.into}
        world = self._scope.world
        events = filter(None, map(world.log.event, memory.provenance[:_MOST_SOURCES]))
        return {
            "tick": tick,
            "version": memory.version,
            "words": self._phrase(memory.content.text),
            "salience": round(memory.salience, 2),
            "tags": memory.tags,
            "from": [self._phrase(event_in_words(world.stage, it)) for it in events],
        }
