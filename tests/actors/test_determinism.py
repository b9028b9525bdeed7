import os
import random
import subprocess
import sys

import bustle
import pytest
import trio
from bustle import bustling, digest_after
from millbrook import SACK, digest, each, give, held, hooked, village

import evenfall


@pytest.fixture(scope="module")
def straight():
    return trio.run(digest_after, 10)


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_the_hash_seed_does_not_matter(straight, hash_seed):
    env = os.environ | {"PYTHONHASHSEED": hash_seed}
    printed = subprocess.check_output([sys.executable, bustle.__file__, "10"], env=env, text=True)
    assert printed.strip() == straight


async def test_delays_in_async_hooks_do_not_matter(straight):
    assert await digest_after(10, delay_s=0.003) == straight


async def test_restarts_do_not_matter(straight, db):
    for ticks in (0, 5, 1, 3, 1):
        last = await digest_after(ticks, db=db)
    assert last == straight


async def test_a_rewind_plays_again_as_it_did(straight):
    async with bustling() as world:
        await world.advance(7)
        await give(world, "cleo", SACK)
        await world.rewind(3)
        assert (await world.advance(7)).digest == straight


async def test_reads_and_bookmarks_do_not_matter(straight):
    async with bustling() as world:
        for _ in range(10):
            await world.bookmark()
            await world.prompt("ada", "day", ranker="bm25")
            await world.advance()
        assert await digest(world) == straight


async def test_another_seed_is_another_story(straight):
    assert await digest_after(10, seed=6) != straight


async def test_the_digest_is_of_the_history_and_not_only_the_state(world):
    before = await digest(world)
    await world.set_environment(weather="fog")
    fog = await digest(world)
    await world.set_environment(weather="sun")
    await world.set_environment(weather="fog")
    assert len({before, fog, await digest(world)}) == 3


async def test_how_writes_share_commits_does_not_matter():
    async with village() as world:
        for _ in range(20):
            await world.emit("bell")
        apart = await digest(world)
    async with village() as world:
        async with trio.open_nursery() as nursery:
            for _ in range(20):
                nursery.start_soon(world.emit, "bell")
        assert await digest(world) == apart


async def test_a_bystander_in_another_room_leaves_the_others_draws_alone():
    async def play(bystanders):
        draws = {}
        async with village(
            hooks=hooked(turn=lambda me: draws.setdefault(me.id, []).append(me.rng.random())),
            spaces={"island": {}},
            characters={name: {"space": "island"} for name in bystanders},
            connections=[{"from": "mill", "to": "lane"}, {"from": "mill", "to": "loft"}],
            holdings=[held(name, SACK) for name in (*bystanders, "ada")],
            behaviours=["gossip", "wander"],
        ) as world:
            await world.advance(15)
            seen = each(await world.events("bram"), "tick", "type", "source_entity", "space")
        assert len(set(draws["ada"] + draws["bram"])) == 30
        return seen, draws["ada"]

    assert await play([]) == await play(["aaron", "zed"])


def test_a_run_leaves_the_global_generator_alone():
    before = random.getstate()
    evenfall.run(bustle.BUSTLE, ticks=3).close()
    assert random.getstate() == before
