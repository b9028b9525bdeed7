"""Drawing a value for each role."""

from collections.abc import Mapping, Sequence

from ..operations.base import once_each
from ..values import random_draws
from ..values.errors import InvalidError

Candidates = Mapping[str, str | Sequence[str]]


def candidates(casting: Candidates) -> dict[str, Sequence[str]]:
    return {role: [it] if isinstance(it, str) else once_each(it) for role, it in casting.items()}


def drawn(casting: Candidates, seed: int, settled: Mapping[str, str]) -> dict[str, str]:
    """In order, and never the same value twice. A role that is `settled` keeps its value."""
    choices = {
        role: [settled[role]]
        if role in settled
        else sorted(values, key=lambda it: random_draws.key(seed, 0, it, f"casting {role}"))
        for role, values in candidates(casting).items()
    }
    roles: dict[str, str] = {}
    for role, values in list(choices.items()):
        free = (
            it for it in values if it not in roles.values() and can_fill(choices | {role: [it]})
        )
        if (value := next(free, None)) is None:
            raise InvalidError(
                "roles never share a value, and there are too few to go round. Add some."
            )
        roles[role], choices[role] = value, [value]
    return roles


def can_fill(choices: Mapping[str, Sequence[str]]) -> bool:
    """Whether every role can have a value of its own, by moving others to make room."""
    holders: dict[str, str] = {}

    def place(role: str, tried: set[str]) -> bool:
        for value in choices[role]:
            if value not in tried:
                tried.add(value)
                if value not in holders or place(holders[value], tried):
                    holders[value] = role
                    return True
        return False

    return all(place(role, set()) for role in choices)
