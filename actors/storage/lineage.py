"""The moments that lead to one moment: a path down the tree of history."""

from bisect import bisect_right
from itertools import takewhile
from typing import NamedTuple

Span = tuple[int, int]


class Lineage(NamedTuple):
    """Runs of consecutive numbers, oldest first. There is one more for each rewind on the way."""

    earlier: tuple[Span, ...] = ()
    first: int = 1
    last: int = 0

    @classmethod
    def of(cls, spans: list[Span]) -> "Lineage":
        return cls(tuple(spans[:-1]), *spans[-1]) if spans else cls()

    @property
    def start(self) -> int:
        return self.earlier[0][0] if self.earlier else self.first

    def spans(self) -> list[Span]:
        return [*self.earlier, (self.first, self.last)]

    def extended(self, number: int) -> "Lineage":
        if number == self.last + 1:
            return Lineage(self.earlier, self.first, number)
        return Lineage(tuple(self.spans()) if self.last else (), number, number)

    def between(self, low: int, high: int) -> "Lineage":
        cut = ((max(first, low), min(last, high)) for first, last in self.spans())
        return Lineage.of([span for span in cut if span[0] <= span[1]])

    def apart_from(self, other: "Lineage") -> list[Span]:
        """The moments that lead to only one of the two."""
        pairs = takewhile(
            lambda it: it[0][0] == it[1][0], zip(self.spans(), other.spans(), strict=False)
        )
        shared = max((min(ours[1], theirs[1]) for ours, theirs in pairs), default=0)
        rest = (it.between(shared + 1, it.last) for it in (self, other))
        return [span for it in rest for span in it.spans() if span[0] <= span[1]]

    def nearest(self, number: int, *, downward: bool) -> int | None:
        """That number if it is on the path, or else the next that is."""
        if self.first <= number <= self.last:
            return number
        if number > self.last:
            return self.last if downward else None
        index = bisect_right(self.earlier, number, key=lambda span: span[0])
        if index and number <= self.earlier[index - 1][1]:
            return number
        if downward:
            return self.earlier[index - 1][1] if index else None
        return self.earlier[index][0] if index < len(self.earlier) else self.first

    def includes(self, number: int) -> bool:
        return self.nearest(number, downward=True) == number
