"""Input past each limit, given under a cap on memory: `excess.py FOLDER [CASE…]`.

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

CAP_BYTES = 2**30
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
CASES = [*FILES, *MAPPINGS, *REQUESTS]


async def ask(name, params):
    async with evenfall.open_world(STORY) as world:
        await getattr(world, name)(**params)


def give(case, folder):
    if case in FILES:
        (folder / "big.yaml").write_text(FILES[case]())
        evenfall.load_scenario(folder / "big.yaml")
    elif case in MAPPINGS:
        evenfall.load_scenario(MAPPINGS[case]())
    else:
        trio.run(ask, *REQUESTS[case]())


def main(folder, *cases):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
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
