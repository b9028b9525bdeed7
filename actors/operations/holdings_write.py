"""The author's writes to beliefs: `commit`, `witness`, `adjust` and `forget`."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from attrs import field, frozen

from ..reasoning.evidence import clear_grounds
from ..rules.learn import NewHolding, revised
from ..state.claims import Claim
from ..state.draft import Draft
from ..state.holding_records import ForgetStatus, HoldingEnded, HoldingSet, LiveHolding
from ..state.viewpoint import record_change
from ..values import limits
from ..values.errors import InvalidError, NotFoundError, did_you_mean, quoted
from ..values.fields import (
    Accessibility,
    Attitude,
    Bounds,
    CharacterRef,
    ClaimRef,
    Confidence,
    HolderRef,
    Pinned,
    Salience,
    SpaceRef,
    entries,
    entry,
)
from ..values.prose import prose
from ..values.sizes import RECORD
from .base import Done, Later, Write, once_each
from .establish import FactEntry
from .giving import EventEntry, Giving, HoldingEntry
from .holdings_read import Holding, holding_of


@frozen
class CommitRequest(Write):
    """Write a scene, facts and holdings at once. Nobody holds a fact unless it is given to them."""

    event: Annotated[EventEntry | None, "The scene that this is logged as."] = field(
        default=None, converter=entry
    )
    facts: Annotated[Sequence[FactEntry], "What is true, or rumored, and who knows it."] = field(
        default=(), converter=entries
    )
    holdings: Annotated[Sequence[HoldingEntry], "What single characters believe, true or not."] = (
        field(default=(), converter=entries)
    )


@frozen
class CommitResult:
    """`event_id` is None if the write had no event."""

    event_id: str | None


def commit(draft: Draft, request: CommitRequest) -> Later[CommitResult]:
    giving = Giving(draft, request.event)
    for index, fact in enumerate(request.facts):
        with draft.part("facts", index):
            giving.fact(fact)
    for index, holding in enumerate(request.holdings):
        with draft.part("holdings", index):
            giving.holding(holding)
    giving.deliver()
    return lambda: CommitResult(giving.event_id)


@frozen
class WitnessRequest(Write):
    """Those in a `space`, or the `witnesses` named, see that some claims are so.

    With `depth=2` each also holds that the others think so; with 3, that they think that, too.
    """

    claims: Annotated[
        Sequence[ClaimRef], "Claims, each `[not] subject predicate [object]`, or a fact's id."
    ]
    space: Annotated[SpaceRef | None, "Everyone who is in this space sees it."] = None
    witnesses: Annotated[
        Sequence[CharacterRef] | None, "Those who see it, in place of a `space`."
    ] = None
    canon: Annotated[bool, "Whether the claims also become true."] = True
    depth: Annotated[
        int,
        Bounds(1, limits.THINKS_DEPTH + 1),
        "With 2, each also knows that the others saw it; and so on.",
    ] = 1
    attitude: Annotated[Attitude, "The manner in which the claim is held."] = "knows"
    confidence: Confidence = 1.0
    salience: Salience | None = None
    event: Annotated[EventEntry | None, "The scene that this is logged as."] = field(
        default=None, converter=entry
    )

    def __attrs_post_init__(self) -> None:
        if (self.space is None) == (self.witnesses is None):
            raise InvalidError("give either a space or witnesses.")


@frozen
class WitnessResult:
    event_id: str
    witnesses: list[str]


def witness(draft: Draft, request: WitnessRequest) -> Later[WitnessResult]:
    stage = draft.stage
    space = None if request.space is None else stage.space(request.space).id
    named = {stage.active(name).id for name in request.witnesses or ()}
    witnesses = stage.occupants(space) if space else sorted(named)
    claims = once_each(map(draft.stated, request.claims))
    if any(claim.depth + request.depth - 1 > limits.THINKS_DEPTH for claim in claims):
        raise InvalidError(f"at this depth `thinks` would nest past {limits.THINKS_DEPTH} levels.")
    chains = sum((len(witnesses) - 1) ** level for level in range(request.depth))
    limits.at_most(
        limits.HOLDINGS_PER_WRITE,
        len(witnesses) * chains * len(claims),
        "holdings in one write",
        "Lower the depth, or name fewer witnesses.",
    )
    giving = Giving(draft, request.event or EventEntry())
    for given in request.claims if request.canon else ():
        giving.fact(FactEntry(claim=given))
    held: Mapping[str, Sequence[Claim]] = dict.fromkeys(witnesses, claims)
    for level in range(request.depth):
        if level:
            thoughts = {name: [claim.thought_by(name) for claim in held[name]] for name in held}
            held = {
                name: [claim for other in witnesses if other != name for claim in thoughts[other]]
                for name in witnesses
            }
        for name in witnesses:
            for claim in held[name]:
                new = NewHolding(
                    claim=claim,
                    source=giving.witnessed,
                    attitude=request.attitude,
                    confidence=request.confidence,
                    salience=request.salience,
                )
                giving.give(name, new)
    giving.deliver(witnesses, space)
    return lambda: WitnessResult(giving.event_id or "", witnesses)


def _held(draft: Draft, holder: str, given: ClaimRef) -> LiveHolding:
    claim = draft.claim(given)
    draft.spend(RECORD + claim.size)
    mind = draft.mind_on(holder, claim.topic)
    live = mind.holding(claim)
    if live is None:
        others = (other.record.claim.text for other in mind.near(claim))
        repair = did_you_mean(claim.text, others, "`why` says what became of it.")
        raise NotFoundError(f"{holder} has no holding of {quoted(claim.text)}.{repair}")
    return live


@frozen
class AdjustRequest(Write):
    """Change a holding: withhold it or bring it back, pin it, or set its confidence or salience."""

    holder: HolderRef
    claim: ClaimRef
    confidence: Confidence | None = None
    salience: Salience | None = None
    accessibility: Annotated[
        Accessibility | None, "What is suppressed or inaccessible is held, but cannot be used."
    ] = None
    attitude: Annotated[Attitude | None, "The manner in which the claim is held."] = None
    pinned: Pinned | None = None


def adjust(draft: Draft, request: AdjustRequest) -> Later[Holding]:
    holder = draft.stage.active(request.holder).id
    held = _held(draft, holder, request.claim)
    record = revised(
        held.record,
        salience=request.salience,
        accessibility=request.accessibility,
        attitude=request.attitude,
        pinned=request.pinned,
    )
    confidence = held.confidence if request.confidence is None else request.confidence
    if request.confidence is not None and draft.stage.definitions:
        draft.post(holder, clear_grounds, record.claim, [record.claim.topic])
    if (record, confidence) == (held.record, held.confidence):
        return lambda: holding_of(holder, held)
    assert held.revision is not None
    change = HoldingSet(
        change="adjusted", record=record, confidence=confidence, revision=held.revision + 1
    )
    draft.post(holder, record_change, change, [record.claim.topic])
    return lambda: holding_of(holder, LiveHolding(record, confidence, change.revision))


@frozen
class ForgetRequest(Write):
    """End a holding. Its history stays readable."""

    holder: HolderRef
    claim: ClaimRef
    status: Annotated[ForgetStatus, "What the history calls this ending."] = "forgotten"
    reason: Annotated[str | None, "A note for the history."] = None


def forget(draft: Draft, request: ForgetRequest) -> Later[Done]:
    holder = draft.stage.character(request.holder).id
    claim = _held(draft, holder, request.claim).record.claim
    ending = HoldingEnded(claim, request.status, prose(request.reason))
    draft.post(holder, record_change, ending, [claim.topic])
    return Done
