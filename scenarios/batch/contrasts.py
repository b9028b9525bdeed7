"""What sets the runs in which an expectation fails apart from those in which it holds.

A set of runs is an integer, with a bit for each.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, get_args

from .milestones import Kind, Milestone
from .results import Contrast

COMPARED = 2000
"""Only so many of a batch's seeds are compared, which bounds the memory that it takes."""
_FALSE_ALARMS = 0.01
"""The most that chance alone may give an expectation a contrast, however many are tried."""
_SHOWN = 3
_KINDS = get_args(Kind)


def _log_choose(whole: int, part: int) -> float:
    return math.lgamma(whole + 1) - math.lgamma(part + 1) - math.lgamma(whole - part + 1)


@lru_cache(maxsize=65536)
def log_fisher(runs: int, failed: int, side: int, both: int) -> float:
    """The logarithm of Fisher's exact test, as twice the nearer tail, and at most 1."""
    if both * runs < failed * side:
        failed, both = runs - failed, side - both
    first = _log_choose(failed, both) + _log_choose(runs - failed, side - both)
    term = tail = 1.0
    for count in range(both, min(failed, side)):
        term *= (failed - count) * (side - count) / (count + 1) / (runs - failed - side + count + 1)
        tail += term
        if term < 1e-12:
            break
    return min(0.0, first - _log_choose(runs, side) + math.log(2 * tail))


def _log_chance(runs: int, failed: int, side: int) -> float:
    sets = runs, failed & runs, side & runs, failed & side & runs
    return log_fisher(*(it.bit_count() for it in sets))


def _log_bar(runs: int, failed: int, sides: list[int]) -> float:
    """Tarone's correction: Bonferroni's, but a side too small ever to pass is not counted."""
    count, bad = runs.bit_count(), failed.bit_count()
    best = [
        min(log_fisher(count, bad, size, it) for it in (min(bad, size), max(0, bad + size - count)))
        for size in map(int.bit_count, sides)
    ]
    best.sort()
    tried = 1
    while tried < len(best) and best[tried] <= math.log(_FALSE_ALARMS / tried):
        tried += 1
    return math.log(_FALSE_ALARMS / tried)


class _Split(NamedTuple):
    """`side` is the runs that had reached a milestone by a tick."""

    tick: int
    milestone: Milestone
    side: int


class Comparison:
    """The runs in which each milestone was first reached, by tick."""

    def __init__(self) -> None:
        self._reached: dict[Milestone, dict[int, int]] = defaultdict(lambda: defaultdict(int))

    def add(self, place: int, reached: Mapping[Milestone, int]) -> None:
        for milestone, tick in reached.items() if place < COMPARED else ():
            self._reached[milestone][tick] |= 1 << place

    def _splits(self, runs: int, is_wanted: Callable[[Milestone], bool]) -> Iterator[_Split]:
        for milestone in filter(is_wanted, self._reached):
            side = 0
            for tick, reached in sorted(self._reached[milestone].items()):
                side |= reached & runs
                if side not in (0, runs):
                    yield _Split(tick, milestone, side)

    def contrasts(
        self, runs: int, failed: int, is_wanted: Callable[[Milestone], bool]
    ) -> list[Contrast]:
        """Earliest first. Apart from the strongest, each tells what those before it do not."""
        if failed in (0, runs):
            return []

        def order(it: _Split) -> tuple[object, ...]:
            share = (failed & it.side).bit_count() / it.side.bit_count()
            kind, text, _, vague = it.milestone
            return it.tick, _KINDS.index(kind), vague, -share, text

        distinct: dict[int, _Split] = {}
        for it in sorted(self._splits(runs, is_wanted), key=order):
            distinct.setdefault(min(it.side, runs ^ it.side), it)
        bar = _log_bar(runs, failed, list(distinct))
        chances = {it: round(_log_chance(runs, failed, it.side), 9) for it in distinct.values()}
        clear = sorted((it for it in chances if chances[it] <= bar), key=chances.__getitem__)

        def adds_to(kept: list[_Split], it: _Split) -> bool:
            return all(
                it.milestone != other.milestone
                and any(
                    _log_chance(part, failed, it.side) <= bar
                    for part in (other.side, runs ^ other.side)
                )
                for other in kept
            )

        by_kind: dict[Kind, list[_Split]] = defaultdict(list)
        for it in clear:
            if adds_to(alike := by_kind[it.milestone.kind], it):
                alike.append(it)
        shown: list[_Split] = []
        for it in sorted((it for alike in by_kind.values() for it in alike), key=order):
            has_room = len(shown) + (clear[0] not in shown) < _SHOWN
            if it == clear[0] or (has_room and adds_to(shown, it)):
                shown.append(it)
        return [
            Contrast(
                kind=it.milestone.kind,
                text=it.milestone.text,
                tick=None if it.tick < 0 else it.tick,
                runs=it.side.bit_count(),
                failed=(failed & it.side).bit_count(),
                other_runs=(runs ^ it.side).bit_count(),
                other_failed=(failed & ~it.side).bit_count(),
            )
            for it in shown
        ]
