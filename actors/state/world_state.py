"""The world at one moment, as reads see it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from ..search.likeness import NO_VECTORS, Vectors
from ..values.errors import NotFoundError, quoted
from ..values.fields import ClaimRef
from .claim_text import parse_claim
from .claims import Claim
from .clock_state import ClockState
from .hooks import Hooks
from .log import NO_HISTORY, EventFilter, EventRecord, Log, latest_phases
from .mind import BLANK, Mind
from .stage import Stage
from .stage_records import Presentation

T = TypeVar("T")


class Bookmark(NamedTuple):
    number: int
    digest: str
    """The start of the moment's digest, which tells one world's moments from another's."""
    rewinds: int

    def __str__(self) -> str:
        return f"m{self.number}-{self.digest[:8]}-r{self.rewinds}"

    @classmethod
    def read(cls, text: str) -> "Bookmark":
        match = re.fullmatch(r"m([0-9]{1,11})-([0-9a-f]{8})-r([0-9]{1,11})", text.strip())
        if not match:
            repair = " A tick is a number, not text." if text.isdigit() else ""
            raise NotFoundError(f"this world never had the bookmark {quoted(text)}.{repair}")
        return cls(int(match[1]), match[2], int(match[3]))


class Slot(NamedTuple):
    """A named save."""

    name: str
    mark: Bookmark
    tick: int


class WorldState:
    """Subclasses say where the views come from: the present, the file, or a draft."""

    stage: Stage
    clock: ClockState
    log: Log
    mark: Bookmark
    """The moment, with its whole digest."""
    hooks: Hooks
    declared: Stage | None = None
    """A stage with all that the scenario ever declares."""

    @property
    def vectors(self) -> Vectors:
        return NO_VECTORS

    def mind(self, name: str) -> Mind:
        raise NotImplementedError

    def at(self, when: int | str) -> "WorldState":
        """The world at a tick or a bookmark."""
        raise NotImplementedError

    def had(self, bookmark: str) -> None:
        """Refuse a bookmark that is not this world's. That of a compacted moment will do."""
        self.at(bookmark)

    def steadily(self, read: "Callable[[WorldState], T]") -> T:
        """Make a read, whatever happens to the file meanwhile."""
        return read(self)

    def saves(self) -> list[Slot]:
        return []

    def future(self) -> "tuple[WorldState, Log] | None":
        """The present and what has happened since, if this is a moment on the way to it."""
        return None

    def seen_by(self, name: str) -> Iterator[EventRecord]:
        """The events that a character has seen, newest first."""
        return (event for _, event in self.log.events(EventFilter(name), newest_first=True))

    def event(self, name: str) -> EventRecord | None:
        return self.log.event(name)

    def phases(self) -> Iterator[EventRecord]:
        """The changes of phase, newest first."""
        return latest_phases(self.log)

    @property
    def presentation(self) -> Presentation:
        """As today's scenario has it, where there is one."""
        return (self.declared or self.stage).kept.one(Presentation) or Presentation()

    def later_stages(self) -> Iterator[Stage]:
        """Those that know what the story declares later."""
        if self.declared:
            yield self.declared

    def claim(self, given: ClaimRef) -> Claim:
        """A read may ask about a fact that is still to come: nobody holds it yet."""
        try:
            return parse_claim(self.stage, given)
        except NotFoundError as error:
            for later in self.later_stages():
                try:
                    return parse_claim(later, given)
                except NotFoundError:
                    continue
            raise error from None

    @property
    def time_ms(self) -> int:
        return self.stage.settings.time_ms(self.clock.tick)


class _Blank(WorldState):
    def mind(self, name: str) -> Mind:
        return BLANK


def blank_world(hooks: Hooks) -> WorldState:
    """The world before anything has happened."""
    world = _Blank()
    world.stage, world.clock, world.mark = Stage(), ClockState(), Bookmark(0, "", 0)
    world.hooks, world.log = hooks, NO_HISTORY
    return world
