"""Ticks in which nothing happens but fading: their time, their disk, and the reads after them."""

from contextlib import asynccontextmanager
from functools import partial

import trio
from aims import at_most, timed, within
from bench import CURVES, HOLDINGS, scratch, side_by_side, tick, town
from release import release

import evenfall

SLOW = {"curve": "exponential", "half_life": 5000}
READERS, LATER = 31, 10_000


async def _cast(folder):
    async with (
        town(folder / "large.db", 10_000, SLOW, holdings=10) as large,
        town(folder / "small.db", 1000, SLOW, holdings=10) as small,
    ):
        return await side_by_side(201, large=large.advance, small=small.advance)


async def _remember(world, size):
    for who in range(1, size + 1):
        memories = (
            {"character": f"villager-{who}", "type": "episodic", "content": f"Memory {n}"}
            for n in range(HOLDINGS)
        )
        await world.batch([{"op": "memory_commit", "params": it} for it in memories])


def bytes_per_tick(db, ticks):
    """Each tick is saved by itself, as in a game. A closed file has no write-ahead log."""
    scenario = {"characters": {"villager": {"count": 50}}, "memory_forgetting": SLOW}

    async def size_after(work, *args):
        async with evenfall.open_world(scenario, db) as world:
            await work(world, *args)
        return db.stat().st_size

    before = trio.run(size_after, _remember, 50)
    return (trio.run(size_after, tick, ticks) - before) / ticks


@asynccontextmanager
async def _aged(db, curve, ticks):
    async with town(db, 3 * READERS, curve, memory_forgetting=SLOW) as world:
        await _remember(world, 3 * READERS)
        await world.advance(ticks)
        yield world


async def _reads(folder, curve):
    """Nobody is read twice, so each read pays for all the fading that was put off."""
    reads = {
        "holds": lambda world, who: world.holds(who, "thing-3 matters"),
        "context": lambda world, who: world.context(who),
        "prompt": lambda world, who: world.prompt(who, query="memory 7"),
    }
    async with (
        _aged(folder / "late.db", curve, LATER) as late,
        _aged(folder / "early.db", curve, 1) as early,
    ):
        unread = {it: iter(range(1, 3 * READERS + 1)) for it in (late, early)}

        def first(read, world):
            return read(world, f"villager-{next(unread[world])}")

        return {
            name: await side_by_side(
                READERS, late=partial(first, read, late), early=partial(first, read, early)
            )
            for name, read in reads.items()
        }


def measure():
    with scratch() as folder, release() as old:
        yield timed("A quiet tick for 10,000 / for 1,000", trio.run(_cast, folder), at_most(2))
        disk = bytes_per_tick(folder / "new.db", 2000), old(bytes_per_tick, folder / "old.db", 30)
        yield "Disk for a quiet tick, 50 x 100 memories / 1.0", *disk, "bytes", within(300, "bytes")
    rounded = "the salience curve and decimals"
    for name, curve in {"the exponential curve": SLOW, rounded: CURVES[rounded]}.items():
        with scratch() as folder:
            for read, times in trio.run(_reads, folder, curve).items():
                label = f"{read} with {name}, after {LATER:,} quiet ticks / at tick 1"
                yield timed(label, times, at_most(1.5))
