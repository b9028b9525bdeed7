"""200 seeds of chalice, whose characters choose by data, beside manor, whose choose by a hook."""

from functools import partial

import trio
from aims import at_most
from bench import side_by_side

import evenfall

SEEDS = 200


def play(story):
    (result,) = evenfall.run_batch(story, seeds=SEEDS, jobs=1).scenarios
    assert result.runs == SEEDS and not result.errors


def measure():
    works = {it: partial(trio.to_thread.run_sync, play, it) for it in ("chalice", "manor")}
    times = trio.run(partial(side_by_side, 2, **works))
    ticks = [1e3 * it / SEEDS / evenfall.load_scenario(name).ticks for name, it in times.items()]
    return [(f"{SEEDS} seeds of chalice / of manor, tick for tick", *ticks, "ms", at_most(3))]
