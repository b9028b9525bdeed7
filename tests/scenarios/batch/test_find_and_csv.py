"""`evenfall test --find` and `--csv`."""

import csv
import shlex

import pytest
from tales import write

import evenfall

STORY = """\
name: =1+1
ticks: 3
seeds: 6
casting: {thief: [ada, bo], word: "@SUM(A1)"}
characters: [ada, bo]
actions: [{id: steal, who: [$thief], if: [{tick: {min: 2}}]}]
arcs:
  - {id: fall, steps: [{event: steal, by: ada}]}
  - {id: idle, steps: [{phase: never}]}
expect:
  - {name: Ada did it, casting: {thief: ada}}
"""


@pytest.fixture
def story(tmp_path):
    return write(tmp_path, "a story.yaml", STORY)


def adas(story):
    runs = {seed: evenfall.run(story, seed=seed) for seed in range(6)}
    seeds = [seed for seed, run in runs.items() if run.arcs(id="fall").items]
    assert 0 < len(seeds) < 6
    return seeds


def test_find_lists_the_seeds_of_an_arc_with_commands_that_replay_them(shell, story):
    status, out, _ = shell("test", story, "--find", "fall", "--set", "ticks=4", "--jobs", 1)
    commands = [it.partition("evenfall ")[2] for it in out.splitlines() if "evenfall run" in it]
    assert status == 0
    assert [shlex.split(it) for it in commands] == [
        ["run", str(story), "--seed", str(it), "--set", "ticks=4"] for it in adas(story)
    ]


def test_a_misspelt_arc_is_refused(shell, story):
    status, _, err = shell("test", story, "--find", "fal")
    assert status == 2 and "Did you mean 'fall'" in err


def test_python_finds_the_same(story):
    (result,) = evenfall.run_batch(story, jobs=1).scenarios
    assert result.find("fall") == dict.fromkeys(adas(story), 2) and result.find("idle") == {}
    assert [it.runs for it in result.coverage.arcs] == [len(adas(story)), 0]
    with pytest.raises(evenfall.NotFoundError):
        result.find("fal")


def test_a_row_has_its_casting_arcs_and_expectations_and_no_formula(shell, story, tmp_path):
    assert shell("test", story, "--csv", tmp_path / "runs.csv", "--jobs", 1).status == 1
    with (tmp_path / "runs.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    seeds = adas(story)
    assert [(it["casting: thief"], it["arc: fall"], it["held: Ada did it"]) for it in rows] == [
        ("ada", "2", "True") if seed in seeds else ("bo", "", "False") for seed in range(6)
    ]
    assert {(it["scenario"], it["casting: word"]) for it in rows} == {("'=1+1", "'@SUM(A1)")}


def test_two_outputs_cannot_share_a_file(shell, story):
    status, _, err = shell("test", story, "--csv", "out", "--junit", "out")
    assert status == 2 and "--junit and --csv name the same file" in err
