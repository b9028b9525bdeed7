"""Worlds saved by every released format still open, answer as they did, and go on."""

import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing
from functools import cache

import pytest
from saves import answer, between_them, hooks, kinds_of_record
from trials import SAFETY, files_in, plain

import evenfall
from evenfall.actors.storage import file_format

SAVED = SAFETY / "saved"
WORDING = ("text", "sentence", "message")
"""Sentences for people may be reworded, and are no part of what a file holds."""


@cache
def kept(name):
    return json.loads(gzip.decompress((SAVED / name / "answers.json.gz").read_bytes()))


@pytest.fixture(params=sorted(path.name for path in SAVED.glob("format-*")))
def folder(request, tmp_path):
    return shutil.copytree(SAVED / request.param, tmp_path / request.param)


def as_it_was(now, then):
    """An answer without the fields that have been added since, and with its old wording."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {
            key: then[key] if key in WORDING and now[key] else as_it_was(now[key], then[key])
            for key in then.keys() & now.keys()
        }
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_it_was, now, then))
    return now


def assert_answers_stand(folder, name):
    with evenfall.read_world(folder / name) as world:
        for read, params, then in kept(folder.name)[name]:
            assert as_it_was(answer(world, read, params), then) == then, (read, params)


def format_of(db):
    with closing(sqlite3.connect(db)) as file:
        return file.execute("PRAGMA user_version").fetchone()[0]


def test_the_current_format_has_a_fixture_with_every_kind_of_record(tmp_path):
    folder = shutil.copytree(SAVED / f"format-{file_format.current_format()}", tmp_path / "copy")
    assert between_them(folder) == (kinds_of_record(), set())
    assert format_of(folder / "whole.db") == file_format.current_format()


def test_every_read_at_every_tick_and_bookmark_answers_as_it_did(folder):
    before = files_in(folder)
    for path in folder.glob("*.db"):
        assert_answers_stand(folder, path.name)
    assert files_in(folder) == before


async def test_a_saved_world_is_resumed_with_its_attempts_and_its_futures(folder):
    writes, bookmarks = kept(folder.name)["writes"], kept(folder.name)["bookmarks"]
    async with evenfall.open_world(folder / "mill.yaml", folder / "whole.db") as world:
        last = await world.status()
        assert last.bookmark == bookmarks[-1]
        for name, params, then in writes:
            if params.keys() & {"attempt_id", "idempotency_key"}:
                assert as_it_was(plain(await getattr(world, name)(**params)), then) == then
        assert await world.status() == last
        for bookmark in bookmarks[::4]:
            then = await world.status(at=bookmark)
            assert (await world.rewind(bookmark)).digest == then.digest
            assert (await world.advance()).tick == then.tick + 1


async def test_the_same_writes_still_make_the_same_history(folder):
    """Only within one format do they give the same digests."""
    is_current = folder.name == f"format-{file_format.current_format()}"

    def comparable(result):
        text = json.dumps(result, sort_keys=True)
        return text if is_current else re.sub(r'(?<=-)[0-9a-f]{8}(?=-r)|"[0-9a-f]{32}"', "", text)

    async with evenfall.open_world(folder / "mill.yaml", hooks=hooks()) as world:
        for name, params, then in kept(folder.name)["writes"]:
            now = as_it_was(plain(await getattr(world, name)(**params)), then)
            assert comparable(now) == comparable(then), name
    if writes := kept(folder.name).get("vestry"):
        async with evenfall.open_world(folder / "vestry.yaml") as world:
            for name, params, then in writes:
                now = as_it_was(plain(await getattr(world, name)(**params)), then)
                assert comparable(now) == comparable(then), name


class TestAStandInMigration:
    STEP = "CREATE TABLE annals AS SELECT DISTINCT tick FROM moments"

    @pytest.fixture
    def db(self, folder, monkeypatch):
        monkeypatch.setattr(file_format, "MIGRATIONS", [*file_format.MIGRATIONS, self.STEP])
        return folder / "fork.db"

    def test_a_reader_leaves_the_old_file_alone(self, db):
        before = files_in(db.parent)
        assert_answers_stand(db.parent, db.name)
        assert files_in(db.parent) == before

    def test_a_writer_migrates_it_once_and_an_older_evenfall_then_refuses_it(self, db, monkeypatch):
        for _ in range(2):
            evenfall.run(db.with_name("mill.yaml"), db, ticks=0).close()
        assert format_of(db) == file_format.current_format()
        with closing(sqlite3.connect(db)) as file:
            assert file.execute("SELECT count(*) FROM annals").fetchone() == (4,)
        assert_answers_stand(db.parent, db.name)
        monkeypatch.undo()
        with pytest.raises(evenfall.StorageError, match="Upgrade"):
            evenfall.read_world(db)

    def test_one_that_fails_half_way_changes_nothing(self, db, monkeypatch):
        was = format_of(db)
        file_format.MIGRATIONS.append("DELETE FROM events; DROP TABLE absent")
        with pytest.raises(evenfall.StorageError):
            evenfall.run(db.with_name("mill.yaml"), db)
        monkeypatch.undo()
        assert format_of(db) == was
        assert_answers_stand(db.parent, db.name)
