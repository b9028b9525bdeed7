"""An actor's failure reaches the caller, and nobody is left waiting."""

import pytest
import trio
from trials import MILL, state_of

import evenfall
from evenfall.actors.character import CharacterActor
from evenfall.actors.persistence import Persistence
from evenfall.runtime.world import running


class CollapseError(Exception):
    pass


def collapse(*_):
    raise CollapseError


@pytest.mark.parametrize(
    ("actor", "job"), [(CharacterActor, "take"), (Persistence, "seal"), (Persistence, "commit")]
)
async def test_a_job_that_fails_drops_its_tick_and_the_world_goes_on(actor, job, monkeypatch):
    async with evenfall.open_world(MILL) as world, evenfall.open_world(MILL) as twin:
        before = await state_of(world)
        with monkeypatch.context() as patch, pytest.raises(CollapseError):
            patch.setattr(actor, job, collapse)
            await world.advance()
        assert await state_of(world) == before
        await world.advance(3)
        await twin.advance(3)
        assert await state_of(world) == await state_of(twin)


@pytest.mark.parametrize("victim", ["character bram", "persistence"])
async def test_an_actor_that_dies_ends_the_world_and_answers_those_who_wait(victim, tmp_path):
    doomed, outcomes = [], []

    def pace():
        if doomed and trio.lowlevel.current_task().name == victim:
            raise CollapseError

    async def wait_for(write):
        with pytest.raises(evenfall.StorageError, match="closed") as caught:
            await write()
        outcomes.append(caught.value)

    with trio.fail_after(120):
        async with trio.open_nursery() as outsiders:
            with pytest.raises(CollapseError):
                async with running(
                    evenfall.load_scenario(MILL), tmp_path / "m.db", pace=pace
                ) as it:
                    saved = await it.advance()
                    doomed.append(victim)
                    for write in (it.advance, it.advance):
                        outsiders.start_soon(wait_for, write)
                    await trio.sleep_forever()
    assert len(outcomes) == 2
    with evenfall.read_world(tmp_path / "m.db") as world:
        assert world.status().digest == saved.digest


async def test_ctrl_c_within_an_actor_comes_out_as_itself():
    """Whoever waits for that actor may hear of it first, or be cancelled first."""
    hooks = evenfall.Hooks()

    @hooks.turn
    def interrupted(me):
        raise KeyboardInterrupt

    for _ in range(20):
        with pytest.raises(KeyboardInterrupt):
            async with evenfall.open_world({"characters": ["ada"]}, hooks=hooks) as world:
                await world.advance()
