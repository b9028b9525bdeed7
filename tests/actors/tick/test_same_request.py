"""What counts as the same: data in another order, a retry, a fact that gains an id."""

import pytest

import evenfall

STORY = {
    "characters": ["ada"],
    "things": ["key", "box", "jar"],
    "predicates": {"in": {"cardinality": "one"}},
    "facts": [{"claim": "key in box", "known_by": ["ada"]}],
}
NAMED = STORY | {"facts": [{"id": "hiding-place", "claim": "key in box", "known_by": ["ada"]}]}


async def test_the_order_of_a_payloads_keys_is_no_part_of_history():
    digests = set()
    for payload in ({"a": 1, "b": 2}, {"b": 2, "a": 1}):
        async with evenfall.open_world(STORY) as world:
            await world.emit("bell", payload=payload)
            digests.add((await world.status()).digest)
    assert len(digests) == 1


async def test_a_retry_may_send_a_whole_number_as_a_float():
    async with evenfall.open_world(STORY) as world:
        first = await world.emit("bell", payload={"strokes": 3}, attempt_id="x")
        assert await world.emit("bell", payload={"strokes": 3.0}, attempt_id="x") == first


async def test_two_batches_that_are_malformed_alike_are_still_two_requests():
    async with evenfall.open_world(STORY) as world:
        await world.batch([{"op": "nod", "params": {"to": "a"}}], atomic=False, attempt_id="x")
        with pytest.raises(evenfall.ConflictError):
            await world.batch([{"op": "nod", "params": {"to": "b"}}], atomic=False, attempt_id="x")


@pytest.mark.parametrize("place", ["box", "jar"])
async def test_giving_an_old_fact_an_id_does_not_play_it_again(tmp_path, place):
    async with evenfall.open_world(STORY, tmp_path / "w.db") as world:
        await world.witness([f"key in {place}"], witnesses=["ada"], confidence=0.5)
        before = await world.holdings("ada")
    async with evenfall.open_world(NAMED, tmp_path / "w.db") as world:
        assert await world.holdings("ada") == before
        assert [fact.claim for fact in await world.facts()] == [f"key in {place}"]
        assert (await world.holds("ada", "hiding-place")).holds == (place == "box")


async def test_later_items_of_a_batch_see_the_ids_that_earlier_ones_took_and_freed():
    def give(claim):
        return {
            "op": "commit",
            "params": {"holdings": [{"holder": "ada", "claim": claim, "id": "h"}]},
        }

    forget = {"op": "forget", "params": {"holder": "ada", "claim": "jar in box"}}
    async with evenfall.open_world(STORY) as world:
        ops = [give("jar in box"), give("box in jar"), forget, give("box in jar")]
        outcomes = (await world.batch(ops, atomic=False)).items
        assert [it.ok for it in outcomes] == [True, False, True, True]
