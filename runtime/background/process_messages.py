"""What a game and the process of its world say to each other, in pickles."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

from ...actors.state.stage import Stage
from ...actors.state.world_state import Bookmark
from ...actors.storage.lineage import Lineage


class Opened(NamedTuple):
    path: Path
    has_rankers: bool
    embedder: tuple[str, float] | None
    """Its model, and how long a query may wait."""


class Saved(NamedTuple):
    """The present is now this moment. It comes before the moment's notices and answers."""

    lineage: Lineage
    mark: Bookmark
    declared: Stage | None
    """Given only if it is new, as it is for a game with another casting."""


class NoticesSent(NamedTuple):
    """Notices as tuples of their fields, which unpickle several times faster."""

    rows: list[tuple[Any, ...]]


class Answered(NamedTuple):
    number: int
    result: Any
    error: BaseException | None


class LogLine(NamedTuple):
    level: int
    text: str


class Exited(NamedTuple):
    failure: BaseException | None


def portable(error: BaseException | None) -> BaseException | None:
    """The error itself if it can cross to another process, or else its description."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(repr(error))
    return error
