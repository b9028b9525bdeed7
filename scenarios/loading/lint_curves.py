"""Warnings of `decimals` that round a fade away."""

from collections.abc import Iterator
from functools import lru_cache

from attrs import evolve

from ...actors.definition.scenario import Scenario
from ...actors.operations.declare import EnsureRequest
from ...actors.operations.holdings_write import AdjustRequest, WitnessRequest
from ...actors.state.curves import Curve
from ...actors.state.fader import EPSILON
from ...actors.tick.dry_run import later_writes
from ...actors.values.errors import KeyPath

_LONG_TICKS = 10**6
"""A game plays on past the scenario's `ticks`."""
_HARMLESS = 0.1
"""How much too much a stalled fade may leave, if that keeps nothing from being forgotten."""


def stalled_fades(story: Scenario) -> Iterator[tuple[KeyPath, str]]:
    writes = [request for _, request in later_writes(story)]
    given = [it for each in (story, *writes) for it in _saliences(each)]
    # Under the salience curve the most salient fades slowest, and at 1 is not meant to.
    salience = max((it for it in given if it is not None and 0.5 < it < 1), default=0.5)
    for path, curve in _curves(story):
        if curve.decimals is None:
            continue
        pace = salience, story.seconds_per_tick
        if (stall := _stall(curve, *pace)) is not None:
            finer = (evolve(curve, decimals=it) for it in range(curve.decimals + 1, 13))
            enough = next((it.decimals for it in finer if _stall(it, *pace) is None), None)
            fault = f"rounding stops this fade at about {stall:.2g}"
            fault += ", short of `forget_below`" if curve.forget_below else ""
            repair = f", or raise it to {enough}" if enough else ""
            yield (*path, "decimals"), f"{fault}. Leave out `decimals`{repair}."


def _saliences(source: object) -> Iterator[float | None]:
    """The saliences that a scenario or a write gives to holdings."""
    entries = (*getattr(source, "facts", ()), *getattr(source, "holdings", ()))
    own = [source] if isinstance(source, WitnessRequest | AdjustRequest) else []
    return (it.salience for it in (*own, *entries))


def _curves(story: Scenario) -> Iterator[tuple[KeyPath, Curve]]:
    ensured = [(path, it) for path, it in later_writes(story) if isinstance(it, EnsureRequest)]
    owners: list[tuple[KeyPath, object]] = [((), story)]
    for path, cast in [((), story.characters), *((at, it.characters) for at, it in ensured)]:
        owners += [((*path, "characters", key), entry) for key, entry in (cast or {}).items()]
    for path, owner in owners:
        for key in ("forgetting", "memory_forgetting"):
            if curve := getattr(owner, key):
                yield (*path, key), curve


@lru_cache(maxsize=256)
def _stall(curve: Curve, salience: float, seconds_per_tick: float) -> float | None:
    """Where a value of 1 comes to rest, if that is not as good as where the curve would take it."""

    def after(runs: int, value: float, done: int, decimals: int | None) -> float:
        """Some runs made as one, which is how a million ticks take no time."""
        at_once = evolve(curve, every=runs * curve.every, decimals=decimals)
        tick = (done + runs) * curve.every
        return at_once.run([value], [salience**runs], [0], tick, seconds_per_tick)[0]

    value, done, floor = 1.0, 0, curve.forget_below - EPSILON
    while done * curve.every < _LONG_TICKS:
        runs = 1 if done < 100 else done // 32
        if after(1, value, done, curve.decimals) != value:
            value = after(runs, value, done, curve.decimals)
        if value < floor or (floor <= 0 and value <= _HARMLESS):
            return None
        done += runs
    unrounded = after(done, 1.0, 0, None)
    return value if unrounded < floor or value - unrounded > _HARMLESS else None
