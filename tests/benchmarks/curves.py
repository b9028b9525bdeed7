"""The night of 1,000 characters x 100 holdings with each built-in curve, beside 1.0 and Mesa.

Times are means, so that work put off to one night in many still counts.
"""

from contextlib import closing
from statistics import mean

import trio
from aims import at_most
from bench import CURVES, scratch, side_by_side, tick, town
from peers import Town
from release import release

SIZE, NIGHTS = 1000, 21


async def _nights(folder, curve):
    packed = Town(folder / "packed.db", SIZE, "row_per_agent")
    with closing(packed.db), release(town, folder / "old.db", SIZE, curve) as old:
        async with town(folder / "new.db", SIZE, curve) as world:
            return await side_by_side(
                NIGHTS, mean, ours=world.advance, old=lambda: old(tick), packed=packed.step
            )


def measure():
    for name, curve in CURVES.items():
        with scratch() as folder:
            ours, old, packed = (it * 1e3 for it in trio.run(_nights, folder, curve).values())
        yield f"The night with {name} / 1.0", ours, old, "ms", at_most(0.05)
        yield f"The night with {name} / packed Mesa", ours, packed, "ms", at_most(1)
