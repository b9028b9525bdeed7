"""A built-in curve as a function of time: what it has left of a value, and when that is lost.

It gives what running the curve on every tick would, but at the cost of the reading and not of the
ticks. Values use only operations that every processor rounds alike.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial
from itertools import repeat
from typing import Generic, TypeVar

from .curves import GRIDS, Curve, share_left

T = TypeVar("T")

EPSILON = 1e-12
"""Values this close are equal, whatever the order of the products that made them."""
_TINY = 1e-300
"""Below this a float loses digits, and a run may leave it as it was."""
_ONE_BY_ONE = 64
"""So few runs are multiplied out, which gives to the last digit what a hook would be shown."""
_FORESIGHT = 256
"""How many runs ahead a curve that rounds is played, to find when a value is lost."""
_NEVER = 2**62


class Walk(Generic[T]):
    """A value that has no closed form, so it is stepped. It remembers how far it has come.

    `step` takes the value and the number of the run. From the run `steady` on, a value that one run
    leaves alone stays so.
    """

    __slots__ = ("_place", "_start", "_steady", "_step")

    def __init__(self, start: T, step: Callable[[T, int], T], steady: int = 1) -> None:
        self._start, self._step, self._steady = start, step, steady
        self._place = 0, start, 0, False

    def after(self, runs: int) -> tuple[T, int, bool]:
        """The value, how many of the runs changed it, and whether it has come to rest."""
        done, value, changes, is_still = self._place
        if runs < done:
            done, value, changes, is_still = 0, self._start, 0, False
        while done < runs and not is_still:
            done += 1
            before, value = value, self._step(value, done)
            changes += value != before
            is_still = value == before and done >= self._steady
        self._place = done, value, changes, is_still
        return value, changes, is_still


class _RoundedWalk:
    """The `Walk` of a value that each run multiplies by one factor and rounds, in a bare loop."""

    __slots__ = ("_factor", "_grid", "_place", "_start")

    def __init__(self, start: float, factor: float, decimals: int) -> None:
        self._start, self._factor, self._grid = start, factor, GRIDS[decimals]
        self._place = 0, start

    def after(self, runs: int) -> tuple[float, int, bool]:
        changes, value = place if runs >= (place := self._place)[0] else (0, self._start)
        factor, (unit, half) = self._factor, self._grid
        while changes < runs:
            if (left := math.floor(value * factor * unit + half) / unit) == value:
                break
            value = left
            changes += 1
        self._place = changes, value
        return value, changes, changes < runs


def _power(factor: float, times: int) -> float:
    product = 1.0
    while times:
        if times & 1:
            product *= factor
        factor *= factor
        times >>= 1
    return product


@lru_cache(maxsize=2**17)
def _dwindling(value: float, factor: float) -> tuple[int, Walk[float]]:
    """After how many runs a value becomes tiny, and its way from there."""
    runs = 0
    for bit in reversed(range(62)):
        if value * _power(factor, runs + (1 << bit)) > _TINY:
            runs += 1 << bit
    return runs, Walk(value * _power(factor, runs), lambda it, _: it * factor)


def _multiplied(value: float, factor: float, runs: int) -> tuple[float, int]:
    if factor == 1 or not runs:
        return value, 0
    few = runs <= _ONE_BY_ONE
    left = math.prod(repeat(factor, runs), start=value) if few else value * _power(factor, runs)
    if left > _TINY:
        return left, runs
    before, walk = _dwindling(value, factor)
    left, changes, _ = walk.after(max(0, runs - before))
    return left, before + changes


class Fader:
    """A value is as it was set on the tick `since`, of a thing learned on the tick `learned_at`."""

    def __init__(self, curve: Curve, seconds_per_tick: float) -> None:
        self.curve, self._seconds, self._every = curve, seconds_per_tick, curve.every
        self.floor = curve.forget_below - EPSILON
        self._ages = curve.curve in ("power", "ebbinghaus")
        self._factor_at = lru_cache(maxsize=2**16)(
            partial(curve.factor, seconds_per_tick=seconds_per_tick)
        )
        self._factor = self._factor_at(curve.every)
        # Ebbinghaus's curve takes nothing in the first minute, and most in the second.
        minute = int(60 / Decimal(repr(seconds_per_tick))) if curve.curve == "ebbinghaus" else 0
        self._first_loss, self._steady = minute + 1, 2 * minute + 2 * curve.every
        self._walk = lru_cache(maxsize=2**17)(self._new_walk)

    def left(
        self, value: float, salience: float, learned_at: int, since: int, tick: int
    ) -> tuple[float, int]:
        """The value at the end of a tick, and how many runs have changed it."""
        every, curve = self._every, self.curve
        runs = tick // every - since // every
        if runs <= 0:
            return value, 0
        age = since - since % every + every - learned_at
        if curve.decimals is None:
            if curve.curve == "salience":
                return _multiplied(value, salience, runs)
            if not self._ages and age >= every:
                return _multiplied(value, self._factor, runs)
            if not self._ages:
                first = value * self._factor_at(age)
                left, changes = _multiplied(first, self._factor, runs - 1)
                return left, changes + (first != value)
            last = age + (runs - 1) * every
            if runs <= _ONE_BY_ONE:
                left = math.prod(map(self._factor_at, range(age, last + 1, every)), start=value)
            else:
                left = value * share_left(curve, max(0, age - every), last, self._seconds)
            if left > _TINY and self._moves_at(last):
                return left, max(0, min(runs, (last - self._first_loss) // every + 1))
        return self._walk_of(value, salience, age).after(runs)[:2]

    def _moves_at(self, age: int) -> bool:
        """Whether a run still takes more than a float can show."""
        scale, exponent = self.curve.power_shape
        return self.curve.curve != "power" or exponent > 1e-13 * (scale + age)

    def _walk_of(self, value: float, salience: float, age: int) -> Walk[float] | _RoundedWalk:
        if self.curve.curve == "salience":
            return self._walk(value, salience, self._every)
        return self._walk(value, None, age if self._ages else min(age, self._every))

    def _new_walk(
        self, value: float, factor: float | None, first_age: int
    ) -> Walk[float] | _RoundedWalk:
        curve, every = self.curve, self._every
        if factor is not None and curve.decimals is not None:
            return _RoundedWalk(value, factor, curve.decimals)

        def step(it: float, run: int) -> float:
            share = self._factor_at(first_age + (run - 1) * every) if factor is None else factor
            return curve.rounded(it * share)

        return Walk(value, step, (self._steady - first_age) // every + 2)

    def next_loss(
        self, value: float, salience: float, learned_at: int, since: int, tick: int
    ) -> int | None:
        """A tick after `tick`, before which the value is not forgotten. None if it never is."""
        if self.floor <= 0:
            return None
        every, base = self._every, since - since % self._every
        if self.curve.decimals is None:
            runs = self._safe_runs(value, salience, base - learned_at)
        else:
            walk = self._walk_of(value, salience, base + every - learned_at)
            runs = _last_kept(walk, self.floor, tick // every - since // every)
        return (
            None if runs >= _NEVER else max(base + (runs + 1) * every, tick - tick % every + every)
        )

    def _safe_runs(self, value: float, salience: float, age: int) -> int:
        """At least so many runs leave enough. It only wakes a character, so floats will do."""
        curve, share = self.curve, self.floor / value if value else math.inf
        if share > 1:
            return 0
        try:
            if not self._ages:
                factor = salience if curve.curve == "salience" else self._factor
                runs = math.log(share) / math.log(factor) if factor else 0
            elif curve.curve == "power":
                scale, exponent = curve.power_shape
                runs = (
                    (scale + max(0, age)) * share ** (-1 / exponent) - scale - age
                ) / self._every
            else:
                had = math.log10(max(1, age * self._seconds / 60)) ** 1.25 + 1.84
                minutes = 10 ** (max(0, had / share - 1.84) ** 0.8)
                runs = (minutes * 60 / self._seconds - age) / self._every
            return max(0, int(runs * (1 - 1e-6) - 1e-6))
        except (OverflowError, ZeroDivisionError):
            return _NEVER


def _last_kept(walk: Walk[float] | _RoundedWalk, floor: float, done: int) -> int:
    for runs in range(done + 1, done + _FORESIGHT):
        value, _, is_still = walk.after(runs)
        if value < floor:
            break
        if is_still:
            return _NEVER
    return runs - 1


@lru_cache(maxsize=256)
def fader_of(curve: Curve | None, seconds_per_tick: float) -> Fader | None:
    return Fader(curve, seconds_per_tick) if curve else None
