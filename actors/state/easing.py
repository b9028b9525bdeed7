"""Emotion as a function of time: it eases back to the baseline."""

from functools import lru_cache

from .fader import Walk
from .mood import Mood


def _eased(emotion: Mood, baseline: Mood, retention: float) -> Mood:
    """One tick later. A mood that is all but home arrives."""

    def ease(value: float, home: float) -> float:
        left = (value - home) * retention
        return round(home + left, 12) + 0.0 if abs(left) > 1e-10 else home

    return Mood(
        ease(emotion.v, baseline.v), ease(emotion.a, baseline.a), ease(emotion.d, baseline.d)
    )


@lru_cache(maxsize=2**16)
def _way_home(emotion: Mood, baseline: Mood, retention: float) -> Walk[Mood]:
    return Walk(emotion, lambda it, _: _eased(it, baseline, retention))


def eased(emotion: Mood, baseline: Mood, retention: float, ticks: int) -> Mood:
    return _way_home(emotion, baseline, retention).after(ticks)[0]
