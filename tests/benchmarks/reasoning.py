"""What rules and evidence cost: one new premise beside clingo, and a village's gossip."""

import random
import statistics
import time
from contextlib import AsyncExitStack
from unittest.mock import patch

import clingo
import trio
from aims import at_most
from bench import scratch

import evenfall
from evenfall.actors.character import CharacterActor

HOLDINGS, RULES, PREMISES = 1000, 50, 200
VILLAGERS, TICKS = 1000, 12
SUSPECTS = 2 * PREMISES


def _rules(count):
    """Pairs of rules: two signs make a clue, and a clue with no alibi makes a suspicion."""
    for n in range(count // 2):
        yield {"id": f"a{n}", "if": [f"$x sign{n}", f"$x mark{n}"], "then": f"$x clue{n}"}
        yield {
            "id": f"b{n}",
            "if": [f"$x clue{n}"],
            "unless": [f"$x alibi{n}"],
            "then": f"$x suspect{n}",
            "strength": 0.7,
        }


def _predicates(rules):
    kinds = ("sign", "mark", "clue", "alibi", "suspect")
    return {f"{kind}{n}": {"object": "none"} for kind in kinds for n in range(rules // 2)}


def _premise(n):
    return f"s{n} sign{n % (RULES // 2)}"


def _claims(holdings):
    """Each new premise finds its mark, and so leads to two conclusions."""
    marks = [_premise(n).replace("sign", "mark") for n in range(PREMISES)]
    others = (
        f"s{PREMISES + n % PREMISES} likes s{n // PREMISES}" for n in range(holdings - PREMISES)
    )
    return [*marks, *others]


def _detective(holdings, rules):
    return {
        "characters": ["pike"],
        "things": [f"s{n}" for n in range(SUSPECTS)],
        "predicates": _predicates(rules) | {"likes": {}},
        "holdings": [{"holder": "pike", "claim": it} for it in _claims(holdings)],
        "rules": list(_rules(rules)),
    }


def _solve(claims):
    """Reading, grounding and solving, which is what clingo needs to follow a new fact."""
    facts = "".join(
        f"{verb}({','.join([who, *rest])})." for who, verb, *rest in map(str.split, claims)
    )
    rules = "".join(
        f"clue{n}(X) :- sign{n}(X), mark{n}(X). suspect{n}(X) :- clue{n}(X), not alibi{n}(X)."
        for n in range(RULES // 2)
    )
    started = time.process_time()
    control = clingo.Control(["--warn=none"])
    control.add(facts + rules)
    control.ground()
    assert control.solve().satisfiable
    return time.process_time() - started


async def _premises():
    """The character's own time: taking the premise, reasoning, and making its next mind."""
    sizes = {
        "plain": (HOLDINGS, RULES),
        "holdings": (10 * HOLDINGS, RULES),
        "rules": (HOLDINGS, 10 * RULES),
    }
    times, taken, take = {name: [] for name in (*sizes, "clingo")}, [], CharacterActor.take

    def timed(actor, posts):
        started = time.process_time()
        editor = take(actor, posts)
        taken.append(time.process_time() - started)
        return editor

    async with AsyncExitStack() as stack:
        worlds = {
            name: await stack.enter_async_context(evenfall.open_world(_detective(*size)))
            for name, size in sizes.items()
        }
        with patch.object(CharacterActor, "take", timed):
            for first in range(0, PREMISES, 20):
                for name, world in worlds.items():
                    for n in range(first, first + 20):
                        await world.commit(holdings=[{"holder": "pike", "claim": _premise(n)}])
                        times[name].append(taken.pop())
                known = [*_claims(HOLDINGS), *map(_premise, range(first + 10))]
                times["clingo"] += [_solve(known) for _ in range(3)]
        for name, world in worlds.items():
            assert len((await world.holdings("pike")).items) == sizes[name][0] + 3 * PREMISES
    return {name: statistics.median(it) for name, it in times.items()}


def village(**keys):
    """Each villager has seen three signs or marks on some of twenty suspects."""
    draws, kinds = random.Random(0), [f"{it}{n}" for it in ("sign", "mark") for n in range(10)]
    return {
        "characters": {"villager": {"count": VILLAGERS}},
        "things": [f"s{n}" for n in range(20)],
        "predicates": _predicates(20),
        "holdings": [
            {"holder": f"villager-{n}", "claim": f"s{draws.randrange(20)} {kind}"}
            for n in range(1, VILLAGERS + 1)
            for kind in draws.sample(kinds, 3)
        ],
        "behaviours": [{"gossip": {"chance": 1, "reach": "world"}}],
    } | keys


async def _gossip(folder):
    thinking = village(weighing="evidence", rules=list(_rules(20)))
    async with (
        evenfall.open_world(thinking, folder / "both.db") as both,
        evenfall.open_world(village(), folder / "neither.db") as neither,
    ):
        times = {both: [], neither: []}
        for _ in range(TICKS):
            for world, taken in times.items():
                started = time.process_time()
                await world.advance()
                taken.append(time.process_time() - started)
        for world in times:
            assert len((await world.events(type="tell")).items) == VILLAGERS * TICKS
        return [statistics.median(it) for it in times.values()]


def measure():
    us = {name: seconds * 1e6 for name, seconds in trio.run(_premises).items()}
    with scratch() as folder:
        both, neither = (seconds * 1e3 for seconds in trio.run(_gossip, folder))
    return [
        (
            "A new premise, among 1,000 holdings and 50 rules / clingo",
            us["plain"],
            us["clingo"],
            "µs",
            at_most(0.1),
        ),
        (
            "The same among 10,000 holdings / among 1,000",
            us["holdings"],
            us["plain"],
            "µs",
            at_most(1.5),
        ),
        ("The same among 500 rules / among 50", us["rules"], us["plain"], "µs", at_most(1.5)),
        (
            "1,000 turns of gossip with 20 rules and `evidence` / with neither",
            both,
            neither,
            "ms",
            at_most(2.5),
        ),
    ]
