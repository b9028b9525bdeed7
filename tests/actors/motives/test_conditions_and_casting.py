from collections import Counter

import pytest
import yaml
from millbrook import each
from tavern import done, holds, story, tavern

import evenfall

THEFT = """
casting: {thief: [ann, bob, cy], dupe: [ann, bob]}
facts: [{claim: cup stolen-by $thief, known_by: [$thief], content: $thief took it for $5.}]
goals: [{id: frame, who: [$thief], want: $who thinks cup stolen-by $dupe}]
expect: [{name: The thief knows, holds: {holder: $thief, claim: cup stolen-by $thief}}]
"""


@pytest.mark.parametrize(
    ("condition", "ticks"),
    [
        ({"type": "tick", "min": 2, "max": 3}, [2, 3]),
        ({"type": "chance", "chance": 1}, [1, 2, 3, 4]),
        ({"type": "chance", "chance": 0}, []),
        ({"type": "together", "entities": ["ann", "cy"]}, [2, 3, 4]),
        ({"type": "together", "entities": ["cup", "cy"]}, [2, 3, 4]),
        ({"type": "together", "entities": ["mill", "eve"]}, []),
        ({"type": "fact", "claim": "cy muddy"}, [3, 4]),
        ({"type": "fact", "claim": "di muddy"}, []),
    ],
    ids=str,
)
async def test_a_condition_guards_a_beat_and_fires_a_trigger(condition, ticks):
    events = """
        characters: {eve: {}}
        things: {cup: {carrier: ann}}
        holdings: [{holder: ann, claim: di muddy}]
        script:
          - {at: 2, move: {character: ann, to: yard}}
          - {at: 3, commit: {facts: [{claim: cy muddy}]}}
        """
    beats = [{"at": it, "if": condition, "emit": {"type": "bell"}} for it in range(1, 5)]
    trigger = {"id": "t", "condition": condition, "then": [{"emit": {"type": "horn"}}]}
    async with tavern(events, script=beats, triggers=[trigger]) as world:
        await world.advance(4)
        assert await done(world, "bell", "tick") == ticks
        assert [it or 1 for it in await done(world, "horn", "tick")] == ticks[:1]


async def test_chances_are_drawn_apart_and_again_alike_after_a_rewind():
    even = {"type": "chance", "chance": 0.5}
    beats = [{"at": at, "if": even, "emit": {"type": it}} for at in range(1, 41) for it in "pq"]
    async with tavern(script=beats) as world:
        digest = (await world.advance(40)).digest
        first, second = [await done(world, it, "tick") for it in "pq"]
        assert first != second and 10 < len(first) < 30
        await world.rewind(7)
        assert (await world.advance(33)).digest == digest


async def test_each_seed_draws_roles_that_differ_and_stand_anywhere_in_the_file():
    draws = Counter()
    for seed in range(40):
        async with tavern(THEFT, seed=seed) as world:
            thief, dupe = (await world.status()).casting.values()
            draws[thief, dupe] += 1
            assert each(await world.goals(thief), "want") == [f"$who thinks cup stolen-by {dupe}"]
            name = (await world.character(thief)).name
            assert each(await world.facts(), "content") == [f"{name} took it for $5."]
    assert set(draws) == {("ann", "bob"), ("bob", "ann"), ("cy", "ann"), ("cy", "bob")}


async def test_a_saved_world_keeps_its_draw_through_rewinds_and_edits(db):
    async with tavern(THEFT, db=db) as world:
        roles = (await world.status()).casting
        await world.advance()
    for more in ([], ["di"]):
        async with tavern(THEFT, db=db, casting={"thief": more, "judge": ["di"]}) as world:
            assert (await world.status()).casting == roles | {"judge": "di"}
            assert len((await world.facts()).items) == 1
    async with tavern(THEFT, db=db) as world:
        await world.rewind(0)
        assert (await world.status()).casting == roles
        assert await holds(world, roles["thief"], f"cup stolen-by {roles['thief']}")


def test_a_batchs_workers_draw_for_each_seed_as_a_single_run_does(tmp_path):
    ann = "expect: [{name: Ann did it, holds: {holder: ann, claim: cup stolen-by ann}}]"
    path = tmp_path / "theft.yaml"
    path.write_text(yaml.safe_dump(story(THEFT, ann, ticks=1), sort_keys=False), encoding="utf-8")
    thieves = []
    for seed in range(12):
        with evenfall.run(path, seed=seed) as world:
            thieves.append(world.status().casting["thief"])
    (result,) = evenfall.run_batch(path, seeds=12, jobs=2).scenarios
    assert 0 < thieves.count("ann") < 12
    assert each(result.expectations, "rate") == [1, thieves.count("ann") / 12]


async def test_dollars_mean_nothing_in_a_story_without_roles_or_variables():
    async with tavern("""
        predicates: {costs: {object: value}}
        facts: [{claim: cup costs $5, known_by: [ann], content: $me pays $price in US$}]
        script:
          - {at: 1, tell: {speaker: ann, to: bob, claim: cup costs $5}}
          - {at: 1, tell: {speaker: ann, to: bob, claim: mill costs $lots, lie: true}}
          - {at: 1, emit: {type: sale, payload: {$key: $value}}}
        """) as world:
        await world.advance()
        assert each(await world.holdings("bob"), "claim") == ["cup costs $5", "mill costs $lots"]
        assert each(await world.facts(), "content") == ["$me pays $price in US$"]
        assert await done(world, "sale", "payload") == [{"$key": "$value"}]


async def test_a_value_with_a_dollar_or_a_not_passes_through_an_action_untouched():
    async with tavern("""
        predicates: {costs: {object: value}}
        holdings: [{holder: ann, claim: cup costs $me not not $5}]
        actions:
          - {id: quote, who: [ann], if: [cup costs $x], text: It is $x,
             do: [{tell: {to: bob, claim: cup costs $x}}]}
        """) as world:
        await world.advance()
        assert await done(world, "quote", "content") == ["It is $me not not $5"]
        assert each(await world.holdings("bob"), "claim") == ["cup costs $me not not $5"]
