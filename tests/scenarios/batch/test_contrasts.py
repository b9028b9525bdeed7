"""What sets failing seeds apart: planted causes are found, and noise is not."""

import math
import random

import pytest
from tales import write

from evenfall import run_batch
from evenfall.scenarios.batch.contrasts import Comparison, log_fisher
from evenfall.scenarios.batch.milestones import Milestone
from evenfall.scenarios.batch.result_text import contrast_lines

STORY = """\
timescale: night
ticks: 3
seeds: 40
casting: {thief: [ada, bo]}
characters: {ada: {}, bo: {}, pike: {}, martha: {name: Martha, traits: {honesty: 0}}}
things: [well, mill, barn, cart]
predicates: {dry: {object: none}, lost: {object: none}}
facts: [{claim: cart lost, known_by: [$thief]}]
rules: [{id: drought, who: [bo], if: [barn dry], then: barn lost}]
actions:
  - {id: yawn, if: [{chance: 0.3}], who: [ada, bo]}
  - id: dig
    who: [pike]
    if: [{chance: 0.2}]
    do: [{witness: {claims: [mill lost], witnesses: [ada]}}]
script:
  - at: 2
    if: {type: chance, chance: 0.5}
    tell: {speaker: martha, to: pike, claim: well dry, lie: true}
  - {at: 1, if: {type: chance, chance: 0.5}, witness: {claims: [barn dry], witnesses: [bo]}}
  - {at: 3, if: {type: chance, chance: 0.5}, witness: {claims: [cart dry], witnesses: [ada]}}
expect:
  - {name: cast, holds: {holder: ada, claim: cart lost}}
  - {name: lie, when: never, holds: {holder: pike, claim: well dry}}
  - {name: action, holds: {holder: ada, claim: mill lost}, rate: {min: 0.1}}
  - {name: conclusion, when: never, holds: {holder: bo, claim: barn dry}}
  - {name: noise, holds: {holder: ada, claim: cart dry}}
  - {name: itself, casting: {thief: ada}}
"""


def test_each_kind_of_planted_cause_is_named_and_a_coin_has_none(tmp_path):
    (result,) = run_batch(write(tmp_path, "a.yaml", STORY), jobs=1).scenarios
    found = {it.name: [(c.text, c.tick) for c in it.contrasts] for it in result.expectations}
    assert all(0 < it.held < 40 for it in result.expectations)
    assert found == {
        "cast": [("thief is bo", None)],
        "lie": [("Martha lies", 2)],
        "action": [("pike takes the action dig", 3)],
        "conclusion": [("bo concludes “barn lost”", 1)],
        "noise": [],
        "itself": [],
    }
    lie = result.expectations[1]
    lies = len(lie.failing_seeds)
    assert contrast_lines(lie, "night") == [
        f"Fails in {lies} of {lies} runs in which Martha lies by night 2, "
        f"and in 0 of {40 - lies} others."
    ]


def compared(seed, runs, chance_of_failing):
    """Twenty things that each happen on some tick, or never."""
    rng, comparison, failed = random.Random(seed), Comparison(), 0
    for place in range(runs):
        ticks = [rng.randrange(1, 7) for _ in range(20)]
        reached = {Milestone("action", str(at)): it for at, it in enumerate(ticks) if it < 5}
        comparison.add(place, reached)
        failed |= (rng.random() < chance_of_failing(ticks)) << place
    return [(it.text, it.tick) for it in comparison.contrasts(2**runs - 1, failed, bool)]


def test_noise_seldom_speaks():
    assert sum(bool(compared(seed, 60, lambda _: 0.4)) for seed in range(200)) <= 2


def test_a_cause_that_mostly_works_is_found_with_its_tick():
    found = [compared(seed, 100, lambda it: 0.9 if it[7] <= 2 else 0.1) for seed in range(20)]
    assert found == [[("7", 2)]] * 20


def test_two_causes_are_both_found_the_earlier_first():
    assert compared(0, 200, lambda it: it[3] <= 2 or it[9] <= 1) == [("9", 1), ("3", 2)]


@pytest.mark.parametrize("table", [(20, 10, 10, 9), (20, 10, 10, 1), (50, 7, 20, 6), (9, 4, 4, 2)])
def test_the_chance_is_fishers(table):
    runs, failed, side, both = table
    ways = [math.comb(failed, it) * math.comb(runs - failed, side - it) for it in range(side + 1)]
    tail = min(sum(ways[: both + 1]), sum(ways[both:])) / sum(ways)
    assert math.exp(log_fisher(*table)) == pytest.approx(min(1, 2 * tail))
