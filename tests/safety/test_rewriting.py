"""Kills, full disks and readers, while a file is migrated or compacted."""

import os
import random
import shutil
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress

import pytest
from test_disks import files_capped
from trials import SAFETY, seeds
from twins import kept_reads

import evenfall
from evenfall.actors.compaction.compact import compact
from evenfall.runtime.rewrite_file import rewrite_file

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and Linux's limits")
OLD = SAFETY / "saved/format-1/whole.db"
INN = {"vocabulary": "open", "characters": ["ada", "bo"], "default_trust": 0.9}


def migrate(db):
    """A job that refuses leaves what opening the file has done."""
    with suppress(ZeroDivisionError):
        rewrite_file(db, lambda _: 1 / 0)


WORKS = {"migration": migrate, "compact": lambda db: rewrite_file(db, compact)}


def contents(db):
    """Every row. SQLite recovers the file as it opens it."""
    with closing(sqlite3.connect(db)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = {it: set(file.execute(f"SELECT * FROM {it}")) for (it,) in tables}
        return rows, file.execute("PRAGMA user_version").fetchone()


def in_a_child(work, db):
    if not (pid := os.fork()):
        try:
            work(db)
        finally:
            os._exit(0)
    return pid


@pytest.fixture(scope="module", params=WORKS)
def trial(request, tmp_path_factory):
    """A work, the file before it, the rows before and after, and how long it takes."""
    work, folder = WORKS[request.param], tmp_path_factory.mktemp("trial")
    before = shutil.copy(OLD, folder / "before.db")
    if request.param == "compact":
        migrate(before)
    after, began = shutil.copy(before, folder / "after.db"), time.monotonic()
    os.waitpid(in_a_child(work, after), 0)
    took_s, outcomes = time.monotonic() - began, [contents(before), contents(after)]
    assert outcomes[0] != outcomes[1]
    return work, before, outcomes, took_s


def is_old_or_new(db, work, outcomes):
    """Evenfall reads it first, and the work can be done afterwards."""
    with evenfall.read_world(db) as saved, evenfall.read_world(OLD) as old:
        assert saved.status() == old.status()
    found = contents(db)
    assert found in outcomes
    if found == outcomes[0]:
        work(db)
        assert contents(db) == outcomes[1]


@linux_only
@pytest.mark.parametrize("seed", seeds(3, 200))
def test_a_kill_leaves_the_old_world_or_the_new(trial, tmp_path, seed):
    work, before, outcomes, took_s = trial
    db = shutil.copy(before, tmp_path / "world.db")
    child = in_a_child(work, db)
    time.sleep(took_s * 1.1 * random.Random(seed).random() ** 0.5)  # The writing comes last.
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    is_old_or_new(db, work, outcomes)


@linux_only
@pytest.mark.parametrize("seed", seeds(3, 200))
def test_a_full_disk_leaves_the_old_world_or_the_new(trial, tmp_path, seed):
    work, before, outcomes, _ = trial
    db = shutil.copy(before, tmp_path / "world.db")
    room = random.Random(seed).randint(0, int(1.2 * db.stat().st_size))
    with files_capped(room), suppress(evenfall.StorageError):
        work(db)
    is_old_or_new(db, work, outcomes)


def lose_many_claims(world):
    """More than a snapshot takes, so that reads of the present need rows of the file."""
    for day in range(3):
        claims = [f"page-{day} read {it}" for it in range(140)]
        world.commit(facts=[{"claim": it, "known_by": ["ada"]} for it in claims])
        world.batch(
            [{"op": "forget", "params": {"holder": "ada", "claim": it}} for it in claims[2:]]
        )
        world.tell("ada", "bo", claims[0])
        world.advance().result()


@linux_only
def test_a_running_world_goes_on_after_a_compaction_that_had_no_room(tmp_path):
    evenfall.run(INN, tmp_path / "inn.db").close()
    with evenfall.start(INN, tmp_path / "inn.db") as world:
        with files_capped(40_000):
            assert isinstance(world.compact().exception(), evenfall.StorageError)
        assert world.status(at=1).tick == 1
        world.advance()
        world.compact().result()


@pytest.mark.parametrize("process", [False, True])
def test_reads_of_a_running_world_are_right_while_it_compacts(tmp_path, process):
    with evenfall.start(INN, tmp_path / "inn.db", process=process, synchronous="normal") as world:
        lose_many_claims(world)
        before, futures = kept_reads(world), [world.compact() for _ in range(3)]
        while not futures[-1].done():
            assert kept_reads(world) == before
        assert all(it.result() for it in futures)
        assert kept_reads(world) == before
        with pytest.raises(evenfall.NotFoundError, match="compacted"):
            world.status(at=0)


def test_a_reader_beside_it_gets_an_answer_or_a_clear_error(tmp_path):
    db = tmp_path / "inn.db"
    with evenfall.start(INN, db) as world, evenfall.read_world(db) as early:
        lose_many_claims(world)
        with evenfall.read_world(db) as late:
            before = kept_reads(world)
            world.compact().result()
            assert kept_reads(late) == before
        with pytest.raises(evenfall.StorageError, match=r"compacted.*Read it again"):
            early.snapshot()
        with pytest.raises(evenfall.StorageError, match="Read it again"):
            evenfall.write_report(early, tmp_path / "page.html")


def test_compaction_waits_out_a_frame(tmp_path, monkeypatch):
    monkeypatch.setattr("evenfall.runtime.background.frame_gate.LONGEST_FRAME_S", 100)
    with evenfall.start(INN, tmp_path / "inn.db") as world:
        lose_many_claims(world)
        waiting, gate = threading.Event(), world._host.gate
        sit_out = gate._sit_out_frame

        def noted():
            if threading.current_thread().name != "evenfall-world":
                waiting.set()
            sit_out()

        gate._sit_out_frame = noted
        future = world.compact()
        while not (waiting.is_set() or future.done()):
            with world.frame():
                waiting.wait(0.01)
        assert waiting.is_set()
        future.result()
