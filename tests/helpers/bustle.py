"""A story that uses every kind of state, and a reading of all of it."""

import random
import sys

import trio
from millbrook import SACK, TURNS, WELL, held, hooked, plain, story

import evenfall

CAST = ("ada", "bram", "cleo", "dov")
BUSTLE = story(
    seed=5,
    default_trust=0.9,
    connections=[
        {"from": "mill", "to": "lane"},
        {"from": "mill", "to": "loft", "traversal_time": 86400},
    ],
    predicates={"in": {"cardinality": "one", "alternatives": ["sack", "well", "chest"]}},
    facts=[
        {"id": "stash", "claim": SACK, "visibility": "secret", "known_by": ["ada", "bram"]},
        {"claim": TURNS, "visibility": "public"},
    ],
    holdings=[held("dov", WELL, confidence=0.6)],
    forgetting={"curve": "power", "forget_below": 0.15},
    memory_forgetting={"curve": "exponential", "half_life": 2, "forget_below": 0.1},
    behaviours=[{"gossip": {"chance": 0.8, "mutate": 0.3, "slip": 0.5}}, {"wander": {}}],
    triggers=[
        {
            "id": "talk",
            "condition": {"type": "event_count", "event_type": "tell", "threshold": 4},
            "target_phase": "rumours",
            "then": [{"set_environment": {"weather": "storm"}}],
        }
    ],
    script=[
        {"at": 2, "witness": {"claims": ["chest code 12"], "space": "mill", "depth": 2}},
        {"at": 4, "commit": {"facts": [f"not {TURNS}"]}},
        {"at": 6, "update": {"character": "cleo", "name": "Widow Cleo"}},
        {"at": 8, "retire": {"character": "dov"}},
    ],
)


def act(me):
    me.state["luck"] = luck = (me.state.get("luck", 0) + me.rng.random()) % 1
    me.memory_commit("episodic", f"Day {me.tick} with {me.here}", salience=luck)
    for other in me.here:
        me.emit("nod", target_entity=other, appraisal={"goal_congruence": luck})
        me.relate(other, by={"trust": luck / 10 - 0.05})


def believe(me, telling):
    return telling.confidence * (1 - me.rng.random() / 10)


def bustling(db=None, *, delay_s=0, **options):
    async def late(function, *args):
        await trio.sleep(random.random() * delay_s)
        return function(*args)

    hooks = hooked(turn=lambda me: late(act, me), believe=lambda me, it: late(believe, me, it))
    return evenfall.open_world(BUSTLE, db, hooks=hooks, synchronous="normal", **options)


async def everything(world, at=None):
    results = [
        await read(at=at) for read in (world.snapshot, world.facts, world.breaches, world.events)
    ]
    for name in CAST:
        reads = (world.holdings, world.memory_list, world.context, world.prompt)
        results += [await read(name, at=at) for read in reads]
        results.append(await world.recall(name, "day ada", ranker="bm25", at=at))
        why = await world.why(name, SACK, at=at)
        results += [*why.history, *why.chain]
    return [plain(result) for result in results]


async def digest_after(ticks, **options):
    async with bustling(**options) as world:
        return (await world.advance(ticks)).digest


if __name__ == "__main__":
    print(trio.run(digest_after, int(sys.argv[1])))
