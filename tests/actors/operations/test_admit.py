import pytest
from millbrook import SACK, TURNS, WELL, each, fields, give, village

from evenfall import InvalidError


async def reason(world, candidate, **options):
    found = await world.context_admit([{"id": "c", **candidate}], **{"holder": "ada"} | options)
    return found.rejected[0].reason if found.rejected else None


@pytest.fixture
async def past():
    async with village() as world:
        await give(world, "ada", SACK, id="ring")
        await world.adjust("ada", SACK, confidence=0.5)
        await give(world, "ada", TURNS, id="buried", accessibility="suppressed")
        await give(world, "ada", "chest code 1", id="lost")
        await world.forget("ada", "chest code 1")
        await give(world, "bram", WELL, id="his")
        await world.commit({"id": "ours", "participants": ["ada"]})
        await world.commit({"id": "theirs", "participants": ["bram"]})
        for name in ("kept", "gone"):
            await world.memory_commit("ada", "episodic", "Rain", id=name)
        await world.memory_forget("gone")
        await world.memory_commit("ada", "episodic", "Creaking", id="gated", claims=[TURNS])
        await world.memory_commit("bram", "episodic", "Rain", id="brams")
        await world.advance()
        await world.adjust("ada", SACK, confidence=0.4)
        await give(world, "ada", "ada likes dov", id="later")
        await world.memory_commit("ada", "episodic", "Sun", id="sunny")
        await world.commit({"id": "tomorrow", "participants": ["ada"]})
        yield world


REASONS = {
    None: [
        {"record_id": "ring-1"},
        {"claim": SACK},
        {"claim": f"not {WELL}"},
        {"memory_id": "kept"},
        {"event_id": "ours"},
    ],
    "invalid-candidate": [{}, {"claim": SACK, "memory_id": "kept"}, {"claim": SACK, "cost": -1}],
    "not-found": [
        {"record_id": "ring-9"},
        {"record_id": "ring"},
        {"memory_id": "x"},
        {"event_id": "x"},
        {"claim": "moon in sack"},
    ],
    "future": [
        {"record_id": "ring-2"},
        {"record_id": "later-0"},
        {"claim": "ada likes dov"},
        {"memory_id": "sunny"},
        {"event_id": "tomorrow"},
    ],
    "inactive": [
        {"record_id": "ring-0"},
        {"record_id": "lost-0"},
        {"claim": "chest code 1"},
        {"memory_id": "gone"},
    ],
    "not-held": [
        {"record_id": "his-0", "holder": "bram"},
        {"claim": WELL, "holder": "bram"},
        {"claim": WELL},
        {"memory_id": "brams"},
        {"event_id": "theirs"},
    ],
    "withheld": [
        {"record_id": "buried-0", "classification": "spoiler"},
        {"claim": TURNS},
        {"memory_id": "gated"},
    ],
    "excluded-classification": [{"claim": SACK, "classification": "spoiler", "cost": 9}],
    "over-budget": [{"claim": SACK, "cost": 9}],
}


@pytest.mark.parametrize("wanted", REASONS)
async def test_a_candidate_is_rejected_for_the_first_reason_that_fits(past, wanted):
    options = {"at": 0, "budget": 5, "exclude_classifications": ["spoiler"]}
    found = [await reason(past, candidate, **options) for candidate in REASONS[wanted]]
    assert found == [wanted] * len(found)


async def test_the_budget_goes_by_priority_and_a_smaller_candidate_may_still_fit(past):
    found = await past.context_admit(
        [
            {"id": "low", "memory_id": "kept", "priority": -1},
            {"id": "none", "memory_id": "x"},
            {"id": "first", "event_id": "ours", "cost": 2, "priority": 1},
            {"id": "second", "claim": SACK, "cost": 2, "priority": 1},
            {"id": "top", "memory_id": "sunny", "cost": 0, "priority": 5},
        ],
        holder="ada",
        budget=3,
    )
    assert each(found.admitted, "id") == ["top", "first", "low"]
    assert each(found.rejected, "id", "reason") == [
        ("none", "not-found"),
        ("second", "over-budget"),
    ]
    assert fields(found.rejected[0], "cost", "priority") == (1, 0)
    assert found.used_budget == 3


async def test_a_record_is_a_duplicate_only_of_one_that_was_accepted(past):
    candidates = [
        {"id": "dear", "claim": SACK, "cost": 9},
        {"id": "cheap", "record_id": "ring-2"},
        {"id": "again", "claim": SACK},
    ]
    found = await past.context_admit(candidates, holder="ada", budget=5)
    assert each(found.rejected, "reason") == ["over-budget", "duplicate"]


async def test_tenths_fill_a_budget_exactly(past):
    costs = [{"id": "a", "claim": SACK, "cost": 0.1}, {"id": "b", "event_id": "ours", "cost": 0.2}]
    assert (await past.context_admit(costs, holder="ada", budget=0.3)).rejected == []


async def test_only_an_authorized_narrator_may_include_the_withheld(past):
    with pytest.raises(InvalidError):
        await reason(past, {"claim": TURNS}, include_withheld=True)
    assert await reason(past, {"claim": TURNS}, authorized_narrator=True) == "withheld"
    both = {"include_withheld": True, "authorized_narrator": True}
    assert await reason(past, {"claim": TURNS}, **both) is None


async def test_without_a_holder_anyones_record_may_be_admitted(past):
    assert await reason(past, {"record_id": "his-0", "holder": "bram"}, holder=None) is None
    assert await reason(past, {"memory_id": "brams"}, holder=None) is None
