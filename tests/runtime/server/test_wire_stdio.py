import json
import os
import signal
import sys
import threading
import tracemalloc
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
import trio
from support import PATIENCE_S
from wiring import CLAIM, STORY, TELL, ask, gated, line, note, served

import evenfall
from evenfall.actors.values import limits
from evenfall.runtime.server import jsonrpc, stdio

NOISY = """
import os, subprocess, sys
from evenfall import Hooks
print("at import")
os.write(1, b"at import, by descriptor\\n")
hooks = Hooks()

@hooks.turn
def act(me):
    if me.id == "ada":
        print("from a turn", file=sys.__stdout__, flush=True)
        child = "import sys; print('from a child', repr(sys.stdin.read()))"
        subprocess.run([sys.executable, "-c", child])
"""


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(stdio, "_LOOK_S", 0.02)


@asynccontextmanager
async def piped(hooks=None):
    (source, requests), (replies, sink) = os.pipe(), os.pipe()
    ends = SimpleNamespace(stop=trio.Event(), ended=trio.Event())
    ends.requests, ends.replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")

    def write(pieces):
        with ends.requests:
            ends.requests.writelines(pieces)

    async def serve():
        await stdio.serve_stdio(ends.world, source, sink, ends.stop)
        # On Windows, closing waits for a write that nobody reads.
        threading.Thread(target=os.close, args=[sink], daemon=True).start()
        ends.ended.set()

    ends.send_and_close = lambda *pieces: trio.to_thread.run_sync(write, pieces)
    try:
        with trio.fail_after(PATIENCE_S):
            async with (
                evenfall.open_world(STORY, hooks=hooks) as ends.world,
                trio.open_nursery() as nursery,
            ):
                nursery.start_soon(serve)
                yield ends
    finally:
        ends.requests.close()
        ends.replies.close()
        os.close(source)


async def replies_to(*pieces):
    async with piped() as ends:
        await ends.send_and_close(*pieces)
        return list(map(json.loads, await trio.to_thread.run_sync(ends.replies.readlines)))


async def test_lines_are_read_as_windows_programs_write_them():
    first = b"\xef\xbb\xbf" + line("status", id=1).replace(b"\n", b"\r\n")
    replies = await replies_to(first, b"\r\n", b"  \n", line("advance", id=2).rstrip())
    assert [(it["id"], it["result"]["tick"]) for it in replies] == [(1, 0), (2, 1)]


async def test_an_endless_line_is_refused_without_being_kept(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100_000)
    await replies_to(line("status"))
    tracemalloc.start()
    try:
        refusal, status = await replies_to(*[b"x" * 100_000] * 200, b"\n", line("status"))
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    assert refusal["error"]["data"]["kind"] == "too_large"
    assert status["result"]["tick"] == 0


async def test_the_end_of_input_waits_for_a_slow_write_however_long(monkeypatch):
    monkeypatch.setattr(stdio, "GRACE_S", 0)
    gate = gated()
    async with piped(gate.hooks) as ends:
        await ends.send_and_close(line("advance"))
        assert await trio.to_thread.run_sync(ends.replies.read, 3) == b"   "
        gate.release.set()
        assert json.loads(await trio.to_thread.run_sync(ends.replies.read))["result"]["tick"] == 1


async def test_a_game_that_dies_does_not_leave_an_endless_advance_behind(monkeypatch):
    monkeypatch.setattr(stdio, "GRACE_S", 0.05)
    async with piped() as ends:
        await ends.send_and_close(line("advance", {"ticks": 10**12}))
        ends.replies.close()
        await ends.ended.wait()
        assert (await ends.world.status()).tick < 10**12


async def test_writes_sent_by_a_game_that_has_gone_are_still_made(monkeypatch):
    monkeypatch.setattr(stdio, "GRACE_S", PATIENCE_S)
    async with piped() as ends:
        ends.replies.close()
        await ends.send_and_close(*[line("capture", note("x"))] * 200)
        await ends.ended.wait()
        assert len((await ends.world.events(type="custom")).items) == 200


async def test_a_client_that_stops_reading_does_not_block_the_end(monkeypatch):
    monkeypatch.setattr(stdio, "PATIENCE_S", 0.1)
    monkeypatch.setattr(jsonrpc, "WAITING_BYTES", 100_000)
    async with piped() as ends:
        await ends.send_and_close(*[line("snapshot")] * 5000, line("advance"))
        await ends.ended.wait()
        assert (await ends.world.status()).tick == 0


def test_nothing_that_hooks_do_reaches_the_games_pipes(tmp_path):
    with served(tmp_path, "--stdio", "--set", "name=Din", "--seed", "4", hooks=NOISY) as process:
        status = ask(process, "advance")["result"]
        assert process.communicate(timeout=PATIENCE_S)[0] == b""
    assert (status["name"], status["seed"], process.returncode) == ("Din", 4, 0)
    assert set((tmp_path / "log").read_text().splitlines()) == {
        "at import",
        "at import, by descriptor",
        "from a turn",
        "from a child ''",
    }


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these to a child")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_and_exits_with_0(tmp_path, number):
    with served(tmp_path, "--stdio", "--synchronous", "normal", "--rate", "50") as process:
        assert "result" in ask(process, "tell", TELL)
        ask(process, "subscribe", {"kinds": ["tick"]})
        assert json.loads(process.stdout.readline())["params"]["kind"] == "tick"
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == 0
    assert (tmp_path / "log").read_text() == ""
    assert not (tmp_path / "world.db-wal").exists()
    with evenfall.read_world(tmp_path / "world.db") as saved:
        assert saved.holds("bo", CLAIM)


def test_a_broken_pipe_ends_the_service_quietly(tmp_path):
    with served(tmp_path, "--stdio") as process:
        process.stdout.close()
        process.stdin.write(line("status"))
        process.stdin.flush()
        assert process.wait(PATIENCE_S) == 0
    assert (tmp_path / "log").read_text() == ""
