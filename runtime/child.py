"""How a child process begins: in a Python, or in a second copy of a frozen program.

A frozen program imports this at every start, so it imports next to nothing.
"""

import signal
import sys
from collections.abc import Sequence
from importlib import import_module

_FLAG = "--evenfall-child"
_IN_PYTHON = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import run; run(sys.argv[1])"
_answers_flag = False


def command_for(module: str) -> Sequence[str] | None:
    """What runs the module's `main` and imports from where this process does, if anything can.

    A frozen program that does not answer the flag would only be launched a second time.
    """
    if _answers_flag:
        return [sys.executable, _FLAG, module, *map(str, sys.path)]
    if getattr(sys, "frozen", False) or not sys.executable:
        return None
    return [sys.executable, "-P", "-c", _IN_PYTHON, module, *map(str, sys.path)]


def run(module: str) -> None:
    # Ctrl-C reaches every process in the terminal, and is the parent's to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import_module(module).main()


def answer_flag() -> None:
    """Called before a frozen program's own script, which a child must never reach."""
    global _answers_flag
    _answers_flag = True
    match sys.argv:
        case [_, flag, module, *path] if flag == _FLAG:
            sys.path[:] = path
            run(module)
            sys.exit()
