"""Patterns and clauses, as rules use them."""

import pytest
from inquest import (
    CLEAN,
    FURTIVE,
    HALVING,
    INN,
    LATE,
    MILL,
    MUDDY,
    either_weighing,
    give,
    lie,
    mind,
    sure,
    village,
)

BOOTS = "if: [$x muddy], then: $x furtive"


async def test_different_variables_never_stand_for_the_same_thing():
    async with village("if: [$a muddy, $b muddy], then: $a met $b") as world:
        await give(world, MUDDY, "ann muddy")
        assert set(await mind(world)) == {MUDDY, "ann muddy", "jem met ann", "ann met jem"}


async def test_me_is_one_of_the_variables_only_in_a_rule_that_names_it():
    async with village(BOOTS, "if: [$x muddy], then: $me met $x") as world:
        await give(world, "pike muddy", MUDDY)
        assert set(await mind(world)) - {"pike muddy", MUDDY} == {
            "pike furtive",
            FURTIVE,
            "pike met jem",
        }


async def test_a_variable_may_stand_for_what_is_also_named():
    async with village("if: [$x muddy, jem late], then: $x furtive") as world:
        await give(world, MUDDY, LATE)
        assert await sure(world, FURTIVE) == 1


async def test_a_variable_alone_is_a_whole_claim():
    async with village("if: [ann thinks $c], then: $c, strength: 0.5") as world:
        await give(
            world, f"ann thinks {CLEAN}", f"ann thinks bea thinks {MILL}", "cal thinks " + LATE
        )
        held = await mind(world)
        assert (held[CLEAN], held[f"bea thinks {MILL}"], LATE in held) == (0.5, 0.5, False)
        await give(world, f"ann thinks {MUDDY}")
        assert (await sure(world, CLEAN), await sure(world, MUDDY)) == (None, 0.5)


@either_weighing
@pytest.mark.parametrize("seen", [INN, f"not {MILL}"])
@pytest.mark.parametrize("sees_first", [True, False])
async def test_not_before_a_variable_is_any_claim_that_conflicts(weighing, seen, sees_first):
    rule = "if: [{holds: not $c, how: witnessed}, {heard: $c, from: $x}], then: $x liar"
    async with village(rule, weighing=weighing) as world:
        if sees_first:
            await world.witness([seen], witnesses=["pike"])
        await lie(world, "ann", MILL)
        await lie(world, "bea", seen)
        if not sees_first:
            await world.witness([seen], witnesses=["pike"])
        assert (await sure(world, "ann liar"), await sure(world, "bea liar")) == (1, None)
        await world.witness([MILL], witnesses=["pike"])
        assert (await sure(world, "ann liar"), await sure(world, "bea liar")) == (None, 1)


async def test_a_rule_may_conclude_the_opposite_of_what_a_liar_says():
    async with village("if: [$x liar, {heard: $c, from: $x}], then: not $c") as world:
        await lie(world, "ann", MUDDY)
        await give(world, "ann liar")
        assert await mind(world) == {"ann liar": 1, CLEAN: 1}


async def test_unless_blocks_for_any_value_of_its_own_variables():
    async with village("if: [$x muddy], unless: [$x met $y, $x late], then: $x furtive") as world:
        await give(world, MUDDY, "jem met jem")
        assert await sure(world, FURTIVE) == 1
        await give(world, "jem met ann", "jem met bea")
        await world.forget("pike", "jem met ann")
        assert await sure(world, FURTIVE) is None
        await world.forget("pike", "jem met bea")
        assert await sure(world, FURTIVE) == 1


async def test_a_clause_reads_neither_canon_nor_another_mind_nor_what_is_withheld():
    async with village(BOOTS, facts=[{"claim": MUDDY, "known_by": ["ann"]}]) as world:
        await give(world, MUDDY, accessibility="suppressed")
        assert (await sure(world, FURTIVE), await sure(world, FURTIVE, "ann")) == (None, 1)
        await world.adjust("pike", MUDDY, accessibility="available")
        assert await sure(world, FURTIVE) == 1


async def test_a_block_that_is_withheld_blocks_nothing():
    async with village("if: [$x muddy], unless: [$x late], then: $x furtive") as world:
        await give(world, MUDDY, LATE)
        await world.adjust("pike", LATE, accessibility="inaccessible")
        assert await sure(world, FURTIVE) == 1
        await world.adjust("pike", LATE, accessibility="available")
        assert await sure(world, FURTIVE) is None


@pytest.mark.parametrize(
    "clauses", ["$x muddy, not $x slept-at mill", "not $x slept-at mill, $x muddy"]
)
@pytest.mark.parametrize("order", [(MUDDY, INN), (INN, MUDDY)])
async def test_an_implied_claim_counts_once_its_variables_are_bound(clauses, order):
    alone = "if: [not $x slept-at mill], then: $x watched"
    async with village(f"if: [{clauses}], then: $x furtive", alone) as world:
        for claim in order:
            await give(world, claim, confidence=0.6 if claim == INN else 1)
        assert await mind(world) == {MUDDY: 1, INN: 0.6, FURTIVE: 0.6}
        await give(world, MILL)
        assert await mind(world) == {MUDDY: 1, MILL: 1}


async def test_a_claim_that_is_held_outright_counts_before_one_that_implies_it():
    async with village("if: [not jem slept-at mill], then: jem furtive") as world:
        await give(world, INN)
        await give(world, f"not {MILL}", confidence=0.3)
        assert await sure(world, FURTIVE) == 0.3
        await world.forget("pike", f"not {MILL}", status="retracted")
        assert await sure(world, FURTIVE) == 1


async def test_an_implied_claim_blocks():
    async with village("if: [$x muddy], unless: [not $x slept-at mill], then: $x furtive") as world:
        await give(world, MUDDY)
        await give(world, INN)
        assert await sure(world, FURTIVE) is None
        await give(world, MILL)
        assert await sure(world, FURTIVE) == 1


async def test_bounds_on_confidence_are_strict_and_are_followed_both_ways():
    async with village(
        "if: [{holds: $x muddy, above: 0.3, below: 0.7}], then: $x furtive"
    ) as world:
        for confidence, drawn in [(0.3, None), (0.5, 0.5), (0.7, None), (0.4, 0.4), (0.2, None)]:
            await give(world, MUDDY, confidence=confidence)
            assert await sure(world, FURTIVE) == drawn


@either_weighing
async def test_how_is_the_way_in_which_the_holding_was_acquired(weighing):
    async with village(
        "if: [{holds: $x muddy, how: told}], then: $x furtive", weighing=weighing
    ) as world:
        await lie(world, "ann", MUDDY)
        assert await sure(world, FURTIVE) == 0.8
        await world.witness([MUDDY], witnesses=["pike"])
        assert await sure(world, FURTIVE) is None


async def test_how_follows_a_holding_that_keeps_its_confidence_on_another_ground():
    hearsay = "if: [{holds: $x furtive, how: told}], then: $x watched"
    async with village(f"{BOOTS}, strength: 0.8", hearsay) as world:
        await give(world, MUDDY)
        await lie(world, "ann", FURTIVE)
        await give(world, CLEAN)
        assert await mind(world) == {CLEAN: 1, FURTIVE: 0.8, "jem watched": 0.8}


HEARSAY = "if: [{heard: $x slept-at mill, from: $y}], then: $y met $x"


@either_weighing
async def test_what_was_heard_counts_believed_or_not(weighing):
    async with village(HEARSAY, weighing=weighing) as world:
        await give(world, INN)
        assert not (await lie(world, "ann", MILL)).believed
        assert await sure(world, "ann met jem") == 1


@either_weighing
@pytest.mark.parametrize("later", [INN, f"not {MILL}"])
async def test_only_the_last_word_each_way_on_a_matter_counts(weighing, later):
    told = "if: [{told: $x slept-at mill, to: $y}], then: $y watched"
    async with village(HEARSAY, told, weighing=weighing) as world:
        await lie(world, "ann", MILL, ["pike", "bea"])
        await lie(world, "pike", later, "ann")
        await lie(world, "cal", later)
        await lie(world, "ann", "not jem slept-at barn")
        assert (await sure(world, "ann met jem"), await sure(world, "pike watched", "ann")) == (
            1,
            1,
        )
        await lie(world, "ann", later)
        assert await sure(world, "ann met jem") is None
        assert [it for it in await mind(world, "ann") if "watched" in it] == ["bea watched"]


@either_weighing
@pytest.mark.parametrize("closing", ["fades", "is forgotten", "is withheld"])
async def test_a_word_goes_when_the_gate_closes_on_its_claim(weighing, closing):
    silent = "if: [$x muddy], unless: [{heard: $x late}], then: $x furtive"
    both = "if: [{heard: $x late}, $x watched], then: $x liar"
    async with village(silent, both, weighing=weighing, forgetting=HALVING) as world:
        await lie(world, "ann", LATE)
        await give(world, MUDDY, pinned=True)
        assert await sure(world, FURTIVE) is None
        if closing == "fades":
            await world.advance(7)
        elif closing == "is forgotten":
            await world.forget("pike", LATE)
        else:
            await world.adjust("pike", LATE, accessibility="suppressed")
        await give(world, "jem watched")
        assert (await sure(world, FURTIVE), await sure(world, "jem liar")) == (1, None)


async def test_a_word_that_is_merely_forgotten_leaves_its_conclusion_standing():
    async with village(HEARSAY) as world:
        await lie(world, "ann", MILL)
        await world.forget("pike", MILL)
        assert await mind(world) == {"ann met jem": 1}


GANG = {"gang": {"type": "group", "members": ["jem", "ann"]}, "guard": {"count": 2}}


async def test_one_of_takes_ids_groups_and_counts_and_follows_a_group():
    rule = "if: [{one_of: [gang, guard, inn], as: $x}], then: $x watched"
    async with village(rule, characters=GANG) as world:
        always = {"guard-1 watched", "guard-2 watched", "inn watched", "ann watched"}
        assert set(await mind(world)) == always | {"jem watched"}
        await world.update("gang", members=["ann", "bea"])
        assert set(await mind(world)) == always | {"bea watched"}


async def test_one_of_binds_a_variable_for_what_is_not_believed():
    rule = "if: [{one_of: gang, as: $x}], unless: [$x slept-at $p], then: $x furtive"
    async with village(rule, characters=GANG) as world:
        await give(world, MILL)
        assert set(await mind(world)) == {MILL, "ann furtive"}


async def test_a_trait_is_a_half_unless_given_and_update_changes_it():
    wary = "if: [$x muddy, {trait: wary, above: 0.5}], then: $x furtive"
    mild = "if: [$x muddy], unless: [{trait: wary, above: 0.4}], then: $x late"
    async with village(wary, mild, characters={"ann": {"traits": {"wary": 0.9}}}) as world:
        await world.witness([MUDDY], witnesses=["pike", "ann"])
        assert (set(await mind(world)), await sure(world, FURTIVE, "ann")) == ({MUDDY}, 1)
        await world.update("pike", traits={"wary": 0.6})
        assert set(await mind(world)) == {MUDDY, FURTIVE}
        await world.update("pike", traits={"wary": 0.1})
        assert set(await mind(world)) == {MUDDY, LATE}


async def test_without_who_all_personas_and_secondaries_have_a_rule():
    cast = GANG | {"extra": {"type": "secondary"}, "player": {"type": "user"}}
    async with village(BOOTS, characters=cast) as world:
        await world.commit(
            facts=[{"claim": MUDDY, "known_by": ["pike", "extra", "player", "gang"]}]
        )
        drawn = [await sure(world, FURTIVE, it) for it in ("pike", "extra", "player", "gang")]
        assert drawn == [1, 1, None, None]


async def test_who_takes_characters_groups_and_counts_and_follows_a_group():
    cast = GANG | {"player": {"type": "user"}}
    names = ["player", "ann", "guard-2", "pike", "bea"]
    async with village(f"{BOOTS}, who: [player, gang, guard]", characters=cast) as world:
        await world.witness([MUDDY], witnesses=names)
        assert [await sure(world, FURTIVE, it) for it in names] == [1, 1, 1, None, None]
        await world.update("gang", members=["bea"])
        assert [await sure(world, FURTIVE, it) for it in names] == [1, None, 1, None, 1]


async def test_a_character_that_is_added_reasons_at_once_and_one_that_is_retired_no_more():
    async with village(BOOTS, facts=[{"claim": MUDDY, "visibility": "public"}]) as world:
        await world.ensure(characters={"nan": {}})
        await world.retire("ann")
        await world.commit(facts=[{"claim": "bea muddy", "visibility": "public"}])
        assert set(await mind(world, "nan")) == {FURTIVE, "bea furtive"}
        assert set(await mind(world, "ann")) == {FURTIVE}


async def test_a_value_is_never_put_where_an_id_belongs():
    async with village("if: [ann said $v], then: $v furtive") as world:
        await give(world, "ann said good day", "ann said jem muddy", "ann said not", "ann said bea")
        assert [it for it in await mind(world) if not it.startswith("ann said")] == ["bea furtive"]
