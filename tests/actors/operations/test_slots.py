"""Named saves, and a new game."""

import json

import pytest
from support import cli

import evenfall
from evenfall.runtime.server.wire import METHODS
from evenfall.runtime.world import engine_of

INN = {"vocabulary": "open", "characters": ["ada", "bo", "cy"]}
MYSTERY = INN | {
    "casting": {"thief": ["ada", "bo", "cy"]},
    "facts": [{"claim": "$thief took ring", "known_by": ["$thief"]}],
    "script": [{"at": 1, "emit": {"type": "blush", "source_entity": "$thief"}}],
}


@pytest.fixture
async def inn():
    async with evenfall.open_world(INN) as world:
        yield world


async def test_a_save_replaces_its_namesake_and_outlives_rewinds(inn):
    await inn.save("quick")
    await inn.save("start")
    await inn.advance(2)
    mark = (await inn.save("quick")).bookmark
    await inn.load("start")
    assert [(it.name, it.tick) for it in await inn.saves()] == [("start", 0), ("quick", 2)]
    assert (await inn.saves()).items[1].bookmark == mark
    assert (await inn.load("quick")).tick == 2


async def test_saving_is_no_part_of_the_story(inn):
    before = await inn.status()
    await inn.save("one", attempt_id="a")
    await inn.delete_save("one")
    assert await inn.status() == before


@pytest.mark.parametrize("operation", ["load", "delete_save"])
async def test_an_unknown_save_is_named_with_the_one_that_was_meant(inn, operation):
    await inn.save("autumn")
    with pytest.raises(evenfall.NotFoundError, match=r"no save 'autum'.*'autumn'"):
        await getattr(inn, operation)("autum")
    with pytest.raises(evenfall.InvalidError):
        await inn.save(" ")
    assert len(await inn.saves()) == 1


async def test_a_retry_is_recognised_even_after_a_rewind(inn):
    await inn.advance()
    first = await inn.save("quick", attempt_id="s")
    await inn.rewind(0)
    assert await inn.save("quick", attempt_id="s") == first
    assert (await inn.saves()).items[0].tick == 1
    fresh = await inn.new_game(attempt_id="n")
    await inn.advance()
    assert await inn.new_game(attempt_id="n") == fresh
    assert (await inn.status()).tick == 1


@pytest.mark.parametrize("name", ["save", "load", "delete_save", "new_game", "compact"])
async def test_none_is_part_of_a_story(inn, name):
    with pytest.raises(evenfall.InvalidError, match=name):
        await inn.batch([{"op": name, "params": {}}])
    with pytest.raises(evenfall.InvalidError, match=name):
        evenfall.load_scenario(INN | {"script": [{"at": 1, name: {}}]})


@pytest.mark.parametrize("process", [False, True])
def test_a_new_game_is_that_of_a_new_file_and_a_load_goes_back_to_its_own_draw(tmp_path, process):
    def alone(seed):
        with evenfall.run(MYSTERY, seed=seed, ticks=2) as result:
            return result.status()

    first = alone(0)
    other = next(it for it in map(alone, range(1, 20)) if it.casting != first.casting)
    with evenfall.start(MYSTERY, tmp_path / "w.db", process=process) as world:
        world.save("first")
        world.new_game(other.seed)
        world.save("other")
        assert world.advance(2).result().digest == other.digest
        world.load("first")
        world.compact()
        assert world.advance(2).result().digest == first.digest == world.status().digest
    with evenfall.start(MYSTERY, tmp_path / "w.db") as world:
        world.load("other")
        assert world.advance(2).result().digest == other.digest
        assert world.new_game().result().seed == 0


def test_a_new_game_that_fails_leaves_the_old_one_as_it_was():
    hooks, is_broken = evenfall.Hooks(), []
    hooks.on_phase(lambda change, world: 1 / (not is_broken) and None)
    story = MYSTERY | {"script": [*MYSTERY["script"], {"at": 0, "set_phase": {"phase": "dusk"}}]}
    with evenfall.start(story, hooks=hooks) as world, evenfall.start(story, hooks=hooks) as twin:
        is_broken.append(True)
        for seed in range(1, 5):
            assert isinstance(world.new_game(seed).exception(), evenfall.HookFailedError)
            assert world.advance().result() == twin.advance().result()


def test_a_load_does_not_cancel_the_ticks_that_a_queued_save_names():
    with evenfall.start(INN) as world:
        world.save("quick").result()
        futures = [world.advance(200), world.save("quick"), world.load("quick")]
        assert [it.result() for it in futures][-1].tick == 200


def served(tmp_path, *options, **params):
    (story := tmp_path / "inn.yaml").write_text(json.dumps(INN))
    calls = [("advance", {"ticks": 2}), ("fork", params)]
    lines = (
        json.dumps({"jsonrpc": "2.0", "id": name, "method": name, "params": it}) + "\n"
        for name, it in calls
    )
    done = cli("serve", story, "--stdio", *options, input="".join(lines))
    return {it["id"]: it for it in map(json.loads, done.stdout.splitlines())}["fork"]


def test_the_wire_forks_into_the_folder_that_the_service_was_given(tmp_path):
    assert served(tmp_path, "--forks", tmp_path, db="slot 1.db", history=False)["result"] == {}
    with evenfall.read_world(tmp_path / "slot 1.db") as copy:
        assert copy.status().tick == 2
    again = served(tmp_path, "--forks", tmp_path, db="slot 1.db")
    assert again["error"]["data"]["kind"] == "conflict"
    assert "--forks" in served(tmp_path, db="slot.db")["error"]["message"]


@pytest.mark.parametrize(
    "name",
    ["../x.db", "a/x.db", "a\\x.db", "C:x.db", "..", "", "nul.db", "w.db-wal", "x\n", "x" * 300],
)
async def test_the_wire_takes_only_a_plain_name_for_a_fork(inn, tmp_path, name):
    engine, errors = engine_of(inn), []
    engine.forks = tmp_path
    METHODS["fork"].call(engine, {"db": name}, lambda _, error: errors.append(error))
    assert [it.kind for it in errors] == ["invalid"]
