"""Questions about a character's holdings that only its history can answer."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..state.claims import Claim
from ..state.holdings import HoldingEnded, HoldingSet, HoldingsFaded, LiveHolding, TellingDismissed
from ..state.log import STAGE
from ..state.mind import BLANK, MindEditor
from ..state.stage import FactRecord
from ..state.world_state import WorldState
from .holds import HOLDS


class HoldingChangeAt(NamedTuple):
    """One change to a claim's holding, and the holding as it then stood."""

    tick: int
    change: HoldingSet | HoldingsFaded | HoldingEnded | TellingDismissed
    holding: LiveHolding | None


def story_of(world: WorldState, holder: str, claim: Claim) -> Iterator[HoldingChangeAt]:
    """Every change to a character's hold on a claim, oldest first."""
    editor = MindEditor(BLANK)
    holding: LiveHolding | None = None
    for tick, changes in world.log.changes(holder):
        for change in changes:
            if isinstance(change, TellingDismissed) and change.claim == claim:
                yield HoldingChangeAt(tick, change, None)
            elif isinstance(change, HoldingSet | HoldingsFaded | HoldingEnded):
                editor.make(change)
                before, holding = holding, editor.mind.holdings.find(claim)
                if (before and before.revision) != (holding and holding.revision):
                    yield HoldingChangeAt(tick, change, holding)
        editor.changes.clear()


class HoldingHistory:
    """One character's past and future, each read once however many questions are put."""

    def __init__(self, world: WorldState, holder: str) -> None:
        self._world, self._holder = world, holder

    @cached_property
    def held(self) -> dict[str, LiveHolding]:
        """Its holdings now, by id."""
        return {it.record.id: it for it in self._world.mind(self._holder).holdings.all()}

    @cached_property
    def _ended(self) -> list[LiveHolding]:
        """Each holding that has ended, as it last stood."""
        editor, ended = MindEditor(BLANK), []
        for _, changes in self._world.log.changes(self._holder):
            for change in changes:
                if isinstance(change, HoldingEnded) and (
                    last := editor.mind.holdings.find(change.claim)
                ):
                    ended.append(last)
                if isinstance(change, HoldingSet | HoldingsFaded | HoldingEnded):
                    editor.make(change)
            editor.changes.clear()
        return ended

    @cached_property
    def once_held(self) -> set[Claim]:
        return {it.record.claim for it in self._ended}

    @cached_property
    def _last_revisions(self) -> dict[str, int]:
        return {it.record.id: it.revision or 0 for it in self._ended}

    def last_revision(self, name: str) -> int:
        """The highest revision that a holding's id has had so far, or -1."""
        if holding := self.held.get(name):
            return holding.revision or 0
        return self._last_revisions.get(name, -1)

    @cached_property
    def _to_come(self) -> dict[str, dict[Claim, int]]:
        """By topic, the claims that it holds between this moment and the present, and from when."""
        found: dict[str, dict[Claim, int]] = {}
        later = self._world.future()
        for actor in (self._holder, STAGE):
            for tick, changes in later[1].changes(actor) if later else ():
                for it in changes:
                    is_public = isinstance(it, FactRecord) and it.live and it.visibility == "public"
                    if is_public or isinstance(it, HoldingSet):
                        found.setdefault(it.claim.topic, {}).setdefault(it.claim, tick)
        return found

    def comes_to_hold(self, claim: Claim) -> int | None:
        near = self._to_come.get(claim.topic, {})
        return min((tick for it, tick in near.items() if it.bears_on(claim) in HOLDS), default=None)
