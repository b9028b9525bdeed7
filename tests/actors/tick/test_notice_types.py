"""A type checker sees a union of notices, and a running program one class."""

import pickle
from typing import get_args

import attrs
import trio

import evenfall
from evenfall.actors.tick import backlog, notices

STORY = {
    "characters": ["ann"],
    "vocabulary": "open",
    "triggers": [{"id": "dawn", "condition": {"type": "time_elapsed", "seconds": 1}}],
    "script": [
        {"at": 1, "forget": {"holder": "ann", "claim": "key in well"}},
        {"at": 1, "witness": {"claims": ["key in well"], "witnesses": ["ann"]}},
    ],
}


async def one_of_each_kind(db):
    async with evenfall.open_world(STORY, db) as world:
        await world.ensure(things=["bob"])
    async with evenfall.open_world(STORY | {"characters": ["ann", "bob"]}, db) as world:
        with world.subscribe() as subscription:
            seen = subscription.poll()
            await world.advance()
            seen += subscription.poll()
            await world.advance(3)
            await world.rewind(0)
            seen += subscription.poll()
            await world.compact()
    return {it.kind: it for it in seen + subscription.poll()}


def test_each_kind_has_the_fields_that_its_type_promises_and_none_in_the_rest(monkeypatch, db):
    monkeypatch.setattr(backlog, "BACKLOG", 2)
    seen = trio.run(one_of_each_kind, db)
    assert seen.keys() == notices.KINDS
    for shape in evenfall.Notice.__subclasses__():
        types = dict(shape.__annotations__)
        for notice in map(seen.get, get_args(types.pop("kind"))):
            promised = {name for name, it in types.items() if type(None) not in get_args(it)}
            given = {name for name, it in attrs.asdict(notice).items() if it is not None}
            assert promised <= given <= {"kind", "tick", "bookmark", *types}
            assert type(notice) is evenfall.Notice


def test_a_notice_can_be_made_matched_changed_and_pickled():
    notice = evenfall.Notice("belief", 2, "mark", holder="ann")
    assert pickle.loads(pickle.dumps(notice)) == attrs.evolve(notice, dropped=None)
    match notice:
        case evenfall.Notice("belief", tick, holder=holder):
            matched = tick, holder
    assert matched == (2, "ann")
