import pytest
from millbrook import SACK, TURNS, claims, digest, each, fields, give, plain, village

import evenfall
from evenfall import ConflictError, InvalidError, NotFoundError, RefusedError


async def test_a_world_needs_only_characters():
    async with evenfall.open_world({"characters": ["ada"]}) as world:
        status = await world.status()
        assert fields(status, "tick", "phase", "seed") == (0, "start", 0)
        assert status.time == "2025-01-01T00:00:00Z"
        assert fields(await world.character("ada"), "type", "space") == ("persona", None)


async def test_ensure_creates_what_is_missing_and_is_repeatable(world):
    wanted = {
        "characters": {"ada": {"name": "Other", "space": "lane"}, "eve": {"space": "weir"}},
        "things": ["ring", "key"],
        "spaces": ["weir"],
        "connections": [{"from": "weir", "to": "mill"}],
        "predicates": {"fears": {}, "in": {"cardinality": "one"}},
        "triggers": [{"id": "late", "condition": {"type": "time_elapsed", "seconds": 5}}],
    }
    assert set((await world.ensure(**wanted)).created) == {"eve", "key", "weir", "fears", "late"}
    before = await digest(world)
    assert (await world.ensure(**wanted)).created == []
    assert await digest(world) == before
    assert fields(await world.character("ada"), "name", "space") == ("Ada Finch", "mill")


@pytest.mark.parametrize(
    "clash",
    [
        {"predicates": {"in": {"cardinality": "many"}}},
        {"predicates": {"turns": {"object": "value"}}},
        {"characters": {"dov": {"type": "persona"}}},
        {"characters": ["ring"]},
        {"spaces": ["ada"]},
        {"spaces": {"mill": {"type": "virtual"}}},
        {"characters": {"eve": {"name": "Bram"}}},
    ],
    ids=str,
)
async def test_a_conflict_in_ensure_creates_nothing(world, clash):
    with pytest.raises(ConflictError):
        await world.ensure(things=["key"], **clash)
    assert (await world.ensure(things=["key"])).created == ["key"]


async def test_count_numbers_characters_from_one(world):
    made = await world.ensure(characters={"hand": {"count": 2, "name": "Hand", "space": "mill"}})
    assert made.created == ["hand-1", "hand-2"]
    assert (await world.character("Hand 2")).id == "hand-2"


async def test_ensure_cannot_overfill_a_room(world):
    with pytest.raises(RefusedError, match="capacity"):
        await world.ensure(characters={"hand": {"count": 2, "space": "loft"}})


async def test_one_who_came_later_is_not_found_in_the_past(world):
    await world.advance()
    await world.ensure(characters=["eve"])
    with pytest.raises(NotFoundError):
        await world.character("eve", at=0)


async def test_update_replaces_what_it_is_given(world):
    await world.update("ada", profile={"job": "miller"}, access=["locked"])
    await world.advance()
    ada = await world.update("ada", name="Mrs Wren")
    assert fields(ada, "name", "profile", "access") == ("Mrs Wren", {"job": "miller"}, ["locked"])
    assert await world.character("Mrs Wren") == ada
    assert (await world.character("Ada Finch", at=0)).id == "ada"
    with pytest.raises(NotFoundError):
        await world.character("Ada Finch")
    assert (await world.update("ada", profile={}, access=[])).profile == {}


async def test_only_a_group_has_members(world):
    await world.ensure(characters={"guild": {"type": "group"}})
    assert (await world.update("guild", members=["Bram"])).members == ["bram"]
    with pytest.raises(InvalidError):
        await world.update("ada", members=["bram"])


async def test_the_retired_leave_and_what_they_held_stays_readable():
    async with village(forgetting={"curve": "salience"}) as world:
        await give(world, "bram", SACK)
        await world.retire("bram")
        await world.advance(2)
        assert fields(await world.character("bram"), "retired", "space") == (True, None)
        assert (await world.holds("bram", SACK)).confidence == 1
        assert (await world.witness(["bram in well"], space="mill")).witnesses == ["ada"]
        assert "bram" not in (await world.emit("thunder")).seen_by
        assert await claims(world, "ada") == ["bram in well"]


RETIRED = {
    "speak": lambda world: world.tell("bram", "ada", SACK),
    "hear": lambda world: world.tell("ada", ["cleo", "bram"], SACK, lie=True),
    "be given": lambda world: give(world, "bram", TURNS),
    "know": lambda world: world.commit(facts=[{"claim": TURNS, "known_by": ["bram"]}]),
    "witness": lambda world: world.witness([TURNS], witnesses=["bram"]),
    "take part": lambda world: world.commit({"participants": ["bram"]}),
    "be shown": lambda world: world.reveal("stash", ["bram"]),
    "move": lambda world: world.move("bram", "lane"),
    "emit": lambda world: world.emit("wave", source_entity="bram"),
    "relate": lambda world: world.relate("bram", "ada"),
    "feel": lambda world: world.feel("bram", v=1),
    "capture": lambda world: world.capture("bram", "quest", "Done"),
    "play": lambda world: world.session_start("bram"),
    "remember": lambda world: world.memory_commit("bram", "world", "Rain"),
}


@pytest.mark.parametrize("deed", RETIRED)
async def test_the_retired_neither_act_nor_learn(deed):
    async with village(facts=[{"id": "stash", "claim": SACK, "known_by": ["bram"]}]) as world:
        await world.retire("bram")
        with pytest.raises(RefusedError, match="retired"):
            await RETIRED[deed](world)


async def test_the_environment_changes_only_in_what_is_given():
    async with village(environment={"weather": "fog", "location": "a valley"}) as world:
        await world.set_environment(weather="rain")
        assert plain((await world.status()).environment) == {
            "weather": "rain",
            "location": "a valley",
            "ambiance": None,
        }


async def test_a_snapshot_shows_the_whole_stage():
    async with village(connections=[{"from": "mill", "to": "lane"}]) as world:
        await world.relate("ada", "bram")
        for n in range(22):
            await world.emit(f"bell-{n}")
        shot = await world.snapshot()
        assert shot.status == await world.status()
        assert each(shot.spaces, "id") == ["mill", "lane", "loft"]
        assert [(it["from"], it["to"]) for it in shot.connections] == [("mill", "lane")]
        assert plain(shot.characters[0]) == plain(await world.character("ada")) | {
            "relationships": plain(await world.relationships("ada"))["items"]
        }
        assert each(shot.recent_events, "type") == [f"bell-{n}" for n in range(2, 22)]
        assert (await world.snapshot(max_events=0)).recent_events == []
