"""Who told whom, back to a claim's origin or to a lie."""

from collections.abc import Iterator

from attrs import frozen

from ..state.claims import Claim
from ..state.holding_records import Source
from ..state.world_state import WorldState
from ..values.fields import How


@frozen
class ChainLink:
    """How `holder` came by `claim`. `lie` and `mutated_from` are about what `speaker` said."""

    holder: str
    how: How
    tick: int
    speaker: str | None
    lie: bool
    mutated_from: str | None
    claim: str
    event: str | None


def chain_from(world: WorldState, holder: str, claim: Claim, source: Source) -> Iterator[ChainLink]:
    passed: set[str] = set()
    while True:
        event = world.log.event(source.event) if source.how == "told" and source.event else None
        # An author may write any event into `acquired`, so one counts only if it fits.
        fits = event and event.id not in passed and holder in event.participants
        told = event.told if event and fits else None
        mutated_from = told.held_as.text if told and told.mutated and told.held_as else None
        lie = told is not None and told.basis is None
        yield ChainLink(
            holder=holder,
            how=source.how,
            tick=source.tick,
            speaker=source.speaker,
            lie=lie,
            mutated_from=mutated_from,
            claim=claim.text,
            event=source.event,
        )
        if not (event and event.source and told and told.basis):
            return
        passed.add(event.id)
        holder, claim, source = event.source, told.held_as or told.claim, told.basis
