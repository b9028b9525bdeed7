"""The world at one moment of its saved history."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from rpds import HashTrieMap

from ..search.likeness import Vectors
from ..state.clock_state import ClockState
from ..state.draft import Draft
from ..state.hooks import Hooks
from ..state.log import CLOCK, STAGE, Log
from ..state.mind import BLANK, Mind
from ..state.stage import Stage
from ..state.world_state import Bookmark, Slot, WorldState
from ..values.errors import InvalidError, NotFoundError, quoted
from . import file_format
from .lineage import Lineage
from .reader import Reader
from .renamed_log import saved_log_of
from .saved_log import SavedLog
from .saved_vectors import SavedVectors
from .views import forget_views, load_view

T = TypeVar("T")


class Moment(WorldState):
    """Loads each actor's view when a read first touches it."""

    is_live = False
    """Whether it stands for the present of a running world, however far that has got."""
    _successor: Moment | None = None

    def __init__(
        self,
        reader: Reader,
        lineage: Lineage,
        mark: Bookmark,
        hooks: Hooks,
        declared: Stage | None = None,
        present: Moment | None = None,
    ) -> None:
        self.reader, self.lineage, self.mark = reader, lineage, mark
        self.hooks, self.declared, self._present = hooks, declared, present
        self._minds: dict[str, Mind] = {}

    @classmethod
    def saved(cls, reader: Reader, number: int, rewinds: int, hooks: Hooks) -> Moment:
        mark = Bookmark(number, reader.digest(number) or "", rewinds)
        return cls(reader, reader.lineage(number), mark, hooks)

    @cached_property
    def stage(self) -> Stage:  # type: ignore[override]
        view: Stage = load_view(self.reader, STAGE, self.lineage).view
        return view

    @cached_property
    def clock(self) -> ClockState:  # type: ignore[override]
        view: ClockState = load_view(self.reader, CLOCK, self.lineage).view
        return view

    @cached_property
    def log(self) -> Log:  # type: ignore[override]
        return saved_log_of(self.reader, self.lineage)

    @cached_property
    def vectors(self) -> Vectors:
        return SavedVectors(self.reader, self.lineage)

    def mind(self, name: str) -> Mind:
        if name not in self._minds:
            self._minds[name] = load_view(self.reader, name, self.lineage).view.at(self.clock.tick)
        return self._minds[name]

    def at(self, when: int | str) -> Moment:
        if self._present:
            return self._present.at(when)
        reader, now = self.reader, self.clock.tick
        if isinstance(when, str):
            mark = Bookmark.read(when)
            number = mark.number
            digest = self.mark.digest if number == self.mark.number else reader.digest(number)
            if self._was_dropped(number):
                raise _compacted(f"the moment {quoted(when)}")
            if digest is None or not digest.startswith(mark.digest):
                raise NotFoundError(f"this world never had the bookmark {quoted(when)}.")
        elif when == now:
            return self
        elif when < now:
            number = reader.end_of_tick(self.lineage, when) or 0
            if not (digest := reader.digest(number)):
                raise _compacted(f"tick {when}")
        else:
            raise InvalidError(f"tick {when} has not come: the world is at tick {now}.")
        if number == self.mark.number:
            return self
        on_the_way = self.lineage.includes(number)
        lineage = self.lineage.between(1, number) if on_the_way else reader.lineage(number)
        mark = Bookmark(number, digest, self.mark.rewinds)
        return Moment(reader, lineage, mark, self.hooks, self.declared, self)

    def _was_dropped(self, number: int) -> bool:
        return 0 < number <= self.reader.compacted and not self.reader.digest(number)

    def had(self, bookmark: str) -> None:
        if not self._was_dropped(Bookmark.read(bookmark).number):
            self.at(bookmark)

    def steadily(self, read: Callable[[Moment], T]) -> T:
        """A read that a rewriting of the file has overtaken is made again."""
        if self._successor is None:
            try:
                result = read(self)
            except Exception:
                if self.reader.is_current():
                    raise
            else:
                if self.reader.is_current():
                    return result
            self._successor = self._afresh()
        return self._successor.steadily(read)

    def _afresh(self) -> Moment:
        forget_views(self.reader)
        reader, (number, _, rewinds) = self.reader.renewed(), self.mark
        if not reader.digest(number):
            if not (head := self.is_live and reader.head()):
                raise file_format.rewritten(reader.path)
            number, rewinds, _ = head
        moment = Moment.saved(reader, number, rewinds, self.hooks)
        moment.declared, moment.is_live = self.declared, self.is_live
        return moment

    def saves(self) -> list[Slot]:
        query = (
            "SELECT name, moment, digest, rewinds, tick FROM saves"
            " CROSS JOIN moments ON number = moment ORDER BY saves.rowid"
        )
        return [
            Slot(name, Bookmark(number, digest.hex(), rewinds), tick)
            for name, number, digest, rewinds, tick in self.reader.rows(query)
        ]

    def future(self) -> tuple[WorldState, Log] | None:
        present = self._present
        if present is None or not present.lineage.includes(self.mark.number):
            return None
        since = present.lineage.between(self.mark.number + 1, present.mark.number)
        return present, SavedLog(self.reader, since)

    def later_stages(self) -> Iterator[Stage]:
        if self._present:
            yield self._present.stage
        yield from super().later_stages()


def _compacted(what: str) -> NotFoundError:
    return NotFoundError(
        f"{what} was compacted away. To keep a moment, `save` it, or give `compact` `keep` or "
        "`ticks`."
    )


class Present(Moment):
    """A moment whose every view is in memory."""

    is_live = True
    minds: HashTrieMap[str, Mind]
    unchecked: frozenset[str] | None = None
    """What has been touched since the triggers were checked; None if that is not known."""

    def mind(self, name: str) -> Mind:
        return self.minds.get(name, BLANK).at(self.clock.tick)

    def view_of(self, actor: str) -> Any:
        return {CLOCK: self.clock, STAGE: self.stage}.get(actor) or self.minds.get(actor, BLANK)

    def followed_by(self, draft: Draft, digest: str) -> Present:
        """The next moment. Until it is saved, its log is the draft's."""
        number = draft.entry.number
        mark = Bookmark(number, digest, self.mark.rewinds)
        after = Present(self.reader, self.lineage.extended(number), mark, self.hooks, self.declared)
        after.stage, after.clock, after.minds = draft.stage, draft.clock, draft.minds
        after.log, after.vectors = draft.entry, draft.vectors
        return after

    def was_saved(self) -> None:
        vars(self).pop("log", None)
        vars(self).pop("vectors", None)
