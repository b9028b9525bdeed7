"""What a batch finds. Only the time that it took depends on how its seeds were shared out."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from ...actors.values.errors import no_such
from .replay import replay_of

_Z_95 = 1.959963984540054


def wilson(count: int, runs: int) -> tuple[float, float]:
    """The 95% score interval of a share. Unlike the normal one, it is sound near 0 and 1."""
    if not runs:
        return 0.0, 1.0
    middle, whole = count + _Z_95**2 / 2, runs + _Z_95**2
    spread = _Z_95 * math.sqrt(count * (runs - count) / runs + _Z_95**2 / 4)
    low = 0.0 if count == 0 else (middle - spread) / whole
    return low, 1.0 if count == runs else (middle + spread) / whole


def distinct(names: Iterable[str]) -> list[str]:
    """The same names, with a number after each that has come before."""
    taken: dict[str, None] = {}
    for name in names:
        forms = (f"{name} ({number})" if number > 1 else name for number in itertools.count(1))
        taken[next(form for form in forms if form not in taken)] = None
    return list(taken)


@frozen
class Example:
    """The lowest seed that shows why an expectation failed, and the command that plays it again.

    The rest is as in `ExpectationOutcome`, and is None where the fault is holding too often.
    """

    seed: int
    replay: str
    tick: int | None = None
    wanted: str | None = None
    got: str | None = None
    why: str | None = None


@frozen
class Contrast:
    """An expectation `failed` in so many of the `runs` in which `text` was so by `tick`, and in
    `other_failed` of the `other_runs`.

    `kind` is `casting`, which has no `tick`, or `lie`, `action`, `conclusion` or `arc`.
    """

    kind: str
    text: str
    tick: int | None
    runs: int
    failed: int
    other_runs: int
    other_failed: int


@frozen
class ExpectationResult:
    """One expectation, over the `runs` that reached their end, less the `excluded`, in which its
    `if` was false.

    `bounds` is the least and the greatest rate wanted, or None if it must hold for every seed.
    `failing_seeds` are those for which it did not hold. There is an `example` if it failed.
    `contrasts` are what sets those seeds apart, if anything clearly does.
    """

    name: str
    place: str
    bounds: tuple[float, float] | None
    runs: int
    failing_seeds: Sequence[int] = field(repr=False)
    example: Example | None = None
    excluded: int = 0
    contrasts: Sequence[Contrast] = ()

    @property
    def held(self) -> int:
        """In how many runs it held."""
        return self.runs - len(self.failing_seeds)

    @property
    def rate(self) -> float | None:
        """The share of runs in which it held; None if no run counted."""
        return self.held / self.runs if self.runs else None

    @property
    def interval(self) -> tuple[float, float]:
        """Where the rate over all possible seeds lies, with 95% confidence."""
        return wilson(self.held, self.runs)

    @property
    def passed(self) -> bool:
        """Judged by the rate that was seen, whether or not that is `conclusive`.

        One whose `if` was false in every run has nothing against it.
        """
        low, high = self.bounds or (1, 1)
        return bool(self.excluded) if self.rate is None else low <= self.rate <= high

    @property
    def conclusive(self) -> bool:
        """False if there are too few seeds to tell: the interval lies on both sides of a bound."""
        low, high = self.interval
        return bool(self.runs) and not any(low < bound < high for bound in self.bounds or ())


@frozen
class SeedError:
    """A seed that did not reach its end. Both `seed` and `replay` are None if no seed could
    start, because the scenario does not load."""

    seed: int | None
    message: str
    replay: str | None = None


@frozen
class FailedTurns:
    """The `count` of turns that were lost to `on_turn_error: skip`, in so many `runs`.

    `message` is the first error under the lowest such `seed`, which `replay` plays again.
    """

    count: int
    runs: int
    seed: int
    message: str
    replay: str


@frozen
class Reach:
    """How often and when a trigger fired, a phase was reached or an arc was completed.

    `first_ticks` gives, in order of tick, the number of runs in which it first happened then.
    `times` counts every time, in every run.
    """

    name: str
    first_ticks: Mapping[int, int]
    times: int

    @property
    def runs(self) -> int:
        """In how many runs it happened at all."""
        return sum(self.first_ticks.values())

    @property
    def earliest(self) -> int | None:
        return min(self.first_ticks, default=None)

    @property
    def latest(self) -> int | None:
        return max(self.first_ticks, default=None)

    @property
    def median(self) -> int | None:
        """The tick by which it had happened in half of the runs in which it did."""
        left = self.runs / 2
        for tick, runs in self.first_ticks.items():
            if (left := left - runs) <= 0:
                return tick
        return None


@frozen
class SkippedBeat:
    """A beat that the story had overtaken in some `runs`; `reason` is from the lowest `seed`."""

    place: str
    tick: int
    operation: str
    runs: int
    seed: int
    reason: str


@frozen
class UnlearnedFact:
    """A fact that no character came to hold in any run, but for those `known_by` at tick 0."""

    id: str | None
    claim: str
    known_by: Sequence[str]


@frozen
class Unfired:
    """A `rule`, `goal` or `action` that fired in no run, and the `reason` in words.

    `character` came nearest, under `seed`. `clause` is None if it was no clause that stopped it.
    """

    kind: str
    id: str
    place: str
    reason: str
    clause: str | None = None
    character: str | None = None
    seed: int | None = None


@frozen
class Coverage:
    """What the story did and never did, over the `runs` that reached their end.

    Triggers, phases and arcs that the file names are listed even if they never came about.
    """

    runs: int = 0
    triggers: Sequence[Reach] = ()
    phases: Sequence[Reach] = ()
    skipped_beats: Sequence[SkippedBeat] = ()
    unlearned_facts: Sequence[UnlearnedFact] = ()
    arcs: Sequence[Reach] = ()
    unfired: Sequence[Unfired] = ()


@frozen
class SeedResult:
    """One run. One that erred has only its `seed`.

    `held` follows the scenario's expectations, and `excluded` has the places in it of those whose
    `if` was false. `fired` and `arcs` give the first tick of each trigger and arc that came about.
    """

    seed: int
    digest: str | None = None
    phase: str | None = None
    held: Sequence[bool] = ()
    fired: Sequence[tuple[str, int]] = ()
    excluded: Sequence[int] = ()
    casting: Sequence[tuple[str, str]] = ()
    arcs: Sequence[tuple[str, int]] = ()


@frozen
class ScenarioResult:
    """One scenario under one combination of the swept `settings`.

    `source` is its path or bundled name, and is empty for a mapping. `seeds` is in order, and
    shorter than `planned` only if the batch was interrupted. `seconds` adds up its runs' times.
    """

    name: str
    source: str
    settings: Mapping[str, Any]
    timescale: str = "tick"
    ticks: int = 0
    planned: int = 0
    seeds: Sequence[SeedResult] = field(default=(), repr=False)
    expectations: Sequence[ExpectationResult] = ()
    errors: Sequence[SeedError] = ()
    coverage: Coverage = Coverage()
    failed_turns: FailedTurns | None = None
    seconds: float = field(default=0.0, eq=False, repr=False)
    _every_setting: Mapping[str, Any] = field(factory=dict, eq=False, repr=False)
    _has_hooks: bool = field(default=False, eq=False, repr=False)

    @property
    def runs(self) -> int:
        """How many seeds were played, with those that erred."""
        return len(self.seeds)

    @property
    def digests(self) -> list[str | None]:
        """Each seed's digest, or None if it erred."""
        return [it.digest for it in self.seeds]

    @property
    def passed(self) -> bool:
        whole = self.runs == self.planned and not self.errors
        return whole and all(it.passed for it in self.expectations)

    def replay(self, seed: int) -> str:
        """The command that plays a seed again, or the call if no command can."""
        return replay_of(self.source, seed, self._every_setting, self._has_hooks)

    def find(self, arc: str) -> dict[int, int]:
        """The seeds in which an arc happens, each with the tick at which it is first complete."""
        if arc not in (known := [it.name for it in self.coverage.arcs]):
            raise no_such("arc", arc, known, "Declare it under `arcs`.")
        return {run.seed: tick for run in self.seeds for name, tick in run.arcs if name == arc}

    def rows(self) -> list[dict[str, Any]]:
        """One for each run, as `BatchResults.rows` gives them."""
        errors = {it.seed: it.message for it in self.errors}
        roles = {f"casting: {role}": None for run in self.seeds for role, _ in run.casting}
        columns = [f"held: {name}" for name in distinct(it.name for it in self.expectations)]
        return [
            {
                "scenario": self.name,
                "source": self.source,
                **self.settings,
                "seed": run.seed,
                "digest": run.digest,
                "final_phase": run.phase,
                "error": errors.get(run.seed),
                **dict(itertools.zip_longest(columns, run.held)),
                **{columns[at]: None for at in run.excluded},
                **{f"fired: {it.name}": None for it in self.coverage.triggers},
                **{f"fired: {name}": tick for name, tick in run.fired},
                **roles,
                **{f"casting: {role}": value for role, value in run.casting},
                **{f"arc: {it.name}": None for it in self.coverage.arcs},
                **{f"arc: {name}": tick for name, tick in run.arcs},
            }
            for run in self.seeds
        ]


@frozen
class BatchResults:
    """Every scenario of a batch, in the order given, and each under every swept setting."""

    scenarios: Sequence[ScenarioResult]
    interrupted: bool = False

    @property
    def passed(self) -> bool:
        """Whether every seed reached its end and every expectation passed."""
        return not self.interrupted and all(it.passed for it in self.scenarios)

    def rows(self) -> list[dict[str, Any]]:
        """One for each run, ready for `pandas.DataFrame`.

        The keys are `scenario`, `source`, each swept key, `seed`, `digest`, `final_phase`, `error`,
        `held: <expectation>`, `casting: <role>`, and `fired: <trigger>` and `arc: <arc>` with the
        first tick of each.
        """
        return [row for scenario in self.scenarios for row in scenario.rows()]
