"""Two ways in which a page's data is kept small."""

from collections.abc import Iterable
from typing import Any

Runs = list[list[Any]]
"""`[stop, value]` for each stop at which a value changes. Before the first it is null."""


def runs(values: Iterable[Any]) -> Runs:
    found: Runs = []
    for stop, value in enumerate(values):
        if value != (found[-1][1] if found else None):
            found.append([stop, value])
    return found


class Phrases(dict[str, int]):
    """Each piece of text is written once, and referred to by its index."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]
