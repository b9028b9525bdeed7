"""From what was asked for to the scenarios, settings and seeds to play."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from typing import Any

from attrs import Factory, evolve, frozen

from ...actors.definition.scenario import Scenario
from ...actors.state.hooks import Hooks
from ...actors.values.convert import convert_field
from ...actors.values.errors import EvenfallError, InvalidError
from ...actors.values.fields import Positive, Several, Whole
from ..loading.discover import scenarios_at
from ..loading.load import ScenarioLike, ScenarioSource, load_scenario, scenario_file
from .jobs import Job, pickled, pickled_hooks
from .replay import replay_of
from .stoppers import SEARCHED
from .sweeps import as_data, grid

_LONGEST_S = 1e6
"""Any time-out up to this fits the watchdog's clock on every platform."""


@frozen(kw_only=True)
class Options:
    """What applies to every scenario of a batch."""

    seeds: int | None = None
    seed: int | None = None
    settings: Mapping[str, Any] = Factory(dict)
    sweep: Mapping[str, Iterable[Any]] = Factory(dict)
    hooks: Hooks | None = None
    timeout: float | None = None


@frozen(eq=False)
class Plan:
    """One scenario under one combination of the swept `settings`."""

    source: str
    settings: Mapping[str, Any]
    scenario: Scenario
    seeds: range
    job: Job
    every_setting: Mapping[str, Any]
    has_hooks: bool

    def replay(self, seed: int) -> str:
        return replay_of(self.source, seed, self.every_setting, self.has_hooks)


@frozen
class Unloaded:
    source: str
    settings: Mapping[str, Any]
    error: EvenfallError


def optional(name: str, value: Any, kind: Any) -> Any:
    return None if value is None else convert_field(name, value, kind)


def _scenarios(
    given: Iterable[ScenarioLike], remark: Callable[[str], object]
) -> list[ScenarioLike]:
    """With folders opened, and each file once."""
    found: dict[object, ScenarioLike] = {}
    for index, it in enumerate(given):
        if not isinstance(it, str | os.PathLike):
            found[index] = it
            continue
        for file in scenarios_at(it, remark):
            found.setdefault(scenario_file(file).resolve(), file)
    if not found:
        raise InvalidError("name a scenario, or a folder of them.")
    return list(found.values())


def _job(scenario: Scenario, is_from_file: bool, timeout_s: float | None) -> Job:
    source = scenario.origin
    if not isinstance(source, ScenarioSource):
        raise InvalidError("a Scenario must come from `load_scenario`.")
    if is_from_file and scenario.hooks is not None:
        file = source.beside(scenario.hooks).resolve()
        return Job(pickled(source), None, str(file), timeout_s)
    return Job(pickled(source), pickled_hooks(scenario.code), None, timeout_s)


def planned(
    given: Iterable[ScenarioLike],
    options: Options,
    remark: Callable[[str], object] = lambda text: None,
) -> list[Plan | Unloaded]:
    count = optional("seeds", options.seeds, Several)
    first = optional("seed", options.seed, Whole)
    timeout_s = optional("timeout", options.timeout, Positive)
    timeout_s = timeout_s and min(max(timeout_s, 1e-3), _LONGEST_S)
    if not (isinstance(options.sweep, Mapping) and isinstance(options.settings, Mapping)):
        raise InvalidError("sweep and settings are mappings, whose keys are dotted paths.")
    hooks, combinations = options.hooks, grid(options.sweep)

    def launch(it: ScenarioLike, swept: Mapping[str, Any]) -> Plan | Unloaded:
        source = os.fspath(it) if isinstance(it, str | os.PathLike) else ""
        shown = {key: as_data(value) for key, value in swept.items()}
        settings = {key: value for key, value in options.settings.items() if key not in swept}
        settings |= swept
        try:
            with redirect_stdout(sys.stderr):
                scenario = load_scenario(it, hooks=hooks, settings=settings)
            job = _job(scenario, hooks is None and not isinstance(it, Scenario), timeout_s)
        except EvenfallError as error:
            return Unloaded(source, shown, error)
        start = scenario.seed if first is None else first
        seeds = range(start, start + (count or scenario.seeds))
        convert_field("the last seed", seeds[-1], Whole)
        job = evolve(job, searched=seeds[:SEARCHED])
        return Plan(
            source=source,
            settings=shown,
            scenario=scenario,
            seeds=seeds,
            job=job,
            every_setting=settings,
            has_hooks=bool(hooks),
        )

    return [launch(it, swept) for it in _scenarios(given, remark) for swept in combinations]
