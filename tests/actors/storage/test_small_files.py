"""The file takes what happened, and little else."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import trio
from hypothesis import given, settings, strategies as st
from millbrook import SACK, each, give, held, hooked, village
from support import LONG, PATIENCE_S
from trials import SAFETY

import evenfall
from evenfall.actors import persistence
from evenfall.actors.storage.writer import Writer
from evenfall.actors.values.data_edits import edited, edits_between

HALVING = {"curve": "exponential", "half_life": 1}
LEAVES = st.sampled_from([None, 0, 1, 1.0, True, False, 0.0, -0.0, "", "a"]) | st.text(
    "a🌒", max_size=3
).map(lambda it: "é" * 40 + it + "é" * 30)
DATA = st.recursive(
    LEAVES,
    lambda it: st.lists(it, max_size=4) | st.dictionaries(st.sampled_from("ab0"), it),
    max_leaves=8,
)


def rows(db, query):
    with closing(sqlite3.connect(db)) as file:
        return file.execute(query).fetchall()


@settings(max_examples=5000 if LONG else 100)
@given(DATA, DATA, DATA)
def test_edits_lead_from_one_state_to_the_next_and_leave_the_first_alone(kept, one, other):
    before, after = ({"it": it, "list": [kept, it, kept]} for it in (one, other))
    data, spelt = before, json.dumps(before)
    for edit in json.loads(json.dumps(list(edits_between(before, after)))):
        data = edited(data, *edit)
    assert json.dumps(data, sort_keys=True) == json.dumps(after, sort_keys=True)
    assert json.dumps(before) == spelt


async def test_a_diary_in_a_hooks_state_costs_its_lines_and_is_read_back_whole(db):
    lengths, sizes = [], []

    def write(me):
        if me.id == "ada":
            lengths.append(len(diary := me.state.setdefault("diary", [])))
            diary.append(f"Day {me.tick}: " + "rain " * 40)

    for ticks in (0, 30, 270):
        async with village(db, hooked(turn=write)) as world:
            await world.advance(ticks or 1)
        sizes.append(rows(db, "SELECT sum(length(text)) FROM prose")[0][0])
    assert lengths == list(range(301))
    assert sizes[2] - sizes[0] < 300 * 200 * 5


async def test_a_character_who_only_fades_adds_no_rows(db):
    async with village(db, forgetting=HALVING, memory_forgetting=HALVING) as world:
        await give(world, "ada", SACK)
        await world.memory_commit("ada", "episodic", "Rain")
        await world.feel("ada", v=1)
        await world.advance(100)
        assert (await world.holds("ada", SACK)).confidence == 0.5**100
    query = "SELECT DISTINCT actor FROM changes JOIN moments ON number = moment WHERE tick > 0"
    assert rows(db, query) == [("the clock",)]


def at_tick(tick):
    return {"type": "time_elapsed", "seconds": tick * 86400}


async def test_ticks_that_share_a_commit_keep_their_moments_and_notices(db, monkeypatch):
    commits = []

    async def counted(writer, added, commit=Writer.commit):
        commits.append(len(added["moments"]))
        await commit(writer, added)

    triggers = [{"id": f"bell-{n}", "condition": at_tick(n)} for n in (3, 5)]
    async with village(db, triggers=triggers) as world:
        monkeypatch.setattr(Writer, "commit", counted)
        with world.subscribe(["tick", "trigger"]) as notices:
            await world.advance(10)
        assert commits == [10]
        told = notices.poll()
        assert [it.tick for it in told if it.kind == "tick"] == list(range(1, 11))
        assert [it.tick for it in told if it.kind == "trigger"] == [3, 5]
        for notice in told:
            assert (await world.status(at=notice.tick)).bookmark == notice.bookmark
    async with village(triggers=triggers) as stepped:
        assert [(await stepped.advance()).bookmark for _ in range(10)][-1] == told[-1].bookmark


async def test_quiet_ticks_survive_a_later_ticks_failure_which_forgets_nothing(db):
    doomed = {"forget": {"holder": "bram", "claim": SACK}, "required": True}
    keys = {
        "forgetting": HALVING | {"forget_below": 0.02},
        "holdings": [held("ada", SACK)],
        "triggers": [{"id": "doom", "condition": at_tick(6), "then": [doomed]}],
    }
    async with village(db, **keys) as world:
        with world.subscribe(["tick"]) as notices, pytest.raises(evenfall.NotFoundError):
            await world.advance(10)
        assert each(notices.poll(), "tick") == [1, 2, 3, 4, 5]
        with evenfall.read_world(db) as saved:
            assert saved.status().tick == 5 and saved.holds("ada", SACK).holds
        await give(world, "bram", SACK)
        await world.advance()
        assert not (await world.holds("ada", SACK)).holds


async def test_quiet_ticks_survive_a_rewind_that_cancels_their_advance(db):
    async def stale():
        with pytest.raises(evenfall.StaleError):
            await world.advance(100_000)

    async with village(db) as world:
        with world.subscribe(["tick"]) as notices:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(stale)
                first = await anext(aiter(notices))
                await world.rewind(0)
        told = [first, *notices.poll()]
    assert each(told, "tick") == list(range(1, len(told) + 1))
    with evenfall.read_world(db) as saved:
        assert saved.status().tick == 0
        assert saved.status(at=told[-1].bookmark).tick == len(told)


async def test_a_copy_of_an_idle_worlds_file_alone_is_up_to_date(db, tmp_path, monkeypatch):
    monkeypatch.setattr(persistence, "_CHECKPOINT_S", 0.01)
    done = trio.Event()

    async def noted(writer, checkpoint=Writer.checkpoint):
        await checkpoint(writer)
        done.set()

    monkeypatch.setattr(Writer, "checkpoint", noted)
    async with village(db) as world:
        with trio.fail_after(PATIENCE_S):
            await done.wait()
            for tick in (3, 6):
                await world.advance(3)
                done = trio.Event()
                await done.wait()
                copy = shutil.copy(db, tmp_path / f"copy-{tick}.db")
                with evenfall.read_world(copy) as saved:
                    assert saved.status().tick == tick


@pytest.mark.parametrize("has_file", [True, False])
async def test_a_world_works_where_sqlite_allows_999_variables(db, monkeypatch, has_file):
    def limited(*args, connect=sqlite3.connect, **keys):
        connection = connect(*args, **keys)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    folk = {"folk": {"count": 1100, "space": "mill"}}
    async with village(db if has_file else None, characters=folk) as world:
        await world.witness([SACK], space="mill")
        await world.advance()
        await world.rewind(0)
        assert (await world.who_holds(SACK)).count == 1102
        if has_file:
            await world.fork(db.with_name("fork.db"))
            with evenfall.read_world(db.with_name("fork.db")) as fork:
                assert fork.who_holds(SACK).count == 1102


async def test_opening_a_world_of_format_1_adds_no_moment(db):
    folder, query = SAFETY / "saved" / "format-1", "SELECT * FROM moments"
    shutil.copy(folder / "whole.db", db)
    before = rows(db, query)
    for _ in range(2):
        async with evenfall.open_world(folder / "mill.yaml", db) as world:
            await world.bookmark()
    assert rows(db, query) == before
