"""Reasoning as a writer sees it in `run`, `ask why`, `export` and `diff`."""

import json

import pytest
from desk import story
from mysteries import CHALICE, ladder, rule, sees, village

import evenfall

BOOTS = rule("boots", ["$x muddy"], "$x guilty")


@pytest.fixture
def play(shell):
    def play(scenario):
        shown = shell("run", story(json.dumps(scenario)), "--db", "a.db")
        assert shown.status == 0, shown.err
        return shown

    return play


def rows(shell, *arguments):
    lines = shell("export", "a.db", *arguments, "--format", "jsonl").out.splitlines()
    return list(map(json.loads, lines))


def test_a_conclusion_is_told_after_its_cause_and_before_it_is_passed_on(shell):
    prose = shell("run", CHALICE).prose
    said = [
        "Edgar lies to Pike",
        "Pike concludes “Jem is a suspect” from “Jem has muddy boots” and “Jem was out late” "
        "(rule boots, 0.70).",
        "Pike tells Bea",
        "Pike thinks again about “the chalice was stolen by Jem” (0.56 to 0.36).",
        "Bea tells Pike: “Edgar was out late” (now at 0.91).",
        "(rule no-alibi, 0.54), in place of “the chalice was stolen by Jem”.",
        "Pike gives up “Jem was out late”, which has no weight left.",
        "Pike takes back “Jem is a suspect”, which rested on “Jem was out late”.",
        "jem suspect ∴ boots",
    ]
    places = list(map(prose.index, said))
    assert places == sorted(places)


def test_a_blocked_conclusion_names_its_rule_and_why_names_the_block(shell, play):
    script = [sees(1, "jem muddy"), sees(2, "jem late")]
    prose = play(village(BOOTS | {"unless": ["$x late"]}, script=script)).prose
    assert "pike takes back “jem guilty”: the rule boots no longer bears it out." in prose
    why = shell("ask", "a.db", "why", "holder=pike", "claim=jem guilty").prose
    assert "could conclude “jem guilty”, but is stopped by `unless jem late`." in why


def test_a_flood_of_conclusions_is_counted(play):
    prose = play(ladder(10)).prose
    assert prose.count("pike concludes") == 6
    assert "pike has 14 more thoughts." in prose


def test_a_proof_is_a_tree_down_to_the_lie(shell):
    shell("run", CHALICE, "--db", "a.db")
    shown = shell("ask", "a.db", "why", "holder=bea", "claim=chalice stolen-by jem")
    assert shown.out.split("Proof\n")[1].split("\n\n")[0].splitlines() == [
        "chalice stolen-by jem: pike told bea, at tick 2",
        "└─ pike concluded it by the rule no-alibi, at tick 2",
        "   └─ jem suspect: pike concluded it by the rule boots, at tick 2",
        "      ├─ jem muddy: pike, witnessed, at tick 1",
        "      └─ jem out-late: edgar lied to pike, at tick 2",
    ]
    assert "On day 2, Edgar told Pike “Jem was out late”, which was a lie." in shown.prose


def test_a_shared_premise_is_opened_once(shell, play):
    play(ladder(8))
    shown = shell("ask", "a.db", "why", "holder=pike", "claim=jem a8")
    assert shown.prose.count("concluded it by the rule") == 27
    assert "(as above)" in shown.prose


def test_what_a_character_itself_said_can_be_a_premise(shell, play):
    lie = {"at": 1, "tell": {"speaker": "pike", "to": "ann", "claim": "jem muddy", "lie": True}}
    play(village(rule("shame", [{"told": "jem muddy"}], "$me guilty"), script=[lie]))
    prose = shell("ask", "a.db", "why", "holder=pike", "claim=pike guilty").prose
    assert "pike said “jem muddy”" in prose
    assert "jem muddy: pike said it" in prose


def test_many_weighings_are_one_sentence():
    script = [
        {"at": 0, "tell": {"speaker": "ann", "to": "pike", "claim": "jem muddy", "lie": True}}
    ]
    script += [
        {"at": tick, "relate": {"character": "pike", "toward": "ann", "trust": trust}}
        for tick, trust in enumerate((0.4, 0.3, 0.2), 1)
    ]
    with evenfall.run(village(script=script, weighing="evidence")) as world:
        text = world.why("pike", "jem muddy").text
    assert "From tick 1 to 3, pike weighed it again 3 times, and it fell from 0.5 to 0.2." in text


def test_export_has_the_rules_premises_and_grounds_that_why_has(shell):
    fading = ("--set", "forgetting.curve=exponential", "--set", "forgetting.half_life=9")
    shell("run", CHALICE, "--db", "a.db", *fading)
    grounds, holdings = rows(shell, "grounds"), rows(shell, "holdings")
    assert {it["rule"] for it in holdings} == {None, "boots", "no-alibi"}
    assert {it["held"] for it in grounds} == {True, False}
    with evenfall.read_world("a.db") as world:
        for row in grounds:
            why = world.why(row["holder"], row["claim"], at=row["tick"])
            assert (row["claim"], row["origin"], pytest.approx(row["weight"])) in [
                (it.claim, it.origin, it.weight) for it in why.grounds
            ]
        for row in holdings:
            link = world.why(row["holder"], row["claim"], at=row["tick"]).chain[0]
            assert (row["rule"], row["premises"]) == (link.rule, [it.claim for it in link.premises])


@pytest.mark.parametrize(
    ("setting", "tick"), [("rules.no-alibi.strength=0.5", 2), ("weighing=strongest", 3)]
)
def test_stories_part_where_other_reasoning_first_leads_to_other_beliefs(shell, setting, tick):
    shell("run", CHALICE, "--db", "a.db")
    shell("run", CHALICE, "--db", "b.db", "--set", setting)
    assert shell("diff", "a.db", "b.db", "--json").json["parted_at"] == tick


async def test_a_save_takes_up_a_new_rule_and_takes_back_what_a_removed_one_drew(db):
    for rules, is_drawn in (((), False), ((BOOTS,), True), ((), False)):
        async with evenfall.open_world(village(*rules, script=[sees(0, "jem muddy")]), db) as world:
            assert (await world.holds("pike", "jem guilty")).holds == is_drawn
