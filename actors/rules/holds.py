"""What a character holds on a matter, and what prose it may be shown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from typing import Literal

from ..state.canon import PublicFacts
from ..state.claims import Claim
from ..state.holding_records import HoldingRecord, LiveHolding, Source
from ..state.log import EventRecord
from ..state.mind import FADED, Mind
from ..state.mind_records import MemoryRecord, Retired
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


def public_to(stage: Stage, mind: Mind) -> PublicFacts:
    """The public facts. One who is retired has those of the day that it left."""
    return _as_it_left(mind.kept.of(Retired)[None]) if Retired in mind.kept else stage.public


@lru_cache(maxsize=64)
def _as_it_left(retired: Retired) -> PublicFacts:
    return reduce(lambda facts, it: facts.after(None, it), retired.public, PublicFacts())


def on_the_matter(own: Iterable[LiveHolding], claim: Claim) -> list[LiveHolding]:
    return [
        it for it in own if it.record.claim.text == claim.text or it.record.claim.conflicts(claim)
    ]


def knows_better(mind: Mind, claim: Claim) -> bool:
    """Everyone knows a public fact, unless they have a holding of their own on the matter."""
    return bool(on_the_matter(mind.near(claim), claim))


def _known(mind: Mind, public: Iterable[FactRecord]) -> Iterator[LiveHolding]:
    return (
        LiveHolding(public_record(it), 1.0, None)
        for it in public
        if not knows_better(mind, it.claim)
    )


def public_holdings(stage: Stage, mind: Mind) -> Iterator[LiveHolding]:
    """The public facts that a character knows only because they are public, oldest first."""
    return _known(mind, public_to(stage, mind).all())


def known_near(stage: Stage, mind: Mind, claim: Claim) -> list[LiveHolding]:
    """Its own holdings that may bear on a claim, and then the public facts that do."""
    own, public = mind.near(claim), public_to(stage, mind)
    return [*own, *_known(mind, public.near(claim))] if public.by_key else own


def stance(stage: Stage, mind: Mind, claim: Claim) -> tuple[HoldsAs, LiveHolding | None]:
    """How a character stands to a claim, and the holding that decides it."""
    if (same := mind.holding(claim)) and same.available:
        return "same", same
    best: HoldsAs = "none"
    decider = None
    for holding in known_near(stage, mind, claim):
        holds_as: HoldsAs = holding.record.claim.bears_on(claim) or "none"
        if not holding.available:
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
    for fact in stage.facts.near(claim):
        if fact.is_true and (bearing := fact.claim.bears_on(claim)):
            return ("agrees" if bearing in HOLDS else "contradicts"), fact
    return "no-canon", None


def gated(stage: Stage, mind: Mind, claims: Iterable[str]) -> bool:
    """The one gate: prose is kept from a character while a claim in it is buried or lost."""
    for text in claims:
        if text in mind.hidden:
            public = public_to(stage, mind).stating(text)
            if public is None or knows_better(mind, public.claim):
                return True
    return False


def memory_gated(stage: Stage, mind: Mind, memory: MemoryRecord) -> bool:
    """A summary outlasts the details that fade from under it."""
    claims = (
        it for it in memory.claims if not (memory.is_summary and mind.hidden.get(it) == FADED)
    )
    return gated(stage, mind, claims)


def event_gated(stage: Stage, mind: Mind, character: str, event: EventRecord) -> bool:
    """An event is kept back with the claims that it carried, and with the memories made from it."""
    memories = (mind.memories_as_set[name] for name in mind.made_from.get(event.id, ()))
    return (
        event.id in mind.buried
        or gated(stage, mind, event.seen[character])
        or any(memory_gated(stage, mind, it) for it in memories)
    )
