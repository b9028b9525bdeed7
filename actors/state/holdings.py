"""One character's holdings, in columns."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_left

from msgspec import Struct, field
from msgspec.structs import replace

from .claims import Claim
from .holding_records import HoldingRecord, HoldingsFaded


class Holdings(Struct, gc=False):
    """Oldest first, each as it was set on the tick `since`: the mind works out what has faded.

    A revision is the entry in `revisions` plus `sweeps`, so a night on which a hook fades them all
    costs one column. Only the owner of a `copy()` calls `put` or `end`.
    """

    records: list[HoldingRecord] = field(default_factory=list)
    serials: array[int] = field(default_factory=lambda: array("q"))
    confidence: array[float] = field(default_factory=lambda: array("d"))
    salience: array[float] = field(default_factory=lambda: array("d"))
    since: array[int] = field(default_factory=lambda: array("q"))
    revisions: array[int] = field(default_factory=lambda: array("q"))
    by_key: dict[str, int] = field(default_factory=dict)
    """Each one's serial, under its claim's keys."""
    pins: int = 0
    withheld: int = 0
    sweeps: int = 0

    def copy(self) -> Holdings:
        return replace(
            self,
            records=self.records[:],
            serials=self.serials[:],
            confidence=self.confidence[:],
            salience=self.salience[:],
            since=self.since[:],
            revisions=self.revisions[:],
            by_key=self.by_key.copy(),
        )

    def position(self, text: str) -> int | None:
        serial = self.by_key.get(text)
        return None if serial is None else bisect_left(self.serials, serial)

    def near(self, claim: Claim) -> list[int]:
        """The positions, in order, of those that may bear on a claim."""
        found: list[int] = []
        for key in claim.near:
            if key in self.by_key and (at := self.position(key)) is not None and at not in found:
                found.append(at)
        found.sort()
        return found

    def put(self, record: HoldingRecord, confidence: float, revision: int, tick: int) -> None:
        self._count(record, 1)
        if self.serials and record.serial <= self.serials[-1]:
            at = bisect_left(self.serials, record.serial)
            self._count(self.records[at], -1)
            self.records[at], self.confidence[at], self.salience[at] = (
                record,
                confidence,
                record.salience,
            )
            self.since[at], self.revisions[at] = tick, revision - self.sweeps
            return
        self.records.append(record)
        self.serials.append(record.serial)
        self.confidence.append(confidence)
        self.salience.append(record.salience)
        self.since.append(tick)
        self.revisions.append(revision - self.sweeps)
        for key in record.claim.keys:
            self.by_key[key] = record.serial

    def end(self, record: HoldingRecord) -> None:
        at = bisect_left(self.serials, record.serial)
        del self.records[at], self.serials[at], self.confidence[at]
        del self.salience[at], self.since[at], self.revisions[at]
        self._count(record, -1)
        for key in record.claim.keys:
            self.by_key.pop(key, None)

    def _count(self, record: HoldingRecord, sign: int) -> None:
        if record.pinned:
            self.pins += sign
        if record.accessibility != "available":
            self.withheld += sign

    def faded(self, change: HoldingsFaded) -> Holdings:
        """New holdings that share every column that fading leaves alone."""
        if factor := change.factor:
            values = array("d", [value * factor for value in self.confidence])
        else:
            values = array("d", change.values)
            if sys.byteorder == "big":
                values.byteswap()
        if change.positions is None:
            return replace(self, confidence=values, sweeps=self.sweeps + 1)
        after = replace(self, confidence=self.confidence[:], revisions=self.revisions[:])
        for position, value in zip(change.positions, values, strict=True):
            after.confidence[position] = value
            after.revisions[position] += 1
        return after
