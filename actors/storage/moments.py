"""The world at one moment of its saved history."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from rpds import HashTrieMap

from ..state.clock_state import Progress
from ..state.draft import Draft
from ..state.hooks import Hooks
from ..state.log import CLOCK, STAGE, Log
from ..state.mind import BLANK, Mind
from ..state.stage import Stage
from ..state.world_state import Bookmark, Scene
from ..values.errors import InvalidError, NotFoundError, quoted
from .lineage import Lineage
from .reader import Archive, SavedLog


class Moment(Scene):
    """Loads each actor's view when a read first touches it."""

    def __init__(
        self,
        archive: Archive,
        lineage: Lineage,
        mark: Bookmark,
        hooks: Hooks,
        declared: Stage | None = None,
        present: Moment | None = None,
    ) -> None:
        self.archive, self.lineage, self.mark = archive, lineage, mark
        self.hooks, self.declared, self._present = hooks, declared, present
        self.log = SavedLog(archive, lineage)
        self._minds: dict[str, Mind] = {}

    @classmethod
    def saved(cls, archive: Archive, number: int, rewinds: int, hooks: Hooks) -> Moment:
        mark = Bookmark(number, archive.digest(number) or "", rewinds)
        return cls(archive, archive.lineage(number), mark, hooks)

    @cached_property
    def stage(self) -> Stage:  # type: ignore[override]
        view: Stage = self.archive.load(STAGE, self.lineage).view
        return view

    @cached_property
    def progress(self) -> Progress:  # type: ignore[override]
        view: Progress = self.archive.load(CLOCK, self.lineage).view
        return view

    def mind(self, name: str) -> Mind:
        if name not in self._minds:
            self._minds[name] = self.archive.load(name, self.lineage).view
        return self._minds[name]

    def at(self, when: int | str) -> Moment:
        if self._present:
            return self._present.at(when)
        archive, now = self.archive, self.progress.tick
        if isinstance(when, str):
            mark = Bookmark.read(when)
            number = mark.number
            digest = self.mark.digest if number == self.mark.number else archive.digest(number)
            if digest is None or not digest.startswith(mark.digest):
                raise NotFoundError(f"this world never had the bookmark {quoted(when)}.")
        elif when == now:
            return self
        elif found := when < now and archive.end_of_tick(self.lineage, when):
            number, digest = found, archive.digest(found) or ""
        else:
            raise InvalidError(f"tick {when} has not come: the world is at tick {now}.")
        if number == self.mark.number:
            return self
        on_the_way = self.lineage.includes(number)
        lineage = self.lineage.between(1, number) if on_the_way else archive.lineage(number)
        mark = Bookmark(number, digest, self.mark.rewinds)
        return Moment(archive, lineage, mark, self.hooks, self.declared, self)

    def future(self) -> tuple[Scene, Log] | None:
        present = self._present
        if present is None or not present.lineage.includes(self.mark.number):
            return None
        since = present.lineage.between(self.mark.number + 1, present.mark.number)
        return present, SavedLog(self.archive, since)

    def vocabularies(self) -> Iterable[Callable[[], Stage]]:
        if present := self._present:
            yield lambda: present.stage
        if declared := self.declared:
            yield lambda: declared


class Present(Moment):
    """A moment whose every view is in memory."""

    minds: HashTrieMap[str, Mind]
    unchecked: frozenset[str] | None = None
    """What has been touched since the triggers were checked; None if that is not known."""

    def mind(self, name: str) -> Mind:
        return self.minds.get(name, BLANK)

    def followed_by(self, draft: Draft, digest: str) -> Present:
        """The next moment. Until it is saved, its log is the draft's."""
        number = draft.entry.number
        mark = Bookmark(number, digest, self.mark.rewinds)
        after = Present(
            self.archive, self.lineage.extended(number), mark, self.hooks, self.declared
        )
        after.stage, after.progress, after.minds = draft.stage, draft.progress, draft.minds
        after.log = draft.entry
        return after

    def was_saved(self) -> None:
        self.log = SavedLog(self.archive, self.lineage)
