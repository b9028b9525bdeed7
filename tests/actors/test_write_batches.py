import pytest
from millbrook import SACK, digest, each, mark, op

from evenfall import InvalidError, RefusedError

BELL = op("emit", type="bell")
REFUSED = op("tell", speaker="cleo", to="dov", claim=SACK)


async def test_later_items_see_earlier_ones(world):
    done = await world.batch(
        [
            op("ensure", characters={"eve": {"space": "loft"}}),
            op("witness", claims=[SACK], space="loft", event={"id": "e"}),
            op("relate", character="ada", toward="eve", trust=1),
            op("tell", speaker="eve", to="ada", claim=SACK),
            op("tell", speaker="ada", to="bram", claim=SACK),
            op(
                "memory_commit",
                character="eve",
                type="world",
                content="!",
                id="m",
                provenance=["e"],
            ),
            op("Memory-Evolve", memory="m", salience=1, expectedVersion=1),
        ]
    )
    assert all(each(done, "ok"))
    assert done.items[4].result.hearers[0].confidence == 0.5
    assert done.items[6].result.version == 2


async def test_each_result_is_as_of_its_own_item(world):
    nudge = op("relate", character="ada", toward="bram", by={"trust": 0.1})
    ada = op("update", character="ada")
    done = await world.batch([nudge, nudge, ada, op("feel", character="ada", v=1), ada])
    assert [it.result.trust for it in done.items[:2]] == [0.6, 0.7]
    assert [it.result.emotion.v for it in done.items[2::2]] == [0, 1]


async def test_an_atomic_batch_fails_whole_and_names_the_item(world):
    before = await digest(world)
    with pytest.raises(RefusedError, match=r"ops\[1\]"):
        await world.batch([BELL, REFUSED, BELL])
    assert await digest(world) == before


async def test_otherwise_each_item_stands_or_falls_alone(world):
    half = op("commit", facts=[SACK], holdings=[{"holder": "eve", "claim": SACK}])
    ops = [BELL, REFUSED, op("emit"), {"op": "dance"}, "emit", half, BELL]
    done = await world.batch(ops, atomic=False)
    assert [it.ok or it.error.kind for it in done.items] == [
        *(True, "refused", "invalid", "invalid", "invalid", "not_found", True)
    ]
    assert each(await world.events(), "type") == ["bell", "bell"]
    assert (await world.facts()).items == []


@pytest.mark.parametrize(
    "item",
    [op("advance"), op("rewind", to=0), op("bookmark"), op("batch", ops=[]), op("status")],
    ids=lambda item: item["op"],
)
async def test_a_batch_holds_neither_reads_nor_the_clocks_own_writes(world, item):
    with pytest.raises(InvalidError, match=item["op"]):
        await world.batch([item])


async def test_an_empty_batch_is_nothing(world):
    assert (await world.batch([])).items == []


async def test_items_have_their_own_attempts_and_bookmarks(world):
    old = await mark(world)
    await world.rewind(old)
    quest = op("capture", character="ada", type="quest", content="Done", idempotency_key="k")
    first = await world.batch([quest, quest, op("emit", type="x", based_on=old)], atomic=False)
    assert first.items[0] == first.items[1] == (await world.batch([quest])).items[0]
    assert first.items[2].error.kind == "stale"
    assert len((await world.events()).items) == 1


async def test_a_failed_batch_frees_the_ids_of_its_items(world):
    with pytest.raises(RefusedError):
        await world.batch([op("emit", type="bell", attempt_id="a"), REFUSED])
    assert (await world.emit("horn", attempt_id="a")).type == "horn"
