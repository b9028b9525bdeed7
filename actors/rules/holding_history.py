"""Questions about a character's holdings that only its history can answer."""

import re
import sys
from functools import cached_property
from itertools import chain

from ..state.claims import Claim
from ..state.holding_records import HoldingSet, LiveHolding
from ..state.log import STAGE
from ..state.stage_records import FactRecord
from ..state.world_state import WorldState
from . import history
from .holds import HOLDS


class HoldingHistory:
    """One character's past and future, each read once however many questions are put."""

    def __init__(self, world: WorldState, holder: str) -> None:
        self._world, self._holder = world, holder

    @cached_property
    def held(self) -> dict[str, LiveHolding]:
        """Its holdings now, by id."""
        return {it.record.id: it for it in self._world.mind(self._holder).all_holdings()}

    @cached_property
    def _ended(self) -> list[LiveHolding]:
        """Each holding that has ended, as it last stood."""
        made = history.holding_changes(self._world, self._holder)
        return [it.before for it in made if it.before and not it.after]

    def once_held(self, claim: Claim) -> bool:
        """For a claim that it does not hold now."""
        world, holder = self._world, self._holder
        return claim.text in world.mind(holder).hidden or claim in history.ended(
            world, holder, claim
        )

    @cached_property
    def _last_revisions(self) -> dict[str, int]:
        return {it.record.id: it.revision or 0 for it in self._ended}

    def last_revision(self, name: str) -> int:
        """The highest revision that a holding's id has had so far, or -1."""
        if holding := self.held.get(name):
            return holding.revision or 0
        if name in self._last_revisions:
            return self._last_revisions[name]
        # It never was, or it ended in history that has been compacted.
        mind, serial = self._world.mind(self._holder), re.fullmatch(r"held\.([1-9]\d{0,17})", name)
        if serial and int(serial[1]) <= mind.serial and history.last_gap(self._world)[0]:
            return sys.maxsize
        return mind.spent.get(name, 0) - 1

    @cached_property
    def _to_come(self) -> dict[str, dict[Claim, int]]:
        """By topic, the claims that it holds between this moment and the present, and from when."""
        own = history.changes_to_come(self._world, self._holder, HoldingSet)
        facts = history.changes_to_come(self._world, STAGE, FactRecord)
        public = ((tick, it.claim) for tick, it in facts if it.live and it.visibility == "public")
        found: dict[str, dict[Claim, int]] = {}
        for tick, claim in chain(((tick, it.claim) for tick, it in own), public):
            found.setdefault(claim.topic, {}).setdefault(claim, tick)
        return found

    def comes_to_hold(self, claim: Claim) -> int | None:
        near = self._to_come.get(claim.topic, {})
        return min((tick for it, tick in near.items() if it.bears_on(claim) in HOLDS), default=None)
