import pytest
from millbrook import CHEST, SACK, TURNS, WELL, claims, each, fields, give, holding, village

from evenfall import InvalidError, NotFoundError


async def test_a_value_is_the_rest_of_the_line_kept_as_text(world):
    await give(world, "ada", "chest code 0451")
    assert (await world.holds("ada", "chest code 451")).holds_as == "other-value"
    await give(world, "ada", "chest code not a number, at all")
    (it,) = (await world.holdings("ada")).items
    assert fields(it, "object", "polarity") == ("not a number, at all", True)


async def test_a_holding_gives_the_parts_of_its_claim(world):
    await give(world, "ada", "not wheel turns")
    it = await holding(world, "ada", "not wheel turns")
    assert fields(it, "subject", "predicate", "object") == ("wheel", "turns", None)
    assert it.polarity is False


async def test_words_may_be_several_spaces_apart(world):
    await give(world, "ada", "  not   ring  in   sack ")
    assert await claims(world, "ada") == ["not ring in sack"]


async def test_a_claim_may_be_given_by_its_parts_and_those_may_be_names(world):
    parts = {"subject": "Ada Finch", "predicate": "in", "object": "The Mill", "polarity": False}
    await give(world, "bram", parts)
    assert await claims(world, "bram") == ["not ada in mill"]


async def test_a_value_given_by_parts_is_the_claim_of_its_text_form(world):
    await give(world, "ada", {"subject": "chest", "predicate": "code", "object": " up  down\nup"})
    (text,) = await claims(world, "ada")
    assert (await world.holds("ada", text)).holds_as == "same"


async def test_the_text_form_takes_ids_only(world):
    with pytest.raises(NotFoundError, match="bram"):
        await give(world, "ada", "Bram likes cleo")


@pytest.mark.parametrize(
    "claim",
    ["", "not", "ring in", "wheel turns fast", "chest code", "ring in sack well", "ada thinks"],
)
async def test_a_claim_of_the_wrong_shape_is_invalid(world, claim):
    with pytest.raises(InvalidError):
        await world.holds("ada", claim)


@pytest.mark.parametrize("claim", ["rng in sack", "ring inn sack", "ring in sak", "legend"])
async def test_a_claim_about_the_undeclared_is_not_found(world, claim):
    with pytest.raises(NotFoundError):
        await give(world, "ada", claim)


async def test_one_word_is_a_facts_id_and_can_be_negated_or_thought(world):
    await world.commit(facts=[{"id": "stash", "claim": SACK}])
    await give(world, "ada", "stash")
    await give(world, "bram", "not stash")
    await give(world, "bram", "ada thinks stash")
    assert await claims(world, "ada") == [SACK]
    assert await claims(world, "bram") == [f"not {SACK}", f"ada thinks {SACK}"]


async def test_negating_the_id_of_a_negative_fact_gives_the_positive(world):
    await world.commit(facts=[{"id": "stuck", "claim": f"not {TURNS}"}])
    await give(world, "ada", "not stuck")
    assert await claims(world, "ada") == [TURNS]


async def test_thinks_nests_to_six_levels(world):
    six = "ada thinks bram thinks " * 3 + SACK
    await give(world, "cleo", six)
    assert await world.holds("cleo", six)
    with pytest.raises(InvalidError):
        await give(world, "cleo", f"dov thinks {six}")


@pytest.mark.parametrize(
    ("first", "second", "conflict"),
    [
        (SACK, f"not {SACK}", True),
        (f"not {TURNS}", TURNS, True),
        (SACK, WELL, True),
        (SACK, f"not {WELL}", False),
        (f"not {SACK}", f"not {WELL}", False),
        (SACK, "chest in well", False),
        ("ada likes bram", "ada likes cleo", False),
        (f"bram thinks {SACK}", f"bram thinks {WELL}", True),
        (f"bram thinks {SACK}", f"bram thinks not {SACK}", True),
        (f"bram thinks {SACK}", f"not bram thinks {SACK}", True),
        (f"bram thinks {SACK}", f"not bram thinks {WELL}", False),
        (f"not bram thinks {SACK}", f"not bram thinks {WELL}", False),
        (f"bram thinks {SACK}", f"cleo thinks {WELL}", False),
        (f"bram thinks {SACK}", WELL, False),
        (f"bram thinks {SACK}", f"bram thinks {TURNS}", False),
        (f"bram thinks cleo thinks {SACK}", f"bram thinks cleo thinks {WELL}", True),
    ],
)
async def test_neither_a_mind_nor_canon_keeps_two_claims_that_conflict(
    world, first, second, conflict
):
    for claim in (first, second):
        await world.commit(facts=[{"claim": claim, "known_by": ["ada"]}])
    left = [second] if conflict else [first, second]
    assert await claims(world, "ada") == each(await world.facts(), "claim") == left


async def test_one_new_claim_can_end_two_old_ones(world):
    for claim in (SACK, f"not {WELL}", f"not {CHEST}", WELL):
        await give(world, "ada", claim)
    assert await claims(world, "ada") == [f"not {CHEST}", WELL]


async def test_being_in_one_place_implies_not_being_in_another(world):
    await give(world, "ada", SACK, confidence=0.8)
    answer = await world.holds("ada", f"not {WELL}")
    assert fields(answer, "holds", "holds_as", "confidence") == (True, "implied", 0.8)
    assert answer.polarity is True


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("ada likes bram", "not ada likes cleo"),
        (f"not {SACK}", WELL),
        (f"bram thinks {SACK}", SACK),
        (SACK, f"ada thinks {SACK}"),
        (f"bram thinks {SACK}", f"bram thinks not {WELL}"),
    ],
)
async def test_nothing_else_is_inferred(world, given, asked):
    await give(world, "ada", given)
    assert (await world.holds("ada", asked)).holds_as == "none"


async def test_an_open_vocabulary_takes_new_things_and_predicates_but_not_holders():
    async with village(vocabulary="open") as world:
        assert not await world.holds("ada", "moon looks very pale")
        await give(world, "ada", "moon looks very pale")
        await give(world, "ada", "moon looks round")
        await give(world, "ada", "ring in river")
        assert each(await world.believes("ada", "moon", "looks"), "object") == [
            "very pale",
            "round",
        ]
        assert await claims(world, "ada", about="river") == ["ring in river"]
        with pytest.raises(NotFoundError):
            await give(world, "stranger", SACK)
