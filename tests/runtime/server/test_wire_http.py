import json
import signal
import socket
import sys
from contextlib import suppress

import pytest
import trio
from support import PATIENCE_S
from wiring import (
    CLAIM,
    TELL,
    TOKEN,
    Host,
    gated,
    hosted,
    line,
    note,
    notes,
    request,
    served,
    until,
)

import evenfall
from evenfall.actors.tick.backlog import BACKLOG
from evenfall.actors.values import limits
from evenfall.runtime.server import hypercorn_connections as connections, jsonrpc
from evenfall.runtime.world import engine_of
from evenfall.scenarios.cli import serve as command

PAGE = "http://localhost:5173"
UPGRADE = (
    "Connection: Upgrade",
    "Upgrade: websocket",
    "Sec-WebSocket-Version: 13",
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
)
FRAME = b"\x81\x82\0\0\0\0{}"


@pytest.fixture
async def host():
    async with hosted(origins=[PAGE]) as it:
        yield it


async def to_the_end(stream):
    """All that the service sends before it closes the connection."""
    data = b""
    with suppress(trio.BrokenResourceError):
        async for chunk in stream:
            data += chunk
    return data


def kind_of(response):
    assert response.json()["error"]["message"]
    return response.status_code, response.json()["error"]["kind"]


async def test_an_operation_is_a_post_whose_body_may_be_left_out(host):
    assert (await host.call("tell", TELL))["hearers"][0]["believed"]
    assert (await host.call("advance"))["tick"] == 1
    assert (await host.call("holds", {"holder": "bo", "claim": CLAIM}))["holds"]


async def test_each_kind_of_error_has_its_status(host):
    mark = await host.call("capture", note("a", attempt_id="1")) and await host.call("bookmark")
    assert kind_of(await host.post("capture", note("b", attempt_id="1"))) == (409, "conflict")
    await host.call("rewind", {"to": 0})
    assert kind_of(await host.post("advance", {"based_on": mark["bookmark"]})) == (409, "stale")
    assert kind_of(await host.post("move", {"character": "bo", "to": "cell"})) == (409, "refused")
    assert kind_of(await host.post("advance", {"ticks": "2"})) == (400, "invalid")
    assert kind_of(await host.post("status", content=b"{nope")) == (400, "invalid")
    assert kind_of(await host.post("character", {"character": "cy"})) == (404, "not_found")
    assert kind_of(await host.post("fork", {"db": "copy.db"})) == (404, "not_found")
    assert kind_of(await host.post("status", content=b"[" * 200_000)) == (413, "too_large")
    assert kind_of(await host.http.get("/")) == (404, "not_found")
    assert kind_of(await host.http.get("/v1/status")) == (405, "invalid")
    assert kind_of(await host.http.get("/v1/notices?kinds=gossip")) == (400, "invalid")
    assert (await host.socket("/v1/else", Authorization=f"Bearer {TOKEN}")).status == 404


async def test_a_hook_that_fails_is_a_500():
    hooks = evenfall.Hooks()
    hooks.turn(lambda me: 1 / 0)
    async with hosted(hooks=hooks) as host:
        assert kind_of(await host.post("advance")) == (500, "hook_failed")


@pytest.mark.parametrize("offer", ["", "Bearer", "Bearer sesam", "Basic sesame", "Bearer sésame"])
async def test_nothing_is_done_or_shown_without_the_token(host, offer):
    headers = {"Authorization": offer.encode()}
    assert kind_of(await host.post("advance", headers=headers)) == (401, "unauthorized")
    assert (await host.post(f"advance?token={TOKEN}", headers=headers)).status_code == 401
    for path in ("/v1/notices?token=é", "/v1/openapi.json", "/"):
        assert (await host.http.get(path, headers=headers)).status_code == 401
    assert (await host.socket("/v1/ws?token=", Authorization=offer)).status == 401
    assert (await host.call("status"))["tick"] == 0


@pytest.mark.parametrize("origin", ["http://localhost:5174", f"{PAGE}0", "null", ""])
async def test_a_page_from_elsewhere_is_refused_even_with_the_token(host, origin):
    refusal = await host.post("advance", headers={"Origin": origin})
    assert kind_of(refusal) == (403, "forbidden")
    assert "access-control-allow-origin" not in refusal.headers
    assert (await host.socket(Origin=origin)).status == 403
    assert (await host.call("status"))["tick"] == 0


async def test_an_allowed_page_passes_its_preflight_and_can_read_errors(host):
    asking = {"Access-Control-Request-Method": "POST", "Origin": PAGE, "Authorization": ""}
    asking["Access-Control-Request-Headers"] = "authorization, content-type"
    preflight = await host.http.options("/v1/status", headers=asking)
    answer = await host.post("status", headers={"Origin": PAGE})
    refusal = await host.post("status", headers={"Origin": PAGE, "Authorization": ""})
    for response, status in ((preflight, 200), (answer, 200), (refusal, 401)):
        assert response.status_code == status
        assert response.headers["access-control-allow-origin"] == PAGE
    assert (await host.socket(Origin=PAGE)).status == 101


async def test_a_websocket_takes_text_and_binary_frames_and_outlives_bad_ones(host):
    client = await host.socket("/v1/ws", Authorization=f"Bearer {TOKEN}")
    for bad in (b"\xff", "", b""):
        await client.send(bad)
        assert (await client.reply())["error"]["code"] == -32700
    await client.call("subscribe", {"kinds": ["tick"]})
    await client.send(line("advance"))
    assert (await client.reply())["result"]["tick"] == 1
    assert [it["tick"] for it in client.notices] == [1]


async def test_server_sent_events_carry_the_notices_asked_for(host):
    path = f"/v1/notices?token={TOKEN}&kinds=belief,tick"
    async with host.http.stream("GET", path, headers={"Authorization": ""}) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        await host.call("tell", TELL)
        await host.call("advance")
        host.stop.set()
        *events, rest = (await stream.aread()).decode().split("\n\n")
    belief, tick = (json.loads(it.removeprefix("data: ")) for it in events)
    assert (belief["holder"], belief["claim"], tick["kind"], rest) == ("bo", CLAIM, "tick", "")


async def test_reads_are_answered_during_a_tick_and_a_stop_lets_it_finish(monkeypatch):
    monkeypatch.setattr(connections, "GRACE_S", PATIENCE_S)
    gate = gated()
    async with hosted(hooks=gate.hooks) as host:
        client = await host.socket()
        await client.send(request("advance"))
        await gate.entered.wait()
        assert (await host.call("status"))["tick"] == (await client.call("status"))["tick"] == 0
        host.stop.set()
        gate.release.set()
        assert (await client.reply())["result"]["tick"] == 1
        assert await client.receive() == 1001


@pytest.mark.parametrize("token", [TOKEN, "wrong"])
async def test_a_frame_sent_before_the_handshakes_reply_harms_nobody_else(host, token):
    bystander = await host.socket()
    greeting = host.head("GET /v1/ws", *UPGRADE).replace(TOKEN.encode(), token.encode())
    for pause in range(12):
        hasty = await host.raw(greeting + FRAME * (not pause))
        for _ in range(pause):
            await trio.lowlevel.checkpoint()
        with suppress(trio.BrokenResourceError):
            await hasty.send_all(FRAME)
            await hasty.send_eof()
        await to_the_end(hasty)
    assert (await bystander.call("advance"))["tick"] == 1


@pytest.mark.parametrize("route", ["ws", "notices", "events"])
async def test_a_client_that_stops_reading_blocks_neither_others_nor_the_end(
    host, monkeypatch, route
):
    monkeypatch.setattr(connections, "GRACE_S", 0.05)
    if route == "ws":
        await (await host.socket()).call("subscribe")
    elif route == "notices":
        await (await host.raw(host.head("GET /v1/notices"))).receive_some()
    for _ in range(4):  # Far more than the system's buffers hold.
        await host.world.capture(**note("x" * 6_000_000))
    if route == "events":
        await (await host.raw(host.head("POST /v1/events"))).receive_some(1)
    assert (await host.call("advance"))["tick"] == 1
    host.stop.set()
    await host.stopped.wait()


async def test_a_websocket_that_fell_behind_hears_that_it_lagged(host):
    client = await host.socket()
    await client.call("subscribe", {"kinds": ["event"]})
    # Queued together, they share a commit, so the client cannot catch up in between.
    await client.send([request("batch", notes(BACKLOG)), request("batch", notes(3))])
    assert (await client.receive())["params"]["dropped"] == 3


async def test_a_client_that_floods_and_vanishes_leaves_nothing_behind(host, monkeypatch):
    monkeypatch.setattr(jsonrpc, "WAITING_BYTES", 1000)
    await host.world.capture(**note("x" * 1_000_000))
    subscribers, client = engine_of(host.world)._clock.subscribers, await host.socket()
    listener = await host.raw(host.head("GET /v1/notices"))
    await client.call("subscribe")
    await until(lambda: len(subscribers) == 2)
    for _ in range(100):
        await client.send(request("events"))
    await client.reply()
    client.stream.socket.close()
    listener.socket.close()
    await until(lambda: not subscribers)


async def test_a_body_past_the_limit_gets_413_however_it_is_sent(host, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100_000)

    async def pieces():
        for _ in range(50):
            yield b" " * 50_000

    assert kind_of(await host.post("status", content=b" " * 3_000_000)) == (413, "too_large")
    assert kind_of(await host.post("status", content=pieces())) == (413, "too_large")
    promised = await host.raw(host.head("POST /v1/status", f"Content-Length: {10**12}"))
    assert (await promised.receive_some()).startswith(b"HTTP/1.1 413")
    assert (await host.call("status"))["tick"] == 0


async def test_a_message_past_the_limit_is_refused_and_one_far_past_it_closes(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100_000)
    async with hosted() as host:
        client = await host.socket()
        await client.send("x" * 150_000)
        assert (await client.reply())["error"]["data"]["kind"] == "too_large"
        assert (await client.call("status"))["tick"] == 0
        await client.send("x" * 3_000_000)
        assert await client.receive() == 1009
        assert (await host.call("status"))["tick"] == 0


async def test_clients_that_stall_or_talk_nonsense_are_dropped_in_silence(monkeypatch, capfd):
    monkeypatch.setattr(connections, "SILENCE_S", 0.2)
    monkeypatch.setattr(connections, "LINGER_S", 0.2)
    async with hosted() as host:
        stalled = host.head("POST /v1/advance", "Content-Length: 9") + b"{}"
        faults = [
            b"",
            b"POST /v1/sta",
            b"\x16\x03\x01\xff\r\n\r\n",
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\xff" * 40,
            stalled,
            stalled.replace(TOKEN.encode(), b"wrong"),
            host.head("POST /v1/advance", "Transfer-Encoding: chunked") + b"zz\r\n",
            host.head("GET /v1/ws", *UPGRADE[:2]),
            host.head("GET /v1/ws", *UPGRADE, "Sec-WebSocket-Protocol: é"),
            host.head("GET /", "Padding: " + "x" * 200_000),
        ]
        for stream in [await host.raw(fault) for fault in faults]:
            assert b" 200 " not in await to_the_end(stream)
        assert (await host.world.status()).tick == 0
    assert capfd.readouterr() == ("", "")


def announced(process):
    first = json.loads(process.stdout.readline())
    assert list(first) == ["url", "token"]
    assert first["url"].startswith("http://127.0.0.1:")
    return Host(**first)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGTERM to a child")
async def test_the_server_announces_itself_first_and_saves_on_sigterm(tmp_path):
    noisy = "from evenfall import Hooks; import os; os.write(1, b'noise'); hooks = Hooks()"
    with served(tmp_path, "--port", "0", "--allow-origin", f"{PAGE}/", hooks=noisy) as process:
        process.stdin.close()
        async with announced(process) as host:
            assert len(host.token) >= 32
            assert (await host.post("tell", TELL, headers={"Origin": PAGE})).is_success
            client = await host.socket()
            process.send_signal(signal.SIGTERM)
            assert await client.receive() == 1001
        assert (process.wait(PATIENCE_S), process.stdout.read()) == (0, b"")
    assert (tmp_path / "log").read_text() == "noise"
    with evenfall.read_world(tmp_path / "world.db") as saved:
        assert saved.holds("bo", CLAIM)


async def test_the_server_can_end_with_its_input(tmp_path):
    chosen = {"EVENFALL_TOKEN": "chosen"}
    with served(tmp_path, "--port", "0", "--exit-with-stdin", env=chosen) as process:
        async with announced(process) as host:
            assert (host.token, (await host.call("advance"))["tick"]) == ("chosen", 1)
            process.stdin.close()
            assert process.wait(PATIENCE_S) == 0


def test_a_port_that_is_taken_is_named_and_no_file_is_made(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with served(tmp_path, "--port", str(port)) as process:
            assert process.wait(PATIENCE_S) == 2
    assert (tmp_path / "log").read_text().startswith(f"cannot listen on port {port}")
    assert not (tmp_path / "world.db").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({}, "either --stdio or --port"),
        ({"stdio": True, "port": 0}, "either --stdio or --port"),
        ({"stdio": True, "token": "x"}, "go with --port"),
        ({"stdio": True, "rate": 0}, "rate is 0"),
        ({"port": 70_000}, "between 0 and 65535"),
        ({"port": 0, "token": ""}, "a token is"),
        ({"port": 0, "allow_origin": ["localhost:5173"]}, "not an origin"),
    ],
)
def test_flags_that_make_no_sense_are_refused(flags, words):
    with pytest.raises(evenfall.InvalidError, match=words):
        command.serve("story.yaml", **flags)


def test_without_the_server_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypercorn", None)
    with pytest.raises(evenfall.InvalidError, match=r"\.\[server\]"):
        command.serve("story.yaml", port=0)
