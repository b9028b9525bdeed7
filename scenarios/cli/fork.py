"""`evenfall fork`: a copy of a saved world, up to a moment."""

from pathlib import Path

from ...runtime.saved_world import read_world
from ..loading.settings import read_value
from ..shared.shell_quote import command_line
from ..terminal.output import print_json
from ..terminal.sheet import Sheet


def fork(
    db: Path, /, out: Path, *, at: str | None = None, no_history: bool = False, json: bool = False
) -> None:
    """Copy a saved world up to a moment, to play on from there differently.

    Parameters
    ----------
    db
        The saved world. It is left as it is.
    out
        The new file, which must not exist.
    at
        The tick or bookmark at which the copy ends. By default, the present.
    no_history
        Copy that one moment, with only what it needs of its past.
    json
        Print the copy's status as JSON.
    """
    with read_world(db) as world:
        world.fork(out, at=None if at is None else read_value(at, "at"), history=not no_history)
    with read_world(out) as copy:
        status = copy.status()
    if json:
        print_json(status)
        return
    with Sheet() as sheet:
        sheet.say(f"{out} is {status.name} up to {status.timescale} {status.tick}. To play on:")
        sheet.line("  ", command_line("run", "SCENARIO", "--db", out, "--resume"))
