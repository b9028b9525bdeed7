"""Work beside ten times as much that is none of its business. It may cost twice as much."""

from contextlib import asynccontextmanager
from functools import partial

import trio
from aims import at_most, timed
from bench import scratch, side_by_side

import evenfall

ROUNDS = 31


def _scenario(size):
    return {
        "characters": {"ada": {}, "bo": {}, "villager": {"count": size}},
        "predicates": {"saw": {"object": "value"}},
        "holdings": [{"holder": "bo", "claim": "bo saw the wreck"}],
    }


@asynccontextmanager
async def history(db, ticks):
    """Gives reads about one telling and one memory, after which all have other things to do."""
    async with evenfall.open_world(_scenario(5), db) as world:
        await world.tell("bo", "ada", "bo saw the wreck")
        await world.emit("alarm", source_entity="bo")
        memory = await world.memory_commit("ada", "episodic", "Bo told me of the wreck.")
        for tick in range(ticks):
            who = f"villager-{tick % 5 + 1}"
            claim = f"{who} saw omen {tick}"
            writes = {
                "witness": {"claims": [claim], "witnesses": [who], "canon": False},
                "tell": {"speaker": who, "to": "ada", "claim": claim},
                "memory_commit": {"character": "ada", "type": "episodic", "content": claim},
            }
            await world.batch([{"op": op, "params": it} for op, it in writes.items()])
            await world.advance()
        yield {
            "why": partial(world.why, "ada", "bo saw the wreck"),
            "memory_audit": partial(world.memory_audit, memory.id),
            "events of a type": partial(world.events, type="alarm"),
            "events of a character": partial(world.events, character="bo"),
        }


@asynccontextmanager
async def cast(db, size):
    """Gives `facts`, and a rewind over one telling, where the villagers hold other things."""
    async with evenfall.open_world(_scenario(size), db) as world:
        villagers = [f"villager-{n}" for n in range(1, size + 1)]
        await world.commit(holdings=[{"holder": it, "claim": f"{it} saw rain"} for it in villagers])
        await world.witness([f"bo saw omen {n}" for n in range(20)], witnesses=["bo"])
        before = await world.bookmark()
        await world.tell("bo", "ada", "bo saw the wreck")
        after = await world.bookmark()
        marks = iter([before.bookmark, after.bookmark] * ROUNDS)
        yield {"facts": world.facts, "rewind": lambda: world.rewind(next(marks))}


async def tenfold(opener, size):
    with scratch() as folder:
        async with (
            opener(folder / "large.db", 10 * size) as large,
            opener(folder / "small.db", size) as small,
        ):
            return {
                it: await side_by_side(ROUNDS, large=large[it], small=small[it]) for it in large
            }


def measure():
    for opener, size, beside in (
        (history, 200, "beside 2,000 ticks of other history / beside 200"),
        (cast, 500, "in a cast of 5,000 / of 500"),
    ):
        for work, times in trio.run(tenfold, opener, size).items():
            yield timed(f"{work} {beside}", times, at_most(2))
