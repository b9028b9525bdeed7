import pytest
from millbrook import SACK, TURNS, WELL, claims, each, fields, hooked, mark, op, story, village

import evenfall

GRUFF = {
    "id": "gruff",
    "then": [{"relate": {"character": "ada", "toward": "bram", "by": {"trust": -0.125}}}],
}
REFUSED = {"tell": {"speaker": "ada", "to": "bram", "claim": SACK}}
RINGS = {"emit": {"type": "bell"}}


async def saved(db, **keys):
    async with village(db, **keys) as world:
        await world.advance(2)
        return await mark(world)


async def trust(world):
    return each(await world.relationships("ada"), "trust")


async def test_a_patch_is_played_once_however_often_the_save_is_opened(db):
    await saved(db)
    marks = set()
    for _ in range(3):
        async with village(db, patches=[GRUFF]) as world:
            assert await trust(world) == [0.375]
            marks.add(await mark(world))
    assert len(marks) == 1


async def test_a_rewind_to_before_a_patch_plays_it_there_and_a_read_of_the_past_does_not(db):
    old = await saved(db)
    async with village(db, patches=[GRUFF, {"id": "bell", "then": [RINGS]}]) as world:
        patched = await mark(world)
        assert not await world.relationships("ada", at=old)
        for target in (old, patched, 0, 0):
            assert await world.rewind(target) == await world.status()
            assert (await trust(world), len(await world.events())) == ([0.375], 1)


async def test_a_slot_is_patched_as_it_is_loaded_and_a_new_game_is_not(db):
    async with village(db) as world:
        await world.save("old")
        await world.advance(2)
        await world.compact()
    async with village(db, patches=[GRUFF]) as world:
        await world.new_game()
        await world.compact()
    async with village(db, patches=[GRUFF]) as world:
        assert await trust(world) == []
        for name in ("old", "patched", "old"):
            await world.load(name)
            assert await trust(world) == [0.375]
            await world.save("patched")


async def test_a_new_world_counts_every_patch_as_played(db):
    for _ in range(2):
        async with village(db, patches=[GRUFF]) as world:
            await world.advance()
            await world.rewind(0)
            assert await trust(world) == []


async def test_a_later_patch_sees_the_edit_and_the_patches_before_it(db):
    await saved(db)
    sees = {"id": "sees", "then": [{"witness": {"claims": [SACK], "witnesses": ["eve"]}}]}
    tells = {"id": "tells", "then": [{"tell": {"speaker": "eve", "to": "Bram", "claim": SACK}}]}
    async with village(db, characters={"eve": {}}, patches=[sees, tells]) as world:
        assert await claims(world, "bram") == [SACK]


async def test_a_refused_patch_changes_nothing_says_why_and_stops_no_other(db):
    await saved(db)
    patches = [{"id": "bad", "then": [RINGS, REFUSED | {"required": True}]}, GRUFF]
    async with village(db, patches=patches) as world:
        with world.subscribe(["skipped"]) as notices:
            (notice,) = notices.poll()
        assert fields(notice, "origin", "patch", "operation") == ("patch", "bad", "tell")
        assert notice.error == "refused" and "ada does not hold" in notice.reason
        assert (len(await world.events()), await trust(world)) == (0, [0.375])
        await world.witness([SACK], witnesses=["ada"])
    async with village(db, patches=patches) as world:
        assert await claims(world, "bram") == []


async def test_a_refused_patch_is_tried_again_once_it_is_mended(db):
    await saved(db)
    for then, bells in ([RINGS, REFUSED], 0), ([RINGS], 1), ([RINGS, RINGS], 1):
        async with village(db, patches=[{"id": "bell", "then": then}]) as world:
            assert len(await world.events()) == bells


async def test_a_batch_that_is_not_atomic_lets_a_write_of_a_patch_fall_alone(db):
    await saved(db)
    maybe = {"batch": {"atomic": False, "ops": [op("tell", **REFUSED["tell"])]}}
    async with village(db, patches=[{"id": "bell", "then": [maybe, RINGS]}]) as world:
        assert each(await world.events(), "type") == ["bell"]


async def test_a_patch_whose_hook_fails_lets_the_player_load_and_is_tried_next_time(db):
    await saved(db)
    lie = {"id": "lie", "then": [{"tell": REFUSED["tell"] | {"lie": True}}]}
    async with village(db, hooked(believe=lambda me, telling: 1 / 0), patches=[lie]) as world:
        assert await claims(world, "bram") == []
    async with village(db, patches=[lie]) as world:
        assert await claims(world, "bram") == [SACK]


async def test_a_patch_may_bring_a_name_an_id_and_a_predicate_that_play_has_taken(db):
    async with village(db) as world:
        await world.update("dov", name="Marcus")
        await world.ensure(things=["smith"], predicates={"owes": {"object": "value"}})
        await world.witness(["smith in well", "ada owes a groat"], witnesses=["ada"])
    brings = {"characters": {"smith": {"name": "Marcus"}}, "predicates": {"owes": {}}}
    then = [{"ensure": brings}, {"witness": {"claims": ["ada owes smith"], "witnesses": ["smith"]}}]
    async with village(db, patches=[{"id": "smith", "then": then}]) as world:
        with world.subscribe() as notices:
            assert each(notices.poll(), "id", "new_id") == [
                ("smith", "smith-2"),
                ("owes", "owes-2"),
            ]
        assert (await world.character("smith")).name == "Marcus"
        assert await claims(world, "smith") == ["ada owes smith"]
        assert sorted(await claims(world, "ada")) == ["ada owes-2 a groat", "smith-2 in well"]


async def test_a_patch_mends_a_wrong_fact_and_triggers_hear_of_it(db):
    await saved(db, facts=[{"claim": WELL, "known_by": ["ada"]}])
    mend = {"commit": {"facts": [{"claim": SACK, "known_by": ["ada"]}, TURNS]}}
    knows = {"type": "holds", "holder": "ada", "claim": SACK}
    trigger = {"id": "knows", "condition": knows, "target_phase": "hunt"}
    async with village(db, patches=[{"id": "ring", "then": [mend]}], triggers=[trigger]) as world:
        assert (await claims(world, "ada"), (await world.status()).phase) == ([SACK], "hunt")


@pytest.mark.parametrize(
    ("patches", "words"),
    [
        ([GRUFF, GRUFF], "declared twice"),
        ([{"id": "x"}], "then"),
        ([{"id": "x", "then": [{"retire": {"character": "adda"}}]}], "Did you mean 'ada'"),
        ([{"id": "x", "then": [{"rewind": {"to": 0}}]}], "rewind"),
        ([{"id": "x", "then": [{"erase": {"text": "ring"}}]}], "erase"),
    ],
)
def test_a_mistake_in_a_patch_is_found_as_the_file_is_read(patches, words):
    with pytest.raises(evenfall.EvenfallError, match=words):
        evenfall.load_scenario(story(patches=patches))
