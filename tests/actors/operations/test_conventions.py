import asyncio
import inspect
from datetime import UTC, datetime

import attrs
import pytest
from millbrook import SACK, TURNS, WELL, claims, digest, each, fields, give, held, mark, village

import evenfall
from evenfall import ConflictError, InvalidError, NotFoundError, RefusedError, TooLargeError


async def test_case_and_separators_in_keys_do_not_matter():
    async with village(**{"defaultTrust": 0.25, "Seconds-Per-Tick": 60}) as world:
        await world.commit(facts=[{"Claim": SACK, "knownBy": ["ada"]}])
        assert (await world.tell("ada", "bram", SACK)).hearers[0].confidence == 0.25
        assert (await world.advance()).time == "2025-01-01T00:01:00Z"


async def test_enumerated_values_come_back_in_one_spelling(world):
    await give(world, "ada", SACK, attitude="SUSPECTS", acquired={"how": "Evidence"})
    (it,) = (await world.holdings("ada")).items
    assert (it.attitude, it.acquired.how) == ("suspects", "evidence")


async def test_the_keys_of_a_users_own_data_are_kept_as_typed(world):
    data = {"oneShot": 1, "one_shot": [True, None, {"A-b": "0451"}], "x": 2.5}
    assert (await world.emit("bell", payload=data)).payload == data
    assert (await world.capture("ada", "quest", "Found it", metadata=data)).metadata == data
    assert (await world.update("ada", profile=data)).profile == data
    await world.commit(event={"provenance": data})
    assert (await world.events(type="scene")).items[0].provenance == data


async def test_one_key_in_two_spellings_is_refused(world):
    with pytest.raises(InvalidError):
        await world.commit(facts=[{"claim": SACK, "known_by": ["ada"], "knownBy": ["bram"]}])


async def test_an_unknown_key_is_refused_with_the_likely_repair(world):
    with pytest.raises(InvalidError, match=r"confidense.*confidence"):
        await give(world, "ada", SACK, confidense=0.5)


@pytest.mark.parametrize(
    "wrong",
    [
        {"confidence": "0.5"},
        {"confidence": True},
        {"confidence": 1.01},
        {"confidence": -0.01},
        {"confidence": float("nan")},
        {"salience": float("inf")},
        {"pinned": "false"},
        {"pinned": 1},
        {"attitude": "guesses"},
        {"text": 7},
        {"text": "\ud800"},
        {"id": "two words"},
        {"acquired": "told"},
    ],
    ids=ascii,
)
async def test_a_wrong_type_or_range_is_refused_and_named(world, wrong):
    with pytest.raises(InvalidError, match=next(iter(wrong))):
        await give(world, "ada", SACK, **wrong)


async def test_a_word_is_not_taken_for_a_list_of_letters(world):
    with pytest.raises(InvalidError, match="tags"):
        await world.memory_commit("ada", "episodic", "Rain", tags="wet")


async def test_a_float_with_no_fraction_is_a_whole_number(world):
    assert (await world.advance(2.0)).tick == 2
    assert (await world.status(at=1.0)).tick == 1
    for wrong in (1.5, True, "1", -1):
        with pytest.raises(InvalidError):
            await world.advance(wrong)


async def test_a_name_will_do_for_an_id_and_results_give_ids(world):
    await give(world, "Ada Finch", SACK)
    assert each(await world.holdings("Ada Finch"), "holder") == ["ada"]
    assert (await world.move("Cleo", "The Mill")).space == "mill"


async def test_a_name_defaults_to_the_id_and_is_unique(world):
    assert (await world.character("dov")).name == "dov"
    for taken in ("Ada Finch", "ada", "The Mill"):
        with pytest.raises(ConflictError):
            await world.update("dov", name=taken)


async def test_ids_are_in_any_script_and_compared_in_nfc(world):
    await world.ensure(characters=["zoe\u0308", "小雨"])
    await give(world, "zo\u00eb", "小雨 likes zoe\u0308")
    assert await claims(world, "zoe\u0308") == ["小雨 likes zo\u00eb"]


async def test_ids_that_differ_in_case_are_different(world):
    assert (await world.ensure(things=["Ring", "r_ing"])).created == ["Ring", "r_ing"]


@pytest.mark.parametrize("name", ["not", "two words", "", "tab\tbed"])
async def test_an_id_is_one_word_and_never_not(world, name):
    with pytest.raises(InvalidError):
        await world.ensure(things=[name])


async def test_a_fact_and_an_entity_never_share_an_id(world):
    await world.commit(facts=[{"id": "stash", "claim": SACK}])
    with pytest.raises(ConflictError):
        await world.ensure(things=["stash"])
    with pytest.raises(ConflictError):
        await world.commit(facts=[{"id": "ada", "claim": TURNS}])


async def test_a_misspelt_name_is_not_found_with_the_likely_repair(world):
    with pytest.raises(NotFoundError, match=r"'brm'.*'bram'"):
        await world.holds("brm", SACK)


async def test_story_time_is_the_start_plus_the_ticks():
    async with village(start="1888-03-01T06:00:00+02:00", seconds_per_tick=1800) as world:
        assert (await world.advance(3)).time == "1888-03-01T05:30:00Z"
        assert (await world.emit("bell")).timestamp == "1888-03-01T05:30:00Z"


@pytest.mark.parametrize(
    "time",
    [
        "2025-03-04T05:00:00",
        "2025-03-04T05:00:00Z",
        "2025-03-04T14:00:00+09:00",
        1741064400000,
        1741064400000.0,
        datetime(2025, 3, 4, 5, tzinfo=UTC),
    ],
)
async def test_a_time_is_iso_or_epoch_milliseconds(world, time):
    event = await world.capture("ada", "world", "Dawn", timestamp=time)
    assert fields(event, "timestamp", "timestamp_ms") == ("2025-03-04T05:00:00Z", 1741064400000)


@pytest.mark.parametrize("time", ["dawn", 10**18, True, "0001-01-01T00:00:00+14:00"])
async def test_anything_else_is_not_a_time(world, time):
    with pytest.raises(InvalidError, match="timestamp"):
        await world.capture("ada", "world", "Dawn", timestamp=time)


async def test_a_tick_is_read_at_its_last_moment_and_a_bookmark_at_its_own(world):
    await give(world, "ada", SACK)
    between = await mark(world)
    await give(world, "ada", WELL)
    await world.advance()
    await give(world, "ada", TURNS)
    assert await claims(world, "ada", at=between) == [SACK]
    assert await claims(world, "ada", at=0) == [WELL]
    assert await claims(world, "ada", at=1) == [WELL, TURNS]


@pytest.mark.parametrize("at", [1, -1, 0.5, True])
async def test_a_tick_that_has_not_come_is_invalid(world, at):
    with pytest.raises(InvalidError):
        await world.status(at=at)


async def crowded(world):
    await world.memory_commit("ada", "episodic", "Note", id="first")
    await world.ensure(characters={"guest": {"count": 5}})
    for n in range(1, 6):
        claim = f"ada likes guest-{n}"
        await world.commit(facts=[{"claim": claim, "visibility": "secret", "known_by": ["ada"]}])
        await world.tell("ada", f"guest-{n}", claim)
        await give(world, "bram", f"not {claim}")
        await world.memory_commit("ada", "episodic", f"Note {n}")
        await world.memory_evolve("first", salience=n / 10)


@pytest.mark.parametrize(
    ("read", "args"),
    [
        ("holdings", ["ada"]),
        ("believes", ["ada", "ada", "likes"]),
        ("facts", []),
        ("contradictions", ["bram"]),
        ("breaches", []),
        ("events", []),
        ("events", ["ada"]),
        ("memory_list", ["ada"]),
        ("memory_audit", ["first"]),
        ("recall", ["ada"]),
        ("hydrate", ["ada"]),
        ("relationships", ["ada"]),
    ],
)
async def test_pages_add_up_to_the_list_as_it_stood_at_the_first(world, read, args):
    await crowded(world)
    ask = getattr(world, read)
    whole, page = await ask(*args), await ask(*args, limit=2)
    assert len(whole.items) >= 5
    assert whole.next_cursor is None
    await world.rewind(0)
    await world.forget("ada", "ada likes guest-1")
    await world.retract("ada likes guest-2")
    await world.memory_forget("first")
    await world.tell("ada", "cleo", "ada likes guest-3")
    items = page.items
    while page.next_cursor:
        page = await ask(*args, limit=2, cursor=page.next_cursor)
        items += page.items
    assert items == whole.items


async def test_a_page_that_ends_the_list_has_no_cursor(world):
    await world.emit("bell")
    await give(world, "ada", SACK)
    assert (await world.events(limit=1)).next_cursor is None
    assert (await world.holdings("ada", limit=1)).next_cursor is None


async def test_a_made_up_cursor_is_invalid(world):
    with pytest.raises(InvalidError, match="cursor"):
        await world.events(cursor="page two")


async def test_a_write_that_fails_part_way_leaves_nothing(world):
    before = await digest(world)
    with pytest.raises(NotFoundError):
        await world.commit({"id": "e"}, [SACK], [held("ada", SACK), held("nobody", SACK)])
    assert await digest(world) == before
    assert (await world.facts()).items == (await world.events()).items == []


async def test_a_write_is_in_the_file_once_it_is_answered(db):
    async with village(db) as world:
        await give(world, "ada", SACK)
        with evenfall.read_world(db) as saved:
            assert saved.holds("ada", SACK)


def test_each_kind_of_error_has_a_class():
    kinds = {cls.kind for cls in evenfall.EvenfallError.__subclasses__()}
    assert kinds == {
        *("invalid", "not_found", "conflict", "stale"),
        *("refused", "too_large", "hook_failed", "storage"),
    }


async def test_a_request_may_hold_ten_thousand_items_or_eight_megabytes(world):
    await world.ensure(predicates={"counted": {"object": "value"}})
    await world.commit(holdings=[held("ada", f"sack counted {n}") for n in range(10_000)])
    assert len(await claims(world, "ada")) == 10_000
    await world.capture("ada", "custom", "x" * 8 * 2**20)
    assert len((await world.events()).items[0].content) == 8 * 2**20


async def test_past_a_limit_a_request_is_too_large(world):
    with pytest.raises(TooLargeError):
        await world.capture("ada", "custom", "x" * 40 * 2**20)


async def test_results_are_frozen_and_share_nothing_with_the_world(world):
    profile = {"likes": ["tea"]}
    ada = await world.update("ada", profile=profile)
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        ada.name = "Eve"
    profile["likes"].append("gin")
    ada.profile["likes"].append("rum")
    assert (await world.character("ada")).profile == {"likes": ["tea"]}


@pytest.mark.parametrize(
    "line",
    [
        "update character",
        "rewind to",
        "batch ops",
        "witness claims",
        "tell speaker to claim",
        "adjust holder claim",
        "reveal fact characters",
        "believes holder subject predicate",
        "check_utterance holder claims",
        "compare a b",
        "capture character type content",
        "memory_commit character type content",
        "recall character query",
        "move character to",
        "relate character toward",
    ],
)
def test_operations_are_documented_methods_with_positional_parameters(line):
    name, *first = line.split()
    method = getattr(evenfall.World, name)
    assert list(inspect.signature(method).parameters)[1 : len(first) + 1] == first
    assert method.__doc__


async def test_a_refusal_leaves_the_world_usable(world):
    with pytest.raises(RefusedError):
        await world.tell("ada", "bram", SACK)
    assert (await world.advance()).tick == 1


async def test_a_closed_world_says_so():
    async with village() as world:
        pass
    for call in (world.status, world.advance):
        with pytest.raises(evenfall.EvenfallError, match="closed"):
            await call()


def test_under_asyncio_open_world_points_to_start():
    async def play():
        async with village():
            pass

    with pytest.raises(InvalidError, match=r"evenfall\.start"):
        asyncio.run(play())
