"""Running one command: its arguments, its streams and its exit status."""

import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from cyclopts import App, CycloptsError, Parameter

from ...actors.values.errors import EvenfallError
from ..terminal.output import remark
from .lifeline import connect_if_named

_ABOUT = "Stories in which characters know different things, forget, gossip and are wrong."
COMMANDS = (
    "run",
    "play",
    "test",
    "serve",
    "ask",
    "new",
    "check",
    "report",
    "diff",
    "fork",
    "compact",
    "erase",
    "export",
    "schema",
)
INTERRUPTED = 130


def _version() -> str:
    from importlib.metadata import version

    return version("evenfall")


def app_of(commands: Sequence[str]) -> App:
    """A command is the function of its name, in the module of its name. Only those are imported."""
    app = App(
        name="evenfall",
        help=_ABOUT,
        version=_version,
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_value",
    )
    for order, name in enumerate(commands):
        app.command(getattr(import_module(f"{__package__}.{name}"), name), sort_key=order)
    return app


def dispatch(arguments: Sequence[str]) -> int:
    # A program with no console may give no standard error.
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    named = [name for name in arguments[:1] if name in COMMANDS]
    try:
        command, bound, _ = app_of(named or COMMANDS).parse_args(
            arguments, print_error=False, exit_on_error=False
        )
        if not getattr(command, "__module__", "").startswith("evenfall."):
            return int(command(*bound.args, **bound.kwargs) or 0)
        # Whatever a hook prints goes to standard error. Results go out through `output`.
        with redirect_stdout(sys.stderr):
            return int(command(*bound.args, **bound.kwargs) or 0)
    except CycloptsError as error:
        connect_if_named(arguments)
        remark(f"{error}\nSee `{' '.join(['evenfall', *named])} --help`.")
    except EvenfallError as error:
        remark(str(error))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    except OSError as error:
        remark(str(error))
    except Exception:
        traceback.print_exc()
    return 2
