"""Release 1.0 as a peer, in a child process that does one call at a time.

    with release() as old:
        digest = old(play, "harbour-watch", seed=3)  # play(...) runs under 1.0
    with release(lambda: evenfall.open_world(scenario, db)) as old:
        old(night)  # await night(world), on a world that stays open

A function may import only 1.0, the standard library and the modules of this folder that need no
more. It should give plain data, since 1.0's records are not today's.
"""

import getpass
import os
import pickle
import subprocess
import sys
import tempfile
import traceback
import venv
import zipfile
from contextlib import contextmanager
from pathlib import Path

import cloudpickle
import trio

COMMIT = "af62a31cbd3e115f44a49dd464d6790e50cd242c"
HERE = Path(__file__).parent
PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"


def _environment():
    """Without PYTHONPATH, by which 1.0 or its workers would import today's code."""
    return {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def python():
    """An interpreter that has 1.0. The first call installs it from this repository's history."""
    name = f"evenfall-{COMMIT[:7]}-{sys.implementation.cache_tag}-{getpass.getuser()}"
    home = Path(tempfile.gettempdir(), name)
    if not home.exists():
        with tempfile.TemporaryDirectory() as folder:
            archive, source, fresh = (Path(folder, it) for it in ("1.0.zip", "source", "venv"))
            subprocess.run(
                ["git", "archive", "-o", archive, COMMIT], cwd=HERE.parents[1], check=True
            )
            with zipfile.ZipFile(archive) as files:
                files.extractall(source)
            venv.create(fresh, with_pip=True)
            install = [fresh / PYTHON, "-m", "pip", "install", "-q", source]
            subprocess.run(install, env=_environment(), stdout=sys.stderr, check=True)
            fresh.rename(home)  # Last, so that half an installation is never found.
    return home / PYTHON


@contextmanager
def release(opener=None, /, *args, **keywords):
    """Gives `old(function, *args, **keywords)`, which makes that call under 1.0 and waits for it.

    With an `opener`, the child stays in `async with opener(*args, **keywords) as world`, and each
    function is async and gets that world first.
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([python(), __file__], env=_environment(), **pipes) as child:

        def old(function, /, *args, **keywords):
            cloudpickle.dump((function, args, keywords), child.stdin)
            child.stdin.flush()
            result, failure = pickle.load(child.stdout)
            if failure:
                raise RuntimeError(f"Under 1.0:\n{failure}")
            return result

        old(opener, *args, **keywords)
        yield old
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)


def _serve():
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a story prints must not land among the answers.

    def answer(result=None, failure=None):
        answers.write(pickle.dumps((result, failure)))
        answers.flush()

    @contextmanager
    def telling_failure():
        try:
            yield
        except Exception:
            answer(failure=traceback.format_exc())

    def calls():
        while sys.stdin.buffer.peek(1):
            yield pickle.load(sys.stdin.buffer)

    async def hold(opened):
        async with opened as world:
            answer()
            for function, args, keywords in calls():
                with telling_failure():
                    answer(await function(world, *args, **keywords))

    opener, args, keywords = next(calls())
    if opener:
        trio.run(hold, opener(*args, **keywords))
        return
    answer()
    for function, args, keywords in calls():
        with telling_failure():
            answer(function(*args, **keywords))


if __name__ == "__main__":
    _serve()
