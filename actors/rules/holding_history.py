"""Questions about a character's holdings that only its history can answer."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..state.claims import Claim
from ..state.holdings import Belief, Dismissed, Ended, Faded, Held
from ..state.log import STAGE
from ..state.mind import BLANK, Editor
from ..state.stage import Canon
from ..state.world_state import Scene
from .holds import HOLDS


class Turn(NamedTuple):
    """One change to a claim's holding, and the holding as it then stood."""

    tick: int
    change: Held | Faded | Ended | Dismissed
    belief: Belief | None


def story_of(scene: Scene, holder: str, claim: Claim) -> Iterator[Turn]:
    """Every change to a character's hold on a claim, oldest first."""
    editor = Editor(BLANK)
    belief: Belief | None = None
    for tick, changes in scene.log.changes(holder):
        for change in changes:
            if isinstance(change, Dismissed) and change.claim == claim:
                yield Turn(tick, change, None)
            elif isinstance(change, Held | Faded | Ended):
                editor.make(change)
                before, belief = belief, editor.mind.holdings.find(claim)
                if (before and before.revision) != (belief and belief.revision):
                    yield Turn(tick, change, belief)
        editor.changes.clear()


class Hindsight:
    """One character's past and future, each read once however many questions are put."""

    def __init__(self, scene: Scene, holder: str) -> None:
        self._scene, self._holder = scene, holder

    @cached_property
    def held(self) -> dict[str, Belief]:
        """Its holdings now, by id."""
        return {it.row.id: it for it in self._scene.mind(self._holder).holdings.all()}

    @cached_property
    def _ended(self) -> list[Belief]:
        """Each holding that has ended, as it last stood."""
        editor, ended = Editor(BLANK), []
        for _, changes in self._scene.log.changes(self._holder):
            for change in changes:
                if isinstance(change, Ended) and (last := editor.mind.holdings.find(change.claim)):
                    ended.append(last)
                if isinstance(change, Held | Faded | Ended):
                    editor.make(change)
            editor.changes.clear()
        return ended

    @cached_property
    def once_held(self) -> set[Claim]:
        return {it.row.claim for it in self._ended}

    @cached_property
    def _last_revisions(self) -> dict[str, int]:
        return {it.row.id: it.revision or 0 for it in self._ended}

    def last_revision(self, name: str) -> int:
        """The highest revision that a holding's id has had so far, or -1."""
        if belief := self.held.get(name):
            return belief.revision or 0
        return self._last_revisions.get(name, -1)

    @cached_property
    def _to_come(self) -> dict[str, dict[Claim, int]]:
        """By topic, the claims that it holds between this moment and the present, and from when."""
        found: dict[str, dict[Claim, int]] = {}
        later = self._scene.future()
        for actor in (self._holder, STAGE):
            for tick, changes in later[1].changes(actor) if later else ():
                for it in changes:
                    is_public = isinstance(it, Canon) and it.live and it.visibility == "public"
                    if is_public or isinstance(it, Held):
                        found.setdefault(it.claim.topic, {}).setdefault(it.claim, tick)
        return found

    def comes_to_hold(self, claim: Claim) -> int | None:
        near = self._to_come.get(claim.topic, {})
        return min((tick for it, tick in near.items() if it.bears_on(claim) in HOLDS), default=None)
