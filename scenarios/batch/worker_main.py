"""The process that plays seeds. It is sent a folder, then pairs of a job and a seed, in pickles.

A job that is None is the last one again. Where a hook crashes or hangs, the process ends, and
leaves its traceback in a file.
"""

import faulthandler
import gc
import ntpath
import os
import pickle
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from attrs import evolve

from ...actors.definition.scenario import Scenario
from ...actors.state.hooks import Hooks
from ...actors.values.errors import EvenfallError
from ...runtime import pipes
from ..loading.hooks_file import load_hooks
from ..loading.load import load_scenario
from ..run import play
from .jobs import Job
from .seed_record import Erred, Played, observed
from .stoppers import Named

LAST_WORDS = "traceback.txt"


def _from_file(path: Path) -> Hooks:
    """With its folder off the path, the modules beside the file are run afresh too."""
    before = sys.path[:]
    sys.path[:] = [entry for entry in before if os.path.realpath(entry) != str(path.parent)]
    try:
        return load_hooks(path)
    finally:
        sys.path += [entry for entry in before if entry not in sys.path]


class _Player:
    def __init__(self, job: Job, folder: Path, last_words: IO[bytes]) -> None:
        self._job, self._last_words = job, last_words
        self._shipped = folder.resolve() / job.key
        self._scenario: Scenario | None = None
        self._fired: set[Named] = set()
        for name, content in job.files.items():
            (self._shipped / name).parent.mkdir(parents=True, exist_ok=True)
            (self._shipped / name).write_bytes(content)

    def _fresh_hooks(self) -> Hooks:
        job = self._job
        if job.hooks_file is None:
            return pickle.loads(job.hooks) if job.hooks else Hooks()
        # The hooks file is the first of those shipped.
        return _from_file(
            self._shipped / next(iter(job.files)) if job.files else Path(job.hooks_file)
        )

    def _play(self, seed: int) -> Played:
        hooks = self._fresh_hooks()
        if self._scenario is None:
            blank = Scenario(characters={}, origin=pickle.loads(self._job.source))
            self._scenario = load_scenario(blank, hooks=hooks)
        if self._job.timeout_s:
            # Its watchdog needs no GIL, so it ends even a hook that is stuck in C.
            faulthandler.dump_traceback_later(self._job.timeout_s, exit=True, file=self._last_words)
        try:
            with play(evolve(self._scenario, seed=seed, code=hooks)) as result:
                played = observed(result, seed, self._fired, seed in self._job.searched)
            self._fired |= played.used
            return played
        finally:
            faulthandler.cancel_dump_traceback_later()

    def _as_at_home(self, message: str) -> str:
        """With the client's folder, in either kind of slash, for that of the shipped files."""
        return message.replace(str(self._shipped), ntpath.dirname(self._job.hooks_file or ""))

    def __call__(self, seed: int) -> Played | Erred:
        try:
            played = self._play(seed)
            return evolve(played, turn_error=self._as_at_home(played.turn_error))
        except EvenfallError as error:
            message = str(error)
        except BaseException:
            message = traceback.format_exc().rstrip()
        return Erred(seed, self._as_at_home(message))


def _listen(requests: Iterator[Any], put: Callable[[Any], None], folder: Path) -> None:
    """The pipe closes however the parent ends, so no worker outlives it."""
    try:
        for request in requests:
            put(request)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


def main() -> None:
    source, replies = pipes.from_parent()
    requests = map(pickle.loads, pipes.received(source))
    if not (folder := next(requests, None)):
        return
    sys.stdout = sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace")
    tempfile.tempdir = str(folder)
    last_words = (folder / LAST_WORDS).open("wb")
    faulthandler.enable(last_words)
    inbox = SimpleQueue[tuple[Job | None, int]]()
    threading.Thread(target=_listen, args=(requests, inbox.put, folder), daemon=True).start()
    gc.freeze()
    while True:
        job, seed = inbox.get()
        if job:
            player = _Player(job, folder, last_words)
        outcome = player(seed)
        sys.stderr.flush()
        with suppress(OSError):  # The parent has gone, and `_listen` is about to end this process.
            pipes.send(replies, pickle.dumps(outcome))
