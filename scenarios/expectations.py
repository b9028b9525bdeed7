"""Holding a scenario's expectations against the history of one run."""

from typing import Any

import msgspec
from attrs import evolve, frozen

from ..actors.definition.expectations import Expectation
from ..actors.definition.scenario import Scenario
from ..actors.operations.result_patterns import matches, relevant
from ..actors.operations.why import WhyRequest, why
from ..actors.rules import history
from ..actors.state.world_state import WorldState
from ..actors.values.convert import fields_as_input
from ..actors.values.errors import EvenfallError, NotFoundError
from ..actors.values.prose import as_text
from .loading.key_paths import follow
from .loading.load import ScenarioSource


@frozen
class ExpectationOutcome:
    """`held` is what happened in this run. `passed` is the same, or None for one with a `rate`.

    If it did not hold, `tick` is the first at which it went wrong, `wanted` and `got` say how, and
    `why` explains the belief concerned, if there is one. `place` is its file and line.
    """

    name: str
    passed: bool | None
    held: bool
    place: str
    tick: int | None = None
    wanted: str | None = None
    got: str | None = None
    why: str | None = None


def title_of(scenario: Scenario, index: int) -> str:
    """An expectation's name, or failing that its read and its `when`. Any draw gives the same."""
    expectation, origin, given = scenario.expect[index], scenario.origin, []
    for key, value in fields_as_input(expectation.request).items():
        if scenario.roles and isinstance(origin, ScenarioSource):
            path = "expect", index, expectation.operation.name, key
            found, written, _ = follow(origin.data, path)
            value = written if len(found) == len(path) and "$" in str(written) else value
        given.append(str(value))
    when = f"at tick {it}" if isinstance(it := expectation.when, int) else it
    return expectation.name or f"{' '.join((expectation.operation.name, *given))} ({when})"


def _ticks(expectation: Expectation, last: int) -> range:
    if isinstance(expectation.when, int):
        first = final = expectation.when
    else:
        first, final = (
            (last, last) if expectation.when == "end" else expectation.during or (0, last)
        )
    return range(first, min(final, last) + 1)


def _look(world: WorldState, expectation: Expectation) -> tuple[bool, Any]:
    """What the story has yet to declare matches nothing."""
    try:
        got = msgspec.to_builtins(expectation.operation.answer(world, expectation.request))
    except NotFoundError as error:
        return False, f"an error: {error}"
    return matches(expectation.is_, got), got


def _why(world: WorldState, request: Any) -> str | None:
    holder = getattr(request, "holder", None)
    claims = [request.claim] if hasattr(request, "claim") else getattr(request, "claims", ())
    try:
        texts = [why(world, WhyRequest(holder, claim)).text for claim in claims[:3] if holder]
    except EvenfallError:
        return None
    return " ".join(texts) or None


def _judge(present: WorldState, scenario: Scenario, index: int) -> ExpectationOutcome:
    expectation, place = scenario.expect[index], scenario.origin.place("expect", index)
    last, when, unit = present.clock.tick, expectation.when, present.stage.settings.timescale
    ticks, judged = _ticks(expectation, last), expectation.rate is None
    since = history.whole_since(present)
    ticks = range(max(ticks.start, since), ticks.stop)
    held = ExpectationOutcome(title_of(scenario, index), True if judged else None, True, place)
    failed = evolve(held, passed=False if judged else None, held=False)
    wanted = as_text(expectation.is_)
    if when in ("always", "never", "ever"):
        first, final = (ticks[0], ticks[-1]) if ticks else expectation.during or (0, last)
        wanted = f"{when} {wanted}, from {unit} {first} to {final}"
    if not ticks:
        lack = f"the run ended at {last}" + f", and was compacted up to {since}" * bool(since)
        return evolve(failed, wanted=wanted, got=f"no {unit} to look at: {lack}")
    for tick in ticks:
        world = present.at(tick)
        matched, got = _look(world, expectation)
        if when == "ever" and matched:
            return held
        if when != "ever" and matched == (when == "never"):
            break
    else:
        if when != "ever":
            return held
    return evolve(
        failed,
        tick=tick,
        wanted=wanted,
        got=got if isinstance(got, str) else as_text(relevant(expectation.is_, got)),
        why=_why(world, expectation.request),
    )


def judge(present: WorldState, scenario: Scenario) -> list[ExpectationOutcome]:
    return [_judge(present, scenario, index) for index in range(len(scenario.expect))]
