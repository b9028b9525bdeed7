"""A small story, services of it in this process or in another, and plain clients."""

import json
import os
import subprocess
from collections import deque
from contextlib import asynccontextmanager, contextmanager, suppress
from types import SimpleNamespace

import httpx
import trio
import wsproto
from support import EVENFALL, PATIENCE_S
from wsproto import events

import evenfall
from evenfall.runtime.server.http import application
from evenfall.runtime.server.hypercorn_connections import listening, serve_connections

TOKEN = "sesame"
CLAIM = "key in well"
STORY = {
    "spaces": {"yard": {}, "cell": {"capacity": 0}},
    "characters": {"ada": {"space": "yard"}, "bo": {"space": "yard"}},
    "things": ["key", "well"],
    "predicates": {"in": {"cardinality": "one"}},
    "facts": [{"id": "stash", "claim": CLAIM, "visibility": "secret", "known_by": ["ada"]}],
}
TELL = {"speaker": "ada", "to": "bo", "claim": CLAIM}


def note(content, **more):
    return {"character": "ada", "type": "custom", "content": content, **more}


def notes(count, content="x"):
    return {"ops": [{"op": "capture", "params": note(content)}] * count}


def request(method, params=None, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def line(*arguments, **named):
    return json.dumps(request(*arguments, **named)).encode() + b"\n"


def gated():
    """Hooks whose ticks wait for `release`."""
    gate = SimpleNamespace(hooks=evenfall.Hooks(), entered=trio.Event(), release=trio.Event())

    @gate.hooks.turn
    async def wait(me):
        gate.entered.set()
        await gate.release.wait()

    return gate


async def until(condition):
    with trio.fail_after(PATIENCE_S):
        while not condition():
            await trio.sleep(0.01)


class Socket:
    """A WebSocket client that reads only when asked."""

    def __init__(self, stream):
        self.stream, self._protocol = stream, wsproto.WSConnection(wsproto.ConnectionType.CLIENT)
        self._events, self.notices = deque(), []

    async def _event(self):
        while not self._events:
            self._protocol.receive_data(await self.stream.receive_some() or None)
            self._events.extend(self._protocol.events())
        return self._events.popleft()

    async def handshake(self, target, headers):
        headers = [(key.encode(), value.encode()) for key, value in headers.items()]
        await self._put(events.Request("127.0.0.1", target, extra_headers=headers))
        self.status = getattr(await self._event(), "status_code", 101)

    async def _put(self, event):
        await self.stream.send_all(self._protocol.send(event))

    async def send(self, message):
        data = message if isinstance(message, str | bytes) else json.dumps(message)
        await self._put(events.Message(data))

    async def receive(self):
        """The next message, or the code with which the service closed."""
        parts = []
        while not isinstance(event := await self._event(), events.CloseConnection):
            parts.append(event.data)
            if event.message_finished:
                return json.loads("".join(parts))
        return event.code

    async def reply(self):
        while "id" not in (message := await self.receive()):
            self.notices.append(message["params"])
        return message

    async def call(self, method, params=None):
        await self.send(request(method, params))
        return (await self.reply())["result"]


class Host:
    """Clients of one service. All are closed at the end."""

    def __init__(self, url, token=TOKEN):
        self.url, self.token, self.port = url, token, int(url.rpartition(":")[2])
        self._streams = []
        self.http = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=PATIENCE_S,
            trust_env=False,
            verify=False,
        )

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for stream in self._streams:
            stream.socket.close()
        await self.http.aclose()

    async def post(self, method, params=None, **more):
        return await self.http.post(f"/v1/{method}", json=params, **more)

    async def call(self, method, params=None):
        return (await self.post(method, params)).raise_for_status().json()

    async def raw(self, data=b""):
        self._streams.append(stream := await trio.open_tcp_stream("127.0.0.1", self.port))
        with suppress(trio.BrokenResourceError):  # The service may refuse before it has it all.
            await stream.send_all(data)
        return stream

    def head(self, start, *headers):
        lines = [f"{start} HTTP/1.1", "Host: here", f"Authorization: Bearer {self.token}", *headers]
        return "\r\n".join([*lines, "", ""]).encode()

    async def socket(self, target=None, **headers):
        socket = Socket(await self.raw())
        await socket.handshake(target or f"/v1/ws?token={self.token}", headers)
        return socket


@asynccontextmanager
async def hosted(story=STORY, hooks=None, origins=()):
    """`host.stop` tells the service to stop, and `host.stopped` is set once it has."""
    with trio.fail_after(PATIENCE_S * 2):
        async with (
            evenfall.open_world(story, hooks=hooks) as world,
            listening(0) as (listener, url),
            trio.open_nursery() as nursery,
            Host(url) as host,
        ):
            host.world, host.stop, host.stopped = world, trio.Event(), trio.Event()

            async def serve():
                app = application(world, TOKEN, origins, host.stop)
                await serve_connections(app, listener, host.stop)
                host.stopped.set()

            nursery.start_soon(serve)
            yield host
            host.stop.set()


@contextmanager
def served(folder, *arguments, hooks=None, env=None, **options):
    """`evenfall serve` in a process of its own, saving to world.db, with its errors in log."""
    (folder / "story.json").write_text(json.dumps(STORY | {"hooks": hooks and "hooks.py"}))
    (folder / "hooks.py").write_text(hooks or "")
    command = [*EVENFALL, "serve", "story.json", "--db", "world.db", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | (env or {})}
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stderr=log, **pipes, **options) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def ask(process, *arguments):
    process.stdin.write(line(*arguments))
    process.stdin.flush()
    return json.loads(process.stdout.readline())
