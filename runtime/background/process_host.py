"""A world in a child process. The game reads its file directly, so no read waits for a tick."""

import contextlib
import logging
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import Future
from queue import SimpleQueue
from typing import cast

import cloudpickle

from ...actors.state.hooks import Hooks
from ...actors.state.stage import Stage
from ...actors.storage.moments import Moment
from ...actors.storage.reader import Reader
from ...actors.tick.notices import Notice
from ...actors.values.errors import InvalidError, StorageError
from .. import pipes
from . import process_main, process_messages
from .dispatcher import Launch, Order
from .host import Host
from .remote_embedder import Embedded, EmbedQuery, RemoteEmbedder


def _spawned() -> subprocess.Popen[bytes]:
    """It is kept from the terminal's Ctrl-C, since the game decides when its world ends."""
    if process_main.is_loading:
        raise InvalidError(
            "the module of the hooks starts a world when it is imported. Start it in a function."
        )
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
    return pipes.spawned("process=True", process_main, start_new_session=True, creationflags=flags)


class ProcessHost(Host):
    _child: subprocess.Popen[bytes]
    _saved: process_messages.Saved
    _declared: Stage | None = None

    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch_as, self._hooks = launch, Hooks()
        self._outbox = SimpleQueue[bytes]()
        self._sender = threading.Thread(target=self._send, name="evenfall-sender", daemon=True)
        self._listener = threading.Thread(
            target=self._listen, name="evenfall-listener", daemon=True
        )
        self._file: tuple[Reader, process_messages.Opened] | None = None
        self._last_read: tuple[process_messages.Saved, Moment] | None = None
        try:
            self._outbox.put(cloudpickle.dumps(launch))
        except Exception as error:
            raise InvalidError(
                f"the hooks or the scenario cannot be sent to another process ({error}). "
                "Put the hooks in a file that the scenario's `hooks:` names, and pass its path."
            ) from error

    def open(self) -> None:
        super().open()
        assert self._file
        try:
            if self._file[1].has_rankers:  # They serve reads, and so run on this side.
                self._hooks = self._launch_as.load().code
            if model := self._file[1].embedder:
                self._file[0].embedder = RemoteEmbedder(*model, self._ask_embedder)
            _ = self._moment().stage  # Every read needs it, and no frame should pay for it.
        except BaseException:
            self.hurry()
            raise

    def _ask_embedder(self, query: EmbedQuery) -> Future[Embedded]:
        """It travels as an order does, but the child answers it before its dispatcher."""
        return self.submit(cast("Order", query))

    def _launch(self) -> None:
        self._child = _spawned()
        self._sender.start()
        self._listener.start()

    def _moment(self) -> Moment:
        assert self._file
        saved, last = self._saved, self._last_read
        if last is None or last[0] is not saved:
            *_, reader = self._file[0].editions()
            self._file = reader, self._file[1]
            moment = Moment(reader, saved.lineage, saved.mark, self._hooks, self._declared)
            moment.is_live = True
            self._last_read = last = saved, moment
        return last[1]

    def _post(self, number: int, order: Order) -> None:
        self._outbox.put(pickle.dumps((number, order)))

    def _send(self) -> None:
        """A full pipe blocks this thread, and not the game."""
        pipe = self._child.stdin
        assert pipe
        with contextlib.suppress(OSError):
            while body := self._outbox.get():
                pipes.send(pipe, body)
            pipes.send(pipe, b"")

    def _listen(self) -> None:
        failure = None
        try:
            failure = self._hear_out()
        except Exception as error:
            failure = error
        self._halt()
        if failure and self._file and self._launch_as.db is None:
            shutil.rmtree(self._file[1].path.parent, ignore_errors=True)
        self._ended(failure)

    def _hear_out(self) -> BaseException | None:
        assert self._child.stdout
        with self._child.stdout as pipe:
            for body in pipes.received(pipe):
                self.gate.pace()
                match message := pickle.loads(body):
                    case process_messages.Saved():
                        self._declared = message.declared or self._declared
                        self._saved = message
                    case process_messages.NoticesSent(rows):
                        self._notify(Notice(*row) for row in rows)
                    case process_messages.Answered():
                        self._answer(*message)
                    case process_messages.LogLine(level, text):
                        logging.getLogger("evenfall").log(level, "%s", text)
                    case process_messages.Opened():
                        self._file = Reader(message.path), message
                        self._opened.set_result(None)
                    case process_messages.Exited(failure):
                        return failure
        return StorageError(
            f"its process died, with status {self._child.wait()}. Writes that were answered are "
            "saved. Start it again from its file."
        )

    def _halt(self) -> None:
        # First, since the child can fold its log into the file only once nobody else has it open.
        if self._file:
            self._file[0].close()
        self._outbox.put(b"")

    def _join(self) -> None:
        self._listener.join()
        self._sender.join()
        assert self._child.stdin
        with contextlib.suppress(OSError):
            self._child.stdin.close()
        self._child.wait()

    def _kill(self) -> None:
        self._child.kill()
