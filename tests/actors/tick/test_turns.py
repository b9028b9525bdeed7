import asyncio

import pytest
import trio
import trio.testing
from millbrook import (
    SACK,
    TURNS,
    WELL,
    claims,
    digest,
    each,
    fields,
    give,
    held,
    holding,
    hooked,
    village,
)

import evenfall
from evenfall import HookFailedError, RefusedError, StaleError


def adas(turn, **keys):
    return village(hooks=hooked(turn=lambda me: turn(me) if me.id == "ada" else None), **keys)


async def test_personas_and_secondaries_take_turns_and_nobody_else():
    turns = []
    cast = {"you": {"type": "user"}, "guild": {"type": "group"}}
    hooks = hooked(turn=lambda me: turns.append((me.id, me.tick, me.here, me.params)))
    async with village(hooks=hooks, characters=cast, params={"x": 1}) as world:
        await world.retire("cleo")
        await world.advance()
    assert sorted(turns) == [
        ("ada", 1, ["bram"], {"x": 1}),
        ("bram", 1, ["ada"], {"x": 1}),
        ("dov", 1, [], {"x": 1}),
    ]


async def test_me_has_exactly_these_names():
    names = set()
    async with adas(lambda me: names.update(n for n in dir(me) if n[0] != "_")) as world:
        await world.advance()
    assert names == {
        *("id", "tick", "params", "rng", "here", "state"),
        *("holds", "holdings", "believes", "recall", "hydrate", "context", "prompt"),
        *("relationships", "character"),
        *("goals", "options", "question", "act", "carry", "examine", "say", "claim_schema"),
        *("tell", "move", "emit", "relate", "feel", "adjust", "forget", "capture", "infer"),
        *("memory_commit", "memory_evolve", "memory_forget", "consolidate"),
    }


async def test_all_see_the_world_as_the_beats_left_it():
    knew = {}

    def turn(me):
        if me.holds(SACK):
            me.tell(me.here, SACK)
            me.move("lane")
        knew[me.id] = bool(me.holds(SACK)), me.character().space

    script = [{"at": 1, "commit": {"holdings": [held("ada", SACK)]}}]
    async with village(hooks=hooked(turn=turn), script=script) as world:
        await world.advance()
        assert await world.holds("bram", SACK)
    assert (knew["ada"], knew["bram"]) == ((True, "mill"), (False, "mill"))


async def test_a_character_acts_as_itself_in_its_own_order_after_its_behaviours():
    def turn(me):
        me.infer(SACK, confidence=0.6, attitude="suspects")
        me.tell("bram", SACK)
        me.adjust(SACK, salience=0.9)
        me.forget(TURNS)
        me.emit("wave", target_entity="cleo")
        me.relate("cleo", trust=1)
        me.feel(v=0.5)
        me.capture("choice", "Stayed")
        me.memory_commit("episodic", "Rain", id="m")
        me.memory_evolve("m", content="A storm")
        me.memory_forget("m")

    routine = {"routine": {"stops": ["loft"], "who": ["ada"]}}
    async with adas(turn, holdings=[held("ada", TURNS)], behaviours=[routine]) as world:
        await world.advance()
        assert each(await world.events("ada"), "type") == ["move", "tell", "wave", "choice"]
        (it,) = (await world.holdings("ada")).items
        assert fields(it, "attitude", "confidence", "salience") == ("suspects", 0.6, 0.9)
        assert it.acquired.how == "inferred"
        assert each(await world.relationships("ada"), "trust") == [0.5, 1]
        assert (await world.character("ada")).emotion.v == 0.5
        assert len((await world.memory_audit("m")).items) == 3


async def test_to_its_own_hook_what_is_withheld_is_absent():
    reads = []

    def turn(me):
        reads.append((me.holds(SACK), me.holds(f"not {WELL}"), me.holdings(), me.context().beliefs))

    async with adas(turn) as world:
        await world.advance()
        await give(world, "ada", SACK, accessibility="suppressed")
        await world.advance()
    assert reads[0] == reads[1]


@pytest.mark.parametrize(
    "trespass",
    [
        lambda me: me.holds(SACK, holder="bram"),
        lambda me: me.holdings(include_withheld=True),
        lambda me: me.holdings(at=0),
        lambda me: me.character("bram"),
        lambda me: me.facts(),
        lambda me: me.emit("wave", source_entity="bram"),
        lambda me: me.tell("cleo", SACK, speaker="bram"),
    ],
)
async def test_a_character_cannot_read_or_act_as_another(trespass):
    def turn(me):
        trespass(me)

    async with adas(turn) as world:
        with pytest.raises(HookFailedError):
            await world.advance()


async def test_a_character_cannot_touch_anothers_memory():
    async with adas(lambda me: me.memory_forget("his")) as world:
        await world.memory_commit("bram", "episodic", "Rain", id="his")
        await world.advance()
        assert each(await world.memory_list("bram"), "id") == ["his"]


async def test_an_act_that_the_world_refuses_is_skipped_and_the_rest_go_on():
    def turn(me):
        me.tell("bram", SACK)
        me.move("moon")
        me.move("lane")

    async with adas(turn) as world:
        with world.subscribe(["skipped"]) as notices:
            await world.advance()
            assert each(notices.poll(), "character", "operation", "error") == [
                ("ada", "tell", "refused"),
                ("ada", "move", "not_found"),
            ]
        assert (await world.character("ada")).space == "lane"


async def test_state_is_saved_and_rewound_with_the_character(db):
    seen = []

    def turn(me):
        me.state.setdefault("ticks", []).append(me.tick)
        seen.append(me.state["ticks"])

    async with adas(turn, db=db) as world:
        await world.advance(2)
    async with adas(turn, db=db) as world:
        await world.advance()
        await world.rewind(1)
        await world.advance()
    assert seen == [[1], [1, 2], [1, 2, 3], [1, 2]]


async def test_state_reads_back_as_json_whether_or_not_there_was_a_restart():
    seen = []

    def turn(me):
        seen.append(dict(me.state))
        me.state = {"z": (1, 2.0), "a": "0451"}

    async with adas(turn) as world:
        await world.advance(2)
    assert seen[1] == {"z": [1, 2.0], "a": "0451"}


@pytest.mark.parametrize(
    "value", [{1, 2}, float("nan"), object(), b"x"], ids=lambda v: type(v).__name__
)
async def test_state_that_is_not_json_fails_the_turn(value):
    async with adas(lambda me: me.state.update(odd=value)) as world:
        with pytest.raises(HookFailedError, match=r"me\.state"):
            await world.advance()


async def test_a_hook_cannot_change_params_for_another():
    seen = []

    def turn(me):
        seen.append(list(me.params["seen"]))
        me.params["seen"].append(me.id)

    async with village(hooks=hooked(turn=turn), params={"seen": []}) as world:
        await world.advance(2)
    assert seen == [[]] * 8


async def test_sixty_async_turns_run_side_by_side():
    waiting, everyone = set(), trio.Event()

    async def turn(me):
        waiting.add(me.id)
        if len(waiting) == 60:
            everyone.set()
        await everyone.wait()
        me.emit("done", private=True)

    cast = {"characters": {"extra": {"count": 60}}}
    async with evenfall.open_world(cast, hooks=hooked(turn=turn)) as world:
        await world.advance()
        assert len((await world.events()).items) == 60


async def raises(me):
    raise ValueError("no lines")


async def hangs(me):
    await trio.sleep_forever()


async def answers(me):
    return "lane"


FAULTS = {raises: "ValueError: no lines", hangs: "hook_timeout", answers: "'lane'"}


def faulty(fault, **keys):
    def turn(me):
        me.state["turns"] = me.state.get("turns", 0) + 1
        me.emit(f"turn-{me.state['turns']}", private=True)
        return fault(me) if (me.id, me.tick) == ("bram", 1) else None

    return village(hooks=hooked(turn=turn), hook_timeout=0.05 if fault is hangs else 60, **keys)


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_failed_turn_fails_the_tick(fault):
    async with faulty(fault) as world:
        before = await digest(world)
        with pytest.raises(HookFailedError, match=f"turn.*bram.*tick 1.*{FAULTS[fault]}"):
            await world.advance()
        assert await digest(world) == before


@pytest.mark.parametrize("fault", FAULTS)
async def test_with_skip_only_that_characters_turn_is_dropped(fault):
    async with faulty(fault, on_turn_error="skip") as world:
        with world.subscribe(["skipped"]) as notices:
            await world.advance(2)
            (skipped,) = notices.poll()
        assert fields(skipped, "character", "error") == ("bram", "hook_failed")
        assert FAULTS[fault] in skipped.reason
        assert each(await world.events("bram"), "tick", "type") == [(2, "turn-1")]
        assert each(await world.events("ada"), "type") == ["turn-1", "turn-2"]


async def test_when_several_turns_fail_the_same_one_is_blamed_every_time():
    async def turn(me):
        await trio.sleep(0.01 if me.id == "ada" else 0)
        raise ValueError

    async with village(hooks=hooked(turn=turn)) as world:
        with pytest.raises(HookFailedError, match="for ada"):
            await world.advance()


class Slow:
    """A turn that waits to be let go."""

    def __init__(self):
        self.began, self.go, self.cancelled = trio.Event(), trio.Event(), False

    async def __call__(self, me):
        self.began.set()
        try:
            await self.go.wait()
        except trio.Cancelled:
            self.cancelled = True
            raise
        me.infer(SACK)


async def test_a_rewind_cancels_a_tick_that_waits_on_a_slow_hook():
    slow = Slow()

    async def advance():
        with pytest.raises(StaleError):
            await world.advance(3)

    async with adas(slow, hook_timeout=3600) as world:
        before = await digest(world)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(advance)
            await slow.began.wait()
            assert (await world.rewind(0)).digest == before
        assert slow.cancelled
        slow.go.set()
        assert (await world.advance()).tick == 1


async def test_a_rewind_to_nowhere_cancels_nothing():
    slow = Slow()

    async def rewind():
        with pytest.raises(evenfall.NotFoundError):
            await world.rewind("never")

    async with adas(slow) as world:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(world.advance)
            await slow.began.wait()
            nursery.start_soon(rewind)
            await trio.testing.wait_all_tasks_blocked()
            slow.go.set()
        assert await claims(world, "ada") == [SACK]


async def test_during_a_tick_reads_answer_from_before_it_and_writes_wait():
    slow = Slow()
    async with adas(slow, script=[{"at": 1, "set_phase": {"phase": "day"}}]) as world:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(world.advance)
            await slow.began.wait()
            nursery.start_soon(give, world, "bram", TURNS)
            assert fields(await world.status(), "tick", "phase") == (0, "start")
            slow.go.set()
        assert (await holding(world, "bram", TURNS)).learned_at == 1


async def test_cancelling_an_advance_leaves_the_last_whole_tick():
    slow = Slow()
    async with adas(slow, hook_timeout=3600) as world:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(world.advance)
            await slow.began.wait()
            nursery.cancel_scope.cancel()
        await give(world, "bram", TURNS)
        assert (await world.status()).tick == 0
        assert slow.cancelled


async def test_beats_play_in_file_order_and_an_overtaken_one_is_skipped():
    script = [
        {"at": 2, "emit": {"type": "second"}},
        {"at": 2, "tell": {"speaker": "ada", "to": "bram", "claim": SACK}},
        {"at": 0, "emit": {"type": "first"}},
        {"at": 2, "emit": {"type": "third"}},
    ]
    async with village(script=script) as world:
        with world.subscribe(["skipped"]) as notices:
            await world.advance(3)
            assert each(notices.poll(), "tick", "beat") == [(2, 1)]
        assert each(await world.events(), "tick", "type") == [
            *((0, "first"), (2, "second"), (2, "third"))
        ]


async def test_a_required_beat_fails_its_tick_until_it_can_be_played():
    beat = {"at": 1, "required": True, "tell": {"speaker": "ada", "to": "bram", "claim": SACK}}
    async with village(script=[beat]) as world:
        with pytest.raises(RefusedError, match="required"):
            await world.advance()
        await give(world, "ada", SACK)
        assert (await world.advance()).tick == 1


async def test_a_turn_that_uses_asyncio_is_told_that_hooks_run_under_trio():
    async with adas(lambda me: asyncio.sleep(1)) as world:
        with pytest.raises(HookFailedError, match="under trio"):
            await world.advance()


async def test_a_failure_within_a_turns_own_nursery_is_named():
    async def turn(me):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(raises, me)

    async with adas(turn) as world:
        with pytest.raises(HookFailedError, match="ValueError: no lines"):
            await world.advance()
