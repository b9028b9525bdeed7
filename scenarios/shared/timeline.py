"""A character's holdings tick by tick, as charts and reports draw them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...actors.rules import history
from ...actors.rules.history import TickState
from ...actors.state.claims import Claim
from ...actors.state.holding_records import HoldingEnded, HoldingSet
from ...actors.state.world_state import WorldState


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
    return woven(history.minds(world, holder, ticks), len(ticks))


def woven(states: Iterable[TickState], count: int) -> list[Strand]:
    """The strands that `count` steps make."""
    found: dict[str, Strand] = {}
    for index, step in enumerate(states):
        for _, change in step.changes:
            if isinstance(change, HoldingSet) and change.record.claim.text not in found:
                found[change.record.claim.text] = Strand(change.record.claim, [None] * count)
            elif isinstance(change, HoldingEnded):
                found[change.claim.text].cells[index] = Cell(None, change.change)
        held = step.mind.holdings
        for record, confidence in zip(held.records, step.mind.confidences(), strict=True):
            found[record.claim.text].cells[index] = Cell(confidence, record.accessibility)
    return list(found.values())


def sampled_ticks(last: int, most: int) -> list[int]:
    """Ticks from 0 to `last`, both included: all, or at most `most` at an even stride."""
    stride = max(1, -(-last // max(1, most - 1)))
    return [*range(0, last, stride), last]
