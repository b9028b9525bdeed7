"""All that a character is given with its mail. Nothing here leads to another mind."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from ..search.likeness import NO_VECTORS, Vectors
from .clock_state import ClockState
from .hooks import Hooks
from .log import Entry, EventRecord
from .mind import Mind
from .mind_editor import MindEditor
from .mind_records import MindChange
from .stage import Stage
from .stamp import Stamp
from .weights import Concluded
from .world_state import Bookmark, WorldState

M = TypeVar("M")
T = TypeVar("T")

CharacterStep = Callable[[MindEditor, Stage, M], T]
"""What a character does with one message, given its own mind and a read-only stage."""


class Surroundings(Struct, frozen=True, gc=False):
    """The world without its minds, at one point of a transaction."""

    stage: Stage
    clock: ClockState
    stamp: Stamp
    mark: Bookmark
    hooks: Hooks
    declared: Stage | None
    entry: Entry
    so_far: int
    """How many events the entry had."""
    stage_before: Stage | None = None
    """The stage before the write, if that changed something that rules may read."""
    vectors: Vectors = NO_VECTORS


class Consult(NamedTuple):
    """A user's hook to ask before a step. An answer replaces the message's `advice`."""

    hook: Literal["believe", "appraise"]
    about: Callable[[Mind], object]


class Post(Struct, Generic[T], gc=False):
    """A step for a character to take. `value` is its outcome, once taken."""

    character: str
    step: CharacterStep[Any, T]
    message: Any
    topics: Sequence[str] | None = None
    """If given, the step changes no holding on any other topic."""
    consult: Consult | None = None
    around: Surroundings = None  # type: ignore[assignment]
    """As the write that posted it left them."""
    concluded: Concluded = None  # type: ignore[assignment]
    """Where to count what rules make of it."""
    value: T = None  # type: ignore[assignment]


def record_change(editor: MindEditor, _: Stage, change: MindChange) -> None:
    """The step that makes one change."""
    editor.make(change)


class Viewpoint(WorldState):
    """The world as one character's hooks read it: its own mind, and the events that it saw."""

    def __init__(self, character: str, mind: Mind, around: Surroundings) -> None:
        self.stage, self.clock = around.stage, around.clock
        self.mark, self.hooks, self.declared = around.mark, around.hooks, around.declared
        self._character, self._mind, self._around = character, mind.at(around.stamp.tick), around

    def event(self, name: str) -> EventRecord | None:
        event = self._around.entry.event(name)
        return event if event and self._character in event.seen else None

    def phases(self) -> Iterator[EventRecord]:
        return self._around.entry.phases()

    @property
    def vectors(self) -> Vectors:
        return self._around.vectors

    def mind(self, name: str) -> Mind:
        assert name == self._character
        return self._mind

    def seen_by(self, name: str) -> Iterator[EventRecord]:
        assert name == self._character
        return self._around.entry.seen_by(self._around.so_far, name)
