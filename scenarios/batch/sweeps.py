"""Sweeps: reading one from the command line, and writing its values back."""

import itertools
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from ...actors.values.errors import InvalidError, ProblemsError, quoted
from ...actors.values.fields import Plain
from ...actors.values.scalars import is_null, read_data
from ..loading.settings import read_value

_TOKENS = re.compile(r"""(?<![^\s,\[{:])("(?:\\.|[^"\\])*"|'(?:''|[^'])*')|.""", re.S)


def _split(text: str) -> list[str]:
    """At each comma that is outside brackets and quotes."""
    parts, depth = [""], 0
    for token in (match[0] for match in _TOKENS.finditer(text)):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def read_sweeps(arguments: Sequence[str]) -> dict[str, list[Any]]:
    """`KEY=A,B` arguments."""
    sweeps: dict[str, list[Any]] = {}
    for argument in arguments:
        key, _, text = argument.partition("=")
        key, values = key.strip(), _split(text)
        if not (key and all(values)):
            raise InvalidError(f"--sweep takes KEY=A,B, and {quoted(argument)} is not that.")
        if key in sweeps:
            raise InvalidError(f"{quoted(key)} is swept twice. Give all its values at once.")
        sweeps[key] = [read_value(value, key) for value in values]
    return sweeps


def grid(sweep: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """Every combination, with the last key changing fastest."""
    axes = []
    for key, values in sweep.items():
        listed = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        axes.append(list(values) if listed else [])
        if not axes[-1]:
            raise InvalidError(f"the sweep of {quoted(key)} needs a list of one or more values.")
    return [dict(zip(sweep, values, strict=True)) for values in itertools.product(*axes)]


def as_data(value: Any) -> Any:
    """A setting as JSON would have it."""
    try:
        return read_data(value)
    except ProblemsError:
        return str(value)


def as_typed(value: Any) -> str:
    """The text that `--set` reads as this value."""
    if isinstance(value, Plain):
        return str(value)
    if isinstance(value, Mapping):
        pairs = (f"{as_typed(key)}: {as_typed(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join('null' if is_null(it) else as_typed(it) for it in value)}]"
    if isinstance(value, date):
        return value.isoformat()
    is_word = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w-]*", value)
    if is_word and value.lower() not in ("true", "false", "null"):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)
