"""Async hooks on the game's own asyncio loop, and the hook for closing."""

import asyncio

import pytest
from millbrook import hooked, story

import evenfall


def test_async_hooks_run_on_the_games_loop():
    async def game():
        loop, seen = asyncio.get_running_loop(), []

        async def turn(me):
            await asyncio.sleep(0)
            seen.append(asyncio.get_running_loop() is loop)
            me.emit("wave")

        async def on_close():
            await asyncio.sleep(0.01)
            seen.append("closed")

        world = evenfall.start(story(), hooks=hooked(turn=turn, on_close=on_close), loop=loop)
        await asyncio.wrap_future(world.advance())
        assert len(world.events()) == 4
        await asyncio.to_thread(world.close)
        return seen

    assert asyncio.run(game()) == [True] * 4 + ["closed"]


def test_a_loop_that_blocks_on_the_world_is_told_so_and_still_closes():
    async def game():
        closed = asyncio.Event()

        async def turn(me):
            await asyncio.sleep(0)

        async def on_close():
            closed.set()

        with (
            evenfall.start(
                story(), hooks=hooked(turn=turn, on_close=on_close), loop=asyncio.get_running_loop()
            ) as world,
            pytest.raises(evenfall.HookFailedError, match="wrap_future"),
        ):
            world.advance().result()
        await closed.wait()

    asyncio.run(game())


def test_a_hook_past_its_time_is_cancelled_on_the_loop():
    async def game():
        cancelled = asyncio.Event()

        async def turn(me):
            try:
                await asyncio.Future()
            finally:
                cancelled.set()

        with evenfall.start(
            story(hook_timeout=0.3), hooks=hooked(turn=turn), loop=asyncio.get_running_loop()
        ) as world:
            with pytest.raises(evenfall.HookFailedError, match="hook_timeout"):
                await asyncio.wrap_future(world.advance())
            await cancelled.wait()

    asyncio.run(game())


@pytest.mark.parametrize("options", [{"loop": "mine"}, {"loop": "mine", "process": True}])
def test_a_loop_that_cannot_serve_is_refused(options):
    with pytest.raises(evenfall.InvalidError, match="loop"):
        evenfall.start(story(), **options)


def test_a_failure_in_on_close_is_logged_and_loses_nothing(caplog):
    with evenfall.run(story(), hooks=hooked(on_close=lambda: 1 / 0)) as result:
        assert result.status().tick == 10
    assert "on_close hook failed: ZeroDivisionError" in caplog.text
