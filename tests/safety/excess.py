"""Input on either side of each limit, given under a cap on memory: `excess.py FOLDER [CASE…]`.

Prints what came of each case, as a line of JSON.
"""

import json
import resource
import sys
import time
from functools import reduce
from pathlib import Path

import trio

import evenfall
from evenfall.actors.values import limits

CAP_BYTES = 2_500_000 * 1024
HEAD = "characters: [ann]\n"
STORY = {"vocabulary": "open", "characters": {"extra": {"count": 100}}}


def laughs(first, levels=12):
    lines = [f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, levels)]
    return "\n".join([f"{HEAD}params:", f"  l0: &l0 {first}", *lines])


def shared(wrap, first="ha", levels=40):
    return reduce(lambda inner, _: wrap([inner, inner]), range(levels), first)


def deep(wrap, first="ha", levels=5000):
    return reduce(lambda inner, _: wrap(inner), range(levels), first)


def looped():
    data = {}
    data["again"] = data
    return data


def trigger(condition):
    return {"triggers": [{"id": "t", "condition": condition}]}


PHASE = {"type": "phase", "phase": "dusk"}
FILES = {
    "file size": lambda: HEAD + "#" * limits.FILE_BYTES,
    "brackets": lambda: HEAD + "params: " + "[" * 1_000_000,
    "dashes": lambda: HEAD + "params:\n  " + "- " * 1_000_000,
    "aliases": lambda: laughs("ha"),
    "aliases of long text": lambda: laughs("ha" * 100_000, levels=6),
    "merges": lambda: laughs("{a: b}").replace("[*", "{<<: [*").replace("]\n  l", "]}\n  l") + "}",
    "depth by aliases": lambda: "\n".join(
        [f"{HEAD}params:", "  l0: &l0 ha"]
        + [f"  l{n}: &l{n} {'[' * 50}*l{n - 1}{']' * 50}" for n in range(1, 100)]
    ),
    "count": lambda: "characters: {extra: {count: 1000000000}}",
    "counts": lambda: "characters: {a: {count: 60000}, b: {count: 60000}}",
    "long id": lambda: f"characters: [{'a' * (limits.ID_CHARS + 1)}]",
}
MAPPINGS = {
    "shared data": lambda: STORY | {"params": {"all": shared(list)}},
    "data within itself": lambda: STORY | {"params": looped()},
}
REQUESTS = {
    "cast": lambda: ("ensure", {"characters": {"more": {"count": limits.CAST}}}),
    "list": lambda: ("commit", {"facts": ["sun is up"] * (limits.LIST_ITEMS + 1)}),
    "text": lambda: ("set_environment", {"weather": "a" * (limits.TEXT_CHARS + 1)}),
    "claim": lambda: ("commit", {"facts": ["sun is " + "up " * limits.CLAIM_CHARS]}),
    "thinks": lambda: ("commit", {"facts": ["extra-1 thinks " * 100_000 + "sun is up"]}),
    "witnesses": lambda: (
        "witness",
        {"claims": ["sun is up"], "witnesses": [f"extra-{n + 1}" for n in range(99)], "depth": 7},
    ),
    "deep payload": lambda: ("emit", {"type": "echo", "payload": deep(lambda it: {"in": it})}),
    "shared payload": lambda: ("emit", {"type": "echo", "payload": {"all": shared(list)}}),
    "payload within itself": lambda: ("emit", {"type": "echo", "payload": looped()}),
    "deep condition": lambda: (
        "ensure",
        trigger(deep(lambda it: {"type": "not", "condition": it}, PHASE, limits.NESTING * 2)),
    ),
    "deep claim": lambda: (
        "commit",
        {"facts": [deep(lambda it: {"subject": "a", "predicate": "thinks", "object": it})]},
    ),
}
LONG_CLAIM = "extra-1 says " + "x" * 9000
MEGABYTE = "x" * 2**20


def extras(count, name="extra"):
    return [f"{name}-{n + 1}" for n in range(count)]


def crowd(count, **entry):
    return "ensure", {"characters": {"more": {"count": count, **entry}}}


def batch(count, op, atomic=True, **params):
    return "batch", {"ops": [{"op": op, "params": params}] * count, "atomic": atomic}


def seen_by(count, claim=LONG_CLAIM, depth=3):
    return {"claims": [claim], "witnesses": extras(count), "depth": depth}


def fact(claim=LONG_CLAIM, **more):
    return "commit", {"facts": [{"id": "f", "claim": claim, **more}]}


def revealed(count, claim=LONG_CLAIM):
    return [
        crowd(count),
        fact(claim),
        ("reveal", {"fact": "f", "characters": extras(count, "more")}),
    ]


def memories(count, content):
    return batch(count, "memory_commit", character="extra-1", type="episodic", content=content)


def holdings(count, claim="page read"):
    given = [{"holder": f"extra-{n % 100 + 1}", "claim": f"{claim} {n}"} for n in range(count)]
    return "commit", {"holdings": given}


def echo(payload):
    return "emit", {"type": "echo", "payload": payload}


def lie(to, claim):
    return {"speaker": "extra-1", "to": to, "claim": claim, "lie": True}


def stories(count):
    return [{"witness": seen_by(15)}] * count


# Each is some writes, of which the last is too large.
MULTIPLIED = {
    "witness depth": lambda: [("witness", seen_by(63))],
    "tell to many": lambda: [
        crowd(2000),
        batch(10, "tell", **lie(extras(2000, "more"), LONG_CLAIM)),
    ],
    "reveal to many": lambda: revealed(20_000),
    "wide claim": lambda: revealed(4000, LONG_CLAIM + "😀"),
    "end of a public fact": lambda: [
        crowd(4000),
        fact(LONG_CLAIM + "😀", visibility="public"),
        ("retract", {"claim": "f"}),
    ],
    "seen by everyone": lambda: [
        ("ensure", {"characters": {"m" * 190: {"count": 1000}}}),
        batch(1000, "emit", type="bell"),
    ],
    "seen by a room": lambda: [
        ("ensure", {"spaces": ["hall"]}),
        crowd(2000, space="hall"),
        batch(3000, "emit", type="bell", space="hall"),
    ],
    "count with a profile": lambda: [crowd(90_000, profile={"life": MEGABYTE})],
    "shared text": lambda: [memories(100_000, MEGABYTE)],
    "shared wide text": lambda: [memories(50, "語" * 2**20)],
    "shared payloads": lambda: [
        batch(100_000, "emit", type="echo", payload={"all": [0] * 100_000})
    ],
    "escapes": lambda: [echo({"all": ["\x01" * 2**20] * 120})],
    "large items": lambda: [memories(9, "x" * limits.TEXT_CHARS)],
    "not atomic": lambda: [batch(1000, "witness", atomic=False, **seen_by(15))],
    "versions": lambda: [
        memories(1, MEGABYTE),
        batch(5000, "memory_evolve", memory="memory.00000001", salience=0.1),
    ],
    "dismissals": lambda: [
        ("ensure", {"predicates": {"says": {"object": "value", "cardinality": "one"}}}),
        fact(LONG_CLAIM + "😀", known_by=["extra-2"]),
        batch(4000, "tell", **lie("extra-2", "extra-1 says no")),
    ],
    "trigger": lambda: [
        ("ensure", {"triggers": [{"id": "t", "condition": PHASE, "then": stories(1000)}]}),
        ("set_phase", {"phase": "dusk"}),
    ],
}
MAPPINGS |= {
    "set-up": lambda: {
        "vocabulary": "open",
        "characters": {"extra": {"count": 4000}},
        "facts": [{"claim": LONG_CLAIM + "😀", "known_by": extras(4000)}],
    },
    "shared scenario text": lambda: STORY | {"params": {"all": ["é" * 2**20] * 10_000}},
}
CASES = [*FILES, *MAPPINGS, *REQUESTS, *MULTIPLIED]


def nested(levels):
    return deep(lambda it: {"in": it}, levels=levels)


# For each, the largest count that works, and the writes for a count.
EDGES = {
    "id": (limits.ID_CHARS, lambda n: [("ensure", {"characters": ["a" * n]})]),
    "name": (limits.CLAIM_CHARS, lambda n: [("ensure", {"things": {"key": "a" * n}})]),
    "claim": (limits.CLAIM_CHARS, lambda n: [fact("sun is ".ljust(n, "😀"))]),
    "nesting": (limits.NESTING, lambda n: [echo(nested(n))]),
    "text": (limits.TEXT_CHARS, lambda n: [memories(1, "😀" * n)]),
    "bytes of text": (127, lambda n: [memories(n, MEGABYTE)]),
}
SLOW_EDGES = {
    "values": (limits.FILE_VALUES - 1, lambda n: [echo({"all": [{}] * n})]),
    "list": (limits.LIST_ITEMS, lambda n: [memories(n, "It rained.")]),
    "cast": (limits.CAST - 100, lambda n: [crowd(n)]),
    "holdings": (
        limits.HOLDINGS_PER_WRITE,
        lambda n: [("commit", holdings(n - 1)[1] | fact("sun is up", known_by=["extra-1"])[1])],
    ),
    "witnesses": (63, lambda n: [("witness", seen_by(n, "key in well"))]),
    "bytes at depth": (24, lambda n: [("witness", seen_by(n))]),
    "bytes revealed": (14_568, revealed),
    "bytes of claims": (7360, lambda n: [holdings(n, LONG_CLAIM)]),
    "bytes of tellings": (
        3296,
        lambda n: [batch(n, "tell", **lie(extras(100)[1:], "key in well"))],
    ),
}
FILE_EDGES = {
    "file": (limits.FILE_BYTES, lambda n: HEAD.ljust(n, "#")),
}


async def ask(path, *writes):
    async with evenfall.open_world(STORY, path) as world:
        for name, params in writes[:-1]:
            try:
                await getattr(world, name)(**params)
            except evenfall.TooLargeError as error:
                raise AssertionError("refused before the last write") from error
        name, params = writes[-1]
        before = await world.bookmark()
        try:
            await getattr(world, name)(**params)
        except evenfall.TooLargeError:
            assert await world.bookmark() == before
            raise


def load(text, folder):
    (folder / "big.yaml").write_text(text)
    evenfall.load_scenario(folder / "big.yaml")


def give(case, folder):
    side, _, edge = case.partition(": ")
    path = folder / "world.db"
    path.unlink(missing_ok=True)
    if edge in FILE_EDGES:
        most, text = FILE_EDGES[edge]
        load(text(most + (side == "past")), folder)
    elif edge:
        most, writes = (EDGES | SLOW_EDGES)[edge]
        trio.run(ask, path, *writes(most + (side == "past")))
    elif case in MULTIPLIED:
        trio.run(ask, path, *MULTIPLIED[case]())
    elif case in FILES:
        load(FILES[case](), folder)
    elif case in MAPPINGS:
        evenfall.load_scenario(MAPPINGS[case]())
    else:
        trio.run(ask, path, REQUESTS[case]())


def main(folder, *cases):
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (300, 300))
    for case in cases or CASES:
        began, kind, message = time.process_time(), "accepted", ""
        try:
            give(case, Path(folder))
        except Exception as error:
            kind, message = getattr(error, "kind", repr(type(error))), str(error)
        spent_s = round(time.process_time() - began, 2)
        print(json.dumps([case, kind, message[:2000], spent_s]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
