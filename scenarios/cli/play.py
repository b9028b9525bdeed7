"""`evenfall play`: be one of a story's characters."""

import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...actors.values.errors import ConflictError, EvenfallError, suggesting
from ..loading.settings import read_pairs
from ..open_world import prepared
from ..playing.playthrough import Playthrough
from ..shared.safe_write import check_target
from ..start import start
from ..terminal.output import results
from ..terminal.sheet import Sheet
from .options import SetOption


def play(
    scenario: str,
    /,
    *,
    character: Annotated[str, Parameter(name="--as")],
    seed: int | None = None,
    settings: SetOption = None,
    author: bool = False,
    script: Path | None = None,
) -> None:
    """Play a story as one of its characters, knowing only what it knows.

    Parameters
    ----------
    scenario
        A file, or a bundled story.
    character
        The character to play. It makes no choices of its own meanwhile.
    seed
        The seed, in place of the scenario's.
    settings
        KEY=VALUE replaces a value of the scenario. May be repeated.
    author
        Start with the author's switch on, which allows `why` and marks lies.
    script
        At the end, write the playthrough to this new file, as a scenario with a script.
    """
    if script and script.exists():
        raise ConflictError(f"{script} exists. Choose another name.")
    if script:
        check_target(script)
    story = prepared(scenario, seed, settings=read_pairs(settings or ()))
    assert story.declared
    me = story.declared.character(character)
    story = prepared(story, seed, settings={"players": [*story.players, me.id]})
    with start(story, notices=()) as world:
        sitting = Playthrough(world, me.id, scenario, settings or (), is_author=author)
        with Sheet() as sheet:
            sheet.say(f"{story.name}. You are {me.name}. Type help for the commands.")
            sitting.know(sheet)
            sitting.look(sheet)
        for line in filter(None, map(str.strip, _typed(sitting))):
            if line.casefold() in ("quit", "exit"):
                break
            with Sheet() as sheet:
                try:
                    sitting.obey(sheet, line)
                except EvenfallError as error:
                    sheet.say(_without_spoilers(error, sitting), "yellow")
        if script:
            with Sheet() as sheet:
                sitting.save(sheet, str(script))


def _without_spoilers(error: EvenfallError, sitting: Playthrough) -> str:
    """A misspelling must not suggest what the character has never heard of."""
    is_known = error.suggestion in (None, *sitting.completions())
    return str(error) if is_known else str(error).replace(suggesting(error.suggestion), "")


def _typed(sitting: Playthrough) -> Iterator[str]:
    """Plain lines from a pipe, each echoed. At a terminal, Tab completes and Ctrl-D ends."""
    if not (sys.stdin.isatty() and results().isatty()):
        for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace"):
            with Sheet() as sheet:
                sheet.line()
                sheet.line("> ", line.strip())
            yield line
        return
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.output import create_output

    completer = WordCompleter(sitting.completions, ignore_case=True, WORD=True)
    session = PromptSession[str](
        "\n> ", completer=completer, complete_while_typing=False, output=create_output(results())
    )
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield session.prompt()
