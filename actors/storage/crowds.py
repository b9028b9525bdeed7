"""Who was in the crowd that saw an event. The file names only the spaces."""

from collections.abc import Collection
from typing import Any
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from ..state.log import STAGE, Crowd
from ..state.stage import NOBODY
from ..state.stage_editor import apply
from ..state.stage_records import Position
from .reader import Reader
from .views import load_view

_LAST = WeakKeyDictionary[Reader, tuple[int, list[Any]]]()
"""Events are mostly read a moment at a time, so the last moment's rooms are kept."""


def crowd_of(reader: Reader, moment: int, crowd: Crowd) -> list[Collection[str]]:
    known, rooms = _LAST.get(reader, (0, []))
    if known != moment:
        rooms = _rooms_through(reader, moment)
        _LAST[reader] = moment, rooms
    return [rooms[crowd.placed].get(space, NOBODY) for space in crowd.spaces]


def _rooms_through(reader: Reader, moment: int) -> list[Any]:
    """Who was where as a moment began, and after each position that it set."""
    before = reader.lineage(moment).between(1, moment - 1)
    stage = replace(load_view(reader, STAGE, before).view)
    query, rooms = "SELECT body FROM changes WHERE actor = ? AND moment = ?", [stage.present]
    for (body,) in reader.rows(query, STAGE, moment):
        for change in reader.decoded(reader.decoder.changes(STAGE), body):
            apply(stage, change)
            if isinstance(change, Position):
                rooms.append(stage.present)
    return rooms
