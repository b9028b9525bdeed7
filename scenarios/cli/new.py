"""`evenfall new`: starting a story."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...actors.values.errors import (
    ConflictError,
    InvalidError,
    StorageError,
    no_such,
)
from ..library import starter
from ..loading.joining import LIBRARY, bundled_names
from ..shared.shell_quote import command_line
from ..shared.words import listed, visible
from ..terminal.output import print_json
from ..terminal.sheet import Sheet


def new(
    path: Path,
    /,
    *,
    source: Annotated[str | None, Parameter(name="--from")] = None,
    json: bool = False,
) -> None:
    """Start a story: a commented scenario that passes as it is, with its hooks beside it.

    Parameters
    ----------
    path
        The file to write, such as inn.yaml. Nothing is ever overwritten.
    source
        Copy a bundled story: hollow-pines, harbour-watch, cafe, river-crossing, manor,
        othello or chalice.
    json
        Print the names of the files as JSON.
    """
    name, text, code = _model(source)
    path = _scenario_path(path)
    # With this ending, the hooks of `random.yaml` cannot pass for the module `random`.
    hooks = path.with_name(re.sub(r"\W", "_", path.stem) + "_hooks.py")
    text = re.sub(r"^hooks: \S+", f"hooks: {hooks.name}", text, flags=re.M)
    text = re.sub(
        rf"evenfall (run|test) {name}\b", lambda it: visible(command_line(it[1], path.name)), text
    )
    _create({path: text} if code is None else {path: text, hooks: code})
    if json:
        print_json({"scenario": str(path), "hooks": None if code is None else str(hooks)})
        return
    with Sheet() as sheet:
        sheet.say(f"Wrote {path}" + ("." if code is None else f", and its hooks in {hooks}."))
        sheet.heading("Next")
        steps = {
            "run": "play it once",
            "check": "find mistakes, after an edit",
            "test": "judge its expectations over many seeds",
        }
        for command, purpose in steps.items():
            pad = " " * (7 - len(command))
            sheet.line(f"  {command_line(command, path)}{pad}", (f"# {purpose}", "dim"))


def _model(source: str | None) -> tuple[str, str, str | None]:
    """A story's name, its scenario, and its hooks if it has any."""
    if source is None:
        return starter.NAME, starter.SCENARIO, starter.HOOKS
    names = bundled_names()
    if source not in names:
        raise no_such("bundled story", source, names, f"There are {listed(names)}.")
    hooks = LIBRARY / f"{source.replace('-', '_')}.py"
    code = hooks.read_text("utf-8") if hooks.exists() else None
    return source, (LIBRARY / f"{source}.yaml").read_text("utf-8"), code


def _scenario_path(given: Path) -> Path:
    if os.path.isdir(given):  # noqa: PTH112 - Path.is_dir raises for a name that is too long.
        return given / "story.yaml"
    if given.suffix.lower() in (".yaml", ".yml") or os.path.lexists(given):
        return given
    if given.suffix or given.name in ("", ".."):
        raise InvalidError(f"a new story is YAML, and {given} does not end in .yaml.")
    return given.with_suffix(".yaml")


def _create(files: Mapping[Path, str]) -> None:
    """All of them, or none."""
    made: list[Path] = []
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                made.append(path)
                file.write(text)
    except OSError as error:
        for own in made:
            own.unlink()
        if isinstance(error, FileExistsError):
            fault = f"{error.filename} exists, so nothing was written. Choose another name."
            raise ConflictError(fault) from None
        raise StorageError(f"cannot write {path}: {error.strerror}.") from None
