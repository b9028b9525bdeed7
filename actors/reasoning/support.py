"""The arithmetic of grounds: support, confidence, and what fading has left of each weight."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from ..state.grounds import GroundRecord
from ..values import limits

TINY = 1e-9
"""A change smaller than this is none."""


def drawn_by(ground: GroundRecord) -> str | None:
    """The rule by which the character itself drew it. A conclusion that the author has adjusted
    still names the rule as its source, but stands on the author's word."""
    return ground.source.rule if ground.is_of_a_rule else None


def heaviest_by_origin(grounds: Iterable[GroundRecord]) -> list[GroundRecord]:
    best: dict[tuple[bool, str], GroundRecord] = {}
    for it in grounds:
        key = it.is_of_a_rule, it.origin
        if key not in best or it.weight > best[key].weight:
            best[key] = it
    return list(best.values())


def support_of(grounds: Sequence[GroundRecord], adds_up: bool, scale: float = 1.0) -> float:
    if len(grounds) == 1:
        return min(1.0, grounds[0].weight * scale)
    if not adds_up:
        return min(1.0, scale * max((it.weight for it in grounds), default=0.0))
    doubt = 1.0
    # Sorted, so that the order in which they came does not show even in the last digit.
    for weight in sorted(it.weight for it in heaviest_by_origin(grounds)):
        doubt *= max(0.0, 1 - weight * scale)
    return 1 - doubt


def confidence_of(support: float, rival: float) -> float:
    """Dempster's rule."""
    return 0.5 if support * rival >= 1 else support * (1 - rival) / (1 - support * rival)


def scale_for(
    confidence: Callable[[float], float], wanted: float, guess: float, most: float
) -> float:
    """The factor on all weights at which they come to a confidence that fading has left."""
    low, high = 0.0, most
    if abs(confidence(guess) - wanted) <= 1e-15:
        return guess
    for _ in range(48):
        middle = (low + high) / 2
        low, high = (middle, high) if confidence(middle) <= wanted else (low, middle)
    return low


def scaled(ground: GroundRecord, scale: float) -> GroundRecord:
    full = ground.at_full_trust
    return replace(
        ground, weight=min(1.0, ground.weight * scale), at_full_trust=full and full * scale
    )


def at_most_the_limit(grounds: list[GroundRecord]) -> list[GroundRecord]:
    """Echoes go first, and then the lightest."""
    if len(grounds) <= limits.GROUNDS:
        return grounds
    counted = set(map(id, heaviest_by_origin(grounds)))
    ranked = sorted(grounds, key=lambda it: (id(it) not in counted, -it.weight))
    kept = set(map(id, ranked[: limits.GROUNDS]))
    return [it for it in grounds if id(it) in kept]
