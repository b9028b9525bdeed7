"""`evenfall test`."""

import itertools
from pathlib import Path

from ...actors.values.errors import InvalidError, no_such
from ..batch.plan import Options, Plan, Unloaded, planned
from ..batch.run_batch import played
from ..batch.sweeps import read_sweeps
from ..loading.settings import read_pairs
from ..shared.safe_write import check_target, replacing
from ..shared.spreadsheet import ENCODING, write_csv
from ..terminal.output import print_json, remark, running_hooks
from ..terminal.progress import progress
from .dispatch import INTERRUPTED
from .options import SetOption, expanded


def _with_arc(plans: list[Plan | Unloaded], arc: str) -> list[Plan | Unloaded]:
    """Those that have it, or did not load. A misspelt arc is refused before any seed is played."""
    arcs = {it: [each.id for each in it.scenario.arcs] for it in plans if isinstance(it, Plan)}
    known = dict.fromkeys(itertools.chain(*arcs.values()))
    if arcs and arc not in known:
        raise no_such("arc", arc, known, "Declare it under `arcs`.")
    return [it for it in plans if isinstance(it, Unloaded) or arc in arcs[it]]


def test(
    path: list[str],
    /,
    *,
    seeds: int | None = None,
    seed: int | None = None,
    sweep: list[str] | None = None,
    settings: SetOption = None,
    jobs: int | None = None,
    timeout: float | None = None,
    dask: str | None = None,
    find: str | None = None,
    csv: Path | None = None,
    junit: Path | None = None,
    report: Path | None = None,
    json: bool = False,
) -> int:
    """Play scenarios over many seeds, and judge their expectations.

    The exit status is 0 if all passed, 1 if an expectation failed, and 2 after any error.

    Parameters
    ----------
    path
        Scenario files, folders of them, or bundled stories.
    seeds
        How many seeds to play. By default, the scenario's `seeds`.
    seed
        The first seed. By default, the scenario's `seed`.
    sweep
        KEY=A,B plays every seed under each value. Several make a grid.
    settings
        KEY=VALUE replaces a value in the scenario, as in `forgetting.half_life=4`.
    jobs
        How many seeds to play at once. By default, one for each core.
    timeout
        Seconds after which a run is stopped, and counts as an error.
    dask
        The address of a Dask scheduler, whose workers play the seeds.
    find
        List the seeds in which this arc happens, in place of the verdicts.
    csv
        Write a row for each run to this file, with its casting, arcs and expectations.
    junit
        Write the results to this file as JUnit XML.
    report
        Draw the results in this HTML file.
    json
        Print the results as JSON.
    """
    from ..batch.json_and_junit import as_json, as_junit
    from ..batch.terminal_summary import show, show_found

    flags: dict[Path, str] = {}
    for flag, target in {"--junit": junit, "--report": report, "--csv": csv}.items():
        if target:
            check_target(target)
            if (first := flags.setdefault(target.resolve(), flag)) != flag:
                raise InvalidError(f"{first} and {flag} name the same file.")
    options = Options(
        seeds=seeds,
        seed=seed,
        settings=read_pairs(settings or ()),
        sweep=read_sweeps(sweep or ()),
        timeout=timeout,
    )
    with running_hooks():
        plans = planned(expanded(path), options, remark)
    if find is not None:
        plans = _with_arc(plans, find)
    for fault in dict.fromkeys(str(it.error) for it in plans if isinstance(it, Unloaded)):
        remark(fault)
    runs, ended = sum(len(it.seeds) for it in plans if isinstance(it, Plan)), itertools.count(1)
    with progress("runs", runs) as show_count:
        batch = played(plans, jobs, dask, lambda: show_count(next(ended)))

    # A reader that stops early, such as `head`, costs no file; and a full disk, no results.
    try:
        if junit:
            with replacing(junit) as file:
                file.write(as_junit(batch))
        if csv:
            rows = batch.rows()
            columns = dict.fromkeys(key for row in rows for key in row) or ["scenario", "seed"]
            with replacing(csv, ENCODING) as file:
                write_csv(columns, (map(row.get, columns) for row in rows), file)
        if report:
            from ..reports.batch_page import write_batch_report

            write_batch_report(batch, report)
    finally:
        if json:
            print_json(as_json(batch, find))
        elif find is not None:
            show_found(batch, find)
        elif any(it.planned for it in batch.scenarios):
            show(batch)
    if batch.interrupted:
        return INTERRUPTED
    if any(it.errors for it in batch.scenarios):
        return 2
    return 0 if batch.passed or find is not None else 1
