"""How a background world ends when its game, or its own process, does not end well."""

import os
import signal
import subprocess
import sys
import threading
from textwrap import dedent

import pytest
from support import PATIENCE_S

import evenfall

LONELY = {"characters": ["wren"]}
on_both = pytest.mark.parametrize("process", [False, True], ids=["thread", "process"])
PRELUDE = """
import math, os, sys, time
import evenfall
from evenfall.runtime.background import host

LONELY = {"characters": ["wren"]}
hooks = evenfall.Hooks()
"""


@pytest.fixture
def game(tmp_path):
    """Starts a script as a game would be started, with no `__main__` guard."""
    started = []

    def begin(script, **options):
        (tmp_path / "game.py").write_text(PRELUDE + dedent(script), encoding="utf-8")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-X", "dev", "-u", "game.py"]
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes, **options))
        return started[-1]

    yield begin
    for each in started:
        with each:
            each.kill()


def saved_tick(folder):
    """The tick in the file, which must be whole and have nothing beside it."""
    assert [path.name for path in folder.glob("mill.db*")] == ["mill.db"]
    with evenfall.read_world(folder / "mill.db") as saved:
        return saved.status().tick


@on_both
def test_a_forgotten_close_still_saves_the_queued_writes(game, tmp_path, process):
    script = game(f"""
        host.GRACE_S = {PATIENCE_S}
        world = evenfall.start(LONELY, "mill.db", process={process})
        world.advance(5)
    """)
    assert (script.communicate(timeout=PATIENCE_S), script.returncode) == (("", ""), 0)
    assert saved_tick(tmp_path) == 5


@on_both
def test_a_hook_that_never_returns_does_not_hang_the_exit(game, tmp_path, process):
    script = game(f"""
        host.GRACE_S = 0.2
        hooks.turn(lambda me: time.sleep(3600) if me.tick == 2 else None)
        world = evenfall.start(LONELY, "mill.db", hooks=hooks, process={process})
        world.advance().result()
        world.advance()
    """)
    script.communicate(timeout=PATIENCE_S)
    assert script.returncode == 0
    with evenfall.start(LONELY, tmp_path / "mill.db") as world:
        assert world.status().tick == 1


def test_hooks_from_the_main_script_run_in_the_child_and_may_print(game):
    script = game("""
        GREETING = "Good evening"

        @hooks.turn
        async def greet(me):
            print("a hook speaks", repr(sys.stdin.read()))
            me.capture("dialogue", f"{GREETING} from {os.getpid()}")

        print("the script ran")
        with evenfall.start(LONELY, hooks=hooks, process=True) as world:
            world.advance().result()
            greeting, _, pid = world.events().items[0].content.partition(" from ")
            print(greeting, int(pid) != os.getpid())
    """)
    output, errors = script.communicate(timeout=PATIENCE_S)
    assert (output, errors) == ("the script ran\nGood evening True\n", "a hook speaks ''\n")


def test_the_child_closes_its_world_when_the_game_is_killed(game, tmp_path):
    script = game("""
        world = evenfall.start(LONELY, "mill.db", process=True)
        world.run_clock(math.inf)
        print(world.advance(2).result().tick)
        input()
    """)
    acknowledged = int(script.stdout.readline())
    script.kill()
    # The child shares the game's standard error, which so ends only when both have.
    assert script.communicate(timeout=PATIENCE_S) == ("", "")
    with evenfall.start(LONELY, tmp_path / "mill.db") as world:
        assert world.status().tick >= acknowledged


@on_both
def test_ctrl_c_ends_a_long_advance_and_leaves_a_whole_file(game, tmp_path, process):
    if sys.platform == "win32":
        pytest.skip("needs process groups")
    script = game(
        f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with evenfall.start(LONELY, "mill.db", process={process}) as world:
                world.advance(2).result()
                nights = world.advance(1_000_000)
                print("playing")
                while True:
                    time.sleep(0.01)
        except KeyboardInterrupt:
            print(nights.exception())
            world.close()
        """,
        start_new_session=True,
    )
    assert script.stdout.readline() == "playing\n"
    os.killpg(script.pid, signal.SIGINT)
    assert script.communicate(timeout=PATIENCE_S) == ("the world is closed.\n", "")
    assert saved_tick(tmp_path) >= 2


def test_when_the_child_dies_everything_says_so_and_the_file_reopens(tmp_path):
    hooks = evenfall.Hooks()
    hooks.turn(lambda me: os._exit(7) if me.tick == 2 else None)
    threads = set(threading.enumerate())
    with evenfall.start(LONELY, tmp_path / "mill.db", hooks=hooks, process=True) as world:
        with world.frame():
            futures = [world.advance(3), world.set_phase("never")]
        for future in futures:
            with pytest.raises(evenfall.StorageError, match="died, with status 7"):
                future.result(PATIENCE_S)
        assert [notice.tick for notice in world.poll()] == [1]
        for use in (world.poll, world.status, world.advance):
            with pytest.raises(evenfall.StorageError, match="died"):
                use()
    assert set(threading.enumerate()) <= threads
    with evenfall.start(LONELY, tmp_path / "mill.db") as world:
        assert world.status().tick == 1


def test_a_hooks_file_runs_in_the_child_alone(tmp_path):
    (tmp_path / "mill.yaml").write_text("characters: [wren]\nhooks: mill.py\n")
    (tmp_path / "mill.py").write_text(
        "import os, pathlib, threading, evenfall\n"
        "hooks, lock = evenfall.Hooks(), threading.Lock()\n"
        "pathlib.Path(__file__).with_name(f'ran-in-{os.getpid()}').touch()\n"
        "hooks.turn(lambda me: me.capture('world', str(lock.locked())))\n"
    )
    with evenfall.start(tmp_path / "mill.yaml", process=True) as world:
        world.advance().result()
        assert world.events().items[0].content == "False"
    (mark,) = tmp_path.glob("ran-in-*")
    assert mark.name != f"ran-in-{os.getpid()}"


def test_a_loaded_scenario_crosses_to_the_child(tmp_path):
    (tmp_path / "mill.yaml").write_text(
        "characters: [wren]\nscript: [{at: 1, set_phase: {phase: dusk}}]"
    )
    loaded = evenfall.load_scenario(tmp_path / "mill.yaml")
    with evenfall.start(loaded, seed=4, settings={"name": "Mill"}, process=True) as world:
        now = world.advance().result()
    assert (now.name, now.seed, now.phase) == ("Mill", 4, "dusk")


def test_hooks_that_cannot_cross_are_refused_with_the_repair():
    hooks, lock = evenfall.Hooks(), threading.Lock()
    hooks.turn(lambda me: lock.release())
    with pytest.raises(evenfall.InvalidError, match="Put the hooks in a file"):
        evenfall.start(LONELY, hooks=hooks, process=True)


def test_a_module_that_starts_a_world_on_import_does_not_multiply(tmp_path, monkeypatch):
    (tmp_path / "eager_game.py").write_text(
        "import evenfall\n"
        "hooks = evenfall.Hooks()\n"
        "@hooks.turn\n"
        "def idle(me): pass\n"
        "evenfall.start({'characters': ['wren']}, hooks=hooks, process=True)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(evenfall.InvalidError, match="Start it in a function"):
        __import__("eager_game")


def test_a_game_frozen_by_another_tool_is_not_launched_a_second_time(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(evenfall.InvalidError, match="frozen"):
        evenfall.start(LONELY, process=True)
