"""Rules that would not end stop at a limit, are named, and leave nothing behind."""

import pytest
from inquest import MUDDY, either_weighing, give, mind, village
from trials import state_of

from evenfall import TooLargeError

CROWD = {"extra": {"count": 700}}
EVERYONE = "{one_of: extra, as: $a}, {one_of: extra, as: $b}"
RUNAWAYS = {
    "nest `thinks`": "if: [jem muddy, $c], then: $me thinks $c",
    "200,000 matches": f"if: [jem muddy, {EVERYONE}], then: $a met $b",
}
runaways = pytest.mark.parametrize("limit", RUNAWAYS)
SEES = {"claims": [MUDDY], "witnesses": ["ann", "pike"]}


def runaway(limit, **keys):
    crowd = CROWD if "matches" in limit else {}
    return village(f"id: brood, who: [pike], {RUNAWAYS[limit]}", characters=crowd, **keys)


@runaways
async def test_the_write_fails_by_the_rules_name_and_leaves_nothing_behind(limit, db):
    async with runaway(limit, db=db) as world:
        before = await world.status()
        with pytest.raises(TooLargeError, match=f"the rule 'brood' .*pike.*{limit}"):
            await world.witness(**SEES)
        assert (await world.status(), await mind(world, "ann")) == (before, {})
        await give(world, "jem late")
        assert await mind(world) == {"jem late": 1}


@runaways
async def test_in_a_batch_that_is_not_atomic_only_that_write_fails(limit):
    def sees(claim):
        return {"op": "witness", "params": SEES | {"claims": [claim]}}

    async with runaway(limit) as world:
        done = await world.batch([sees("jem late"), sees(MUDDY), sees("bea late")], atomic=False)
        assert [it.ok for it in done.items] == [True, False, True]
        assert "'brood'" in done.items[1].error.message
        assert await mind(world) == await mind(world, "ann") == {"jem late": 1, "bea late": 1}
        assert len((await world.events()).items) == len((await world.facts()).items) == 2


async def test_a_tick_that_meets_a_limit_fails_whole():
    script = [{"at": 1, "emit": {"type": "bell"}}, {"at": 1, "witness": SEES}]
    async with runaway("nest `thinks`", script=script) as world:
        before = await state_of(world)
        with pytest.raises(TooLargeError, match="'brood'"):
            await world.advance()
        assert await state_of(world) == before


async def test_too_many_conclusions_at_a_time_are_refused():
    rule = f"id: brood, who: [pike], if: [jem muddy, {EVERYONE}], then: $a met $b"
    async with village(rule, characters={"extra": {"count": 102}}) as world:
        with pytest.raises(TooLargeError, match=r"the rule 'brood' .* 10,000 conclusions"):
            await give(world, MUDDY)
        assert await mind(world) == {}


async def test_a_rule_that_runs_away_at_the_start_keeps_the_world_from_opening():
    rule = "id: brood, if: [$c], then: $me thinks $c"
    with pytest.raises(TooLargeError, match="'brood'"):
        async with village(rule, holdings=[{"holder": "pike", "claim": MUDDY}]):
            pass


@either_weighing
async def test_a_whole_crowd_can_be_weighed_as_suspects(weighing):
    rule = "who: [pike], if: [$x muddy], then: chalice stolen-by $x"
    async with village(rule, characters=CROWD, weighing=weighing) as world:
        await give(world, *(f"extra-{n} muddy" for n in range(1, 701)), confidence=0.5)
        await give(world, "extra-77 muddy")
        assert [it for it in await mind(world) if "stolen" in it] == ["chalice stolen-by extra-77"]


@pytest.fixture
def small_writes(monkeypatch):
    for place in ("values.limits", "state.draft", "performer"):
        monkeypatch.setattr(f"evenfall.actors.{place}.WRITE_BYTES", 30_000)


async def test_what_a_whole_cast_concludes_counts_toward_the_size_of_a_write(small_writes):
    rule = "if: [$x muddy, {one_of: extra, as: $a}], then: $x met $a"
    async with village(rule, characters={"extra": {"count": 20}}) as world:
        await world.witness([MUDDY], witnesses=["extra-1", "extra-2"])
        before = await world.status()
        with pytest.raises(TooLargeError, match="what characters conclude"):
            await world.commit(facts=[{"claim": MUDDY, "visibility": "public"}])
        assert await world.status() == before


@pytest.mark.parametrize("atomic", [True, False])
async def test_what_is_concluded_again_and_again_counts_toward_a_batch(small_writes, atomic):
    rule = "who: [pike], if: [$x muddy, {one_of: extra, as: $a}], then: $x met $a"
    ops = [{"op": "witness", "params": SEES | {"claims": [it]}} for it in (MUDDY, f"not {MUDDY}")]
    async with village(rule, characters={"extra": {"count": 20}}) as world:
        await world.batch(ops * 2, atomic=atomic)
        with pytest.raises(TooLargeError, match="30,000 bytes"):
            await world.batch(ops * 7, atomic=atomic)
