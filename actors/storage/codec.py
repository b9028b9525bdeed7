"""History as bytes. Prose is stored once, and stands in the bytes as its hash."""

import zlib
from collections.abc import Callable
from functools import reduce
from operator import or_
from types import GenericAlias
from typing import Any

import msgspec

from ..state.claims import Claim, decoded
from ..state.clock_state import ClockChange
from ..state.definitions import ArcProgress
from ..state.holding_records import Lapsed
from ..state.log import CLOCK, STAGE, Audience, EventRecord, Gap, Note
from ..state.mind_records import MindChange
from ..state.stage_records import FactRecord, StageChange
from ..values.prose import Prose
from ..values.record import kinds_in


def with_checksum(body: bytes) -> bytes:
    """SQLite does not notice damage within a value."""
    return body + zlib.crc32(body).to_bytes(4)


def checked(stored: bytes) -> bytes:
    if zlib.crc32(body := stored[:-4]).to_bytes(4) != stored[-4:]:
        raise ValueError("wrong checksum")
    return body


class Encoder:
    """`prose` gathers the text behind each hash that has been written."""

    def __init__(self) -> None:
        self.prose: dict[bytes, str] = {}
        self.encode = msgspec.msgpack.Encoder(enc_hook=self._plain).encode

    def _plain(self, value: Claim | Prose | Audience) -> object:
        if isinstance(value, Claim):
            return value.code
        if isinstance(value, Audience):
            return value.named
        self.prose[value.key] = value.text
        return value.key


class Decoder:
    def __init__(self, text_of: Callable[[bytes], str]) -> None:
        def revive(kind: type, value: Any) -> Claim | Prose:
            return decoded(value) if kind is Claim else Prose(text_of(value), value)

        def decoder(kind: Any) -> Callable[[bytes], Any]:
            decode = msgspec.msgpack.Decoder(kind, dec_hook=revive).decode
            return lambda stored: decode(checked(stored))

        def listing(union: Any) -> Callable[[bytes], Any]:
            return decoder(GenericAlias(list, reduce(or_, kinds_in(union))))

        self.event, self.notes = decoder(EventRecord), listing(Note)
        self.shelved = decoder(FactRecord | bool | str | dict[str, bool])
        self._mind = listing(MindChange | Gap | Lapsed)
        self._others = {
            CLOCK: listing(ClockChange | Gap),
            STAGE: listing(StageChange | Gap | ArcProgress),
        }

    def changes(self, actor: str) -> Callable[[bytes], Any]:
        return self._others.get(actor, self._mind)
