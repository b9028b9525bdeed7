import pytest
from millbrook import SACK, TURNS, WELL, claims, each, fields, give, holding, village

from evenfall import InvalidError, NotFoundError, RefusedError

PUBLIC = {"id": "news", "claim": SACK, "visibility": "public"}
SECRET = {"id": "stash", "claim": SACK, "visibility": "secret", "known_by": ["ada", "bram"]}


async def breached(world, speaker, hearer, claim=SACK):
    return each((await world.tell(speaker, hearer, claim)).warnings, "kind") == ["secret_breach"]


async def test_known_by_gives_a_holding_with_the_facts_salience_and_pin(world):
    await world.commit(
        facts=[{"claim": SACK, "known_by": ["ada"], "salience": 0.9, "pinned": True}]
    )
    it = await holding(world, "ada", SACK)
    assert fields(it, "attitude", "confidence", "salience", "pinned") == ("knows", 1, 0.9, True)


async def test_known_by_reads_back_as_who_holds_it_now(world):
    await world.commit(facts=[{"claim": SACK, "known_by": ["dov", "bram"]}])
    await world.tell("dov", "ada", SACK)
    await world.forget("bram", SACK)
    assert each(await world.facts(), "visibility", "known_by") == [("ordinary", ["ada", "dov"])]


async def test_a_fact_that_is_only_prose_has_its_id_for_a_claim(world):
    await world.commit(
        facts=[{"id": "curse", "content": "The mill is cursed", "known_by": ["ada"]}]
    )
    await world.tell("ada", "bram", "curse")
    await give(world, "cleo", "not curse")
    assert await claims(world, "bram") == ["curse"]
    assert each(await world.contradictions("cleo"), "canon_claim") == ["curse"]


async def test_prose_without_an_id_is_given_one_that_works_as_a_claim(world):
    await world.commit(facts=[{"content": "It rains"}, {"content": "It pours"}])
    first, second = (await world.facts()).items
    await world.reveal(first.id, ["ada"])
    assert await world.holds("ada", first.claim)
    assert not await world.holds("ada", second.id)


async def test_a_fact_needs_a_claim_or_content(world):
    with pytest.raises(InvalidError):
        await world.commit(facts=[{"id": "empty"}])


async def test_a_rumor_is_believed_and_is_not_canon(world):
    await world.commit(facts=[SACK, {"claim": WELL, "visibility": "rumor", "known_by": ["ada"]}])
    assert (await world.holds("ada", WELL)).attitude == "believes"
    assert each(await world.facts(), "claim") == [SACK, WELL]
    assert each(await world.contradictions("ada"), "canon_claim") == [SACK]


async def test_facts_are_oldest_first_and_filtered(world):
    await world.commit(facts=[TURNS, SECRET, "sack in loft"])
    await world.commit(facts=[TURNS])
    assert each(await world.facts(), "claim") == [TURNS, SACK, "sack in loft"]
    assert each(await world.facts(visibility="secret"), "id") == ["stash"]
    assert each(await world.facts(about="sack"), "claim") == [SACK, "sack in loft"]


async def test_everyone_knows_a_public_fact_without_a_holding():
    async with village(facts=[PUBLIC], forgetting={"curve": "salience"}) as world:
        await world.advance(2)
        await world.ensure(characters=["eve"])
        assert fields(await world.holds("eve", SACK), "holds", "confidence") == (True, 1)
        assert (await world.holds("ada", f"not {WELL}")).holds_as == "implied"
        assert each(await world.believes("ada", "ring", "in"), "object") == ["sack"]
        assert (await world.check_utterance("ada", [SACK])).consistent
        assert (await world.who_holds(SACK)).count == 5
        assert each((await world.context("ada")).known_facts, "id") == ["news"]
        assert (await world.tell("ada", "bram", SACK)).hearers[0].confidence == 1
        assert await claims(world, "ada") == await claims(world, "bram") == []
        assert each(await world.facts(), "known_by") == [[]]


async def test_a_holding_of_ones_own_comes_before_a_public_fact():
    async with village(facts=[PUBLIC]) as world:
        await give(world, "ada", WELL)
        await give(world, "bram", SACK, confidence=0.3)
        await give(world, "cleo", SACK, accessibility="suppressed")
        assert (await world.holds("ada", SACK)).holds_as == "other-value"
        assert (await world.holds("bram", SACK)).confidence == 0.3
        assert (await world.who_holds(SACK)).holders == ["bram", "dov"]
        assert (await world.context("ada")).known_facts == []
        await world.forget("ada", WELL)
        assert await world.holds("ada", SACK)


async def test_gossip_leaves_public_facts_out():
    async with village(facts=[PUBLIC], behaviours=[{"gossip": {"chance": 1}}]) as world:
        await world.advance(3)
        assert (await world.events()).items == []


@pytest.mark.parametrize("ending", ["retract", "replace", "witness"])
async def test_nobody_learns_for_free_that_a_public_fact_has_ended(ending):
    async with village(facts=[PUBLIC]) as world:
        await give(world, "dov", f"not {SACK}")
        if ending == "retract":
            await world.retract(SACK)
        elif ending == "replace":
            await world.commit(facts=[WELL])
        else:
            await world.witness([WELL], space="mill")
        await world.ensure(characters=["eve"])
        assert await claims(world, "cleo") == [SACK]
        assert await claims(world, "dov") == [f"not {SACK}"]
        assert await claims(world, "ada") == [WELL if ending == "witness" else SACK]
        assert not await world.holds("eve", SACK)


async def test_nobody_learns_for_free_that_one_public_fact_replaced_another():
    async with village(facts=[PUBLIC]) as world:
        await world.commit(facts=[{"claim": WELL, "visibility": "public"}])
        assert await claims(world, "ada") == [SACK]


async def test_retract_ends_a_fact_and_touches_no_belief():
    async with village(facts=[SECRET]) as world:
        before = await world.holdings("ada")
        await world.retract("stash")
        assert (await world.facts()).items == []
        assert await world.holdings("ada") == before
        assert await world.holds("ada", "stash")
        with pytest.raises(NotFoundError):
            await world.retract(SACK)
        with pytest.raises(RefusedError):
            await world.reveal("stash", ["cleo"])


async def test_telling_an_outsider_a_secret_succeeds_and_is_listed():
    async with village(facts=[SECRET]) as world:
        await world.advance(2)
        assert not await breached(world, "ada", "bram")
        told = await world.tell("ada", ["bram", "cleo"], "stash")
        assert each(told.warnings, "kind") == ["secret_breach"]
        assert await world.holds("cleo", SACK)
        found = each(await world.breaches(), "fact", "speaker", "hearer", "tick")
        assert found == [("stash", "ada", "cleo", 2)]
        assert (await world.breaches(at=1)).items == []


async def test_being_told_makes_no_member():
    async with village(facts=[SECRET]) as world:
        assert await breached(world, "ada", "cleo")
        assert not await breached(world, "cleo", "dov")
        assert await breached(world, "bram", "cleo")


async def test_reveal_gives_the_holding_and_the_membership():
    async with village(facts=[SECRET]) as world:
        await give(world, "cleo", WELL)
        await world.reveal("stash", ["cleo"])
        assert await claims(world, "cleo") == [SACK]
        assert (await holding(world, "cleo", SACK)).acquired.how == "revealed"
        assert not await breached(world, "ada", "cleo")
        assert await breached(world, "cleo", "dov")


async def test_hide_revokes_the_holding_and_the_membership():
    async with village(facts=[SECRET]) as world:
        await world.hide("stash", ["bram", "dov"])
        assert (await world.why("bram", SACK)).history[-1].change == "revoked"
        assert await breached(world, "ada", "bram")


async def test_a_public_fact_cannot_be_hidden():
    async with village(facts=[PUBLIC]) as world:
        with pytest.raises(RefusedError, match="public"):
            await world.hide("news", ["ada"])


async def test_an_unknown_fact_is_not_found():
    async with village(facts=[SECRET]) as world:
        with pytest.raises(NotFoundError, match="stash"):
            await world.reveal("stsh", ["ada"])


async def test_a_fact_that_replaces_a_secret_inherits_its_secrecy_and_circle():
    async with village(facts=[SECRET]) as world:
        await world.witness([WELL], witnesses=["ada"])
        assert each(await world.facts(), "claim", "visibility") == [(WELL, "secret")]
        assert await world.holds("bram", SACK)
        assert not await breached(world, "ada", "bram", WELL)
        assert await breached(world, "ada", "cleo", WELL)


async def test_a_stated_visibility_is_not_overridden():
    async with village(facts=[SECRET]) as world:
        await world.commit(facts=[{"claim": WELL, "visibility": "ordinary", "known_by": ["ada"]}])
        assert not await breached(world, "ada", "cleo", WELL)


async def test_witnessing_a_secret_leaves_it_secret_and_makes_no_member():
    async with village(facts=[SECRET]) as world:
        await world.witness([SACK], witnesses=["cleo"])
        assert each(await world.facts(), "id", "visibility") == [("stash", "secret")]
        assert not await breached(world, "cleo", "dov")


async def test_a_fact_that_is_true_again_can_be_revealed_by_its_id():
    async with village(facts=[SECRET]) as world:
        await world.commit(facts=[WELL])
        await world.commit(facts=["stash"])
        await world.reveal("stash", ["cleo"])
        assert not await breached(world, "ada", "cleo")


async def test_a_second_id_for_a_claim_does_not_end_the_first(world):
    await world.commit(facts=[{"id": "stash", "claim": SACK}])
    await world.commit(facts=[{"id": "clue", "claim": SACK}])
    await world.reveal("stash", ["ada"])
    assert await world.holds("ada", "clue")
