"""Runs of harbour-watch per second, with the time that it takes to start the workers."""

import time

from aims import at_least

import evenfall

SEEDS = 600


def runs_per_second(jobs):
    started = time.perf_counter()
    (result,) = evenfall.run_batch("harbour-watch", seeds=SEEDS, jobs=jobs).scenarios
    seconds = time.perf_counter() - started
    assert not result.errors
    return result.runs / seconds


def measure():
    one, two = runs_per_second(1), runs_per_second(2)
    return [
        (f"{SEEDS} seeds of harbour-watch, --jobs 2 / --jobs 1", two, one, "runs/s", at_least(1.7))
    ]
