"""Who told whom, and who concluded what from what, back to a sighting or a lie."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import field, frozen, resolve_types

from ..state.claims import Claim
from ..state.grounds import PremiseRecord
from ..state.holding_records import Source
from ..state.world_state import WorldState
from ..values import limits
from ..values.fields import How
from . import history


@frozen
class Premise:
    """A claim that something rested on, and how it had been come by. A public fact has no chain."""

    claim: str
    chain: "list[ChainLink]"


@frozen
class ChainLink:
    """How `holder` came by `claim`. `lie` and `mutated_from` are about what `speaker` said.

    A conclusion has its `rule`, and its `premises` as they stood then. What came of noticing
    a `thing` has as its `event` the action that last moved that.
    """

    holder: str
    how: How
    tick: int
    speaker: str | None
    lie: bool
    mutated_from: str | None
    claim: str
    event: str | None
    rule: str | None = None
    premises: list[Premise] = field(factory=list, hash=False)
    thing: str | None = None


resolve_types(Premise)


class Tracer:
    """Follows chains through their conclusions. Past the limits, a premise has no chain."""

    def __init__(self, world: WorldState) -> None:
        self._world, self._links = world, 0

    def chain(self, holder: str, claim: Claim, source: Source, depth: int = 0) -> list[ChainLink]:
        steps = list(steps_from(self._world, holder, claim, source))
        self._links += len(steps)
        last, claim, source = steps[-1]
        last.premises.extend(
            self.premises(
                last.holder, premises_of(self._world, last.holder, claim, source), depth + 1
            )
        )
        return [link for link, _, _ in steps]

    def premises(
        self, holder: str, records: Iterable[PremiseRecord], depth: int = 0
    ) -> Iterator[Premise]:
        for it in records:
            is_within = self._links < limits.PROOF_LINKS and depth <= limits.PROOF_DEPTH
            yield Premise(
                it.claim.text,
                self.chain(holder, it.claim, it.source, depth) if it.source and is_within else [],
            )


def premises_of(
    world: WorldState, holder: str, claim: Claim, source: Source
) -> Sequence[PremiseRecord]:
    """A proof that was bettered within the same write was never saved. The better stands for it."""
    better: Sequence[PremiseRecord] = ()
    for ground in history.grounds_ever(world, holder, claim) if source.rule else ():
        if not ground.premises:  # An `adjust` makes a ground with the source, but not the proof.
            continue
        if ground.source == source:
            return ground.premises
        if (ground.source.rule, ground.source.tick) == (source.rule, source.tick):
            better = ground.premises
    return better


def steps_from(
    world: WorldState, holder: str, claim: Claim, source: Source
) -> Iterator[tuple[ChainLink, Claim, Source]]:
    passed: set[str] = set()
    while True:
        event = world.log.event(source.event) if source.how == "told" and source.event else None
        # An author may write any event into `acquired`, so one counts only if it fits.
        fits = event and event.id not in passed and holder in event.participants
        told = event.told if event and fits else None
        mutated_from = told.held_as.text if told and told.mutated and told.held_as else None
        lie = told is not None and told.is_lie
        link = ChainLink(
            holder=holder,
            how=source.how,
            tick=source.tick,
            speaker=source.speaker,
            lie=lie,
            mutated_from=mutated_from,
            claim=claim.text,
            event=source.event,
            rule=source.rule,
            thing=source.thing,
        )
        yield link, claim, source
        if not (event and event.source and told and told.basis) or told.is_own_word:
            return
        passed.add(event.id)
        holder, claim, source = event.source, told.held_as or told.claim, told.basis
