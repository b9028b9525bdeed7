"""The arcs that the history has."""

from collections.abc import Sequence
from typing import Annotated

from attrs import frozen

from ...motives.arcs import ArcFinder, Fit, Roles
from ...motives.happenings import Happening
from ...motives.options import worded
from ...reasoning.who import defined
from ...state.claim_text import sentence
from ...state.claims import Claim
from ...state.definitions import ArcRecord
from ...state.stage import Stage
from ...state.world_state import WorldState
from ...values.fields import Ref
from ...values.prose import quoted_once
from ..base import Listing, Page, paged
from .why_action import what_was_done


@frozen
class ArcsRequest(Listing):
    """The arcs that have happened, once for each set of roles, in the order in which they ended."""

    id: Annotated[Annotated[str, Ref("arc")] | None, "The id of an arc. By default, all."] = None


@frozen
class FoundArc:
    """`events` has the event of each step, or None for one that is no event."""

    arc: str
    roles: dict[str, str]
    first_tick: int
    last_tick: int
    text: str
    events: list[str | None]


def arcs(world: WorldState, request: ArcsRequest) -> Page[FoundArc]:
    stage, found = world.stage, []
    every = stage.definitions.arcs if stage.definitions else ()
    for arc in every if request.id is None else [defined(stage, "arc", request.id)]:
        (finder := ArcFinder(arc)).read(world)
        found += [
            (steps[-1].happening.order, _found(stage, arc, roles, steps))
            for roles, steps in finder.found.items()
        ]
    found.sort(key=lambda it: (it[0], it[1].arc, sorted(it[1].roles.items())))
    return paged(world, request, found, lambda it: it[1])


def _found(stage: Stage, arc: ArcRecord, roles: Roles, steps: Sequence[Fit]) -> FoundArc:
    binding, happened = dict(sorted(roles, key=lambda it: it[0])), [it.happening for it in steps]
    return FoundArc(
        arc=arc.id,
        roles={name[1:]: it.text if isinstance(it, Claim) else it for name, it in binding.items()},
        first_tick=happened[0].tick,
        last_tick=happened[-1].tick,
        text=worded(stage, arc.text, binding)
        if arc.text
        else " ".join(
            f"On {stage.settings.timescale} {it.tick}: {_told(stage, it)}." for it in happened
        ),
        events=[it.event.id if it.event else None for it in happened],
    )


def _told(stage: Stage, it: Happening) -> str:
    who, said = (
        stage.name_of(it.by or ""),
        it.claim and quoted_once(sentence(stage, it.claim)),
    )
    if it.kind == "tell":
        return f"{who} told {stage.name_of(it.to or '')} {said}{', which was a lie' * it.is_lie}"
    if it.kind == "phase":
        return f"the phase “{it.name}” began"
    if it.event:
        return what_was_done(stage, it.event)
    return f"{who} {'came to hold' if it.kind == 'learns' else 'ceased to hold'} {said}"
