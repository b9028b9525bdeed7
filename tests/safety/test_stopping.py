"""A process that is killed or interrupted loses nothing that it acknowledged, and tears nothing."""

import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
import trio
from scribe import STORY, take_step
from support import EVENFALL, LONG, hearing_ctrl_c, until
from trials import MILL, PYTHON, SAFETY, seeds, state_of

import evenfall

DROPPED = "Exception ignored in"
posix_signals = pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")


def interrupt(process):
    process.send_signal(signal.SIGINT)


def output_of(process):
    """Python drops a Ctrl-C that lands in a finalizer, and says so. A user then presses again."""
    try:
        return process.communicate(timeout=5)
    except subprocess.TimeoutExpired as late:
        if DROPPED.encode() in (late.stderr or b""):
            interrupt(process)
    return process.communicate(timeout=120)


def last_acknowledged(db, seed, first, rng, stop):
    """Start the scribe at a step, and stop it at a random moment."""
    command = [*PYTHON, SAFETY / "scribe.py", db, str(seed), str(first)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, bufsize=0, **pipes, **hearing_ctrl_c()) as scribe:
        try:
            # After one line it is opening the file, and after nine, closing it.
            lines = [
                scribe.stdout.readline() for _ in range(rng.choice([1, 9, rng.randint(2, 20)]))
            ]
            time.sleep(rng.random() * 0.02)
            assert scribe.poll() is None, scribe.stderr.read()
            stop(scribe)
            rest, complaints = output_of(scribe)
        finally:
            scribe.kill()
    # Python ends by this signal only if KeyboardInterrupt is what came out of the program.
    assert not complaints or scribe.returncode == -signal.SIGINT, complaints.decode()
    return int((b"".join(lines) + rest).split()[-1])


async def survives(db, seed, stops, stop):
    """The file is as a twin that is never stopped: at the last step acknowledged, or the next."""
    rng, acknowledged, taken = random.Random(seed), -1, 0
    async with evenfall.open_world(STORY) as twin:
        states = {-1: await state_of(twin)}
        for _ in range(stops):
            acknowledged = last_acknowledged(db, seed, acknowledged + 1, rng, stop)
            while taken <= acknowledged + 1:
                await take_step(twin, seed, taken)
                states[taken] = await state_of(twin)
                taken += 1
            # A copy is looked at, so that the next scribe finds the wreck as it was left.
            copy = db.parent.with_name("copy")
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(db.parent, copy)
            if acknowledged >= 0:
                with evenfall.read_world(copy / db.name) as saved:
                    digests = [states[acknowledged + n][0]["status"]["digest"] for n in (0, 1)]
                    assert saved.status().digest in digests
            async with evenfall.open_world(STORY, copy / db.name) as world:
                assert await state_of(world) in (states[acknowledged], states[acknowledged + 1])
            with closing(sqlite3.connect(copy / db.name)) as file:
                assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.fixture
def db(tmp_path):
    (tmp_path / "save").mkdir()
    return tmp_path / "save" / "abbey.db"


@pytest.mark.parametrize("seed", seeds(1, 50))
async def test_a_kill_at_any_moment_loses_nothing(db, seed):
    await survives(db, seed, 10 if LONG else 5, subprocess.Popen.kill)


@posix_signals
@pytest.mark.parametrize("seed", seeds(1, 20))
async def test_ctrl_c_at_any_moment_loses_nothing_and_leaves_one_file(db, seed):
    await survives(db, seed, 5 if LONG else 2, interrupt)
    assert {path.name for path in db.parent.iterdir()} <= {db.name}


@posix_signals
def test_ctrl_c_ends_the_run_command_on_a_whole_tick(db):
    command = [*EVENFALL, "run", MILL, "--ticks", "1000000", "--db", db, "--json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **hearing_ctrl_c()) as run:
        try:
            until(lambda: run.poll() is not None or ticks_saved(db) >= 5)
            interrupt(run)
            complaints = output_of(run)[1]
        finally:
            run.kill()
    assert run.returncode == 130, complaints
    assert complaints.count("Traceback") == complaints.count(DROPPED)
    assert list(db.parent.iterdir()) == [db]
    with evenfall.read_world(db) as saved, evenfall.run(MILL, ticks=ticks_saved(db)) as whole:
        assert saved.status() == whole.status()


def test_ctrl_c_ends_a_run_wherever_it_lands():
    command = [*PYTHON, SAFETY / "interrupter.py", "1" if LONG else "0.02"]
    tried = subprocess.run(command, capture_output=True, text=True, check=False)
    assert tried.returncode == 0, tried.stderr
    endings = Counter(line.split()[0] for line in tried.stdout.splitlines())
    assert endings["interrupted"] > 50
    assert not endings["ignored"], tried.stdout


@pytest.mark.parametrize("kind", ["turn", "forgetting_curve", "condition", "on_phase", "on_close"])
def test_ctrl_c_can_stop_a_hook_that_never_waits(kind):
    hooks, exposed = evenfall.Hooks(), []
    hooks.condition("always")(lambda world: kind != "condition" or look() or True)

    def look(*_):
        exposed.append(not trio.lowlevel.currently_ki_protected())

    if kind != "condition":
        getattr(hooks, kind)(look)
    story = {
        "vocabulary": "open",
        "characters": ["ann"],
        "holdings": [{"holder": "ann", "claim": "bell rang"}],
        "triggers": [
            {"id": "go", "condition": {"type": "hook", "name": "always"}, "target_phase": "on"}
        ],
    }
    evenfall.run(story, ticks=1, hooks=hooks).close()
    assert set(exposed) == {True}


def ticks_saved(db):
    try:
        with evenfall.read_world(db) as saved:
            return saved.status().tick
    except evenfall.StorageError:
        return 0


@pytest.mark.parametrize("way", [evenfall.read_world, lambda db: evenfall.run(MILL, db)])
def test_a_kill_while_the_file_enters_or_leaves_wal_does_no_harm(db, tmp_path, way):
    """SQLite makes that change through a rollback journal, which the kill leaves behind."""
    with evenfall.run(MILL, db) as result:
        status = result.status()
    with closing(sqlite3.connect(db, isolation_level=None)) as file:
        file.executescript(
            "PRAGMA synchronous = OFF; BEGIN; UPDATE moments SET tick = 0;"
            "PRAGMA cache_size = 1; CREATE TABLE spilt AS SELECT zeroblob(100000);"
        )
        wreck = shutil.copytree(db.parent, tmp_path / "wreck")
    assert (wreck / f"{db.name}-journal").stat().st_size
    with way(wreck / db.name) as world:
        assert world.status() == status
