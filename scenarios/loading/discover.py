"""Finding the scenarios in a folder."""

import json
import os
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...actors.values import limits
from ...actors.values.errors import EvenfallError, NotFoundError
from ...actors.values.fields import fold
from .joining import Joiner, bundled_names
from .load import SUFFIXES
from .yaml_document import read_document

_SIGNS = ("characters", "expect", "include")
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


def _parts_of(path: Path) -> set[Path]:
    """The files that it includes, however far it can be read."""
    joiner = Joiner(str(path))
    with suppress(EvenfallError):
        joiner.joined(joiner.read(path, str(path)), path.parent, (path.resolve(),))
    return joiner.files


def _stands_alone(path: Path, parts: Container[Path]) -> bool:
    return path.resolve() not in parts or path.stem.lower().endswith(".story")


def scenarios_in(folder: Path, passed_over: Callable[[Path], object]) -> list[Path]:
    """At any depth, in order of path. A file that another includes is not one by itself."""
    found, others = [], []
    for path in sorted(_candidates(folder)):
        if _is_scenario(path):
            found.append(path)
        elif path.suffix.lower() != ".json":
            others.append(path)
    parts = set[Path]().union(*map(_parts_of, found))
    # In a cycle, every file is a part.
    found = [it for it in found if _stands_alone(it, parts)] or found
    for path in others:
        if path.resolve() not in parts:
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
