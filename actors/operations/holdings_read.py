"""Reading what characters hold."""

from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from ..rules.holding_history import Hindsight
from ..rules.holds import HOLDS, HoldsAs, canon_on, public_beliefs, stance, within_reach
from ..state.claim_text import predicate_named
from ..state.claims import Claim
from ..state.holdings import Belief
from ..state.world_state import Scene
from ..values.errors import InvalidError
from ..values.fields import (
    Accessibility,
    AnyRef,
    Attitude,
    CharacterRef,
    ClaimRef,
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

    how: How
    event: str | None = None
    speaker: CharacterRef | None = None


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


def holding_of(holder: str, belief: Belief) -> Holding:
    row = belief.row
    claim, source = row.claim, row.source
    return Holding(
        row.id, belief.record_id, holder, claim.text, claim.subject, claim.predicate, claim.object,
        claim.positive, row.attitude, belief.confidence, row.salience, row.accessibility,
        row.pinned, Acquired(source.how, source.event, source.speaker), row.learned_at,
        text_of(row.text),
    )  # fmt: skip


@frozen
class HoldsRequest(Read):
    """Whether a character holds a claim within reach, and if not, what it holds instead."""

    holder: CharacterRef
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


NOT_HELD = HoldsResult(False, "none", None, None, None, None)


def holds(scene: Scene, request: HoldsRequest) -> HoldsResult:
    stage = scene.stage
    mind = scene.mind(stage.character(request.holder).id)
    holds_as, belief = stance(stage, mind, scene.claim(request.claim))
    if belief is None:
        return NOT_HELD
    row = belief.row
    return HoldsResult(
        holds_as in HOLDS, holds_as, row.attitude, belief.confidence, row.claim.positive,
        belief.record_id,
    )  # fmt: skip


@frozen
class HoldingsRequest(Listing):
    """A character's holdings, oldest first. `about` is the subject or the object."""

    holder: CharacterRef
    about: AnyRef | None = None
    predicate: PredicateRef | None = None
    include_withheld: bool = False


@frozen
class HoldingsResult(Listed[Holding]):
    """`withheld_count` counts the withheld holdings that match, listed or not."""

    items: list[Holding]
    next_cursor: str | None
    withheld_count: int


def holdings(scene: Scene, request: HoldingsRequest) -> HoldingsResult:
    holder = scene.stage.character(request.holder).id
    found = list(scene.mind(holder).holdings.all())
    if request.about is not None:
        about = scene.stage.id_of(request.about)
        found = [belief for belief in found if belief.row.claim.is_about(about)]
    if request.predicate is not None:
        predicate = predicate_named(scene.stage, request.predicate)
        found = [belief for belief in found if belief.row.claim.predicate == predicate]
    available = [belief for belief in found if belief.available]
    listed = found if request.include_withheld else available
    page = paged(scene, request, listed, lambda belief: holding_of(holder, belief))
    return HoldingsResult(page.items, page.next_cursor, len(found) - len(available))


@frozen
class BelievesRequest(Listing):
    """Where does she think the key is? The objects of the positive claims that she holds."""

    holder: CharacterRef
    subject: AnyRef
    predicate: PredicateRef


@frozen
class Believed:
    object: str | None
    confidence: float


def believes(scene: Scene, request: BelievesRequest) -> Page[Believed]:
    stage = scene.stage
    held = scene.mind(stage.character(request.holder).id).holdings
    wanted = (stage.id_of(request.subject), predicate_named(stage, request.predicate), True)
    found = [
        belief
        for belief in (*held.all(), *public_beliefs(stage, held))
        if ((claim := belief.row.claim).subject, claim.predicate, claim.positive) == wanted
        and belief.available
    ]
    return paged(scene, request, found, lambda b: Believed(b.row.claim.object, b.confidence))


@frozen
class WhoHoldsRequest(Read):
    """Those, not retired, for whom `holds` is true, sorted."""

    claim: ClaimRef
    member_of: CharacterRef | None = None


@frozen
class WhoHoldsResult:
    """In Python, truthy exactly when somebody does."""

    holders: list[str]
    count: int

    def __bool__(self) -> bool:
        return bool(self.holders)


def holders_of(scene: Scene, claim: Claim, group: str | None = None) -> list[str]:
    stage = scene.stage
    cast = map(stage.character, stage.character(group).members) if group else stage.cast()
    return sorted(
        each.id
        for each in cast
        if not each.retired and within_reach(stage, scene.mind(each.id), claim)
    )


def who_holds(scene: Scene, request: WhoHoldsRequest) -> WhoHoldsResult:
    if request.member_of and (it := scene.stage.character(request.member_of)).type != "group":
        raise InvalidError(f"member_of takes a group, and {it.id} is a {it.type}.")
    holders = holders_of(scene, scene.claim(request.claim), request.member_of)
    return WhoHoldsResult(holders, len(holders))


@frozen
class CheckUtteranceRequest(Read):
    """Whether a character could say these things, and whether they are true."""

    holder: CharacterRef
    claims: Sequence[ClaimRef]


@frozen
class CheckedClaim:
    claim: str
    verdict: Verdict
    canon: Literal["agrees", "contradicts", "no-canon"]
    confidence: float | None


@frozen
class CheckUtteranceResult:
    consistent: bool
    items: list[CheckedClaim]


def verdict_on(
    scene: Scene, holder: str, claim: Claim, later: Hindsight
) -> tuple[Verdict, Belief | None]:
    holds_as, belief = stance(scene.stage, scene.mind(holder), claim)
    if belief:
        return _VERDICTS[holds_as], belief
    return ("unknown" if later.comes_to_hold(claim) is None else "future"), None


def check_utterance(scene: Scene, request: CheckUtteranceRequest) -> CheckUtteranceResult:
    holder = scene.stage.character(request.holder).id
    items, later = [], Hindsight(scene, holder)
    for claim in map(scene.claim, request.claims):
        verdict, belief = verdict_on(scene, holder, claim, later)
        confidence = belief.confidence if belief else None
        items.append(CheckedClaim(claim.text, verdict, canon_on(scene.stage, claim)[0], confidence))
    return CheckUtteranceResult(all(item.verdict == "holds" for item in items), items)


def _available(scene: Scene, character: str) -> list[Claim]:
    held = scene.mind(scene.stage.character(character).id).holdings
    return [row.claim for row in held.rows if row.accessibility == "available"]


@frozen
class ContradictionsRequest(Listing):
    """The available holdings of a character that canon contradicts, oldest first."""

    holder: CharacterRef


@frozen
class Contradiction:
    claim: str
    canon_claim: str


def contradictions(scene: Scene, request: ContradictionsRequest) -> Page[Contradiction]:
    found = [
        (claim.text, fact.claim.text)
        for claim in _available(scene, request.holder)
        for fact in scene.stage.facts_on(claim)
        if fact.is_true and fact.claim.conflicts(claim)
    ]
    return paged(scene, request, found, lambda pair: Contradiction(*pair))


@frozen
class CompareRequest(Read):
    """Where two characters' available holdings agree and differ. Claims are sorted."""

    a: CharacterRef
    b: CharacterRef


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


def compare(scene: Scene, request: CompareRequest) -> CompareResult:
    ours, theirs = _available(scene, request.a), _available(scene, request.b)
    topics: dict[str, list[Claim]] = {}
    for claim in theirs:
        topics.setdefault(claim.topic, []).append(claim)
    pairs = sorted(
        (a.text, b.text) for a in ours for b in topics.get(a.topic, ()) if a.conflicts(b)
    )
    of_a, of_b = {claim.text for claim in ours}, {claim.text for claim in theirs}
    return CompareResult(
        sorted(of_a & of_b),
        sorted(of_a - of_b - {a for a, _ in pairs}),
        sorted(of_b - of_a - {b for _, b in pairs}),
        [Disagreement(*pair) for pair in pairs],
    )
