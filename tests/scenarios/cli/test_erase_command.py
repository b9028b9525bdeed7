import re
import shutil
from pathlib import Path

import pytest
from support import blocks, doc
from traces import traces
from trials import SAFETY

import evenfall


@pytest.fixture
def old(shell):
    """A world that release 1.0 saved."""
    return Path(shutil.copy(SAFETY / "saved" / "format-1" / "whole.db", "old.db"))


def test_a_dry_run_lists_the_pieces_and_leaves_even_an_old_file_as_it_is(shell, old):
    before = old.read_bytes()
    shown = shell("erase", old, "--text", "who is", "--dry-run")
    assert "Would erase 1 piece of text" in shown.prose and '"Who is there? 🌒"' in shown.out
    assert old.read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "gone", "left"),
    [
        (["--text", "0451"], ["0451"], "Who is there"),
        (["--character", "guest"], ["Who is there", "旅人"], "0451"),
        (["--events", "supper"], ["Bram fears it", "Bram fears the wheel"], "Who is there"),
    ],
)
def test_it_erases_from_a_save_of_release_1(shell, old, flags, gone, left):
    with evenfall.read_world(old) as saved:
        before = saved.status()
    assert traces(old, *gone) == gone
    assert shell("erase", old, *flags, "--json").json["count"] > 0
    assert (traces(old, *gone, left), list(Path().iterdir())) == ([left], [old])
    with evenfall.read_world(old) as saved:
        assert saved.status() == before


def test_it_says_which_ids_hold_the_text(shell, old):
    assert "These ids contain the text, and stay: zoé" in shell("erase", old, "--text", "ZOÉ").prose


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "give character, events or text"),
        (["--text", ""], "text"),
        (["--character", "gest"], "Did you mean 'guest'"),
        (["--events", "supper", "lunch"], "no event 'lunch'"),
    ],
)
def test_bad_input_leaves_even_an_old_file_as_it_is(shell, old, flags, words):
    before = old.read_bytes()
    shown = shell("erase", old, *flags)
    assert (shown.status, words in shown.err, old.read_bytes() == before) == (2, True, True)


def test_a_running_world_and_a_missing_file_are_refused(shell):
    assert "there is no file" in shell("erase", "none.db", "--text", "x").err
    with evenfall.start({"characters": ["ada"]}, "live.db"):
        assert "one process writes at a time" in shell("erase", "live.db", "--text", "x").err


def test_the_manuals_recipes_for_patching_and_erasing_print_what_they_say(shell, capfd):
    script = "".join(blocks(doc("saves.md").partition("## Patching a shipped game")[2], "python"))
    exec(script, {})
    assert capfd.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", script) != []
