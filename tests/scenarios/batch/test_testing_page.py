"""The examples in docs/testing.md."""

import re
import shlex
import shutil

import pytest
import yaml
from support import ROOT, blocks, doc
from tales import pytest_in

import evenfall
from evenfall.scenarios.batch.sweeps import read_sweeps

PAGE = doc("testing.md")
STORY = ROOT / "docs/examples/lighthouse.story.yaml"


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    shutil.copy(STORY, tmp_path)
    monkeypatch.chdir(tmp_path)


def pytest_apart(*arguments):
    done = pytest_in(".", *arguments)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    "block", blocks(PAGE, "console"), ids=lambda block: block.partition("\n")[0]
)
def test_each_command_prints_what_is_shown(shell, block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", block, re.M):
        name, *arguments = shlex.split(command)
        status, out, err = {"evenfall": shell, "pytest": pytest_apart}[name](*arguments)
        pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("…"))
        assert re.fullmatch(pattern, out.strip("\n"), re.S), out + err
        assert status < 2, err


def test_the_matchers_match():
    block, _ = blocks(PAGE, "yaml")
    with evenfall.run(STORY, settings=yaml.safe_load(block)) as run:
        assert [it.passed for it in run.expectations] == [True] * 4


def test_the_joined_checks_hold():
    batch = evenfall.run_batch(
        "chalice", seeds=3, jobs=1, settings=yaml.safe_load(blocks(PAGE, "yaml")[1])
    )
    assert batch.passed and all(it.runs for it in batch.scenarios[0].expectations)


def test_the_sweep_of_lists_loads():
    ((key, values),) = read_sweeps(re.findall(r'`--sweep "(.*)"`', PAGE)).items()
    stories = [evenfall.load_scenario(STORY, settings={key: value}) for value in values]
    assert [len(it.facts[0].known_by) for it in stories] == [1, 2]


def test_the_python_example_runs():
    (block,), names = blocks(PAGE, "python"), {}
    exec(block, names)
    assert len(names["frame"]) == 40 and names["trial"].passed
