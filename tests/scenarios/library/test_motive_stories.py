"""`othello` and `chalice`, whose characters choose for themselves."""

import pytest
from support import LONG

import evenfall

SEEDS = range(1, 201 if LONG else 21)


def rate(story, ending, settings):
    scenario, endings = evenfall.load_scenario(story, settings=settings), []
    for seed in SEEDS:
        with evenfall.run(scenario, seed=seed) as run:
            endings.append(run.status().phase)
    return endings.count(ending) / len(endings)


def test_the_murder_is_told_in_order_from_the_lie_to_the_handkerchief():
    with evenfall.run("othello", seed=3) as run:
        (arc,) = run.arcs(id="framed").items
        text = run.why_action(arc.events[-1]).text
    steps = [
        "Othello smothers Desdemona",
        "Iago told Othello “Desdemona has secret meetings with Cassio”, which was a lie.",
        "Othello worked out “Desdemona is the lover of Cassio”",
        "The handkerchief slips",
        "Emilia slips Iago the handkerchief",
        "Iago leaves the handkerchief on Cassio's cloak",
        "Othello witnessed “the handkerchief is in the hands of Cassio”",
    ]
    assert [text.count(it) for it in steps] == [1] * len(steps)
    assert sorted(steps, key=text.index) == steps


@pytest.mark.parametrize(
    "settings",
    [{"goals.revenge.weight": 0}, {"actions.hand-over.weight": -10}],
    ids=["his goal", "the handkerchief"],
)
def test_iago_cannot_do_without(settings):
    assert rate("othello", "tragedy", settings) == 0


def test_only_a_brave_emilia_speaks_in_time():
    courage = "characters.emilia.traits.courage"
    assert rate("othello", "unmasked", {courage: 0.1}) == 0
    assert rate("othello", "unmasked", {courage: 0.9}) > 0


@pytest.mark.parametrize("culprit", ["edgar", "jem", "vera"])
def test_each_thief_is_usually_caught(culprit):
    """Twenty seeds are too few to tell 83 per cent from 90."""
    assert 0.5 <= rate("chalice", "solved", {"casting.culprit": culprit}) <= (0.9 if LONG else 0.95)


def test_a_dull_constable_seldom_catches_the_thief():
    assert rate("chalice", "solved", {"characters.pike.traits.wits": 0.2}) < 0.3


def test_an_honest_martha_gives_no_false_alibi():
    for honesty, alibis in ((0.25, 1), (1, 0)):
        settings = {"casting.culprit": "edgar", "characters.martha.traits.honesty": honesty}
        with evenfall.run("chalice", seed=4, settings=settings) as run:
            assert run.events(type="ask-the-wife").items
            assert len(run.arcs(id="false-alibi").items) == alibis


@pytest.mark.parametrize("name", ["chalice", "othello"])
def test_the_story_is_all_data_and_every_motive_has_its_words(name):
    story = evenfall.load_scenario(name)
    assert all(it.text for it in (*story.goals, *story.actions))
