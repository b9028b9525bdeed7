"""One memory in the place of several."""

import pytest

import evenfall

INN = {
    "characters": ["ada", "bo"],
    "things": ["kiln"],
    "predicates": {"glows": {"object": "none"}, "weighs": {"object": "value"}},
    "holdings": [{"holder": "ada", "claim": "kiln glows"}],
}
FADING = INN | {"forgetting": {"curve": "exponential", "half_life": 0.5, "forget_below": 0.05}}


async def summarise(world):
    seen = await world.emit("flare", source_entity="ada")
    await world.memory_commit(
        "ada", "episodic", "It glowed.", id="a", claims=["kiln glows"], provenance=[seen.id]
    )
    await world.memory_commit("ada", "episodic", "I ran.", id="b", salience=0.9, tags=["fear"])
    return await world.consolidate("ada", ["a", "b"], "The night of the kiln.", id="night")


async def recalled(world):
    return [it.id for it in await world.recall("ada", "night glowed ran", ranker="bm25")]


async def test_a_summary_takes_over_from_its_sources_which_the_audit_keeps():
    async with evenfall.open_world(INN) as world:
        night = await summarise(world)
        assert (night.claims, night.tags, night.salience) == (["kiln glows"], ["fear"], 0.9)
        assert await recalled(world) == ["night"]
        last = (await world.memory_audit("a")).items[-1]
        assert (last.content, last.forget_reason) == ("It glowed.", "consolidated into night")
        assert night.provenance == last.provenance
        assert "flare" in (await world.prompt("ada")).text
        await world.memory_forget("night")
        assert "flare" not in (await world.prompt("ada")).text


@pytest.mark.parametrize("how", ["withheld", "forgotten"])
async def test_the_gate_closes_on_it_with_a_claim_of_its_sources(how):
    async with evenfall.open_world(INN) as world:
        await summarise(world)
        if how == "withheld":
            await world.adjust("ada", "kiln glows", accessibility="suppressed")
        else:
            await world.forget("ada", "kiln glows")
        assert await recalled(world) == []


@pytest.mark.parametrize("others", [0, 300])
async def test_it_outlasts_a_claim_that_fades_but_not_one_that_faded_while_withheld(
    others, tmp_path
):
    many = [{"holder": "ada", "claim": f"kiln weighs {n}"} for n in range(others)]
    story = FADING | {"holdings": [*INN["holdings"], *many]}
    async with evenfall.open_world(story, tmp_path / "inn.db") as world:
        await summarise(world)
        await world.memory_commit("ada", "episodic", "How it glowed!", claims=["kiln glows"])
        before = (await world.bookmark()).bookmark
        await world.advance(5)
        for n in range(40):  # Enough for a snapshot.
            await world.memory_commit("ada", "world", "Noon.", tags=[f"{n}" * 2000])
    async with evenfall.open_world(story, tmp_path / "inn.db") as world:
        assert not await world.holds("ada", "kiln glows")
        assert await recalled(world) == ["night"]
        await world.rewind(before)
        await world.adjust("ada", "kiln glows", accessibility="suppressed")
        await world.advance(5)
        assert await recalled(world) == []


@pytest.mark.parametrize(
    ("who", "memories", "kind"),
    [
        ("ada", [], "invalid"),
        ("ada", ["night", "x"], "not_found"),
        ("bo", ["night"], "not_found"),
        ("ada", ["night", "a"], "refused"),
    ],
)
async def test_it_takes_only_the_characters_own_living_memories(who, memories, kind):
    async with evenfall.open_world(INN) as world:
        await summarise(world)
        with pytest.raises(evenfall.EvenfallError) as raised:
            await world.consolidate(who, memories, "All of it.")
        assert raised.value.kind == kind
        assert await recalled(world) == ["night"]


async def test_a_character_consolidates_in_its_turn():
    hooks = evenfall.Hooks()

    @hooks.turn
    def reflect(me):
        if memories := [it.id for it in me.recall()]:
            me.consolidate(memories, "A long night.", id="long")

    async with evenfall.open_world(INN, hooks=hooks) as world:
        await summarise(world)
        await world.advance()
        assert await recalled(world) == ["long"]
