"""`start`: what a world on a thread and a world in a child process both promise."""

import asyncio
import concurrent.futures
import enum
import gc
import inspect
import math
import os
import pprint
import queue
import re
import sys
import threading
import time
from itertools import takewhile
from pathlib import Path

import pytest
import trio
from support import PATIENCE_S, until

import evenfall
from evenfall.actors.operations.table import OPERATIONS, READS
from evenfall.actors.tick.backlog import BACKLOG
from evenfall.runtime.background import frame_gate as gate

MILL = {
    "spaces": ["loft", "yard"],
    "characters": {"wren": {"space": "loft"}, "tobit": {"space": "loft"}, "miller": {}},
    "things": ["flour"],
    "predicates": {"in": {"cardinality": "one"}, "weighs": {"object": "value"}},
    "facts": [{"id": "cache", "claim": "flour in loft", "known_by": ["wren"]}],
    "actions": [{"id": "nod", "who": ["miller"], "weight": 0}],
    "script": [{"at": 900, "commit": {"facts": [{"id": "later", "claim": "flour weighs 9"}]}}],
}
on_both = pytest.mark.parametrize("process", [False, True], ids=["thread", "process"])


def mill_hooks():
    hooks = evenfall.Hooks()

    @hooks.turn
    def heed_the_profile(me):
        """A test steers the miller's turn by changing his profile."""
        profile = me.character().profile
        if "trips" in profile:
            raise ValueError("a loose board")
        if "waits_for" in profile:
            Path(profile["waits_for"]).with_suffix(".waiting").touch()
            while not Path(profile["waits_for"]).exists():
                time.sleep(0.005)

    @hooks.ranker("longest")
    def longest(query, memories):
        return [len(memory.content) / 100 for memory in memories]

    return hooks


@pytest.fixture(scope="module", params=[False, True], ids=["thread", "process"])
def shared(request):
    with evenfall.start(MILL, hooks=mill_hooks(), process=request.param) as world:
        yield world, world.status().bookmark


@pytest.fixture
def mill(shared):
    world, beginning = shared
    world.pause_clock().result()
    world.rewind(beginning).result()
    world.poll()
    return world


def test_every_operation_is_a_real_method_and_a_write_is_typed_as_a_future():
    world = evenfall.BackgroundWorld
    assert all(inspect.isfunction(getattr(world, name)) for name in OPERATIONS)
    assert "Future" in str(inspect.signature(world.tell).return_annotation)
    assert "Future" not in str(inspect.signature(world.holds).return_annotation)


def test_a_read_sees_a_write_as_soon_as_its_future_is_done(mill):
    for weight in range(30):
        mill.witness([f"flour weighs {weight}"], witnesses=["tobit"]).result()
        assert mill.holds("tobit", f"flour weighs {weight}")


def test_writes_are_made_in_the_order_of_the_calls(mill):
    futures = [mill.capture("wren", "dialogue", f"line {n}") for n in range(200)]
    futures[-1].result()
    assert all(future.done() for future in futures)
    assert [it.content for it in mill.events().items] == [f"line {n}" for n in range(200)]


def test_a_write_keeps_what_it_was_given_though_the_caller_changes_it(mill):
    payload, claims = {"sacks": [1]}, ["flour weighs 1"]
    mill.advance(3)
    emitted = mill.emit("delivery", payload=payload)
    witnessed = mill.witness(claims, witnesses=["tobit"])
    payload["sacks"].append(2)
    claims[0] = "flour weighs 2"
    assert emitted.result().payload == {"sacks": [1]}
    assert witnessed.result() and mill.holds("tobit", "flour weighs 1")


def test_a_game_may_pass_its_own_kinds_of_text_and_number(mill):
    class Villager(enum.StrEnum):
        WREN = "wren"

    class Sacks(enum.IntEnum):
        TWO = 2

    payload = {Villager.WREN: [Sacks.TWO, Villager.WREN]}
    event = mill.emit(Villager.WREN, source_entity=Villager.WREN, payload=payload).result()
    assert event.payload == {"wren": [2, "wren"]}
    assert mill.advance(Sacks.TWO).result().tick == 2
    assert mill.tell(Villager.WREN, ["tobit"], "cache").result().hearers[0].believed


def test_every_read_gives_what_the_same_story_gives_under_trio(mill):
    def play(world):
        yield world.act("miller", "nod")
        yield world.tell("wren", "tobit", "cache")
        yield world.memory_commit("wren", "episodic", "Dust in the loft.", id="dust")
        yield world.advance(2)
        yield world.batch([{"op": "move", "params": {"character": "wren", "to": "yard"}}])

    about = {"holder": "tobit", "character": "wren", "claim": "cache", "claims": ["later"]}
    about |= {"subject": "flour", "predicate": "in", "a": "wren", "b": "tobit", "memory": "dust"}
    about |= {"candidates": [{"id": "one", "claim": "cache"}], "event": "event.1"}
    asked = {
        name: [about[key] for key in takewhile(about.__contains__, it.positional)]
        for name, it in READS.items()
    }
    for future in play(mill):
        future.result()
    here = {name: getattr(mill, name)(*arguments) for name, arguments in asked.items()}

    async def under_trio():
        async with evenfall.open_world(MILL, hooks=mill_hooks()) as world:
            for write in play(world):
                await write
            return {name: await getattr(world, name)(*it) for name, it in asked.items()}

    assert without_numbers(here) == without_numbers(trio.run(under_trio))


def without_numbers(answers):
    """Bookmarks differ after a rewind, and nothing else may."""
    return re.sub(r"m\d+-(\w{8})-r\d+", r"\1", pprint.pformat(answers, width=10**6))


def test_a_future_cannot_be_cancelled(mill):
    future = mill.advance(2)
    assert not future.cancel()
    assert future.result().tick == 2


def test_errors_keep_their_type(mill):
    with pytest.raises(evenfall.NotFoundError, match="Did you mean 'tobit'"):
        mill.tell("wren", "tobt", "cache").result()
    assert isinstance(mill.tell("tobit", "wren", "cache").exception(), evenfall.RefusedError)
    with pytest.raises(evenfall.InvalidError, match="ticks"):
        mill.advance("three")
    items = mill.batch(
        [{"op": "nonsense"}, {"op": "set_phase", "params": {"phase": "x"}}], atomic=False
    )
    assert [item.ok for item in items.result().items] == [False, True]


def test_a_failure_that_nobody_looks_at_is_logged(mill, caplog):
    mill.tell("wren", "nobody", "cache")
    mill.tell("wren", "tobt", "cache").exception()
    before = mill.status().bookmark
    mill.rewind(before)
    mill.set_phase("late", based_on=before)
    mill.bookmark().result()
    until(lambda: mill.bookmark().result() and "nobody" in caplog.text)
    assert len(caplog.records) == 1


def test_notices_are_there_once_the_future_is_done_and_are_given_once(mill):
    mill.tell("wren", "tobit", "cache")
    mill.advance().result()
    notices = mill.poll()
    assert [it.kind for it in notices] == ["event", "belief", "tick"]
    assert (notices[0].event.source_entity, notices[1].holder) == ("wren", "tobit")
    assert mill.poll() == []


def test_a_game_that_does_not_poll_is_told_what_it_missed(mill):
    claims = [f"flour weighs {n}" for n in range(BACKLOG // 2 + 5)]
    mill.witness(claims[:10], space="loft")
    mill.witness(claims[10:], space="loft").result()
    first, *rest = mill.poll()
    assert (first.kind, first.dropped, len(rest)) == ("lagged", 12, BACKLOG)


def test_reads_and_polls_do_not_wait_for_a_tick(mill, tmp_path):
    mill.update("miller", profile={"waits_for": str(tmp_path / "go")})
    night = mill.advance()
    try:
        until((tmp_path / "go.waiting").exists)
        assert mill.status().tick == 0 and mill.holds("wren", "cache")
        assert "tick" not in [it.kind for it in mill.poll()]
        assert not night.done()
    finally:
        (tmp_path / "go").touch()
    assert night.result().tick == 1


def test_loading_a_save_forgets_the_future_and_refuses_its_late_replies(mill):
    saved = mill.bookmark()
    mill.tell("wren", "tobit", "cache").result()
    asked = mill.prompt("tobit")
    mill.rewind(saved.result().bookmark).result()
    assert not mill.holds("tobit", "cache")
    assert mill.holds("tobit", "cache", at=asked.bookmark)
    with pytest.raises(evenfall.StaleError):
        mill.capture("tobit", "dialogue", "Too late.", based_on=asked.bookmark).result()


def test_a_fork_has_the_writes_queued_before_it_and_none_after(mill, tmp_path):
    mill.advance(2)
    forks = [mill.fork(tmp_path / "now.db"), mill.fork(tmp_path / "then.db", at=1)]
    again = mill.fork(tmp_path / "now.db", at=0)
    mill.set_phase("after")
    assert [it.result() for it in forks] == [None, None]
    for name, tick in (("now.db", 2), ("then.db", 1)):
        with evenfall.read_world(tmp_path / name) as copy:
            assert (copy.status().tick, copy.status().phase) == (tick, "start")
    assert isinstance(again.exception(), evenfall.ConflictError)


def test_a_ranker_serves_reads(mill):
    for content in ("Short.", "A good deal longer."):
        mill.memory_commit("wren", "episodic", content).result()
    assert mill.recall("wren", query="x", ranker="longest").items[0].content.startswith("A good")


def test_the_clock_runs_by_itself_until_it_is_paused(mill):
    mill.run_clock(math.inf)
    until(lambda: mill.status().tick >= 3)
    mill.pause_clock().result()
    stopped_at = mill.status().tick
    assert mill.advance().result().tick == stopped_at + 1


def test_a_failing_tick_of_the_running_clock_reaches_the_game(mill, caplog):
    mill.update("miller", profile={"trips": True})
    mill.run_clock(math.inf)
    (notice,) = until(mill.poll)
    assert (notice.kind, notice.origin, notice.error) == ("skipped", "clock", "hook_failed")
    assert "a loose board" in caplog.text
    with pytest.raises(evenfall.HookFailedError, match="heed_the_profile"):
        mill.advance().result()


def test_a_callback_may_read_write_and_wait(mill):
    ticks = queue.SimpleQueue()
    with mill.frame():
        night = mill.advance()
        night.add_done_callback(lambda _: 1 / 0 if threading.current_thread().daemon else None)
        night.add_done_callback(
            lambda _: ticks.put((mill.status().tick, mill.advance().result().tick))
        )
    assert ticks.get(timeout=PATIENCE_S) == (1, 2)


def test_asyncio_awaits_a_write_and_cannot_cancel_it(mill):
    async def game():
        asyncio.wrap_future(mill.advance()).cancel()
        await asyncio.sleep(0)
        return await asyncio.wrap_future(mill.advance())

    assert asyncio.run(game()).tick == 2


def test_many_threads_may_write_at_once(mill):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        ticks = pool.map(lambda _: mill.advance().result().tick, range(20))
        assert sorted(ticks) == list(range(1, 21))


def test_the_world_stands_still_during_a_frame(mill, monkeypatch):
    monkeypatch.setattr(gate, "LONGEST_FRAME_S", PATIENCE_S)
    time.sleep(0.01)
    with mill.frame():
        with mill.frame():
            night = mill.advance()
        time.sleep(0.1)
        assert not night.done() and mill.status().tick == 0
    assert night.result().tick == 1


def test_waiting_within_a_frame_is_no_deadlock(mill, monkeypatch):
    monkeypatch.setattr(gate, "LONGEST_FRAME_S", 10 * PATIENCE_S)
    with mill.frame():
        assert mill.advance().result(PATIENCE_S).tick == 1
    monkeypatch.setattr(gate, "LONGEST_FRAME_S", 0.05)
    with mill.frame():
        assert concurrent.futures.wait([mill.advance()], PATIENCE_S).done


def test_a_game_that_is_always_in_a_frame_still_gets_its_ticks(mill):
    nights, deadline = mill.advance(3), time.monotonic() + PATIENCE_S
    while not nights.done() and time.monotonic() < deadline:
        with mill.frame():
            sum(range(20_000))
    assert nights.done()


def handles():
    return set() if sys.platform == "win32" else set(os.listdir("/dev/fd"))  # noqa: PTH208


@on_both
def test_closing_finishes_the_writes_and_leaves_one_file_and_nothing_else(
    process, tmp_path, monkeypatch
):
    monkeypatch.setattr(gate, "LONGEST_FRAME_S", 10 * PATIENCE_S)
    threads, opened = set(threading.enumerate()), handles()
    world = evenfall.start(MILL, tmp_path / "mill.db", process=process, notices=["tick"])
    world.events()
    with world.frame():
        futures = [world.tell("wren", "tobit", "cache"), world.advance(3)]
        futures.append(world.fork(tmp_path / "copy.db"))
        world.close()
    assert all(it.done() and not it.exception() for it in futures)
    assert set(threading.enumerate()) <= threads and handles() <= opened
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy.db", "mill.db"]
    assert [it.tick for it in world.poll()] == [1, 2, 3]
    world.close()
    for use in (world.status, world.advance, world.pause_clock):
        with pytest.raises(evenfall.StorageError, match="closed"):
            use()
    with evenfall.start(MILL, tmp_path / "mill.db") as again:
        assert again.status().tick == 3


@on_both
def test_start_itself_raises_what_goes_wrong_at_opening(process, tmp_path):
    threads = set(threading.enumerate())
    with pytest.raises(evenfall.NotFoundError, match="no scenario"):
        evenfall.start(tmp_path / "missing.yaml", process=process)
    with (
        evenfall.start(MILL, tmp_path / "mill.db"),
        pytest.raises(evenfall.StorageError, match="elsewhere"),
    ):
        evenfall.start(MILL, tmp_path / "mill.db", process=process)
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize(
    "wrong", [{"process": "yes"}, {"notices": ["tock"]}, {"synchronous": "off"}]
)
def test_start_refuses_a_wrong_argument_by_name(wrong):
    with pytest.raises(evenfall.InvalidError, match=next(iter(wrong))):
        evenfall.start(MILL, **wrong)


def test_a_world_that_is_dropped_finishes_its_writes_and_closes(tmp_path):
    threads = set(threading.enumerate())
    night = evenfall.start(MILL, tmp_path / "mill.db").advance(2)
    gc.collect()
    assert night.result().tick == 2
    until(lambda: set(threading.enumerate()) <= threads)
    assert [path.name for path in tmp_path.iterdir()] == ["mill.db"]


def test_a_callback_may_close_the_world():
    world, closed = evenfall.start(MILL), threading.Event()
    with world.frame():
        world.advance().add_done_callback(lambda _: (world.close(), closed.set()))
    assert closed.wait(PATIENCE_S)
    world.close()


@pytest.mark.parametrize("method", ["status", "advance", "poll", "frame", "close", "result"])
def test_a_hook_that_calls_the_outer_world_fails_at_once(method):
    hooks, queued = evenfall.Hooks(), queue.SimpleQueue()
    hooks.turn(lambda me: getattr(queued.get() if method == "result" else world, method)())
    with evenfall.start({"characters": ["wren"]}, hooks=hooks) as world:
        night = world.advance()
        queued.put(night)
        with pytest.raises(evenfall.HookFailedError, match="a hook cannot call"):
            night.result(PATIENCE_S)


def test_a_game_may_change_its_folder_after_the_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with evenfall.start(MILL, "mill.db") as world:
        monkeypatch.chdir(tmp_path.parent)
        world.fork(tmp_path / "copy.db").result()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy.db", "mill.db"]
