"""Loading an actor's view from its last snapshot and the changes since."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..state.clock_state import ClockState, clock_after
from ..state.log import CLOCK, STAGE
from ..state.mind import BLANK
from ..state.mind_editor import mind_after
from ..state.stage import Stage
from ..state.stage_editor import stage_after
from .lineage import Lineage
from .reader import Reader

_CACHED_VIEWS = 2048


ROW_BYTES = 128
"""What a row of changes is reckoned to cost beyond its body, in deciding when to snapshot."""


class Loaded(NamedTuple):
    """An actor's view, the moment of its last change, and the bytes that it took to make."""

    view: Any
    moment: int = 0
    snapshot_bytes: int = 0
    change_bytes: int = 0


_STATES: dict[str, tuple[Any, Callable[[Any, Any], Any]]] = {
    CLOCK: (ClockState(), clock_after),
    STAGE: (Stage(), stage_after),
}
_LAST_LOADED = WeakKeyDictionary[Reader, dict[str, Loaded]]()
"""Kept apart from the reader, so that a log leads to nobody's mind."""


def blank_view(actor: str) -> tuple[Any, Callable[[Any, Any], Any]]:
    """An actor before anything has happened, and the function that gives it after some changes."""
    return _STATES.get(actor, (BLANK, mind_after))


def load_view(reader: Reader, actor: str, lineage: Lineage) -> Loaded:
    """An actor's view, from its last snapshot or, if nearer, from the view last loaded."""
    decode, known = reader.decoder.changes(actor), _LAST_LOADED.setdefault(reader, {})
    blank, after = blank_view(actor)

    def replayed(view: Any, rows: list[Any]) -> Any:
        changes = (change for _, body in rows for change in decode(body))
        return reader.decoded(partial(after, view), changes)

    start = known.get(actor)
    if start is None or not lineage.includes(start.moment):
        start = Loaded(blank)
    snapshots = "SELECT moment AS place, body FROM snapshots WHERE actor = ?"
    since = reader.scan(snapshots, [actor], lineage, downward=True, start=start.moment + 1)
    if row := next(since, None):
        start = Loaded(replayed(blank, [row]), row[0], len(row[1]))
    changes = "SELECT moment AS place, body FROM changes WHERE actor = ?"
    if rows := list(reader.scan(changes, [actor], lineage, start=start.moment + 1)):
        size = start.change_bytes + sum(len(body) + ROW_BYTES for _, body in rows)
        start = Loaded(
            view=replayed(start.view, rows),
            moment=rows[-1][0],
            snapshot_bytes=start.snapshot_bytes,
            change_bytes=size,
        )
    if len(known) >= _CACHED_VIEWS:
        known.clear()
    known[actor] = start
    return start
