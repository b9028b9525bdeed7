"""A 60 fps loop that works, reads and polls, while 1,000 characters x 100 holdings tick.

A frame's time runs from when it was due, so waiting for the GIL to begin it counts.
"""

import math
import statistics
import time
import timeit
from contextlib import nullcontext
from typing import NamedTuple

import trio
from aims import at_most
from bench import fade, scratch, town

import evenfall

SIZE, FPS, WORK_S = 1000, 60, 0.004
ROUNDS, FRAMES = 5, 120


class Outcome(NamedTuple):
    p99_ms: float
    longest_ms: float
    ticks_per_s: float


def _work(steps):
    total = 0
    for step in range(steps):
        total += step * step


def _frames(world, frame, steps):
    times, due = [], time.perf_counter()
    for number in range(FRAMES):
        time.sleep(max(0, due - time.perf_counter()))
        with frame():
            _work(steps)
            world.status()
            world.holds(f"villager-{number * 7 % SIZE + 1}", "thing-3 matters")
            world.poll()
        ended = time.perf_counter()
        times.append((ended - due) * 1e3)
        due = max(due + 1 / FPS, ended)
    return times


def _beside(world, steps, **ways):
    """The outcome for an idle world and for each way. They take turns, to share the noise."""
    ways = {"idle": nullcontext, **ways}
    times, ticks, seconds = ({name: start() for name in ways} for start in (list, int, float))
    for _ in range(ROUNDS):
        for name, frame in ways.items():
            first, began = world.status().tick, time.perf_counter()
            if name != "idle":
                world.run_clock(math.inf)
            times[name] += _frames(world, frame, steps)
            ticks[name] += world.status().tick - first
            seconds[name] += time.perf_counter() - began
            world.pause_clock().result()
    return {
        name: Outcome(statistics.quantiles(it, n=100)[-1], max(it), ticks[name] / seconds[name])
        for name, it in times.items()
    }


async def _build(db):
    async with town(db, SIZE):
        pass


def outcomes():
    """By label: how the loop fared beside a ticking world, and beside the same world idle."""
    steps = int(10_000 * WORK_S / min(timeit.repeat(lambda: _work(10_000), number=1, repeat=50)))
    hooks, cast = evenfall.Hooks(), {"characters": {"villager": {"count": SIZE}}}
    hooks.forgetting_curve(fade)
    with scratch() as folder:
        trio.run(_build, folder / "town.db")
        with evenfall.start(cast, folder / "town.db", hooks=hooks) as world:
            thread = _beside(world, steps, plain=nullcontext, framed=world.frame)
        with evenfall.start(cast, folder / "town.db", hooks=hooks, process=True) as world:
            child = _beside(world, steps, plain=nullcontext)
    return {
        "a plain thread": (thread["plain"], thread["idle"]),
        "a thread with frame()": (thread["framed"], thread["idle"]),
        "process=True": (child["plain"], child["idle"]),
    }


def measure():
    found = outcomes()
    aims = dict.fromkeys(list(found)[1:], at_most(2))
    plain = found["a plain thread"][0].ticks_per_s
    return [
        *(
            (f"Frame p99 beside {label} / idle", busy.p99_ms, idle.p99_ms, "ms", aims.get(label))
            for label, (busy, idle) in found.items()
        ),
        *(
            (f"Ticks meanwhile, {label} / a plain thread", busy.ticks_per_s, plain, "a second")
            for label, (busy, _) in list(found.items())[1:]
        ),
    ]


if __name__ == "__main__":
    for label, (busy, idle) in outcomes().items():
        print(
            f"{label}: p99 {busy.p99_ms:.1f} ms (idle {idle.p99_ms:.1f}), longest "
            f"{busy.longest_ms:.1f} ms (idle {idle.longest_ms:.1f}), {busy.ticks_per_s:.1f} ticks/s"
        )
