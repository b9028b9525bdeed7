"""Fifty clients at once, against a service in a process of its own."""

import json
import random
import socket
import struct
import sys
from collections import Counter
from itertools import count

import trio
from support import LONG, PATIENCE_S
from wiring import Host, note, request, served

import evenfall

SECONDS = 60 if LONG else 2


def write(name, number):
    return note(f"{name} {number}", attempt_id=f"{name} {number}")


def vanish(stream):
    """With a reset, as when a process is killed."""
    linger = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    stream.socket.close()


async def poster(host, name, rounds, rng):
    for number in rounds:
        yield await host.call("capture", write(name, number))


async def pipeliner(host, name, rounds, rng):
    client, numbers = await host.socket(), count()
    for _ in rounds:
        for _ in range(burst := rng.randint(1, 5)):
            await client.send(request("capture", write(name, next(numbers))))
        for _ in range(burst):
            yield (await client.reply())["result"]


async def vanisher(host, name, rounds, rng):
    """Goes without waiting for its reply, and as a rule comes back to ask again."""
    for number in rounds:
        if rng.random() < 0.5:
            client = await host.socket()
            await client.send(request("capture", write(name, number)))
            stream = client.stream
        else:
            body = json.dumps(write(name, number)).encode()
            whole = host.head("POST /v1/capture", f"Content-Length: {len(body)}") + body
            stream = await host.raw(whole[: rng.choice([None, rng.randrange(len(whole))])])
        await trio.sleep(rng.random() / 50)
        vanish(stream)
        if not number or rng.random() < 0.7:
            yield await host.call("capture", write(name, number))


async def staller(host, name, rounds, rng):
    """Asks for everything, and never reads again."""
    client = await host.socket()
    yield await client.call("capture", write(name, 0))
    await host.raw(host.head("GET /v1/notices"))
    await host.raw(host.head("POST /v1/capture", "Content-Length: 99"))
    await client.send(request("subscribe"))
    for number in range(1, 20):
        await client.send(request("memory_list", {"character": "bo"}))
        await client.send(request("capture", write(name, number)))


async def test_every_acknowledged_write_is_there_once(tmp_path):
    acknowledged = {}

    async def play(host, index, until):
        client = [poster, pipeliner, pipeliner, vanisher, staller][index % 5]

        def rounds():
            for number in count():
                yield number
                if trio.current_time() > until:
                    return

        async for event in client(host, f"client-{index}", rounds(), random.Random(index)):
            acknowledged[event["content"]] = event["id"]

    with served(tmp_path, "--port", "0", "--exit-with-stdin", "--rate", "5") as process:
        async with Host(**json.loads(process.stdout.readline())) as host:
            long = {"character": "bo", "type": "world", "content": "x" * 400_000}
            await host.call("memory_commit", long)
            with trio.fail_after(SECONDS + PATIENCE_S):
                async with trio.open_nursery() as nursery:
                    for index in range(50):
                        nursery.start_soon(play, host, index, trio.current_time() + SECONDS)
            process.stdin.close()
            assert process.wait(PATIENCE_S) == 0

    assert (tmp_path / "log").read_text() == ""
    with evenfall.read_world(tmp_path / "world.db") as saved:
        events = saved.events(type="custom").items
    assert len({content.split()[0] for content in acknowledged}) == 50
    assert set(Counter(event.content for event in events).values()) == {1}
    assert acknowledged.items() <= {event.content: event.id for event in events}.items()
    in_order = {}
    for name, number in (event.content.split() for event in events):
        in_order.setdefault(name, []).append(int(number))
    for index in range(50):
        if index % 5 != 3:
            assert (numbers := in_order[f"client-{index}"]) == list(range(len(numbers)))
