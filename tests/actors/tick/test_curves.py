import math

import pytest
from millbrook import SACK, TURNS, each, fields, give, held, holding, village

import evenfall
from evenfall import InvalidError


def ebbinghaus(minutes):
    return 1.84 / (math.log10(max(1, minutes)) ** 1.25 + 1.84)


CURVES = [
    ({}, lambda t: 1),
    ({"curve": "none"}, lambda t: 1),
    ({"curve": "exponential", "half_life": 2.5}, lambda t: 0.5 ** (t / 2.5)),
    ({"curve": "power"}, lambda t: (1 + t) ** -0.5),
    ({"curve": "power", "scale": 3, "exponent": 2}, lambda t: (1 + t / 3) ** -2),
    ({"curve": "ebbinghaus"}, lambda t: ebbinghaus(t * 0.75)),
]


async def confidences(world, ticks, holder="ada"):
    return [(await world.holds(holder, SACK, at=tick)).confidence for tick in ticks]


@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize(("curve", "kept"), CURVES, ids=[str(curve) for curve, _ in CURVES])
async def test_a_curve_is_the_share_kept_since_learning(curve, kept, every):
    curve = curve | {"every": every}
    async with village(forgetting=curve, memory_forgetting=curve, seconds_per_tick=45) as world:
        await world.advance(2)
        await give(world, "ada", SACK, confidence=0.8)
        await world.memory_commit("ada", "episodic", "Rain", salience=0.8)
        await world.advance(7)
        ticks = range(3, 10)
        wanted = pytest.approx([0.8 * kept(tick - tick % every - 2) for tick in ticks], abs=1e-12)
        assert await confidences(world, ticks) == wanted
        memories = [(await world.memory_list("ada", at=tick)).items[0] for tick in ticks]
        assert each(memories, "salience") == wanted
        assert set(each(memories, "version")) == {1}


async def test_the_salience_curve_multiplies_by_the_salience():
    given = [held("ada", SACK, salience=0.9)]
    async with village(forgetting={"curve": "salience"}, holdings=given) as world:
        await world.advance(2)
        assert await confidences(world, (1, 2)) == pytest.approx([0.9, 0.81])


async def test_the_salience_curve_is_not_for_memories():
    with pytest.raises(InvalidError, match="holdings only"):
        async with village(memory_forgetting={"curve": "salience"}):
            pass


async def test_only_what_is_strictly_below_the_floor_is_forgotten():
    curve = {"curve": "exponential", "half_life": 3, "forget_below": 0.5}
    async with village(forgetting=curve, holdings=[held("ada", SACK)]) as world:
        await world.advance(4)
        assert await confidences(world, (3, 4)) == [pytest.approx(0.5), None]
        assert fields((await world.why("ada", SACK)).history[-1], "tick", "change") == (
            4,
            "forgotten",
        )


async def test_rounding_comes_first_and_takes_halves_up():
    curve = {"curve": "salience", "decimals": 2, "forget_below": 0.43}
    given = [held("ada", SACK, confidence=0.85), held("bram", SACK, confidence=0.29 * 3)]
    async with village(forgetting=curve, holdings=given) as world:
        await world.advance()
        assert await confidences(world, [1]) + await confidences(world, [1], "bram") == [0.43, 0.44]


async def test_a_characters_own_setting_replaces_the_worlds_whole():
    async with village(
        forgetting={"curve": "salience", "forget_below": 0.9},
        characters={
            "eve": {"forgetting": {"curve": "salience"}},
            "fay": {"forgetting": {"every": 1}},
        },
        holdings=[held(name, SACK) for name in ("ada", "eve", "fay")],
    ) as world:
        await world.advance()
        found = [(await world.holds(name, SACK)).confidence for name in ("ada", "eve", "fay")]
        assert found == [None, 0.5, 1]


async def test_the_pinned_never_fade_and_the_withheld_do():
    curve = {"curve": "exponential", "half_life": 1, "forget_below": 0.4}
    async with village(forgetting=curve, memory_forgetting=curve) as world:
        await give(world, "ada", SACK, id="r", confidence=0.1, pinned=True)
        await give(world, "ada", TURNS, accessibility="suppressed")
        await world.memory_commit("ada", "episodic", "Rain", salience=0.1, pinned=True)
        await world.advance()
        assert fields(await holding(world, "ada", SACK), "confidence", "record_id") == (0.1, "r-0")
        assert (await holding(world, "ada", TURNS)).confidence == 0.5
        assert each(await world.memory_list("ada"), "salience") == [0.1]


async def test_each_fading_is_one_revision_and_no_change_is_none():
    given = [held("ada", SACK, id="r"), held("ada", TURNS, id="w", salience=1)]
    async with village(forgetting={"curve": "salience"}, holdings=given) as world:
        await world.advance(3)
        assert each(await world.holdings("ada"), "record_id") == ["r-3", "w-0"]


async def test_reinforcing_lifts_the_value_and_leaves_the_age_alone():
    async with village(forgetting={"curve": "power"}, holdings=[held("ada", SACK)]) as world:
        await world.advance(8)
        await give(world, "ada", SACK)
        await world.advance()
        assert await confidences(world, [9]) == pytest.approx([(9 / 10) ** 0.5])


async def test_what_is_learned_again_starts_a_new_age():
    async with village(forgetting={"curve": "power"}, holdings=[held("ada", SACK)]) as world:
        await world.advance(8)
        await world.forget("ada", SACK)
        await give(world, "ada", SACK)
        await world.advance()
        assert await confidences(world, [9]) == pytest.approx([0.5**0.5])


async def test_a_memory_that_fades_away_is_forgotten_with_the_events_behind_it():
    curve = {"curve": "exponential", "half_life": 1, "forget_below": 0.2}
    async with village(memory_forgetting=curve) as world:
        bell = await world.emit("bell")
        await world.memory_commit("ada", "episodic", "It rang", id="m", provenance=[bell.id])
        await world.advance(2)
        assert (await world.recall("ada")).items == (await world.context("ada")).what_happened == []
        assert each(await world.memory_audit("m"), "version", "forgotten") == [
            (1, False),
            (2, True),
        ]


async def test_fading_comes_before_the_beats():
    script = [{"at": 1, "commit": {"holdings": [held("ada", SACK)]}}]
    async with village(forgetting={"curve": "salience"}, script=script) as world:
        await world.advance(2)
        assert await confidences(world, (1, 2)) == [1, 0.5]


@pytest.mark.parametrize(
    "curve", [{"curve": "exponential", "half_life": 3}, {"curve": "power"}, {"curve": "ebbinghaus"}]
)
def test_a_hook_that_changes_nothing_leaves_each_curve_as_it_is(curve):
    """Without a hook, a night may be saved as one factor. With one, it never is."""
    story = {
        "characters": ["ada"],
        "predicates": {"saw": {"object": "value"}},
        "holdings": [
            {"holder": "ada", "claim": f"ada saw omen {n}", "confidence": n / 7}
            for n in range(1, 8)
        ],
        "script": [{"at": 4, "witness": {"claims": ["ada saw more"], "witnesses": ["ada"]}}],
        "forgetting": curve | {"forget_below": 0.05},
    }
    idle = evenfall.Hooks()
    idle.forgetting_curve(lambda holding, now: None)
    with evenfall.run(story) as plain, evenfall.run(story, hooks=idle) as hooked:
        assert plain.holdings("ada", at=1) != plain.holdings("ada", at=0)
        for tick in range(11):
            assert plain.holdings("ada", at=tick) == hooked.holdings("ada", at=tick)
