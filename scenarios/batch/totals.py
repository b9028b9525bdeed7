"""Adding up runs as they finish. The sum is the same in whatever order they come."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from attrs import evolve

from ...actors.operations.clock import SetPhaseRequest
from ...actors.operations.table import Reads
from ...actors.reasoning.patterns import VARIABLE
from ..expectations import ExpectationOutcome, title_of
from .contrasts import COMPARED, Comparison
from .plan import Plan
from .results import (
    Contrast,
    Coverage,
    Example,
    ExpectationResult,
    FailedTurns,
    Reach,
    ScenarioResult,
    SeedError,
    SeedResult,
    SkippedBeat,
    Unfired,
    UnlearnedFact,
)
from .seed_record import Erred, Played
from .stoppers import Named, Stopper
from .sweeps import as_data

K = TypeVar("K")
V = TypeVar("V")


@lru_cache(maxsize=4096, typed=True)
def _shared(value: Any) -> Any:
    """Most runs are alike, so a row costs little more than its digest."""
    return value


def _keep_lowest(kept: dict[K, tuple[int, V]], key: K, seed: int, value: V) -> None:
    if key not in kept or seed < kept[key][0]:
        kept[key] = seed, value


class _Reaches:
    def __init__(self, declared: Iterable[str]) -> None:
        self._declared = dict.fromkeys(declared)
        self._first: dict[str, Counter[int]] = defaultdict(Counter)
        self._times = Counter[str]()

    def add(self, times: Sequence[tuple[str, int]], possible: Iterable[str] = ()) -> dict[str, int]:
        """Gives the first tick of each."""
        first = dict(reversed(times))
        for name, tick in first.items():
            self._first[name][tick] += 1
        self._times.update(dict.fromkeys(possible, 0))
        self._times.update(name for name, _ in times)
        return first

    def result(self) -> list[Reach]:
        return [
            Reach(name, dict(sorted(self._first[name].items())), self._times[name])
            for name in self._declared | dict.fromkeys(sorted(self._times))
        ]


class Totals:
    def __init__(self, launch: Plan) -> None:
        self.launch, scenario = launch, launch.scenario
        steps = [*scenario.script, *(step for it in scenario.triggers for step in it.then)]
        steps += [step for it in scenario.actions for step in (*it.do, *it.otherwise)]
        phases = (it.request.phase for it in steps if isinstance(it.request, SetPhaseRequest))
        self._phases = _Reaches(
            [
                scenario.phase,
                *(it.target_phase for it in scenario.triggers if it.target_phase),
                *(it for it in phases if not (scenario.actions and VARIABLE.search(it))),
            ]
        )
        self._triggers = _Reaches(it.id for it in scenario.triggers)
        self._arcs = _Reaches(it.id for it in scenario.arcs)
        self._comparison = Comparison()
        self._used: set[Named] = set()
        self._stoppers: dict[Named, dict[int, Stopper]] = defaultdict(dict)
        self._seeds: list[SeedResult] = []
        self._errors: list[tuple[int, str]] = []
        self._examples: dict[tuple[int, bool], tuple[int, ExpectationOutcome]] = {}
        self._skips = Counter[int]()
        self._reasons: dict[int, tuple[int, str]] = {}
        self._facts: dict[str, tuple[int, str | None]] = {}
        self._first_holders: dict[str, set[str]] = defaultdict(set)
        self._learned: set[str] = set()
        self._failed_turns: list[tuple[int, int, str]] = []
        self._seconds = 0.0

    def add(self, run: Played | Erred) -> None:
        self._seconds += run.seconds
        if isinstance(run, Erred):
            self._seeds.append(SeedResult(run.seed))
            self._errors.append((run.seed, _shared(run.message)))
            return
        self._phases.add(run.phases)
        self._comparison.add(run.seed - self.launch.seeds[0], run.milestones)
        fired = _shared(tuple(sorted(self._triggers.add(run.fired, run.triggers).items())))
        held = _shared(tuple(it.held for it in run.outcomes))
        self._seeds.append(
            SeedResult(
                seed=run.seed,
                digest=run.digest,
                phase=_shared(run.phases[-1][0]),
                held=held,
                fired=fired,
                casting=_shared(run.casting),
                arcs=_shared(tuple(sorted(self._arcs.add(run.arcs).items()))),
                excluded=tuple(at for at, it in enumerate(run.outcomes) if not it.applies),
            )
        )
        for index, outcome in enumerate(run.outcomes):
            if outcome.applies:
                _keep_lowest(self._examples, (index, outcome.held), run.seed, outcome)
        for index, reason in run.skipped.items():
            self._skips[index] += 1
            _keep_lowest(self._reasons, index, run.seed, reason)
        for claim, name in run.facts.items():
            _keep_lowest(self._facts, claim, run.seed, name)
        for claim, holders in run.first_holders.items():
            self._first_holders[claim].update(holders)
        self._learned |= run.learned
        self._used |= run.used
        for key, stopper in run.stoppers.items():
            self._stoppers[key][run.seed] = stopper
        if run.failed_turns:
            self._failed_turns.append((run.seed, run.failed_turns, _shared(run.turn_error)))

    def _turns(self) -> FailedTurns | None:
        if not self._failed_turns:
            return None
        seed, _, message = min(self._failed_turns)
        return FailedTurns(
            count=sum(count for _, count, _ in self._failed_turns),
            runs=len(self._failed_turns),
            seed=seed,
            message=message,
            replay=self.launch.replay(seed),
        )

    def _contrasts(self, index: int, counted: list[int], failing: list[int]) -> list[Contrast]:
        """An arc or a role that the expectation itself reads would only say it again."""
        scenario, first = self.launch.scenario, self.launch.seeds[0]
        own: set[tuple[str, str]] = set()
        for _, check in scenario.expect[index].within():
            own.update(("casting", role) for role in check.casting or ())
            if check.operation is Reads.arcs:
                own.update(
                    ("arc", it.id) for it in scenario.arcs if check.request.id in (None, it.id)
                )
        runs, failed = (
            sum(1 << seed - first for seed in seeds if seed - first < COMPARED)
            for seeds in (counted, failing)
        )
        return self._comparison.contrasts(runs, failed, lambda it: (it.kind, it.name) not in own)

    def _expectation(self, index: int, ended: Sequence[SeedResult]) -> ExpectationResult:
        scenario = self.launch.scenario
        expectation, place = scenario.expect[index], scenario.origin.place("expect", index)
        bounds = (expectation.rate.min, expectation.rate.max) if expectation.rate else None
        counted = [it for it in ended if index not in it.excluded]
        failing = [it.seed for it in counted if not it.held[index]]
        result = ExpectationResult(
            name=title_of(scenario, index),
            place=place,
            bounds=bounds,
            runs=len(counted),
            excluded=len(ended) - len(counted),
            failing_seeds=failing,
            contrasts=self._contrasts(index, [it.seed for it in counted], failing),
        )
        if result.passed or result.rate is None:
            return result
        seed, it = self._examples[index, bool(bounds and result.rate > bounds[1])]
        example = Example(
            seed=seed,
            replay=self.launch.replay(seed),
            tick=it.tick,
            wanted=it.wanted,
            got=it.got,
            why=it.why,
        )
        return evolve(result, example=example)

    def _unfired(self) -> Iterator[Unfired]:
        scenario = self.launch.scenario
        for kind in ("rule", "goal", "action"):
            for index, it in enumerate(getattr(scenario, f"{kind}s")):
                if (kind, it.id) in self._used:
                    continue
                place = scenario.origin.place(f"{kind}s", index)
                bare = Unfired(
                    kind=kind, id=it.id, place=place, reason="nobody was seen to have it"
                )
                if found := sorted(self._stoppers[kind, it.id].items()):
                    seed, (_, who, clause, reason) = max(found, key=lambda each: each[1].progress)
                    bare = evolve(bare, reason=reason, clause=clause, character=who, seed=seed)
                yield bare

    def _coverage(self, runs: int) -> Coverage:
        scenario, skipped = self.launch.scenario, []
        for index, count in sorted(self._skips.items()):
            beat, place = scenario.script[index], scenario.origin.place("script", index)
            seed, reason = self._reasons[index]
            skipped.append(
                SkippedBeat(
                    place=place,
                    tick=beat.at,
                    operation=beat.operation.name,
                    runs=count,
                    seed=seed,
                    reason=reason,
                )
            )
        unlearned = [
            UnlearnedFact(name, claim, sorted(self._first_holders[claim]))
            for claim, (_, name) in sorted(self._facts.items())
            if claim not in self._learned
        ]
        return Coverage(
            runs=runs,
            triggers=self._triggers.result(),
            phases=self._phases.result(),
            skipped_beats=skipped,
            unlearned_facts=unlearned,
            arcs=self._arcs.result(),
            unfired=list(self._unfired()) if runs else [],
        )

    def result(self) -> ScenarioResult:
        launch, scenario = self.launch, self.launch.scenario
        seeds = sorted(self._seeds, key=lambda it: it.seed)
        ended = [it for it in seeds if it.digest is not None]
        return ScenarioResult(
            name=scenario.name,
            source=launch.source,
            settings=launch.settings,
            timescale=scenario.timescale,
            ticks=scenario.ticks,
            planned=len(launch.seeds),
            seeds=seeds,
            expectations=[self._expectation(index, ended) for index in range(len(scenario.expect))],
            errors=[
                SeedError(seed, message, launch.replay(seed))
                for seed, message in sorted(self._errors)
            ],
            coverage=self._coverage(len(ended)),
            failed_turns=self._turns(),
            seconds=self._seconds,
            every_setting={key: as_data(it) for key, it in launch.every_setting.items()},
            has_hooks=launch.has_hooks,
        )
