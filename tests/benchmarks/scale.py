"""A town ten times the size, and what one write costs in a large world."""

from itertools import count

import trio
from aims import at_most, within
from bench import in_new_process, peak_mb, scratch, side_by_side, town

NIGHTS, WRITES = 11, 301


def _writer(world):
    """One telling, a captured line and a memory: the writes of a line of dialogue."""
    lines = count()

    async def write():
        await world.tell("villager-1", "villager-2", "thing-1 matters")
        event = await world.capture("villager-1", "dialogue", f"Line {next(lines)}")
        await world.memory_commit("villager-1", "episodic", event.content, provenance=[event.id])

    return write


async def _scale(folder):
    async with (
        town(folder / "town.db", 1000) as small,
        town(folder / "city.db", 10_000) as large,
        town(folder / "tiny.db", 2) as tiny,
        town(folder / "hoard.db", 2) as hoard,
    ):
        nights = await side_by_side(NIGHTS, small=small.advance, large=large.advance)
        for first in range(0, 100_000, 10_000):
            memories = (
                {"character": "villager-1", "type": "episodic", "content": f"Memory {n}"}
                for n in range(first, first + 10_000)
            )
            await hoard.batch([{"op": "memory_commit", "params": it} for it in memories])
        worlds = {"tiny": tiny, "large": large, "hoard": hoard}
        return nights, await side_by_side(WRITES, **{k: _writer(it) for k, it in worlds.items()})


def resident_mb(size):
    async def play(folder):
        async with town(folder / "town.db", size) as world:
            await world.advance(NIGHTS)

    with scratch() as folder:
        trio.run(play, folder)
    return peak_mb()


def measure():
    resident = [in_new_process("scale", f"resident_mb({size})") for size in (10_000, 1000)]
    with scratch() as folder:
        nights, writes = trio.run(_scale, folder)
    ms = {name: seconds * 1e3 / 3 for name, seconds in writes.items()}
    return [
        (
            "The night with a hook for 10,000 / for 1,000",
            nights["large"] * 1e3,
            nights["small"] * 1e3,
            "ms",
            at_most(12),
        ),
        ("Peak resident memory for 10,000 / for 1,000", *resident, "MB", within(600, "MB")),
        (
            "A write among 10,000 characters / in a tiny world",
            ms["large"],
            ms["tiny"],
            "ms",
            at_most(1.5),
        ),
        (
            "A write among 100,000 memories / in a tiny world",
            ms["hoard"],
            ms["tiny"],
            "ms",
            at_most(1.5),
        ),
    ]
