"""Strict reading of single values, and of users' own data."""

import itertools
import math
import re
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any

from . import limits
from .errors import Problem, ProblemsError, clip, quoted, suggesting
from .fields import Plain
from .times import to_ms

_INTEGER = re.compile(r"[-+]?[0-9]{1,300}")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_OTHER_NUMBER = re.compile(r"[-+]?(0[xob][0-9a-fA-F_]+|[0-9][0-9.]*[_:][0-9_:.]*)")
"""What else YAML calls a number: `0x1f`, `1_0`, and `1:30` for ninety."""
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NULLS = frozenset({"", "~", "null", "Null", "NULL"})


def shown(value: object) -> str:
    if isinstance(value, Plain):
        return clip(value) if _NUMBER.fullmatch(value) else quoted(value)
    if isinstance(value, str):
        return f"the text {quoted(value)}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "empty"}[value]
    if isinstance(value, int | float):
        return repr(value) if isinstance(value, float) or abs(value) < 1e30 else "a huge number"
    if isinstance(value, Mapping):
        return "a mapping"
    return "a list" if isinstance(value, list | tuple) else f"a {type(value).__name__}"


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return shown(x)  # Python refuses to write out a number of thousands of digits.


brief = _Brief().repr
"""A value as Python writes it, cut short."""


def wrong(value: object, wanted: str, repair: str = "", meant: str | None = None) -> ProblemsError:
    text = f"is {shown(value)}, and must be {wanted}.{repair}{suggesting(meant)}"
    return ProblemsError([Problem((), text, of_key=True, suggestion=meant)])


def too_large(text: str) -> ProblemsError:
    return ProblemsError([Problem((), text, "too_large", of_key=True)])


def too_deep() -> ProblemsError:
    return too_large(limits.is_too_deep())


def is_null(value: object) -> bool:
    return value is None or (type(value) is Plain and value in NULLS)


def read_text(value: object, _: object = None) -> str:
    if type(value) is str and value.isascii() and len(value) <= limits.TEXT_CHARS:
        return value
    if not isinstance(value, str):
        repair = " Put it in quotes." if isinstance(value, int | float) else ""
        if isinstance(value, Mapping):
            repair = " If the text has a colon or braces in it, put it in quotes."
        elif isinstance(value, list):
            repair = " Give one value, with no brackets. If the text has them, put it in quotes."
        raise wrong(value, "text", repair)
    if len(value) > limits.TEXT_CHARS:
        raise too_large(f"is longer than the limit of {limits.TEXT_CHARS:,} characters.")
    try:
        return value.encode().decode()
    except UnicodeEncodeError:
        raise wrong(value, "whole Unicode characters", " It has half a surrogate pair.") from None


def is_quoted_number(value: object) -> bool:
    return type(value) is str and bool(_NUMBER.fullmatch(value))


def _repair(value: object) -> str:
    reads = is_quoted_number(value) or (type(value) is str and value.lower() in _TRUTHS)
    if isinstance(value, str) and re.fullmatch(r"[0-9.]+ ?(sec|min|h|day)[a-z]*", value):
        return " Give a bare number: times are in seconds, and a curve's in ticks."
    if type(value) is Plain and _OTHER_NUMBER.fullmatch(value):
        return " Write it in plain decimal digits."
    return " Leave out the quotes." if reads else ""


def _ungrouped(value: object) -> object:
    """YAML may write 86_400."""
    grouped = type(value) is Plain and re.fullmatch(r"[0-9]{1,3}(_[0-9]{3})+", value)
    return Plain(grouped[0].replace("_", "")) if grouped else value


def read_number(value: object, _: object = None) -> float:
    value = _ungrouped(value)
    number = float(value) if type(value) is Plain and _NUMBER.fullmatch(value) else value
    if isinstance(number, bool) or not isinstance(number, int | float):
        comma = isinstance(value, str) and re.fullmatch(r"-?\d+,\d+", value)
        raise wrong(value, "a number", " Write decimals with a point." if comma else _repair(value))
    if not -1e308 < number < 1e308:
        raise wrong(value, "a finite number, between -1e308 and 1e308")
    return float(number) + 0.0  # One spelling for zero, which has two.


def read_whole(value: object, _: object = None) -> int:
    if type(value) is int:
        return value
    if type(value) is Plain and _INTEGER.fullmatch(value):
        return int(value)
    try:
        number = read_number(value)
    except ProblemsError:
        number = math.nan
    if not number.is_integer():
        raise wrong(value, "a whole number", _repair(value))
    return int(number)


def read_truth(value: object, _: object = None) -> bool:
    truth = _TRUTHS.get(value.lower()) if type(value) is Plain else value
    if not isinstance(truth, bool):
        raise wrong(value, "true or false", _repair(value))
    return truth


def read_time(value: object, _: object = None) -> int:
    try:
        return to_ms(int(value) if type(value) is Plain and _INTEGER.fullmatch(value) else value)
    except ValueError:
        wanted = "a time such as 2025-01-02T00:00:00Z, or epoch milliseconds"
        raise wrong(value, wanted, _repair(value) if is_quoted_number(value) else "") from None


def resolved(scalar: Plain) -> Any:
    """What an unquoted scalar is where any type will do. `no`, `0451` and `1:30` stay text."""
    if scalar in NULLS:
        return None
    if scalar.lower() in ("true", "false"):
        return scalar.lower() == "true"
    if _LEADING_ZERO.match(scalar) or not _NUMBER.fullmatch(scalar):
        return read_text(scalar)
    return int(scalar) if _INTEGER.fullmatch(scalar) else read_number(scalar)


def read_data(value: object, _: object = None) -> Any:
    """A fresh copy of users' own data, which may be whatever JSON can hold."""
    return _copied(value, 0, itertools.count())


def _copied(value: object, depth: int, seen: Iterator[int]) -> Any:
    if depth > limits.NESTING:
        raise too_deep()
    if next(seen) > limits.FILE_VALUES:
        raise too_large(f"has more values than the limit of {limits.FILE_VALUES:,}.")
    if isinstance(value, str):
        return resolved(value) if type(value) is Plain else read_text(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        number = read_number(value)
        return int(value) if isinstance(value, int) else number
    if isinstance(value, list | tuple):
        return [_copied(item, depth + 1, seen) for item in value]
    if not isinstance(value, Mapping):
        raise wrong(value, "made of text, numbers, true, false, null, lists and mappings")
    if not all(isinstance(key, str) for key in value):
        raise wrong(value, "one whose keys are all text")
    return {read_text(key): _copied(item, depth + 1, seen) for key, item in value.items()}
