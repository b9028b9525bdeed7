"""The process in which `start(process=True)` runs a world."""

import contextlib
import logging
import os
import pickle
import threading
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import IO, Any

import attrs
import trio

from ...actors.search.likeness import Embeds
from ...actors.state.hooks import hook_names
from ...actors.tick.notices import Notice
from ...actors.timeline import Subscriber
from ...actors.values.errors import InvalidError
from .. import pipes
from ..world import engine_of, running
from . import process_messages
from .dispatcher import Dispatcher, Launch
from .host import GRACE_S
from .remote_embedder import EmbedQuery, answer_to

is_loading = False
"""Whether this process is a world's, and is importing the game's code for the sake of its hooks."""
_row_of = attrgetter(*attrs.fields_dict(Notice))
_NOTICES_AT_ONCE = 64
"""Few, since the game's process holds the GIL while it unpickles them."""


class Child(logging.Handler):
    def __init__(self, source: IO[bytes], sink: IO[bytes]) -> None:
        super().__init__()
        self._source, self._sink, self._sending = source, sink, threading.Lock()
        self._is_dismissed, self._abandoned = False, threading.Event()
        self._dispatcher: Dispatcher | None = None
        self._embedder: Embeds | None = None
        self._declared: object = None

    def say(self, message: tuple[Any, ...]) -> None:
        body = pickle.dumps(message)
        # A broken pipe means that the game is gone, which the listener learns too.
        with self._sending, contextlib.suppress(OSError):
            pipes.send(self._sink, body)

    def emit(self, record: logging.LogRecord) -> None:
        self.say(process_messages.LogLine(record.levelno, self.format(record)))

    async def run(self) -> None:
        first = next(pipes.received(self._source), None)
        if first is None:
            return
        for job in (self._listen, partial(self._watch, os.getppid())):
            threading.Thread(target=job, daemon=True).start()
        with _loading():
            launch = _unpickled(first)
            scenario = launch.load()
        async with running(scenario, launch.db, synchronous=launch.synchronous) as world:
            self._dispatcher = dispatcher = Dispatcher(engine_of(world), lambda: None)
            dispatcher.engine.subscribe(Subscriber(launch.kinds, self._publish))
            self._publish(())
            has_rankers = bool(hook_names(scenario.code, "ranker"))
            embedder = self._embedder = dispatcher.engine.last_saved().reader.embedder
            model = (embedder.model, embedder.timeout_s) if embedder else None
            self.say(process_messages.Opened(dispatcher.path, has_rankers, model))
            if not self._is_dismissed:
                await dispatcher.run()

    def _publish(self, notices: Iterable[Notice]) -> None:
        assert self._dispatcher
        present, rows = self._dispatcher.engine.last_saved(), map(_row_of, notices)
        declared = None if present.declared is self._declared else present.declared
        self._declared = present.declared
        self.say(process_messages.Saved(present.lineage, present.mark, declared))
        while some := list(islice(rows, _NOTICES_AT_ONCE)):
            self.say(process_messages.NoticesSent(some))

    def _answer(self, number: int, result: Any, error: BaseException | None) -> None:
        self.say(process_messages.Answered(number, result, process_messages.portable(error)))

    def _embed(self, number: int, query: EmbedQuery) -> None:
        assert self._embedder
        self._answer(number, answer_to(query, self._embedder), None)

    def _listen(self) -> None:
        try:
            for number, order in map(pickle.loads, pipes.received(self._source)):
                assert self._dispatcher
                if isinstance(order, EmbedQuery):  # No write is to wait behind it.
                    threading.Thread(target=self._embed, args=(number, order), daemon=True).start()
                else:
                    self._dispatcher.post(order, partial(self._answer, number))
            self._dismiss()
            self._source.read()
        finally:
            self._abandoned.set()

    def _dismiss(self) -> None:
        self._is_dismissed = True
        if self._dispatcher:
            self._dispatcher.halt()

    def _watch(self, parent: int) -> None:
        """The pipe's end tells of the game's death, unless a fork of the game holds it open."""
        while not self._abandoned.wait(1) and os.getppid() == parent:
            pass
        self._dismiss()
        time.sleep(GRACE_S)  # A stuck hook must not keep the file locked for ever.
        os._exit(1)


@contextlib.contextmanager
def _loading() -> Iterator[None]:
    global is_loading
    is_loading = True
    try:
        yield
    finally:
        is_loading = False


def _unpickled(body: bytes) -> Launch:
    try:
        launch: Launch = pickle.loads(body)
    except Exception as error:
        raise InvalidError(
            f"the world's process cannot load the hooks ({type(error).__name__}: {error}) "
            "Put them in a file that the scenario's `hooks:` names."
        ) from error
    return launch


def main() -> None:
    child, log = Child(*pipes.from_parent()), logging.getLogger("evenfall")
    log.addHandler(child)
    log.propagate = False
    failure = None
    try:
        trio.run(child.run)
    except BaseException as error:
        failure = error
    child.say(process_messages.Exited(process_messages.portable(failure)))
