"""Choosing what may go into a character's context, within a budget."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Literal

from attrs import field, frozen

from ..rules.holding_history import HoldingHistory
from ..rules.holds import HOLDS, canon_on, event_gated, memory_gated, stance
from ..state.world_state import WorldState
from ..values.errors import InvalidError, NotFoundError
from ..values.fields import Amount, ClaimParts, HolderRef, entries, nfc
from .base import Read, extended
from .memories import owner_of

AdmitReason = Literal[
    "invalid-candidate",
    "not-found",
    "future",
    "inactive",
    "not-held",
    "withheld",
    "excluded-classification",
    "duplicate",
    "over-budget",
]
_Pasts = Callable[[WorldState, str], HoldingHistory]
_Finding = tuple[AdmitReason | None, object]
"""What stands against a candidate, if anything, and what tells its record from the others."""


@frozen
class Candidate:
    """Names one of `record_id`, `claim`, `memory_id` and `event_id`; `holder` if another's."""

    id: Annotated[str, "One word that identifies it."]
    cost: Annotated[float, "What it takes from the budget."] = 1.0
    priority: Annotated[float, "The budget goes to the highest first."] = 0.0
    classification: Annotated[str | None, "A label by which it can be excluded."] = None
    record_id: Annotated[str | None, "One revision of a holding."] = None
    claim: Annotated[
        str | ClaimParts | None, "`[not] subject predicate [object]`, or a fact's id."
    ] = None
    memory_id: Annotated[str | None, "A memory's id."] = None
    event_id: Annotated[str | None, "An event's id."] = None
    holder: Annotated[str | None, "The character whose mind it is, by id or name."] = None


@frozen
class Rejection(Candidate):
    """A candidate, and the first reason against it."""

    reason: AdmitReason = field(kw_only=True)


@frozen
class ContextAdmitRequest(Read):
    """Which of some records may be shown to `holder`, by priority, within a budget.

    Without `holder` they are for a narrator, and each names its own.
    """

    candidates: Annotated[Sequence[Candidate], "The records that might go into a prompt."] = field(
        converter=entries
    )
    holder: HolderRef | None = None
    budget: Annotated[Amount | None, "The most that the admitted may cost together."] = None
    exclude_classifications: Annotated[Sequence[str], "Candidates so classified are rejected."] = ()
    include_withheld: Annotated[bool, "Include what is suppressed or inaccessible."] = False
    authorized_narrator: Annotated[bool, "Needed for `include_withheld`."] = False

    def __attrs_post_init__(self) -> None:
        if self.include_withheld and not self.authorized_narrator:
            raise InvalidError("include_withheld needs authorized_narrator.")


@frozen
class ContextAdmitResult:
    admitted: list[Candidate]
    rejected: list[Rejection]
    used_budget: float


def _record(
    world: WorldState, past: _Pasts, viewer: str | None, owner: str | None, record_id: str
) -> _Finding:
    if owner is None:
        return "invalid-candidate", None
    name, _, digits = record_id.rpartition("-")
    holding = past(world, owner).held.get(name)
    if holding and holding.record_id == record_id:
        return _reach(viewer, owner, not holding.available), (owner, record_id)
    if not (digits.isascii() and digits.isdigit() and len(digits) < 19):
        return "not-found", None
    if int(digits) <= past(world, owner).last_revision(name):
        return "inactive", None
    later = world.future()
    return _missing(later and int(digits) <= past(later[0], owner).last_revision(name))


def _claim(
    world: WorldState, past: _Pasts, viewer: str | None, owner: str | None, given: str | ClaimParts
) -> _Finding:
    claim = world.claim(given)
    if owner is None:
        return (None if canon_on(world.stage, claim)[0] == "agrees" else "not-found"), claim.text
    holds_as, holding = stance(world.stage, world.mind(owner), claim)
    if holding and holds_as in (*HOLDS, "withheld"):
        record = holding.record_id or holding.record.claim.text
        return _reach(viewer, owner, holds_as == "withheld"), (owner, record)
    if past(world, owner).comes_to_hold(claim) is not None:
        return "future", None
    return ("inactive" if past(world, owner).once_held(claim) else "not-held"), None


def _memory(world: WorldState, viewer: str | None, name: str) -> _Finding:
    owner = owner_of(world, name)
    if owner is None:
        return _missing((later := world.future()) and owner_of(later[0], name))
    mind = world.mind(owner)
    if name not in mind.memories:
        return "inactive", None
    shut = memory_gated(world.stage, mind, mind.memories[name])
    return _reach(viewer, owner, shut), f"memory {name}"


def _event(world: WorldState, viewer: str | None, name: str) -> _Finding:
    event = world.log.event(name)
    if event is None:
        return _missing((later := world.future()) and later[1].event(name))
    if viewer and viewer not in event.seen:
        return "not-held", None
    shut = viewer and event_gated(world.stage, world.mind(viewer), viewer, event)
    return ("withheld" if shut else None), f"event {name}"


def _missing(exists_later: object) -> _Finding:
    return ("future" if exists_later else "not-found"), None


def _reach(viewer: str | None, owner: str, withheld: bool) -> AdmitReason | None:
    if viewer not in (None, owner):
        return "not-held"
    return "withheld" if withheld else None


def _examine(world: WorldState, past: _Pasts, viewer: str | None, it: Candidate) -> _Finding:
    named = (it.record_id, it.claim, it.memory_id, it.event_id)
    if sum(ref is not None for ref in named) != 1 or not 0 <= it.cost <= 1e15:
        return "invalid-candidate", None
    try:
        owner = viewer if it.holder is None else world.stage.character(it.holder).id
        if it.record_id is not None:
            return _record(world, past, viewer, owner, nfc(it.record_id))
        if it.claim is not None:
            return _claim(world, past, viewer, owner, it.claim)
        if it.memory_id is not None:
            return _memory(world, viewer or owner, nfc(it.memory_id))
        return _event(world, viewer or owner, nfc(it.event_id or ""))
    except NotFoundError:
        return "not-found", None
    except InvalidError:
        return "invalid-candidate", None


def context_admit(world: WorldState, request: ContextAdmitRequest) -> ContextAdmitResult:
    viewer = None if request.holder is None else world.stage.character(request.holder).id
    budget = math.inf if request.budget is None else request.budget
    admitted: dict[object, Candidate] = {}
    rejected: dict[int, Rejection] = {}
    used, past = 0.0, cache(HoldingHistory)
    for index, it in sorted(enumerate(request.candidates), key=lambda pair: -pair[1].priority):
        reason, record = _examine(world, past, viewer, it)
        if reason is None or (reason == "withheld" and request.include_withheld):
            total = round(used + it.cost, 9)
            if it.classification in request.exclude_classifications:
                reason = "excluded-classification"
            elif record in admitted:
                reason = "duplicate"
            elif total > budget:
                reason = "over-budget"
            else:
                admitted[record], used = it, total
                continue
        rejected[index] = extended(it, Rejection, reason=reason)
    return ContextAdmitResult(
        list(admitted.values()), [rejected[i] for i in sorted(rejected)], used
    )
