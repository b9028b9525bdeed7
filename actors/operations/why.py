"""Why a character holds a claim, or does not."""

from collections.abc import Sequence
from typing import Literal

from attrs import field, frozen

from ..reasoning.scales import Scales
from ..rules import history
from ..rules.chains import ChainLink, Tracer
from ..rules.history import HoldingChangeAt, is_restatement
from ..rules.holding_history import HoldingHistory
from ..state.claims import Claim
from ..state.grounds import GroundRecord
from ..state.holding_records import (
    ForgetStatus,
    HoldingEnded,
    HoldingSet,
    HoldingsFaded,
    LiveHolding,
    TellingDismissed,
)
from ..state.world_state import WorldState
from ..values.fields import Accessibility, ClaimRef, HolderRef, How
from ..values.prose import Prose
from .base import Read
from .holdings_read import Verdict, verdict_on
from .why_grounds import heaviest_first, weighed, why_not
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
class Ground:
    """A reason for `claim`. `origin` is the character, the thing or the rule that it began with."""

    claim: str
    how: How
    origin: str
    speaker: str | None
    rule: str | None
    weight: float


@frozen
class WhyResult:
    """`chain` runs from the holder back to the origin. `text` says it all in plain sentences.

    `grounds` are those that the holder has now, for the claim and then for its rivals.
    """

    verdict: Verdict
    history: list[HistoryEntry]
    chain: list[ChainLink]
    text: str
    grounds: list[Ground] = field(factory=list)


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
    every = list(history.holding_changes(world, holder, traced))
    turns = [it for it in every if not is_restatement(it)]
    last = next((turn.after for turn in reversed(every) if turn.after), None)
    is_learning_told = any(it.after and not it.before for it in turns)
    own, instead = _chain_of(world, holder, last), _chain_of(world, holder, rival)
    refused = [it.change for it in turns if isinstance(it.change, TellingDismissed) and not last]
    heard = Tracer(world).chain(holder, traced, refused[-1].cause) if refused else []
    words = Words(world, holder, _wording(world, decider or last, heard))
    case = Scales(holder, world.mind(holder), world.stage).case(traced)
    cases = [case, *case.rivals]
    story = list(words.story(turns))
    if story and instead and instead[-1].premises:  # After a proof, “it” could be anything.
        story[0] = f"As for {words.said(traced)}: {story[0][0].lower()}{story[0][1:]}"
    sentences = [
        *words.standing(claim, verdict, decider, bool(last) or later.once_held(claim), later),
        *words.origin(instead),
        *([words.dating(last)] if last and own and not is_learning_told else ()),
        *story,
        *words.origin(own or heard, is_told=not own),
        *weighed(words, cases),
        *(why_not(words, claim) if verdict not in ("holds", "withheld") else ()),
        *words.truth(claim, decider),
    ]
    return WhyResult(
        verdict=verdict,
        history=list(map(_entry, turns)),
        chain=own or heard or instead,
        text=" ".join(sentences),
        grounds=[ground_of(it.claim, ground) for it in cases for ground in heaviest_first(it)],
    )


def ground_of(claim: Claim, ground: GroundRecord) -> Ground:
    source = ground.source
    return Ground(
        claim=claim.text,
        how=source.how,
        origin=ground.origin,
        speaker=source.speaker,
        rule=ground.origin if ground.is_of_a_rule else None,
        weight=ground.weight,
    )


def _chain_of(world: WorldState, holder: str, holding: LiveHolding | None) -> list[ChainLink]:
    """A public fact has none."""
    if holding is None or holding.revision is None:
        return []
    return Tracer(world).chain(holder, holding.record.claim, holding.record.source)


def _wording(
    world: WorldState, holding: LiveHolding | None, heard: Sequence[ChainLink]
) -> Prose | None:
    """The words in which a fact that is only prose was learned, or else heard."""
    if holding:
        return holding.record.wording
    event = world.log.event(heard[0].event or "") if heard else None
    return event.content if event else None
