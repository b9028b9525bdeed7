"""`evenfall serve`."""

import json
import os
import re
import secrets
import signal
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import trio

from ...actors.values.convert import convert_field
from ...actors.values.errors import InvalidError, quoted
from ...actors.values.fields import Bounds
from ...runtime.auto_advance import checked_rate
from ...runtime.server.stdio import read_some, serve_stdio
from ...runtime.streams import take_input, take_output
from ...runtime.world import Synchronous, World, as_itself, engine_of, running
from ..loading.settings import read_pairs
from ..open_world import prepared
from .lifeline import connected
from .options import SetOption

_SIGNALS = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGBREAK")]


def serve(
    scenario: str,
    /,
    *,
    db: Path | None = None,
    seed: int | None = None,
    settings: SetOption = None,
    stdio: bool = False,
    port: int | None = None,
    rate: float | None = None,
    synchronous: Synchronous = "full",
    token: str | None = None,
    allow_origin: list[str] | None = None,
    exit_with_stdin: bool = False,
    forks: Path | None = None,
    lifeline: int | None = None,
) -> None:
    """Serve a world to a game, over standard input and output or HTTP.

    Parameters
    ----------
    scenario
        A scenario file, or the name of a bundled story.
    db
        The saved world: made if it is missing, resumed if not. Without it nothing is kept.
    seed
        The seed of a new world. A saved world's seed stands.
    settings
        KEY=VALUE: replace a value of the scenario, as in forgetting.half_life=4.
    stdio
        Speak JSON-RPC 2.0 on standard input and output, a message a line, until the input ends.
    port
        Speak HTTP and WebSocket on this port of 127.0.0.1; 0 picks a free one. The first line
        printed gives the address and the token.
    rate
        Let the clock run by itself, at this many ticks a second.
    synchronous
        With normal, writes are quicker, and a power cut may lose the last of them.
    token
        The token that requests must carry. By default EVENFALL_TOKEN, or else a random one.
    allow_origin
        Admit web pages from this origin, such as http://localhost:5173. It may be repeated.
    exit_with_stdin
        With --port: save and exit when standard input ends, as it does when the game dies.
    forks
        The folder in which the method fork may write copies. Without it, fork is refused.
    lifeline
        With --port: connect to the game on this port of 127.0.0.1, send it the first line and any
        errors, and save and exit when it writes there or goes.
    """
    game = None if lifeline is None else connected(lifeline)
    if stdio and game:
        raise InvalidError("--lifeline goes with --port, not with --stdio.")
    if stdio == (port is not None):
        raise InvalidError("give either --stdio or --port N. --port 0 picks a free port.")
    if stdio and (token is not None or allow_origin):
        raise InvalidError("--token and --allow-origin go with --port, not with --stdio.")
    if port is not None:
        convert_field("--port", port, Annotated[int, Bounds(0, 65535)])
        if not (find_spec("starlette") and find_spec("hypercorn")):
            raise InvalidError(
                "--port needs Starlette and Hypercorn. Install Evenfall with its `server` extra, "
                'as in pip install ".[server]" in its folder, or use --stdio.'
            )
        token = _checked_token(token)
    if forks is not None and not os.path.isdir(forks):  # noqa: PTH112 - Path.is_dir may raise.
        raise InvalidError(f"--forks needs a folder, and there is no folder {forks}.")
    origins = [_checked_origin(origin) for origin in allow_origin or ()]
    rate = None if rate is None else checked_rate(rate)

    # From here on no hook, C library or child process can reach the game's two pipes.
    sink = take_output()
    source = take_input() if stdio or exit_with_stdin else 0
    loaded = prepared(scenario, seed, settings=read_pairs(settings or ()))

    async def opened(stack: AsyncExitStack) -> World:
        world = await stack.enter_async_context(running(loaded, db, synchronous=synchronous))
        engine_of(world).forks = forks and forks.absolute()
        if rate:
            await world.run_clock(rate)
        return world

    async def over_stdio(stop: trio.Event) -> None:
        async with AsyncExitStack() as stack:
            await serve_stdio(await opened(stack), source, sink, stop)

    async def over_http(stop: trio.Event) -> None:
        from ...runtime.server.http import application
        from ...runtime.server.hypercorn_connections import listening, serve_connections

        assert port is not None and token
        async with AsyncExitStack() as stack:
            # The port comes first, so that one that is taken leaves no new file behind.
            listener, url = await stack.enter_async_context(listening(port))
            app = application(await opened(stack), token, origins, stop)
            first_line = json.dumps({"url": url, "token": token}).encode() + b"\n"
            if game:
                with suppress(OSError):  # The game has gone, and `stop` is about to be set.
                    game.sendall(b"\n" + first_line)  # A hook may have left a line unfinished.
            else:
                os.write(sink, first_line)
            await serve_connections(app, listener, stop)

    watched = source if exit_with_stdin and not stdio else None
    trio.run(_until_stopped, over_stdio if stdio else over_http, watched, game)


async def _until_stopped(
    service: Callable[[trio.Event], Awaitable[None]],
    watched: int | None,
    game: socket.socket | None,
) -> None:
    """Tell the service to stop on a signal, at the end of the `watched` input, or with `game`."""
    stop = trio.Event()

    async def on_signal(signals: AsyncIterator[int]) -> None:
        async for _ in signals:
            stop.set()

    async def on_end_of(source: int) -> None:
        while await read_some(source):
            pass
        stop.set()

    async def on_word_from(game: socket.socket) -> None:
        await trio.lowlevel.wait_readable(game)
        stop.set()

    with trio.open_signal_receiver(*_SIGNALS) as signals, as_itself():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(on_signal, signals)
            if watched is not None:
                nursery.start_soon(on_end_of, watched)
            if game:
                nursery.start_soon(on_word_from, game)
            await service(stop)
            nursery.cancel_scope.cancel()


def _checked_token(given: str | None) -> str:
    token = os.environ.get("EVENFALL_TOKEN") or secrets.token_hex(24) if given is None else given
    if not re.fullmatch(r"[!-~]+", token):
        raise InvalidError("a token is one or more ASCII letters, digits or marks, with no space.")
    return token


def _checked_origin(given: str) -> str:
    """As a browser would send it."""
    origin = given.lower().removesuffix("/")
    if not re.fullmatch(r"\*|null|[a-z][a-z0-9+.-]*://[^/\s*]+", origin):
        raise InvalidError(
            f"{quoted(given)} is not an origin. Give a scheme and a host, and a port if there is "
            "one, as in http://localhost:5173."
        )
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)
