"""The premises of many conclusions, for one pass over each character's history."""

from collections.abc import Sequence

from ...actors.rules import history
from ...actors.rules.chains import premises_of
from ...actors.state.claims import Claim
from ...actors.state.grounds import GroundsRecord, PremiseRecord
from ...actors.state.holding_records import Source
from ...actors.state.world_state import WorldState


class Proofs:
    def __init__(self, world: WorldState) -> None:
        self._world = world
        self._by_holder: dict[str, dict[tuple[Claim, Source], Sequence[PremiseRecord]]] = {}

    def premises(self, holder: str, claim: Claim, source: Source) -> Sequence[PremiseRecord]:
        """What is no conclusion has none."""
        if not source.rule:
            return ()
        if holder not in self._by_holder:
            self._by_holder[holder] = {
                (record.claim, it.source): it.premises
                for _, record in history.changes(self._world, holder, GroundsRecord)
                for it in record.grounds
                if it.source.rule
            }
        known = self._by_holder[holder]
        if (claim, source) not in known:
            known[claim, source] = premises_of(self._world, holder, claim, source)
        return known[claim, source]
