"""Loading an actor's view from its last snapshot and the changes since."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..state.clock_state import ClockState, clock_after
from ..state.log import CLOCK, STAGE
from ..state.mind import BLANK, Mind
from ..state.mind_editor import mind_after
from ..state.stage import Stage
from ..state.stage_editor import stage_after
from ..values.prose import packed
from .lineage import Lineage
from .reader import Reader
from .shelves import StoredShelf, with_shelf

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


class _Known:
    """Views that need not be read again. They are not the reader's, so a log leads to no mind."""

    def __init__(self) -> None:
        self.last_loaded: dict[str, Loaded] = {}
        self.recent_stages = deque[Loaded](maxlen=64)
        self.marked_stages = deque[Loaded](maxlen=32)

    def nearest(self, actor: str, lineage: Lineage) -> Loaded | None:
        found = [it] if (it := self.last_loaded.get(actor)) else []
        if actor == STAGE:
            found += [*self.recent_stages.copy(), *self.marked_stages.copy()]
        found.sort(key=lambda it: it.moment, reverse=True)
        return next((it for it in found if lineage.includes(it.moment)), None)


_KNOWN = WeakKeyDictionary[Reader, _Known]()


def known_to(reader: Reader) -> _Known:
    return _KNOWN.get(reader) or _KNOWN.setdefault(reader, _Known())


def forget_views(reader: Reader) -> None:
    """A stored shelf refers to its reader, which would keep both alive."""
    _KNOWN.pop(reader, None)


def close_reader(reader: Reader) -> None:
    reader.close()
    for edition in reader.editions():
        forget_views(edition)


def blank_view(actor: str) -> tuple[Any, Callable[[Any, Any], Any]]:
    """An actor before anything has happened, and the function that gives it after some changes."""
    return _STATES.get(actor, (BLANK, mind_after))


def load_view(reader: Reader, actor: str, lineage: Lineage) -> Loaded:
    """An actor's view, from its last snapshot or, if nearer, from the view last loaded."""
    decode, known = reader.decoder.changes(actor), known_to(reader)
    blank, after = blank_view(actor)

    def replayed(view: Any, rows: list[Any]) -> Any:
        changes = (change for row in rows for change in decode(row[1]))
        return reader.decoded(partial(after, view), changes)

    start = known.nearest(actor, lineage) or Loaded(blank)
    snapshots = "SELECT moment AS place, body, shelf FROM snapshots WHERE actor = ?"
    since = reader.scan(snapshots, [actor], lineage, downward=True, start=start.moment + 1)
    if row := next(since, None):
        moment, body, shelf = row
        view = replayed(blank, [row])
        if shelf:
            view = with_shelf(view, StoredShelf(reader, actor, lineage.between(1, moment), shelf))
        start = Loaded(view, moment, len(body) + weight_of_state(view))
    changes = "SELECT moment AS place, body FROM changes WHERE actor = ?"
    if rows := list(reader.scan(changes, [actor], lineage, start=start.moment + 1)):
        size = start.change_bytes + sum(len(body) + ROW_BYTES for _, body in rows)
        start = Loaded(
            view=replayed(start.view, rows),
            moment=rows[-1][0],
            snapshot_bytes=start.snapshot_bytes,
            change_bytes=size,
        )
    if len(known.last_loaded) >= _CACHED_VIEWS:
        known.last_loaded = {}
    known.last_loaded[actor] = start
    return start


def weight_of_state(view: object) -> int:
    """`me.state` is one piece of prose in a snapshot, however large it has grown."""
    state = packed(view.state) if isinstance(view, Mind) else None
    return len(state.text) if state else 0
