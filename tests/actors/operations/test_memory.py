import pytest
from millbrook import SACK, each, fields, plain

from evenfall import ConflictError, InvalidError, NotFoundError, RefusedError

CAPTURES = "dialogue choice quest relationship inventory achievement world custom"


async def test_a_capture_has_these_defaults_and_only_its_character_sees_it(world):
    await world.advance()
    event = await world.capture("Ada Finch", "dialogue", "  Good day.\n")
    assert fields(event, "character", "content", "tick") == ("ada", "  Good day.\n", 1)
    assert fields(event, "importance", "source", "session") == (0.5, "sdk", None)
    assert event.timestamp == "2025-01-02T00:00:00Z"
    assert (await world.events("ada")).items == [event]
    assert (await world.events("bram")).items == []


async def test_there_are_eight_types_of_capture(world):
    for kind in CAPTURES.split():
        assert (await world.capture("ada", kind.upper(), "Something")).type == kind
    with pytest.raises(InvalidError):
        await world.capture("ada", "dream", "Something")


async def test_a_session_must_be_the_characters_own_and_active(world):
    session = await world.session_start("ada")
    assert fields(session, "character", "active") == ("ada", True)
    event = await world.capture("ada", "choice", "Left", session=session.id)
    await world.capture("ada", "choice", "Right")
    with pytest.raises(RefusedError):
        await world.capture("bram", "choice", "Left", session=session.id)
    assert plain(await world.session_end(session.id)) == plain(session) | {"active": False}
    for name in (session.id, "never"):
        with pytest.raises(RefusedError):
            await world.capture("ada", "choice", "Left", session=name)
    assert (await world.events(session=session.id)).items == [event]
    with pytest.raises(NotFoundError):
        await world.session_end("never")


async def test_one_log_holds_every_kind_of_event_and_who_saw_it(world):
    await world.witness([SACK], space="mill")
    await world.tell("ada", "dov", SACK)
    await world.move("cleo", "loft")
    await world.set_phase("dusk")
    await world.capture("bram", "quest", "Done", timestamp=0)
    await world.emit("bell", space="lane")
    assert each(await world.events(), "type", "seen_by") == [
        ("scene", ["ada", "bram"]),
        ("tell", ["ada", "dov"]),
        ("move", ["cleo", "dov"]),
        ("phase", []),
        ("quest", ["bram"]),
        ("bell", ["dov"]),
    ]
    assert each(await world.events("dov"), "type") == ["tell", "move", "bell"]
    assert each(await world.events("dov", space="lane", type="bell"), "type") == ["bell"]
    assert each(await world.events(space="mill"), "type") == ["scene"]


@pytest.mark.parametrize("kind", ["tell", "move", "phase"])
async def test_three_types_of_event_are_reserved(world, kind):
    with pytest.raises(InvalidError, match="reserved"):
        await world.emit(kind)
    with pytest.raises(InvalidError, match="reserved"):
        await world.commit({"type": kind})


async def test_a_memory_has_these_defaults(world):
    await world.advance()
    assert plain(await world.memory_commit("ada", "Episodic", "Rain", id="m")) == {
        "id": "m",
        "character": "ada",
        "type": "episodic",
        "content": "Rain",
        "salience": 0.5,
        "tags": [],
        "provenance": [],
        "claims": [],
        "pinned": False,
        "version": 1,
        "created_at": "2025-01-02T00:00:00Z",
        "forgotten": False,
        "forget_reason": None,
    }


async def test_a_memorys_id_is_unique_in_the_world_even_once_forgotten(world):
    await world.memory_commit("ada", "world", "Rain", id="m")
    await world.memory_forget("m")
    with pytest.raises(ConflictError):
        await world.memory_commit("bram", "world", "Sun", id="m")


async def test_generated_ids_sort_in_order_of_creation(world):
    ids = [
        (await world.memory_commit(("ada", "bram")[n % 2], "world", "Rain")).id for n in range(12)
    ]
    assert ids == sorted(set(ids))
    assert each(await world.memory_list("ada"), "id") == ids[::2]


async def test_provenance_is_what_the_character_captured_or_saw(world):
    mine = [(await world.capture("ada", "quest", "Done")).id, (await world.emit("bell")).id]
    memory = await world.memory_commit("ada", "episodic", "A good day", provenance=mine)
    assert memory.provenance == mine
    for other in ((await world.emit("bell", space="lane")).id, "never"):
        with pytest.raises(InvalidError, match="provenance"):
            await world.memory_commit("ada", "episodic", "No", provenance=[other])
        with pytest.raises(InvalidError, match="provenance"):
            await world.memory_evolve(memory.id, provenance=[other])


async def test_evolving_changes_what_is_given_and_adds_a_version(world):
    first = await world.memory_commit("ada", "episodic", "Rain", tags=["wet"], salience=0.9)
    await world.advance()
    second = await world.memory_evolve(first.id, content="A storm", expected_version=1)
    assert plain(second) == plain(first) | {"content": "A storm", "version": 2}
    third = await world.memory_evolve(first.id, tags=[], salience=0)
    assert fields(third, "tags", "salience", "version") == ([], 0, 3)


async def test_evolving_refuses_a_wrong_version_an_empty_patch_and_the_forgotten(world):
    await world.memory_commit("ada", "episodic", "Rain", id="m")
    with pytest.raises(ConflictError):
        await world.memory_evolve("m", content="Sun", expected_version=2)
    with pytest.raises(InvalidError):
        await world.memory_evolve("m", expected_version=1)
    with pytest.raises(NotFoundError):
        await world.memory_evolve("other", content="Sun")
    await world.memory_forget("m")
    with pytest.raises(RefusedError):
        await world.memory_evolve("m", content="Sun")


async def test_a_forgotten_memory_is_left_only_in_the_audit(world):
    await world.memory_commit("ada", "episodic", "Rain", id="m")
    await world.advance()
    await world.memory_evolve("m", content="A storm")
    await world.memory_forget("m", reason="too sad")
    assert (await world.memory_list("ada")).items == (await world.recall("ada")).items == []
    assert each(await world.memory_audit("m"), "version", "content", "forget_reason") == [
        (1, "Rain", None),
        (2, "A storm", None),
        (3, "A storm", "too sad"),
    ]
    assert each(await world.memory_audit("m", at=0), "forgotten") == [False]
