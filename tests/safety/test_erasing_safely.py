"""An erasure of any word leaves a sound world; one that is stopped leaves the old or the new."""

import multiprocessing
import random
import re
import shutil
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress

import pytest
from saves import QUESTIONS, answer
from support import LONG
from test_disks import files_capped
from traces import traces
from trials import MILL, SAFETY, seeds

import evenfall
from evenfall.scenarios.cli.erase import erase

WORDS = "Quince Row"
STORY = {"vocabulary": "open", "characters": ["pat", "ada"]}


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    """By name: a saved world, some words in it, and its answers before and after they go."""
    folder, found = tmp_path_factory.mktemp("worlds"), {}
    with evenfall.start(STORY, folder / "new.db", synchronous="normal") as world:
        for number in range(40):
            line = f"{WORDS if number % 2 else 'Pear Lane'} {number}. " * 200
            done = world.say("pat", "ada", line, claims=[f"pat at {line[:14]}"], lie=True)
        done.result(120)
    shutil.copy(SAFETY / "saved" / "format-1" / "whole.db", folder / "old.db")
    for name, words in (("new", WORDS), ("old", "Who is there")):
        erase(copy := shutil.copy(db := folder / f"{name}.db", folder / "copy.db"), text=words)
        found[name] = db, words, told(db), told(copy)
        shutil.move(copy, db.with_suffix(".erased"))
        assert found[name][2] != found[name][3]
    return found


def told(db):
    with evenfall.read_world(db) as saved:
        cast = [it.id for it in saved.snapshot().characters]
        minds = [(saved.memory_list(it).items, saved.holdings(it).items) for it in cast]
        return saved.status(), saved.events().items, minds


def assert_is_whole_and_can_be_erased(db, words, before, after):
    assert told(db) in (before, after)
    erase(db, text=words)
    assert (told(db), traces(db, words)) == (after, [])
    with closing(sqlite3.connect(db)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("seed", seeds(4, 200))
def test_a_kill_leaves_the_old_world_or_the_new(worlds, tmp_path, seed, record_property):
    """Most of the kills wait for the log to grow, since writing is over in milliseconds."""
    rng, (source, words, *states) = random.Random(seed), worlds[("new", "old")[seed % 2]]
    db = shutil.copy(source, tmp_path / "save.db")
    log, size = db.with_name("save.db-wal"), rng.random() * source.stat().st_size
    eraser = multiprocessing.Process(target=erase, args=[db], kwargs={"text": words})
    eraser.start()
    try:
        while eraser.is_alive() and seed % 8 < 6:
            with suppress(FileNotFoundError):
                if log.stat().st_size > size:
                    break
            time.sleep(0.0002)
        time.sleep(rng.random() * (0.002 if seed % 8 < 6 else 0.2))
    finally:
        eraser.kill()
        eraser.join()
    record_property("left", (eraser.exitcode, "old" if told(db) == states[0] else "new"))
    assert_is_whole_and_can_be_erased(db, words, *states)


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
@pytest.mark.parametrize("seed", seeds(4, 200))
def test_a_full_disk_leaves_the_old_world_or_the_new(worlds, tmp_path, seed):
    source, words, *states = worlds[("new", "old")[seed % 2]]
    db = shutil.copy(source, tmp_path / "save.db")
    room = round(random.Random(seed).random() * source.with_suffix(".erased").stat().st_size)
    with files_capped(room), pytest.raises(evenfall.StorageError, match=r"save\.db|erase again"):
        erase(db, text=words)
    assert_is_whole_and_can_be_erased(db, words, *states)


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
async def test_a_running_world_goes_on_after_an_erasure_found_no_room(worlds, tmp_path):
    source, words, before, after = worlds["new"]
    db = shutil.copy(source, tmp_path / "save.db")
    async with evenfall.open_world(STORY, db) as world:
        with files_capped(source.stat().st_size // 4), pytest.raises(evenfall.StorageError):
            await world.erase(text=words)
        assert (await world.events()).items == before[1]
        await world.erase(text=words)
        assert ((await world.events()).items, traces(db, words)) == (after[1], [])


@pytest.mark.parametrize("process", [False, True])
def test_readers_beside_it_get_the_old_answer_or_the_new(worlds, tmp_path, process):
    source, words, before, after = worlds["new"]
    db, answers = shutil.copy(source, tmp_path / "save.db"), []
    with evenfall.start(STORY, db, process=process) as world, evenfall.read_world(db) as saved:
        done = world.erase(text=words)

        def read(front):
            while not done.done():
                answers.append(front.events().items)

        readers = [threading.Thread(target=read, args=[it]) for it in (world, saved)]
        for reader in readers:
            reader.start()
        for reader in readers:
            reader.join()
        assert done.result().count and all(it in (before[1], after[1]) for it in answers)
        for front in (world, saved):
            assert front.holdings("ada").items == after[2][1][1]
        assert traces(db, words) == []


async def test_it_says_so_if_another_programs_read_keeps_the_bytes(worlds, tmp_path):
    source, words, _, after = worlds["new"]
    db = shutil.copy(source, tmp_path / "save.db")
    async with evenfall.open_world(STORY, db) as world:
        await world.advance()
        with closing(sqlite3.connect(db)) as other:
            other.execute("BEGIN").execute("SELECT * FROM prose").fetchone()
            with pytest.raises(evenfall.StorageError, match="erase again"):
                await world.erase(text=words, attempt_id="request")
        assert (await world.events()).items == after[1]
        await world.erase(text=words, attempt_id="request")
        assert traces(db, words) == []


@pytest.mark.parametrize("seed", seeds(3, 150))
def test_whatever_word_goes_from_an_old_save_it_still_answers_and_plays(tmp_path, seed):
    db = shutil.copy(SAFETY / "saved" / "format-1" / "whole.db", tmp_path / "save.db")
    before = told(db)
    word = random.Random(seed).choice(sorted(set(re.findall(r"[^\W_]+", str(before[1:])))))
    erase(db, text=word)
    with evenfall.read_world(db) as saved:
        assert saved.status().digest == before[0].digest
        for tick in range(before[0].tick + 1) if LONG else [before[0].tick]:
            for read, params in QUESTIONS:
                assert "storage" not in str(answer(saved, read, params | {"at": tick}))
        prose = [it.content or "" for it in saved.events()]
        assert not any(word.casefold() in it.replace("[erased]", "").casefold() for it in prose)
    evenfall.run(MILL, db, ticks=before[0].tick + 2).close()
