"""The file names a crowd by its space. A plain model lists everyone."""

import random

import pytest
from millbrook import each, mark, op
from support import LONG

import evenfall

ROOMS = ["hall", "yard", "loft"]
FOLK = {f"folk-{n}": "hall" if n < 24 else "yard" for n in range(47)}
"""Each room is a character or two short of a crowd."""


def fair(db):
    cast = {name: {"space": room} for name, room in FOLK.items()}
    scenario = {"spaces": ROOMS, "characters": cast}
    return evenfall.open_world(scenario, db, synchronous="normal")


def some_writes(rng, places, seen):
    """The writes, and after them who is where and who saw each event."""
    writes, places, seen = [], dict(places), seen[:]

    def within(*rooms):
        return {name for name, room in places.items() if room and room in rooms}

    for _ in range(rng.randint(1, 6)):
        who, room, kind = rng.choice(list(places)), rng.choice([*ROOMS, "hall"]), rng.random()
        if kind < 0.45 and places[who] != (goal := None if kind < 0.04 else room):
            writes.append(op("move", character=who, to=goal))
            seen.append({who} | within(places[who], goal))
            places[who] = goal
        elif kind < 0.6:
            name = f"guest-{rng.randrange(10**9)}"
            writes.append(op("ensure", characters={name: {"space": room}}))
            places[name] = room
        elif kind < 0.65:
            writes.append(op("retire", character=who))
            del places[who]
        elif kind < 0.7:
            writes.append(op("emit", type="wink", source_entity=who, private=True))
            seen.append({who})
        else:
            writes.append(op("emit", type="din", space=room, source_entity=who))
            seen.append({who} | within(room))
    return writes, places, seen


async def agree(world, rng, places, seen, at=None):
    events = (await world.events(at=at, limit=1000)).items
    assert each(events, "seen_by") == list(map(sorted, seen))
    for name in rng.sample(sorted(set(places).union(*seen)), 6):
        wanted = [event.id for event in events if name in event.seen_by]
        page = await world.events(name, at=at, limit=7)
        listed = each(page, "id")
        while page.next_cursor:
            page = await world.events(name, at=at, limit=7, cursor=page.next_cursor)
            listed += each(page, "id")
        assert listed == wanted
        context = await world.context(name, max_events=30, at=at)
        assert each(context.what_happened, "id") == wanted[-30:]


@pytest.mark.parametrize("seed", range(150 if LONG else 4))
async def test_a_crowd_is_those_who_were_there(tmp_path, seed):
    rng, places, seen, db = random.Random(seed), FOLK, [], tmp_path / "fair.db"
    doomed = op("move", character="nobody", to="hall")
    for opening in range(3):
        async with fair(db) as world:
            saves = [(await mark(world), places, seen)]
            for _ in range(12):
                (writes, *after), kind = some_writes(rng, places, seen), rng.random()
                if kind < 0.15:
                    bookmark, *after = rng.choice(saves)
                    await world.rewind(bookmark)
                elif kind < 0.3:
                    with pytest.raises(evenfall.NotFoundError):
                        await world.batch([*writes, doomed])
                    continue
                elif kind < 0.5:
                    undone = op("batch", ops=[*some_writes(rng, places, seen)[0], doomed])
                    await world.batch([undone, *writes], atomic=False)
                else:
                    await world.batch(writes)
                places, seen = after
                saves.append((await mark(world), places, seen))
            await agree(world, rng, places, seen)
            bookmark, *then = rng.choice(saves)
            await agree(world, rng, *then, at=bookmark)
            if rng.random() < 0.5:
                db, (places, seen) = tmp_path / f"fork-{opening}.db", then
                await world.fork(db, at=bookmark)
