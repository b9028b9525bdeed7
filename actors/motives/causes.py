"""What lies behind a happening, through recorded tellings, premises, noticings and actions."""

from collections.abc import Hashable, Iterator

from ..rules.chains import premises_of
from ..state.claims import Claim
from ..state.holding_records import Source
from ..state.world_state import WorldState
from .happenings import Happening

Learning = tuple[str, Claim, Source]
Cause = str | Learning
"""An event's id, or how a character came by a claim."""


def key_of(it: Happening) -> Hashable:
    """What `behind` calls it."""
    if it.event:
        return (it.event.id, it.to) if it.kind == "tell" else it.event.id
    return (it.by, it.claim, it.change.record.source) if it.kind == "learns" else it.order


def behind(world: WorldState, it: Happening, same_step: list[Happening]) -> set[Hashable]:
    """A loss rests on what its holder learned or was told in the same step, if on anything."""
    waiting: list[Cause] = []
    for each in same_step if it.kind == "loses" else [it]:
        if each.event:
            waiting.append(each.event.id)
        elif each.kind == "learns" and each.by == it.by and each.by and each.claim:
            waiting.append((each.by, each.claim, each.change.record.source))
    found: set[Hashable] = set()
    if it.kind == "loses":
        found.update(key_of(each) for each in same_step if each.kind == "tell" and each.to == it.by)
    while waiting:
        if (cause := waiting.pop()) not in found:
            found.add(cause)
            if not isinstance(cause, str) and cause[2].how == "told":
                found.add((cause[2].event, cause[0]))
            waiting += just_behind(world, cause)
    return found


def just_behind(world: WorldState, cause: Cause) -> Iterator[Cause]:
    if not isinstance(cause, str):
        holder, claim, source = cause
        yield from filter(None, [source.event])
        yield from (
            (holder, it.claim, it.source)
            for it in premises_of(world, holder, claim, source)
            if it.source
        )
    elif event := world.log.event(cause):
        told, deed, actor = event.told, event.deed, event.source or ""
        yield from filter(None, [event.cause])
        if told and told.basis:
            yield actor, told.held_as or told.claim, told.basis
        if deed:
            yield from deed.causes
            yield from ((actor, it.claim, it.source) for it in deed.premises if it.source)
