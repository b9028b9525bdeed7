import pytest
import trio
from millbrook import SACK, TURNS, digest, each, give, held, hooked, mark, op, village

from evenfall import ConflictError, HookFailedError, RefusedError

WRITES = {
    "ensure": {"characters": ["eve"]},
    "update": {"character": "ada", "profile": {"age": 40, "height": 1.0}},
    "bookmark": {},
    "advance": {"ticks": 2},
    "batch": {"ops": [op("emit", type="a"), op("feel", character="dov", v=1)], "atomic": False},
    "retire": {"character": "dov"},
    "set_phase": {"phase": "dusk"},
    "set_environment": {"weather": "fog"},
    "commit": {"event": {}, "facts": [TURNS]},
    "witness": {"claims": [TURNS], "space": "mill"},
    "tell": {"speaker": "ada", "to": "bram", "claim": SACK},
    "adjust": {"holder": "ada", "claim": SACK, "confidence": 0.5},
    "forget": {"holder": "ada", "claim": SACK},
    "reveal": {"fact": "stash", "characters": ["bram"]},
    "hide": {"fact": "stash", "characters": ["ada"]},
    "retract": {"claim": SACK},
    "session_start": {"character": "ada"},
    "capture": {"character": "ada", "type": "quest", "content": "Done", "timestamp": "2030-01-01"},
    "memory_commit": {"character": "ada", "type": "world", "content": "Sun"},
    "memory_evolve": {"memory": "m", "content": "A storm", "expected_version": 1},
    "memory_forget": {"memory": "m"},
    "move": {"character": "ada", "to": None},
    "emit": {"type": "bell", "payload": {"n": [1]}, "appraisal": {"urgency": 1}},
    "relate": {"character": "ada", "toward": "bram", "by": {"trust": 0.1}},
    "feel": {"character": "ada", "appraisal": {"urgency": 1}},
}
START = {
    "facts": [{"id": "stash", "claim": SACK, "visibility": "secret", "known_by": ["ada"]}],
    "script": [
        {"at": 0, "memory_commit": {"character": "ada", "type": "world", "content": "R", "id": "m"}}
    ],
}


@pytest.mark.parametrize("name", WRITES)
async def test_a_retry_gives_the_first_result_and_writes_nothing_also_after_a_restart(db, name):
    async def write(world):
        return await getattr(world, name)(**WRITES[name], attempt_id="once")

    async with village(db, **START) as world:
        first = await write(world)
        await world.advance()
        before = await world.status()
        assert await write(world) == first
    async with village(db, **START) as world:
        assert await write(world) == first
        assert await world.status() == before


async def test_another_request_under_the_same_id_is_a_conflict(world):
    await world.emit("bell", attempt_id="a")
    with pytest.raises(ConflictError):
        await world.emit("horn", attempt_id="a")
    with pytest.raises(ConflictError):
        await world.advance(attempt_id="a")


async def test_the_same_request_in_another_spelling_is_a_retry(world):
    first = await world.emit("bell", payload={"a": 1, "b": 2}, attempt_id="a")
    assert (
        await world.emit("bell", payload={"b": 2, "a": 1}, private=False, attempt_id="a") == first
    )
    await world.advance(2, attempt_id="b")
    assert (await world.advance(2.0, attempt_id="b")).tick == 2


async def test_retries_that_race_are_one_write(world):
    async def ring():
        ids.add((await world.emit("bell", attempt_id="a")).id)

    ids = set()
    async with trio.open_nursery() as nursery:
        for _ in range(10):
            nursery.start_soon(ring)
    assert each(await world.events(), "id") == list(ids)


async def test_a_refused_write_frees_its_id(world):
    with pytest.raises(RefusedError):
        await world.tell("ada", "bram", SACK, attempt_id="a")
    assert (await world.emit("bell", attempt_id="a")).type == "bell"


async def test_a_rewound_write_frees_its_id_until_its_future_is_returned_to(world):
    before = await mark(world)
    first = await world.emit("bell", attempt_id="a")
    after = await mark(world)
    await world.rewind(before)
    await world.emit("horn", attempt_id="a")
    await world.rewind(after)
    assert await world.emit("bell", attempt_id="a") == first


async def test_a_write_that_changed_nothing_is_still_not_made_twice(world):
    await world.move("ada", "mill", attempt_id="a")
    await world.move("ada", "lane")
    await world.move("ada", "mill", attempt_id="a")
    assert (await world.character("ada")).space == "lane"


async def test_a_retried_rewind_does_not_undo_what_came_after_it(db):
    async with village(db) as world:
        await world.advance(2)
        first = await world.rewind(1, attempt_id="load")
        await world.advance(2)
    async with village(db) as world:
        assert await world.rewind(1, attempt_id="load") == first
        assert (await world.status()).tick == 3


async def test_retrying_an_advance_that_was_cut_short_finishes_it_and_goes_no_further(db):
    triggers = [
        {"id": f"t{n}", "condition": {"type": "time_elapsed", "seconds": n * 86400}} for n in (1, 4)
    ]
    keys = {"holdings": [held("ada", SACK)], "triggers": triggers}
    hooks = hooked(forgetting_curve=lambda _, now: 0.5 / (3 - now.tick))
    async with village(db, hooks, **keys) as world:
        with pytest.raises(HookFailedError):
            await world.advance(5, attempt_id="night")
    async with village(db, **keys) as world:
        for _ in range(2):
            done = await world.advance(5, attempt_id="night")
            assert (done.tick, done.fired) == (5, ["t1", "t4"])
        assert (await world.status()).tick == 5


async def test_an_idempotency_key_is_scoped_to_its_character(db):
    async with village(db) as world:
        first = await world.capture("ada", "quest", "Done", idempotency_key="k")
    async with village(db) as world:
        await world.advance()
        assert await world.capture("ada", "quest", "Done", idempotency_key="k") == first
        await world.capture("bram", "quest", "Done", idempotency_key="k")
        await world.emit("bell", attempt_id="k")
        with pytest.raises(ConflictError):
            await world.capture("ada", "quest", "Failed", idempotency_key="k")
        assert len((await world.events()).items) == 3


async def test_two_real_events_that_are_alike_stay_two(world):
    for _ in range(2):
        await world.capture("ada", "quest", "Done")
    assert len(set(each(await world.events(), "id"))) == 2


async def test_attempt_ids_leave_the_digest_alone():
    digests = set()
    for attempt_id in (None, "a", "b"):
        async with village() as world:
            await world.move("ada", "mill", attempt_id=attempt_id and attempt_id * 3)
            await world.advance(2, attempt_id=attempt_id)
            await world.emit("bell", attempt_id=attempt_id and attempt_id * 2)
            await give(world, "ada", SACK)
            digests.add(await digest(world))
    assert len(digests) == 1
