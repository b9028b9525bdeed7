"""A crowd of clients at once, against a service in a process of its own.

With `-s`, the long form prints its figures.
"""

import errno
import json
import random
import re
import socket
import statistics
import struct
import sys
from collections import Counter
from contextlib import contextmanager
from itertools import count

import psutil
import pytest
import trio
from support import LONG, PATIENCE_S
from wiring import CLAIM, TELL, Host, hosted, note, request, served

import evenfall

CLIENTS, SECONDS = (1000, 60) if LONG else (50, 2)
MOST_BYTES = 600e6 if LONG else 300e6
HAS_FILE_LIMIT = sys.platform != "win32"
if HAS_FILE_LIMIT:
    import resource


@contextmanager
def service(folder, files, most_files=None):
    """It starts with leave to open so many files, and may raise that to `most_files`."""
    options = {}
    if HAS_FILE_LIMIT:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4 * CLIENTS), hard))
        limit = files, most_files or hard
        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limit)
    flags = "--port", "0", "--exit-with-stdin", "--rate", "2", "--forks", "."
    with served(folder, *flags, **options) as process:
        yield Host(**json.loads(process.stdout.readline())), psutil.Process(process.pid)
        process.stdin.close()
        assert process.wait(PATIENCE_S) == 0
    assert (folder / "log").read_text() == ""


def vanish(stream):
    """With a reset, as when a process is killed."""
    linger = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    stream.socket.close()


def posting(host, method, params):
    body = json.dumps(params).encode()
    return host.head(f"POST /v1/{method}", f"Content-Length: {len(body)}") + body


async def post(host, stream, method, params):
    """On a connection of the caller's own, where httpx would share a few."""
    await stream.send_all(posting(host, method, params))
    reply = b""
    while True:
        reply += await stream.receive_some() or pytest.fail("the service hung up")
        head, is_whole, body = reply.partition(b"\r\n\r\n")
        if is_whole and len(body) == int(re.search(rb"content-length: (\d+)", head)[1]):
            assert head.startswith(b"HTTP/1.1 200"), reply
            return json.loads(body)


class Crowd:
    """Each kind of client is a method, which checks every answer that it gets."""

    def __init__(self, host):
        self.host, self.begun, self.ends = host, trio.Event(), None
        self.acknowledged, self.heard, self.waits_s = {}, [], {"read": [], "write": []}
        self.counts = Counter()

    async def rounds(self, rng):
        """They begin once all have connected. A client rests between two, for 2 s on average."""
        self.counts["connected"] += 1
        if self.counts["connected"] == CLIENTS:
            self.ends = trio.current_time() + SECONDS
            self.begun.set()
        await self.begun.wait()
        for number in count():
            await trio.sleep(rng.random() * (4 if LONG else 0.05))
            yield number
            if trio.current_time() > self.ends:
                return

    async def timed(self, kind, answer):
        began = trio.current_time()
        answer = await answer
        self.waits_s[kind].append(trio.current_time() - began)
        return answer

    async def write(self, name, number, answer):
        event = await self.timed("write", answer)
        assert event["content"] == f"{name} {number}"
        assert self.acknowledged.setdefault(event["content"], event["id"]) == event["id"]

    async def poster(self, name, rng):
        stream = await self.host.raw()
        await post(self.host, stream, "status", {})
        async for number in self.rounds(rng):
            await self.write(name, number, post(self.host, stream, "capture", line(name, number)))

    async def pipeliner(self, name, rng):
        async def result(number):
            reply = await client.reply()
            assert reply["id"] == number
            return reply["result"]

        client, numbers = await self.host.socket(), count()
        async for _ in self.rounds(rng):
            burst = [next(numbers) for _ in range(rng.randint(1, 3))]
            for number in burst:
                await client.send(request("capture", line(name, number), number))
            for number in burst:
                await self.write(name, number, result(number))

    async def reader(self, name, rng):
        client, tick = await self.host.socket(), 0

        def read(method, **params):
            return self.timed("read", client.call(method, params))

        async for _ in self.rounds(rng):
            before, tick = tick, (await read("status"))["tick"]
            assert tick >= before
            assert (await read("status", at=before))["tick"] == before
            assert (await read("holds", holder="bo", claim=CLAIM))["confidence"] == 0.5
            await client.send(request("character", {"character": name}))
            assert f"'{name}'" in (await client.reply())["error"]["message"]

    async def author(self, name, rng):
        """Reads what it has just written."""
        client = await self.host.socket()
        await client.call("ensure", {"characters": [name]})
        async for number in self.rounds(rng):
            said = {"speaker": "cy", "to": name, "text": f"Line {number}."}
            await self.timed("write", client.call("say", said))
            asked = {"character": name, "to": "cy", "max_events": 2}
            prompt = await self.timed("read", client.call("prompt", asked))
            assert prompt["messages"][-1] == {"role": "user", "content": said["text"]}

    async def listener(self, name, rng):
        """Hears of every tick once, and in order."""
        client = await self.host.socket()
        await client.call("subscribe", {"kinds": ["tick"]})
        async for _ in self.rounds(rng):
            client.notices.append((await client.receive())["params"])
            last = (await client.call("status"))["tick"]
        ticks = [it["tick"] for it in client.notices]
        assert ticks == list(range(ticks[0], last + 1))
        self.counts["notices"] += len(ticks)

    async def vanisher(self, name, rng):
        """Goes without waiting for its reply, and as a rule comes back to ask again."""
        host = self.host
        client = await host.socket()
        async for number in self.rounds(rng):
            if rng.random() < 0.5:
                await client.send(request("capture", line(name, number)))
            else:
                whole = posting(host, "capture", line(name, number))
                stream = await host.raw(whole[: rng.choice([None, rng.randrange(len(whole))])])
                await trio.sleep(rng.random() / 50)
                vanish(stream)
            vanish(client.stream)
            self.counts["vanishings"] += 1
            client = await host.socket()
            if not number or rng.random() < 0.7:
                await self.write(name, number, client.call("capture", line(name, number)))

    async def staller(self, name, rng):
        """Subscribes to everything, twice, begins a request, and never reads again."""
        host = self.host
        client = await host.socket()
        await self.write(name, 0, client.call("capture", line(name, 0)))
        await host.raw(host.head("GET /v1/notices"))
        await host.raw(host.head("POST /v1/capture", "Content-Length: 99"))
        await client.send(request("subscribe"))
        async for number in self.rounds(rng):
            await client.send(request("capture", line(name, number + 1)))

    async def hoarder(self, name, rng):
        """Asks for more than any buffer holds, and reads none of it."""
        client = await self.host.socket()
        async for number in self.rounds(rng):
            for _ in range(0 if number else 300 if LONG else 20):
                await client.send(request("memory_list", {"character": "bo"}))

    async def sleeper(self, name, rng):
        """Reads its notices only at the end. Each event is there, or is counted as lost."""
        client = await self.host.socket()
        await client.call("subscribe", {"kinds": ["event"]})
        async for _ in self.rounds(rng):
            pass
        await self.write(name, 0, client.call("capture", line(name, 0)))
        self.heard.append(client.notices)

    def kinds(self):
        few = [self.hoarder, self.sleeper] * 2
        many = [self.poster, self.pipeliner, self.reader, self.listener] * 4
        many = [self.staller, *(many + [self.author, self.vanisher] * 2) * 2]
        return (few + many * CLIENTS)[:CLIENTS]


def line(name, number):
    return note(f"{name} {number}", attempt_id=f"{name} {number}")


async def test_a_crowd_gets_right_answers_and_every_acknowledged_write_is_there_once(tmp_path):
    sizes, files = [], []
    with service(tmp_path, files=256) as (host, process), trio.fail_after(PATIENCE_S) as patience:
        async with host:
            long = {"character": "bo", "type": "world", "content": "x" * 400_000}
            await host.call("memory_commit", long)
            await host.call("ensure", {"characters": ["cy"]})
            await host.call("tell", TELL)
            crowd, began = Crowd(host), trio.current_time()
            names = {f"client-{n}": it for n, it in enumerate(crowd.kinds())}
            async with trio.open_nursery() as nursery:
                for name, client in names.items():
                    nursery.start_soon(client, name, random.Random(name))
                while nursery.child_tasks:
                    patience.deadline = (crowd.ends or began + PATIENCE_S) + PATIENCE_S
                    sizes.append(process.memory_info().rss)
                    files.append(process.num_fds() if HAS_FILE_LIMIT else 0)
                    await trio.sleep(0.25)
            busy_s = sum(process.cpu_times()[:2])

    with evenfall.read_world(tmp_path / "world.db") as saved:
        events = saved.events().items
    written = [it for it in events if it.type == "custom"]
    for kind, waits_s in crowd.waits_s.items():
        middle, *_, slow = statistics.quantiles(waits_s, n=100)[49:]
        print(f"{len(waits_s):,} {kind}s: median {middle:.3f} s, 99th percentile {slow:.3f} s")
    print(f"{dict(crowd.counts)}, {max(files):,} open files, {busy_s:.0f} s of processor time")
    print("MB:", *(round(it / 1e6) for it in sizes[::20]), "at most", round(max(sizes) / 1e6))

    assert max(sizes) < MOST_BYTES
    if HAS_FILE_LIMIT:
        assert CLIENTS < max(files) < 1.5 * CLIENTS + 50
    assert set(Counter(it.content for it in written).values()) == {1}
    assert crowd.acknowledged.items() <= {it.content: it.id for it in written}.items()
    in_order = {}
    for name, number in (it.content.split() for it in written):
        in_order.setdefault(name, []).append(int(number))
    for name, client in names.items():
        if client in (crowd.poster, crowd.pipeliner, crowd.staller):
            assert in_order[name] == list(range(len(in_order[name])))
    ids = [it.id for it in events]
    for notices in crowd.heard:
        place = ids.index(notices[0]["event"]["id"])
        for notice in notices:
            assert notice["kind"] == "lagged" or notice["event"]["id"] == ids[place]
            place += notice.get("dropped") or 1


@pytest.mark.skipif(not HAS_FILE_LIMIT, reason="Windows has no limit on open sockets")
async def test_a_service_raises_its_own_limit_on_open_files(tmp_path):
    with service(tmp_path, files=64) as (host, _), trio.fail_after(PATIENCE_S):
        async with host:
            assert {(await host.socket()).status for _ in range(100)} == {101}


@pytest.mark.skipif(not HAS_FILE_LIMIT, reason="Windows has no limit on open sockets")
async def test_clients_past_the_limit_on_open_files_wait_and_leave_the_world_its_own(tmp_path):
    with service(tmp_path, files=100, most_files=100) as (host, _), trio.fail_after(PATIENCE_S):
        async with host:
            client = await host.socket()
            *others, last = [await host.raw() for _ in range(110)]
            for _ in range(5):
                await client.call("advance")
            await client.call("fork", {"db": "copy.db"})
            await client.call("compact")
            for stream in others:
                vanish(stream)
            assert (await post(host, last, "holds", {"holder": "ada", "claim": CLAIM}))["holds"]


async def test_a_client_that_goes_before_it_is_accepted_harms_nobody(monkeypatch):
    accept, faults = trio.SocketListener.accept, [OSError(errno.ENOTCONN, "gone")]

    async def failing_once(listener):
        if faults:
            raise faults.pop()
        return await accept(listener)

    monkeypatch.setattr(trio.SocketListener, "accept", failing_once)
    async with hosted() as host:
        assert (await host.call("advance"))["tick"] == 1
    assert not faults
