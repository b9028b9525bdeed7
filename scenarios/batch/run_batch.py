"""Playing a batch."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from ...actors.definition.scenario import Scenario
from ...actors.state.hooks import Hooks
from ...actors.values.fields import Several
from ..loading.load import ScenarioLike
from . import pools
from .plan import Options, Plan, Unloaded, optional, planned
from .results import BatchResults, ScenarioResult, SeedError
from .totals import Totals

_POLL_S = 0.1
"""On Windows, Ctrl-C does not break into a wait."""


def _tasks(all_totals: Sequence[Totals], pool: pools.Pool) -> Iterator[tuple[Totals, range]]:
    """Tasks shrink as the end nears, so that no slot is left with a long one."""
    left = sum(len(it.launch.seeds) for it in all_totals)
    for totals in all_totals:
        seeds = totals.launch.seeds
        while seeds:
            size = min(len(seeds), pool.most_seeds, left // (8 * pool.slots()) + 1)
            yield totals, seeds[:size]
            seeds, left = seeds[size:], left - size


def _gather(
    all_totals: Sequence[Totals],
    pool: pools.Pool,
    stop: threading.Event,
    on_run: Callable[[], object],
) -> None:
    """Only a few tasks are out at once, however many seeds there are."""
    tasks, out = _tasks(all_totals, pool), dict[Future[pools.Outcomes], Totals]()
    while not stop.is_set():
        for totals, seeds in islice(tasks, max(0, 3 * pool.slots() - len(out))):
            out[pool.submit(totals.launch.job, seeds)] = totals
        if not out:
            return
        for done in wait(out, _POLL_S, FIRST_COMPLETED).done:
            totals = out.pop(done)
            for run in done.result():
                totals.add(run)
                on_run()


def _play(all_totals: Sequence[Totals], pool: pools.Pool, on_run: Callable[[], object]) -> None:
    """The sums are made in another thread, where Ctrl-C cannot leave one half done."""
    stop = threading.Event()
    with ThreadPoolExecutor(1, "evenfall-tally") as thread:
        try:
            gathering = thread.submit(_gather, all_totals, pool, stop, on_run)
            while not wait([gathering], _POLL_S).done:
                pass
        finally:
            stop.set()
    gathering.result()


def _unloaded(it: Unloaded) -> ScenarioResult:
    errors = [SeedError(None, str(it.error))]
    return ScenarioResult(it.source or "scenario", it.source, it.settings, errors=errors)


def played(
    plans: Sequence[Plan | Unloaded],
    jobs: int | None = None,
    dask: str | None = None,
    on_run: Callable[[], object] = lambda: None,
) -> BatchResults:
    """After Ctrl-C, what is known so far."""
    jobs, dask = optional("jobs", jobs, Several), optional("dask", dask, str)
    parts = [Totals(it) if isinstance(it, Plan) else it for it in plans]
    interrupted = False
    try:
        if all_totals := [it for it in parts if isinstance(it, Totals)]:
            with pools.local(jobs) if dask is None else pools.cluster(dask) as pool:
                _play(all_totals, pool, on_run)
    except KeyboardInterrupt:
        interrupted = True
    results = [it.result() if isinstance(it, Totals) else _unloaded(it) for it in parts]
    return BatchResults(results, interrupted)


def run_batch(
    scenarios: ScenarioLike | Iterable[ScenarioLike],
    *,
    seeds: int | None = None,
    seed: int | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    hooks: Hooks | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    dask: str | None = None,
) -> BatchResults:
    """Play a scenario, a folder or a list of them over many seeds, as `evenfall test` does.

    `seeds` is how many and `seed` the first, by default the scenario's own. `sweep` gives the
    values to try for each dotted key. `timeout` is in seconds for each run, and `dask` is a
    scheduler's address. Hooks run in other processes, and start afresh for each seed.

    A scenario that does not load is an error in the results, or is raised if none does.
    """
    is_one = isinstance(scenarios, str | os.PathLike | Mapping | Scenario)
    given: Any = [scenarios] if is_one or not isinstance(scenarios, Iterable) else scenarios
    options = Options(
        seeds=seeds,
        seed=seed,
        settings=settings or {},
        sweep=sweep or {},
        hooks=hooks,
        timeout=timeout,
    )
    plans = planned(given, options)
    if isinstance(plans[0], Unloaded) and not any(isinstance(it, Plan) for it in plans):
        raise plans[0].error
    results = played(plans, jobs, dask)
    if results.interrupted:
        raise KeyboardInterrupt
    return results
