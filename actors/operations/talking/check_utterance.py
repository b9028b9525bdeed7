"""Checking what a character is about to say."""

from collections.abc import Sequence
from typing import Annotated, Literal

from attrs import frozen

from ...motives.discretion import Discretion, Harm
from ...motives.goals import Motives
from ...rules.holding_history import HoldingHistory
from ...rules.holds import canon_on
from ...state.world_state import WorldState
from ...values.errors import InvalidError
from ...values.fields import (
    CharacterRef,
    ClaimRef,
    HolderRef,
)
from ..base import Read
from ..choosing.goals import motives_of
from ..holdings_read import Verdict, verdict_on


@frozen
class CheckUtteranceRequest(Read):
    """Whether a character could say these things, and whether they are true."""

    holder: HolderRef
    claims: Annotated[
        Sequence[ClaimRef], "Claims, each `[not] subject predicate [object]`, or a fact's id."
    ]
    to: Annotated[CharacterRef | None, "The hearer, from whom the character may keep things."] = (
        None
    )


@frozen
class CheckedClaim:
    """With `to`, `breaches` is the id of a secret that it gives away, and `harms` a goal's."""

    claim: str
    verdict: Verdict
    canon: Literal["agrees", "contradicts", "no-canon"]
    confidence: float | None
    breaches: str | None = None
    harms: str | None = None


@frozen
class CheckUtteranceResult:
    """`safe` is true if no item `breaches` or `harms`."""

    consistent: bool
    items: list[CheckedClaim]
    safe: bool = True


def discretion_toward(world: WorldState, me: Motives, to: str) -> Discretion:
    if (hearer := world.stage.character(to).id) == me.me:
        raise InvalidError(f"`to` is a character other than {me.me}, who speaks.")
    return Discretion(me, hearer)


def check_utterance(world: WorldState, request: CheckUtteranceRequest) -> CheckUtteranceResult:
    holder = world.stage.character(request.holder).id
    discretion = (
        None
        if request.to is None
        else discretion_toward(world, motives_of(world, holder), request.to)
    )
    items, later = [], HoldingHistory(world, holder)
    for claim in map(world.claim, request.claims):
        verdict, holding = verdict_on(world, holder, claim, later)
        harm = discretion.harm_in(claim) if discretion else Harm()
        items.append(
            CheckedClaim(
                claim=claim.text,
                verdict=verdict,
                canon=canon_on(world.stage, claim)[0],
                confidence=holding.confidence if holding else None,
                breaches=harm.breaches,
                harms=harm.harms,
            )
        )
    return CheckUtteranceResult(
        consistent=all(it.verdict == "holds" for it in items),
        items=items,
        safe=not any(it.breaches or it.harms for it in items),
    )
