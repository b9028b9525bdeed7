"""What a rewind cancels, and what a slow or failing hook can hold up."""

import asyncio
import threading

import pytest
import trio
from millbrook import SACK, TURNS, digest, each, held, hooked, mark, story, village
from support import PATIENCE_S

import evenfall
from evenfall.actors.transaction import Transaction


def outcomes(*futures):
    return [getattr(it.exception(PATIENCE_S), "kind", "done") for it in futures]


@pytest.fixture
def gated():
    """A world whose turns and tellings wait in a hook until they are let go."""
    entered, let_go = threading.Event(), threading.Event()

    async def wait(*_):
        entered.set()
        while not let_go.is_set():
            await trio.sleep(0.001)

    with evenfall.start(story(), hooks=hooked(turn=wait, believe=wait)) as world:
        yield world, world.bookmark().result().bookmark, entered, let_go
        let_go.set()


def test_a_save_queued_between_an_advance_and_a_rewind_names_the_end_of_the_advance(gated):
    world, old, _, let_go = gated
    kept, saved, dropped = world.advance(40), world.bookmark(), world.advance(5)
    rewound = world.rewind(old)
    let_go.set()
    assert outcomes(kept, saved, dropped, rewound) == ["done", "done", "stale", "done"]
    assert (world.status(at=saved.result().bookmark).tick, world.status().tick) == (40, 0)


def test_an_advance_that_a_later_write_builds_on_is_played(gated):
    world, old, _, let_go = gated
    queued = world.advance(3), world.emit("bell"), world.rewind(old)
    let_go.set()
    assert outcomes(*queued) == ["done"] * 3
    assert queued[1].result().tick == 3


def test_a_rewind_does_not_wait_for_a_telling_that_waits_for_its_hook(gated):
    world, old, entered, _ = gated
    first = world.tell("ada", "bram", SACK, lie=True)
    entered.wait(PATIENCE_S)
    second = world.batch(
        [{"op": "tell", "params": {"speaker": "ada", "to": "cleo", "claim": SACK, "lie": True}}],
        atomic=False,
    )
    queued = first, second, world.emit("bell"), world.rewind(old)
    assert outcomes(*queued) == ["stale", "stale", "done", "done"]
    assert not world.holds("bram", SACK)


def test_a_telling_that_a_save_waits_for_is_finished(gated):
    world, old, entered, let_go = gated
    told, saved = world.tell("ada", "bram", SACK, lie=True), world.bookmark()
    entered.wait(PATIENCE_S)
    rewound = world.rewind(old)
    let_go.set()
    assert outcomes(told, saved, rewound) == ["done"] * 3
    assert world.holds("bram", SACK, at=saved.result().bookmark)


PAIRS = {
    "spaces": {f"room-{n}": {} for n in range(4)},
    "characters": {
        f"{role}-{n}": {"space": f"room-{n}"} for n in range(4) for role in ("teller", "ear")
    },
    "holdings": [held(f"teller-{n}", TURNS) for n in range(4)],
    "behaviours": [{"gossip": {"chance": 1}}],
}


async def test_distinct_hearers_are_asked_at_the_same_time():
    waiting, all_four = [], trio.Event()

    async def believe(me, telling):
        waiting.append(me.id)
        if len(waiting) == 4:
            all_four.set()
        await all_four.wait()

    async with village(hooks=hooked(believe=believe), hook_timeout=PATIENCE_S, **PAIRS) as world:
        await world.advance()
    assert sorted(waiting) == [f"ear-{n}" for n in range(4)]


@pytest.mark.parametrize("seed", range(3))
async def test_hooks_asked_together_see_what_they_would_one_by_one(seed, monkeypatch):
    async def note(me, _):
        view = me.context()
        await trio.sleep(me.rng.random() / 1000)
        me.state["saw"] = [
            *me.state.get("saw", []),
            str(each(view.what_happened, "id")),
            str(view.beliefs),
            str(view.who_is_here),
            view.current_phase,
        ]

    def turn(me):
        me.emit("wave")
        me.move(me.rng.choice(["mill", "lane"]))

    async def played():
        script = [
            {"at": 2, "set_phase": {"phase": "dusk"}},
            {"at": 2, "tell": {"speaker": "ada", "to": ["bram", "cleo"], "claim": SACK}},
        ]
        keys = {
            "holdings": [held("ada", SACK), held("cleo", TURNS)],
            "behaviours": ["gossip"],
            "script": script,
        }
        async with village(
            hooks=hooked(believe=note, appraise=note, turn=turn), seed=seed, **keys
        ) as world:
            await world.advance(5)
            return await digest(world)

    together = await played()
    perform = Transaction._perform
    monkeypatch.setattr(
        Transaction,
        "_perform",
        lambda *given, **more: perform(*given, **more | {"together": False}),
    )
    assert await played() == together


async def cancelled_within_a_nursery(_):
    async with trio.open_nursery():
        raise asyncio.CancelledError


async def cancelled_later(_):
    await trio.lowlevel.checkpoint()
    raise asyncio.CancelledError


def cancelled(*_):
    raise asyncio.CancelledError


@pytest.mark.parametrize("turn", [cancelled, cancelled_later, cancelled_within_a_nursery])
async def test_asyncios_cancellation_in_a_hook_is_that_hooks_failure(turn):
    async with village(hooks=hooked(turn=turn)) as world:
        with pytest.raises(evenfall.HookFailedError, match="CancelledError"):
            await world.advance()
        assert await mark(world)
    async with village(hooks=hooked(turn=turn), on_turn_error="skip") as world:
        assert (await world.advance()).tick == 1


async def test_so_it_is_in_a_curve():
    async with village(
        hooks=hooked(forgetting_curve=cancelled), holdings=[held("ada", SACK)]
    ) as world:
        with pytest.raises(evenfall.HookFailedError, match="CancelledError"):
            await world.advance()


@pytest.mark.parametrize("hook", ["believe", "on_phase"])
async def test_the_timeout_does_not_wait_for_a_hooks_thread(hook):
    let_go = threading.Event()

    async def stuck(*_):
        await trio.to_thread.run_sync(let_go.wait)

    async with village(hooks=hooked(**{hook: stuck}), hook_timeout=0.05) as world:
        try:
            with (
                trio.fail_after(PATIENCE_S),
                pytest.raises(evenfall.HookFailedError, match="longer"),
            ):
                await (
                    world.tell("ada", "bram", SACK, lie=True)
                    if hook == "believe"
                    else world.set_phase("dusk")
                )
            assert (await world.advance()).tick == 1
        finally:
            let_go.set()


async def test_the_first_read_in_a_cancelled_scope_raises(world):
    answers = []
    with trio.CancelScope() as scope:
        scope.cancel()
        answers.append(await world.status())
    assert (scope.cancelled_caught, answers) == (True, [])
