"""Nothing that a player typed or did keeps a save from opening under an edited scenario."""

import itertools
import json

import pytest
from millbrook import SACK, claims, digest, each, held, plain, story, village

import evenfall
from evenfall import ConflictError, InvalidError


def edits(world):
    with world.subscribe() as notices:
        return each(notices.poll(), "kind", "id", "new_id")


async def test_an_edit_may_bring_a_name_that_the_player_chose(db):
    async with village(db) as world:
        await world.update("ada", name="Marcus")
        await world.update("bram", name="bailiff")
        await world.update("cleo", name="warrant")
    keys = {
        "characters": {"bailiff": {"name": "Marcus", "space": "mill"}},
        "facts": [{"id": "warrant", "content": "Arrest her.", "known_by": ["Marcus"]}],
    }
    for _ in range(2):
        async with village(db, **keys) as world:
            assert (await world.character("bailiff")).name == "Marcus"
            assert (await world.who_holds("warrant")).holders == ["bailiff"]
            with pytest.raises(InvalidError, match="ada, bailiff"):
                await world.character("Marcus")
            await world.update("ada", name="Marcus")
            with pytest.raises(ConflictError, match="unique_names: false"):
                await world.update("dov", name="Marcus")
            await world.rewind((await world.status()).bookmark)


async def test_without_unique_names_two_guards_may_be_alike_and_each_knows_itself():
    guards = {f"g{n}": {"name": "Guard", "space": "lane"} for n in (1, 2)}
    async with village(unique_names=False, characters=guards, spaces={"post": "Guard"}) as world:
        await world.ensure(characters={"g3": "Guard", "g4": "ada"})
        await world.tell("g1", "g2", SACK, lie=True)
        assert (await world.character("ada")).name == "Ada Finch"
        assert (await world.move("ada", "Guard")).space == "post"
        assert '"Guard" told you' in (await world.prompt("g2")).text
        assert 'you told "Guard"' in (await world.prompt("g1")).text


@pytest.mark.parametrize("process", [False, True])
def test_a_character_that_play_made_is_merged_and_gets_what_the_file_gives_once(db, process):
    with evenfall.start(story(), db) as world:
        world.ensure(characters={"smith": "Old Smith"})
        world.commit(holdings=[held("smith", "wheel turns", id="own")]).result()
    edited = story(characters={"smith": {}}, holdings=[held("smith", SACK, id="own")])
    with evenfall.start(edited, db, process=process) as world:
        assert each(world.holdings("smith"), "claim") == ["wheel turns", SACK]
        world.forget("smith", SACK).result()
        assert each(world.poll(), "kind", "id", "new_id")[0] == ("edit", "smith", None)
    with evenfall.start(edited, db) as world:
        assert (world.poll(), each(world.holdings("smith"), "claim")) == ([], ["wheel turns"])


MADE = {
    "character": {"characters": {"xx": {"name": "Made", "type": "user", "space": "mill"}}},
    "thing": {"things": {"xx": {"name": "Made", "space": "mill"}}},
    "space": {"spaces": {"xx": "Made"}},
    "fact": None,
}
DECLARED = {
    "character": {"characters": {"xx": {"type": "secondary"}}},
    "thing": {"things": [*story()["things"], "xx"]},
    "space": {"spaces": {"xx": {}}},
    "fact": {"facts": [{"id": "xx", "claim": "wheel turns"}]},
}
CROWD = {"extra": {"count": 30, "space": "mill"}}


async def live_with(world, made):
    """Put `xx` into every kind of record."""
    claim = "xx" if made == "fact" else "ring in xx"
    if made == "fact":
        await world.commit(facts=[{"id": "xx", "content": "It is so."}])
    else:
        await world.ensure(**MADE[made])
    await world.witness([claim], witnesses=["ada", "bram"], depth=2)
    await world.tell("ada", "cleo", claim)
    await world.memory_commit("cleo", "episodic", "She said so.", claims=[claim])
    await world.forget("bram", claim)
    await world.ensure(
        triggers=[
            {
                "id": "t",
                "condition": {"type": "holds", "holder": "dov", "claim": claim},
                "target_phase": "known",
            }
        ]
    )
    await world.move(*{"space": ("ada", "xx"), "fact": ("ada", "lane")}.get(made, ("xx", "lane")))
    if made == "character":
        await world.tell("cleo", "xx", claim)
        await world.memory_commit("xx", "episodic", "So I am told.", id="own")
        await world.move("xx", "mill")
        await world.emit("wave", source_entity="bram")
    await world.advance(2)
    return claim


async def everything(world, cast, claim):
    reads = [await world.events(), await world.events(space="mill")]
    for name in cast:
        reads += [await world.context(name), await world.why(name, claim), await world.events(name)]
        reads += [
            await world.holdings(name),
            await world.memory_list(name),
            await world.character(name),
        ]
    return json.dumps([plain(it) for it in reads], sort_keys=True)


@pytest.mark.parametrize(
    ("made", "declared"),
    [it for it in itertools.product(MADE, DECLARED) if it not in (("thing",) * 2, ("space",) * 2)],
)
async def test_what_cannot_be_merged_is_renamed_with_all_of_its_past(db, made, declared):
    cast, fading = ["ada", "bram", "cleo"], {"forgetting": {"curve": "power"}}
    async with village(db, characters=CROWD, **fading) as world:
        claim = await live_with(world, made)
        before = await everything(world, cast + ["xx"] * (made == "character"), claim)
        old = await world.status()
    cast, claim = cast + ["xx-2"] * (made == "character"), claim.replace("xx", "xx-2")
    keys = DECLARED[declared] | fading
    keys["characters"] = CROWD | keys.get("characters", {})
    async with village(db, **keys) as world:
        assert edits(world) == [("edit", "xx", "xx-2")]
        assert await everything(world, cast, claim) == before.replace("xx", "xx-2")
        renamed = await digest(world)
    async with village(db, **keys) as world:
        assert (edits(world), await digest(world)) == ([], renamed)
        assert await everything(world, cast, claim) == before.replace("xx", "xx-2")
        assert (await world.status(at=old.bookmark)).digest == old.digest
        assert (await world.rewind(old.bookmark)).digest == renamed
        assert await everything(world, cast, claim) == before.replace("xx", "xx-2")
        await world.tell("cleo", "dov", claim)
        assert (await world.status()).phase == "known"
        if declared == "character":
            assert (await world.context("xx")).what_happened == await claims(world, "xx") == []
        if made == "character":
            assert each(await world.memory_audit("own"), "character") == ["xx-2"]
            assert "xx-2" in (await world.emit("wave", source_entity="bram")).seen_by
            assert (await world.events("xx-2")).items[-1].type == "wave"


@pytest.mark.parametrize(
    ("said", "shape", "new_id"),
    [
        (["ada owns ring", "ada owns sack"], {}, None),
        (["ada owns ring", "not ada owns well"], {"cardinality": "one"}, None),
        (["ada owns"], {"object": "none"}, None),
        (["ada owns ring", "ada owns sack"], {"cardinality": "one"}, "owns-2"),
        (["ada owns a red hat"], {}, "owns-2"),
        (["ada owns ring"], {"object": "none"}, "owns-2"),
    ],
)
async def test_a_predicate_is_merged_if_all_that_was_said_fits_its_new_shape(
    db, said, shape, new_id
):
    async with village(db, vocabulary="open") as world:
        await world.witness(said, witnesses=["bram", "cleo"], depth=2)
    for first in (True, False):
        async with village(db, predicates={"owns": shape}) as world:
            assert edits(world) == [("edit", "owns", new_id)] * first
            for claim in said:
                claim = claim.replace("owns", new_id or "owns")
                assert await world.holds("bram", f"cleo thinks {claim}")
                assert each((await world.why("bram", claim)).history, "change") == ["learned"]
    if shape.get("cardinality") and not new_id:
        async with village(db, predicates={"owns": shape}) as world:
            await world.witness(["ada owns sack"], witnesses=["bram"])
            assert not await world.holds("bram", "ada owns ring")
            assert each(await world.facts(), "claim") == ["not ada owns well", "ada owns sack"]


async def test_a_fact_that_play_made_under_the_same_id_and_claim_is_merged(db):
    async with village(db) as world:
        await world.commit(facts=[{"id": "stash", "claim": SACK, "known_by": ["ada"]}])
    async with village(db, facts=[{"id": "stash", "claim": SACK, "known_by": ["bram"]}]) as world:
        assert edits(world) == [("edit", "stash", None)]
        assert each(await world.facts(), "id", "known_by") == [("stash", ["ada", "bram"])]
