import pytest
from millbrook import each
from tavern import done, holds, knows, tavern

import evenfall

CUP = """
things:
  cup: {space: inn, notice: 1, shows: [cup at $place, $carrier sly, $me late]}
"""
STARE = "actions: [{id: stare, who: [ann], upon: {notices: $it}}]"


async def claims(world, holder):
    return set(each(await world.holdings(holder), "claim"))


async def test_what_a_thing_shows_is_witnessed_by_those_there_and_is_not_canon():
    async with tavern(CUP) as world:
        assert await claims(world, "ann") == set()
        await world.advance()
        assert await claims(world, "ann") == {"cup at inn", "ann late"}
        assert await claims(world, "cy") == set()
        assert each((await world.why("ann", "cup at inn")).chain, "how") == ["witnessed"]
        assert not (await world.facts()).items


async def test_by_default_a_thing_is_noticed_only_if_examined_and_then_it_is_in_the_prompt():
    async with tavern("things: {cup: {space: inn, says: [cy muddy]}}") as world:
        await world.advance(5)
        assert "the cup" not in (await world.prompt("ann")).text
        with pytest.raises(evenfall.RefusedError, match="not where cy is"):
            await world.examine("cy", "cup")
        await world.examine("ann", "cup")
        assert (await world.holds("ann", "cy muddy")).confidence == 0.8
        assert "the cup" in (await world.prompt("ann")).text
        assert "cup" in repr(await world.context("ann"))
        assert "cup" not in repr(await world.context("bob"))


@pytest.mark.parametrize("weighing", ["strongest", "evidence"])
async def test_reading_a_thing_twice_counts_once_and_does_not_beat_ones_own_eyes(weighing):
    letter = "things: {cup: {space: inn, says: [cy muddy, di late], credence: 0.6}}"
    async with tavern(letter, weighing=weighing) as world:
        await world.witness(["not di late"], witnesses=["ann"])
        for _ in range(2):
            await world.examine("ann", "cup")
        assert (await world.holds("ann", "cy muddy")).confidence == pytest.approx(0.6)
        assert await holds(world, "ann", "not di late")


async def test_a_thing_is_noticed_again_only_once_it_is_put_down_or_changes_hands(db):
    async with tavern(CUP, STARE, db=db) as world:
        await world.advance(2)
        await world.carry("bob", "cup")
        await world.advance()
        assert await holds(world, "ann", "bob sly")
    async with tavern(CUP, STARE, db=db) as world:
        await world.advance()
        await world.move("cup", "inn")
        await world.advance(2)
        assert await done(world, "stare", "tick") == [1, 3, 5]
        await world.rewind(3)
        await world.move("bob", "yard")
        await world.advance()
        assert await claims(world, "cy") == {"cup at yard", "bob sly", "cy late"}


async def test_a_carrier_knows_what_it_carries_from_the_start_and_takes_it_along():
    async with tavern("things: {cup: {carrier: ann, shows: [$carrier sly]}}") as world:
        assert await holds(world, "ann", "ann sly")
        await world.move("ann", "yard")
        await world.examine("cy", "cup")
        assert await holds(world, "cy", "ann sly")


async def test_what_another_carries_is_not_seen_lying_here():
    async with tavern(CUP, "actions: [{id: grab, who: [ann], if: [{sees: $it}]}]") as world:
        await world.carry("bob", "cup")
        await world.advance()
        assert await done(world, "grab") == []


async def test_things_are_noticed_before_the_beats():
    beat = "script: [{at: 1, tell: {speaker: ann, to: cy, claim: cup at inn}}]"
    async with tavern(CUP, beat) as world:
        await world.advance()
        assert await holds(world, "cy", "cup at inn")


async def test_notice_is_a_chance_for_each_onlooker():
    crowd = "characters: {guest: {count: 198, space: inn}}\nthings: {cup: {notice: 0.25}}"
    async with tavern(CUP, crowd) as world:
        await world.advance()
        assert 30 < len((await world.who_holds("cup at inn")).holders) < 70


async def test_an_edit_changes_what_a_thing_says(db):
    for claim in ("cy muddy", "cy late"):
        async with tavern(db=db, things={"cup": {"space": "inn", "says": [claim]}}) as world:
            await world.examine("ann", "cup")
            assert await holds(world, "ann", claim)


async def test_behind_a_noticing_lies_the_action_that_planted_the_thing():
    async with tavern("""
        things: {cup: {carrier: ann, notice: 1, shows: [cup at $place]}}
        rules: [{id: loot, who: [cy], if: [cup at yard], then: di guilty}]
        actions:
          - {id: plant, who: [ann], if: [{carries: $it}, di sly],
             do: [{move: {character: $it, to: yard}}]}
          - {id: accuse, who: [cy], if: [$x guilty], target: $x, once: true}
        arcs: [{id: framed, steps: [{event: plant, by: $a}, {event: accuse, because: 1}]}]
        """) as world:
        await knows(world, "ann", "di sly")
        await world.advance(3)
        assert each(await world.arcs("framed"), "roles", "first_tick", "last_tick") == [
            ({"a": "ann"}, 1, 2)
        ]
