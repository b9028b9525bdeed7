"""What compaction gives back, and how the world answers for what has gone."""

import csv
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import cli
from trials import MILL, SAFETY, files_in
from twins import kept_reads

import evenfall
from evenfall.actors.values import limits

INN = {
    "vocabulary": "open",
    "characters": ["ada", "bo"],
    "default_trust": 0.8,
    "predicates": {"in": {"cardinality": "one"}},
}


@pytest.fixture
def db(tmp_path):
    return tmp_path / "inn.db"


@pytest.fixture
async def inn(db):
    async with evenfall.open_world(INN, db, synchronous="normal") as world:
        yield world


async def test_a_dropped_moment_says_so_and_still_serves_as_based_on(inn):
    old = (await inn.advance()).bookmark
    await inn.advance(3)
    await inn.compact()
    for at in (old, 0, 3):
        with pytest.raises(evenfall.NotFoundError, match="compacted"):
            await inn.status(at=at)
        with pytest.raises(evenfall.NotFoundError, match="compacted"):
            await inn.rewind(at)
    await inn.set_phase("late", based_on=old)
    await inn.new_game()
    with pytest.raises(evenfall.StaleError):
        await inn.set_phase("later", based_on=old)
    with pytest.raises(evenfall.NotFoundError, match="never had"):
        await inn.set_phase("later", based_on="m999-00000000-r1")


async def test_ticks_keeps_so_many_to_rewind_through(inn):
    await inn.advance(6)
    await inn.compact(ticks=2)
    assert [(await inn.status(at=it)).tick for it in (4, 5, 6)] == [4, 5, 6]
    with pytest.raises(evenfall.NotFoundError, match="compacted"):
        await inn.status(at=3)


async def test_a_save_in_the_middle_of_a_tick_does_not_pass_for_its_end(inn):
    await inn.save("morning")
    await inn.set_phase("evening")
    await inn.advance()
    await inn.compact()
    with pytest.raises(evenfall.NotFoundError, match="compacted"):
        await inn.status(at=0)


async def test_no_bookmark_is_handed_out_twice(db):
    async with evenfall.open_world(INN, db) as world:
        gone = (await world.advance(3)).bookmark
        await world.rewind(1)
        await world.compact()
    async with evenfall.open_world(INN, db) as world:
        assert (await world.status()).tick == 1
        await world.advance(2)
        with pytest.raises(evenfall.NotFoundError, match="compacted"):
            await world.status(at=gone)


async def test_the_newest_attempts_and_those_of_kept_ticks_stay_good(inn, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_ATTEMPTS", 2)

    def knock(number):
        return inn.emit("knock", attempt_id=f"knock {number}")

    firsts = []
    for number in range(6):
        await inn.advance((number in (0, 2) and 1) or 0)
        firsts.append(await knock(number))
    await inn.compact(ticks=1)
    assert [await knock(it) for it in (2, 3, 4, 5)] == firsts[2:]
    await inn.advance()
    await inn.compact()
    assert [await knock(it) for it in (4, 5)] == firsts[4:]
    assert await knock(0) != firsts[0]


async def test_an_attempt_of_another_branch_stays_on_that_branch(inn):
    await inn.advance()
    await inn.emit("knock", attempt_id="k")
    await inn.advance()
    await inn.save("knocked")
    await inn.rewind(0)
    await inn.advance(2)
    await inn.compact()
    await inn.emit("shout", attempt_id="k")
    await inn.load("knocked")
    with pytest.raises(evenfall.ConflictError):
        await inn.emit("shout", attempt_id="k")


async def test_events_that_nothing_refers_to_go_with_their_words(inn, db):
    remembered = await inn.capture("ada", "dialogue", "Remember the quince.")
    await inn.memory_commit("ada", "episodic", "A fruit.", provenance=[remembered.id])
    await inn.capture("ada", "dialogue", "Forget the medlar.")
    line = {"character": "ada", "type": "dialogue"}
    await inn.batch([{"op": "capture", "params": line | {"content": str(n)}} for n in range(300)])
    await inn.compact()
    contents = [it.content for it in await inn.events()]
    assert contents == ["Remember the quince.", *map(str, range(100, 300))]
    await inn.fork(db.with_name("copy.db"))
    assert b"medlar" not in db.with_name("copy.db").read_bytes()


async def test_what_was_once_held_is_not_said_never_to_have_been(inn):
    await inn.witness(["key in well", "cat is ill"], witnesses=["ada"])
    old = (await inn.holdings("ada")).items[0].record_id
    await inn.witness(["key in sack"], witnesses=["ada"])
    await inn.forget("ada", "cat is ill")
    candidates = [{"id": "a", "record_id": old}, {"id": "b", "claim": "key in well"}]
    before = await inn.context_admit(holder="ada", candidates=candidates)
    for _ in range(2):
        await inn.compact()
        assert await inn.context_admit(holder="ada", candidates=candidates) == before
        assert "no longer holds" in (await inn.why("ada", "cat is ill")).text
        assert "dates from tick 0" in (await inn.why("ada", "key in sack")).text


async def test_ids_that_an_author_chose_stay_taken(inn):
    await inn.commit(event={"id": "supper", "title": "Supper"})
    await inn.memory_commit("ada", "episodic", "Soup.", id="note")
    await inn.memory_forget("note")
    session = await inn.session_start("ada")
    await inn.session_end(session.id)
    for _ in range(2):
        await inn.compact()
    assert not await inn.events()
    with pytest.raises(evenfall.ConflictError):
        await inn.commit(event={"id": "supper", "title": "Supper"})
    with pytest.raises(evenfall.ConflictError):
        await inn.memory_commit("ada", "episodic", "Bread.", id="note")
    await inn.session_end(session.id)


async def test_a_callers_vector_stays_with_its_memory(inn):
    for words, vector in (("North.", [1, 0]), ("East.", [0, 1])):
        await inn.memory_commit("ada", "episodic", words, vector=vector)
    await inn.advance()
    before = await inn.recall("ada", vector=[0.1, 1], ranker="hybrid")
    await inn.compact()
    assert await inn.recall("ada", vector=[0.1, 1], ranker="hybrid") == before
    assert before.items[0].content == "East."


async def test_a_bad_bookmark_in_keep_changes_nothing(inn):
    await inn.advance(2)
    with pytest.raises(evenfall.NotFoundError, match="never had"):
        await inn.compact(["m1-00000000-r0"])
    with pytest.raises(evenfall.InvalidError):
        await inn.compact(ticks=-1)
    assert (await inn.status(at=1)).tick == 1


async def test_it_tells_of_its_progress_and_of_the_size_of_the_file(inn, db):
    for number in range(20):
        await inn.capture("ada", "dialogue", f"{number} " * 20_000)
    await inn.rewind((await inn.save("start")).bookmark)
    await inn.new_game()
    await inn.delete_save("start")
    with inn.subscribe(["progress"]) as notices:
        result = await inn.compact(attempt_id="once")
        shares = [it.done for it in notices.poll() if it.operation == "compact"]
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1
    assert result.bytes_before > 5 * result.bytes_after == 5 * db.stat().st_size
    assert await inn.compact(attempt_id="once") == result


def test_a_game_that_compacts_each_day_has_a_file_that_stops_growing(db):
    story = INN | {
        "spaces": ["inn", "lane"],
        "characters": {"guest": {"count": 3, "space": "inn"}},
        "forgetting": {"curve": "exponential", "half_life": 2, "forget_below": 0.2},
        "memory_forgetting": {"curve": "exponential", "half_life": 1, "forget_below": 0.2},
        "behaviours": [{"gossip": {"chance": 1}}],
        "arcs": [{"id": "never", "steps": [{"event": "bell"}, {"event": "doom"}]}],
    }

    def bytes_of_rows():
        with closing(sqlite3.connect(db)) as file:
            tables = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            rows = [it for (name,) in tables for it in file.execute(f"SELECT * FROM {name}")]
        return sum(len(it) if isinstance(it, bytes | str) else 1 for row in rows for it in row)

    sizes = []
    with evenfall.start(story, db, synchronous="normal") as world:
        for day in range(45):
            world.witness([f"key in box-{day % 3}"], witnesses=["guest-1"])
            world.batch([{"op": "emit", "params": {"type": "bell", "space": "inn"}}] * 25)
            line = world.capture("guest-2", "dialogue", f"It is day {day}.").result()
            world.memory_commit("guest-2", "episodic", f"Day {day}", provenance=[line.id])
            world.advance()
            world.save("auto")
            world.load("auto")
            world.compact(ticks=1).result()
            sizes.append(bytes_of_rows())
    assert max(sizes[35:]) <= 1.02 * max(sizes[15:25])


def test_a_fork_without_history_has_one_moment_and_plays_on_alike(db):
    evenfall.run(MILL, db, ticks=5).close()
    copy = db.with_name("copy.db")
    assert cli("fork", db, copy, "--at", 4, "--no-history").returncode == 0
    with evenfall.start(MILL, db) as whole, evenfall.start(MILL, copy) as one:
        assert kept_reads(one) == kept_reads(whole, 4)
        with pytest.raises(evenfall.NotFoundError, match="compacted"):
            one.status(at=3)
        whole.rewind(4)
        assert one.advance(3).result().digest == whole.advance(3).result().digest


def test_the_command_compacts_a_file_that_the_other_commands_still_read(db):
    shutil.copy(SAFETY / "saved/format-1/whole.db", db)
    with evenfall.read_world(db) as saved:
        kept, before = saved.status(at=2).bookmark, kept_reads(saved)
    whole = shutil.copy(db, db.with_name("whole.db"))
    done = cli("compact", db, "--keep", kept, "--ticks", 1)
    assert f"now has {db.stat().st_size:,}" in done.stdout
    with evenfall.read_world(db) as saved:
        assert kept_reads(saved) == before
        assert saved.status(at=kept).tick == 2
    for command in (
        ["report", db, "--out", db.with_name("page.html")],
        ["export", db, "--out", db.with_name("tables")],
        ["diff", db, whole],
    ):
        assert cli(*command).returncode == 0
    with db.with_name("tables").joinpath("holdings.csv").open(encoding="utf-8-sig") as table:
        assert {it["tick"] for it in csv.DictReader(table)} == {"5", "6"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inn.db", "--keep", "soon"], "never had the bookmark"),
        (["inn.db", "--ticks", "-1"], "ticks"),
        (["missing.db"], "there is no file"),
    ],
)
def test_the_command_refuses_bad_input_and_touches_nothing(db, arguments, message):
    shutil.copy(SAFETY / "saved/format-1/whole.db", db)
    before, done = files_in(db.parent), cli("compact", *arguments, cwd=db.parent)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert files_in(db.parent) == before


def test_a_compacted_run_can_be_resumed(db):
    evenfall.run("manor", db, ticks=4).close()
    assert cli("compact", db).returncode == 0
    assert cli("run", "manor", "--db", db, "--resume").returncode in (0, 1)
    with evenfall.read_world(db) as resumed, evenfall.run("manor") as whole:
        assert resumed.status().digest == whole.status().digest
