"""Grounds, and what they come to."""

import pytest
from inquest import (
    BARN,
    CLEAN,
    EDGAR,
    FURTIVE,
    HALVING,
    INN,
    JEM,
    MILL,
    MUDDY,
    dempster,
    either_weighing,
    give,
    grounds,
    history,
    lie,
    mind,
    sure,
    trust,
    village,
    weighing_evidence,
)

import evenfall

BOOTS = "if: [$x muddy], then: $x furtive, strength: 0.5"
AT_THE_MILL = "if: [$x muddy], then: $x slept-at mill, strength: 0.5"


async def test_witnesses_add_up_and_a_repeated_telling_does_not():
    async with weighing_evidence() as world:
        told = [(await lie(world, it, MUDDY)).confidence for it in ("ann", "ann", "bea", "cal")]
        assert told == pytest.approx([0.8, 0.8, 0.96, 0.992])


async def test_a_telling_that_lost_dents_its_rival_and_may_win_later():
    async with weighing_evidence() as world:
        await lie(world, "ann", MILL)
        assert not (await lie(world, "bea", INN, confidence=0.5)).believed
        await lie(world, "jem", BARN, confidence=0.25)
        assert await mind(world) == {MILL: dempster(0.8, 0.4)}
        await lie(world, "cal", INN)
        assert await mind(world) == {INN: dempster(0.88, 0.8)}
        assert await history(world, INN) == ["dismissed", "learned"]
        assert (await history(world, MILL))[-1] == "replaced"


async def test_on_a_tie_the_claim_that_it_had_comes_first_and_two_certainties_make_a_half():
    async with weighing_evidence(default_trust=1) as world:
        await lie(world, "ann", MILL)
        await lie(world, "bea", INN)
        assert await mind(world) == {MILL: 0.5}


@either_weighing
async def test_a_conclusion_that_changes_its_proof_keeps_its_place_in_a_tie(weighing):
    rules = [
        f"if: [$x met {it}], then: jem slept-at {at}"
        for it, at in (("ann", "mill"), ("bea", "inn"))
    ]
    async with village(*rules, weighing=weighing) as world:
        await give(world, "cal met ann", "edgar met ann")
        await give(world, "cal met bea")
        await give(world, "not cal met ann")
        assert (await world.holds("pike", MILL)).holds


async def test_each_claim_is_held_that_conflicts_with_none_already_taken():
    async with weighing_evidence() as world:
        await lie(world, "ann", MILL, confidence=0.75)
        await lie(world, "bea", INN, confidence=0.5)
        await lie(world, "cal", f"not {MILL}")
        assert await mind(world) == {f"not {MILL}": dempster(0.8, 0.6), INN: dempster(0.4, 0.6)}


async def test_a_speaker_passes_on_each_origin_scaled_by_its_doubt():
    async with weighing_evidence() as world:
        for speaker, claim in (("ann", MILL), ("bea", MILL), ("edgar", INN)):
            await lie(world, speaker, claim, "cal")
        await world.tell("cal", "pike", MILL)
        weight = pytest.approx(0.8 * dempster(0.96, 0.8) / 0.96 * 0.8)
        assert await grounds(world, MILL) == [(MILL, "ann", weight), (MILL, "bea", weight)]


async def test_one_rumour_from_many_mouths_counts_once_and_never_for_its_author():
    async with weighing_evidence() as world:
        await give(world, MUDDY, to="ann", confidence=0.5)
        await world.tell("ann", ["bea", "cal", "edgar"], MUDDY)
        for speaker in ("bea", "cal", "edgar"):
            await world.tell(speaker, ["pike", "ann"], MUDDY)
        assert (await sure(world, MUDDY), await sure(world, MUDDY, "ann")) == (0.32, 0.5)


async def test_a_liar_is_not_taken_in_by_its_own_lie():
    async with weighing_evidence() as world:
        await lie(world, "pike", MUDDY, "ann")
        assert not (await world.tell("ann", "pike", MUDDY)).hearers[0].believed


async def test_a_conclusion_counts_once_whoever_draws_it():
    async with weighing_evidence(BOOTS) as world:
        await world.witness([MUDDY], witnesses=["ann", "bea"])
        for speaker in ("ann", "bea"):
            await world.tell(speaker, "pike", FURTIVE)
        assert await sure(world, FURTIVE) == 0.4
        await give(world, MUDDY)
        assert await sure(world, FURTIVE) == 0.5


async def test_a_conclusion_began_with_whoever_drew_it_and_with_those_behind_its_premises():
    async with weighing_evidence(f"{BOOTS}, who: [pike]") as world:
        await lie(world, "ann", MUDDY)
        told = await world.tell("pike", ["ann", "bea"], FURTIVE)
        assert [it.believed for it in told.hearers] == [False, True]
        await world.tell("bea", "pike", FURTIVE)
        await give(world, CLEAN)
        assert await mind(world) == {CLEAN: 1}


async def test_two_rules_for_one_claim_add_up_and_two_proofs_of_one_rule_do_not():
    async with weighing_evidence(
        BOOTS, "if: [$x met $y], then: $x furtive, strength: 0.5"
    ) as world:
        await give(world, MUDDY, "jem met ann", "jem met bea")
        assert await sure(world, FURTIVE) == 0.75


async def test_an_offer_set_by_confidence_is_one_ground_that_began_with_the_speaker():
    async with weighing_evidence() as world:
        for speaker in ("ann", "bea"):
            await lie(world, speaker, MUDDY, "cal")
        await world.tell("cal", "pike", MUDDY, confidence=0.5)
        assert await grounds(world, MUDDY) == [(MUDDY, "cal", 0.4)]
        await trust(world, "cal", 0.2)
        assert await sure(world, MUDDY) == 0.1


async def test_an_offer_set_by_a_hook_is_one_ground_that_began_with_the_speaker():
    hooks = evenfall.Hooks()
    hooks.believe(lambda me, telling: 0.6 if me.id == "pike" else None)
    async with weighing_evidence(BOOTS, hooks=hooks) as world:
        for speaker in ("ann", "bea"):
            await lie(world, speaker, MUDDY, "cal")
        await world.tell("cal", "pike", MUDDY)
        assert await grounds(world, MUDDY) == [(MUDDY, "cal", 0.6)]
        await trust(world, "cal", 0.4)
        assert await mind(world) == {MUDDY: 0.3, FURTIVE: 0.15}


async def test_all_that_a_liar_told_follows_the_hearers_present_trust():
    async with weighing_evidence(BOOTS) as world:
        await lie(world, "edgar", MUDDY, ["pike", "ann"])
        await lie(world, "edgar", MILL)
        await lie(world, "bea", INN, confidence=0.5)
        await trust(world, "edgar", 0.2)
        assert await mind(world) == {MUDDY: 0.2, FURTIVE: 0.1, INN: dempster(0.4, 0.2)}
        await trust(world, "edgar", 0)
        assert (await mind(world), await sure(world, MUDDY, "ann")) == ({INN: 0.4}, 0.8)
        ends = [(await history(world, it))[-1] for it in (MUDDY, FURTIVE)]
        assert ends == ["abandoned", "retracted"]
        await trust(world, "edgar", 1)
        assert await mind(world) == {MUDDY: 1, FURTIVE: 0.5, MILL: 1}


async def test_under_strongest_a_change_of_trust_changes_no_holding():
    async with village(BOOTS) as world:
        await lie(world, "edgar", MUDDY)
        await trust(world, "edgar", 0)
        assert await mind(world) == {MUDDY: 0.8, FURTIVE: 0.4}
        assert await grounds(world, MUDDY) == [(MUDDY, "edgar", 0.8)]


async def test_a_liar_can_recant_but_only_what_it_told_that_hearer():
    async with weighing_evidence() as world:
        await lie(world, "edgar", MILL, ["pike", "ann"])
        await lie(world, "bea", MILL, confidence=0.25)
        await lie(world, "edgar", INN, confidence=0.5)
        assert await mind(world) == {INN: dempster(0.4, 0.2)}
        assert await mind(world, "ann") == {MILL: 0.8}


async def test_a_telling_recants_even_if_its_hearer_knows_better_firsthand():
    async with weighing_evidence() as world:
        await lie(world, "ann", EDGAR, "jem")
        await lie(world, "ann", JEM, "jem")
        assert await mind(world, "jem") == {}


@pytest.mark.parametrize("write", ["commit", "witness", "adjust"])
async def test_the_authors_word_replaces_the_grounds_of_a_claim_and_its_rivals(write):
    async with weighing_evidence() as world:
        for speaker, claim in (("ann", MILL), ("bea", MILL), ("cal", INN)):
            await lie(world, speaker, claim)
        if write == "commit":
            await give(world, MILL, confidence=0.3)
        elif write == "witness":
            await world.witness([MILL], witnesses=["pike"], confidence=0.3)
        else:
            await world.adjust("pike", MILL, confidence=0.3)
        await trust(world, "cal", 1)
        assert await grounds(world, MILL) == [(MILL, "pike", 0.3)]
        assert await mind(world) == {MILL: 0.3}


@either_weighing
async def test_a_conclusion_that_the_author_has_adjusted_stands_on_that_word(weighing):
    async with village("if: [jem muddy], then: jem furtive", weighing=weighing) as world:
        await give(world, MUDDY)
        await world.adjust("pike", FURTIVE, confidence=0.3)
        await lie(world, "ann", FURTIVE, confidence=0.1)
        await give(world, CLEAN)
        assert await sure(world, FURTIVE) == (0.3 if weighing == "strongest" else 0.356)


@either_weighing
@pytest.mark.parametrize("by_telling", [False, True])
async def test_a_claim_is_held_once_the_rival_that_kept_it_out_is_denied(weighing, by_telling):
    async with village(AT_THE_MILL, weighing=weighing) as world:
        await lie(world, "ann", INN)
        await give(world, MUDDY)
        await (lie(world, "ann", f"not {INN}") if by_telling else give(world, f"not {INN}"))
        assert await sure(world, MILL) == 0.5


async def test_a_holding_is_no_longer_dented_by_a_rival_that_the_author_has_ruled_out():
    async with weighing_evidence() as world:
        await lie(world, "ann", f"not {INN}")
        await lie(world, "bea", INN, confidence=0.5)
        await give(world, MILL)
        assert await mind(world) == {MILL: 1, f"not {INN}": 0.8}


async def test_under_strongest_a_telling_that_lost_is_gone_and_other_grounds_wait():
    async with village(AT_THE_MILL) as world:
        await lie(world, "ann", INN, confidence=0.5)
        await give(world, "ann slept-at inn", confidence=0.4)
        await give(world, MUDDY, "ann muddy")
        assert await sure(world, MILL) == await sure(world, "ann slept-at mill") == 0.5
        await give(world, CLEAN, "not ann muddy")
        assert await mind(world) == {CLEAN: 1, "not ann muddy": 1, "ann slept-at inn": 0.4}


async def test_under_strongest_tellings_follow_the_table_against_a_conclusion():
    async with village(AT_THE_MILL, default_trust=1) as world:
        await give(world, MUDDY)
        assert not (await lie(world, "ann", INN, confidence=0.5)).believed
        assert (await lie(world, "ann", MILL, confidence=0.2)).confidence == 0.5
        assert (await lie(world, "ann", INN, confidence=0.6)).believed
        assert (await lie(world, "bea", BARN, confidence=0.6)).believed
        assert await grounds(world, BARN) == [(BARN, "bea", 0.6), (MILL, "r1", 0.5)]


@either_weighing
async def test_a_conclusion_that_was_also_told_falls_back_on_the_telling(weighing):
    async with village(BOOTS, weighing=weighing) as world:
        await give(world, MUDDY)
        await lie(world, "ann", FURTIVE, confidence=0.25)
        await give(world, CLEAN)
        assert await sure(world, FURTIVE) == 0.2
        assert (await world.why("pike", FURTIVE)).chain[0].speaker == "ann"


@pytest.mark.parametrize("curve", ["exponential", "power", "salience", "ebbinghaus"])
async def test_one_ground_with_no_rival_fades_as_it_does_without_evidence(curve):
    async def confidences(weighing):
        keys = {"half_life": 2} if curve == "exponential" else {}
        async with village(weighing=weighing, forgetting={"curve": curve, **keys}) as world:
            for speaker, hearer in (("ann", "pike"), ("pike", "bea"), ("bea", "pike")):
                await world.tell(speaker, hearer, MUDDY, lie=speaker == "ann")
                await world.advance()
            return [(await world.holds(it, MUDDY)).confidence for it in ("pike", "bea")]

    assert await confidences("evidence") == pytest.approx(await confidences("strongest"), abs=1e-15)


@pytest.mark.parametrize("half_life", [1, 20])
@pytest.mark.parametrize("seen", [False, True])
async def test_weighing_again_never_gives_back_what_has_faded(half_life, seen):
    async with weighing_evidence(forgetting=HALVING | {"half_life": half_life}) as world:
        await (give(world, MILL) if seen else lie(world, "ann", MILL))
        await lie(world, "bea", MILL)
        await lie(world, "cal", INN)
        await world.advance(2)
        faded = await mind(world)
        await lie(world, "edgar", BARN, confidence=0.01)
        assert await mind(world) == faded
        await trust(world, "cal", 0.4)
        await trust(world, "cal", 0.8)
        assert await mind(world) == faded


async def test_a_curve_hook_may_raise_a_confidence_and_weighing_keeps_it():
    hooks = evenfall.Hooks()
    hooks.forgetting_curve(lambda holding, now: 0.9)
    async with weighing_evidence(hooks=hooks) as world:
        await lie(world, "ann", MILL)
        await lie(world, "cal", INN, confidence=0.75)
        await world.advance()
        await lie(world, "edgar", BARN, confidence=0.01)
        assert await mind(world) == {MILL: 0.9}


@either_weighing
@pytest.mark.parametrize("told_first", [False, True])
async def test_a_conclusion_that_lost_fades_with_what_beat_it(weighing, told_first):
    guess = "if: [$x late], then: $x slept-at barn, strength: 0.01"
    async with village(AT_THE_MILL, guess, weighing=weighing, forgetting=HALVING) as world:
        if told_first:
            await lie(world, "ann", INN)
        await give(world, MUDDY, pinned=True)
        await lie(world, "ann", INN)
        await world.advance(2)
        faded = await sure(world, INN)
        await give(world, "jem late")
        assert (await sure(world, INN), await sure(world, MILL)) == (faded, None)


async def test_a_forgotten_holding_takes_its_grounds_and_its_rivals_with_it():
    async with weighing_evidence(forgetting=HALVING) as world:
        await lie(world, "ann", MILL)
        await lie(world, "bea", INN, confidence=0.5)
        await lie(world, "ann", MUDDY)
        await lie(world, "bea", CLEAN, confidence=0.5)
        await world.forget("pike", MUDDY)
        await world.advance(8)
        await trust(world, "bea", 1)
        assert (await mind(world), await grounds(world, MILL)) == ({}, [])


@pytest.mark.parametrize(
    ("fixed", "freed"),
    [
        ({"pinned": True}, {"pinned": False}),
        ({"accessibility": "suppressed"}, {"accessibility": "available"}),
    ],
)
async def test_what_is_pinned_or_withheld_is_not_weighed_until_it_is_neither(fixed, freed):
    async with weighing_evidence() as world:
        await give(world, MILL, confidence=0.3, **fixed)
        await lie(world, "ann", MILL, confidence=0.25)
        assert not (await lie(world, "bea", INN)).believed
        assert await mind(world) == {MILL: 0.3}
        await world.adjust("pike", MILL, **freed)
        assert await mind(world) == {INN: dempster(0.8, 0.44)}


async def test_what_fades_while_it_is_withheld_stays_faded():
    async with weighing_evidence(forgetting=HALVING) as world:
        await lie(world, "ann", MUDDY)
        await world.adjust("pike", MUDDY, accessibility="suppressed")
        await world.advance(2)
        await trust(world, "ann", 0.4)
        assert await sure(world, MUDDY) == 0.2
        await world.adjust("pike", MUDDY, accessibility="available")
        assert await sure(world, MUDDY) == 0.1


@either_weighing
async def test_a_pinned_conclusion_outlasts_its_premise_until_it_is_unpinned(weighing):
    async with village(BOOTS, weighing=weighing) as world:
        await give(world, MUDDY)
        await world.adjust("pike", FURTIVE, pinned=True)
        await give(world, CLEAN)
        assert await sure(world, FURTIVE) == 0.5
        await world.adjust("pike", FURTIVE, pinned=False)
        assert (await history(world, FURTIVE))[-1] == "retracted"


@either_weighing
@pytest.mark.parametrize(
    ("place", "believers"),
    [("subject", ["jem", "pike"]), ("object", ["ann", "pike"]), ("both", ["pike"])],
)
async def test_nobody_is_told_or_argued_into_what_is_firsthand(weighing, place, believers):
    keys = {
        "weighing": weighing,
        "predicates": {"met": {"firsthand": place}, "owes": {"firsthand": place}},
    }
    names = ["ann", "jem", "pike"]
    async with village("if: [$x muddy], then: ann owes $x", **keys) as world:
        await lie(world, "bea", "ann met jem", names)
        await lie(world, "bea", MUDDY, names)
        for claim in ("ann met jem", "ann owes jem"):
            assert [it for it in names if await sure(world, claim, it)] == believers


@either_weighing
async def test_nobody_is_told_or_argued_out_of_what_is_firsthand(weighing):
    async with village("if: [$x muddy], then: chalice stolen-by $x", weighing=weighing) as world:
        await give(world, EDGAR, to="edgar", confidence=0.3)
        for claim in (JEM, f"not {EDGAR}", "ann muddy"):
            await lie(world, "bea", claim, "edgar")
        assert (await lie(world, "bea", EDGAR, "edgar")).confidence == 0.3
        assert await mind(world, "edgar") == {EDGAR: 0.3, "ann muddy": 0.8}
        await give(world, JEM, to="edgar")
        assert await sure(world, EDGAR, "edgar") is None


@either_weighing
async def test_no_telling_and_no_conclusion_outweighs_a_public_fact(weighing):
    facts = [{"claim": INN, "visibility": "public"}]
    async with village(AT_THE_MILL, weighing=weighing, facts=facts) as world:
        await give(world, MUDDY)
        assert not (await lie(world, "ann", BARN)).believed
        assert (await lie(world, "bea", INN)).confidence == 1
        assert await mind(world) == {MUDDY: 1}


async def test_what_one_thinks_of_another_is_weighed_like_any_claim():
    async with weighing_evidence() as world:
        for speaker, claim in (("ann", MUDDY), ("bea", CLEAN), ("cal", CLEAN)):
            await lie(world, speaker, f"edgar thinks {claim}")
        for speaker, claim in (("ann", MILL), ("bea", INN), ("cal", INN)):
            await lie(world, speaker, f"edgar thinks {claim}")
        assert await mind(world) == {
            f"edgar thinks {it}": dempster(0.96, 0.8) for it in (CLEAN, INN)
        }
