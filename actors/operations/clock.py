"""The phase, and the writes that move the clock or name a moment."""

from typing import Annotated

from attrs import field, frozen

from ..state.clock_state import PhaseSet
from ..state.draft import Draft
from ..state.hooks import PhaseChange, hook_of
from ..values.fields import Count, Label, When
from ..values.prose import packed
from .base import Done, Later, Write
from .status import Status


@frozen
class SetPhaseRequest(Write):
    """Set the phase, log a `phase` event, and run the `on_phase` hook."""

    phase: Annotated[Label, "The name of a phase of the story."]


def enter_phase(draft: Draft, phase: str, trigger: str | None) -> PhaseChange:
    change = PhaseChange(
        phase=phase, previous=draft.settled_clock().phase, trigger=trigger, tick=draft.clock.tick
    )
    draft.for_clock.append(PhaseSet(phase))
    payload = {"phase": phase, "previous": change.previous, "trigger": trigger}
    draft.record("phase", {}, payload=packed(payload))
    return change


def set_phase(draft: Draft, request: SetPhaseRequest) -> Later[Done]:
    change = enter_phase(draft, request.phase, None)
    if hook_of(draft.hooks, "on_phase"):
        draft.phase_changes.append(change)
    return Done


@frozen
class BookmarkRequest(Write):
    """Give a bookmark for the present, once earlier writes are saved. `rewind` returns to it."""


@frozen
class BookmarkResult:
    bookmark: str


@frozen
class AdvanceRequest(Write):
    """Play ticks, saving each. If one fails it leaves no trace, and those before it stay."""

    ticks: Annotated[Count, "How many ticks to play."] = 1


@frozen
class AdvanceResult(Status):
    """The new status, and the ids of the triggers that fired."""

    fired: list[str] = field(kw_only=True)


@frozen
class RewindRequest(Write):
    """Make a tick or a bookmark the present. What came after stays in the file."""

    to: Annotated[When, "A tick, or a bookmark."]
