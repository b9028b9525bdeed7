import pytest
from millbrook import SACK, TURNS, WELL, each, give, op, village

from evenfall import NotFoundError, RefusedError

BELL = {"type": "event_count", "event_type": "bell", "threshold": 1}
AT_LANE = {"type": "in_space", "entity": "ada", "space": "lane"}
DAY = {"type": "time_elapsed", "seconds": 86400}
RING = op("emit", type="bell")


def trigger(condition, id="t", **details):
    return {"id": id, "condition": condition, **details}


def watching(*triggers, **keys):
    return village(triggers=list(triggers), **keys)


async def phase(world):
    return (await world.status()).phase


@pytest.mark.parametrize(
    ("condition", "almost", "enough"),
    [
        (BELL | {"threshold": 2}, RING, RING),
        (
            BELL | {"event_type": "move"},
            op("move", character="ada", to="mill"),
            op("move", character="ada", to="lane"),
        ),
        (
            {"type": "relationship", "entity_a": "Ada Finch", "entity_b": "bram", "above": 0.5},
            op("relate", character="ada", toward="bram"),
            op("relate", character="ada", toward="bram", strength=0.51),
        ),
        (
            {"type": "relationship", "entityA": "ada", "entityB": "bram", "field": "trust"}
            | {"above": 0.1, "below": 0.9},
            op("relate", character="bram", toward="ada"),
            op("tell", speaker="bram", to="ada", claim=SACK, lie=True),
        ),
        (
            {"type": "persona-emotion", "entity": "ada", "dimension": "v", "below": -0.5},
            op("feel", character="ada", v=-0.5, a=-1),
            op("feel", character="ada", v=-0.6),
        ),
        (
            {"type": "holds", "holder": "ada", "claim": f"not {WELL}", "min_confidence": 0.5},
            op("witness", claims=[SACK], space="mill", confidence=0.4),
            op("adjust", holder="ada", claim=SACK, confidence=0.5),
        ),
        (
            {"type": "holds", "holder": "ada", "claim": SACK},
            op("commit", facts=[SACK]),
            op("commit", facts=[{"claim": SACK, "visibility": "public"}]),
        ),
        (
            AT_LANE,
            op("move", character="bram", to="lane"),
            op("move", character="ada", to="lane"),
        ),
        (
            {"type": "not", "condition": AT_LANE | {"space": "mill"}},
            RING,
            op("retire", character="ada"),
        ),
        ({"type": "phase", "phase": "b"}, op("set_phase", phase="a"), op("set_phase", phase="b")),
        (
            {"type": "all", "conditions": [BELL, AT_LANE]},
            RING,
            op("move", character="ada", to="lane"),
        ),
        ({"type": "any", "conditions": [BELL, AT_LANE]}, op("emit", type="horn"), RING),
        (
            {"type": "any", "conditions": [BELL, AT_LANE, DAY], "at_least": 2},
            op("move", character="ada", to="lane"),
            RING,
        ),
    ],
    ids=lambda it: it.get("type", ""),
)
async def test_a_condition_turns_true_with_the_write_that_meets_it(condition, almost, enough):
    async with watching(trigger(condition, target_phase="fired")) as world:
        await world.batch([almost])
        assert await phase(world) != "fired"
        await world.batch([enough])
        assert await phase(world) == "fired"


async def test_time_elapsed_fires_on_the_tick_that_reaches_it():
    async with watching(trigger(DAY | {"seconds": 0.9}), seconds_per_tick=0.3) as world:
        assert [(await world.advance()).fired for _ in range(4)] == [[], [], ["t"], []]


async def test_fading_and_easing_can_fire_a_trigger():
    lost = {"type": "holds", "holder": "ada", "claim": SACK, "min_confidence": 0.3}
    calm = {
        "type": "persona_emotion",
        "entity": "ada",
        "dimension": "A",
        "above": 0.1,
        "below": 0.2,
    }
    async with watching(
        trigger({"type": "not", "condition": lost}, "lost"),
        trigger(calm, "calm"),
        holdings=[{"holder": "ada", "claim": SACK}],
        forgetting={"curve": "salience"},
    ) as world:
        await world.feel("ada", a=1)
        assert [(await world.advance()).fired for _ in range(3)] == [[], ["lost"], ["calm"]]


async def test_one_that_is_true_from_the_start_fires_at_the_set_up():
    async with watching(trigger(AT_LANE | {"space": "mill"}, target_phase="home")) as world:
        assert await phase(world) == "home"
        assert (await world.advance()).fired == []


@pytest.mark.parametrize(("one_shot", "times"), [(False, 2), (True, 1)])
async def test_a_trigger_fires_each_time_it_turns_true_unless_one_shot(db, one_shot, times):
    it = trigger(AT_LANE, then=[{"emit": {"type": "fired"}}], oneShot=one_shot)
    for space in ("lane", "lane", "mill", "lane"):
        async with watching(it, db=db) as world:
            await world.move("ada", space)
            await world.advance()
            count = len((await world.events(type="fired")).items)
    assert count == times


async def test_a_batch_is_checked_once_at_its_end():
    async with watching(trigger(AT_LANE, target_phase="fired")) as world:
        await world.batch([op("move", character="ada", to=space) for space in ("lane", "mill")])
        assert await phase(world) == "start"


async def test_all_are_checked_against_one_state_and_fire_in_the_order_declared():
    calm_bell = {"type": "all", "conditions": [BELL, {"type": "phase", "phase": "start"}]}
    async with watching(
        trigger(BELL, "z", target_phase="first", then=[{"emit": {"type": "after-first"}}]),
        trigger(calm_bell, "a", target_phase="second"),
    ) as world:
        await world.emit("bell")
        assert each(await world.events(), "type") == ["bell", "phase", "after-first", "phase"]
        assert await phase(world) == "second"


NEXT_CHECKS = {
    "a tick": lambda world: world.advance(),
    "a write": lambda world: give(world, "dov", TURNS),
    "a write that changes nothing": lambda world: world.move("ada", "mill"),
}


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("check", NEXT_CHECKS)
async def test_what_a_firing_changes_is_seen_by_the_next_check(db, check, restart):
    chain = (
        trigger(BELL, "first", target_phase="alarm"),
        trigger({"type": "phase", "phase": "alarm"}, "second", target_phase="panic"),
    )
    async with watching(*chain, db=db) as world:
        await world.emit("bell")
        assert await phase(world) == "alarm"
        if not restart:
            await NEXT_CHECKS[check](world)
    async with watching(*chain, db=db) as world:
        assert await phase(world) == ("alarm" if restart else "panic")
        await NEXT_CHECKS[check](world)
        assert await phase(world) == "panic"


async def test_a_firing_is_in_the_same_transaction_as_its_cause():
    doomed = {"tell": {"speaker": "ada", "to": "bram", "claim": SACK}, "required": True}
    async with watching(trigger(BELL, target_phase="alarm", then=[doomed])) as world:
        with pytest.raises(RefusedError, match="trigger t"):
            await world.emit("bell")
        assert (await world.events()).items == []
        await give(world, "ada", SACK)
        await world.emit("bell")
        assert await world.holds("bram", SACK)


async def test_a_write_of_a_firing_that_the_world_refuses_is_skipped():
    then = [{"tell": {"speaker": "ada", "to": "bram", "claim": SACK}}, {"emit": {"type": "horn"}}]
    async with watching(trigger(BELL, then=then)) as world:
        with world.subscribe(["skipped"]) as notices:
            await world.emit("bell")
            assert each(notices.poll(), "trigger", "operation") == [("t", "tell")]
        assert each(await world.events(), "type") == ["bell", "horn"]


async def test_a_trigger_added_in_play_outlasts_a_restart_and_not_a_rewind(db):
    async with village(db) as world:
        await world.advance()
        await world.ensure(triggers=[trigger(BELL, then=[{"set_phase": {"phase": "alarm"}}])])
    async with village(db) as world:
        await world.emit("bell")
        assert await phase(world) == "alarm"
        await world.rewind(0)
        await world.emit("bell")
        assert await phase(world) == "start"


async def test_a_trigger_added_in_play_is_checked_at_once_and_counts_the_past(world):
    await world.emit("bell")
    await world.ensure(triggers=[trigger(BELL, target_phase="alarm")])
    assert await phase(world) == "alarm"


async def test_a_trigger_about_nobody_is_refused(world):
    with pytest.raises(NotFoundError, match="'ada'"):
        await world.ensure(triggers=[trigger(AT_LANE | {"entity": "adda"})])


async def test_a_trigger_outlasts_the_renaming_of_whom_it_names():
    async with watching(trigger(AT_LANE | {"entity": "Ada Finch"}, target_phase="out")) as world:
        await world.update("ada", name="Mrs Wren")
        await world.move("ada", "lane")
        assert await phase(world) == "out"


async def test_a_rewind_takes_back_counts_and_one_shots():
    async with watching(trigger(BELL | {"threshold": 2}, target_phase="x", one_shot=True)) as world:
        for _ in range(2):
            await world.advance()
            await world.emit("bell")
            assert await phase(world) == "start"
            await world.emit("bell")
            assert await phase(world) == "x"
            await world.rewind(0)


async def test_a_type_of_capture_is_counted_and_listed_however_it_is_spelt():
    async with watching(trigger(BELL | {"event_type": "Quest"}, target_phase="done")) as world:
        await world.capture("ada", "Quest", "Found the ring")
        assert await phase(world) == "done"
        assert each(await world.events(type="Quest"), "type") == ["quest"]
