"""The numbers behind a batch's charts."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..batch.results import Reach, ScenarioResult, wilson
from ..batch.sweeps import as_typed

_BARS = 48
_SERIES = 4
"""Lines in one chart: as many as there are shapes to tell them apart by."""


class Bar(NamedTuple):
    """The runs in which something first happened, from the tick `first` to `last`."""

    first: int
    last: int
    runs: int


def histogram(reach: Reach, ticks: int) -> list[Bar]:
    last = max(ticks, reach.latest or 0)
    width = -(-(last + 1) // _BARS)
    runs = [0] * (last // width + 1)
    for tick, count in reach.first_ticks.items():
        runs[tick // width] += count
    return [Bar(at * width, min(last, (at + 1) * width - 1), it) for at, it in enumerate(runs)]


class Point(NamedTuple):
    """`column` is the place of its setting along the chart. A phase has no `passed`."""

    column: int
    rate: float
    interval: tuple[float, float]
    passed: bool | None


class Chart(NamedTuple):
    """`series` has a line for each combination of the swept keys that are not along the axis."""

    title: str
    bounds: tuple[float, float] | None
    series: dict[str, list[Point]]


class Sweep(NamedTuple):
    """`joined` is whether the values are numbers in order, so that a line between them is fair."""

    key: str
    values: list[str]
    joined: bool
    charts: list[Chart]


_Measure = Callable[[ScenarioResult], tuple[int, int, bool | None]]
"""How often something was so, in how many runs, and whether that passes."""


def _measures(
    results: Sequence[ScenarioResult],
) -> Iterator[tuple[str, tuple[float, float] | None, _Measure]]:
    expected = dict.fromkeys(
        (index, it.name) for result in results for index, it in enumerate(result.expectations)
    )
    for index, name in expected:

        def held(
            result: ScenarioResult, index: int = index, name: str = name
        ) -> tuple[int, int, bool | None]:
            found = [it for it in result.expectations[index : index + 1] if it.name == name]
            return (found[0].held, found[0].runs, found[0].passed) if found else (0, 0, None)

        bounds = {it.bounds for result in results for it in result.expectations[index : index + 1]}
        yield name, (bounds.pop() or (1, 1)) if len(bounds) == 1 else None, held

    phases = [it for result in results for it in result.coverage.phases]
    for name in dict.fromkeys(it.name for it in phases if it.latest != 0):

        def reached(result: ScenarioResult, name: str = name) -> tuple[int, int, bool | None]:
            coverage = result.coverage
            return sum(it.runs for it in coverage.phases if it.name == name), coverage.runs, None

        yield f"The phase “{name}” is reached", None, reached


def sweep_of(results: Sequence[ScenarioResult]) -> Sweep | None:
    """One scenario under its settings. The key with the most values runs along the axis."""
    if not results[0].settings:
        return None
    taken = {
        key: {as_typed(it.settings[key]): it.settings[key] for it in results}
        for key in results[0].settings
    }
    key = max(taken, key=lambda each: len(taken[each]))
    values = list(taken[key])
    joined = all(type(value) in (int, float) for value in taken[key].values())
    if joined:
        values.sort(key=taken[key].__getitem__)
    charts = []
    for title, bounds, measure in _measures(results):
        series: dict[str, list[Point]] = {}
        for result in results:
            rest = [f"{k}={as_typed(value)}" for k, value in result.settings.items() if k != key]
            points = series.setdefault(", ".join(rest), [])
            count, runs, passed = measure(result)
            if runs:
                column = values.index(as_typed(result.settings[key]))
                points.append(Point(column, count / runs, wilson(count, runs), passed))
        lines = [(label, sorted(points)) for label, points in series.items()]
        for start in range(0, len(lines), _SERIES):
            charts.append(Chart(title, bounds, dict(lines[start : start + _SERIES])))
    return Sweep(key, values, joined, charts)
