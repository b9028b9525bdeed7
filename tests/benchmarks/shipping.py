"""Frozen programs, built as docs/shipping.md says: their size, and how soon a sidecar answers."""

import re
import shutil
import subprocess
import sys
import venv
from functools import partial
from pathlib import Path

import trio
from aims import at_most, timed
from bench import scratch, side_by_side

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "shipping.md").read_text("utf-8")
_NOT_SOURCE = shutil.ignore_patterns(".*", "build", "docs", "tests", "__pycache__")
_REQUEST = b'{"jsonrpc": "2.0", "id": 1, "method": "status"}\n'


def script(name):
    """One of the page's scripts."""
    return re.search(rf"```python\n(# {name}.py\n.*?)```", PAGE, re.DOTALL)[1]


def executable(folder):
    return shutil.which(folder.name, path=folder)


class Workshop:
    """A new environment in `folder`, with PyInstaller and a copy of this checkout to install."""

    def __init__(self, folder):
        self.folder = folder
        self.source = shutil.copytree(ROOT, folder / "source", ignore=_NOT_SOURCE)
        venv.create(folder / "shipping", with_pip=True)
        self.programs = folder / "shipping" / ("Scripts" if sys.platform == "win32" else "bin")
        self.run("pip", "install", "-q", "pyinstaller")

    def run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        subprocess.run(command, cwd=self.folder, stdout=sys.stderr, check=True)

    def install(self, *options, extras=""):
        self.run("pip", "install", "-q", *options, f"{self.source}{extras}")

    def freeze(self, name, code):
        """Gives the folder that is shipped."""
        (self.folder / f"{name}.py").write_text(code, "utf-8")
        self.run("pyinstaller", f"{name}.py")
        return self.folder / "dist" / name


def _megabytes(folder):
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def _first_answer(program):
    """The time to end is counted too, and is small."""
    command = [program, "serve", "othello", "--stdio"]
    return partial(subprocess.run, command, input=_REQUEST, capture_output=True, check=True)


def measure():
    with scratch() as folder:
        workshop, built = Workshop(folder), {}
        for extras in ("", "[server]", "[server,meaning]"):
            workshop.install(extras=extras)
            built[extras] = workshop.freeze(f"sidecar{len(built)}", script("sidecar"))
            size = _megabytes(built[extras])
            zipped = Path(shutil.make_archive(folder / "zipped", "zip", built[extras]))
            label = f"A sidecar of evenfall{extras} / zipped"
            yield label, size, zipped.stat().st_size / 1e6, "MB"
        works = {
            "frozen": _first_answer(executable(built["[server]"])),
            "installed": _first_answer(workshop.programs / "evenfall"),
        }
        times = trio.run(partial(side_by_side, 15, **works))
        yield timed("Launching othello, one answer and the end: frozen / not", times, at_most(1.5))
