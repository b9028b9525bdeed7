"""What a character holds on a matter, and what prose it may be shown."""

from collections.abc import Iterable, Iterator
from typing import Literal

from ..state.claims import Claim
from ..state.holding_records import HoldingRecord, LiveHolding, Source
from ..state.holdings import Holdings
from ..state.log import EventRecord
from ..state.mind import Mind
from ..state.stage import Stage
from ..state.stage_records import FactRecord

HoldsAs = Literal["same", "implied", "withheld", "opposite", "other-value", "none"]
_PRECEDENCE = {"same": 0, "implied": 1, "withheld": 2, "opposite": 3, "other-value": 4, "none": 5}
HOLDS = ("same", "implied")


def public_record(fact: FactRecord, tick: int = 0) -> HoldingRecord:
    return HoldingRecord(
        serial=0,
        claim=fact.claim,
        source=Source("authored", tick),
        learned_at=tick,
        salience=fact.salience,
        attitude="knows",
        pinned=fact.pinned,
        fact=fact.as_given(),
        wording=fact.wording,
    )


def on_the_matter(own: Iterable[LiveHolding], claim: Claim) -> list[LiveHolding]:
    return [b for b in own if b.record.claim.text == claim.text or b.record.claim.conflicts(claim)]


def with_public(own: list[LiveHolding], public: Iterable[FactRecord]) -> list[LiveHolding]:
    """Everyone knows a public fact, unless they have a holding of their own on the matter."""
    known = [fact for fact in public if not on_the_matter(own, fact.claim)]
    return own + [LiveHolding(public_record(fact), 1.0, None) for fact in known]


def public_holdings(stage: Stage, holdings: Holdings) -> Iterator[LiveHolding]:
    """The public facts that a character knows only because they are public, oldest first."""
    facts = (fact for facts in stage.public.values() for fact in facts)
    for fact in sorted(facts, key=lambda fact: fact.order):
        if not on_the_matter(holdings.on(fact.claim.topic), fact.claim):
            yield LiveHolding(public_record(fact), 1.0, None)


def stance(stage: Stage, mind: Mind, claim: Claim) -> tuple[HoldsAs, LiveHolding | None]:
    """How a character stands to a claim, and the holding that decides it."""
    held = mind.holdings.on(claim.topic)
    if stage.public and (public := stage.public.get(claim.topic)):
        held = with_public(held, public)
    best: HoldsAs = "none"
    decider = None
    for holding in held:
        holds_as: HoldsAs = holding.record.claim.bears_on(claim) or "none"
        if holding.record.accessibility != "available":
            holds_as = "withheld" if holds_as in HOLDS else "none"
        if _PRECEDENCE[holds_as] < _PRECEDENCE[best]:
            best, decider = holds_as, holding
    return best, decider


def within_reach(stage: Stage, mind: Mind, claim: Claim) -> LiveHolding | None:
    """The holding by which `holds` is true."""
    holds_as, holding = stance(stage, mind, claim)
    return holding if holds_as in HOLDS else None


def canon_on(
    stage: Stage, claim: Claim
) -> tuple[Literal["agrees", "contradicts", "no-canon"], FactRecord | None]:
    for fact in stage.facts_on(claim):
        if fact.is_true and (bearing := fact.claim.bears_on(claim)):
            return ("agrees" if bearing in HOLDS else "contradicts"), fact
    return "no-canon", None


def gated(stage: Stage, mind: Mind, claims: Iterable[str]) -> bool:
    """The one gate: prose is kept from a character while a claim in it is buried or lost."""
    lost = [text for text in claims if text in mind.hidden]
    if not lost:
        return False
    known = {holding.record.claim.text for holding in public_holdings(stage, mind.holdings)}
    return not known.issuperset(lost)


def event_gated(stage: Stage, mind: Mind, character: str, event: EventRecord) -> bool:
    return event.id in mind.buried or gated(stage, mind, event.seen[character])
