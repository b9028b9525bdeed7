"""Who came by which claim from whom, and how many held it, across the whole cast."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ...actors.rules import history
from ...actors.rules.chains import ChainLink, steps_from
from ...actors.state.claims import Claim
from ...actors.state.holding_records import HoldingEnded, HoldingSet, Source
from ...actors.state.world_state import WorldState
from ..shared.proofs import Proofs


class Acquisition(NamedTuple):
    holder: str
    claim: str
    source: Source


class Node(NamedTuple):
    """A link of some `why` chain. `parent` is the index of the next link toward the origin."""

    acquisition: Acquisition
    link: ChainLink
    parent: int | None


class Spread:
    """One pass over every character's history, for some claims and at some ticks."""

    def __init__(
        self, world: WorldState, claims: Sequence[Claim], ticks: Sequence[int], budget: int
    ):
        """`room` is how many acquisitions to remember for each claim."""
        self.nodes: list[Node] = []
        self.endings: dict[Acquisition, tuple[int, str]] = {}
        self.totals = {claim.text: 0 for claim in claims}
        self._world, self._ticks, self._budget = world, ticks, budget
        self._claims = {claim.text: claim for claim in claims}
        self._linked: dict[str, Claim] = {}
        self._index: dict[Acquisition, int] = {}
        self._earliest: dict[str, list[Acquisition]] = {claim.text: [] for claim in claims}
        self._gains = {claim.text: [0] * (len(ticks) + 1) for claim in claims}

    def survey(self, holder: str, retired_at: int | None) -> None:
        """From `retired_at` on, the character no longer counts as a holder."""
        sources: dict[str, list[Acquisition]] = {}
        since: dict[str, int] = {}

        def count(claim: str, until: int) -> None:
            until = until if retired_at is None else min(until, retired_at)
            if (start := since.pop(claim, until)) < until:
                self._gains[claim][bisect_left(self._ticks, start)] += 1
                self._gains[claim][bisect_left(self._ticks, until)] -= 1

        for tick, claim, change, _, _ in history.holding_changes(self._world, holder):
            if (text := claim.text) not in self._claims:
                continue
            if isinstance(change, HoldingSet):
                had = sources.setdefault(text, [])
                if not had or had[-1].source != change.record.source:
                    had.append(self._note(Acquisition(holder, text, change.record.source)))
                if change.record.accessibility == "available":
                    since.setdefault(text, tick)
                else:
                    count(text, tick)
            elif isinstance(change, HoldingEnded):
                count(text, tick)
                self.endings.update(dict.fromkeys(sources.pop(text), (tick, change.change)))
        for text in list(since):
            count(text, self._ticks[-1] + 1)

    def _note(self, acquisition: Acquisition) -> Acquisition:
        self.endings.pop(acquisition, None)
        self.totals[acquisition.claim] += 1
        kept = self._earliest[acquisition.claim]
        kept.append(acquisition)
        if len(kept) > 2 * self._budget:
            kept[:] = self._first(kept)
        return acquisition

    def _first(self, acquisitions: Iterable[Acquisition]) -> list[Acquisition]:
        """Tellings come first, since they are what give a tree its shape."""

        def rank(acquisition: Acquisition) -> tuple[bool, bool, int]:
            source = acquisition.source
            return source.how != "told", source.tick < self._ticks[0], source.tick

        return sorted(acquisitions, key=rank)[: self._budget]

    def holders(self, claim: Claim) -> list[int]:
        """How many had that very claim within reach, at each tick."""
        return list(accumulate(self._gains[claim.text]))[:-1]

    def node(self, holder: str, claim: Claim, source: Source) -> int:
        """The index of an acquisition, added with all that led to it."""
        if (known := self._index.get(Acquisition(holder, claim.text, source))) is not None:
            return known
        new: list[tuple[Acquisition, ChainLink]] = []
        for link, held, how in steps_from(self._world, holder, claim, source):
            self._linked[link.claim] = held
            acquisition = Acquisition(link.holder, link.claim, how)
            if (known := self._index.get(acquisition)) is not None:
                break
            new.append((acquisition, link))
        for acquisition, link in reversed(new):
            self.nodes.append(Node(acquisition, link, known))
            known = self._index[acquisition] = len(self.nodes) - 1
        assert known is not None
        return known

    def add_proofs(self, most: int) -> dict[int, list[tuple[str, int | None]] | None]:
        """For each node that is a conclusion, its premises and their nodes. None if out of room.

        A proof is followed to its end before the next is begun.
        """
        found: dict[int, list[tuple[str, int | None]] | None] = {}
        proofs, waiting = Proofs(self._world), list(reversed(range(len(self.nodes))))
        while waiting:
            (holder, claim, source), _, parent = self.nodes[at := waiting.pop()]
            if source.rule and at not in found:
                found[at], known = None, len(self.nodes)
                if most > 0:
                    found[at] = premises = [
                        (
                            it.claim.text,
                            self.node(holder, it.claim, it.source) if it.source else None,
                        )
                        for it in proofs.premises(holder, self._linked[claim], source)
                    ]
                    most -= len(premises) + len(self.nodes) - known
                    waiting += [node for _, node in premises if node is not None]
            elif parent is not None:
                waiting.append(parent)
        return found

    def add_the_rest(self) -> None:
        """Add the earliest acquisitions of each claim, whoever made them."""
        for text, kept in self._earliest.items():
            for holder, _, source in self._first(kept):
                self.node(holder, self._claims[text], source)
