"""200 seeds of harbour-watch with one worker, beside 1.0. Starting the worker counts."""

from functools import partial

import trio
from aims import at_most
from bench import side_by_side
from release import release

import evenfall

SEEDS = 200


def play():
    (result,) = evenfall.run_batch("harbour-watch", seeds=SEEDS, jobs=1).scenarios
    assert result.runs == SEEDS and not result.errors


def measure():
    with release() as old:
        old(lambda: evenfall.run_batch.__name__)  # Imported before the timing.
        times = trio.run(
            partial(
                side_by_side, 2, ours=lambda: trio.to_thread.run_sync(play), old=lambda: old(play)
            )
        )
    return [(f"{SEEDS} seeds of harbour-watch, --jobs 1 / 1.0", *times.values(), "s", at_most(0.5))]
