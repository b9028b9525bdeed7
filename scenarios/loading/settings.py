"""Settings: values by dotted key, as `--set` gives them, that replace a scenario's own."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...actors.state.curves import PARAMETERS
from ...actors.values import limits
from ...actors.values.errors import InvalidError, did_you_mean, quoted
from ...actors.values.fields import Plain, fold, nfc
from ...actors.values.scalars import is_null
from .key_paths import ROSTERS, key_in, lined_copy, name_of
from .yaml_document import read_document


def read_value(text: str, name: str) -> Any:
    """A value from the command line: YAML if it opens with a bracket or a quote, or else a word."""
    if text.lstrip()[:1] not in ("[", "{", "'", '"'):
        return Plain(nfc(text))
    value, slips = read_document(text.encode(errors="replace").decode(), name)
    if slips:
        raise InvalidError("\n".join(message for _, message in slips))
    return value


def read_pairs(pairs: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE` arguments."""
    given = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (equals and key.strip()):
            raise InvalidError(f"{quoted(pair)} is not KEY=VALUE. If a value has spaces, quote it.")
        given[key.strip()] = read_value(value, key)
    return given


def with_settings(data: Any, settings: Mapping[str, Any]) -> Any:
    """A setting that chooses another curve also drops the parameters of the old one."""
    for dotted, value in settings.items():
        data = _with_setting(data, dotted, value)
    for dotted, value in settings.items():
        *home, last = dotted.split(".")
        if home and fold(home[-1]).endswith("forgetting") and fold(last) == "curve":
            for name, curve in PARAMETERS.items():
                if not isinstance(value, str) or curve != fold(value):
                    data = _with_setting(data, ".".join([*home, name]), None)
    return data


def _with_setting(data: Any, dotted: str, value: Any) -> Any:
    """The data with one value replaced. A list's entries go by number, by id or by name."""
    place = f"setting {quoted(dotted)[1:-1]}"
    limits.at_most(limits.NESTING, dotted.count("."), "levels in a setting")

    def put(here: Any, steps: list[str], is_roster: bool) -> Any:
        if not steps:
            return value
        if not (is_null(here) or isinstance(here, Mapping | list | tuple)):
            raise InvalidError(
                f"{place}: there is a single value here, with no {quoted(steps[0])}."
            )
        step, copy = steps[0], lined_copy({} if is_null(here) else here)
        key = key_in(copy, step)
        if key is None and (isinstance(copy, list) or (is_roster and steps[1:])):
            known = (name for name in map(name_of, copy) if name)
            raise InvalidError(f"{place}: there is no {quoted(step)}.{did_you_mean(step, known)}")
        in_params = fold(dotted.partition(".")[0]) == "params" and here is not data
        if key is None and in_params and (repair := did_you_mean(step, map(str, copy))):
            raise InvalidError(f"{place}: there is no {quoted(step)}.{repair} If not, declare it.")
        key = step if key is None else key
        inner: Any = copy.get(key) if isinstance(copy, dict) else copy[key]
        rest = steps[1:]
        if is_roster and isinstance(copy, dict) and isinstance(inner, str) and not is_null(inner):
            inner = {"name": inner}
        if isinstance(copy, list) and rest and not step.isdigit():
            inner = {inner: None} if isinstance(inner, str) else inner
            rest = rest if "id" in inner else [name_of(inner) or step, *rest]
        is_new = isinstance(copy, dict) and key not in copy
        copy[key] = put(inner, rest, here is data and fold(step) in ROSTERS)
        if is_new or not rest:
            copy.lines[key] = place
        return copy

    return put(data, nfc(dotted).split("."), False)
