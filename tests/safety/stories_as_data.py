"""Plays stories and reads them back as plain data, under whichever release imports it.

`python stories_as_data.py FOLDER SEEDS` saves each story there, and beside it what was read.
"""

import itertools
import json
import random
import sys
from pathlib import Path

import attrs

import evenfall

BUNDLED = ["cafe", "harbour-watch", "hollow-pines", "manor", "river-crossing"]
ROOMS = ["hall", "yard", "attic"]
CLAIMS = [*(f"ring in {it}" for it in ROOMS), "not ring in hall", "bell rings", "legend"]
CURVES = [
    {"curve": "power", "forget_below": 0.2},
    {"curve": "exponential", "half_life": 3, "forget_below": 0.05, "every": 2},
    {"curve": "ebbinghaus", "decimals": 3},
    {"curve": "none"},
]


def throng(seed):
    """A random story with more characters in one room than an event lists by name."""
    rng = random.Random(seed)
    cast = [f"folk-{n + 1}" for n in range(rng.choice([25, 26, 32]))]

    def beat():
        who, other = rng.sample(cast[:6], 2)
        claim, room, unit = rng.choice(CLAIMS), rng.choice(ROOMS), rng.choice([0.3, 0.6, 0.95])
        memory = {"character": who, "type": "episodic", "content": "Rain", "salience": unit}
        return rng.choice(
            [
                {"witness": {"claims": [claim], "space": room, "salience": unit}},
                {"tell": {"speaker": who, "to": other, "claim": claim, "lie": unit < 0.5}},
                {"emit": {"type": "din", "space": room, "appraisal": {"urgency": unit}}},
                {"emit": {"type": "nod", "source_entity": who, "target_entity": other}},
                {"move": {"character": who, "to": room}},
                {"move": {"character": "ring", "to": room}},
                {"adjust": {"holder": who, "claim": claim, "pinned": unit < 0.5}},
                {"forget": {"holder": who, "claim": claim}},
                {"memory_commit": memory},
                {"feel": {"character": who, "v": unit}},
                {"retire": {"character": rng.choice(cast)}},
            ]
        )

    sure = {"type": "holds", "holder": cast[0], "claim": "legend", "min_confidence": 0.3}
    return {
        "ticks": 10,
        "spaces": ROOMS,
        "connections": [
            {"from": "hall", "to": "yard"},
            {"from": "yard", "to": "attic", "traversal_time": 86400},
        ],
        "characters": {"folk": {"count": len(cast), "space": "hall"}},
        "things": ["ring", "bell"],
        "predicates": {
            "in": {"cardinality": "one", "alternatives": ROOMS},
            "rings": {"object": "none"},
        },
        "facts": [{"id": "legend", "content": "A bell lies in the weir", "known_by": cast[:4]}],
        "forgetting": rng.choice([*CURVES, {"curve": "salience", "decimals": 2}]),
        "memory_forgetting": rng.choice(CURVES),
        "behaviours": [{"gossip": {"chance": 0.3, "mutate": 0.2}}, {"wander": {"chance": 0.1}}],
        "triggers": [{"id": "doubt", "condition": {"type": "not", "condition": sure}}],
        "script": [{"at": at, **beat()} for at in range(10) for _ in range(4)],
    }


def scenario_of(story, seed):
    return throng(seed) if story == "throng" else story


def plain(result):
    return attrs.asdict(result, filter=lambda field, _: field.name not in ("bookmark", "digest"))


def whole(read, *args, **keys):
    items, cursor = [], None
    while True:
        page = read(*args, **keys, cursor=cursor, limit=1000)
        items += map(plain, page.items)
        if not (cursor := page.next_cursor):
            return items


def read_back(db):
    """Every event, and every character at every tick."""
    with evenfall.read_world(db) as world:
        found = {"events": whole(world.events), "facts": whole(world.facts)}
        for at in range(world.status().tick + 1):
            found[f"status at {at}"] = plain(world.status(at=at))
            for name in [it.id for it in world.snapshot(at=at).characters]:
                found[f"{name} at {at}"] = [
                    plain(world.character(name, at=at)),
                    whole(world.holdings, name, include_withheld=True, at=at),
                    whole(world.memory_list, name, at=at),
                    whole(world.relationships, name, at=at),
                ]
        for name in [it.id for it in world.snapshot().characters]:
            found[f"seen by {name}"] = [it["id"] for it in whole(world.events, name)]
            for it in whole(world.holdings, name)[:3]:
                history = world.why(name, it["claim"]).history
                found[f"why {name}: {it['claim']}"] = list(map(plain, history))
    return json.loads(json.dumps(found))


def play(story, seed, db):
    evenfall.run(scenario_of(story, seed), db, seed=seed).close()


async def replay(story, seed, db):
    """Rewind a saved story to its middle, and play it to the end again."""
    async with evenfall.open_world(scenario_of(story, seed), db, synchronous="normal") as world:
        end = (await world.status()).tick
        await world.rewind(end // 2)
        await world.advance(end - end // 2)


if __name__ == "__main__":
    for story, seed in itertools.product([*BUNDLED, "throng"], range(int(sys.argv[2]))):
        db = Path(sys.argv[1], f"{story}-{seed}.db")
        play(story, seed, db)
        db.with_suffix(".json").write_text(json.dumps(read_back(db)), encoding="utf-8")
