"""Each time that a mood moved, and what moved it."""

from functools import lru_cache
from itertools import takewhile
from typing import Any

from msgspec.structs import astuple

from ...actors.state.log import EVENT_BITS, EventFilter, EventRecord
from ...actors.state.mood import Mood
from ...actors.state.stage_records import Entity
from ...actors.values.errors import clip
from .event_text import event_in_words, payload_in_words
from .mind_changes import PlacedChange, placed_changes
from .runs import Phrases
from .scope import Scope


class MoodData:
    """Draws at most so many moves of each character, the greatest first, and counts the rest."""

    def __init__(self, scope: Scope, phrases: Phrases, letters: int, most: int) -> None:
        self._scope, self._phrases, self._letters, self._most = scope, phrases, letters, most
        self.left_out = 0
        self._moment = lru_cache(maxsize=64)(self._events_of)

    def of(self, character: Entity) -> list[dict[str, Any]]:
        moves = [
            (it, [new - old for new, old in zip(astuple(now), astuple(then), strict=True)])
            for it in placed_changes(self._scope.world, character)
            if it.tick >= self._scope.first
            and isinstance(now := it.change, Mood)
            and isinstance(then := it.before, Mood)
        ]
        kept = sorted(moves, key=lambda move: -sum(map(abs, move[1])))[: self._most]
        self.left_out += len(moves) - len(kept)
        return [
            {"tick": it.tick, "by": [round(each, 2) for each in by], **self._cause(character, it)}
            for it, by in sorted(kept, key=lambda move: move[0].place)
        ]

    def _events_of(self, moment: int) -> list[EventRecord]:
        keyed = self._scope.world.log.events(EventFilter(), start=moment << EVENT_BITS)
        return [it for _, it in takewhile(lambda it: it[0] >> EVENT_BITS == moment, keyed)]

    def _cause(self, character: Entity, move: PlacedChange) -> dict[str, Any]:
        """`feel` logs no event. Unless an action did it, all that is known is what came before."""
        number, step, _, _ = move.place
        events = [it for it in self._moment(number) if it.step <= step]
        deed = next((it for it in reversed(events) if it.deed), None)
        seen = next((it for it in reversed(events) if character.id in it.seen), None)
        if seen and seen.step == step:
            return self._event("event", seen)
        if deed and self._feels_at(deed, step):
            return self._event("action", deed) | {"deed": deed.id}
        return self._event("feel", seen) if seen and seen.type != "move" else {"how": "feel"}

    def _feels_at(self, event: EventRecord, step: int) -> bool:
        """An action's writes are the steps that follow its own."""
        definitions = self._scope.world.stage.definitions
        for action in definitions.actions if definitions else ():
            if action.id == event.type and event.deed:
                writes = action.otherwise if event.deed.unmet else action.do
                return any(
                    it.operation == "feel" and at == step
                    for at, it in enumerate(writes, event.step + 1)
                )
        return False

    def _event(self, how: str, event: EventRecord) -> dict[str, Any]:
        text = event_in_words(self._scope.world.stage, event)
        if not (event.content or event.told or event.deed or event.type == "phase"):
            details = (f"{key}: {it}" for key, it in payload_in_words(event))
            text = " · ".join(filter(None, (event.type, text, *details)))
        return {"how": how, "text": self._phrases[clip(text, self._letters)]}
