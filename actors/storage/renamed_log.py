"""A history in which something was renamed: what came before is read in the new words."""

from collections.abc import Collection, Iterator
from itertools import chain

from msgspec.structs import replace

from ..state.log import STAGE, Attempt, EventFilter, EventRecord, Log, Note, Row
from ..state.mentions import RENAMED
from ..state.renaming import Renamed
from ..values.prose import packed, unpacked
from .lineage import Lineage
from .reader import Reader
from .saved_log import SavedLog


def saved_log_of(reader: Reader, lineage: Lineage) -> Log:
    query = "SELECT moment AS place, body FROM mentions CROSS JOIN changes USING (actor, moment)"
    rows = reader.scan(
        f"{query} WHERE mention = ? AND actor = ?", [RENAMED, STAGE], lineage, downward=True
    )
    if (row := next(rows, None)) is None:
        return SavedLog(reader, lineage)
    moment, changes = row[0], reader.decoded(reader.decoder.changes(STAGE), row[1])
    before = saved_log_of(reader, lineage.between(lineage.start, moment - 1))
    for renamed in changes:
        if isinstance(renamed, Renamed):
            before = _Reworded(before, renamed)
    return _Joined(before, SavedLog(reader, lineage.between(moment, lineage.last)))


class _Reworded:
    def __init__(self, log: Log, renamed: Renamed) -> None:
        self._log, self._renamed = log, renamed
        self._now = str if renamed.is_predicate else renamed.name

    def _then(self, name: str) -> str:
        """What has the old id now had none before."""
        renamed = self._renamed
        return (
            name
            if renamed.is_predicate
            else {renamed.old: renamed.new, renamed.new: renamed.old}.get(name, name)
        )

    def _event(self, event: EventRecord) -> EventRecord:
        event = self._renamed.applied_to(event)
        if event.type != "move":
            return event
        ends = unpacked(event.payload)
        return replace(
            event,
            payload=packed(ends | {it: ends[it] and self._now(ends[it]) for it in ("from", "to")}),
        )

    def events(
        self, where: EventFilter, *, newest_first: bool = False, start: int = 0
    ) -> Iterator[tuple[int, EventRecord]]:
        character, space = (it and self._then(it) for it in (where.character, where.space))
        found = self._log.events(
            where._replace(character=character, space=space), newest_first=newest_first, start=start
        )
        return ((key, self._event(event)) for key, event in found)

    def event(self, name: str) -> EventRecord | None:
        return (event := self._log.event(name)) and self._event(event)

    def owner(self, key: str) -> str | None:
        return (owner := self._log.owner(key)) and self._now(owner)

    def attempt(self, key: str) -> Attempt | None:
        return self._log.attempt(key)

    def changes(self, actor: str, mentions: Collection[int] = ()) -> Iterator[Row]:
        for number, tick, changes in self._log.changes(self._then(actor)):
            yield number, tick, list(map(self._renamed.applied_to, changes))

    def mentions(self, actor: str, mention: int) -> bool:
        return self._log.mentions(self._then(actor), mention)

    def mentioners(self, mention: int) -> Iterator[str]:
        """Topics had other numbers then, but every mind of that time has recorded the renaming."""
        return self._log.mentioners(RENAMED)

    def notes(self) -> Iterator[tuple[int, Note]]:
        return ((tick, self._renamed.applied_to(note)) for tick, note in self._log.notes())


class _Joined:
    def __init__(self, before: Log, since: Log) -> None:
        self._before, self._since = before, since

    def events(
        self, where: EventFilter, *, newest_first: bool = False, start: int = 0
    ) -> Iterator[tuple[int, EventRecord]]:
        logs = (self._since, self._before) if newest_first else (self._before, self._since)
        return (
            it for log in logs for it in log.events(where, newest_first=newest_first, start=start)
        )

    def event(self, name: str) -> EventRecord | None:
        return self._since.event(name) or self._before.event(name)

    def owner(self, key: str) -> str | None:
        return self._since.owner(key) or self._before.owner(key)

    def attempt(self, key: str) -> Attempt | None:
        return self._since.attempt(key) or self._before.attempt(key)

    def changes(self, actor: str, mentions: Collection[int] = ()) -> Iterator[Row]:
        return chain(self._before.changes(actor), self._since.changes(actor, mentions))

    def mentions(self, actor: str, mention: int) -> bool:
        return self._since.mentions(actor, mention) or self._before.mentions(actor, mention)

    def mentioners(self, mention: int) -> Iterator[str]:
        return chain(self._before.mentioners(mention), self._since.mentioners(mention))

    def notes(self) -> Iterator[tuple[int, Note]]:
        return chain(self._before.notes(), self._since.notes())
