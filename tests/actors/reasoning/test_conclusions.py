"""When rules draw a conclusion, and when it falls."""

import pytest
from inquest import (
    CLEAN,
    FURTIVE,
    HALVING,
    INN,
    LATE,
    MILL,
    MUDDY,
    WATCHED,
    either_weighing,
    give,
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
WATCH = "if: [$x furtive], then: $x watched"
BOTH_WAYS = "if: [$a met $b], then: $b met $a"
PUBLIC = {"id": "mud", "claim": MUDDY, "visibility": "public"}


async def test_a_conclusion_is_inferred_and_takes_after_its_rule_or_its_premises():
    own = "if: [$x muddy], then: $x watched, attitude: suspects, salience: 0.1"
    async with village("if: [$x muddy, $x late], then: $x furtive", own) as world:
        await give(world, MUDDY, salience=0.9, confidence=0.7)
        await give(world, LATE, salience=0.2, confidence=0.4)
        drawn = {
            it.claim: (it.attitude, it.salience, it.confidence)
            for it in (await world.holdings("pike")).items
            if it.acquired.how == "inferred"
        }
        assert drawn == {FURTIVE: ("believes", 0.9, 0.4), WATCHED: ("suspects", 0.1, 0.7)}


@either_weighing
async def test_a_conclusion_stands_on_its_best_proof_and_then_on_the_next(weighing):
    async with village("if: [$x met $y], then: $x furtive", weighing=weighing) as world:
        for other, confidence in (("ann", 0.4), ("bea", 0.9), ("cal", 0.6)):
            await give(world, f"jem met {other}", confidence=confidence)
        assert await sure(world, FURTIVE) == 0.9
        await world.adjust("pike", "jem met bea", confidence=0.1)
        assert await sure(world, FURTIVE) == 0.6
        await give(world, "not jem met cal")
        assert await sure(world, FURTIVE) == 0.4
        assert "retracted" not in await history(world, FURTIVE)


@either_weighing
@pytest.mark.parametrize("ending", ["replaced", "retracted", "revoked", "abandoned", "hidden"])
async def test_a_chain_falls_with_its_premise(weighing, ending):
    facts = [{"id": "mud", "claim": MUDDY, "known_by": ["pike"]}]
    async with village(WATCH, BOOTS, weighing=weighing, facts=facts) as world:
        assert await sure(world, WATCHED) == 0.5
        if ending == "replaced":
            await give(world, CLEAN)
        elif ending == "hidden":
            await world.hide("mud", ["pike"])
        else:
            await world.forget("pike", MUDDY, status=ending)
        for claim in (FURTIVE, WATCHED):
            assert await history(world, claim) == ["learned", "retracted"]


@either_weighing
async def test_a_premise_that_is_merely_forgotten_or_withheld_leaves_it_standing(weighing):
    async with village("if: [$x muddy, $x late], then: $x furtive", weighing=weighing) as world:
        await give(world, MUDDY, LATE)
        await world.forget("pike", MUDDY)
        await world.adjust("pike", LATE, confidence=0.5)
        await world.adjust("pike", LATE, accessibility="suppressed")
        assert await sure(world, FURTIVE) == 0.5
        await give(world, f"not {LATE}")
        assert await sure(world, FURTIVE) is None


async def test_a_block_that_comes_true_retracts_a_conclusion_whose_premise_is_forgotten():
    async with village(f"{BOOTS}, unless: [$x late]") as world:
        await give(world, MUDDY)
        await world.forget("pike", MUDDY)
        await give(world, LATE)
        assert await mind(world) == {LATE: 1}


@either_weighing
@pytest.mark.parametrize("how", ["faded", "forgotten", "denied"])
async def test_only_a_premise_that_grows_stronger_draws_it_again(weighing, how):
    async with village(
        f"{BOOTS}, unless: [$x met $y]", weighing=weighing, forgetting=HALVING
    ) as world:
        await give(world, MUDDY, confidence=0.8, pinned=True)
        if how == "faded":
            await world.advance(7)
        elif how == "forgotten":
            await world.forget("pike", FURTIVE)
        else:
            await give(world, f"not {FURTIVE}", confidence=0.1)
        await give(world, MUDDY, "ann muddy", "not jem met ann", confidence=0.8)
        await world.adjust("pike", MUDDY, confidence=0.6)
        await world.update("pike", traits={"wary": 1})
        assert await sure(world, FURTIVE) is None
        await world.adjust("pike", MUDDY, confidence=0.7)
        assert (await world.holds("pike", FURTIVE)).holds


async def test_a_premise_that_weakens_gives_back_nothing_that_has_faded():
    async with village("if: [$x met $y], then: $x furtive", forgetting=HALVING) as world:
        await give(world, "jem met ann", "jem met bea", pinned=True)
        await world.advance(2)
        await world.adjust("pike", "jem met ann", confidence=0.5)
        assert await sure(world, FURTIVE) == 0.25
        await give(world, "not jem met ann")
        assert await sure(world, FURTIVE) == 0.25


async def test_a_conclusion_is_not_weighed_again_because_its_premise_has_faded():
    rule = "if: [$x muddy], unless: [{holds: $x late, above: 0.5}], then: $x furtive, salience: 1"
    async with village(rule, forgetting={"curve": "salience"}) as world:
        await give(world, MUDDY, salience=0.5)
        await world.advance()
        await give(world, LATE, confidence=0.2)
        assert await mind(world) == {MUDDY: 0.5, FURTIVE: 1, LATE: 0.2}


async def test_a_conclusion_that_has_all_but_faded_still_falls():
    async with village(BOOTS, forgetting=HALVING | {"forget_below": 0}) as world:
        await give(world, MUDDY, pinned=True)
        await world.advance(40)
        await give(world, CLEAN)
        assert await mind(world) == {CLEAN: 1}


async def test_a_block_that_fades_away_draws_it():
    async with village(f"{BOOTS}, unless: [$x late]", forgetting=HALVING) as world:
        await give(world, LATE, confidence=0.03)
        await give(world, MUDDY, pinned=True)
        await world.advance(3)
        assert await mind(world) == {MUDDY: 1, FURTIVE: 0.25}


@either_weighing
async def test_everyone_reasons_from_a_public_fact_and_keeps_it_when_it_ends(weighing):
    async with village(BOOTS, weighing=weighing) as world:
        await give(world, CLEAN, to="ann")
        await world.commit(facts=[PUBLIC])
        assert (await mind(world), await mind(world, "ann")) == ({FURTIVE: 0.5}, {CLEAN: 1})
        await world.retract("mud")
        assert await mind(world) == {FURTIVE: 0.5, MUDDY: 1}
        assert await history(world, FURTIVE) == ["learned"]


@either_weighing
async def test_a_view_of_its_own_takes_the_place_of_a_public_premise(weighing):
    async with village(BOOTS, weighing=weighing, facts=[PUBLIC]) as world:
        await give(world, MUDDY, confidence=0.4)
        assert await sure(world, FURTIVE) == 0.2
        await give(world, CLEAN)
        assert await sure(world, FURTIVE) is None
        await world.forget("pike", CLEAN)
        assert await sure(world, FURTIVE) == 0.5


async def test_a_public_fact_blocks():
    async with village("if: [$x late], unless: [$x muddy], then: $x furtive") as world:
        await give(world, LATE)
        await world.commit(facts=[PUBLIC])
        assert await mind(world) == {LATE: 1}


@either_weighing
async def test_circular_support_keeps_nothing_alive(weighing):
    back = "if: [$x watched], then: $x furtive"
    async with village(BOOTS, WATCH, back, weighing=weighing) as world:
        await give(world, MUDDY)
        assert await mind(world) == {MUDDY: 1, FURTIVE: 0.5, WATCHED: 0.5}
        await world.adjust("pike", MUDDY, confidence=0.5)
        assert await mind(world) == {MUDDY: 0.5, FURTIVE: 0.25, WATCHED: 0.25}
        await give(world, CLEAN)
        assert await mind(world) == {CLEAN: 1}


async def test_two_witnesses_in_a_circle_count_once_each():
    async with weighing_evidence(BOTH_WAYS) as world:
        await lie(world, "ann", "jem met cal")
        await lie(world, "bea", "cal met jem")
        assert await mind(world) == {"jem met cal": 0.96, "cal met jem": 0.96}
        await trust(world, "ann", 0)
        assert await mind(world) == {"jem met cal": 0.8, "cal met jem": 0.8}
        await trust(world, "bea", 0)
        assert await mind(world) == {}


@either_weighing
async def test_a_conclusion_never_counts_against_what_it_rests_on(weighing):
    undo = "if: [$x furtive], then: not $x muddy"
    async with village("if: [$x muddy], then: $x furtive", undo, weighing=weighing) as world:
        await lie(world, "ann", MUDDY)
        assert await mind(world) == {MUDDY: 0.8, FURTIVE: 0.8}


@either_weighing
async def test_a_rule_that_would_flip_its_own_premise_leaves_it_alone(weighing):
    flips = ["if: [$c], then: not $c", "if: [$x slept-at mill], then: $x slept-at inn"]
    async with village(*flips, weighing=weighing) as world:
        await give(world, MUDDY, MILL, confidence=0.6)
        assert await mind(world) == {MUDDY: 0.6, MILL: 0.6}


@either_weighing
async def test_rules_that_undo_each_other_come_to_rest(weighing):
    ring = [(MUDDY, LATE), (LATE, FURTIVE), (FURTIVE, MUDDY)]
    rules = [f"if: [{{holds: {a}, above: 0.1}}, jem liar], then: not {b}" for a, b in ring]
    rules += [f"if: [not {a}, jem watched], then: {b}" for a, b in ring]
    async with village(*rules, weighing=weighing) as world:
        for claim, confidence in ((MUDDY, 0.5), (LATE, 0.4), (FURTIVE, 0.3)):
            await give(world, claim, confidence=confidence)
        await give(world, "jem liar", WATCHED)
        held = await mind(world)
        assert all((it in held) != (f"not {it}" in held) for it, _ in ring)
        await world.advance()
        assert await mind(world) == held


async def test_rules_on_one_predicate_run_in_the_order_in_which_they_depend_on_each_other():
    steps = [f"if: [jem muddy], unless: [jem said {n}], then: jem said {n + 1}" for n in range(9)]
    async with village(*reversed(steps)) as world:
        await give(world, MUDDY)
        assert set(await mind(world)) == {MUDDY, *(f"jem said {n}" for n in (1, 3, 5, 7, 9))}
        await give(world, "jem said 0")
        assert set(await mind(world)) == {MUDDY, *(f"jem said {n}" for n in (0, 2, 4, 6, 8))}


async def test_a_change_too_small_to_matter_is_ignored():
    async with village(BOOTS) as world:
        await give(world, MUDDY, confidence=0.5)
        for change in (1e-10, -1e-10):
            await world.adjust("pike", MUDDY, confidence=0.5 + change)
        assert await history(world, FURTIVE) == ["learned"]


async def test_triggers_and_the_next_write_see_a_conclusion():
    condition = {"type": "holds", "holder": "ann", "claim": WATCHED}
    keys = {
        "triggers": [{"id": "hunt", "condition": condition, "target_phase": "hunt"}],
        "script": [
            {"at": 1, "witness": {"claims": [MUDDY], "witnesses": ["pike"]}},
            {"at": 1, "tell": {"speaker": "pike", "to": "ann", "claim": FURTIVE}},
        ],
    }
    async with village(BOOTS, WATCH, **keys) as world:
        await world.advance()
        assert (await world.status()).phase == "hunt"


async def test_what_a_hook_infers_is_the_authors_word_and_is_reasoned_from():
    hooks = evenfall.Hooks()
    hooks.turn(lambda me: me.infer(MILL, confidence=0.4) if me.id == "pike" else None)
    async with weighing_evidence("if: [$x slept-at mill], then: $x late", hooks=hooks) as world:
        await lie(world, "ann", INN)
        await world.advance()
        assert await mind(world) == {MILL: 0.4, LATE: 0.4}


async def test_why_has_the_premises_as_they_stood_and_the_clause_that_stops_a_rule():
    async with village(f"{BOOTS}, unless: [$x late]", WATCH) as world:
        assert "jem muddy" in (await world.why("pike", FURTIVE)).text
        await lie(world, "edgar", MUDDY)
        await world.forget("pike", MUDDY)
        (furtive,) = (await world.why("pike", WATCHED)).chain[0].premises
        (muddy,) = furtive.chain[0].premises
        assert (muddy.claim, muddy.chain[0].speaker, muddy.chain[0].lie) == (MUDDY, "edgar", True)
        await give(world, MUDDY, LATE)
        assert "unless jem late" in (await world.why("pike", FURTIVE)).text
