import pytest
from millbrook import SACK, TURNS, WELL, each, give, held, village


async def shown(world, word, character="ada"):
    """Whether prose reaches a character. Every gated read must agree."""
    texts = [
        str(await world.context(character)) + str(await world.recall(character)),
        (await world.prompt(character)).text,
    ]
    (answer,) = {word in text for text in texts}
    return answer


async def sees(world, event_id, character="ada"):
    admitted = await world.context_admit([{"id": "e", "event_id": event_id}], holder=character)
    listed = event_id in each((await world.context(character)).what_happened, "id")
    assert listed == bool(admitted.admitted)
    return listed


@pytest.fixture
async def seen():
    async with village() as world:
        await world.witness([SACK, TURNS], space="mill", event={"id": "e", "title": "Glimmer"})
        await world.memory_commit("ada", "episodic", "Burlap", id="m", claims=[SACK, TURNS])
        yield world


@pytest.mark.parametrize("accessibility", ["suppressed", "inaccessible"])
async def test_prose_is_kept_back_while_any_of_its_claims_is_withheld(seen, accessibility):
    await seen.adjust("ada", SACK, accessibility=accessibility)
    assert not await shown(seen, "Burlap")
    assert not await shown(seen, "Glimmer")
    assert not await shown(seen, "sack")
    assert not await sees(seen, "e")
    assert (await seen.hydrate("ada", "burlap", ranker="bm25")).text == ""
    assert await shown(seen, "Glimmer", "bram")
    await seen.adjust("ada", SACK, accessibility="available")
    assert await shown(seen, "Burlap")
    assert await sees(seen, "e")


@pytest.mark.parametrize("status", ["forgotten", "retracted", "revoked", "abandoned"])
async def test_prose_about_the_forgotten_returns_when_it_is_learned_again(seen, status):
    await seen.forget("ada", SACK, status=status)
    assert not await shown(seen, "Burlap")
    await seen.tell("bram", "ada", SACK)
    assert await shown(seen, "Burlap")
    assert await sees(seen, "e")


async def test_what_fades_away_closes_the_gate_too():
    async with village(forgetting={"curve": "salience", "forget_below": 0.3}) as world:
        await give(world, "bram", SACK)
        told = await world.tell("bram", "ada", SACK)
        await world.advance()
        assert not await sees(world, told.event_id)
        assert await sees(world, told.event_id, "bram")
        await world.advance()
        assert not await sees(world, told.event_id, "bram")


async def test_a_claim_that_was_replaced_hides_nothing(seen):
    await give(seen, "ada", WELL)
    assert await shown(seen, "Burlap")
    assert await sees(seen, "e")


async def test_a_claim_that_was_dismissed_or_lied_about_hides_nothing(world):
    await give(world, "ada", WELL)
    told = await world.tell("bram", "ada", SACK, lie=True)
    assert await sees(world, told.event_id)
    assert await sees(world, told.event_id, "bram")


async def test_hearing_a_buried_claim_does_not_bring_it_back(seen):
    await seen.adjust("ada", SACK, accessibility="suppressed")
    await seen.tell("bram", "ada", SACK)
    assert not await shown(seen, "sack")


async def test_a_scene_carries_only_what_it_gave_to_that_character(world):
    scene = {"id": "e", "participants": ["ada", "bram"]}
    await world.commit(scene, holdings=[held("ada", SACK), held("bram", TURNS)])
    assert not await shown(world, "wheel")
    await world.forget("bram", TURNS)
    assert await sees(world, "e")
    assert not await sees(world, "e", "bram")


async def test_forgetting_a_memory_hides_the_events_behind_it(world):
    bell = await world.emit("bell", space="mill")
    await world.memory_commit("ada", "episodic", "It rang", id="m", provenance=[bell.id])
    await world.memory_forget("m")
    assert not await sees(world, bell.id)
    assert await sees(world, bell.id, "bram")


async def test_the_authors_reads_are_not_gated(seen):
    await seen.forget("ada", SACK)
    assert each(await seen.events("ada"), "id") == ["e"]
    assert each(await seen.memory_list("ada"), "id") == ["m"]
    assert each(await seen.memory_audit("m"), "id") == ["m"]


async def test_what_is_gated_takes_no_place_within_a_limit(seen):
    await seen.memory_commit("ada", "episodic", "Rain", salience=0.1)
    await seen.tell("ada", "bram", TURNS)
    await seen.tell("ada", "bram", SACK)
    await seen.forget("ada", SACK)
    assert each(await seen.recall("ada", limit=1), "content") == ["Rain"]
    assert each((await seen.context("ada", max_events=1)).what_happened, "claims") == [[TURNS]]


async def test_the_gate_outlasts_a_restart(db):
    async with village(db) as world:
        await world.witness([SACK], space="mill", event={"id": "e"})
        await world.forget("ada", SACK)
    async with village(db) as world:
        assert not await sees(world, "e")


async def test_replacing_a_suppressed_claim_leaves_the_gate_closed(seen):
    await seen.adjust("ada", SACK, accessibility="suppressed")
    await give(seen, "ada", WELL)
    assert not await shown(seen, "Burlap")
    assert not await sees(seen, "e")
    await give(seen, "ada", SACK)
    assert await shown(seen, "Burlap")


async def test_hiding_a_fact_takes_away_who_thinks_so(world):
    await world.commit(facts=[{"id": "stash", "claim": SACK}])
    await world.witness([SACK], space="mill", depth=3)
    await world.hide("stash", ["ada"])
    assert not await shown(world, "sack")
    assert (await world.holds("bram", f"ada thinks {SACK}")).holds


async def test_a_captured_line_is_kept_back_with_the_memory_made_from_it(seen):
    await seen.capture("ada", "dialogue", "Look under the flour")
    (line,) = each(await seen.events(type="dialogue"), "id")
    await seen.memory_commit("ada", "episodic", "I told", provenance=[line], claims=[SACK])
    await seen.adjust("ada", SACK, accessibility="suppressed")
    assert not await shown(seen, "flour")
    await seen.adjust("ada", SACK, accessibility="available")
    assert await shown(seen, "flour")
