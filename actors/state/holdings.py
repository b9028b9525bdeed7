"""One character's holdings, in columns."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, field
from msgspec.structs import replace

from .claims import Claim
from .holding_records import (
    HoldingRecord,
    HoldingsFaded,
    LiveHolding,
)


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
