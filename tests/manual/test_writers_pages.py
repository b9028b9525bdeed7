"""The tutorial can be followed, and the page of commands is complete."""

import re
import shlex
from pathlib import Path

import pytest
from mysteries import PLANTED
from support import doc

from evenfall.scenarios.cli import dispatch
from evenfall.scenarios.loading.joining import bundled_names

COMMANDS = doc("commands.md")


def edit(path, diff):
    lines = diff.splitlines(keepends=True)
    before, after = ("".join(it[1:] for it in lines if it[0] != mark) for mark in "+-")
    text = path.read_text("utf-8")
    assert text.count(before) == 1, before
    path.write_text(text.replace(before, after), "utf-8")


def follow(page, shell):
    """Make a page's edits and run its commands. Gives each command's exit status."""
    text, statuses = doc(page), []
    for block in re.finditer(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if named := re.match(r"# (\w+\.yaml)\n", block[2]):
            with Path(named[1]).open("a", encoding="utf-8") as file:
                file.write(block[2])
        if block[1] == "diff":
            named_last = re.findall(r"`(\w+\.(?:yaml|py))`", text[: block.start()])[-1]
            edit(Path(named_last), block[2])
            continue
        for command, printed in re.findall(r"^\$ evenfall (.*)\n((?:[^$].*\n)*)", block[2], re.M):
            words = shlex.split(command)
            shown = shell(*words, *["--jobs", "1"] * (words[0] == "test"))
            parts = (re.escape(" ".join(part.split())) for part in re.split("(?m)^…$", printed))
            got = " ".join((shown.out + shown.err).split())
            assert re.fullmatch(".*".join(parts), got), f"{command}\n{shown.out}{shown.err}"
            statuses.append((words[0], shown.status))
    return statuses


def test_the_tutorial_writes_a_mystery_finds_it_unfair_and_mends_it(shell):
    statuses = follow("tutorial.md", shell)
    assert [status for command, status in statuses if command == "test"] == [0, 1, 0, 1]
    assert [it for it in statuses if it[1] and it[0] != "test"] == [("check", 2)]
    for report in ("batch.html", "pie.html"):
        assert "The Missing Pie" in Path(report).read_text("utf-8")


def test_each_recipe_does_what_it_expects_with_no_warning(shell):
    follow("recipes.md", shell)
    recipes = sorted(Path().glob("*.yaml"))
    assert len(recipes) == doc("recipes.md").count("\n## ") == 8
    for recipe in recipes:
        shown = shell("run", recipe.name)
        assert (shown.status, shown.err) == (0, ""), shown.out


def test_the_examples_of_commands_print_what_is_shown(shell):
    assert {status for _, status in follow("commands.md", shell)} == {0}


def test_the_ten_line_story_reasons_as_shown(shell):
    story = re.search(r"```yaml\n(.*?)```", doc("reasoning.md"), re.S)[1]
    assert len(story.splitlines()) == 10
    assert follow("reasoning.md", shell) == [("run", 0), ("ask", 0), ("ask", 0)]


def test_marthas_lie_is_built_step_by_step(shell):
    assert follow("motives.md", shell) == [("run", 0)] * 3 + [("ask", 0)] * 3


def test_the_planted_boots_play_as_shown(shell):
    Path("planted.yaml").write_bytes(PLANTED.read_bytes())
    assert follow("plots.md", shell) == [("run", 0), ("ask", 0)]


@pytest.mark.parametrize("command", dispatch.COMMANDS)
def test_a_command_is_described_with_exactly_its_flags(shell, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "300")
    rows = re.findall(r"^│ [* ]*(?:[A-Z]+ +)?(--[a-z-]+)", shell(command, "--help").out, re.M)
    section = COMMANDS.split(f"\n## {command}\n")[1].split("\n## ")[0]
    described = " ".join(re.findall(r"^\| (`--.*?) \|", section, re.M))
    assert set(re.findall("--[a-z-]+", described)) == set(rows)
    assert f"[`{command}`](#{command})" in COMMANDS


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_story_is_listed_wherever_one_can_be_named(shell, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "300")
    for text in (COMMANDS, shell("run", "--help").out, shell("new", "--help").out):
        assert name in text
