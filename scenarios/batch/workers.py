"""Worker processes, each playing one seed at a time, so that a crash fails no other.

They are plain subprocesses. Unlike a process pool's, they never import the user's `__main__`, and
a Dask worker, which is a daemon process, may start them.
"""

import pickle
import re
import shutil
import signal
import subprocess
import sysconfig
import tempfile
import threading
import time
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from ...runtime import pipes
from . import worker_main
from .jobs import Job
from .seed_record import Erred, Played

_PACKAGE = Path(__file__).parents[2]
_NOT_THE_USERS = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *(str(_PACKAGE / name) for name in ("actors", "runtime", "scenarios")),
)


def _whereabouts(last_words: str) -> str:
    """The outermost of the user's functions in a traceback of `faulthandler`'s: the hook."""
    # It writes what is not ASCII as Python's escapes.
    ours = tuple(it.encode("ascii", "backslashreplace").decode() for it in _NOT_THE_USERS)
    frames = re.findall(r'File "(.*)", line \d+ in (.*)', last_words)
    places = (
        f", in {name} ({Path(file).name})"
        for file, name in reversed(frames)
        # What is built in, or frozen into the program, has no whole path.
        if Path(file).is_absolute() and not file.startswith(ours)
    )
    return next(places, "")


class _Worker:
    def __init__(self) -> None:
        self.process = pipes.spawned("a batch", worker_main)
        self._folder = Path(tempfile.mkdtemp(prefix="evenfall-"))
        self._job_key = ""
        self._send(self._folder)

    def _send(self, message: object) -> None:
        assert self.process.stdin
        with suppress(OSError):  # The process has ended, which the next read shows.
            pipes.send(self.process.stdin, pickle.dumps(message))

    def play(self, job: Job, seed: int) -> Played | Erred | None:
        """None if the process ended instead."""
        assert self.process.stdout
        self._send((None if job.key == self._job_key else job, seed))
        self._job_key = job.key
        return next(map(pickle.loads, pipes.received(self.process.stdout)), None)

    def close(self) -> str:
        """Gives the traceback that it left, if any."""
        self.process.kill()
        with suppress(OSError), self.process:
            pass
        self.process.wait()
        path = self._folder / worker_main.LAST_WORDS
        last_words = path.read_text("ascii", "replace") if path.exists() else ""
        shutil.rmtree(self._folder, ignore_errors=True)
        return last_words

    def ending(self) -> str:
        code = self.process.returncode
        return next((it.name for it in signal.Signals if it == -code), f"exit status {code}")


class Workers:
    """As many workers as there are threads in `play`. A crashed seed is played `tries` times."""

    def __init__(self, tries: int = 1) -> None:
        self._tries = tries
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_closed = False
        self._alarm: threading.Timer | None = None

    def play(self, job: Job, seeds: Iterable[int]) -> list[Played | Erred]:
        return [self._timed(job, seed) for seed in seeds]

    def _timed(self, job: Job, seed: int) -> Played | Erred:
        started = time.perf_counter()
        return evolve(self._play(job, seed), seconds=time.perf_counter() - started)

    def _play(self, job: Job, seed: int) -> Played | Erred:
        for _ in range(self._tries):
            with self._lock:
                if self._is_closed:
                    raise CancelledError
                worker = self._idle.pop() if self._idle else _Worker()
                self._busy.add(worker)
            outcome = worker.play(job, seed)
            with self._lock:
                self._busy.remove(worker)
                if outcome and not self._is_closed:
                    self._idle.append(worker)
                    return outcome
            # A process closes its pipes a moment before its status is known.
            with suppress(subprocess.TimeoutExpired):
                worker.process.wait(5)
            last_words = worker.close()
            where = _whereabouts(last_words)
            if last_words.startswith("Timeout"):
                return Erred(seed, f"the run timed out{where}: the timeout is {job.timeout_s:g} s.")
        return Erred(seed, f"the run's process crashed{where}, with {worker.ending()}.")

    def rest_after(self, seconds: float) -> None:
        """Unless this is called again by then."""
        with self._lock:
            if self._alarm:
                self._alarm.cancel()
            self._alarm = threading.Timer(seconds, self._rest)
            self._alarm.daemon = True
            self._alarm.start()

    def _rest(self) -> None:
        """End the workers that have nothing to do."""
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.process.kill()
        self._rest()
