"""The village in which Constable Pike reasons, and ways to look into his mind."""

import pytest
import yaml

import evenfall

VILLAGE = yaml.safe_load("""
characters: {pike: {}, ann: {}, bea: {}, cal: {}, jem: {}, edgar: {}}
things: [chalice, mill, inn, barn]
default_trust: 0.8
predicates:
  muddy: {object: none}
  late: {object: none}
  furtive: {object: none}
  watched: {object: none}
  liar: {object: none}
  met: {}
  said: {object: value}
  slept-at: {cardinality: one}
  stolen-by: {cardinality: one, firsthand: object}
""")
MUDDY, CLEAN, LATE = "jem muddy", "not jem muddy", "jem late"
FURTIVE, WATCHED = "jem furtive", "jem watched"
JEM, EDGAR = "chalice stolen-by jem", "chalice stolen-by edgar"
MILL, INN, BARN = "jem slept-at mill", "jem slept-at inn", "jem slept-at barn"
HALVING = {"curve": "exponential", "half_life": 1, "forget_below": 0.01}

either_weighing = pytest.mark.parametrize("weighing", ["strongest", "evidence"])


def story(*rules, **keys):
    """Each rule is the inside of a YAML mapping. One with no id is `r1`, `r2` and so on."""
    listed = [{"id": f"r{n}"} | yaml.safe_load(f"{{{it}}}") for n, it in enumerate(rules, 1)]
    declared = {key: VILLAGE[key] | keys.get(key, {}) for key in ("characters", "predicates")}
    return VILLAGE | {"rules": listed} | keys | declared


def village(*rules, db=None, hooks=None, **keys):
    return evenfall.open_world(story(*rules, **keys), db, hooks=hooks, synchronous="normal")


def weighing_evidence(*rules, **keys):
    return village(*rules, weighing="evidence", **keys)


async def give(world, *claims, to="pike", **details):
    await world.commit(holdings=[{"holder": to, "claim": it, **details} for it in claims])


async def lie(world, speaker, claim, to="pike", **details):
    """Gives what the first hearer made of it."""
    return (await world.tell(speaker, to, claim, lie=True, **details)).hearers[0]


async def trust(world, toward, value):
    await world.relate("pike", toward, trust=value)


async def mind(world, holder="pike"):
    """The confidence in each claim, withheld or not, to nine places."""
    items = (await world.holdings(holder, include_withheld=True)).items
    return {it.claim: round(it.confidence, 9) for it in items}


async def sure(world, claim, holder="pike"):
    """None if it has no such holding."""
    return (await mind(world, holder)).get(claim)


async def history(world, claim, holder="pike"):
    return [it.change for it in (await world.why(holder, claim)).history]


async def grounds(world, claim, holder="pike"):
    found = (await world.why(holder, claim)).grounds
    return sorted((it.claim, it.origin, round(it.weight, 9)) for it in found)


def dempster(support, rival):
    return round(support * (1 - rival) / (1 - support * rival), 9)
