"""A character that an edit renames keeps all that format 2 works out or stores apart."""

import json

import pytest
from millbrook import SACK, each, give, op, plain, village

KEYS = {
    "forgetting": {"curve": "exponential", "half_life": 1, "forget_below": 0.05},
    "memory_forgetting": {"curve": "exponential", "half_life": 1, "forget_below": 0.01},
    "characters": {"folk": {"count": 25, "space": "mill"}},
}
LOST = [f"not chest code {n}" for n in range(130)]


async def story_of_the_guest(db, is_edited, restarts):
    async with village(db, **KEYS) as world:
        await world.ensure(characters={"imp": {"name": "Guest", "space": "lane"}})
        await world.emit("din", space="mill")
        await world.move("imp", "mill")
        await world.commit(facts=[{"claim": it, "known_by": ["imp"]} for it in LOST])
        await world.batch([op("forget", holder="imp", claim=it) for it in LOST])
        await give(world, "imp", SACK)
        await give(world, "ada", "imp likes ring")
        await world.memory_commit("imp", "world", "Rain")
        await world.memory_commit("imp", "world", "Digits", claims=LOST[:1], pinned=True)
        await world.feel("imp", v=1)
        await world.advance(2)
        await world.emit("bell", space="mill")
    keys, found = KEYS | ({"spaces": {"imp": {"name": "Imp Hill"}}} if is_edited else {}), []
    for ticks in [1, 5] if restarts else [6]:
        async with village(db, **keys) as world:
            name = "imp-2" if is_edited else "imp"
            for _ in range(ticks):
                await world.emit("horn", space="mill")
                await world.advance()
                results = [
                    await world.context(name),
                    await world.recall(name),
                    *(await world.why(name, SACK)).history,
                    *(await world.why("ada", f"{name} likes ring")).history,
                ]
                found += [*map(plain, results), each(await world.events(name), "id", "seen_by")]
            if ticks > 1:
                await world.rewind(1)
                await world.advance(7)
                found += [plain(await read(name)) for read in (world.context, world.recall)]
    return json.loads(json.dumps(found).replace("imp-2", "imp"))


@pytest.mark.parametrize("restarts", [False, True])
async def test_one_who_is_renamed_fades_forgets_and_sees_as_before(tmp_path, restarts):
    plainly = await story_of_the_guest(tmp_path / "a.db", False, restarts)
    renamed = await story_of_the_guest(tmp_path / "b.db", True, restarts)
    for one, other in zip(plainly, renamed, strict=True):
        assert one == other


async def test_a_crowded_space_that_is_renamed_keeps_its_audience(db):
    async with village(db) as world:
        await world.ensure(spaces=["fair"], characters={"folk": {"count": 25, "space": "fair"}})
        await world.emit("din", space="fair")
        await world.move("ada", "fair")
    for kind in ("bell", "horn"):
        async with village(db, characters={"fair": {"name": "Mr Fair"}}) as world:
            await world.emit(kind, space="fair-2")
            heard = await world.events("ada")
            crowds = [len(it.seen_by) for it in (await world.events(space="fair-2")).items]
            shown = (await world.context("folk-1")).what_happened
    assert each(heard, "type") == ["move", "bell", "horn"]
    assert crowds == [25, 27, 26, 26]
    assert each(shown, "type") == ["din", "move", "bell", "horn"]
    assert len(set(each(shown, "space"))) == 1 and shown[0].space
