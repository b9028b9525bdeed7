"""The bar that `run` and `test` share."""

import pytest
from tales import RUMOUR, hooked, write


@pytest.fixture
def terminal(shell, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    return shell


def test_a_batch_counts_its_runs_on_a_terminal(terminal, tmp_path):
    story = write(tmp_path, "rumour.yaml", RUMOUR)
    assert "2 of 2" in terminal("test", story, "--seeds", 2, "--jobs", 1).err


def test_a_long_run_counts_its_ticks_in_the_storys_own_word(terminal, tmp_path):
    story = hooked(tmp_path, "@hooks.turn\ndef act(me): time.sleep(0.3)")
    shown = terminal("run", story, "--set", "timescale=a [bold]day").err
    assert "a [bold]day" in shown and "2 of 2" in shown


def test_a_pipe_gets_no_bar(shell, tmp_path):
    assert shell("test", write(tmp_path, "rumour.yaml", RUMOUR), "--seeds", 1).err == ""
