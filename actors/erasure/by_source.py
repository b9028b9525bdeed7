"""Erasing what a character or some events said, and nothing that merely equals it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from ..state.claims import Claim
from ..state.grounds import GroundsRecord
from ..state.holding_records import HoldingRecord
from ..state.log import STAGE, EventRecord
from ..state.mind_records import HookState, MemoryRecord
from ..state.stage_records import Entity
from ..values.prose import Prose
from .fields import Use
from .scrubber import ERASED, Scrubber, folded
from .survey import Survey
from .trail import Trail, matter_of

_QUOTED = 60
"""An error quotes only the start of a long text."""


def _quoting(pieces: Iterable[str]) -> Callable[[str], bool]:
    """Whether a text has any of them. `Yesterday` does not quote `Yes`."""
    starts = {folded(it).strip()[:_QUOTED] for it in pieces} - {"", ERASED}

    def has(text: str, piece: str) -> bool:
        end = "(?![a-z0-9])" * (len(piece) < _QUOTED and piece[-1].isalnum())
        return bool(re.search(f"(?<![a-z0-9]){re.escape(piece)}{end}", text))

    @lru_cache(maxsize=2**16)
    def quotes(text: str) -> bool:
        text = folded(text)
        return any(it in text and has(text, it) for it in starts)

    return quotes


def _texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(part)
    elif isinstance(data, str):
        yield data


class SourceScrubber(Scrubber):
    def __init__(self, survey: Survey, trail: Trail) -> None:
        super().__init__(survey, trail.remembered)
        self._trail, self._is_whole, self._is_state = trail, False, False
        """Whether all the prose and data in hand is to go; whether it is `me.state`."""
        self._claim_or_id, self._is_retold, self._is_derived = "", False, False
        names, data = set[str](), list[Prose | None]()
        for moment, it in survey.records(STAGE):
            if isinstance(it, Entity) and it.id == trail.character_at(moment):
                names.add(it.name)
                data.append(it.profile)
        lines = {*trail.values, *(words.text for _, _, words in trail.wordings)}
        lines.update(content.text for _, content in trail.remembered.contents)
        for event in trail.said:
            lines.update([event.content.text] if event.content else [])
            data += [
                event.payload,
                event.provenance,
                event.captured.metadata if event.captured else None,
            ]
        lines.update(t for it in data if it for t in _texts_in(msgspec.json.decode(it.text)))
        self._quotes_a_name = _quoting(names - survey.ids)
        self._quotes_a_line = _quoting(lines - survey.ids)
        self._hearers = {name for it in trail.said for name in it.seen} | {
            *(name for name, heard in trail.heard.items() if heard),
            *(name for name, _, _ in trail.wordings),
        }
        self._is_all_heard = any(it.crowd for it in trail.said)

    def takes(self, text: str, use: Use) -> bool:
        trail = self._trail
        if use == "value":
            return text in trail.values and (self._is_whole or text in trail.heard[self.actor])
        if self._is_whole and use in ("prose", "data", "remark"):
            return True
        if use == "prose" and (self.actor, self._claim_or_id, Prose(text)) in trail.wordings:
            return True
        if self._is_state:
            has_heard = self._is_all_heard or self.actor in self._hearers
            return self._quotes_a_name(text) or (has_heard and self._quotes_a_line(text))
        is_derived = (
            use == "remark" or self._is_derived or (self._is_whole and use in ("label", "word"))
        )
        return is_derived and (self._quotes_a_name(text) or self._quotes_a_line(text))

    def takes_value_of(self, core: Claim) -> bool:
        is_said = self._is_retold and matter_of(core) in self._trail.matters
        return is_said or self._trail.reaches(self.actor, core)

    def record(self, record: Any) -> Any:
        trail, moment = self._trail, self.moment
        before = (
            self._is_whole,
            self._is_state,
            self._is_retold,
            self._is_derived,
            self._claim_or_id,
        )
        match record:
            case EventRecord():
                self.actor, self._claim_or_id = record.source or "", record.id
                self._is_whole = trail.chosen.has(record.id, moment)
                self._is_retold = trail.events.has(record.id, moment)
            case MemoryRecord():
                covers = self.remembered.covers
                self._is_derived = covers(record.id, moment, record.provenance, record.content)
            case HoldingRecord() | GroundsRecord():
                self._claim_or_id = record.claim.text
            case Entity() if record.id == trail.character_at(moment):
                self._is_whole = True
                if record.name != ERASED:
                    record = replace(record, name=self.erased(record.name))
            case HookState():
                self._is_state = True
        after = super().record(record)
        self._is_whole, self._is_state, self._is_retold, self._is_derived, self._claim_or_id = (
            before
        )
        return after

    def data(self, value: Any) -> Any:
        """A profile's numbers, such as an age, say as much as its words."""
        if self._is_whole and type(value) in (int, float):
            return self.erased(str(value))
        return super().data(value)

    def _is_memory(self, shown: dict[str, Any]) -> bool:
        return "forget_reason" in shown and self.remembered.covers(
            shown["id"], self.moment, shown["provenance"], Prose(shown["content"])
        )

    def shaped(self, value: Any, key: str = "") -> Any:
        """A stored result may outlive the event that it shows, so it is judged by itself too."""
        if not isinstance(value, dict):
            return super().shaped(value, key)
        trail, moment, before = self._trail, self.moment, self._is_whole
        name, character = value.get("id") or value.get("event_id"), trail.character_at(moment)
        if isinstance(name, str):
            whose = (value["source_entity"] or value["character"]) if "seen_by" in value else name
            self._is_whole |= bool(character and whose == character) or trail.events.has(
                name, moment
            )
        is_retold, self._is_retold = self._is_retold, self._is_retold or self._is_whole
        is_derived = self._is_derived
        self._is_derived |= "succeeded" in value or self._is_memory(value)
        after = super().shaped(value, key)
        self._is_derived = is_derived
        self._is_whole, self._is_retold = before, is_retold
        return after
