"""Making copies of records and of JSON, without some of their words."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from operator import is_
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from ..state.claims import Claim, claim_of, decoded
from ..state.log import EventRecord
from ..state.mind_records import HookStateEdited, MemoryRecord
from ..values.prose import Prose
from ..values.record import Record
from .fields import BUILT_IN, BY_KEY, Use, uses_in
from .remembered import Remembered
from .survey import Survey

T = TypeVar("T")
ERASED = "[erased]"
_MARK = re.compile(r"\[erased( \d+)?\]")
_OWN_PAYLOADS = ("move", "phase", "question")
_NOT_IDS = ("bookmark", "digest", "timestamp", "created_at", "time", "type", "kind", "op")


def folded(text: str) -> str:
    """The form in which words are looked for: case, and the kind of white space, do not count."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", text.upper().casefold()))


class Scrubber:
    """What has nothing to lose is given back itself. A subclass says which words go.

    `actor` and `moment` tell whose record is in hand, and from when.
    """

    def __init__(self, survey: Survey, remembered: Remembered) -> None:
        self.remembered = remembered
        self.survey, self.actor, self.moment = survey, "", 0
        self.pieces: dict[str, None] = {}
        self.ids: set[str] = set()
        self._numbers: dict[str, str] = {}

    def takes(self, text: str, use: Use) -> bool:
        raise NotImplementedError

    def takes_value_of(self, core: Claim) -> bool:
        raise NotImplementedError

    def leaves(self, name: str) -> None:
        """Told of each id."""

    def may_touch(self, body: bytes) -> bool:
        """False only for a saved row that is not worth decoding."""
        return True

    def record(self, record: Any) -> Any:
        if isinstance(record, HookStateEdited):  # Words may be split between edits: see `states`.
            return record
        if isinstance(record, MemoryRecord) and self._is_remembered(
            record.id, record.provenance, record.content.text
        ):
            record = replace(record, content=Prose(self.erased(record.content.text)))
        changes = {}
        for name, use in uses_in(type(record)):
            if isinstance(record, EventRecord):
                use = _use_in_event(record, name, use)
            if (old := getattr(record, name)) and (new := self.part(old, use)) is not old:
                changes[name] = new
        return replace(record, **changes) if changes else record

    def _is_remembered(self, name: str, provenance: Sequence[str], content: str) -> bool:
        covers = self.remembered.covers
        return content != ERASED and covers(name, self.moment, provenance, Prose(content))

    def part(self, value: Any, use: Use) -> Any:
        if isinstance(value, str):
            return self._json(value, use) if use == "request" else self.text(value, use)
        if isinstance(value, Record):
            return self.record(value)
        if isinstance(value, Claim):
            return self.claim(value)
        if isinstance(value, Prose):
            is_json = use in ("data", "request", "value")
            text = self._json(value.text, use) if is_json else self.text(value.text, use)
            return value if text is value.text else Prose(text)
        if isinstance(value, list | tuple):
            return _unless_same(value, type(value)(self.part(it, use) for it in value))
        if isinstance(value, Mapping):
            parts = {self.text(key, "id"): self.part(it, use) for key, it in value.items()}
            return _unless_same(value, parts)
        return value

    def text(self, text: str, use: Use) -> str:
        if use == "claim":
            claim = claim_of(*text.split())
            return text if (after := self.claim(claim)) is claim else after.text
        if use == "tally":
            kind = text.removeprefix("type ")
            return text if kind == text or self.text(kind, "label") is kind else f"type {ERASED}"
        if _MARK.fullmatch(text) or (use in ("label", "word") and text in BUILT_IN):
            return text
        is_id = text in self.survey.ids and use not in ("prose", "remark")
        if use == "id" or is_id or (use == "value" and text.startswith("$")):
            self.leaves(text)
        elif self.takes(text, use):
            return self.erased(text, is_numbered=use in ("word", "value"))
        return text

    def erased(self, text: str, *, is_numbered: bool = False) -> str:
        self.pieces[text] = None
        if is_numbered and text not in self._numbers:
            self._numbers[text] = f"[erased {self.survey.next_number()}]"
        return self._numbers[text] if is_numbered else ERASED

    def claim(self, claim: Claim) -> Claim:
        core, level = claim.core, claim
        value = self.survey.value_of(core)
        while level.inner:
            self.leaves(level.subject)
            level = level.inner
        for name in filter(None, (core.subject, core.predicate, None if value else core.object)):
            self.leaves(name)
        if not value or _MARK.fullmatch(value) or not self.takes_value_of(core):
            return claim
        return decoded(claim.code.removesuffix(value) + self.erased(value, is_numbered=True))

    def _json(self, text: str, use: Use) -> str:
        before = msgspec.json.decode(text)
        if use == "data":
            after = self.data(before)
        else:
            after = self.shaped(before, "roles" if use == "value" else "")
        return text if after is before else msgspec.json.encode(after).decode()

    def data(self, value: Any) -> Any:
        """Users' own JSON, whose keys are text too."""
        if isinstance(value, dict):
            parts = {self.key(key): self.data(it) for key, it in value.items()}
            return _unless_same(value, parts)
        if isinstance(value, list):
            return _unless_same(value, list(map(self.data, value)))
        return self.text(value, "data") if isinstance(value, str) else value

    def key(self, key: str) -> str:
        return self.text(key, "word")

    def shaped(self, value: Any, key: str = "") -> Any:
        """A request or a result, which must still be one afterwards."""
        use = BY_KEY.get(key, "id")
        if isinstance(value, list):
            inner = "" if key == "provenance" else key  # A memory's is a list of ids.
            return _unless_same(value, [self.shaped(it, inner) for it in value])
        if isinstance(value, dict):
            if use == "data":
                return self.data(value)
            is_memory = "forget_reason" in value
            if is_memory and self._is_remembered(
                value["id"], value["provenance"], value["content"]
            ):
                value = value | {"content": self.erased(value["content"])}
            parts = {k: self.shaped(it, key if key == "roles" else k) for k, it in value.items()}
            return _unless_same(value, parts)
        if not isinstance(value, str):
            return value
        if key == "type" and value in self.survey.types:
            use = "label"
        elif (key == "name" and value in self.survey.ids) or key in _NOT_IDS:
            return value
        elif key == "roles" and self.survey.is_claim(value):
            use = "claim"
        return self.text(value, use)


def _use_in_event(event: EventRecord, name: str, use: Use) -> Use:
    """An action's payload has its roles, and its content is worded from them."""
    if event.deed:
        uses: dict[str, Use] = {"payload": "value", "content": "remark", "type": "id"}
        return uses.get(name, use)
    return "request" if name == "payload" and event.type in _OWN_PAYLOADS else use


def _parts(value: Any) -> Sequence[Any]:
    return (*value, *value.values()) if isinstance(value, Mapping) else value


def _unless_same(before: T, after: T) -> T:
    old, new = _parts(before), _parts(after)
    return before if len(old) == len(new) and all(map(is_, old, new)) else after
