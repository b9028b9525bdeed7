"""What happened in a moment, in order, as reactions and arcs look at it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..reasoning.patterns import Binding, bind_term, match
from ..state.claims import Claim
from ..state.deeds import Noticed
from ..state.definitions import Shape
from ..state.holding_records import HoldingEnded, HoldingSet, TellingDismissed
from ..state.log import CLOCK, STAGE, EventRecord
from ..state.stage_records import FactDropped, FactRecord
from ..state.stamp import Stamp
from ..values.fields import spellings
from ..values.prose import unpacked


class Happening(NamedTuple):
    """Of a telling there is one for each hearer. `name` is as in a `Shape`.

    `kind` is `fact` for a change to canon, which is in `change`.
    """

    order: tuple[int, int, str, int]
    kind: str
    tick: int
    by: str | None = None
    to: str | None = None
    claim: Claim | None = None
    name: str | None = None
    event: EventRecord | None = None
    change: Any = None
    believed: bool = True

    @property
    def is_lie(self) -> bool:
        return bool(self.event and self.event.told and self.event.told.is_lie)


def happenings(
    number: int,
    tick: int,
    changed: Iterable[tuple[str, Sequence[Any]]],
    events: Iterable[EventRecord],
    kinds: Collection[str],
) -> list[Happening]:
    """Those of some kinds. Within a step, its events come before what they led to."""
    found: list[Happening] = []
    dismissed, step = set(), 0
    for actor, made in changed:
        for change in made if actor != CLOCK else ():
            kind = type(change)
            if kind is Stamp:
                step = change.step
            elif kind is TellingDismissed:
                dismissed.add((change.cause.event, actor))
            elif (name := _KINDS.get(kind)) in kinds and (
                kind is not HoldingSet or is_learning(change)
            ):
                order = number, step, "" if actor == STAGE else actor, len(found)
                found.append(
                    Happening(
                        order=order,
                        kind=name or "",
                        tick=tick,
                        by=actor,
                        claim=getattr(change, "claim", None),
                        name=getattr(change, "thing", None),
                        change=change,
                    )
                )
    for event in events:
        for it in _of_an_event(event, kinds, dismissed):
            found.append(it._replace(order=(number, event.step, "", len(found))))
    return sorted(found, key=lambda it: it.order)


_KINDS: dict[type, str] = {
    HoldingSet: "learns",
    HoldingEnded: "loses",
    Noticed: "notices",
    FactRecord: "fact",
    FactDropped: "fact",
}


def is_learning(change: HoldingSet) -> bool:
    """To go on holding a public fact that has ended is to learn nothing."""
    record = change.record
    was_public = (
        record.fact and record.fact.visibility == "public" and record.source.how == "authored"
    )
    return change.change == "learned" and not was_public


def _of_an_event(
    event: EventRecord, kinds: Collection[str], dismissed: Collection[tuple[str | None, str]]
) -> Iterator[Happening]:
    whole = Happening(
        order=(0, 0, "", 0),
        kind="event",
        tick=event.tick,
        by=event.source or event.character,
        to=event.target,
        name=event.type,
        event=event,
    )
    if "event" in kinds:
        yield whole
    if event.told and "tell" in kinds:
        for hearer in event.participants:
            yield whole._replace(
                kind="tell",
                to=hearer,
                claim=event.told.claim,
                name=None,
                believed=(event.id, hearer) not in dismissed,
            )
    if event.type == "phase" and "phase" in kinds:
        yield whole._replace(kind="phase", name=unpacked(event.payload)["phase"])


def fitted(shape: Shape, it: Happening, start: Binding) -> Binding | None:
    """The binding under which a happening has a shape, if that is all but a matter of `canon`."""
    if (
        shape.kind != it.kind
        or shape.believed not in (None, it.believed)
        or shape.lie not in (None, it.is_lie)
    ):
        return None
    binding: Binding | None = start
    if shape.kind == "notices":
        binding = bind_term(start, shape.name, it.name)
    elif (
        shape.name
        and it.name != shape.name
        and (shape.kind != "event" or it.name not in spellings(shape.name))
    ):
        return None
    for term, value in (
        (shape.by, it.by),
        (shape.to, it.to),
        (shape.space, it.event.space if it.event else None),
    ):
        if term and binding is not None:
            binding = bind_term(binding, term, value)
    return (
        match(shape.pattern, it.claim, binding)
        if shape.pattern and it.claim and binding is not None
        else binding
    )
