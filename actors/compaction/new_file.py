"""The rows of a compacted file.

A kept moment whose parent is kept has its rows as they were. One that follows a gap has a snapshot
of each actor that changed in the gap. A moment that is there only for an event or an attempt is a
*stub*: it has no digest, and cannot be read.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from ..state.holding_records import HoldingsFaded
from ..state.log import CLOCK, EVENT_BITS, STAGE, EventRecord, Gap
from ..state.mentions import FADING, GAP, PACKED, RENAMED, mentions_in
from ..state.mind import Mind
from ..state.mind_records import Residue
from ..state.renaming import Renamed
from ..state.stage_records import Crowded
from ..storage import file_format
from ..storage.codec import Decoder, Encoder, with_checksum
from ..storage.indexes import labels_of
from ..storage.lineage import Lineage
from ..storage.moments import Moment
from ..storage.rewriting import Workshop
from ..storage.saved_log import SavedLog
from ..storage.shelves import MOST_IN_A_SNAPSHOT, shelf_of
from ..storage.views import load_view
from ..values import limits

_ENDED_SESSIONS = 100
"""So many of the latest can still be ended again."""
_NAMED = """
SELECT moment, name FROM owners
WHERE name NOT GLOB 'memory memory.[0-9]*' AND name NOT GLOB 'session *'
UNION ALL
SELECT key >> ?, 'event ' || id FROM events INDEXED BY events_by_id WHERE id NOT GLOB 'event.[0-9]*'
"""
"""An id that an author chose stays taken."""


class NewFile:
    """Every moment is named with `keep` first. Then they are written, oldest first."""

    def __init__(self, shop: Workshop) -> None:
        self._shop, self._reader, self._db = shop, shop.reader, shop.draft
        self._db.executescript(f"BEGIN; {file_format.creation()}")
        self._encoder, self._prose = Encoder(), set[bytes]()
        self._noting = Decoder(self._note_prose)
        self._kept: dict[int, Lineage] = {}
        self._whole: set[int] = set()
        self._stubs: dict[int, Lineage] = {}
        """Each with the lineage of some moment that it leads to."""
        self._events: dict[int, EventRecord] = {}
        self._event_ids, self._sessions = set[str](), set[str]()
        self._owners: dict[str, int] = {}
        self._shelves: dict[str, tuple[int, int, dict[str, Any]]] = {}
        """Each actor's as last written: the moment, that of its first rows, and its entries."""
        self._changes: list[tuple[str, int, bytes]] = []
        rows = self._reader.rows
        self._actors = [it for (it,) in rows("SELECT DISTINCT actor FROM changes")]
        self._snapshotted = set(rows("SELECT actor, moment FROM snapshots"))
        self._named = rows(_NAMED, EVENT_BITS)

    def _note_prose(self, key: bytes) -> str:
        self._prose.add(key)
        return ""

    def _add(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        self._shop.pace()
        if rows := list(rows):
            marks = ",".join("?" * len(rows[0]))
            self._db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)

    def _body(self, value: object) -> bytes:
        return with_checksum(self._encoder.encode(value))

    def _stub(self, number: int, lineage: Lineage) -> None:
        self._stubs.setdefault(number, lineage)

    def _lineage_with(self, number: int) -> Lineage | None:
        return next((it for it in reversed(self._kept.values()) if it.includes(number)), None)

    def keep(self, world: Moment, whole: Iterable[tuple[int, EventRecord]] | None) -> None:
        """`whole` has its events, unless it follows a gap."""
        number, reader = world.mark.number, self._reader
        if whole is not None:
            self._whole.add(number)
            for key, event in whole:
                self._keep_event(key, event)
        elif before := self._kept_before(world):
            # Or that moment would pass for the end of its tick.
            ((tick,),) = reader.rows("SELECT tick FROM moments WHERE number = ?", before)
            self._stub(reader.end_of_tick(world.lineage, tick) or before, world.lineage)
        self._kept[number] = world.lineage

    def _keep_event(self, key: int, event: EventRecord) -> None:
        self._events[key] = event
        self._event_ids.add(event.id)
        if event.captured and event.captured.session:
            self._sessions.add(event.captured.session)

    def _kept_before(self, world: Moment) -> int:
        earlier = (it for it in reversed(self._kept) if it < world.mark.number)
        return next(filter(world.lineage.includes, earlier), 0)

    def keep_events(self, world: Moment, names: Iterable[str]) -> None:
        """Who was in a crowd follows from the stage of the time, and so is now spelled out."""
        log, found = SavedLog(self._reader, world.lineage), {}
        for name in names:
            if keyed := log.keyed_event(name):
                found[keyed[0]] = keyed[1]
        for key in sorted(found.keys() - self._events.keys()):
            event = found[key]
            self._keep_event(key, replace(event, seen=dict(event.seen.items()), crowd=None))
            self._stub(key >> EVENT_BITS, world.lineage)
            self._shop.pace()

    def changed_in_the_gap(self, world: Moment) -> list[str]:
        before = self._kept_before(world)
        return [it for it in self._actors if self._reader.last_change(it, world.lineage) > before]

    def copy_moment(self, number: int) -> None:
        reader = self._reader
        for actor, body in reader.changes_in(number):
            changes = reader.decoded(self._noting.changes(actor), body)
            if (actor, number) in self._snapshotted:
                self._snapshot(actor, self._kept[number])
            self._change(actor, number, body, changes)

    def restate(self, world: Moment, remnants: Mapping[str, list[Any]]) -> None:
        number, lineage = world.mark.number, world.lineage
        renamed = self._keep_what_the_stage_began_with(lineage)
        for actor, left in sorted(remnants.items()):
            row = [Gap(), *(renamed if actor == STAGE else ()), *left]
            self._change(actor, number, self._body(row), row + self._snapshot(actor, lineage))
        self._restate_owners(world, remnants)
        for (name,) in (
            self._reader.rows("SELECT DISTINCT character FROM stays")
            if world.stage.kept.of(Crowded)
            else ()
        ):
            query = "SELECT key AS place, space FROM stays WHERE character = ?"
            stays = self._reader.scan(query, [name], lineage, downward=True, bits=EVENT_BITS)
            last_key = ((number + 1) << EVENT_BITS) - 1
            self._add("stays", [(name, last_key, space) for _, space in islice(stays, 1)])

    def _keep_what_the_stage_began_with(self, lineage: Lineage) -> list[Renamed]:
        """Edits read the set-up, and old events are read through renamings.

        It gives those of the last moment, whose row the caller writes.
        """
        reader, last = self._reader, list[Renamed]()
        query = "SELECT moment AS place FROM mentions WHERE mention = ? AND actor = ?"
        renamings = [it for (it,) in reader.scan(query, [RENAMED, STAGE], lineage)]
        for number in (lineage.start, *renamings):
            if number in self._kept and number != lineage.last:
                continue
            query = "SELECT body FROM changes WHERE actor = ? AND moment = ?"
            ((body,),) = reader.rows(query, STAGE, number)
            wanted = object if number == lineage.start else Renamed
            row = reader.decoded(reader.decoder.changes(STAGE), body)
            row = [it for it in row if isinstance(it, wanted) and type(it) is not Gap]
            if number == lineage.last:
                last = row
            else:
                self._stub(number, lineage)
                self._change(STAGE, number, self._body([Gap(resumes=False), *row]), row)
        return last

    def _restate_owners(self, world: Moment, actors: Iterable[str]) -> None:
        lineage, log = world.lineage, world.log
        started = world.stage.tallies.get("session", 0)
        sessions = {f"session.{it}" for it in range(started, max(started - _ENDED_SESSIONS, 0), -1)}
        sessions.update(self._sessions)
        names = {name for number, name in self._named if lineage.includes(number)}
        for mind in (world.mind(it) for it in actors if it not in (CLOCK, STAGE)):
            names.update(f"memory {it}" for it in mind.memories_as_set)
            sessions.update(mind.sessions)
        for name in sorted(names.union(f"session {it}" for it in sessions)):
            if lineage.includes(self._owners.get(name, 0)):
                continue
            if owner := STAGE if name.startswith("event ") else log.owner(name):
                self._owners[name] = lineage.last
                self._add("owners", [(name, lineage.last, owner)])

    def _change(self, actor: str, number: int, body: bytes, changes: list[Any]) -> None:
        self._changes.append((actor, number, body))
        mentions, kinds = mentions_in(changes), set(map(type, changes))
        mentions.update([PACKED] * (HoldingsFaded in kinds))
        if Gap in kinds:  # The story of any holding reads FADING, and so begins afresh here.
            mentions.add(GAP if actor in (CLOCK, STAGE) else FADING)
        self._add("mentions", ((it, actor, number) for it in mentions))

    def _snapshot(self, actor: str, lineage: Lineage) -> list[Any]:
        view, number, since = load_view(self._reader, actor, lineage).view, lineage.last, None
        entries = dict(shelf.items()) if (shelf := shelf_of(view)) else {}
        if len(entries) > MOST_IN_A_SNAPSHOT:
            written, since, before = self._shelves.get(actor, (0, number, {}))
            if not lineage.includes(written):
                since, before = number, {}
            for name in sorted(before.keys() | entries.keys()):
                if (it := entries.get(name)) != before.get(name):
                    self._add("shelves", [(actor, name, number, it and self._body(it))])
            self._shelves[actor] = number, since, entries
        changes: list[Any] = view.snapshot(with_shelf=False) if since else view.snapshot()
        if isinstance(view, Mind):
            changes = [
                replace(it, buried=sorted(self._event_ids.intersection(it.buried)))
                if type(it) is Residue
                else it
                for it in changes
            ]
        self._add("snapshots", [(actor, number, self._body(changes), since)])
        return changes

    def copy_what_no_rewind_undoes(self) -> None:
        for query in (
            "saves ORDER BY rowid",
            "rewinds ORDER BY count DESC LIMIT 1",
            f"rewinds WHERE attempt IS NOT NULL ORDER BY count DESC LIMIT {limits.KEPT_ATTEMPTS}",
            f"attempts WHERE moment = 0 ORDER BY rowid DESC LIMIT {limits.KEPT_ATTEMPTS}",
        ):
            rows = self._reader.rows(f"SELECT * FROM {query}")
            self._add(query.split()[0], rows[::-1] if "DESC" in query else rows)

    def finish(self, highest: int) -> None:
        """`highest` is the last number that a dropped moment may have had. The caller commits."""
        reader, whole = self._reader, self._whole
        # A rewind finds a moment's changes by their place in the table.
        self._add(
            "changes", sorted({it[:2]: it for it in self._changes}.values(), key=lambda it: it[1])
        )
        for key, event in sorted(self._events.items()):
            self._add("events", [(key, event.id, event.type, self._body(event))])
            self._add("sightings", ((it, key) for it in (*event.named, *labels_of(event))))
        for table, moment in (("owners", "moment"), ("stays", f"key >> {EVENT_BITS}")):
            query = f"SELECT {moment}, * FROM {table} WHERE {moment} >= ?"
            rows = reader.rows(query, min(whole)) if whole else []
            self._add(table, (row[1:] for row in rows if row[0] in whole))
        self._copy_attempts()
        self._copy_prose()
        self._copy_moments()
        self._db.execute("UPDATE edition SET compacted = ?", [highest])

    def _copy_prose(self) -> None:
        for key in sorted(self._prose | self._encoder.prose.keys()):
            found = self._reader.rows("SELECT * FROM prose WHERE key = ?", key)
            self._add("prose", found or [(key, self._encoder.prose[key])])
            for moment, *row in self._reader.rows(
                "SELECT moment, * FROM vectors WHERE prose = ?", key
            ):
                if lineage := self._lineage_with(moment):
                    self._stub(moment, lineage)
                self._add("vectors", [row] if lineage or not moment else ())

    def _copy_attempts(self) -> None:
        """Those of the kept moments, and the newest of the rest that could still be retried."""
        reader, oldest, left, kept = self._reader, min(self._kept), limits.KEPT_ATTEMPTS, []
        ((place,),) = reader.rows("SELECT max(rowid) + 1 FROM attempts")
        query = "SELECT rowid, * FROM attempts WHERE rowid < ? AND moment ORDER BY 1 DESC LIMIT 512"
        while (rows := reader.rows(query, place)) and (left > 0 or rows[0][2] >= oldest):
            self._shop.pace()
            for place, *row in rows:  # noqa: B007 - The next query goes on from there.
                if (lineage := self._lineage_with(row[1])) and (left > 0 or row[1] in self._kept):
                    left -= 1
                    self._stub(row[1], lineage)
                    kept.append(row)
        self._add("attempts", kept[::-1])

    def _copy_moments(self) -> None:
        """A lineage is a few runs of numbers, so a parent is named only where history branches."""
        lineages, written = self._stubs | self._kept, list[int]()
        for number in sorted(lineages):
            query = "SELECT tick, digest, notes FROM moments WHERE number = ?"
            ((tick, digest, notes),) = self._reader.rows(query, number)
            parent = next(filter(lineages[number].includes, reversed(written)), 0)
            parent = number - 1 if written and parent == written[-1] else parent
            digest, notes = (
                digest * (number in self._kept),
                notes if number in self._whole else None,
            )
            self._add("moments", [(number, parent, tick, digest, notes)])
            written.append(number)
