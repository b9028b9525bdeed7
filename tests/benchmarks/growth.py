"""Work at ten times the size, beside itself. It may cost 13 times as much."""

from contextlib import asynccontextmanager
from functools import partial
from itertools import count
from statistics import mean

import trio
from aims import at_most, timed
from bench import scratch, side_by_side

import evenfall

AIM = at_most(13)
CROWDS = {
    "wander": {"chance": 0.5},
    "gossip": {"chance": 0.5},
    "routine": {"stops": ["hall", "yard"]},
}
SAW = {"saw": {"object": "value"}}


@asynccontextmanager
async def crowd(db, size, behaviour):
    """Gives a tick of a cast that starts in one room, each with a rumour of its own."""
    cast = [f"villager-{n}" for n in range(1, size + 1)]
    scenario = {
        "spaces": ["hall", "yard"],
        "connections": [{"from": "hall", "to": "yard"}],
        "characters": {"villager": {"count": size, "space": "hall"}},
        "predicates": SAW,
        "holdings": [{"holder": who, "claim": f"{who} saw an omen"} for who in cast],
        "behaviours": [{behaviour: CROWDS[behaviour]}],
    }
    async with evenfall.open_world(scenario, db) as world:
        yield world.advance


@asynccontextmanager
async def context(db, size):
    """Gives `context` among `size` public facts, for one who has forgotten as many other claims."""
    async with evenfall.open_world({"characters": ["ada", "bo"], "predicates": SAW}, db) as world:
        lost = [{"holder": "ada", "claim": f"ada saw dream {n}"} for n in range(size)]
        facts = [{"claim": f"bo saw omen {n}", "visibility": "public"} for n in range(size)]
        await world.commit(facts=facts, holdings=lost)
        await world.batch([{"op": "forget", "params": it} for it in lost])
        yield partial(world.context, "ada")


@asynccontextmanager
async def alike(db, size):
    """Gives a commit of `size` facts and holdings that share a subject and predicate."""
    scenario = {"characters": {"villager": {"count": 20}}, "predicates": SAW}
    numbers = count(1)
    async with evenfall.open_world(scenario, db) as world:

        def commit():
            who = f"villager-{next(numbers)}"
            claims = [f"{who} saw omen {n}" for n in range(size)]
            return world.commit(
                facts=claims, holdings=[{"holder": who, "claim": it} for it in claims]
            )

        yield commit


async def tenfold(opener, size, rounds, *args):
    """The mean times of the work that `opener` gives at ten times `size`, and at `size`."""
    with scratch() as folder:
        async with (
            opener(folder / "large.db", 10 * size, *args) as large,
            opener(folder / "small.db", size, *args) as small,
        ):
            return await side_by_side(rounds, mean, large=large, small=small)


async def diary_kb(ticks):
    """What the ticks add to the file, when a hook appends a line to `me.state` in each."""
    hooks, sizes = evenfall.Hooks(), []

    @hooks.turn
    def write(me):
        diary = me.state.setdefault("diary", [])
        diary.append(f"Day {len(diary)}: the tide came in, and then it went out again.")

    with scratch() as folder:
        db = folder / "diary.db"
        for some in (1, ticks):
            async with evenfall.open_world({"characters": ["ada"]}, db, hooks=hooks) as world:
                await world.advance(some)
            sizes.append(db.stat().st_size)
    return (sizes[1] - sizes[0]) / 1e3


def measure():
    for behaviour in CROWDS:
        times = trio.run(tenfold, crowd, 100, 15, behaviour)
        yield timed(f"A tick of {behaviour} in a room of 1,000 / of 100", times, AIM)
    times = trio.run(tenfold, context, 300, 15)
    yield timed("context with 3,000 public facts and forgotten claims / with 300", times, AIM)
    sizes = [trio.run(diary_kb, ticks) for ticks in (3000, 300)]
    yield "The file, with a line added to me.state for 3,000 ticks / for 300", *sizes, "KB", AIM
    times = trio.run(tenfold, alike, 300, 5)
    yield timed("3,000 claims of one subject and predicate / 300", times, AIM)
