"""Compacting a gossiping village of 400 ticks, beside one of 1,600, and the frames meanwhile."""

import time

import trio
from ageing import SIZE, VILLAGE, _live
from aims import at_most, within
from bench import scratch

import evenfall

FRAME_S = 1 / 60


def _compacted(db, ticks):
    """The sizes, the seconds that it took, and how late the latest frame began."""

    async def play():
        async with evenfall.open_world(VILLAGE, db, synchronous="normal") as world:
            await _live(world, ticks, 5 * SIZE)

    trio.run(play)
    with evenfall.start(VILLAGE, db) as world:
        began, future, late = time.perf_counter(), world.compact(), 0.0
        while not future.done():
            due = time.perf_counter() + FRAME_S / 2
            time.sleep(FRAME_S / 2)
            with world.frame():
                late = max(late, time.perf_counter() - due)
                time.sleep(FRAME_S / 2)
        return future.result(), time.perf_counter() - began, late


def measure():
    with scratch() as folder:
        sizes, young_s, _ = _compacted(folder / "young.db", 400)
        _, old_s, late_s = _compacted(folder / "old.db", 1600)
    kilobytes = sizes.bytes_after / 1e3, sizes.bytes_before / 1e3
    yield "A village of 400 ticks, compacted / whole", *kilobytes, "kB", at_most(0.25)
    yield "Compacting 1,600 ticks / 400", old_s, young_s, "s", at_most(2)
    yield (
        "The latest frame while compacting / a frame",
        late_s * 1e3,
        FRAME_S * 1e3,
        "ms",
        within(16, "ms"),
    )
