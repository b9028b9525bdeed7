import pytest
import yaml
from desk import story

import evenfall
from evenfall.scenarios.loading.joining import bundled_names
from evenfall.scenarios.loading.lint import warnings_of

TYPOS = """
timescale: hour
characters: [ada]
script:
  - {at: 1, emit: {type: arrest}}
triggers:
  - {id: a, condition: {type: event_count, event_type: arest, threshold: 1}, target_phase: accused}
  - {id: b, condition: {type: not, condition: {type: phase, phase: acused}}}
  - {id: c, condition: {type: phase, phase: set-by-the-game}}
  - {id: d, condition: {type: time_elapsed, seconds: 7200}}
expect:
  - {when: never, status: {}, is: {phase: accussed}}
"""


def test_near_misses_are_warned_of_with_their_lines(shell):
    for command in ("check", "run"):
        shown = shell(command, story(TYPOS))
        assert shown.status == 0
        assert [(it.split(":")[1], it.split(". ")[-1]) for it in shown.err.splitlines()] == [
            ("7", "Did you mean 'arrest'?"),
            ("8", "Did you mean 'accused'?"),
            ("12", "Did you mean 'accused'?"),
            ("2", "Add `seconds_per_tick: 3600`."),
        ]


def test_a_misspelt_parameter_is_not_swept_in_silence(shell):
    shown = shell("run", "manor", "--set", "params.candor=0.1")
    assert (shown.status, "Did you mean 'candour'?" in shown.err) == (2, True)


def test_a_setting_can_choose_another_curve():
    settings = {"forgetting.curve": "power", "forgetting.exponent": 2}
    curve = evenfall.load_scenario("harbour-watch", settings=settings).forgetting
    assert (curve.curve, curve.half_life, curve.exponent) == ("power", None, 2)


def test_new_report_and_schema_print_json_too(shell):
    assert shell("new", "inn", "--json").json == {"scenario": "inn.yaml", "hooks": "inn_hooks.py"}
    shell("run", "inn.yaml", "--db", "inn.db")
    assert shell("report", "inn.db", "--json").json == {"out": "inn.html", "left_out": []}
    assert shell("schema", "--json").json == shell("schema").json


def test_run_tells_when_a_secret_is_given_away(shell):
    assert "Ines tells Omar a secret:" in shell("run", "harbour-watch").prose


INN = """
spaces: [bar, yard, loft]
connections: [{from: bar, to: yard}, {from: yard, to: loft, accessibility: key}]
characters: {ann: {space: bar}, bo: {space: bar}, you: {type: user}, crew: {type: group}}
things: [ring]
predicates: {in: {cardinality: one}}
facts: [{id: truth, claim: ring in bar, known_by: [ann]}]
"""
WEEK = {"curve": "exponential", "half_life": 168, "decimals": 2}


def inn(changes):
    return yaml.safe_load(INN) | (yaml.safe_load(changes) if isinstance(changes, str) else changes)


def warned(changes):
    return [
        it.partition("warning: ")[2] for it in warnings_of(evenfall.load_scenario(inn(changes)))
    ]


@pytest.mark.parametrize("name", bundled_names())
def test_no_bundled_story_is_warned_of(name):
    assert warnings_of(evenfall.load_scenario(name)) == []


@pytest.mark.parametrize(
    ("curve", "is_stalled"),
    [
        (WEEK, True),
        (WEEK | {"half_life": 20}, True),
        (WEEK | {"half_life": 8, "forget_below": 0.05}, True),
        ({"curve": "power", "decimals": 2}, True),
        ({"curve": "ebbinghaus", "decimals": 2}, True),
        ({"curve": "salience", "decimals": 2, "forget_below": 0.01}, True),
        (WEEK | {"every": 24}, False),
        (WEEK | {"half_life": 8}, False),
        (WEEK | {"half_life": 8, "forget_below": 0.1}, False),
        (WEEK | {"half_life": 20, "forget_below": 0.2}, False),
        ({"curve": "salience", "decimals": 2}, False),
    ],
    ids=str,
)
def test_a_fade_is_said_to_stop_where_it_does_stop(curve, is_stalled):
    warnings = warned({"forgetting": curve})
    with evenfall.run(inn({"forgetting": curve}), ticks=600 if "every" in curve else 80) as result:
        left = result.holds("ann", "truth").confidence or 0
    if is_stalled:
        assert [it.split()[6].strip(".,") for it in warnings] == [f"{left:g}"]
    else:
        assert (warnings, left <= 0.1) == ([], True)


def test_the_decimals_that_a_warning_advises_end_it():
    assert warned({"forgetting": WEEK}) == [
        "rounding stops this fade at about 1. Leave out `decimals`, or raise it to 4."
    ]
    assert warned({"forgetting": WEEK | {"decimals": 4}}) == []


def test_a_fade_that_stops_after_many_ticks_is_found_and_one_that_never_began_is_not():
    assert "about 0.6" in warned({"forgetting": WEEK | {"half_life": 86400, "decimals": 5}})[0]
    assert warned({"forgetting": {"decimals": 2}}) == []


def test_the_salience_curve_is_judged_by_the_storys_saliences():
    fact = {"claim": "ring in bar", "salience": 0.995}
    assert len(warned({"forgetting": {"curve": "salience", "decimals": 2}, "facts": [fact]})) == 1


def test_every_curve_in_the_file_is_warned_of_on_its_line(shell):
    text = f"""memory_forgetting: {WEEK}
characters:
  ann: {{forgetting: {WEEK}}}
script:
  - {{at: 1, ensure: {{characters: {{bo: {{memory_forgetting: {WEEK}}}}}}}}}
"""
    shown = shell("check", story(text))
    assert (shown.status, [it.split(":")[1] for it in shown.err.splitlines()]) == (0, list("135"))


LOCKED = "connections: [{from: bar, to: yard, accessibility: key}]\n"
ASIDE = "characters: [ann, bo]\n"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ("connections: []\nbehaviours: [wander]", "follows `connections`"),
        (LOCKED + "behaviours: [wander]", "Give them `access`"),
        (ASIDE + "behaviours: [wander]", "Give them a `space`"),
        (ASIDE + "behaviours: [gossip]", "`reach: world`"),
        ("characters: [ann]\nbehaviours: [gossip]", "nobody to tell"),
        ("characters: {ann: {type: user}}\nbehaviours: [wander]", "no persona or secondary"),
        ("behaviours: [gossip: {who: [ann, you]}]", "for you: a user takes no turns"),
        ("behaviours: [wander: {who: [crew]}]", "Name its members"),
        ("behaviours: [wander: {who: []}]", "`who` is empty"),
        ("behaviours: [gossip: {mutate: 0.5}]", "`alternatives`"),
        ("behaviours: [routine: {stops: [bar, loft]}]", "take ann from bar to loft"),
        (
            "spaces: {bar: , yard: , loft: {capacity: 0}}\nbehaviours: [routine: {stops: [loft]}]",
            "no room",
        ),
    ],
)
def test_a_behaviour_that_cannot_run_is_warned_of(changes, words):
    assert [words in it for it in warned(changes)] == [True]


@pytest.mark.parametrize(
    "changes",
    [
        "behaviours: [gossip, wander, routine: {stops: [bar, yard]}]",
        "connections: []\nbehaviours: [routine: {stops: [bar, loft]}]",
        ASIDE + "behaviours: [gossip: {reach: world}]",
        ASIDE + "behaviours: [gossip, routine: {stops: [bar]}]",
        ASIDE + "behaviours: [wander]\nscript: [{at: 2, move: {character: bo, to: bar}}]",
        LOCKED + "behaviours: [wander]\nscript: [{at: 2, update: {character: bo, access: [key]}}]",
    ],
)
def test_a_behaviour_that_can_run_now_or_later_is_not(changes):
    assert warned(changes) == []


def sight(claim, at=2, **more):
    return {"at": at, "witness": {"claims": [claim], "witnesses": ["bo"], **more}}


@pytest.mark.parametrize(
    ("script", "ended"),
    [
        ([sight("ring in yard")], ["ring in bar"]),
        ([sight("not truth"), sight("ring in loft")], ["ring in bar"]),
        ([sight("truth"), {"at": 1, "commit": {"facts": ["ring in loft"]}}], ["ring in loft"]),
        ([sight("truth"), sight("not ring in yard")], []),
        ([{"at": 1, "commit": {"facts": [{"id": "ann", "content": "A taken id."}]}}], []),
        ([sight("ring in yard", canon=False)], []),
        ([sight("ring in yard", canon=True), sight("ring in loft")], []),
        ([sight("ring in yard"), {"at": 1, "retract": {"claim": "truth"}}], []),
    ],
)
def test_a_sight_that_overturns_a_declared_fact_is_warned_of(script, ended):
    warnings = warned({"script": script})
    assert [it.split("'")[1] for it in warnings] == ended
    assert all("`canon: false`" in it for it in warnings)
