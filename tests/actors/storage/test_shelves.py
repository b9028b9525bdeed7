"""Canon and lost claims, once there are too many for a snapshot."""

import random
import sqlite3
from contextlib import closing

import pytest
import trio
from millbrook import each, mark, op, village
from support import LONG

import evenfall
from evenfall.actors.storage.shelves import StoredShelf
from evenfall.actors.storage.writer import Writer

CLAIMS = [f"not chest code {n}" for n in range(200)]
WATCHED = CLAIMS[::5]
"""Ada has a memory of each of these."""


def some_writes(rng, state, count):
    """The writes, and after them what is true, what Ada holds and what she has lost."""
    writes, (true, held, lost) = [], map(set, state)
    for claim in rng.sample(CLAIMS, count):
        if claim in true and rng.random() < 0.5:
            writes.append(op("retract", claim=claim))
            true.remove(claim)
            continue
        if claim not in held:
            writes.append(op("commit", facts=[{"claim": claim, "known_by": ["ada"]}]))
            true, held, lost = true | {claim}, held | {claim}, lost - {claim}
        if rng.random() < 0.8:
            writes.append(op("forget", holder="ada", claim=claim))
            held, lost = held - {claim}, lost | {claim}
    return writes, (true, held, lost)


async def agree(world, state, at=None):
    true, _, lost = state
    assert set(each(await world.recall("ada", limit=99, at=at), "content")) == set(WATCHED) - lost
    assert sorted(each(await world.facts(limit=1000, at=at), "claim")) == sorted(true)


async def chatter(world, times):
    """Enough changes for snapshots, and none of them to a shelf."""
    for _ in range(times):
        bonds = [op("relate", character="ada", toward="bram", trust=it % 2) for it in range(60)]
        moves = [op("move", character="bram", to=it) for it in ["lane", "mill"] * 40]
        await world.batch([*bonds, *moves])


async def refuse(*_):
    raise evenfall.StorageError("the disk is full.")


async def queued(world, batches):
    """Writes that wait together share a commit."""
    async with trio.open_nursery() as nursery:
        for writes in batches:

            async def write(writes=writes, task_status=None):
                task_status.started()
                await world.batch(writes)

            await nursery.start(write)


@pytest.mark.parametrize("seed", range(60 if LONG else 1))
async def test_a_large_shelf_is_as_it_was_left(tmp_path, monkeypatch, seed):
    rng, db, state = random.Random(seed), tmp_path / "first.db", (set(), set(), set())
    memory = {"character": "ada", "type": "world"}
    async with village(db) as world:
        await world.batch(
            [op("memory_commit", **memory, content=it, claims=[it]) for it in WATCHED]
        )
        saves = [(await mark(world), state)]
        for _ in range(4):
            writes, state = some_writes(rng, state, 200)
            await world.batch(writes)
    with closing(sqlite3.connect(db)) as file:
        assert {it for (it,) in file.execute("SELECT actor FROM shelves")} == {"ada", "the stage"}
    for opening in range(3):
        async with village(db) as world:
            for kind in rng.sample(["rewind", "rewind", "fail", "share", "chatter", "write"], 6):
                saves.append((await mark(world), state))
                if kind == "rewind":
                    bookmark, state = rng.choice(saves)
                    await world.rewind(bookmark)
                elif kind == "chatter":
                    await chatter(world, 12)
                elif kind == "fail":
                    with monkeypatch.context() as patch, pytest.raises(evenfall.StorageError):
                        patch.setattr(Writer, "commit", refuse)
                        await world.batch(some_writes(rng, state, 200)[0])
                else:
                    batches = []
                    for _ in range(5 if kind == "share" else 1):
                        writes, state = some_writes(rng, state, rng.choice([9, 150]))
                        batches.append(writes)
                    await queued(world, batches)
                await agree(world, state)
            bookmark, then = rng.choice(saves)
            await agree(world, then, bookmark)
            if rng.random() < 0.4:
                db, saves = tmp_path / f"fork-{opening}.db", []
                await world.fork(db)


@pytest.mark.parametrize("is_marked", [True, False])
async def test_a_shelf_outlasts_a_rewind_to_before_it_was_put_in_the_file(db, is_marked):
    async with village(db) as world:
        memories = ({"content": it, "claims": [it]} for it in WATCHED)
        await world.batch(
            [op("memory_commit", character="ada", type="world", **it) for it in memories]
        )
        state = set(), set(), set()
        for rng in map(random.Random, range(2)):
            writes, state = some_writes(rng, state, 200)
            await world.batch(writes)
            before = await mark(world) if is_marked else (await world.status()).bookmark
            await chatter(world, 15)
            await world.rewind(before)
            await chatter(world, 15)
            await agree(world, state)
    async with village(db) as world:
        await agree(world, state)


async def test_playing_on_never_reads_a_whole_shelf(tmp_path, monkeypatch):
    monkeypatch.setattr(StoredShelf, "items", lambda _: pytest.fail("a snapshot read it all"))
    async with village(tmp_path / "w.db") as world:
        await chatter(world, 1)
        await world.batch(some_writes(random.Random(0), [(), (), ()], len(CLAIMS))[0])
        await chatter(world, 8)
    with closing(sqlite3.connect(tmp_path / "w.db")) as file:
        query = "SELECT count(shelf) FROM snapshots WHERE actor = 'ada'"
        assert file.execute(query).fetchone()[0] > 1
