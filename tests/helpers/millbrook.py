"""The village in which the rules are tried, and ways to look at it."""

import attrs

import evenfall

MILLBROOK = {
    "name": "Millbrook",
    "spaces": {"mill": {"name": "The Mill"}, "lane": {}, "loft": {"capacity": 1}},
    "characters": {
        "ada": {"name": "Ada Finch", "space": "mill"},
        "bram": {"name": "Bram", "space": "mill"},
        "cleo": {"name": "Cleo", "space": "lane"},
        "dov": {"type": "secondary", "space": "lane"},
    },
    "things": ["ring", "sack", "well", "chest", "wheel"],
    "predicates": {
        "in": {"cardinality": "one", "label": "is in"},
        "likes": {},
        "code": {"object": "value", "cardinality": "one"},
        "turns": {"object": "none"},
    },
}
SACK, WELL, CHEST, TURNS = "ring in sack", "ring in well", "ring in chest", "wheel turns"


def story(**keys):
    """Millbrook with some keys replaced. Declarations are added to its own."""
    merged = MILLBROOK | keys
    for key in ("spaces", "characters", "predicates"):
        merged[key] = MILLBROOK[key] | keys.get(key, {})
    return merged


def village(db=None, hooks=None, **keys):
    return evenfall.open_world(story(**keys), db, hooks=hooks, synchronous="normal")


def hooked(**functions):
    hooks = evenfall.Hooks()
    for name, function in functions.items():
        getattr(hooks, name)(function)
    return hooks


def held(holder, claim, **details):
    return {"holder": holder, "claim": claim, **details}


async def give(world, holder, claim, **details):
    await world.commit(holdings=[held(holder, claim, **details)])


async def holding(world, holder, claim):
    items = (await world.holdings(holder, include_withheld=True)).items
    return next((it for it in items if it.claim == claim), None)


async def claims(world, holder, **filters):
    return each(await world.holdings(holder, **filters), "claim")


async def mark(world):
    return (await world.bookmark()).bookmark


async def digest(world):
    return (await world.status()).digest


def each(items, *names):
    """One field, or a tuple of several, from each item of a list or a page."""
    rows = [fields(it, *names) for it in getattr(items, "items", items)]
    return [row[0] for row in rows] if len(names) == 1 else rows


def fields(result, *names):
    return tuple(getattr(result, name) for name in names)


def plain(result, without=("bookmark",)):
    return attrs.asdict(result, filter=lambda field, _: field.name not in without)


def op(name, **params):
    return {"op": name, "params": params}
