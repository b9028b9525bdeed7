"""What tests of every kind share."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EVENFALL = [sys.executable, "-P", "-m", "evenfall"]
LONG = bool(os.environ.get("EVENFALL_LONG"))
"""Whether to run the long form of the tests that have one."""
PATIENCE_S = 120
"""How long to wait for what must happen, even on a loaded machine."""


def cli(*arguments, cwd=None, env=None, input=None, timeout_s=300):
    """Run the command line in a process of its own."""
    return subprocess.run(
        [*EVENFALL, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout_s,
    )


def hearing_ctrl_c():
    """A shell has its background jobs ignore it, and that is inherited."""
    if sys.platform == "win32":
        return {}
    return {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}


def program(name, debian_package):
    """The path of a program that a test needs. Without it the test is skipped."""
    return shutil.which(name) or pytest.skip(f"needs {name}: apt install {debian_package}")


def until(condition):
    """Wait for a condition to give something true, and give that."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def doc(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(page, language):
    """A page's examples in one language."""
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
