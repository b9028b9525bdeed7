"""A persona's emotion, as history stores it."""

from __future__ import annotations

from ..values.record import Tagged


class Mood(Tagged, frozen=True, tag="mood"):
    v: float = 0.0
    a: float = 0.0
    d: float = 0.0
