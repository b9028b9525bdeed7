import random

import pytest
from bustle import CAST, bustling, everything
from millbrook import SACK, TURNS, WELL, claims, each, fields, give, held, mark, op, village
from support import LONG

import evenfall
from evenfall import InvalidError, NotFoundError, StaleError, StorageError


async def test_all_state_reads_back_at_any_tick_after_a_restart_and_after_a_rewind(db):
    async with bustling(db) as world:
        lived = [await everything(world)]
        for _ in range(9):
            await world.advance()
            lived.append(await everything(world))
        assert [await everything(world, tick) for tick in range(10)] == lived
    async with bustling(db) as world:
        assert await everything(world) == lived[9]
        assert await everything(world, 4) == lived[4]
        for tick in (8, 5, 0):
            await world.rewind(tick)
            assert await everything(world) == lived[tick]


def meddling(rng):
    one, other = rng.sample(CAST, 2)
    claim, memory = rng.choice([SACK, WELL, TURNS, f"not {TURNS}"]), rng.choice("mn")
    visibility = rng.choice(["ordinary", "public", "secret", "rumor"])
    choices = [
        op("commit", facts=[{"claim": claim, "visibility": visibility, "known_by": [one]}]),
        op("witness", claims=[claim], space="mill", depth=2),
        op("tell", speaker=one, to=other, claim=claim, lie=rng.random() < 0.5),
        op("adjust", holder=one, claim=claim, accessibility="suppressed"),
        op("forget", holder=one, claim=claim),
        op("retract", claim=claim),
        op("hide", fact=claim, characters=[one]),
        op("move", character=one, to=rng.choice(["mill", "loft", None])),
        op("memory_commit", character=one, type="world", content="Ada", id=memory, claims=[claim]),
        op("memory_evolve", memory=memory, content=f"A day with {other}"),
        op("memory_forget", memory=memory),
    ]
    return rng.choices(choices, k=4)


@pytest.mark.parametrize("seed", range(40 if LONG else 2))
async def test_every_branch_of_a_tangled_history_reads_back_as_it_was_lived(db, seed):
    rng, lived = random.Random(seed), {}
    for _ in range(3):
        async with bustling(db) as world:
            for _ in range(10):
                if lived and rng.random() < 0.3:
                    bookmark = rng.choice(list(lived))
                    await world.rewind(bookmark)
                    assert await everything(world) == lived[bookmark]
                await world.advance(rng.randrange(2))
                await world.batch(meddling(rng), atomic=False)
                lived[await mark(world)] = await everything(world)
    async with bustling(db) as world:
        for bookmark, state in lived.items():
            assert await everything(world, bookmark) == state


async def test_a_long_history_reads_back_at_every_tick(db):
    keys = {"forgetting": {"curve": "power"}, "holdings": [held("ada", SACK)]}
    async with village(db, **keys) as world:
        lived = [await world.holdings("ada")]
        for tick in range(150):
            await world.advance()
            await give(world, "ada", f"chest code {tick // 7}")
            lived.append(await world.holdings("ada"))
    with evenfall.read_world(db) as saved:
        assert [saved.holdings("ada", at=tick) for tick in range(151)] == lived


async def test_a_bookmark_is_a_short_string_that_is_not_a_number(world):
    bookmark = await mark(world)
    assert len(bookmark) < 40
    assert not bookmark.isdigit()


async def test_a_rewind_goes_to_a_moment_between_two_writes(world):
    await world.advance()
    await give(world, "ada", SACK)
    saved = await world.status()
    await give(world, "ada", WELL)
    await world.advance()
    assert fields(await world.rewind(saved.bookmark), "tick", "digest") == (1, saved.digest)
    assert await claims(world, "ada") == await claims(world, "ada", at=1) == [SACK]
    with pytest.raises(InvalidError):
        await world.status(at=2)


async def test_an_abandoned_future_can_still_be_read_and_returned_to(db):
    async with village(db) as world:
        await world.advance()
        await give(world, "ada", SACK)
        await world.advance()
        future = await mark(world)
        await world.rewind(0)
        await world.advance()
        await give(world, "ada", WELL)
    async with village(db) as world:
        assert await claims(world, "ada", at=1) == [WELL]
        assert await claims(world, "ada", at=future) == [SACK]
        assert (await world.rewind(future)).tick == 2
        assert await claims(world, "ada", at=1) == [SACK]


async def test_a_rewind_is_saved_though_nothing_follows_it(db):
    async with village(db) as world:
        await world.advance(3)
        await world.rewind(1)
    with evenfall.read_world(db) as saved:
        assert saved.status().tick == 1


async def test_a_rewind_frees_the_ids_of_its_future(world):
    before = await mark(world)
    for name in ("ada", "bram"):
        await world.ensure(**{"characters" if name == "ada" else "things": ["eve"]})
        await world.commit({"id": "supper", "participants": [name]})
        await world.memory_commit(name, "world", "Rain", id="m", provenance=["supper"])
        assert each(await world.memory_audit("m"), "character") == [name]
        await world.rewind(before)
    with pytest.raises(NotFoundError):
        await world.memory_audit("m")


async def test_a_bookmark_from_another_world_is_not_found(world):
    async with village(seed=99) as other:
        foreign = await mark(other)
    for bookmark in (foreign, "slot-1"):
        with pytest.raises(NotFoundError):
            await world.rewind(bookmark)
        with pytest.raises(NotFoundError):
            await world.status(at=bookmark)
        with pytest.raises(NotFoundError):
            await world.emit("bell", based_on=bookmark)


async def test_a_write_is_stale_only_if_a_rewind_came_after_its_bookmark(db):
    async with village(db) as world:
        old = (await world.prompt("ada")).bookmark
        await world.advance()
        await world.emit("bell", based_on=old)
        new = (await world.rewind(old)).bookmark
    async with village(db) as world:
        for write in (world.advance, world.bookmark, world.commit):
            with pytest.raises(StaleError):
                await write(based_on=old)
        with pytest.raises(StaleError):
            await world.rewind(0, based_on=old)
        await world.emit("horn", based_on=new)
        await world.emit("drum", based_on=(await world.status(at=old)).bookmark)
        assert each(await world.events(), "type") == ["horn", "drum"]


async def test_a_fork_has_the_history_up_to_its_moment_and_goes_its_own_way(db, tmp_path):
    copy = tmp_path / "copy.db"
    async with bustling(db) as world:
        early = (await world.advance(2)).bookmark
        late = await world.advance(3)
        await world.fork(copy, at=3)
        third = await everything(world, 3)
    async with bustling(copy) as world:
        assert await everything(world) == third
        assert (await world.status(at=early)).tick == 2
        with pytest.raises(NotFoundError):
            await world.status(at=late.bookmark)
        assert (await world.advance(2)).digest == late.digest
        await world.advance()
    with evenfall.read_world(db) as saved:
        assert saved.status().tick == 5


async def test_a_fork_holds_no_words_from_after_its_moment(db, tmp_path):
    async with village(db) as world:
        await world.advance()
        await world.capture("ada", "dialogue", "The butler did it")
        await world.fork(tmp_path / "copy.db", at=0)
    assert b"butler" not in (tmp_path / "copy.db").read_bytes()


async def test_a_fork_never_overwrites_a_file(db, world):
    db.write_text("precious")
    with pytest.raises(evenfall.EvenfallError, match="exists"):
        await world.fork(db)
    assert db.read_text() == "precious"


async def test_a_saved_world_is_read_as_it_was_when_opened(db):
    async with village(db) as world:
        with evenfall.read_world(db) as saved:
            await give(world, "ada", TURNS)
            await world.advance()
            assert saved.status().tick == 0
            assert not saved.holds("ada", TURNS, at=0)


async def test_one_writer_at_a_time(db):
    async with village(db) as world:
        with pytest.raises(StorageError):
            async with village(db):
                pass
        assert (await world.advance()).tick == 1
