from desk import story

import evenfall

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
