"""Why a character holds a claim, or does not."""

from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from ..rules import history
from ..rules.chains import ChainLink, chain_from
from ..rules.hindsight import HoldingHistory
from ..rules.history import HoldingChangeAt, is_restatement
from ..state.holding_records import (
    ForgetStatus,
    HoldingEnded,
    HoldingSet,
    HoldingsFaded,
    LiveHolding,
    TellingDismissed,
)
from ..state.world_state import WorldState
from ..values.fields import Accessibility, ClaimRef, HolderRef
from ..values.prose import Prose
from .base import Read
from .holdings_read import Verdict, verdict_on
from .why_text import Words

HoldingChange = Literal[
    "learned", "faded", "adjusted", "reinforced", "dismissed", "replaced", ForgetStatus
]


@frozen
class WhyRequest(Read):
    """The history of a character's hold on a claim, even one never held, and who told whom."""

    holder: HolderRef
    claim: ClaimRef


@frozen
class HistoryEntry:
    """`confidence` and `accessibility` are None where the change leaves no holding."""

    tick: int
    change: HoldingChange
    confidence: float | None
    accessibility: Accessibility | None


@frozen
class WhyResult:
    """`chain` runs from the holder back to the origin. `text` says it all in plain sentences."""

    verdict: Verdict
    history: list[HistoryEntry]
    chain: list[ChainLink]
    text: str


def change_name(
    change: HoldingSet | HoldingsFaded | HoldingEnded | TellingDismissed,
) -> HoldingChange:
    if isinstance(change, HoldingsFaded | TellingDismissed):
        return "faded" if isinstance(change, HoldingsFaded) else "dismissed"
    return "adjusted" if change.change == "kept" else change.change


def _entry(turn: HoldingChangeAt) -> HistoryEntry:
    left = turn.after
    return HistoryEntry(
        tick=turn.tick,
        change=change_name(turn.change),
        confidence=left.confidence if left else None,
        accessibility=left.record.accessibility if left else None,
    )


def why(world: WorldState, request: WhyRequest) -> WhyResult:
    holder, claim = world.stage.character(request.holder).id, world.claim(request.claim)
    later = HoldingHistory(world, holder)
    verdict, decider = verdict_on(world, holder, claim, later)
    rival = decider if verdict in ("holds-opposite", "holds-other-value") else None
    traced = decider.record.claim if decider and not rival else claim
    turns = [it for it in history.holding_changes(world, holder, traced) if not is_restatement(it)]
    last = next((turn.after for turn in reversed(turns) if turn.after), None)
    own, instead = _chain_of(world, holder, last), _chain_of(world, holder, rival)
    refused = [it.change for it in turns if isinstance(it.change, TellingDismissed) and not last]
    heard = list(chain_from(world, holder, traced, refused[-1].cause)) if refused else []
    words = Words(world, holder, _wording(world, decider or last, heard))
    sentences = [
        *words.standing(claim, verdict, decider, bool(last), later),
        *words.origin(instead),
        *words.story(turns),
        *words.origin(own or heard, is_told=not own),
        *words.truth(claim, decider),
    ]
    return WhyResult(
        verdict=verdict,
        history=list(map(_entry, turns)),
        chain=own or heard or instead,
        text=" ".join(sentences),
    )


def _chain_of(world: WorldState, holder: str, holding: LiveHolding | None) -> list[ChainLink]:
    """A public fact has none."""
    if holding is None or holding.revision is None:
        return []
    return list(chain_from(world, holder, holding.record.claim, holding.record.source))


def _wording(
    world: WorldState, holding: LiveHolding | None, heard: Sequence[ChainLink]
) -> Prose | None:
    """The words in which a fact that is only prose was learned, or else heard."""
    if holding:
        return holding.record.wording
    event = world.log.event(heard[0].event or "") if heard else None
    return event.content if event else None
