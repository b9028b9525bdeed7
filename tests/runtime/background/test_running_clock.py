"""The clock that ticks by itself, on trio's virtual time."""

import math

import pytest
import trio
import trio.testing

import evenfall

MILL = {"characters": ["wren", "tobit"]}


async def tick_of(world):
    """The tick, once whatever is due has been queued and saved."""
    await trio.testing.wait_all_tasks_blocked()
    await world.bookmark()
    return (await world.status()).tick


async def test_the_clock_ticks_at_its_rate_until_it_is_paused(mock_clock):
    async with evenfall.open_world(MILL) as world:
        await world.run_clock(2)
        ticks = []
        for _ in range(6):
            mock_clock.jump(0.25)
            ticks.append(await tick_of(world))
        assert ticks == [0, 1, 1, 2, 2, 3]
        await world.pause_clock()
        mock_clock.jump(100)
        assert await tick_of(world) == 3


async def test_lost_time_is_not_made_up_in_a_burst(mock_clock):
    async with evenfall.open_world(MILL) as world:
        await world.run_clock(1)
        mock_clock.jump(50)
        assert [await tick_of(world) for _ in range(3)] == [1, 1, 1]
        mock_clock.jump(1)
        assert await tick_of(world) == 2


async def test_setting_the_rate_again_does_not_put_off_the_tick(mock_clock):
    async with evenfall.open_world(MILL) as world:
        for _ in range(4):
            await world.run_clock(1)
            mock_clock.jump(0.25)
        assert await tick_of(world) == 1


async def test_writes_get_their_turn_while_the_clock_runs_without_pause():
    async with evenfall.open_world(MILL) as world:
        with world.subscribe(["tick"]) as notices:
            await world.run_clock(math.inf)
            await anext(notices)
            await world.set_phase("harvest")
            assert (await world.status()).phase == "harvest"
            await world.pause_clock()
        stopped_at = (await world.status()).tick
        assert await tick_of(world) == stopped_at > 0


async def test_a_rewind_cancels_the_tick_and_leaves_the_clock_running():
    hooks, stalled = evenfall.Hooks(), trio.Event()

    @hooks.turn
    async def stall_once(me):
        if me.tick == 3 and not stalled.is_set():
            stalled.set()
            await trio.sleep_forever()

    async with evenfall.open_world(MILL, hooks=hooks) as world:
        await world.run_clock(math.inf)
        await stalled.wait()
        with world.subscribe() as notices:
            await world.rewind(0)
            seen = [await anext(notices) for _ in range(4)]
    assert [(it.kind, it.tick) for it in seen] == [("rewind", 0), *(("tick", n) for n in (1, 2, 3))]


async def test_a_failing_tick_pauses_the_clock_and_says_why(caplog):
    hooks = evenfall.Hooks()

    @hooks.turn
    def trip(me):
        if me.tick == 2:
            raise ValueError("a loose board")

    async with evenfall.open_world(MILL, hooks=hooks) as world:
        with world.subscribe(["skipped"]) as notices:
            await world.run_clock(math.inf)
            notice = await anext(notices)
            assert await tick_of(world) == 1
            assert notices.poll() == []
    assert (notice.origin, notice.error) == ("clock", "hook_failed")
    assert "a loose board" in notice.reason
    assert "a loose board" in caplog.text


async def test_closing_with_the_clock_running_is_no_failure(caplog):
    """Whichever actor has the tick at that instant, and whichever of them stops first."""
    hooks = evenfall.Hooks()
    hooks.turn(lambda me: None)
    for instant in range(16):
        async with evenfall.open_world(MILL, hooks=hooks) as world:
            await world.run_clock(math.inf)
            for _ in range(instant):
                await trio.lowlevel.checkpoint()
    assert not caplog.text


@pytest.mark.parametrize("rate", [0, -1, math.nan, -math.inf, "2", None, True])
async def test_a_rate_is_a_positive_number(rate):
    async with evenfall.open_world(MILL) as world:
        with pytest.raises(evenfall.InvalidError, match="rate"):
            await world.run_clock(rate)
