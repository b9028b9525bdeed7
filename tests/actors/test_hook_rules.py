import pytest
import trio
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
    op,
    village,
)

import evenfall
from evenfall import FORGET, Change, HookFailedError, Hooks, InvalidError

RING = [held("ada", SACK, id="r")]
DAWN = {"id": "dawn", "condition": {"type": "time_elapsed", "seconds": 1}, "target_phase": "day"}


async def test_the_curve_hook_sees_what_the_curve_left_and_the_two_make_one_revision():
    hooks = hooked(forgetting_curve=lambda holding, now: holding.confidence - 0.1)
    async with village(hooks=hooks, holdings=RING, forgetting={"curve": "salience"}) as world:
        await world.advance()
        assert fields(await world.holds("ada", SACK), "confidence", "record_id") == (0.4, "r-1")


@pytest.mark.parametrize(
    ("verdict", "after"),
    [
        (None, (1, "available", "r-0")),
        (1, (1, "available", "r-0")),
        (Change(), (1, "available", "r-0")),
        (0, (0, "available", "r-1")),
        (Change(accessibility="suppressed"), (1, "suppressed", "r-1")),
        (Change(confidence=0.3, accessibility="inaccessible"), (0.3, "inaccessible", "r-1")),
        (FORGET, None),
    ],
    ids=lambda it: str(it)[:30],
)
async def test_what_a_curve_hook_may_return(verdict, after):
    async with village(hooks=hooked(forgetting_curve=lambda *_: verdict), holdings=RING) as world:
        await world.advance(2)
        it = await holding(world, "ada", SACK)
        assert (it and fields(it, "confidence", "accessibility", "record_id")) == after


async def test_the_curve_hook_is_told_the_holding_and_the_circumstances():
    told = []

    def curve(holding, now):
        told.append((holding.claim, holding.acquired.how, now.tick, now.phase, now.params))
        told.append((now.character.id, now.character.emotion, 0 <= now.rng.random() < 1))

    async with village(
        hooks=hooked(forgetting_curve=curve),
        holdings=[held("dov", SACK), held("dov", TURNS, pinned=True)],
        forgetting={"every": 2},
        params={"nerve": 0.4},
    ) as world:
        await world.advance(3)
    assert told == [(SACK, "authored", 2, "start", {"nerve": 0.4}), ("dov", None, True)]


async def test_what_a_curve_hook_is_given_is_a_holding():
    given = []
    hooks = hooked(forgetting_curve=lambda holding, now: given.append(holding))
    async with village(hooks=hooks, holdings=RING) as world:
        await world.advance()
        it = await holding(world, "ada", SACK)
    assert fields(given[0], *it.__match_args__) == fields(it, *it.__match_args__)


@pytest.mark.parametrize(
    "nonsense", [1.5, -0.1, float("nan"), "0.5", True, [], Change(accessibility="gone")], ids=str
)
async def test_nonsense_from_a_curve_hook_fails_the_tick(nonsense):
    async with village(hooks=hooked(forgetting_curve=lambda *_: nonsense), holdings=RING) as world:
        with pytest.raises(HookFailedError, match=r"forgetting_curve.*ada.*tick 1"):
            await world.advance()


async def test_a_failed_tick_leaves_no_trace_and_those_before_it_stay(db):
    def fade(holding, now):
        return 1 / (3 - now.tick) / 2

    async with village(db, hooked(forgetting_curve=fade), holdings=RING) as world:
        with pytest.raises(HookFailedError) as failure:
            await world.advance(5)
        assert await digest(world) == (await world.status(at=2)).digest
        assert (await world.status()).tick == 2
        await give(world, "bram", TURNS)
    for words in ("fade", "ada", "tick 3", "ZeroDivisionError", "1 / (3 - now.tick)"):
        assert words in str(failure.value)
    assert isinstance(failure.value.__cause__, ZeroDivisionError)
    async with village(db, holdings=RING) as world:
        assert (await world.advance()).tick == 3


async def test_the_memory_curve_sets_salience_or_forgets():
    def curve(memory, now):
        return FORGET if "dull" in memory.tags else memory.salience / 2

    async with village(hooks=hooked(memory_curve=curve)) as world:
        await world.memory_commit("ada", "episodic", "Rain")
        await world.memory_commit("ada", "episodic", "Dust", tags=["dull"])
        await world.memory_commit("ada", "episodic", "Home", tags=["dull"], pinned=True)
        await world.advance()
        found = each(await world.memory_list("ada"), "content", "salience", "version")
        assert found == [("Rain", 0.25, 1), ("Home", 0.5, 1)]


def asking(function):
    hooks = Hooks()
    hooks.condition("so")(function)
    trigger = {"id": "t", "condition": {"type": "hook", "name": "so"}, "target_phase": "fired"}
    return village(hooks=hooks, triggers=[trigger])


async def test_a_condition_hook_reads_the_write_that_is_being_checked():
    async with asking(lambda world: world.who_holds(SACK).count >= 2) as world:
        await give(world, "ada", SACK)
        assert (await world.status()).phase == "start"
        await world.tell("ada", "bram", SACK)
        assert (await world.status()).phase == "fired"


async def test_a_condition_hook_sees_the_events_and_history_of_that_write_and_the_past():
    def so(world):
        if not world.events(type="tell").items:
            return False
        return len(world.why("bram", SACK).chain) == 1 and not world.holds("bram", SACK, at=0)

    async with asking(so) as world:
        await world.advance()
        await world.tell("ada", "bram", SACK, lie=True)
        assert (await world.status()).phase == "fired"


@pytest.mark.parametrize(
    "fault", [lambda world: 1 / 0, lambda world: "yes", lambda world: world.holds("eve", SACK)]
)
async def test_a_failing_condition_undoes_the_write(fault):
    async with asking(lambda world: bool(world.events().items) and fault(world)) as world:
        with pytest.raises(HookFailedError, match="condition so"):
            await world.emit("bell")
        assert (await world.events()).items == []


async def test_on_phase_runs_after_then_and_its_writes_join_the_transaction():
    changes = []

    def on_phase(change, world):
        changes.append(fields(change, "previous", "phase", "trigger", "tick"))
        world.emit(f"after-{world.events().items[-1].type}")

    dawn = DAWN | {"then": [{"emit": {"type": "crow"}}]}
    async with village(hooks=hooked(on_phase=on_phase), triggers=[dawn]) as world:
        with world.subscribe(["event"]) as notices:
            await world.advance()
            assert len(set(each(notices.poll(), "bookmark"))) == 1
        await world.set_phase("dusk")
        assert each(await world.events(), "type") == [
            *("phase", "crow", "after-crow", "phase", "after-phase")
        ]
    assert changes == [("start", "day", "dawn", 1), ("day", "dusk", None, 1)]


async def test_on_phase_is_not_told_of_a_phase_that_it_sets():
    hooks = hooked(on_phase=lambda change, world: world.set_phase(change.phase + "!"))
    async with village(hooks=hooks) as world:
        await world.set_phase("dusk")
        assert (await world.status()).phase == "dusk!"


async def test_a_refused_write_of_on_phase_fails_the_tick():
    hooks = hooked(on_phase=lambda change, world: world.tell("ada", "bram", SACK))
    async with village(hooks=hooks, triggers=[DAWN]) as world:
        with pytest.raises(HookFailedError, match=r"on_phase.*does not hold"):
            await world.advance()
        assert fields(await world.status(), "tick", "phase") == (0, "start")


async def test_believe_gives_the_confidence_to_take_a_telling_at():
    told = {}

    async def believe(me, telling):
        told[me.id] = fields(telling, "speaker", "claim", "confidence", "trust")
        assert not hasattr(telling, "lie")
        return {"bram": 0.9, "cleo": 0, "dov": None}[me.id]

    async with village(hooks=hooked(believe=believe)) as world:
        heard = await world.tell("ada", ["bram", "cleo", "dov"], SACK, lie=True, confidence=0.8)
    assert each(heard.hearers, "believed", "confidence") == [(True, 0.9), (False, 0), (True, 0.4)]
    assert told["bram"] == ("ada", SACK, 0.4, 0.5)


async def test_what_believe_gives_must_still_beat_a_rival():
    async with village(hooks=hooked(believe=lambda *_: 0.7)) as world:
        await give(world, "bram", WELL, confidence=0.8)
        await world.tell("ada", "bram", SACK, lie=True)
        assert await claims(world, "bram") == [WELL]


@pytest.mark.parametrize(
    "believe", [lambda *_: 2, lambda *_: True, lambda me, _: me.move("lane")], ids="abc"
)
async def test_a_failing_believe_hook_undoes_the_telling_and_no_other_item(believe):
    async with village(hooks=hooked(believe=believe)) as world:
        lie = op("tell", speaker="ada", to="bram", claim=SACK, lie=True)
        done = await world.batch([op("emit", type="a"), lie, op("emit", type="b")], atomic=False)
        assert done.items[1].error.kind == "hook_failed"
        assert each(await world.events(), "type") == ["a", "b"]
        assert (await world.relationships("ada")).items == []


async def test_appraise_replaces_the_default_mapping():
    def appraise(me, event):
        return None if me.id == "bram" else {"a": event.payload["volume"]}

    async with village(hooks=hooked(appraise=appraise)) as world:
        await world.emit("bell", payload={"volume": 0.25}, appraisal={"goal_congruence": 1})
        assert (await world.character("ada")).emotion == evenfall.Emotion(a=0.25)
        assert (await world.character("bram")).emotion.v > 0


async def test_appraise_is_asked_of_a_feeling_too():
    hooks = hooked(appraise=lambda me, event: evenfall.Emotion(d=event.appraisal.urgency))
    async with village(hooks=hooks) as world:
        assert (await world.feel("ada", appraisal={"urgency": 0.75})).d == 0.75


async def test_a_ranker_sees_only_what_passes_the_filters_and_the_gate():
    hooks, shown = Hooks(), []

    @hooks.ranker("longest")
    def longest(query, memories):
        shown.extend(each(memories, "content"))
        return [None if query in it.content else len(it.content) for it in memories]

    async with village(hooks=hooks) as world:
        await give(world, "ada", SACK, accessibility="suppressed")
        for content in ("Rain", "Drizzle", "Fog"):
            await world.memory_commit("ada", "episodic", content)
        await world.memory_commit("ada", "episodic", "Burlap", claims=[SACK])
        await world.memory_commit("ada", "world", "Valley")
        found = await world.recall("ada", "Fog", types=["episodic"], ranker="longest")
    assert shown == ["Rain", "Drizzle", "Fog"]
    assert each(found, "content", "score") == [("Drizzle", 7), ("Rain", 4)]


@pytest.mark.parametrize("scores", [[], [1, 2], [float("nan")], ["high"], None, "1"], ids=str)
async def test_nonsense_from_a_ranker_fails_the_read(scores):
    hooks = Hooks()
    hooks.ranker("odd")(lambda query, memories: scores)
    async with village(hooks=hooks) as world:
        await world.memory_commit("ada", "episodic", "Rain")
        with pytest.raises(HookFailedError, match="ranker odd"):
            await world.recall("ada", "rain", ranker="odd")


@pytest.mark.parametrize("name", ["status", "advance", "bookmark"])
async def test_a_hook_that_calls_the_outer_world_gets_an_error_and_no_deadlock(name):
    async def turn(me):
        await getattr(world, name)()

    async with village(hooks=hooked(turn=turn)) as world:
        with trio.fail_after(20), pytest.raises(HookFailedError, match="cannot call the World"):
            await world.advance()


def test_a_hook_of_the_wrong_form_is_refused_as_it_is_registered():
    async def slow(holding, now): ...

    hooks = hooked(turn=lambda me: None)
    for register, function, words in (
        (hooks.turn, lambda me: None, "already"),
        (hooks.believe, lambda me: None, "2 argument"),
        (hooks.forgetting_curve, slow, "async"),
        (hooks.condition, lambda world: True, "needs a name"),
    ):
        with pytest.raises(InvalidError, match=words):
            register(function)


async def test_a_database_holds_no_code(db):
    def a_very_particular_curve(holding, now):
        return 0.5

    async with village(
        db, hooked(forgetting_curve=a_very_particular_curve), holdings=RING
    ) as world:
        await world.advance()
    for word in (b"a_very_particular_curve", b"test_hook_rules", b"evenfall.actors"):
        assert word not in db.read_bytes()
