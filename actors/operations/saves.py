"""Named saves, a new game and compaction. The clock carries out the writes."""

from collections.abc import Sequence
from typing import Annotated

from attrs import frozen

from ..state.world_state import Bookmark, WorldState
from ..values.errors import no_such
from ..values.fields import Count, Label, Whole
from .base import Listing, Page, Write, paged

SaveName = Annotated[Label, "The name of a save."]


@frozen
class SaveRequest(Write):
    """Save the present under a name, after earlier writes. It replaces any save of that name."""

    name: SaveName


@frozen
class LoadRequest(Write):
    """Rewind to a save, of this game or of another in the same file."""

    name: SaveName


@frozen
class DeleteSaveRequest(Write):
    """Drop a save's name. The next `compact` drops what only that save needed."""

    name: SaveName


@frozen
class NewGameRequest(Write):
    """Make a fresh tick 0 the present, from the scenario as it is now. The saves stay."""

    seed: Annotated[Whole | None, "The new game's seed. By default, the scenario's."] = None


@frozen
class SavesRequest(Listing):
    """The named saves, the latest last. A rewind does not change the list, and nor does `at`."""


@frozen
class Save:
    name: str
    bookmark: str
    tick: int


def saves(world: WorldState, request: SavesRequest) -> Page[Save]:
    return paged(world, request, world.saves(), lambda it: Save(it.name, str(it.mark), it.tick))


def save_named(world: WorldState, name: str) -> Bookmark:
    marks = {it.name: it.mark for it in world.saves()}
    if name not in marks:
        raise no_such("save", name, list(marks), "`saves` lists them.")
    return marks[name]


@frozen
class CompactRequest(Write):
    """Drop the history that is not needed, and give the space back.

    The present and the named saves are always kept.
    """

    keep: Annotated[Sequence[str], "Bookmarks to keep too."] = ()
    ticks: Annotated[Count, "How many ticks back from the present to keep whole."] = 0


@frozen
class CompactResult:
    """The size of the file."""

    bytes_before: int
    bytes_after: int
