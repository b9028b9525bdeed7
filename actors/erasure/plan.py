"""Working out an erasure: the statements that take the words out of every row of the file."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from ..operations.erase import EraseRequest, EraseResult
from ..state.log import EVENT_BITS, STAGE
from ..state.mentions import mentions_in
from ..state.mind_records import HookStateEdited, MemoryRecord
from ..storage.codec import Encoder, checked, with_checksum
from ..storage.moments import Moment
from ..storage.rewriting import Report
from ..values.errors import NotFoundError, quoted
from ..values.fields import nfc
from .by_source import SourceScrubber
from .by_text import TextScrubber
from .scrubber import Scrubber
from .states import actors_with_edits, as_record, edit_between, steps_of
from .survey import Survey, prose_keys_in
from .trail import Trail


def targets_of(present: Moment, request: EraseRequest) -> tuple[str | None, list[str]]:
    """The ids of the character and the events."""
    for name in (events := list(map(nfc, request.events))):
        if not present.reader.rows("SELECT 1 FROM events WHERE id = ? LIMIT 1", name):
            raise NotFoundError(f"there is no event {quoted(name)}. `events` gives their ids.")
    return request.character and present.stage.character(request.character).id, events


class Erasure:
    """Making one only reads. Erased prose gets a new key, so equal words elsewhere keep theirs."""

    def __init__(
        self,
        present: Moment,
        request: EraseRequest,
        pace: Callable[[], None] = lambda: None,
        report: Report = lambda _: None,
    ) -> None:
        name, events = targets_of(present, request)
        self._reader, self._request = present.reader, request
        self._survey = survey = Survey(present.reader, pace)
        self._scrubbers: list[Scrubber] = []
        self._dropped: set[bytes] = set()
        """The keys of prose that goes, unless some row still refers to it."""
        if name or request.events:
            trail = Trail(survey, present.lineage, name, events)
            self._scrubbers.append(SourceScrubber(survey, trail))
        if request.text:
            self._scrubbers.append(by_text := TextScrubber(survey, request.text))
            self._dropped |= by_text.suspects
        self._encoder, self._referred = Encoder(), set[bytes]()
        self.statements: list[tuple[Any, ...]] = []
        """Each is SQL, and then its values."""
        parts = self._events, self._views, self._shelves, self._notes, self._names, self._prose
        for done, part in enumerate(parts, 1):
            report(done / (len(parts) + 1))
            self.statements += part()

    @property
    def result(self) -> EraseResult:
        pieces = list({piece: None for it in self._scrubbers for piece in it.pieces})
        ids = sorted({name for it in self._scrubbers for name in it.ids})
        return EraseResult(len(pieces), pieces if self._request.dry_run else [], ids)

    def _scrubbed(self, actor: str, moment: int, how: Callable[..., Any], *what: Any) -> Any:
        value, *more = what
        for scrubber in self._scrubbers:
            scrubber.actor, scrubber.moment = actor, moment
            value = getattr(scrubber, how.__name__)(value, *more)
        return value

    def _may_touch(self, body: bytes) -> bool:
        if any(it.may_touch(body) for it in self._scrubbers):
            return True
        return self._kept(body)

    def _kept(self, body: bytes) -> bool:
        self._referred.update(prose_keys_in(body))
        return False

    def _rewritten(self, body: bytes, before: Any, after: Any) -> bytes | None:
        """The row's new body, if it has one."""
        if after is before:
            self._kept(body)
            return None
        self._dropped.update(prose_keys_in(body))
        self._kept(new := with_checksum(self._encoder.encode(after)))
        return new

    def _events(self) -> Iterator[tuple[Any, ...]]:
        for key, body in self._survey.rows("events", "body"):
            if self._may_touch(body):
                event = self._survey.event(body)
                after = self._scrubbed("", key >> EVENT_BITS, Scrubber.record, event)
                if new := self._rewritten(body, event, after):
                    yield "UPDATE events SET type = ?, body = ? WHERE key = ?", after.type, new, key

    def _edits(self) -> dict[tuple[str, int], list[HookStateEdited]]:
        """New edits of `me.state`, for the rows whose own touch a state that has the words."""
        found = {}
        for actor in actors_with_edits(self._survey):
            for moment, pairs in steps_of(self._survey, actor):
                olds = [as_record(it) for pair in pairs for it in pair]
                news = self._scrubbed(actor, moment, Scrubber.part, olds, "id")
                if news is not olds:
                    found[actor, moment] = list(map(edit_between, news[::2], news[1::2]))
        return found

    def _views(self) -> Iterator[tuple[Any, ...]]:
        all_edits = self._edits()
        for table in ("changes", "snapshots"):
            for row, actor, moment, body in self._survey.rows(table, "actor, moment, body"):
                edits = all_edits.pop((actor, moment), None)
                if not (edits or self._may_touch(body)):
                    continue
                before = self._survey.changes(actor, body)
                after = self._scrubbed(actor, moment, Scrubber.part, before, "id")
                if edits:
                    after = [edits.pop(0) if type(it) is HookStateEdited else it for it in after]
                if not (new := self._rewritten(body, before, after)):
                    continue
                yield f"UPDATE {table} SET body = ? WHERE rowid = ?", new, row
                for old, now in zip(before, after, strict=True):
                    if isinstance(old, MemoryRecord) and old.content != now.content:
                        own = "DELETE FROM vectors WHERE prose = ? AND memory = ?"
                        yield own, old.content.key, old.id
                if table == "changes":
                    yield from _reindexed(actor, moment, before, after)

    def _shelves(self) -> Iterator[tuple[Any, ...]]:
        """A mind's are named by claims, and the stage's by `of` and a claim, or by a fact's id."""
        where = "WHERE actor = ? AND name = ? AND moment = ?"
        for _, actor, name, moment, body in self._survey.rows(
            "shelves", "actor, name, moment, body"
        ):
            if body and actor == STAGE and self._may_touch(body):
                before = self._reader.decoded(self._reader.decoder.shelved, body)
                after = self._scrubbed(actor, moment, Scrubber.part, before, "id")
                if new := self._rewritten(body, before, after):
                    yield f"UPDATE shelves SET body = ? {where}", new, actor, name, moment
            lead = "of " * (actor == STAGE)
            if name.startswith(lead) and "\0" not in name:
                text = self._scrubbed(actor, moment, Scrubber.text, name[len(lead) :], "claim")
                if lead + text != name:
                    yield f"UPDATE shelves SET name = ? {where}", lead + text, actor, name, moment

    def _notes(self) -> Iterator[tuple[Any, ...]]:
        for number, body in self._survey.rows("moments", "notes", "notes IS NOT NULL"):
            before = self._reader.decoded(self._reader.decoder.notes, body)
            after = self._scrubbed("", number, Scrubber.part, before, "id")
            if new := self._rewritten(body, before, after):
                yield "UPDATE moments SET notes = ? WHERE number = ?", new, number

    def _names(self) -> Iterator[tuple[Any, ...]]:
        """Those of saves, which a player may have typed, and then of attempts."""
        for (name,) in self._reader.rows("SELECT name FROM saves"):
            if (new := self._scrubbed("", 0, Scrubber.text, name, "word")) != name:
                yield "UPDATE saves SET name = ? WHERE name = ?", new, name
        yield from self._results()

    def _results(self) -> Iterator[tuple[Any, ...]]:
        """A retry then gives the first result without the words, and writes nothing."""
        for table, columns in (("attempts", "name, moment"), ("rewinds", "attempt, target")):
            for row, name, moment, body in self._survey.rows(table, f"{columns}, result"):
                if body is None:
                    continue
                given = name.split(" ", 2 if name.startswith("capture ") else 1)[-1]
                self._scrubbed("", moment, Scrubber.text, given, "id")
                before = msgspec.json.decode(self._reader.decoded(checked, body))
                after = self._scrubbed("", moment, Scrubber.shaped, before)
                if after is not before:
                    new = with_checksum(msgspec.json.encode(after))
                    yield f"UPDATE {table} SET result = ? WHERE rowid = ?", new, row

    def _prose(self) -> Iterator[tuple[Any, ...]]:
        for key, text in self._encoder.prose.items():
            yield "INSERT OR IGNORE INTO prose VALUES (?, ?)", key, text
        for key in sorted(self._dropped - self._referred):
            yield "DELETE FROM prose WHERE key = ?", key
            yield "DELETE FROM vectors WHERE prose = ?", key


def _reindexed(actor: str, moment: int, before: Any, after: Any) -> Iterator[tuple[Any, ...]]:
    """A mention is a hash of a topic, which may have had the words."""
    old, new = mentions_in(before), mentions_in(after)
    for it in old - new:
        yield "DELETE FROM mentions WHERE (mention, actor, moment) = (?, ?, ?)", it, actor, moment
    for it in new - old:
        yield "INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", it, actor, moment
