"""A small cast with nothing on its mind, to which a test adds the YAML that it is about."""

import textwrap

import yaml
from millbrook import each

import evenfall

_TAVERN = """
whim: 0
default_trust: 0.8
spaces: [inn, yard, cell]
characters:
  ann: {name: Ann, space: inn}
  bob: {name: Bob, space: inn}
  cy: {name: Cyril, space: yard}
  di: {name: Di, space: yard}
things: {cup: {name: the cup}, mill: {}}
predicates:
  muddy: {object: none}
  late: {object: none}
  sly: {object: none}
  guilty: {object: none}
  doomed: {object: none}
  loves: {}
  at: {cardinality: one}
  stolen-by: {cardinality: one, firsthand: object}
"""


def story(*texts, **keys):
    """Later lists are added to earlier ones, and later mappings are merged into them."""

    def merged(old, new):
        if isinstance(old, dict) and isinstance(new, dict):
            return old | {key: merged(old.get(key), it) for key, it in new.items()}
        return old + new if isinstance(old, list) and isinstance(new, list) else new

    found = {}
    for text in (_TAVERN, *texts):
        found = merged(found, yaml.safe_load(textwrap.dedent(text)) or {})
    return merged(found, keys)


def tavern(*texts, db=None, hooks=None, **keys):
    return evenfall.open_world(story(*texts, **keys), db, hooks=hooks)


async def knows(world, holder, *claims, **details):
    await world.commit(holdings=[{"holder": holder, "claim": it, **details} for it in claims])


async def holds(world, holder, claim):
    return (await world.holds(holder, claim)).holds


async def said(world):
    """Every telling, as `speaker > hearer: claim`."""
    tellings = (await world.events(type="tell")).items
    return [f"{it.source_entity} > {it.target_entity}: {it.claims[0]}" for it in tellings]


async def done(world, kind, field="source_entity"):
    return each(await world.events(type=kind), field)


async def scores(world, character="ann"):
    """By the action's id and then its roles' values."""
    options = (await world.options(character)).items
    return {" ".join([it.action, *it.roles.values()]): round(it.score, 9) for it in options}


async def answers(world, about, *, asker="bob", of="ann", **keys):
    """A lie ends with `!`."""
    result = await world.question(asker, of, about, **keys)
    return [it.claim + "!" * it.lie for it in result.answers]
