"""A gossiping village at tick 3,000, beside itself at tick 300."""

import random
from functools import partial

import trio
from aims import at_most, timed
from bench import in_new_process, peak_mb, scratch, side_by_side

import evenfall

SIZE, YOUNG, OLD = 30, 300, 3000
ROOMS = ["square", "inn", "mill", "chapel"]
VILLAGE = {
    "spaces": ROOMS,
    "connections": [{"from": "square", "to": room} for room in ROOMS[1:]],
    "characters": {"villager": {"count": SIZE, "space": "square"}},
    "predicates": {"saw": {"object": "value"}},
    "default_trust": 0.9,
    "forgetting": {"curve": "exponential", "half_life": 10, "forget_below": 0.1},
    "behaviours": [{"gossip": {"chance": 0.8}}, {"wander": {"chance": 0.2}}],
}


async def _live(world, ticks, omens):
    """Someone sees one of the omens every tick, so the village never runs out of talk."""
    for _ in range(ticks):
        tick = (await world.advance()).tick
        who = f"villager-{tick % SIZE + 1}"
        await world.witness([f"{who} saw omen {tick % omens}"], witnesses=[who])


def resident_mb(db, ticks, omens):
    async def play():
        async with evenfall.open_world(VILLAGE, db) as world:
            await _live(world, ticks, omens)

    trio.run(play)
    return peak_mb()


async def _reopen(db):
    async with evenfall.open_world(VILLAGE, db):
        pass


async def _compare(files, omens):
    draws = random.Random(0)

    def read_past(world, last):
        return world.holdings(f"villager-{draws.randint(1, SIZE)}", at=draws.randrange(last))

    reopening = await side_by_side(
        41, old=partial(_reopen, files[OLD]), young=partial(_reopen, files[YOUNG])
    )
    async with (
        evenfall.open_world(VILLAGE, files[OLD]) as old,
        evenfall.open_world(VILLAGE, files[YOUNG]) as young,
    ):
        past = await side_by_side(
            501, old=partial(read_past, old, OLD), young=partial(read_past, young, YOUNG)
        )
        ticks = await side_by_side(
            61, old=partial(_live, old, 1, omens), young=partial(_live, young, 1, omens)
        )
    return {"A tick": ticks, "A read of the past": past, "Reopening": reopening}


def _village(omens, against):
    with scratch() as folder:
        files = {ticks: folder / f"{ticks}.db" for ticks in (OLD, YOUNG)}
        resident = [
            in_new_process("ageing", f"resident_mb({str(db)!r}, {n}, {omens})")
            for n, db in files.items()
        ]
        times = trio.run(_compare, files, omens)
    return [
        *(timed(f"{work} {against}", it, at_most(1.5)) for work, it in times.items()),
        (f"Peak resident memory {against}", *resident, "MB", at_most(1.5)),
    ]


def measure():
    return [
        *_village(5 * SIZE, "at tick 3,000 / at tick 300"),
        *_village(10 * OLD, "with 3,000 facts, at tick 3,000 / with 300, at tick 300"),
    ]
