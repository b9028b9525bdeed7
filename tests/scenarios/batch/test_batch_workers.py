"""One seed cannot harm another, and no worker outlives its batch."""

import json
import os
import signal
import subprocess
import sys
import threading
import tracemalloc

import psutil
import pytest
import yaml
from support import EVENFALL, LONG, cli, hearing_ctrl_c, until
from tales import RUMOUR, by_seed, hooked, write

import evenfall

CALLS = []


def test_a_crash_or_an_error_fails_only_its_own_seed(tmp_path):
    story = by_seed(tmp_path, _1="os._exit(7)", _3="1 / 0", _4="raise KeyboardInterrupt")
    (result,) = evenfall.run_batch(story, seeds=6, jobs=1).scenarios
    assert [it.seed for it in result.errors] == [1, 3, 4]
    assert "exit status 7" in result.errors[0].message
    assert "ZeroDivisionError" in result.errors[1].message
    assert [bool(it) for it in result.digests] == [True, False, True, False, False, True]
    assert (result.expectations[0].rate, result.passed) == (1, False)


def test_a_hook_that_hangs_is_stopped_and_named(tmp_path):
    story = by_seed(tmp_path, _0="time.sleep(600)", _1="sum(range(10**15))")
    (result,) = evenfall.run_batch(story, seeds=3, jobs=2, timeout=3).scenarios
    assert [it.seed for it in result.errors] == [0, 1]
    assert all("timed out" in it.message and "odd (hooks.py)" in it.message for it in result.errors)
    assert result.digests[2]


def test_nothing_that_a_hook_keeps_reaches_the_next_seed(tmp_path, monkeypatch):
    write(tmp_path, "neighbour.py", "calls = []")
    story = hooked(
        tmp_path,
        """
        import neighbour, threading
        calls, lock = [], threading.Lock()

        @hooks.turn
        def count(me):
            calls.append(1), neighbour.calls.append(1)
            assert len(calls) == len(neighbour.calls) == me.tick
        """,
    )
    assert evenfall.run_batch(story, seeds=3, jobs=1).passed
    monkeypatch.syspath_prepend(tmp_path)
    assert evenfall.run_batch(story, seeds=3, jobs=1).passed
    del sys.modules["neighbour"]


def count(me):
    CALLS.append(1)
    if len(CALLS) != me.tick:
        raise ValueError(CALLS)


def test_hooks_given_in_python_start_afresh_too():
    hooks, story = evenfall.Hooks(), {"characters": ["ada"], "ticks": 2}
    hooks.turn(count)
    scenarios = [story, evenfall.load_scenario(story)]
    batch = evenfall.run_batch(scenarios, hooks=hooks, seeds=3, jobs=1)
    assert batch.passed and len(batch.rows()) == 6 and not CALLS


def test_hooks_that_cannot_travel_are_refused():
    hooks, lock = evenfall.Hooks(), threading.Lock()
    hooks.turn(lambda me: lock.locked())
    with pytest.raises(evenfall.InvalidError, match="Put them in a file"):
        evenfall.run_batch({"characters": ["ada"]}, hooks=hooks)


def test_a_script_needs_no_guard_around_its_batch(tmp_path):
    code = """
        import evenfall, multiprocessing
        multiprocessing.set_start_method("spawn")
        hooks = evenfall.Hooks()
        hooks.turn(lambda me: print("noise"))
        print(evenfall.run_batch({"characters": ["ada"]}, hooks=hooks, seeds=2, jobs=1).passed)
    """
    script = write(tmp_path, "script.py", code)
    assert subprocess.check_output([sys.executable, script], text=True) == "True\n"


def test_what_hooks_print_stays_out_of_the_results(tmp_path):
    story = hooked(
        tmp_path,
        """
        import sys
        print("loading")

        @hooks.turn
        def chatter(me):
            print("one"), os.write(1, b"two"), print("three", sys.stdin.read(), file=sys.__stdout__)
        """,
    )
    done = cli("test", story, "--json")
    assert json.loads(done.stdout)["passed"]
    assert all(word in done.stderr for word in ("loading", "one", "two"))


@pytest.fixture
def stuck(tmp_path):
    """A batch that has played two seeds and hangs in its third, and that seed's process."""
    mark, scratch = tmp_path / "stuck", tmp_path / "scratch"
    scratch.mkdir()
    story = by_seed(
        tmp_path, _2=f"Path({str(mark)!r}).write_text(str(os.getpid())); time.sleep(600)"
    )
    with subprocess.Popen(
        [*EVENFALL, "test", story, "--seeds", "1000000000", "--jobs", "1"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(scratch)},
        **hearing_ctrl_c(),
    ) as batch:
        try:
            until(lambda: batch.poll() or (mark.exists() and mark.read_text()))
            yield batch, psutil.Process(int(mark.read_text()))
        finally:
            batch.kill()
    assert not list(scratch.iterdir())


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_ctrl_c_shows_what_is_known_so_far(stuck):
    batch, worker = stuck
    worker.send_signal(signal.SIGINT)
    batch.send_signal(signal.SIGINT)
    output, errors = batch.communicate(timeout=120)
    assert "Interrupted after 2 runs" in output and "It ends" in output
    assert (batch.returncode, errors) == (130, "")
    assert has_ended(worker)


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_a_killed_batch_leaves_no_worker(stuck):
    batch, worker = stuck
    batch.kill()
    until(lambda: has_ended(worker))


def test_a_batch_keeps_only_a_small_row_for_each_run():
    story, seeds = yaml.safe_load(RUMOUR), 10_000 if LONG else 120
    evenfall.run_batch(story, seeds=1, jobs=1)
    tracemalloc.start()
    try:
        batch = evenfall.run_batch(story, seeds=seeds, jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert batch.scenarios[0].runs == seeds
    assert peak < 400_000 + 400 * seeds


def test_a_program_frozen_by_another_tool_is_not_launched_as_a_worker(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "the-game.exe")
    with pytest.raises(evenfall.InvalidError, match="frozen"):
        evenfall.run_batch(yaml.safe_load(RUMOUR), seeds=1)
