"""The rows by which events and changes are found. They follow from those, and are in no digest."""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from ..state.holding_records import HoldingsFaded
from ..state.log import CLOCK, STAGE, EventRecord
from ..state.mentions import PACKED, mentions_in
from .codec import Decoder


def heard_in(space: str) -> str:
    """An id is one word, so no character has these names."""
    return f"in {space}"


def placed_at(space: str) -> str:
    return f"at {space}"


def of_session(session: str) -> str:
    return f"session {session}"


def labels_of(event: EventRecord) -> Iterator[str]:
    """The names under which `sightings` lists an event, beside those who saw it."""
    if event.space:
        yield placed_at(event.space)
    if event.crowd:
        yield from map(heard_in, event.crowd.spaces)
    if event.captured and event.captured.session:
        yield of_session(event.captured.session)


def index_history(db: sqlite3.Connection) -> None:
    """Add the rows that format 1 did not have."""
    decoder = Decoder(lambda _: "")
    events = db.execute("SELECT key, body FROM events")
    labelled = ((label, key) for key, body in events for label in labels_of(decoder.event(body)))
    db.executemany("INSERT INTO sightings VALUES (?, ?)", labelled)
    db.executemany("INSERT INTO mentions VALUES (?, ?, ?)", _mentions(db, decoder))


def _mentions(db: sqlite3.Connection, decoder: Decoder) -> Iterator[tuple[int, str, int]]:
    """Packed fading is marked once in each run of moments, since a lineage takes a run's start."""
    starts = sorted(
        it for (it,) in db.execute("SELECT number FROM moments WHERE parent != number - 1")
    )
    rows = db.execute(
        "SELECT actor, moment, body FROM changes WHERE actor NOT IN (?, ?) ORDER BY rowid",
        (CLOCK, STAGE),
    )
    for _, run in groupby(rows, lambda row: bisect_right(starts, row[1])):
        packed = set()
        for actor, moment, body in run:
            changes = decoder.changes(actor)(body)
            yield from ((it, actor, moment) for it in mentions_in(changes))
            if actor not in packed and any(isinstance(it, HoldingsFaded) for it in changes):
                packed.add(actor)
                yield PACKED, actor, moment
