"""Reading and checking a scenario, and naming all of its faults at once."""

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from ...actors.definition.casting import can_fill, drawn
from ...actors.definition.scenario import Origin, Scenario, as_cast
from ...actors.operations.references import CONDITION_HOOK
from ...actors.state.hooks import Hooks, checked_hooks, hook_names
from ...actors.state.stage import Stage
from ...actors.tick.dry_run import dry_run
from ...actors.values import limits
from ...actors.values.errors import (
    EvenfallError,
    InvalidError,
    NotFoundError,
    Problem,
    ProblemsError,
    TooLargeError,
    did_you_mean,
    placed,
    problem_of,
    quoted,
    summed_up,
)
from ...actors.values.fields import fold
from ...actors.values.times import zone_of
from .all_errors import checked
from .hooks_file import load_hooks
from .joining import LIBRARY, Joiner, bundled_names
from .key_paths import follow
from .roles import casting_in, with_roles
from .settings import with_settings

ScenarioLike = str | os.PathLike[str] | Mapping[str, Any] | Scenario
SUFFIXES = (".yaml", ".yml", ".json")


@frozen(eq=False)
class ScenarioSource(Origin):
    """A scenario's data as it was given, and its file if it has one."""

    data: Any
    file: Path | None = None
    name: str = ""

    def place(self, *path: str | int) -> str:
        line = follow(self.data, path)[2]
        if isinstance(line, str):
            return line
        return f"{self.name}:{line}" if self.file and line else self.name

    def recast(self, scenario: Scenario, roles: Mapping[str, str]) -> Scenario:
        return _recast(self, tuple(roles.items()), tuple(hook_names(scenario.code, "condition")))

    def beside(self, name: str) -> Path:
        """A file that the scenario names, with either kind of slash."""
        return (self.file.parent if self.file else Path()) / name.replace("\\", "/")

    def worded(self, problem: Problem) -> tuple[int, str]:
        """A problem's line, for sorting, and its message."""
        path, line = problem.path, follow(self.data, problem.path)[2]
        if self.file and len(path) > 2 and fold(str(path[0])) == "script":
            found, tick, _ = follow(self.data, (*path[:2], "at"))
            if len(found) == 3 and str(tick).isdigit():
                path = (path[0], f"tick {tick}", *path[2:])
        sentence = problem._replace(path=path).sentence(indices=not self.file)
        return line if isinstance(line, int) else 0, placed(self.place(*problem.path), sentence)


def scenario_file(given: str | os.PathLike[str]) -> Path:
    """A file of that name comes before a bundled story."""
    path, names = Path(given), bundled_names()
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
        return path
    if str(given) in names:
        return LIBRARY / f"{given}.yaml"
    if os.path.isdir(path):  # noqa: PTH112
        raise NotFoundError(f"{path} is a folder. Name the scenario file in it.")
    beside = path.parent.glob("*.*") if os.path.isdir(path.parent) else ()  # noqa: PTH112
    near = [str(other) for other in beside if other.suffix in SUFFIXES]
    repair = did_you_mean(str(given), [*names, *near], f"The bundled ones are {', '.join(names)}.")
    raise NotFoundError(f"there is no scenario {quoted(str(given))}.{repair}")


def _read(given: str | os.PathLike[str]) -> tuple[ScenarioSource, list[tuple[int, str]]]:
    path = scenario_file(given)
    joiner = Joiner(name := path.name if path.parent == LIBRARY else str(path))
    data = joiner.joined(joiner.read(path, name), path.parent, (path.resolve(),))
    return ScenarioSource(data, path.absolute(), name), joiner.slips


def _bounded(data: Any) -> Any:
    """Python's data can share its parts, as a file's aliases do, and can contain itself."""
    level, count = [data], 0
    for _ in range(limits.NESTING + 1):
        parts = [it.values() if isinstance(it, Mapping) else it for it in level]
        count += sum(map(len, parts))
        limits.at_most(limits.FILE_VALUES, count, "values in a scenario")
        inner = (it for it in chain.from_iterable(parts) if type(it) not in (str, float, int))
        if not (level := [it for it in inner if isinstance(it, dict | list | tuple | Mapping)]):
            return data
    raise TooLargeError(f"the scenario {limits.is_too_deep()}")


def load_scenario(
    scenario: ScenarioLike,
    *,
    hooks: Hooks | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Scenario:
    """Read and check a path, a bundled story's name or a mapping.

    `hooks` replaces the scenario's own. `settings` replaces values, by dotted path:
    `{"forgetting.half_life": 4}`. An error names every fault, each with its file and line.
    """
    slips: list[tuple[int, str]] = []
    hooks = checked_hooks(hooks)
    settings = {} if settings is None else settings
    if not (isinstance(settings, Mapping) and all(isinstance(key, str) for key in settings)):
        raise InvalidError('settings takes values by dotted path: {"forgetting.half_life": 4}.')
    if isinstance(scenario, Scenario):
        if not isinstance(scenario.origin, ScenarioSource):
            raise InvalidError("a Scenario comes from load_scenario. Pass its keys as a mapping.")
        if hooks is None and not settings:
            return scenario
        source = scenario.origin
        hooks = hooks or (None if "hooks" in settings else scenario.code)
    elif isinstance(scenario, Mapping):
        paths = {key: os.fspath(it) for key, it in scenario.items() if isinstance(it, os.PathLike)}
        joiner = Joiner("")
        source = ScenarioSource(joiner.joined(_bounded({**scenario, **paths}), Path(), ()))
        slips = joiner.slips
    elif isinstance(scenario, str | os.PathLike):
        source, slips = _read(scenario)
    else:
        raise InvalidError("a scenario is a path, a bundled name, a mapping or a Scenario.")
    source = evolve(source, data=with_settings(source.data, _bounded(settings)))

    try:
        casting = casting_in(source.data)
    except ProblemsError as found:
        raise _faults(source, list(found.problems), slips) from None
    loaded = _cast(source, hooks, drawn(casting, 0, {}), slips)
    for role, values in casting.items():
        for value in values:
            if can_fill({**casting, role: [value]}):
                source.recast(loaded, drawn(casting, 0, {role: value}))
    return as_cast(loaded, Stage()) if casting else loaded


@lru_cache(maxsize=64)
def _recast(
    source: ScenarioSource, roles: tuple[tuple[str, str], ...], conditions: tuple[str, ...]
) -> Scenario:
    """A batch has the same draws again and again. Of hooks, a reading needs only the names."""
    hooks = Hooks()
    for name in conditions:
        hooks.condition(name)(bool)
    return _cast(source, hooks, dict(roles))


def _cast(
    source: ScenarioSource,
    hooks: Hooks | None,
    roles: Mapping[str, str],
    slips: Sequence[tuple[int, str]] = (),
) -> Scenario:
    loaded, problems = checked(with_roles(source.data, roles), partial(_dry_run, source, hooks))
    if loaded and not slips:
        return evolve(loaded, roles=roles) if roles else loaded
    raise _faults(source, problems, slips)


def _faults(
    source: ScenarioSource, problems: list[Problem], slips: Sequence[tuple[int, str]]
) -> EvenfallError:
    lines = dict.fromkeys([*slips, *map(source.worded, problems)])
    in_order = [text for _, text in sorted(lines, key=lambda line: line[0])]
    return summed_up(problems + [Problem((), text) for _, text in slips], in_order)


def _dry_run(
    source: ScenarioSource, hooks: Hooks | None, scenario: Scenario
) -> tuple[Scenario, list[Problem]]:
    faults = []
    if hooks is None and scenario.hooks is not None:
        try:
            hooks = load_hooks(source.beside(scenario.hooks))
        except EvenfallError as error:
            faults.append(problem_of(error, "hooks"))
    scenario, problems = dry_run(
        evolve(
            scenario,
            code=hooks or Hooks(),
            origin=source,
            zone_ms=zone_of(follow(source.data, ("start",))[1]),
        )
    )
    own = [it for it in problems if not (faults and it.missing_kind == CONDITION_HOOK)]
    return scenario, faults + own
