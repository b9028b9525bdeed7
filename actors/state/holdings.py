"""One character's holdings, in columns, and the changes that history records of them."""

from __future__ import annotations

import struct
import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from ..values.fields import Accessibility, Attitude, How, Visibility
from ..values.prose import Prose
from ..values.record import Record, Tagged
from .claims import Claim

ForgetStatus = Literal["forgotten", "retracted", "revoked", "abandoned"]


class Source(Record, frozen=True):
    """How and when a holding was acquired."""

    how: How
    tick: int
    event: str | None = None
    speaker: str | None = None


class GivenFact(Record, frozen=True):
    """A fact as it was when given, so that later changes to canon tell its holder nothing."""

    id: str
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

    @property
    def claim(self) -> Claim:
        return self.record.claim


class HoldingEnded(Tagged, frozen=True, tag="ended"):
    claim: Claim
    change: ForgetStatus | Literal["replaced"]
    reason: Prose | None = None
    by: Claim | None = None
    faded: bool = False


class TellingDismissed(Tagged, frozen=True, tag="dismissed"):
    """A telling that was not believed. It changes nothing, and is kept for `why`."""

    claim: Claim
    offer: float
    cause: Source
    against: Claim | None = None


class HoldingsFaded(Tagged, frozen=True, tag="faded"):
    """New confidences, as little-endian doubles: for every holding, or for those at `positions`.

    With a `factor` there are none: each is the one before, times that.
    """

    values: bytes
    positions: list[int] | None = None
    factor: float | None = None


def faded_to(values: Sequence[float], positions: list[int] | None = None) -> HoldingsFaded:
    return HoldingsFaded(struct.pack(f"<{len(values)}d", *values), positions)


@lru_cache(maxsize=4096)
def _alone(serial: int) -> tuple[int]:
    """Nearly every topic has one holding, so characters share these."""
    return (serial,)


class Holdings(Struct, gc=False):
    """Oldest first. A holding's revision is its entry in `revisions` plus `sweeps`, so a night
    on which all fade costs one column. Only the owner of a `copy()` calls `put` or `end`.
    """

    records: list[HoldingRecord] = field(default_factory=list)
    serials: array[int] = field(default_factory=lambda: array("q"))
    confidence: array[float] = field(default_factory=lambda: array("d"))
    salience: array[float] = field(default_factory=lambda: array("d"))
    learned_at: array[int] = field(default_factory=lambda: array("q"))
    revisions: array[int] = field(default_factory=lambda: array("q"))
    topics: dict[str, tuple[int, ...]] = field(default_factory=dict)
    pins: int = 0
    sweeps: int = 0

    def copy(self) -> Holdings:
        return Holdings(
            records=self.records[:],
            serials=self.serials[:],
            confidence=self.confidence[:],
            salience=self.salience[:],
            learned_at=self.learned_at[:],
            revisions=self.revisions[:],
            topics=self.topics.copy(),
            pins=self.pins,
            sweeps=self.sweeps,
        )

    def at(self, position: int) -> LiveHolding:
        revision = self.revisions[position] + self.sweeps
        return LiveHolding(self.records[position], self.confidence[position], revision)

    def all(self) -> Iterator[LiveHolding]:
        return map(self.at, range(len(self.records)))

    def on(self, topic: str) -> list[LiveHolding]:
        found = []
        for serial in self.topics.get(topic, ()):
            found.append(self.at(bisect_left(self.serials, serial)))
        return found

    def find(self, claim: Claim) -> LiveHolding | None:
        for holding in self.on(claim.topic):
            if holding.record.claim.text == claim.text:
                return holding
        return None

    def put(self, record: HoldingRecord, confidence: float, revision: int) -> None:
        self.pins += record.pinned
        if self.serials and record.serial <= self.serials[-1]:
            position = bisect_left(self.serials, record.serial)
            self.pins -= self.records[position].pinned
            self.records[position] = record
            self.confidence[position] = confidence
            self.salience[position] = record.salience
            self.revisions[position] = revision - self.sweeps
            return
        self.records.append(record)
        self.serials.append(record.serial)
        self.confidence.append(confidence)
        self.salience.append(record.salience)
        self.learned_at.append(record.learned_at)
        self.revisions.append(revision - self.sweeps)
        topic = record.claim.topic
        self.topics[topic] = self.topics.get(topic, ()) + _alone(record.serial)

    def end(self, record: HoldingRecord) -> None:
        at = bisect_left(self.serials, record.serial)
        del self.records[at], self.serials[at], self.confidence[at]
        del self.salience[at], self.learned_at[at], self.revisions[at]
        self.pins -= record.pinned
        topic = record.claim.topic
        if others := tuple(serial for serial in self.topics.pop(topic) if serial != record.serial):
            self.topics[topic] = others

    def faded(self, change: HoldingsFaded) -> Holdings:
        """New holdings that share every column that fading leaves alone."""
        after = replace(self)
        if factor := change.factor:
            values = array("d", [value * factor for value in self.confidence])
        else:
            values = array("d", change.values)
            if sys.byteorder == "big":
                values.byteswap()
        if change.positions is None:
            after.confidence = values
            after.sweeps += 1
            return after
        after.confidence, after.revisions = self.confidence[:], self.revisions[:]
        for position, value in zip(change.positions, values, strict=True):
            after.confidence[position] = value
            after.revisions[position] += 1
        return after
