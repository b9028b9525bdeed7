"""A history tick by tick: a character's holdings, the triggers that fired, and the phases."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...actors.state.claims import Claim
from ...actors.state.clock_state import PhaseSet
from ...actors.state.holdings import HoldingEnded, HoldingSet
from ...actors.state.log import CLOCK, Fired, changes_of
from ...actors.state.mind import BLANK, Mind, MindChange, MindEditor
from ...actors.state.world_state import WorldState


class TickState(NamedTuple):
    """A character at the end of a tick, and its changes since the step before, with their ticks."""

    tick: int
    mind: Mind
    changes: list[tuple[int, MindChange]]


def steps(world: WorldState, holder: str, ticks: Iterable[int]) -> Iterator[TickState]:
    """One step for each of `ticks`, which must rise."""
    editor, history = MindEditor(BLANK), world.log.changes(holder)
    waiting = next(history, None)
    for tick in ticks:
        since: list[tuple[int, MindChange]] = []
        while waiting and waiting[0] <= tick:
            for change in waiting[1]:
                editor.make(change)
                since.append((waiting[0], change))
            waiting = next(history, None)
        editor.changes.clear()
        yield TickState(tick, editor.view(), since)


class Cell(NamedTuple):
    """`state` is an accessibility; or, with no confidence, how the holding has just ended."""

    confidence: float | None
    state: str


class Strand(NamedTuple):
    """A character's hold on one claim: a cell for each tick asked for, None where it had none."""

    claim: Claim
    cells: list[Cell | None]


def strands(world: WorldState, holder: str, ticks: Sequence[int]) -> list[Strand]:
    """Every claim that a character has held up to the last of `ticks`, in the order learned."""
    return woven(steps(world, holder, ticks), len(ticks))


def woven(history: Iterable[TickState], count: int) -> list[Strand]:
    """The strands that `count` steps make."""
    found: dict[str, Strand] = {}
    for index, step in enumerate(history):
        for _, change in step.changes:
            if isinstance(change, HoldingSet) and change.record.claim.text not in found:
                found[change.record.claim.text] = Strand(change.record.claim, [None] * count)
            elif isinstance(change, HoldingEnded):
                found[change.claim.text].cells[index] = Cell(None, change.change)
        held = step.mind.holdings
        for record, confidence in zip(held.records, held.confidence, strict=True):
            found[record.claim.text].cells[index] = Cell(confidence, record.accessibility)
    return list(found.values())


def sampled_ticks(last: int, most: int) -> list[int]:
    """Ticks from 0 to `last`, both included: all, or at most `most` at an even stride."""
    stride = max(1, -(-last // max(1, most - 1)))
    return [*range(0, last, stride), last]


def firings(world: WorldState) -> list[tuple[str, int]]:
    return [(note.trigger, tick) for tick, note in world.log.notes() if isinstance(note, Fired)]


def phases_entered(world: WorldState) -> list[tuple[str, int]]:
    return [(it.phase, tick) for tick, it in changes_of(world.log, CLOCK, PhaseSet)]
