"""The persistence actor: it turns drafts into rows, and commits them."""

import hashlib
import zlib
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace
from rpds import HashTrieMap

from .definition.scenario import Scenario
from .mailbox import Actor, Pace
from .state.clock_state import ClockState
from .state.draft import Draft
from .state.log import CLOCK, EVENT_BITS, STAGE, Entry, EventRecord
from .state.stage import Stage
from .state.world_state import Bookmark
from .storage.codec import Encoder, with_checksum
from .storage.file_format import current_format, reporting
from .storage.lineage import Lineage
from .storage.lock import WriterLock
from .storage.moments import Moment, Present
from .storage.reader import Head, Reader
from .storage.views import ROW_BYTES, load_view
from .storage.writer import Durability, Rows, Writer
from .values.errors import StorageError

_LEAST_SNAPSHOT = 2048
_ACTOR = itemgetter(0)


class Sealed(NamedTuple):
    """A moment that is ready to be saved."""

    world: Present
    entry: Entry
    rows: Rows


class Persistence(Actor):
    reader: Reader

    def __init__(self, path: Path, pace: Pace) -> None:
        super().__init__(pace)
        self.path = path
        self.head: Head | None = None
        """Where the file stood when it was opened, unless it was new."""
        self._lock: WriterLock | None = None
        self._writer: Writer | None = None
        self._durability: Durability = "full"
        self._encoder = Encoder()
        self._owed: dict[str, int] = {}
        self._weight: dict[str, int] = {}

    async def open(self, durability: Durability, *, overwrite: bool = False) -> None:
        path = self.path
        with reporting(path, "save to"):
            if path.is_dir() or not path.parent.is_dir():
                fault = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
                raise StorageError(f"cannot save to {path}: {fault}.")
        self._format()  # Before the lock, which would leave a mark beside a foreign file.
        self._lock = WriterLock(path)
        if overwrite:
            self._remove()
        self._durability, version = durability, self._format()
        if version != current_format():
            await self.start_writing(version)
        self.reader = Reader(path)
        self.head = self.reader.head()
        if self.head is None:
            await self.start_writing(self.reader.format)

    async def start_writing(self, version: int | None) -> None:
        """It waits until a saved world has loaded, so that a damaged file is refused untouched."""
        if self._writer is None:
            self._writer = Writer(self.path)
            await self._writer.open(version, self._durability)

    def _format(self) -> int | None:
        if not self.path.exists():
            return None
        reader = Reader(self.path)
        reader.close()
        return reader.format

    def _remove(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    async def close(self) -> None:
        """A file in which the set-up never got saved is removed."""
        empty = False
        try:
            if hasattr(self, "reader"):
                try:
                    empty = self.head is None and self.reader.head() is None
                finally:
                    self.reader.close()
        finally:
            if self._writer:
                await self._writer.close()
            if empty:
                self._remove()
            if self._lock:
                self._lock.release()

    def blank(self, scenario: Scenario) -> Present:
        world = Present(
            self.reader, Lineage(), Bookmark(0, "", 0), scenario.code, scenario.declared
        )
        world.stage, world.clock, world.minds = Stage(), ClockState(), HashTrieMap()
        return world

    async def load(self, moment: Moment, rewinds: int, current: Present) -> Present:
        """A saved moment as the present. Views that `current` has already are not read again."""
        reader, lineage = self.reader, moment.lineage

        def view(actor: str, known: Any) -> Any:
            self._pace()
            if known and reader.last_change(actor, lineage) == reader.last_change(
                actor, current.lineage
            ):
                return known
            loaded = load_view(reader, actor, lineage)
            self._owed[actor], self._weight[actor] = loaded.change_bytes, loaded.snapshot_bytes
            return loaded.view

        mark = moment.mark._replace(rewinds=rewinds)
        world = Present(reader, lineage, mark, current.hooks, current.declared)
        world.stage, world.clock = view(STAGE, current.stage), view(CLOCK, current.clock)
        cast = world.stage.cast()
        world.minds = HashTrieMap({it.id: view(it.id, current.minds.get(it.id)) for it in cast})
        return world

    async def seal(self, base: Present, draft: Draft) -> Sealed:
        """Encode a draft, and chain its digest."""
        entry, encode, number = draft.entry, self._encoder.encode, draft.entry.number
        self._encoder.prose = prose = dict[bytes, str]()
        changed = [*entry.changed, *((STAGE, [tally]) for tally in draft.tallied())]
        digest = hashlib.sha256(bytes.fromhex(base.mark.digest))
        rows: Rows = {"changes": [], "snapshots": [], "events": [], "sightings": []}
        for actor, parts in groupby(sorted(changed, key=_ACTOR), _ACTOR):
            self._pace()
            body = encode([change for _, changes in parts for change in changes])
            digest.update(encode(actor) + body)
            rows["changes"].append((actor, number, with_checksum(body)))
            if snapshot := self._snapshot(draft, actor, len(body)):
                rows["snapshots"].append((actor, number, with_checksum(snapshot)))
        for key, event in enumerate(entry.logged.values(), number << EVENT_BITS):
            body = encode(event)
            digest.update(encode(_without_key(event)) if event.captured else body)
            rows["events"].append((key, event.id, event.type, with_checksum(body)))
            rows["sightings"] += [(character, key) for character in event.seen]
        hashed = digest.digest()[:16] if changed else bytes.fromhex(base.mark.digest)
        notes = with_checksum(encode(entry.noted)) if entry.noted else None
        rows["moments"] = [(number, base.mark.number, entry.tick, hashed, notes)]
        rows["owners"] = [(name, number, owner) for name, owner in entry.owners.items()]
        rows["prose"] = list(prose.items())
        return Sealed(base.followed_by(draft, hashed.hex()), entry, rows)

    def _snapshot(self, draft: Draft, actor: str, size: int) -> bytes | None:
        """An actor's whole view, once its changes since the last outweigh that one."""
        if not self._weight.get(actor):
            self._weight[actor] = max(size, _LEAST_SNAPSHOT)
        self._owed[actor] = owed = self._owed.get(actor, 0) + size + ROW_BYTES
        # Staggered, so that a cast which changes in step does not snapshot on one tick.
        if owed < self._weight[actor] * (1.5 + zlib.crc32(actor.encode()) % 64 / 64):
            return None
        view: Any = {CLOCK: draft.clock, STAGE: draft.stage}.get(actor) or draft.minds[actor]
        # Its prose is in the file already, or in the changes that go with it.
        prose, self._encoder.prose = self._encoder.prose, {}
        body = self._encoder.encode(view.snapshot())
        self._encoder.prose = prose
        self._owed[actor], self._weight[actor] = 0, max(len(body), _LEAST_SNAPSHOT)
        return body

    async def commit(
        self, moments: Sequence[Sealed], rewind: tuple[Any, ...] | None = None
    ) -> None:
        assert self._writer
        rows: Rows = {"rewinds": [rewind] if rewind else []}
        for sealed in moments:
            entry = sealed.entry
            rows.setdefault("attempts", []).extend(
                (key, entry.number, it.fingerprint, with_checksum(it.result), it.until_tick)
                for key, it in entry.attempts.items()
            )
            for table, added in sealed.rows.items():
                rows.setdefault(table, []).extend(added)
        await self._writer.commit(rows)


def _without_key(event: EventRecord) -> EventRecord:
    """An idempotency key is an attempt's id, and so no part of the story."""
    assert event.captured
    return replace(event, captured=replace(event.captured, idempotency_key=None))
