"""Erasing every piece of text that contains some words."""

import unicodedata
from functools import lru_cache

import msgspec

from ..state.claims import Claim
from ..state.log import EVENT_BITS, EventRecord
from .fields import Use
from .remembered import MEMORY, Remembered
from .scrubber import Scrubber, folded
from .survey import Survey, prose_keys_in


def _loosely(text: str) -> str:
    """Taken apart, no letter joins the bytes that happen to follow it in a record."""
    return unicodedata.normalize("NFD", text.upper().casefold())


def _says(event: EventRecord) -> object:
    """Without its labels, of which no memory is made."""
    data = event.payload, event.provenance, event.captured and event.captured.metadata
    return event.content, event.told, event.seen, data


class TextScrubber(Scrubber):
    def __init__(self, survey: Survey, text: str) -> None:
        super().__init__(survey, Remembered(survey))
        words = folded(text)
        self._holds = lru_cache(maxsize=2**16)(lambda piece: words in folded(piece))
        # JSON spells some characters otherwise, and white space may be of any kind.
        plain = "".join(it if len(msgspec.json.encode(it).decode()) == 3 else " " for it in words)
        self._clue = _loosely(max(plain.split(), key=len, default=""))
        prose = survey.rows("prose", "key, text")
        self.suspects = {key for _, key, text in prose if self._clue in _loosely(text)}
        for key, body in survey.rows("events", "body"):
            event = self.may_touch(body) and survey.event(body)
            if event and _says(self.record(event)) != _says(event):
                self.remembered.events.add(event.id, key >> EVENT_BITS)
        self.remembered.follow(self._holds)

    def may_touch(self, body: bytes) -> bool:
        if self.remembered.contents and MEMORY in body:
            return True
        is_inline = self._clue in _loosely(body.decode(errors="ignore"))
        return is_inline or not self.suspects.isdisjoint(prose_keys_in(body))

    def takes(self, text: str, use: Use) -> bool:
        return self._holds(text)

    def takes_value_of(self, core: Claim) -> bool:
        """The words may begin among the ids before it."""
        return self._holds(core.object) or (
            self._holds(core.text) and not self._holds(f"not {core.subject} {core.predicate} ")
        )

    def leaves(self, name: str) -> None:
        if self._holds(name):
            self.ids.add(name)
