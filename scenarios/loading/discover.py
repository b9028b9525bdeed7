"""Finding the scenarios in a folder."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ...actors.values import limits
from ...actors.values.errors import EvenfallError, NotFoundError
from ...actors.values.fields import fold
from .load import SUFFIXES, bundled_names
from .yaml_document import read_document

_SIGNS = ("characters", "expect")
_SIGN = re.compile(rf"""^(\s*{{?\s*"|'?)({"|".join(_SIGNS)})["']?\s*:""", re.M | re.I)


def _is_scenario(path: Path) -> bool:
    """A broken scenario is still one, so that a slip in a file cannot turn its tests off."""
    if path.stem.lower().endswith(".story"):
        return True
    try:
        with path.open("rb") as file:
            source = file.read(limits.FILE_BYTES)
    except OSError:
        return True
    text = source.decode(json.detect_encoding(source), "replace")
    try:
        data = read_document(text, path.name)[0]
    except EvenfallError:
        return bool(_SIGN.search(text))
    return isinstance(data, Mapping) and any(fold(key) in _SIGNS for key in data)


def _candidates(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        is_foreign = "pyvenv.cfg" in files
        folders[:] = [
            name for name in folders if not (is_foreign or name[0] == "." or name == "node_modules")
        ]
        for name in files:
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                yield Path(parent, name)


def scenarios_in(folder: Path, passed_over: Callable[[Path], object]) -> list[Path]:
    """At any depth, in order of path."""
    found = []
    for path in sorted(_candidates(folder)):
        if _is_scenario(path):
            found.append(path)
        elif path.suffix.lower() != ".json":
            passed_over(path)
    if not found:
        raise NotFoundError(
            f"there is no scenario in the folder {folder}. One is a YAML or JSON file with "
            "`characters` in it."
        )
    return found


def scenarios_at(
    given: str | os.PathLike[str], remark: Callable[[str], object]
) -> Sequence[str | os.PathLike[str]]:
    """A folder's scenarios, or else what was given. A folder with none hides no bundled story."""
    if not os.path.isdir(given):  # noqa: PTH112 - Path.is_dir raises for a name that is too long.
        return [given]
    try:
        return scenarios_in(
            Path(given), lambda path: remark(f"Passed over {path}, which has no `characters`.")
        )
    except NotFoundError:
        if given in bundled_names():
            return [given]
        raise
