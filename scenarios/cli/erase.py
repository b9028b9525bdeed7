"""`evenfall erase`: removing words from a saved world, for good."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...actors.erasure.job import erase_in, outcome_of
from ...actors.erasure.plan import Erasure, targets_of
from ...actors.operations.table import Writes
from ...actors.values.prose import in_quotes
from ...runtime.rewrite_file import rewrite_file
from ...runtime.saved_world import moment_of, read_world
from ..shared.words import counted
from ..terminal.output import print_json
from ..terminal.progress import progress
from ..terminal.sheet import Sheet


def erase(
    db: Path,
    /,
    *,
    character: str | None = None,
    events: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    text: str | None = None,
    dry_run: bool = False,
    json: bool = False,
) -> None:
    """Remove words from a saved world, on every branch. It cannot be undone.

    Parameters
    ----------
    db
        The saved world, which must not be running.
    character
        Erase all that this character said, with its name and profile.
    events
        Erase what the events with these ids say.
    text
        Erase every piece of text that contains this, in any letter case.
    dry_run
        List the pieces that would go, and erase nothing.
    json
        Print the result as JSON.
    """
    request = Writes.erase.parse(
        {"character": character, "events": events or [], "text": text, "dry_run": dry_run}
    )
    with read_world(db) as saved:
        present = moment_of(saved)
        result = Erasure(present, request).result if dry_run else None
        targets_of(present, request)  # Here too, since opening an older file to write migrates it.
    if result is None:
        with progress("erasing", 100, patience_s=0.5) as show:
            job = partial(erase_in, request)
            result = outcome_of(rewrite_file(db, job, lambda done: show(round(100 * done))))
    if json:
        print_json(result)
        return
    with Sheet() as sheet:
        verb = "Would erase" if dry_run else "Erased"
        sheet.say(f"{verb} {counted(result.count, 'piece')} of text from {db}.")
        for piece in result.pieces:
            sheet.line("  ", in_quotes(piece))
        if result.ids:
            sheet.say(f"These ids contain the text, and stay: {', '.join(result.ids)}")
