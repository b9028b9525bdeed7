"""`evenfall new` and `evenfall check`."""

import shlex
from pathlib import Path

import pytest
from desk import story

import evenfall
from evenfall.scenarios.loading.joining import bundled_names


def files():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("inn.yaml", ["inn.yaml", "inn_hooks.py"]),
        ("random", ["random.yaml", "random_hooks.py"]),
        (".", ["story.yaml", "story_hooks.py"]),
        ("act 1/café #2.yml", ["act 1/café #2.yml", "act 1/café__2_hooks.py"]),
    ],
)
def test_a_new_story_runs_by_the_command_that_it_gives(shell, given, written):
    first_step = next(it for it in shell("new", given).out.splitlines() if "evenfall run" in it)
    assert files() == written
    shown = shell(*shlex.split(first_step, comments=True)[1:])
    assert (shown.status, shown.err) == (0, "")
    assert "2 expectations passed" in shown.prose


@pytest.mark.parametrize("name", bundled_names())
def test_a_copy_of_a_bundled_story_plays_the_same(shell, name):
    assert shell("new", "mine.yaml", "--from", name).status == 0
    with evenfall.run("mine.yaml") as copy, evenfall.run(name) as original:
        assert copy.status().digest == original.status().digest
    assert "evenfall run mine.yaml" in Path("mine.yaml").read_text("utf-8")


@pytest.mark.parametrize("taken", ["inn.yaml", "inn_hooks.py"])
def test_new_writes_nothing_if_either_file_exists(shell, taken):
    Path(taken).write_text("mine")
    shown = shell("new", "inn.yaml")
    assert (shown.status, files(), Path(taken).read_text()) == (2, [taken], "mine")
    assert f"{taken} exists" in shown.err


def test_new_explains_a_wrong_name(shell):
    assert "Did you mean 'manor'?" in shell("new", "a.yaml", "--from", "mannor").err
    assert ".yaml" in shell("new", "a.json").err
    assert shell("new", "a" * 300 + ".yaml").status == 2
    assert files() == []


def test_check_names_every_mistake_of_every_file(shell):
    shell("new", "sound.yaml")
    story("characters: {una: {space: lfot}}\nspaces: [loft]\ndefault_trust: 9\n")
    shown = shell("check", ".", "cafe")
    assert shown.status == 2
    assert [line.split(": ")[0] for line in shown.err.splitlines()] == [
        "story.yaml:1",
        "story.yaml:3",
    ]
    assert "sound.yaml is valid: 3 characters" in shown.out
    assert "cafe is valid" in shown.out
    document = shell("check", "story.yaml", "sound.yaml", "--json").json
    assert [(it["ok"], len(it["errors"])) for it in document["scenarios"]] == [
        (False, 2),
        (True, 0),
    ]
    assert document["ok"] is False


def test_check_plays_nothing(shell):
    path = story("characters: [una]", "@hooks.turn\ndef act(me): raise ValueError")
    assert shell("check", path).status == 0
    assert shell("run", path).status == 2


def test_check_warns_of_what_the_story_ends_before(shell):
    assert shell("check", "river-crossing").err == ""
    shown = shell("check", "river-crossing", "--set", "ticks=6")
    assert shown.status == 0
    assert "warning: this beat is at 7, but the story ends at day 6" in shown.err
    assert shown.err.count("this expectation looks at 10") == 2


def test_a_folder_named_like_a_bundled_story_is_checked_if_it_has_scenarios(shell):
    Path("cafe").mkdir()
    assert "cafe is valid" in shell("check", "cafe").out
    Path("cafe/mine.yaml").write_text("characters: [una]\ndefault_trust: 9\n")
    shown = shell("check", "cafe")
    assert shown.status == 2 and "mine.yaml:2" in shown.err
