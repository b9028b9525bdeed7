"""What Windows needs. Each test runs everywhere, in the forms that the system has."""

import pickletools
import signal
import sqlite3
import sys
from pathlib import Path

import pytest
import trio
from tales import RUMOUR, write

import evenfall
from evenfall.scenarios.batch.plan import Options, planned


def spellings(path):
    if sys.platform == "win32":
        return [path, rf"\\?\{path}", rf"\\.\{path}"]
    return [path, f"/{path}"]


@pytest.mark.parametrize("name", ["a.db", "50% #1 é&x=y.db"])
def test_a_save_is_played_read_and_kept_safe_under_any_spelling_of_its_path(shell, tmp_path, name):
    for path in spellings(tmp_path / name):
        assert shell("run", "hollow-pines", "--db", path, "--overwrite").status == 0
        evenfall.run("hollow-pines", tmp_path / "other.db").close()
        refused = shell("export", "other.db", "events", "--out", path)
        assert "would destroy a saved world" in refused.err
        assert shell("ask", path, "status", "--json").json["tick"] == 6


def test_a_file_that_cannot_be_looked_into_is_not_replaced(shell, tmp_path, monkeypatch):
    for name in ("a.db", "b.db"):
        evenfall.run("hollow-pines", name).close()
    before, connect = Path("b.db").read_bytes(), sqlite3.connect

    def failing(address, **options):
        return connect(str(address).replace("b.db?", "gone.db?"), **options)

    monkeypatch.setattr(sqlite3, "connect", failing)
    refused = shell("export", "a.db", "events", "--out", "b.db")
    assert (refused.status, Path("b.db").read_bytes()) == (2, before)
    assert "cannot write to b.db" in refused.err


def test_a_saved_world_leaves_trio_its_wake_up_for_signals(db):
    def wake_up():
        signal.set_wakeup_fd(descriptor := signal.set_wakeup_fd(-1))
        return descriptor

    async def story():
        trios = wake_up()
        async with evenfall.open_world("hollow-pines", db):
            assert wake_up() == trios
        assert wake_up() == trios != -1

    trio.run(story)


def test_check_and_test_expand_wildcards(shell, tmp_path):
    names = [str(Path("[old]", name)) for name in ("a.yaml", "b.yaml")]
    for name in (*names, "o/c.yaml"):
        write(tmp_path, name, RUMOUR.partition("expect:")[0])
    checked = shell("check", "[old]/*.yaml", "cafe", "--json").json["scenarios"]
    assert [Path(it["path"]) for it in checked] == [*map(Path, names), Path("cafe")]
    assert len(shell("test", "[old]/?.yaml", "--seeds", 1, "--json").json["scenarios"]) == 2
    assert "there is no scenario '*.yml'" in shell("check", "*.yml").err


def test_a_job_holds_no_path_that_only_this_system_can_load(tmp_path):
    hooks = evenfall.Hooks()
    hooks.turn(lambda me: me.state.update(folder=tmp_path.name))
    story = write(tmp_path, "rumour.yaml", RUMOUR)
    (plan,) = planned([story], Options(hooks=hooks))
    for pickled in (plan.job.source, plan.job.hooks):
        words = {word for _, word, _ in pickletools.genops(pickled) if isinstance(word, str)}
        assert "Path" in words and not words & {"PosixPath", "WindowsPath"}
    assert not evenfall.run_batch(story, hooks=hooks, seeds=1).scenarios[0].errors
