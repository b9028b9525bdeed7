"""Actions, things, casting and arcs as a writer sees them in the commands."""

import json

import pytest
from desk import story
from mysteries import PLANTED

import evenfall

YARD = "spaces: [yard]\ncharacters: {ann: {space: yard}, bo: {space: yard}}\n"


@pytest.fixture
def planted(shell):
    shown = shell("run", PLANTED, "--db", "a.db")
    assert (shown.status, shown.err) == (0, "")
    return shown


def rows(shell, *arguments):
    lines = shell("export", "a.db", *arguments, "--format", "jsonl").out.splitlines()
    return list(map(json.loads, lines))


def test_the_story_is_told_from_the_casting_to_the_arc(planted):
    said = [
        "Casting: scapegoat is Jem.",
        "Edgar has the boots.",
        "Pike, Jem and Vera notice the boots.",
        "Pike finds evidence for “Jem has muddy boots”.",
        "Edgar leaves the boots in the yard.",
        "Edgar no longer has the boots.",
        "Pike asks Edgar about Jem.",
        "Edgar lies to Pike: “Jem was out late”, for the goal frame",
        "In vain: it needed “the chalice was stolen by Jem”. Why: he wants the case closed (+2);",
        "framed Edgar's lie has Jem searched. (day 2 to 3)",
    ]
    places = list(map(planted.prose.index, said))
    assert places == sorted(places)


def test_a_question_without_an_answer_and_an_action_without_text_are_told(shell):
    text = """ticks: 1
predicates: [loves]
actions: [{id: pry, who: [ann], if: [{with: $x}], do: [{question: {of: $x, about: $x loves $y}}]}]
arcs: [{id: never, steps: [{phase: end}]}]
"""
    prose = shell("run", story(YARD + text)).prose
    assert "ann does “pry” (x: bo)." in prose
    assert "ann asks bo about “bo loves …”, and gets no answer." in prose
    assert "never It did not happen." in prose


def test_what_a_thing_shows_is_told_after_the_noticing_that_showed_it(shell):
    text = """ticks: 1
predicates: [has]
things: {key: {space: yard, notice: 1, shows: [$carrier has key]}}
actions: [{id: grab, who: [ann], if: [{sees: key}], do: [{carry: {thing: key}}]}]
"""
    prose = shell("run", story(YARD + text)).prose
    said = ["ann and bo notice key.", "ann takes key.", "ann witnesses “ann has key”"]
    assert sorted(said, key=prose.index) == said


def test_in_a_long_story_a_common_action_does_not_hide_a_rare_one(shell):
    text = """ticks: 250
actions: [{id: hum, text: $me hums.}, {id: die, who: [bo], if: [{tick: {min: 250}}], weight: 9}]
"""
    prose = shell("run", story(YARD + text)).prose
    assert (prose.count(" hums."), prose.count("bo does “die”")) == (4, 1)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("goals character=edgar", "frame wants pike thinks chalice stolen-by jem (weight 5, not"),
        ("goals character=pike", "pike has no goal now."),
        ("options character=pike at=2", "+2.00 he wants the case closed Blocked interview once"),
        ("why_action event=event.9", "└─ jem out-late: edgar lied to pike, at tick 2"),
        ("arcs", "roles liar: edgar, x: jem events event.8, event.9"),
        ("arcs at=2", "None."),
    ],
)
def test_ask_answers_for_people(shell, planted, question, answer):
    assert answer in shell("ask", "a.db", *question.split()).prose


def test_why_names_the_thing_and_the_action_that_last_moved_it(planted):
    with evenfall.read_world("a.db") as world:
        why = world.why("pike", "jem muddy")
    assert why.chain[0].thing == "boots"
    assert "again on noticing the boots (last moved by Edgar’s “plant” on day 1: " in why.text
    assert "Pike now has the evidence of the boots (0.8)" in why.text


def test_export_has_actions_and_arcs(shell, planted):
    (search,) = rows(shell, "actions", "--who", "jem")
    assert (search["action"], search["succeeded"], search["score"]) == ("search", False, 3)
    assert search["reasons"] == [{"text": "he wants the case closed", "weight": 2}]
    assert search["premises"] == ["chalice stolen-by jem"]
    (arc,) = rows(shell, "arcs")
    assert (arc["roles"]["liar"], arc["events"][-1]) == ("edgar", search["event"])
    assert rows(shell, "arcs", "--until", "2") == rows(shell, "arcs", "--who", "vera") == []


def test_diff_minds_what_was_done_and_not_the_reasons(shell, planted):
    shell("run", PLANTED, "--db", "b.db", "--set", "actions.search.reasons.0.weight=5")
    assert "They never part" in shell("diff", "a.db", "b.db").prose
    shell("run", PLANTED, "--db", "c.db", "--set", "actions.search.weight=-9")
    prose = shell("diff", "a.db", "c.db").prose
    assert "They part at tick 3" in prose
    assert "framed day 3 never" in prose
    shell("run", PLANTED, "--db", "d.db", "--set", "casting.scapegoat=vera")
    assert "scapegoat jem vera" in shell("diff", "a.db", "d.db").prose


def test_a_batch_names_an_expectation_by_its_role(shell):
    prose = shell("test", PLANTED, "--seeds", "6", "--jobs", "1").prose
    assert "holds pike $scapegoat muddy (end)" in prose


def test_a_batch_misses_a_phase_that_only_an_action_would_set(shell):
    text = "ticks: 1\nactions: [{id: end, weight: 0, do: [{set_phase: {phase: doom}}]}]"
    assert "doom" in shell("test", story(YARD + text), "--jobs", "1").prose
