"""Reading what characters hold."""

from typing import Annotated, Literal

from attrs import frozen

from ..rules import history
from ..rules.holding_history import HoldingHistory
from ..rules.holds import HOLDS, HoldsAs, public_holdings, stance, within_reach
from ..state.claim_text import predicate_id
from ..state.claims import Claim
from ..state.holding_records import LiveHolding
from ..state.world_state import WorldState
from ..values.errors import InvalidError
from ..values.fields import (
    Accessibility,
    AnyRef,
    Attitude,
    CharacterRef,
    ClaimRef,
    HolderRef,
    How,
    PredicateRef,
)
from ..values.prose import text_of
from .base import Listed, Listing, Page, Read, paged

Verdict = Literal["holds", "withheld", "holds-opposite", "holds-other-value", "future", "unknown"]
_VERDICTS: dict[HoldsAs, Verdict] = {
    "same": "holds",
    "implied": "holds",
    "withheld": "withheld",
    "opposite": "holds-opposite",
    "other-value": "holds-other-value",
}


@frozen
class Acquired:
    """How a holding was come by."""

    how: Annotated[How, "The way in which it was learned."]
    event: Annotated[str | None, "The id of the event at which it was learned."] = None
    speaker: Annotated[CharacterRef | None, "The character who tells it."] = None


@frozen
class Holding:
    """One character's hold on one claim. `learned_at` is a tick."""

    id: str
    record_id: str | None
    holder: str
    claim: str
    subject: str
    predicate: str | None
    object: str | None
    polarity: bool
    attitude: Attitude
    confidence: float
    salience: float
    accessibility: Accessibility
    pinned: bool
    acquired: Acquired
    learned_at: int
    text: str | None


def holding_of(holder: str, holding: LiveHolding) -> Holding:
    record = holding.record
    claim, source = record.claim, record.source
    return Holding(
        id=record.id,
        record_id=holding.record_id,
        holder=holder,
        claim=claim.text,
        subject=claim.subject,
        predicate=claim.predicate,
        object=claim.object,
        polarity=claim.positive,
        attitude=record.attitude,
        confidence=holding.confidence,
        salience=record.salience,
        accessibility=record.accessibility,
        pinned=record.pinned,
        acquired=Acquired(source.how, source.event, source.speaker),
        learned_at=record.learned_at,
        text=text_of(record.text),
    )


@frozen
class HoldsRequest(Read):
    """Whether a character holds a claim within reach, and if not, what it holds instead."""

    holder: HolderRef
    claim: ClaimRef


@frozen
class HoldsResult:
    """Truthy exactly when `holds` is. The rest describes the holding that decided it."""

    holds: bool
    holds_as: HoldsAs
    attitude: Attitude | None
    confidence: float | None
    polarity: bool | None
    record_id: str | None

    def __bool__(self) -> bool:
        return self.holds


NOT_HELD = HoldsResult(
    holds=False, holds_as="none", attitude=None, confidence=None, polarity=None, record_id=None
)


def holds(world: WorldState, request: HoldsRequest) -> HoldsResult:
    stage = world.stage
    mind = world.mind(stage.character(request.holder).id)
    holds_as, holding = stance(stage, mind, world.claim(request.claim))
    if holding is None:
        return NOT_HELD
    record = holding.record
    return HoldsResult(
        holds=holds_as in HOLDS,
        holds_as=holds_as,
        attitude=record.attitude,
        confidence=holding.confidence,
        polarity=record.claim.positive,
        record_id=holding.record_id,
    )


@frozen
class HoldingsRequest(Listing):
    """A character's holdings, oldest first. `about` is the subject or the object."""

    holder: HolderRef
    about: Annotated[AnyRef | None, "Only claims that have this as their subject or object."] = None
    predicate: PredicateRef | None = None
    include_withheld: Annotated[bool, "Include what is suppressed or inaccessible."] = False


@frozen
class HoldingsResult(Listed[Holding]):
    """`withheld_count` counts the withheld holdings that match, listed or not."""

    items: list[Holding]
    next_cursor: str | None
    withheld_count: int


def holdings(world: WorldState, request: HoldingsRequest) -> HoldingsResult:
    holder = world.stage.character(request.holder).id
    found = list(world.mind(holder).all_holdings())
    if request.about is not None:
        about = world.stage.id_of(request.about)
        found = [holding for holding in found if holding.record.claim.is_about(about)]
    if request.predicate is not None:
        predicate = predicate_id(world.stage, request.predicate)
        found = [holding for holding in found if holding.record.claim.predicate == predicate]
    available = [holding for holding in found if holding.available]
    listed = found if request.include_withheld else available
    page = paged(world, request, listed, lambda holding: holding_of(holder, holding))
    return HoldingsResult(page.items, page.next_cursor, len(found) - len(available))


@frozen
class BelievesRequest(Listing):
    """The objects that a character believes a subject to have: where she thinks the key is."""

    holder: HolderRef
    subject: Annotated[AnyRef, "The character, thing or space that the claim is about."]
    predicate: PredicateRef


@frozen
class Believed:
    object: str | None
    confidence: float


def believes(world: WorldState, request: BelievesRequest) -> Page[Believed]:
    stage = world.stage
    mind = world.mind(stage.character(request.holder).id)
    wanted = (stage.id_of(request.subject), predicate_id(stage, request.predicate), True)
    found = [
        holding
        for holding in (*mind.all_holdings(), *public_holdings(stage, mind))
        if ((claim := holding.record.claim).subject, claim.predicate, claim.positive) == wanted
        and holding.available
    ]
    return paged(world, request, found, lambda b: Believed(b.record.claim.object, b.confidence))


@frozen
class WhoHoldsRequest(Read):
    """The characters who hold a claim within reach, sorted. The retired are left out."""

    claim: ClaimRef
    member_of: Annotated[CharacterRef | None, "Only the members of this group."] = None


@frozen
class WhoHoldsResult:
    """In Python, truthy exactly when somebody does."""

    holders: list[str]
    count: int

    def __bool__(self) -> bool:
        return bool(self.holders)


def holders_of(world: WorldState, claim: Claim, group: str | None = None) -> list[str]:
    stage = world.stage
    cast = (
        map(stage.character, stage.character(group).members)
        if group
        else history.may_hold(world, claim)
    )
    return sorted(
        each.id
        for each in cast
        if not each.retired and within_reach(stage, world.mind(each.id), claim)
    )


def who_holds(world: WorldState, request: WhoHoldsRequest) -> WhoHoldsResult:
    if request.member_of and (it := world.stage.character(request.member_of)).type != "group":
        raise InvalidError(f"member_of takes a group, and {it.id} is a {it.type}.")
    holders = holders_of(world, world.claim(request.claim), request.member_of)
    return WhoHoldsResult(holders, len(holders))


def verdict_on(
    world: WorldState, holder: str, claim: Claim, later: HoldingHistory
) -> tuple[Verdict, LiveHolding | None]:
    holds_as, holding = stance(world.stage, world.mind(holder), claim)
    if holding:
        return _VERDICTS[holds_as], holding
    return ("unknown" if later.comes_to_hold(claim) is None else "future"), None


def _available(world: WorldState, character: str) -> list[Claim]:
    held = world.mind(world.stage.character(character).id).holdings
    return [record.claim for record in held.records if record.accessibility == "available"]


@frozen
class ContradictionsRequest(Listing):
    """The available holdings of a character that canon contradicts, oldest first."""

    holder: HolderRef


@frozen
class Contradiction:
    claim: str
    canon_claim: str


def contradictions(world: WorldState, request: ContradictionsRequest) -> Page[Contradiction]:
    found = [
        (claim.text, fact.claim.text)
        for claim in _available(world, request.holder)
        for fact in world.stage.facts.near(claim)
        if fact.is_true and fact.claim.conflicts(claim)
    ]
    return paged(world, request, found, lambda pair: Contradiction(*pair))


@frozen
class CompareRequest(Read):
    """Where two characters' available holdings agree and differ. Claims are sorted."""

    a: Annotated[CharacterRef, "One character."]
    b: Annotated[CharacterRef, "The other character."]


@frozen
class Disagreement:
    a: str
    b: str


@frozen
class CompareResult:
    shared: list[str]
    only_a: list[str]
    only_b: list[str]
    conflicting: list[Disagreement]


def compare(world: WorldState, request: CompareRequest) -> CompareResult:
    ours, theirs = _available(world, request.a), _available(world, request.b)
    by_key = {key: claim for claim in theirs for key in claim.keys}
    near = ((a, b) for a in ours for b in filter(None, map(by_key.get, a.near)))
    pairs = sorted({(a.text, b.text) for a, b in near if a.conflicts(b)})
    of_a, of_b = {claim.text for claim in ours}, {claim.text for claim in theirs}
    return CompareResult(
        sorted(of_a & of_b),
        sorted(of_a - of_b - {a for a, _ in pairs}),
        sorted(of_b - of_a - {b for _, b in pairs}),
        [Disagreement(*pair) for pair in pairs],
    )
