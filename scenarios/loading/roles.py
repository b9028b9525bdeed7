"""Putting the draw of a scenario's `casting` in place of its `$roles`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...actors.definition.casting import candidates, drawn
from ...actors.reasoning.patterns import PROSE_KEYS, VARIABLE, spelt
from ...actors.values import limits
from ...actors.values.convert import structure_under
from ...actors.values.errors import KeyPath, Problem, ProblemsError, Within, quoted
from ...actors.values.fields import Id, Label, fold
from ...actors.values.scalars import is_null
from .key_paths import follow

_TAKEN = ("me", "place", "carrier")


def casting_in(data: Any) -> dict[str, Sequence[str]]:
    """It raises a `ProblemsError` for one that cannot be drawn."""
    found, given, _ = follow(data, ("casting",))
    casting = (
        candidates(structure_under("casting", given, Mapping[Id, Label | Sequence[Label]]))
        if found
        else {}
    )
    problems = list[Problem]()
    with Within(("casting",), problems):
        limits.at_most(limits.CASTING, sum(map(len, casting.values())), "values in `casting`")
        drawn(casting, 0, {})
    for role in casting:
        if not VARIABLE.fullmatch(f"${role}"):
            problems.append(
                Problem(
                    ("casting", role),
                    f"a role is a word that begins with a letter, and {quoted(role)} is not.",
                )
            )
        elif role in _TAKEN:
            problems.append(
                Problem(
                    ("casting", role), f"${role} is a variable already. Give the role another name."
                )
            )
    if casting:
        problems += _clashes(data, casting, ())
    if problems:
        raise ProblemsError(problems)
    return casting


def _clashes(value: Any, casting: Mapping[str, object], path: KeyPath) -> Iterator[Problem]:
    """Only a variable can follow `as` or `per`."""
    if isinstance(value, Mapping | list | tuple):
        for key, it in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _clashes(it, casting, (*path, key))
    elif (
        isinstance(value, str)
        and path[0] in ("rules", "goals", "actions")
        and {"as", "per"} & set(path[-2:])
        and value.removeprefix("$") in casting
    ):
        yield Problem(
            path,
            f"{value} is a role in `casting`, so it cannot be a variable too. Rename one of them.",
        )


def with_roles(data: Any, roles: Mapping[str, str]) -> Any:
    """An id stands for a role, but in prose a name does. An expectation keeps its own name."""
    ids = {f"${role}": it for role, it in roles.items()}
    names = {variable: _name_of(data, it) for variable, it in ids.items()}

    def put(value: Any, key: str, section: str) -> Any:
        if isinstance(value, str):
            is_kept = "$" not in value or (section, key) == ("expect", "name")
            return (
                value if is_kept else type(value)(spelt(value, names if key in PROSE_KEYS else ids))
            )
        if isinstance(value, list | tuple):
            return [put(it, key, section) for it in value]
        if not isinstance(value, Mapping):
            return value
        return {
            put(name, "", section): put(it, fold(str(name)), section or fold(str(name)))
            for name, it in value.items()
        }

    return put(data, "", "") if roles else data


def _name_of(data: Any, value: str) -> str:
    for section in ("characters", "things", "spaces"):
        found, entry, _ = follow(data, (section, value))
        name = entry if isinstance(entry, str) else follow(entry, ("name",))[1]
        if len(found) > 1 and isinstance(name, str) and not is_null(name):
            return str(name)
    return value
