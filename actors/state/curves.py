"""The built-in forgetting curves.

Factors come from `decimal`, because `pow` and `log` differ in their last bit between CPUs.
"""

import math
from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from functools import lru_cache
from operator import mul
from typing import Annotated, Literal

from attrs import frozen

from ..values.errors import InvalidError
from ..values.fields import Bounds, Positive, Several, Unit

PARAMETERS = {"half_life": "exponential", "scale": "power", "exponent": "power"}


@frozen
class Curve:
    """How confidence, or a memory's salience, fades from tick to tick."""

    # A character's own curve is saved under these names, so they are part of the file format.

    curve: Annotated[
        Literal["none", "salience", "exponential", "power", "ebbinghaus"],
        "The shape of the fading.",
    ] = "none"
    half_life: Annotated[
        Positive | None, "For `exponential`: the ticks after which half is left."
    ] = None
    scale: Annotated[
        Positive | None, "For `power`: the ticks that count as one unit of age. By default 1."
    ] = None
    exponent: Annotated[
        Annotated[float, Bounds(0, 1000)] | None,
        "For `power`: the greater, the quicker. By default 0.5.",
    ] = None
    forget_below: Annotated[Unit, "What falls strictly below this is forgotten."] = 0.0
    decimals: Annotated[
        Annotated[int, Bounds(0, 12)] | None, "Round to this many places after each run."
    ] = None
    every: Annotated[Several, "Run only on ticks that this divides."] = 1

    def __attrs_post_init__(self) -> None:
        if self.curve == "exponential" and self.half_life is None:
            raise InvalidError("the exponential curve needs a half_life, in ticks.")
        for name, curve in PARAMETERS.items():
            if getattr(self, name) is not None and self.curve != curve:
                raise InvalidError(f"{name} belongs to `curve: {curve}`, not {self.curve}.")

    @property
    def fades(self) -> bool:
        return self.curve != "none" or self.forget_below > 0 or self.decimals is not None

    def common_factor(
        self, learned_at: Sequence[int], tick: int, seconds_per_tick: float
    ) -> float | None:
        """The one number by which `run` multiplies values, given oldest first, if there is one."""
        if self.decimals is not None or self.curve in ("none", "salience"):
            return None
        factors, oldest = _factors(self, tick, seconds_per_tick), learned_at[0]
        return factors[oldest] if factors.age(oldest) == factors.age(learned_at[-1]) else None

    def run(
        self,
        values: Sequence[float],
        saliences: Sequence[float],
        learned_at: Sequence[int],
        tick: int,
        seconds_per_tick: float,
    ) -> list[float]:
        """What one run leaves of each value."""
        if self.curve == "none":
            left = list(values)
        elif self.curve == "salience":
            left = list(map(mul, values, saliences))
        else:
            factor = _factors(self, tick, seconds_per_tick).__getitem__
            left = list(map(mul, values, map(factor, learned_at)))
        if self.decimals is None:
            return left
        unit = 10**self.decimals
        # The nudge rounds 0.5 × 0.85 up, though its float lies a hair below the half.
        half = 0.5 + unit * 1e-14
        return [math.floor(value * unit + half) / unit for value in left]


def for_memories(curve: Curve | None) -> None:
    if curve and curve.curve == "salience":
        error = InvalidError("the salience curve is for holdings only. Try exponential.")
        error.path = ("memory_forgetting",)
        raise error


class _Factors(dict[int, float]):
    """One run's factor for each tick of learning."""

    def __init__(self, curve: Curve, tick: int, seconds_per_tick: float) -> None:
        self.curve, self.tick, self.seconds_per_tick = curve, tick, seconds_per_tick

    def age(self, learned_at: int) -> int:
        """The exponential curve has no memory, so to it all ages past one run are alike."""
        age = self.tick - learned_at
        return min(age, self.curve.every) if self.curve.curve == "exponential" else age

    def __missing__(self, learned_at: int) -> float:
        self[learned_at] = factor = _factor(self.curve, self.age(learned_at), self.seconds_per_tick)
        return factor


_factors = lru_cache(maxsize=16)(_Factors)


@lru_cache(maxsize=2**16)
def _factor(curve: Curve, age: int, seconds_per_tick: float) -> float:
    """R(now) / R(at the run before, or at learning)."""
    before = max(0, age - curve.every)
    with localcontext(Context(prec=30)):
        if curve.half_life is not None:
            return float(Decimal("0.5") ** ((age - before) / Decimal(repr(curve.half_life))))
        if curve.curve == "power":
            scale = Decimal(repr(curve.scale or 1))
            exponent = Decimal(repr(0.5 if curve.exponent is None else curve.exponent))
            return float(((scale + before) / (scale + age)) ** exponent)

        def kept(ticks: int) -> Decimal:
            minutes = max(Decimal(1), ticks * Decimal(repr(seconds_per_tick)) / 60)
            return Decimal("1.84") / (minutes.log10() ** Decimal("1.25") + Decimal("1.84"))

        return float(kept(age) / kept(before))
