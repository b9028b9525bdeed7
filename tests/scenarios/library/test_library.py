"""The bundled stories do what their comments say."""

import pytest
from support import LONG

import evenfall
from evenfall.scenarios.loading.joining import bundled_names

DIGESTS = {
    "cafe": "2d24e76eb9e9d3c42ad3a2ff1f4dbfda",
    "chalice": "b9b4a7eaee2263250d24c9e9dabb7292",
    "harbour-watch": "d01c938904409e5d44c41abcb643c45f",
    "hollow-pines": "6cf6473c78871d7c5f48bf112b277401",
    "manor": "439d721a8a38faa8a31db75a554530cd",
    "othello": "32dd69b0f5a662a74e6fc7b7fd1f6410",
    "river-crossing": "abfb5e38870a58a86a1434db6e392cc9",
}
"""They change only with a story's text, a corrected result or a new file format."""
STORIES = list(DIGESTS)


def test_seven_stories_are_bundled():
    assert bundled_names() == STORIES


@pytest.mark.parametrize("name", STORIES)
def test_a_bundled_story_has_one_digest_on_every_system(name):
    with evenfall.run(name) as run:
        assert run.status().digest == DIGESTS[name]


@pytest.mark.parametrize("name", STORIES)
def test_a_bundled_story_meets_its_expectations(name):
    story = evenfall.load_scenario(name)
    runs = []
    for seed in range(story.seed, story.seed + min(story.seeds, 1000 if LONG else 20)):
        with evenfall.run(story, seed=seed) as run:
            assert run.passed, (seed, run.expectations)
            assert not [it for it in run.skipped if it.origin != "turn"]
            runs.append([outcome.held for outcome in run.expectations])
    for expectation, held in zip(story.expect, zip(*runs, strict=True), strict=True):
        assert any(held), expectation.name
        if rate := expectation.rate:
            assert (rate.min or 0) <= sum(held) / len(held) <= (rate.max or 1), expectation.name


@pytest.mark.parametrize(
    ("name", "settings", "broken"),
    [
        ("hollow-pines", {"hooks": None}, "the code is gone"),
        ("harbour-watch", {"script.0.at": 1}, "Ines's alone"),
        ("cafe", {"relationships.0.strength": 0.8}, "hears nothing of the lease"),
        ("river-crossing", {"forgetting.half_life": 50}, "stays out of her prompts"),
        ("river-crossing", {"memory_forgetting.half_life": 50}, "fades away"),
        ("manor", {"holdings.0.accessibility": "available"}, "cannot reach what she saw"),
    ],
)
def test_the_expectations_notice_a_broken_story(name, settings, broken):
    with evenfall.run(name, settings=settings) as run:
        assert [it.passed for it in run.expectations if broken in it.name] == [False]


def test_one_hook_makes_one_revision_a_night_in_hollow_pines():
    with evenfall.run("hollow-pines") as run:
        held = run.holdings("nell", include_withheld=True, at=4).items
    assert [(it.record_id, it.confidence, it.accessibility) for it in held] == [
        ("jonah-4", 0.72, "available"),
        ("radio-4", 0.52, "available"),
        ("shape-4", 0.92, "suppressed"),
    ]


def test_four_kinds_of_condition_move_the_cafe_on():
    with evenfall.run("cafe") as run:
        phases = [event.payload["phase"] for event in run.events(type="phase").items]
    assert phases == ["rush", "frayed", "confiding", "closing"]


@pytest.mark.parametrize(("seed", "ending"), [(7, "solved"), (8, "unsolved"), (21, "wrong-man")])
def test_the_inspector_is_right_only_when_she_holds_the_three_clues(seed, ending):
    with evenfall.run("manor", seed=seed) as run:
        assert run.status().phase == ending
        clues = run.check_utterance("marsh", ["means", "opportunity", "motive"])
        assert clues.consistent == (ending == "solved")


def test_the_maid_remembers_on_the_day_that_she_enters_the_glasshouse():
    with evenfall.run("manor") as run:
        day = next(day for day in range(13) if run.holds("tilly", "means", at=day))
        places = [run.character("tilly", at=at).space for at in range(day + 1)]
    assert places.index("glasshouse") == day
