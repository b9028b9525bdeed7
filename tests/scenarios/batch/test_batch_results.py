"""What a batch finds, from Python."""

import pandas as pd
import pytest
import yaml
from tales import RUMOUR, write

import evenfall
from evenfall.scenarios.batch.result_text import percent, verdict_of
from evenfall.scenarios.batch.results import ExpectationResult, wilson


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    more = """\
  - {name: Often, holds: {holder: bo, claim: drought}, rate: {min: 0.01}}
  - {name: Seldom, holds: {holder: bo, claim: drought}, rate: {max: 0.01}}
  - {name: Seldom, when: never, during: [0, 0], holds: {holder: bo, claim: drought}}
script:
  - {at: 2, tell: {speaker: bo, to: ada, claim: drought}}
  - {at: 9, set_phase: {phase: flood}}
  - {at: 1, commit: {facts: [{id: idle, claim: mill dry}]}}
  - {at: 0, commit: {facts: [{id: hers, content: Hush., visibility: secret, known_by: [ada]}]}}
  - {at: 0, commit: {facts: [{id: news, content: It is hot., visibility: public}]}}
  - {at: 0, commit: {facts: [{id: ours, content: We are kin., known_by: [ada, bo]}]}}
"""
    return write(tmp_path_factory.mktemp("story"), "rumour.yaml", RUMOUR + more)


@pytest.fixture(scope="module")
def batch(story):
    return evenfall.run_batch(story, jobs=2)


@pytest.fixture(scope="module")
def alone(story):
    """Each seed played by itself: its digest, and the tick at which Bo first heard."""
    runs = []
    for seed in range(12):
        with evenfall.run(story, seed=seed) as run:
            heard = (tick for tick in range(4) if run.holds("bo", "drought", at=tick))
            runs.append((run.status().digest, next(heard, None)))
    return runs


def test_each_seed_is_the_run_that_it_would_be_alone(batch, alone):
    (result,) = batch.scenarios
    assert result.digests == [digest for digest, _ in alone]
    unheard = [seed for seed, (_, tick) in enumerate(alone) if tick is None]
    assert 0 < len(unheard) < 12
    assert [it.failing_seeds for it in result.expectations] == [[], unheard, unheard, unheard, []]
    assert [it.passed for it in result.expectations] == [True, False, True, False, True]
    assert not batch.passed


def test_the_number_of_jobs_changes_nothing(story, batch):
    assert evenfall.run_batch(story, jobs=1) == batch


def test_a_failure_shows_its_lowest_seed_and_why(story, batch):
    failed = batch.scenarios[0].expectations[1]
    assert failed.place == f"{story}:17"
    assert (failed.example.seed, failed.example.tick) == (failed.failing_seeds[0], 3)
    assert "true" in failed.example.wanted and "false" in failed.example.got
    assert "well dry" in failed.example.why


def test_what_holds_too_often_is_shown_with_a_seed_for_which_it_held(batch):
    seldom = batch.scenarios[0].expectations[3]
    assert seldom.example.seed == min(set(range(12)) - set(seldom.failing_seeds))


def test_coverage_says_how_often_and_when(batch, alone):
    coverage = batch.scenarios[0].coverage
    ticks = sorted(tick for _, tick in alone if tick)
    (alarm,) = coverage.triggers
    assert alarm.first_ticks == {tick: ticks.count(tick) for tick in ticks}
    assert (alarm.earliest, alarm.latest) == (ticks[0], ticks[-1])
    assert alarm.median == ticks[(len(ticks) - 1) // 2]
    reached = [(it.name, it.runs) for it in coverage.phases]
    assert reached == [("start", 12), ("thirst", len(ticks)), ("flood", 0)]


def test_coverage_names_skipped_beats_and_facts_that_went_nowhere(story, batch, alone):
    coverage = batch.scenarios[0].coverage
    (beat,) = coverage.skipped_beats
    assert (beat.place, beat.tick, beat.operation) == (f"{story}:23", 2, "tell")
    assert beat.runs == sum(tick != 1 for _, tick in alone)
    unlearned = [(it.id, it.known_by) for it in coverage.unlearned_facts]
    assert unlearned == [("hers", ["ada"]), ("idle", [])]


def test_rows_load_into_a_data_frame(batch, alone):
    frame = pd.DataFrame(batch.rows())
    assert list(frame["seed"]) == list(range(12))
    assert frame["held: Bo hears"].mean() == batch.scenarios[0].expectations[1].rate
    assert frame["fired: alarm"].sum() == sum(tick or 0 for _, tick in alone)
    assert frame["held: Seldom (2)"].all() and frame["error"].isna().all()


def test_sweeps_make_a_grid_over_the_same_seeds():
    batch = evenfall.run_batch(
        yaml.safe_load(RUMOUR),
        seeds=2,
        seed=40,
        sweep={"behaviours.gossip.chance": [0, 1], "ticks": range(2)},
        settings={"name": "Swept", "ticks": 9},
        jobs=1,
    )
    found = [(*it.settings.values(), it.expectations[1].rate) for it in batch.scenarios]
    assert found == [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1)]
    assert [(row["scenario"], row["seed"]) for row in batch.rows()] == [
        ("Swept", 40),
        ("Swept", 41),
    ] * 4


def test_the_interval_is_wilsons():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == (0, pytest.approx(0.1611, abs=1e-4))
    assert wilson(20, 20) == (pytest.approx(0.8389, abs=1e-4), 1)


@pytest.mark.parametrize(
    ("held", "runs", "passed", "conclusive"),
    [(8, 10, True, False), (800, 1000, True, True), (6, 10, False, False), (1, 10, False, True),
     (7, 10, True, False), (9, 10, True, False), (0, 0, False, False)],
)  # fmt: skip
def test_a_rate_says_when_there_are_too_few_seeds_to_tell(held, runs, passed, conclusive):
    it = ExpectationResult("It", "", (0.7, 0.9), runs, range(runs - held))
    assert (it.passed, it.conclusive) == (passed, conclusive)
    assert ("Too few seeds" in verdict_of(it)) == (runs > 0 and not conclusive)


def test_rounding_never_turns_some_into_none_or_all():
    shares = [0, 1e-4, 0.5, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "0.01%", "50%", "99.99%", "100%"]


@pytest.mark.parametrize(
    "options",
    [{"seeds": 0}, {"jobs": 0}, {"timeout": 0}, {"timeout": float("nan")}, {"seed": "1"},
     {"sweep": {"ticks": []}}, {"sweep": {"ticks": "12"}}, {"sweep": ["ticks"]},
     {"settings": {"tick": 1}}, {"settings": ["ticks=1"]}, {"seed": 2**63 - 1, "seeds": 9},
     {"dask": 8786}, {"hooks": "rules.py"}],
)  # fmt: skip
def test_a_bad_option_is_refused(story, options):
    with pytest.raises(evenfall.InvalidError):
        evenfall.run_batch(story, **options)
