"""What a character holds on a matter, and what prose it may be shown."""

from collections.abc import Iterable, Iterator
from typing import Literal

from ..state.claims import Claim
from ..state.holdings import Belief, Holdings, Row, Source
from ..state.log import Logged
from ..state.mind import Mind
from ..state.stage import Canon, Stage

HoldsAs = Literal["same", "implied", "withheld", "opposite", "other-value", "none"]
_PRECEDENCE = {"same": 0, "implied": 1, "withheld": 2, "opposite": 3, "other-value": 4, "none": 5}
HOLDS = ("same", "implied")


def public_row(fact: Canon, tick: int = 0) -> Row:
    return Row(
        0, fact.claim, Source("authored", tick), tick, fact.salience, "knows",
        pinned=fact.pinned, fact=fact.as_given(), wording=fact.wording,
    )  # fmt: skip


def on_the_matter(own: Iterable[Belief], claim: Claim) -> list[Belief]:
    return [b for b in own if b.row.claim.text == claim.text or b.row.claim.conflicts(claim)]


def with_public(own: list[Belief], public: Iterable[Canon]) -> list[Belief]:
    """Everyone knows a public fact, unless they have a holding of their own on the matter."""
    known = [fact for fact in public if not on_the_matter(own, fact.claim)]
    return own + [Belief(public_row(fact), 1.0, None) for fact in known]


def public_beliefs(stage: Stage, holdings: Holdings) -> Iterator[Belief]:
    """The public facts that a character knows only because they are public, oldest first."""
    facts = (fact for facts in stage.public.values() for fact in facts)
    for fact in sorted(facts, key=lambda fact: fact.order):
        if not on_the_matter(holdings.on(fact.claim.topic), fact.claim):
            yield Belief(public_row(fact), 1.0, None)


def stance(stage: Stage, mind: Mind, claim: Claim) -> tuple[HoldsAs, Belief | None]:
    """How a character stands to a claim, and the holding that decides it."""
    beliefs = mind.holdings.on(claim.topic)
    if stage.public and (public := stage.public.get(claim.topic)):
        beliefs = with_public(beliefs, public)
    best: HoldsAs = "none"
    decider = None
    for belief in beliefs:
        holds_as: HoldsAs = belief.row.claim.bears_on(claim) or "none"
        if belief.row.accessibility != "available":
            holds_as = "withheld" if holds_as in HOLDS else "none"
        if _PRECEDENCE[holds_as] < _PRECEDENCE[best]:
            best, decider = holds_as, belief
    return best, decider


def within_reach(stage: Stage, mind: Mind, claim: Claim) -> Belief | None:
    """The holding by which `holds` is true."""
    holds_as, belief = stance(stage, mind, claim)
    return belief if holds_as in HOLDS else None


def canon_on(
    stage: Stage, claim: Claim
) -> tuple[Literal["agrees", "contradicts", "no-canon"], Canon | None]:
    for fact in stage.facts_on(claim):
        if fact.is_true and (bearing := fact.claim.bears_on(claim)):
            return ("agrees" if bearing in HOLDS else "contradicts"), fact
    return "no-canon", None


def gated(stage: Stage, mind: Mind, claims: Iterable[str]) -> bool:
    """The one gate: prose is kept from a character while a claim in it is buried or lost."""
    lost = [text for text in claims if text in mind.hidden]
    if not lost:
        return False
    known = {belief.row.claim.text for belief in public_beliefs(stage, mind.holdings)}
    return not known.issuperset(lost)


def event_gated(stage: Stage, mind: Mind, character: str, event: Logged) -> bool:
    return event.id in mind.buried or gated(stage, mind, event.seen[character])
