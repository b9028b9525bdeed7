import pytest
import trio
from millbrook import SACK, WELL, each, fields, give, held, mark, op, village

from evenfall import InvalidError, RefusedError


async def test_a_tick_gives_its_notices_in_order_with_the_bookmark_of_its_moment():
    async with village(
        script=[{"at": 1, "witness": {"claims": [SACK], "witnesses": ["ada"]}}],
        triggers=[
            {"id": "t", "condition": {"type": "time_elapsed", "seconds": 1}, "target_phase": "day"}
        ],
    ) as world:
        with world.subscribe() as notices:
            status = await world.advance()
            scene, _, belief, trigger, _ = found = notices.poll()
    assert each(found, "kind") == ["event", "event", "belief", "trigger", "tick"]
    assert set(each(found, "tick", "bookmark")) == {(1, status.bookmark)}
    assert scene.event.type == "scene"
    assert fields(belief, "holder", "claim", "change") == ("ada", SACK, "learned")
    assert fields(trigger, "trigger", "phase") == ("t", "day")


async def test_every_change_of_belief_is_noticed_but_mere_fading():
    async with village(forgetting={"curve": "salience", "forget_below": 0.3}) as world:
        with world.subscribe(["belief"]) as notices:
            await give(world, "ada", SACK)
            await give(world, "ada", SACK)
            await world.tell("bram", "ada", WELL, lie=True)
            await give(world, "ada", WELL)
            await world.adjust("ada", WELL, accessibility="suppressed")
            await world.advance(2)
            assert each(notices.poll(), "change") == [
                *("learned", "reinforced", "dismissed", "replaced"),
                *("learned", "adjusted", "forgotten"),
            ]


async def test_a_refused_or_repeated_write_gives_no_notice(world):
    await world.emit("bell", attempt_id="a")
    with world.subscribe() as notices:
        await world.emit("bell", attempt_id="a")
        with pytest.raises(RefusedError):
            await world.batch([op("emit", type="x"), op("feel", character="dov", v=1)])
        assert notices.poll() == []


async def test_a_rewind_is_noticed_with_the_tick_it_went_to(world):
    await world.advance(3)
    with world.subscribe() as notices:
        status = await world.rewind(1)
        assert each(notices.poll(), "kind", "tick", "bookmark") == [("rewind", 1, status.bookmark)]


async def test_a_notice_comes_only_once_its_write_can_be_read(world):
    async with trio.open_nursery() as nursery:
        with world.subscribe(["belief"]) as notices:
            nursery.start_soon(give, world, "ada", SACK)
            notice = await anext(notices)
            assert await world.holds("ada", SACK)
            assert await world.holds("ada", SACK, at=notice.bookmark)


async def test_a_slow_subscriber_is_told_what_it_missed_and_holds_up_nobody(world):
    with world.subscribe(["belief"]) as slow, world.subscribe(["tick"]) as other:
        await world.ensure(predicates={"counted": {"object": "value"}})
        for counts in (range(10_000), range(10_000, 10_005)):
            await world.commit(holdings=[held("ada", f"sack counted {n}") for n in counts])
        await world.advance()
        lagged, *rest = slow.poll()
        assert fields(lagged, "kind", "dropped") == ("lagged", 5)
        assert (len(rest), rest[0].claim) == (10_000, "sack counted 5")
        assert each(other.poll(), "kind") == ["tick"]


async def test_one_large_write_loses_none_of_its_notices(world):
    await world.ensure(predicates={"counted": {"object": "value"}})
    with world.subscribe() as prompt:
        await world.commit({}, holdings=[held("ada", f"sack counted {n}") for n in range(10_005)])
        assert each(prompt.poll(), "kind") == ["event"] + ["belief"] * 10_005


async def test_a_subscription_ends_with_its_block(world):
    with world.subscribe() as notices:
        await world.advance()
    await world.advance()
    await mark(world)
    assert [notice.tick async for notice in notices] == [1]


async def test_an_unknown_kind_is_refused(world):
    with pytest.raises(InvalidError, match="belief"), world.subscribe(["beliefs"]):
        pass
