import pytest
from millbrook import SACK, TURNS, WELL, claims, each, fields, held, hooked, village

from evenfall import ConflictError

STASH = {"id": "stash", "claim": SACK, "known_by": ["ada"]}
BELLS = {"type": "event_count", "event_type": "bell", "threshold": 1}


def bell(at, kind="bell"):
    return {"at": at, "emit": {"type": kind}}


async def played(db, ticks=2, **keys):
    async with village(db, **keys) as world:
        return await world.advance(ticks)


async def test_an_unedited_file_adds_nothing_to_the_history(db):
    keys = {"facts": [STASH, TURNS, {"content": "It rains"}], "holdings": [held("bram", WELL)]}
    async with village(db, **keys) as world:
        await world.commit(facts=[WELL])
        await world.forget("bram", WELL)
        await world.update("ada", name="Mrs Wren")
        await world.move("bram", "loft")
        await world.retire("dov")
        await world.set_phase("dusk")
        before = await world.status()
    async with village(db, **keys) as world:
        assert await world.status() == before


async def test_what_is_new_is_added_also_after_a_rewind_to_before_the_edit(db):
    await played(db)
    async with village(
        db,
        characters={"eve": {"space": "weir"}},
        spaces={"weir": {}},
        connections=[{"from": "weir", "to": "mill"}],
        predicates={"fears": {}},
        facts=[{"id": "dread", "claim": "eve fears well", "known_by": ["ada"]}, TURNS],
        holdings=[held("eve", WELL), held("bram", WELL)],
        relationships=[{"character": "eve", "toward": "ada"}],
    ) as world:
        for _ in range(2):
            assert (await world.context("eve")).adjacent_spaces == ["The Mill"]
            assert each(await world.facts(), "id", "known_by") == [("dread", ["ada"])]
            assert (await claims(world, "eve"), await claims(world, "bram")) == ([WELL], [])
            assert each(await world.relationships("eve"), "entity_id") == ["ada"]
            await world.rewind(0)


async def test_a_new_character_knows_the_facts_that_name_it(db):
    await played(db, facts=[STASH, {"claim": TURNS, "known_by": ["ada"]}])
    facts = [STASH | {"known_by": ["ada", "bram", "eve"]}, {"claim": TURNS, "known_by": ["eve"]}]
    async with village(db, characters={"eve": {}}, facts=facts) as world:
        assert await claims(world, "eve") == [SACK, TURNS]
        assert await claims(world, "bram") == []


async def test_a_newcomer_to_a_full_room_starts_off_stage(db):
    async with village(db) as world:
        await world.move("ada", "loft")
    async with village(db, characters={"eve": {"space": "loft"}}) as world:
        assert (await world.character("eve")).space is None


async def test_nothing_that_happened_is_removed(db):
    await played(db, characters={"eve": {"space": "mill"}}, facts=[STASH], script=[bell(1)])
    async with village(db, phase="other", environment={"weather": "hail"}) as world:
        assert (await world.character("eve")).space == "mill"
        assert await world.holds("ada", "stash")
        assert each(await world.events(), "type") == ["bell"]
        status = await world.status()
        assert (status.phase, status.environment.weather) == ("start", None)


async def test_later_beats_apply_and_earlier_ones_are_not_played(db):
    await played(db, script=[bell(0), bell(2), bell(3, "cut")])
    script = [bell(1, "missed"), bell(0), bell(2), bell(3, "new")]
    async with village(db, script=script) as world:
        await world.advance()
        assert each(await world.events(), "tick", "type") == [(0, "bell"), (2, "bell"), (3, "new")]


async def test_the_seed_and_the_calendar_stand_and_other_settings_follow_the_file(db):
    await played(db, seed=3, holdings=[held("ada", SACK)])
    async with village(
        db,
        hooks=hooked(forgetting_curve=lambda holding, now: holding.confidence - 0.25),
        name="Second draft",
        seed=4,
        start="1900-01-01",
        seconds_per_tick=1,
        default_trust=1,
        forgetting={"curve": "salience"},
        predicates={"in": {"cardinality": "one", "label": "lies in"}},
    ) as world:
        status = await world.advance()
        assert fields(status, "name", "seed", "time") == ("Second draft", 3, "2025-01-04T00:00:00Z")
        assert (await world.tell("ada", "bram", SACK)).hearers[0].confidence == 0.25
        assert each((await world.context("ada")).beliefs, "sentence") == ["ring lies in sack"]


async def test_triggers_follow_the_file_by_id_and_a_fired_one_shot_stays_fired(db):
    once = {"id": "once", "condition": BELLS, "one_shot": True}
    cut = {"id": "cut", "condition": BELLS | {"threshold": 2}}
    await played(db, triggers=[once, cut], script=[bell(1)])
    triggers = [
        {"id": "new", "condition": BELLS | {"threshold": 2}},
        once | {"condition": BELLS | {"threshold": 2}},
    ]
    async with village(db, triggers=triggers, script=[bell(1), bell(4)]) as world:
        assert (await world.advance(3)).fired == ["new"]


async def test_a_retracted_fact_is_not_brought_back(db):
    async with village(db, facts=[STASH]) as world:
        await world.retract("stash")
    async with village(db, facts=[STASH], characters={"eve": {}}) as world:
        assert (await world.facts()).items == []


async def test_a_file_that_names_a_character_opens_after_it_is_renamed_in_play(db):
    keys = {
        "facts": [STASH | {"known_by": ["Ada Finch"]}],
        "script": [{"at": 1, "move": {"character": "Ada Finch", "to": "lane"}}],
    }
    async with village(db, **keys) as world:
        await world.update("ada", name="Mrs Wren")
    async with village(db, **keys) as world:
        await world.advance()
        assert (await world.character("ada")).space == "lane"


@pytest.mark.parametrize(
    "edit",
    [{"predicates": {"likes": {"cardinality": "one"}}}, {"characters": {"ada": {"type": "user"}}}],
)
async def test_an_edit_that_changes_a_shape_is_refused_and_the_save_is_unharmed(db, edit):
    before = await played(db)
    with pytest.raises(ConflictError):
        await played(db, **edit)
    assert (await played(db, 0)).digest == before.digest


async def test_what_was_said_under_an_open_vocabulary_outlasts_it(db):
    async with village(db, vocabulary="open") as world:
        await world.witness(["moon looks pale"], witnesses=["ada"])
    async with village(db, behaviours=[{"gossip": {"chance": 1}}]) as world:
        assert "moon looks pale" in (await world.prompt("ada")).text
        await world.advance()
        assert await claims(world, "bram") == ["moon looks pale"]
