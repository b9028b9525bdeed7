import pytest
from millbrook import each, fields, plain, village

from evenfall import RefusedError


def way(start, end, **details):
    return {"from": start, "to": end, **details}


def roads(*connections, **keys):
    spaces = {"ford": {}, "hill": {}}
    return village(spaces=spaces, connections=list(connections), seconds_per_tick=60, **keys)


async def test_without_connections_everywhere_is_next_door(world):
    await world.advance()
    moved = await world.move("ada", "loft")
    assert plain(moved) == {"space": "loft", "arrives_at": 1, "route": ["loft"]}


@pytest.mark.parametrize(
    ("direct", "leg", "route"),
    [
        ({"traversal_time": 30}, {"traversal_time": 10, "distance": 99}, ["ford", "hill"]),
        ({"traversal_time": 20, "distance": 5}, {"traversal_time": 10}, ["ford", "hill"]),
        ({"traversal_time": 20, "distance": 4}, {"traversal_time": 10, "distance": 2}, ["hill"]),
        ({"accessibility": "locked"}, {"traversal_time": 10}, ["ford", "hill"]),
    ],
    ids=["time", "distance", "hops", "open"],
)
async def test_the_route_goes_by_time_then_distance_then_hops(direct, leg, route):
    ways = way("mill", "ford", **leg), way("hill", "ford", **leg), way("mill", "hill", **direct)
    async with roads(*ways) as world:
        assert (await world.move("ada", "hill")).route == route


async def test_a_door_needs_its_word_in_the_characters_access():
    async with roads(way("mill", "loft", accessibility="brass-key")) as world:
        with pytest.raises(RefusedError, match="access"):
            await world.move("ada", "loft")
        await world.update("ada", access=["brass-key"])
        assert (await world.move("ada", "loft")).space == "loft"


@pytest.mark.parametrize("word", ["Hidden", "locked", "Brass Key"])
async def test_a_door_opens_to_its_word_typed_the_same_way(word):
    async with roads(way("mill", "loft", accessibility=word)) as world:
        await world.update("ada", access=[word])
        assert (await world.move("ada", "loft")).space == "loft"


async def test_a_one_way_connection_leads_nowhere_back():
    async with roads(way("mill", "ford", bidirectional=False)) as world:
        await world.move("ada", "ford")
        assert (await world.context("ada")).adjacent_spaces == []
        with pytest.raises(RefusedError, match="no route"):
            await world.move("ada", "mill")


async def test_no_route_is_needed_to_teleport_or_to_leave_and_enter_the_stage():
    async with roads(way("mill", "ford", traversal_time=600)) as world:
        assert (await world.move("ada", "ford", teleport=True)).space == "ford"
        assert (await world.move("bram", None)).space is None
        assert (await world.move("bram", "hill")).space == "hill"


async def test_capacity_always_holds(world):
    await world.move("ada", "loft")
    await world.move("ada", "loft")
    await world.move("cleo", None)
    for name, teleport in (("bram", False), ("bram", True), ("cleo", False)):
        with pytest.raises(RefusedError, match="capacity"):
            await world.move(name, "loft", teleport=teleport)


async def test_a_trip_takes_the_whole_ticks_in_its_total_time():
    ways = way("mill", "ford", traversal_time=80), way("ford", "hill", traversal_time=99)
    async with roads(*ways) as world:
        await world.advance()
        assert fields(await world.move("ada", "hill"), "space", "arrives_at") == (None, 3)
        await world.advance(2)
        spaces = [(await world.character("ada", at=tick)).space for tick in range(4)]
        assert spaces == ["mill", None, None, "hill"]


async def test_a_trip_shorter_than_a_tick_is_over_at_once():
    async with roads(way("mill", "ford", traversal_time=59)) as world:
        assert (await world.move("ada", "ford")).space == "ford"


async def test_a_traveller_is_nowhere_keeps_its_place_and_cannot_turn_back():
    async with roads(way("mill", "loft", traversal_time=60)) as world:
        await world.move("ada", "loft")
        assert (await world.emit("bell", space="loft")).seen_by == []
        with pytest.raises(RefusedError, match="capacity"):
            await world.move("bram", "loft", teleport=True)
        for to in ("mill", None):
            with pytest.raises(RefusedError, match="on the way"):
                await world.move("ada", to, teleport=True)


async def test_a_traveller_who_retires_frees_its_place_and_never_arrives():
    async with roads(way("mill", "loft", traversal_time=60)) as world:
        await world.move("ada", "loft")
        await world.retire("ada")
        await world.move("bram", "loft")
        await world.advance()
        assert (await world.emit("bell", space="loft")).seen_by == ["bram"]


async def test_a_move_is_seen_at_either_end_and_not_on_the_way():
    async with roads(way("mill", "lane"), way("lane", "ford")) as world:
        await world.move("dov", "ford")
        await world.move("ada", "ford")
        assert (await world.events(type="move")).items[-1].seen_by == ["ada", "bram", "dov"]


async def test_a_trip_logs_its_departure_and_its_arrival():
    async with roads(way("mill", "lane", traversal_time=60)) as world:
        await world.move("ada", "lane")
        await world.advance()
        assert each(await world.events(), "tick", "seen_by") == [
            (0, ["ada", "bram"]),
            (1, ["ada", "cleo", "dov"]),
        ]


async def test_travellers_arrive_before_the_ticks_beats():
    script = [{"at": 1, "witness": {"claims": ["wheel turns"], "space": "ford"}}]
    async with roads(way("mill", "ford", traversal_time=60), script=script) as world:
        await world.move("ada", "ford")
        await world.advance()
        assert await world.holds("ada", "wheel turns")


async def test_a_thing_can_be_moved_and_takes_no_room(world):
    await world.move("ring", "loft")
    await world.move("ada", "loft")
    assert (await world.character("ring")).space == "loft"
    assert (await world.context("ada")).who_is_here == []
