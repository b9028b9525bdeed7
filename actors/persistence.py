"""The persistence actor: it turns drafts into rows, and commits them."""

import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import trio
from rpds import HashTrieMap

from .definition.scenario import Scenario
from .mailbox import Actor, Pace, closed
from .state.clock_state import ClockState
from .state.draft import Draft
from .state.log import CLOCK, STAGE, Entry
from .state.mind import BLANK
from .state.stage import Stage
from .state.world_state import Bookmark
from .storage.codec import with_checksum
from .storage.file_format import current_format, reporting
from .storage.lineage import Lineage
from .storage.lock import WriterLock
from .storage.moments import Moment, Present
from .storage.reader import Head, PacedReader, Reader
from .storage.rewriting import Job, Report, Rewritten, rewrite
from .storage.saved_vectors import unsaved_rows
from .storage.sealing import Sealed, Sealer
from .storage.shelves import shelf_of
from .storage.views import Loaded, close_reader, forget_views, known_to, load_view
from .storage.writer import Durability, Rows, Writer, commit_privately
from .values.errors import StorageError

T = TypeVar("T")
_CHECKPOINT_S = 2.0
"""How long a write may lie in the log alone."""


class Persistence(Actor):
    reader: Reader

    def __init__(self, path: Path | None, pace: Pace) -> None:
        """Without a path, the world is kept in a private database."""
        super().__init__(pace)
        self.path = path
        self.head: Head | None = None
        """Where the file stood when it was opened, unless it was new."""
        self._lock: WriterLock | None = None
        self._writer: Writer | None = None
        self._durability: Durability = "full"
        self._sealer = Sealer(pace)
        self._written = trio.Event()

    @trio.lowlevel.enable_ki_protection
    async def open(self, durability: Durability, *, overwrite: bool = False) -> None:
        if (path := self.path) is None:
            self.reader = Reader(None)
            return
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
        if self.path and self._writer is None:
            self._writer = Writer(self.path)
            await self._writer.open(version, self._durability)

    def _format(self) -> int | None:
        if not (self.path and self.path.exists()):
            return None
        reader = Reader(self.path)
        reader.close()
        return reader.format

    def _remove(self) -> None:
        assert self.path
        for suffix in ("-wal", "-shm", ""):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    @trio.lowlevel.enable_ki_protection
    async def close(self) -> None:
        """A file in which the set-up never got saved is removed. A private one stays open."""
        if self.path is None:
            return
        empty = False
        try:
            if hasattr(self, "reader"):
                try:
                    with suppress(StorageError):  # They can be made again.
                        await self.save_vectors()
                    empty = self.head is None and self.reader.head() is None
                finally:
                    close_reader(self.reader)
        finally:
            try:
                if self._writer:
                    await self._writer.close()
            finally:  # A Ctrl-C may come as the writer closes.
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

    async def load(
        self, moment: Moment, rewinds: int, current: Present
    ) -> tuple[Present, list[str]]:
        """A saved moment as the present, and the characters whose minds are not `current`'s."""
        reader, lineage, sealer = self.reader, moment.lineage, self._sealer

        def is_same(actor: str) -> bool:
            before = current.mark.number and reader.last_change(actor, current.lineage)
            return bool(before) and reader.last_change(actor, lineage) == before

        def view(actor: str) -> Any:
            self._pace()
            loaded = load_view(reader, actor, lineage)
            sealer.owed[actor], sealer.weight[actor] = loaded.change_bytes, loaded.snapshot_bytes
            return loaded.view

        mark = moment.mark._replace(rewinds=rewinds)
        world = Present(reader, lineage, mark, current.hooks, current.declared)
        world.stage, world.clock = (
            current.view_of(it) if is_same(it) else view(it) for it in (STAGE, CLOCK)
        )
        most, apart = 8 * len(world.stage.entities), lineage.apart_from(current.lineage)
        changed = reader.changed_in(apart, most) if current.mark.number else None
        if changed is None:
            changed = {it.id for it in world.stage.cast()} | set(current.minds)
        minds = {name: view(name) for name in changed - {STAGE, CLOCK} if not is_same(name)}
        blank = [name for name, mind in minds.items() if mind is BLANK]
        world.minds = reduce(HashTrieMap.discard, blank, current.minds.update(minds))
        self.expect_return(world)
        return world, list(minds)

    def expect_return(self, world: Present) -> None:
        """A bookmark is likely to be rewound to, and a stage is as large as the cast."""
        if not isinstance(world.log, Entry):
            known_to(self.reader).marked_stages.append(self._stage_of(world))

    def _stage_of(self, world: Present) -> Loaded:
        sealer = self._sealer
        return Loaded(
            view=world.stage,
            moment=world.mark.number,
            snapshot_bytes=sealer.weight.get(STAGE, 0),
            change_bytes=sealer.owed.get(STAGE, 0),
        )

    async def seal(self, base: Present, draft: Draft) -> Sealed:
        return self._sealer.seal(base, draft)

    async def rewrite(self, job: Job[T], report: Report) -> Rewritten[T]:
        """Afterwards `reader` is a new one, and no view that rests on the old may be used."""
        unwanted, token = threading.Event(), trio.lowlevel.current_trio_token()

        def pace() -> None:
            self._pace()
            if unwanted.is_set():
                raise closed()

        def tell(share: float) -> None:
            token.run_sync_soon(report, share)

        def work(db: sqlite3.Connection) -> Rewritten[T]:
            # With a reader of its own, so that the world's reads do not wait for it.
            reader = PacedReader(self.path, pace)
            try:
                return rewrite(db, reader, job, pace, tell)
            finally:
                close_reader(reader)

        if self._writer:
            done = await self._writer.run(work, unwanted.set)
        else:
            with self.reader.alone() as db:
                done = rewrite(db, self.reader, job, pace, report)
        forget_views(self.reader)
        self.reader = self.reader.renewed()
        return done

    async def commit(self, moments: Sequence[Sealed], others: Rows | None = None) -> None:
        rows: Rows = dict(others or {})
        for sealed in moments:
            entry = sealed.entry
            rows.setdefault("attempts", []).extend(
                (key, entry.number, it.fingerprint, with_checksum(it.result), it.until_tick)
                for key, it in entry.attempts.items()
            )
            for table, added in sealed.rows.items():
                rows.setdefault(table, []).extend(added)
        await self._write(rows)
        known_to(self.reader).recent_stages.extend(self._stage_of(it.world) for it in moments)
        for actor, (saved, stored) in {
            k: v for it in moments for k, v in it.shelved.items()
        }.items():
            if shelf := shelf_of(moments[-1].world.view_of(actor)):
                shelf.lighten(saved, stored)

    async def _write(self, rows: Rows) -> None:
        if self._writer:
            await self._writer.commit(rows)
            self._written.set()
        else:
            commit_privately(self.reader, rows)

    async def save_vectors(self) -> None:
        if (embedder := self.reader.embedder) and (made := embedder.unsaved.copy()):
            with trio.CancelScope(shield=True):
                await self._write({"vectors": unsaved_rows(self.reader)})
            for key in made:
                del embedder.unsaved[key]

    @trio.lowlevel.enable_ki_protection
    async def keep_the_file_fresh(self) -> None:
        """After a kill, a copy of the file without its log is then at most seconds old."""
        while True:
            await self._written.wait()
            await trio.sleep(_CHECKPOINT_S)
            self._written = trio.Event()
            assert self._writer
            await self.ask(self._writer.checkpoint)
