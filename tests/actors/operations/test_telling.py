import pytest
from millbrook import (
    SACK,
    TURNS,
    WELL,
    claims,
    each,
    fields,
    give,
    held,
    holding,
    plain,
    village,
)

from evenfall import InvalidError, RefusedError


async def test_a_hearer_believes_at_the_speakers_confidence_times_its_own_trust(world):
    await give(world, "ada", SACK, confidence=0.8, salience=0.9, attitude="knows", pinned=True)
    await world.relate("cleo", "ada", trust=0.25)
    await world.relate("ada", "bram", trust=0)
    told = await world.tell("ada", ["cleo", "bram"], SACK)
    assert each(told.hearers, "id", "believed", "confidence") == [
        ("cleo", True, 0.2),
        ("bram", True, 0.4),
    ]
    it = await holding(world, "cleo", SACK)
    assert fields(it, "attitude", "salience", "pinned") == ("believes", 0.9, False)
    assert plain(it.acquired) == {"how": "told", "event": told.event_id, "speaker": "ada"}


async def test_a_stated_confidence_is_weighed_by_trust_too(world):
    await give(world, "ada", SACK, confidence=0.1)
    assert (await world.tell("ada", "bram", SACK, confidence=0.6)).hearers[0].confidence == 0.3


async def test_nobody_else_learns_or_sees_a_telling(world):
    await give(world, "ada", SACK)
    before = plain(await world.context("bram"))
    await world.tell("ada", "cleo", SACK)
    assert plain(await world.context("bram")) == before
    assert each(await world.events(), "type", "source_entity", "seen_by") == [
        ("tell", "ada", ["ada", "cleo"])
    ]


@pytest.mark.parametrize(
    "holdings", [[], [held("ada", WELL)], [held("ada", SACK, accessibility="suppressed")]]
)
async def test_what_is_not_within_reach_can_only_be_told_as_a_lie(holdings):
    async with village(holdings=holdings) as world:
        before = await world.holdings("ada", include_withheld=True)
        with pytest.raises(RefusedError, match="lie"):
            await world.tell("ada", "bram", SACK)
        await world.tell("ada", "bram", SACK, lie=True)
        assert fields(await holding(world, "bram", SACK), "confidence", "salience") == (0.5, 0.5)
        assert await world.holdings("ada", include_withheld=True) == before


async def test_what_is_implied_can_be_told_without_giving_away_the_rest(world):
    await give(world, "ada", SACK, confidence=0.8)
    await world.tell("ada", "bram", f"not {WELL}")
    assert each(await world.holdings("bram"), "claim", "confidence") == [(f"not {WELL}", 0.4)]
    assert "sack" not in str(await world.context("bram")) + str(await world.events("bram"))


@pytest.mark.parametrize("to", ["ada", [], ["bram", "ada"]])
async def test_a_telling_needs_another_to_hear_it(world, to):
    with pytest.raises(InvalidError):
        await world.tell("ada", to, SACK, lie=True)


async def test_an_offer_of_zero_is_not_believed(world):
    await world.relate("bram", "ada", trust=0)
    told = await world.tell("ada", "bram", SACK, lie=True)
    assert each(told.hearers, "believed", "confidence") == [(False, 0)]
    assert await claims(world, "bram") == []


async def test_an_echo_inflates_nothing(world):
    await give(world, "ada", SACK, confidence=0.8)
    for _ in range(3):
        await world.tell("ada", "bram", SACK)
        await world.tell("bram", "ada", SACK)
    assert (await world.holds("ada", SACK)).confidence == 0.8
    assert (await world.holds("bram", SACK)).confidence == 0.4
    assert each((await world.why("ada", SACK)).history, "change")[1:] == ["reinforced"] * 3


async def test_a_better_offer_lifts_what_is_held_but_does_not_unbury_it(world):
    await give(world, "bram", SACK, confidence=0.1, accessibility="suppressed")
    await world.tell("ada", "bram", SACK, lie=True)
    it = await holding(world, "bram", SACK)
    assert fields(it, "confidence", "accessibility") == (0.5, "suppressed")


@pytest.mark.parametrize(
    ("rival", "believed"),
    [
        ({"confidence": 0.4}, True),
        ({"confidence": 0.6}, False),
        ({"confidence": 0.5}, False),
        ({"confidence": 0.5, "acquired": {"how": "told"}}, True),
        ({"confidence": 0.6, "acquired": {"how": "told"}}, False),
        ({"confidence": 0.1, "pinned": True}, False),
        ({"confidence": 0.1, "accessibility": "suppressed"}, False),
    ],
    ids=str,
)
async def test_an_offer_of_a_half_against_a_rival(world, rival, believed):
    await give(world, "bram", WELL, **rival)
    assert (await world.tell("ada", "bram", SACK, lie=True)).hearers[0].believed is believed
    assert await claims(world, "bram", include_withheld=True) == [SACK if believed else WELL]
    history = (await world.why("bram", WELL if believed else SACK)).history
    assert history[-1].change == ("replaced" if believed else "dismissed")


async def test_an_offer_must_beat_every_rival(world):
    await give(world, "bram", WELL, confidence=0.1)
    await give(world, "bram", f"not {SACK}", confidence=0.9)
    await world.tell("ada", "bram", SACK, lie=True)
    assert await claims(world, "bram") == [WELL, f"not {SACK}"]


async def test_offers_that_differ_only_by_rounding_are_equal(world):
    await give(world, "bram", WELL, confidence=0.02)
    await world.relate("bram", "ada", trust=0.1)
    told = await world.tell("ada", "bram", SACK, lie=True, confidence=0.2)
    assert not told.hearers[0].believed


async def test_even_full_trust_does_not_overturn_a_public_fact():
    async with village(facts=[{"claim": SACK, "visibility": "public"}], default_trust=1) as world:
        assert not (await world.tell("ada", "bram", WELL, lie=True)).hearers[0].believed


async def test_a_lie_reads_to_its_hearer_exactly_as_the_truth_does():
    seen = []
    for lie in (False, True):
        async with village(holdings=[held("ada", WELL if lie else SACK)]) as world:
            told = await world.tell("ada", "bram", SACK, lie=lie)
            reads = (world.context, world.prompt, world.holdings, world.events)
            seen.append([plain(told), *[plain(await read("bram")) for read in reads]])
    assert seen[0] == seen[1]


async def test_a_telling_is_an_interaction_on_both_sides_even_if_dismissed(world):
    await give(world, "bram", f"not {TURNS}")
    await world.advance(2)
    await world.tell("ada", ["bram", "Bram"], TURNS, lie=True)
    for name, other in (("ada", "bram"), ("bram", "ada")):
        found = await world.relationships(name)
        assert each(found, "entity_id", "interaction_count", "last_interaction") == [(other, 1, 2)]
