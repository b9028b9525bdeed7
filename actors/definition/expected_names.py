"""Checking the names in expectations against what the story declares."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from attrs import evolve

from ..operations.references import References
from ..values.errors import KeyPath, no_such, problem_of
from ..values.fields import Ref
from .casting import Candidates, candidates
from .expectations import Check, Expectation

C = TypeVar("C", bound=Check)


def _roles(
    wanted: Mapping[str, Sequence[str]], path: KeyPath, references: References, casting: Candidates
) -> dict[str, Sequence[str]]:
    """A value need not be a candidate, or `--set` could not fix the role to another."""
    roles, known = dict(wanted), candidates(casting)
    for role, values in wanted.items():
        if role not in known:
            error = no_such("role", role, known, "Declare it under `casting`.")
            references.problems.append(problem_of(error, *path, role))
        elif all(it in references.stage.entities for it in known[role]):
            roles[role] = [
                references.resolved_as(it, Ref("anything"), *path, role) for it in values
            ]
    return roles


def with_ids(it: C, path: KeyPath, references: References, casting: Candidates) -> C:
    check: Check = it
    under = *path, it.key
    if isinstance(check, Expectation) and check.if_:
        check = evolve(check, if_=with_ids(check.if_, (*path, "if"), references, casting))
    parts = (with_ids(part, (*under, at), references, casting) for at, part in enumerate(it.parts))
    resolved = evolve(
        check,
        request=references.resolved(it.request, *under),
        is_=references.pattern(it.is_, (*path, "is"), it.key),
        parts=tuple(parts),
        casting=it.casting and _roles(it.casting, under, references, casting),
    )
    assert isinstance(resolved, type(it))
    return resolved
