"""Finding all of a scenario's faults at once, and none that only follows from another."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...actors.definition.scenario import Scenario
from ...actors.values.convert import structure
from ...actors.values.errors import KeyPath, Problem, ProblemsError
from ...actors.values.fields import fold
from .key_paths import ROSTERS, as_first_given, follow, name_of, without

Check = Callable[[Scenario], tuple[Scenario, list[Problem]]]
_NUMBERED = re.compile(r"[- ]\d+$")
_ROUNDS = 8
"""Leaving out a value can leave its parent short of a required key, which then goes too."""


def checked(data: Any, check: Check) -> tuple[Scenario | None, list[Problem]]:
    """Convert and check. What has the wrong shape is left out, to look for wrong names beyond."""
    shapes: list[Problem] = []
    lost: set[str] = set()
    for _ in range(_ROUNDS):
        try:
            converted = structure(data, Scenario)
        except ProblemsError as found:
            shapes = shapes or list(found.problems)
            paths = [_to_leave_out(data, fault) for fault in found.problems]
            if not all(paths):
                break
            for fault, path in zip(found.problems, paths, strict=True):
                lost.update(_words(follow(data, path)[1]), _names(data, fault.path))
            data = without(data, paths)
            continue
        scenario, problems = check(converted)
        if not (shapes or problems):
            return scenario, []
        own = _without_echoes(data, problems, lost) or ([] if shapes else problems)
        return None, shapes + [it._replace(path=as_first_given(data, it.path)) for it in own]
    return None, shapes


def _declaration(path: KeyPath) -> KeyPath:
    """The start of a path that leads into the declaration of a name, or nothing."""
    steps = ["ensure", *(fold(str(step)) for step in path)]
    for index in range(len(path) - 1, 0, -1):
        if steps[index - 1] in ("ensure", "commit", "params") and (
            steps[index] in ROSTERS or steps[index] == "facts"
        ):
            return path[: index + 1]
    return ()


def _to_leave_out(data: Any, fault: Problem) -> KeyPath:
    """The least that must go. Nothing, if the rest could not be judged without it."""
    keys = (*fault.path[-1:], fault.suggestion if fault.names_key else None)
    about = {fold(str(key)) for key in keys if key}
    if fault.kind == "too_large" or about & {"vocabulary", "hooks"}:
        return ()
    if fault.path and fold(str(fault.path[0])) in ("rules", "goals", "actions", "arcs"):
        # Without one of its clauses, an entry's variables would look unbound.
        return follow(data, fault.path[:2])[0]
    declaration = _declaration(fault.path)
    section = fold(str(declaration[-2])) if declaration else "facts"
    # With a default in place of what was meant, right uses of it would look wrong.
    reshapes = section == "predicates" or "type" in about
    return follow(data, declaration if section != "facts" and reshapes else fault.path)[0]


def _words(value: Any) -> Iterator[str]:
    """Whatever in a value might be a name."""
    if isinstance(value, str):
        yield from (value, *(word.strip() for word in value.split(",", 1000)))
    elif isinstance(value, Mapping | list | tuple):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _words(item)


def _names(data: Any, path: KeyPath) -> list[str]:
    """The id and name of the declaration that a path leads into."""
    declaration = _declaration(path)
    if not declaration:
        return []
    entry = follow(data, declaration)[1]
    values = [follow(entry, (key,))[1] for key in ("id", "name")]
    return [it for it in (declaration[-1], name_of(entry), *values) if isinstance(it, str)]


def _without_echoes(data: Any, problems: Sequence[Problem], lost: set[str]) -> list[Problem]:
    """A name whose declaration is at fault is not missing wherever it is used."""
    homes: dict[str, KeyPath | None] = dict.fromkeys(lost)
    for problem in problems:
        for name in _names(data, problem.path):
            homes.setdefault(name, _declaration(problem.path))

    def is_echo(problem: Problem) -> bool:
        missing = problem.missing
        names = () if missing is None else (missing, _NUMBERED.sub("", missing))
        return any(name in homes and homes[name] != _declaration(problem.path) for name in names)

    return [problem for problem in problems if not is_echo(problem)]
