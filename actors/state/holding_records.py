"""A holding, and the changes that history records of it."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from ..values.fields import Accessibility, Attitude, How, Visibility
from ..values.prose import Prose
from ..values.record import Record, StoredId, Tagged
from .claims import Claim

ForgetStatus = Literal["forgotten", "retracted", "revoked", "abandoned"]


class Source(Record, frozen=True):
    """How and when a holding was acquired."""

    how: How
    tick: int
    event: str | None = None
    speaker: StoredId | None = None
    rule: str | None = None
    proof: int | None = None
    """A checksum of a conclusion's premises, by which they are found again."""
    thing: StoredId | None = None
    """One that was noticed. `event` is then the action that last moved it."""


class GivenFact(Record, frozen=True):
    """A fact as it was when given, so that later changes to canon tell its holder nothing."""

    id: StoredId
    order: int
    visibility: Visibility
    content: Prose | None = None


class HoldingRecord(Record, frozen=True):
    """The part of a holding that fading leaves alone. `serial` is its order of learning."""

    serial: int
    claim: Claim
    source: Source
    learned_at: int
    salience: float
    attitude: Attitude = "believes"
    accessibility: Accessibility = "available"
    pinned: bool = False
    name: str | None = None
    text: Prose | None = None
    fact: GivenFact | None = None
    wording: Prose | None = None
    """The content, as it was learned, of a fact that has no claim but its id."""
    told_as: Prose | None = None
    """The wording that a telling gave it. While that is its `text`, it travels on."""

    @property
    def id(self) -> str:
        return self.name or f"held.{self.serial}"


class LiveHolding(Struct, frozen=True, gc=False):
    """A holding as it stands. One that stands for a public fact has no revision."""

    record: HoldingRecord
    confidence: float
    revision: int | None

    @property
    def available(self) -> bool:
        return self.record.accessibility == "available"

    @property
    def record_id(self) -> str | None:
        return None if self.revision is None else f"{self.record.id}-{self.revision}"


class HoldingSet(Tagged, frozen=True, tag="held"):
    """A holding begins, or has a new revision. `kept` restates one, and is no part of its story."""

    change: Literal["learned", "faded", "adjusted", "reinforced", "kept"]
    record: HoldingRecord
    confidence: float
    revision: int = 0
    cause: Source | None = None
    by_curve: bool = False
    weighed: bool = False
    """Whether it comes of weighing the grounds again, with nothing new said for it."""

    @property
    def claim(self) -> Claim:
        return self.record.claim


class HoldingEnded(Tagged, frozen=True, tag="ended"):
    claim: Claim
    change: ForgetStatus | Literal["replaced"]
    reason: Prose | None = None
    by: Claim | None = None
    faded: bool = False
    weighed: bool = False
    """Whether the character reasoned it away, and so has not lost the prose about it."""


class Lapsed(Tagged, frozen=True, tag="lapsed"):
    """A claim that was held, and ended, in history that has been compacted."""

    claim: Claim


class TellingDismissed(Tagged, frozen=True, tag="dismissed"):
    """A telling that was not believed. It changes nothing, and is kept for `why`."""

    claim: Claim
    offer: float
    cause: Source
    against: Claim | None = None


class HoldingsFaded(Tagged, frozen=True, tag="faded"):
    """New confidences, as little-endian doubles: for every holding, or for those at `positions`.

    They come from a user's hook, or from format 1. That could save a `factor` in their place.
    """

    values: bytes
    positions: list[int] | None = None
    factor: float | None = None


def faded_to(values: Sequence[float], positions: list[int] | None = None) -> HoldingsFaded:
    return HoldingsFaded(struct.pack(f"<{len(values)}d", *values), positions)
