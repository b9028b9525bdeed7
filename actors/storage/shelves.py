"""A view's shelf in the file: a row for each entry that has changed since the snapshot before."""

from typing import Any

from msgspec.structs import replace

from ..state.canon import Facts
from ..state.mind import Mind
from ..state.shelf import Shelf
from ..state.stage import Stage
from .lineage import Lineage
from .reader import Reader

MOST_IN_A_SNAPSHOT = 128
"""A shelf with more entries is kept in rows of its own."""


class StoredShelf:
    """The rows from the moment `since` up to the end of a lineage."""

    def __init__(self, reader: Reader, actor: str, lineage: Lineage, since: int) -> None:
        self._reader, self._actor, self.since, self.until = reader, actor, since, lineage.last
        self._lineage, self._known = lineage.between(since, lineage.last), dict[str, Any]()

    def get(self, key: str) -> Any:
        if key not in self._known:
            query = "SELECT moment AS place, body FROM shelves WHERE actor = ? AND name = ?"
            rows = self._reader.scan(query, [self._actor, key], self._lineage, downward=True)
            self._known[key] = self._decoded(next(rows, (0, None))[1])
        return self._known[key]

    def items(self) -> dict[str, Any]:
        query = "SELECT name, moment, body FROM shelves WHERE actor = ? ORDER BY name, moment"
        rows = self._reader.rows(query, self._actor)
        latest = {name: body for name, moment, body in rows if self._lineage.includes(moment)}
        for name in latest.keys() - self._known.keys():
            self._known[name] = self._decoded(latest[name])
        return self._known.copy()

    def _decoded(self, body: bytes | None) -> Any:
        return body and self._reader.decoded(self._reader.decoder.shelved, body)


def shelf_of(view: object) -> Shelf | None:
    if isinstance(view, Stage):
        return view.facts.shelf
    return view.hidden if isinstance(view, Mind) else None


def with_shelf(view: Stage | Mind, stored: StoredShelf) -> Stage | Mind:
    shelf = Shelf(stored=stored)
    return (
        replace(view, facts=Facts(shelf))
        if isinstance(view, Stage)
        else replace(view, hidden=shelf)
    )
