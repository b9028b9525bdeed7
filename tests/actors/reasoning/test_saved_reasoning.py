"""Grounds are saved and rewound, and follow the scenario when it is edited."""

import pytest
from inquest import (
    CLEAN,
    FURTIVE,
    HALVING,
    INN,
    LATE,
    MILL,
    MUDDY,
    dempster,
    either_weighing,
    give,
    grounds,
    history,
    lie,
    mind,
    trust,
    village,
)

import evenfall

BOOTS = "if: [$x muddy], then: $x furtive, strength: 0.5"
RULES = [
    BOOTS,
    "if: [$x furtive], unless: [$x late], then: $x slept-at mill",
    "if: [{heard: $c, from: $x}, not $c], then: $x liar",
    "if: [$a met $b], then: $b met $a",
]
STEPS = [
    lambda world: give(world, *(f"ann said {n}" for n in range(60))),
    lambda world: lie(world, "ann", MUDDY),
    lambda world: lie(world, "bea", INN, confidence=0.25),
    lambda world: lie(world, "bea", "jem met cal"),
    lambda world: world.advance(),
    lambda world: lie(world, "cal", MUDDY),
    lambda world: trust(world, "ann", 0.1),
    lambda world: world.tell("pike", "edgar", MILL),
    lambda world: give(world, LATE),
    lambda world: world.advance(2),
    lambda world: give(world, CLEAN),
]


async def answers(world, at=None):
    claims = (FURTIVE, MILL, "ann liar", "cal met jem")
    return [await world.why(who, it, at=at) for who in ("pike", "edgar") for it in claims]


async def ending(world):
    return await answers(world), (await world.status()).digest


@either_weighing
async def test_reopening_rewinding_and_forking_change_neither_answers_nor_digest(weighing, db):
    def opened(path):
        return village(*RULES, db=path, weighing=weighing, forgetting=HALVING | {"half_life": 3})

    marks = []
    async with opened(None) as world:
        for step in STEPS:
            await step(world)
            marks.append(await ending(world))
    bookmarks = []
    for step, expected in zip(STEPS, marks, strict=True):
        async with opened(db) as world:
            await step(world)
            bookmarks.append((await world.bookmark()).bookmark)
            assert await ending(world) == expected
    async with opened(db) as world:
        await world.fork(fork := db.with_name("fork.db"), at=bookmarks[4])
        for done in (8, 5, 1):
            await world.rewind(bookmarks[done])
            assert await ending(world) == marks[done]
            for step in STEPS[done + 1 :]:
                await step(world)
            assert await ending(world) == marks[-1]
    async with opened(fork) as world:
        for step in STEPS[5:]:
            await step(world)
        assert await ending(world) == marks[-1]


@either_weighing
async def test_a_saved_world_gains_changes_and_loses_a_rule(weighing, db):
    async def with_rules(*rules):
        async with village(*rules, db=db, weighing=weighing) as world:
            return await mind(world)

    async with village(db=db, weighing=weighing) as world:
        await lie(world, "ann", MUDDY)
    then = "if: [$x furtive], then: $x late"
    assert await with_rules(BOOTS, then) == {MUDDY: 0.8, FURTIVE: 0.4, LATE: 0.4}
    assert await with_rules(BOOTS.replace("0.5", "0.25"), then) == {
        MUDDY: 0.8,
        FURTIVE: 0.2,
        LATE: 0.2,
    }
    assert await with_rules(f"{BOOTS}, who: [ann]", then) == {MUDDY: 0.8}
    assert await with_rules(BOOTS) == {MUDDY: 0.8, FURTIVE: 0.4}
    assert await with_rules() == {MUDDY: 0.8}


async def test_an_edit_that_leaves_a_rule_as_it_was_draws_nothing_again(db):
    async with village(BOOTS, db=db) as world:
        await give(world, MUDDY)
        await world.forget("pike", FURTIVE)
        before = await world.status()
    async with village(BOOTS, db=db) as world:
        assert await world.status() == before
    async with village(f"{BOOTS}, who: [pike]", "if: [$x muddy], then: $x late", db=db) as world:
        assert await history(world, FURTIVE) == ["learned", "forgotten"]
        assert await mind(world) == {MUDDY: 1, LATE: 1}


async def test_a_saved_world_is_weighed_again_when_its_weighing_changes(db):
    async with village(db=db, weighing="evidence") as world:
        for speaker, claim in (("ann", MILL), ("bea", MILL), ("cal", INN)):
            await lie(world, speaker, claim)
        assert await mind(world) == {MILL: dempster(0.96, 0.8)}
    async with village(db=db) as world:
        assert await mind(world) == {MILL: 0.8}
        await lie(world, "edgar", INN)
        assert await grounds(world, INN) == [(INN, "edgar", 0.8)]
    async with village(db=db, weighing="evidence") as world:
        await trust(world, "ann", 1)
        await lie(world, "cal", INN)
        assert await mind(world) == {INN: 0.96}


async def test_a_rewind_to_before_a_rule_was_added_draws_its_conclusions_again(db):
    async with village(db=db) as world:
        await give(world, MUDDY)
        before = (await world.bookmark()).bookmark
    async with village(BOOTS, db=db) as world:
        await world.rewind(before)
        assert await mind(world) == {MUDDY: 1, FURTIVE: 0.5}


@pytest.mark.parametrize("weighing", ["strongest", "evidence"])
async def test_an_adjusted_conclusion_keeps_its_proof_beside_a_rival_and_when_compacted(weighing):
    story = {
        "weighing": weighing,
        "characters": ["pike", "jem", "martha"],
        "predicates": {"muddy": {"object": "none"}, "guilty": {"object": "none"}},
        "rules": [
            {"id": "boots", "if": ["$x muddy"], "then": "$x guilty", "strength": 0.6},
            {"id": "doubt", "if": ["martha muddy"], "then": "not jem guilty", "strength": 0.2},
        ],
    }
    async with evenfall.open_world(story) as world:
        await world.witness(["jem muddy"], witnesses=["pike"])
        await world.adjust("pike", "jem guilty", confidence=0.9)
        await world.witness(["martha muddy"], witnesses=["pike"])
        for _ in range(3):
            (link,) = (await world.why("pike", "jem guilty")).chain
            assert [it.claim for it in link.premises] == ["jem muddy"]
            await world.advance()
            await world.compact()
