"""A batch tells of the turns that `on_turn_error: skip` let pass."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from tales import HOOKED, hooked, pytest_in, write

import evenfall

CODE = """
@hooks.turn
def act(me):
    if me.params["ill"]:
        raise ValueError("no <b>bread")
"""
COUNT = "6 turns failed in 3 runs"


@pytest.fixture
def story(tmp_path):
    hooked(tmp_path, CODE)
    more = "on_turn_error: skip\nseed: 4\nseeds: 3\nparams: {ill: true}\n"
    return write(tmp_path, "ill.story.yaml", HOOKED + more)


def test_python_gets_the_count_and_the_first_error(story):
    batch = evenfall.run_batch(story, sweep={"params.ill": [True, False]}, jobs=2)
    failed, none = (it.failed_turns for it in batch.scenarios)
    assert batch.passed and none is None
    assert (failed.count, failed.runs, failed.seed) == (6, 3, 4)
    assert "for ada at tick 1" in failed.message and "no <b>bread" in failed.message
    assert "--seed 4" in failed.replay


def test_the_terminal_junit_the_page_and_json_all_tell_of_them(shell, story):
    done = shell("test", story, "--jobs", 1, "--junit", "out.xml", "--report", "out.html")
    assert done.status == 0 and "1 expectation passed and 6 turns failed" in done.out
    for text in (done.out, ElementTree.parse("out.xml").findtext(".//testcase/system-err")):
        assert COUNT in text and "ValueError: no <b>bread" in text
    page = Path("out.html").read_text("utf-8")
    assert COUNT in page and "ValueError: no &lt;b&gt;bread" in page
    (entry,) = shell("test", story, "--jobs", 1, "--json").json["scenarios"]
    assert entry["failed_turns"]["count"] == 6 and "bread" in entry["failed_turns"]["message"]


def test_pytest_tells_of_them_once_and_still_passes(story):
    done = pytest_in(story.parent, "--evenfall-jobs", "1")
    assert done.returncode == 0 and "failed turns in ill.story.yaml" in done.stdout
    assert done.stdout.count(COUNT) == done.stdout.count("ValueError: no <b>bread") == 1


def test_an_act_that_the_world_refuses_is_no_failed_turn(tmp_path):
    story = hooked(tmp_path, "@hooks.turn\ndef act(me): me.memory_forget('nothing')")
    with evenfall.run(story) as run:
        assert run.skipped
    assert evenfall.run_batch(story, seeds=1).scenarios[0].failed_turns is None
