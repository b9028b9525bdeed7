"""The built-in forgetting curves.

Factors come from `decimal`, because `pow` and `log` differ in their last bit between CPUs.
"""

import math
from collections.abc import Sequence
from decimal import MIN_EMIN, Context, Decimal, localcontext
from functools import lru_cache
from operator import mul
from typing import Annotated, Literal

from attrs import frozen

from ..values.errors import InvalidError
from ..values.fields import Bounds, Positive, Several, Unit

PARAMETERS = {"half_life": "exponential", "scale": "power", "exponent": "power"}
GRIDS: list[tuple[float, float]] = [(float(10**it), 0.5 + 10**it * 1e-14) for it in range(13)]
"""By `decimals`, the steps in 1, and the half that rounding adds. Its nudge rounds 0.5 × 0.85 up,
though that float lies a hair below the half."""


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
    every: Annotated[Several, "Run only on ticks that are multiples of this."] = 1

    def __attrs_post_init__(self) -> None:
        if self.curve == "exponential" and self.half_life is None:
            raise InvalidError("the exponential curve needs a half_life, in ticks.")
        for name, curve in PARAMETERS.items():
            if getattr(self, name) is not None and self.curve != curve:
                raise InvalidError(f"{name} belongs to `curve: {curve}`, not {self.curve}.")

    @property
    def fades(self) -> bool:
        return self.curve != "none" or self.forget_below > 0 or self.decimals is not None

    @property
    def power_shape(self) -> tuple[float, float]:
        """The scale and the exponent."""
        return self.scale or 1, 0.5 if self.exponent is None else self.exponent

    def run(
        self,
        values: Sequence[float],
        saliences: Sequence[float],
        learned_at: Sequence[int],
        tick: int,
        seconds_per_tick: float,
    ) -> list[float]:
        """What one run leaves of each value."""
        factors = saliences
        if self.curve != "salience":
            by_tick = {it: self.factor(tick - it, seconds_per_tick) for it in set(learned_at)}
            factors = list(map(by_tick.__getitem__, learned_at))
        left = map(mul, values, factors)
        return list(left if self.decimals is None else map(self.rounded, left))

    def factor(self, age: int, seconds_per_tick: float) -> float:
        """The share that a run leaves of what was learned `age` ticks before it."""
        # The exponential curve has no memory, so to it all ages past one run are alike.
        return _factor(self, min(age, self.every) if self.half_life else age, seconds_per_tick)

    def rounded(self, value: float) -> float:
        if self.decimals is None:
            return value
        unit, half = GRIDS[self.decimals]
        return math.floor(value * unit + half) / unit


def for_memories(curve: Curve | None) -> None:
    if curve and curve.curve == "salience":
        error = InvalidError("the salience curve is for holdings only. Try exponential.")
        error.path = ("memory_forgetting",)
        raise error


@lru_cache(maxsize=2**16)
def _factor(curve: Curve, age: int, seconds_per_tick: float) -> float:
    return share_left(curve, max(0, age - curve.every), age, seconds_per_tick)


@lru_cache(maxsize=2**16)
def share_left(curve: Curve, before: int, age: int, seconds_per_tick: float) -> float:
    """R(age) / R(before), where R is the share that is left at an age."""
    with localcontext(Context(prec=30, Emin=MIN_EMIN)):
        if curve.half_life is not None:
            return float(Decimal("0.5") ** ((age - before) / Decimal(repr(curve.half_life))))
        if curve.curve in ("none", "salience"):
            return 1.0
        return float(_left(curve, age, seconds_per_tick) / _left(curve, before, seconds_per_tick))


@lru_cache(maxsize=2**16)
def _left(curve: Curve, age: int, seconds_per_tick: float) -> Decimal:
    if curve.curve == "power":
        scale, exponent = (Decimal(repr(it)) for it in curve.power_shape)
        return (scale / (scale + age)) ** exponent
    minutes = max(Decimal(1), age * Decimal(repr(seconds_per_tick)) / 60)
    return Decimal("1.84") / (minutes.log10() ** Decimal("1.25") + Decimal("1.84"))
