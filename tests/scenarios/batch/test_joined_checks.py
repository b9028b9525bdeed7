"""`all`, `any` and `if` in expectations."""

import jsonschema
import pytest
import yaml
from tales import pytest_in, write

import evenfall
from evenfall.runtime.server.json_schema import scenario_schema
from evenfall.scenarios.batch.json_and_junit import as_json, as_junit

STORY = yaml.safe_load("""
ticks: 3
seeds: 8
casting: {finder: [ada, bo]}
characters: {ada: {name: Adelaide}, bo: {}, cy: {}}
things: [well]
predicates: {dry: {object: none}}
facts: [{claim: well dry, known_by: [$finder]}]
script: [{at: 2, tell: {speaker: $finder, to: cy, claim: well dry}}]
""")
ADA, BO, CY, FINDER = (
    {"holds": {"holder": it, "claim": "well dry"}} for it in ("ada", "bo", "cy", "$finder")
)
EARLY = {"status": {}, "is": {"tick": {"max": 1}}}
IS_ADA = {"casting": {"finder": "Adelaide"}}


def story(*expect):
    return STORY | {"expect": list(expect)}


def outcomes(*expect):
    with evenfall.run(story(*expect), settings={"casting.finder": "ada"}) as run:
        return run.expectations


def test_parts_share_a_tick_unless_they_have_their_own():
    cases = [
        ({"all": [ADA, CY]}, True),
        ({"all": [ADA, BO]}, False),
        ({"any": [BO, CY]}, True),
        ({"any": [BO, {"all": [ADA, EARLY]}]}, False),
        ({"when": "ever", "all": [CY, EARLY]}, False),
        ({"all": [CY | {"when": "ever"}, EARLY | {"when": "ever"}]}, True),
        ({"when": "always", "any": [CY, EARLY]}, True),
        ({"when": 0, "all": [CY | {"when": "end"}, BO | {"when": "never"}]}, True),
        ({"any": [CY | {"when": 9}]}, False),
        ({"casting": {"finder": ["bo", "cy"]}}, False),
    ]
    expect, verdicts = zip(*cases, strict=True)
    assert tuple(it.passed for it in outcomes(*expect)) == verdicts
    jsonschema.validate(story(*expect, ADA | {"if": IS_ADA}), scenario_schema())


def test_a_failure_shows_the_part_that_failed():
    (it,) = outcomes({"all": [FINDER, BO]})
    assert it.name == "all of [holds $finder well dry; holds bo well dry] (end)"
    assert it.got == 'holds bo well dry: {"holds": false}' and it.why.startswith("bo ")


def test_a_run_in_which_if_is_false_does_not_count():
    batch = evenfall.run_batch(
        story(
            ADA | {"if": IS_ADA},
            BO | {"if": ADA, "rate": {"max": 0}},
            ADA | {"if": {"all": [ADA, BO]}, "name": "Idle"},
            ADA,
        ),
        jobs=1,
    )
    sure, rated, idle, plain = batch.scenarios[0].expectations
    assert 0 < plain.held < 8
    assert (sure.passed, sure.runs, sure.excluded) == (True, plain.held, 8 - plain.held)
    assert (rated.passed, rated.rate, rated.runs) == (True, 0, plain.held)
    assert (idle.passed, idle.rate, idle.excluded) == (True, None, 8)
    assert {row["held: Idle"] for row in batch.rows()} == {None}
    assert as_json(batch)["scenarios"][0]["expectations"][2]["excluded"] == 8
    assert '<skipped message="Not judged: its `if` was false in every run."' in as_junit(batch)


def test_every_front_says_that_if_was_false(shell, tmp_path):
    path = write(tmp_path, "a.story.yaml", yaml.dump(story(BO | {"if": EARLY}) | {"seeds": 1}))
    assert "its `if` is false this time" in shell("run", path).prose
    done = shell("test", path, "--report", tmp_path / "a.html")
    assert done.status == 0 and "1 did not apply" in done.prose
    assert "Not counting 1 run" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "1 skipped" in pytest_in(tmp_path, path.name).stdout


@pytest.mark.parametrize(
    ("expectation", "said"),
    [
        ({"all": []}, "is empty"),
        ({"all": [ADA], "any": [BO]}, "not all and any"),
        ({"any": [ADA], "is": {"holds": True}}, "goes with a read"),
        ({"all": [ADA | {"rate": {"min": 0.5}}]}, "on the expectation itself"),
        ({"any": [{"holds": {"holder": "adda", "claim": "well dry"}}]}, "Did you mean 'ada'"),
        (ADA | {"if": {"status": {}}}, "is required"),
        (ADA | {"if": {"casting": {"findr": "ada"}}}, "Did you mean 'finder'"),
        (ADA | {"if": {"casting": {"finder": "adda"}}}, "Did you mean 'ada'"),
    ],
)
def test_a_mistake_in_any_part_is_refused(expectation, said):
    with pytest.raises(evenfall.EvenfallError, match=said):
        evenfall.load_scenario(story(expectation))


def test_check_warns_of_a_misspelt_phase_in_if(shell, tmp_path):
    data = story(ADA | {"if": {"any": [{"status": {}, "is": {"phase": "strat"}}]}})
    done = shell("check", write(tmp_path, "a.yaml", yaml.dump(data)))
    assert "'start'" in "".join(map(str, done))
