"""What a character concluded, took back and weighed again in one step, in sentences."""

from collections.abc import Callable, Iterator, Sequence

from ...actors.rules.history import HoldingChangeAt
from ...actors.state.claims import Claim
from ...actors.state.holding_records import HoldingEnded, HoldingSet
from ...actors.values.prose import Prose
from ..shared.proofs import Proofs
from ..shared.words import listed

MOST_THOUGHTS = 6
"""Of one character in one tick. The rest are counted."""
_NOTABLE, _MOST_NAMED = 0.1, 4
"""The least change of confidence that is told, and the most claims in one sentence."""


def is_thought(turn: HoldingChangeAt) -> bool:
    """Whether a claim came or went by the character's own reasoning."""
    change = turn.change
    if isinstance(change, HoldingSet):
        return change.change == "learned" and bool(change.weighed or change.record.source.rule)
    return isinstance(change, HoldingEnded) and change.weighed and change.change != "replaced"


class Thoughts:
    """`turns` are all of the holder's in that step. Each sentence lacks its subject."""

    def __init__(
        self,
        holder: str,
        turns: Sequence[HoldingChangeAt],
        proofs: Proofs,
        said: Callable[[Claim, Prose | None], str],
    ) -> None:
        self._holder, self._turns, self._proofs, self._said = holder, turns, proofs, said
        self._ended = {it.claim: it.change for it in turns if isinstance(it.change, HoldingEnded)}

    def _all(self, claims: Sequence[Claim]) -> str:
        return listed([self._said(it, None) for it in claims], _MOST_NAMED)

    def sentence(self, turn: HoldingChangeAt) -> str:
        holding = turn.after or turn.before
        assert holding
        source, said = holding.record.source, self._said(turn.claim, holding.record.wording)
        premises = [it.claim for it in self._proofs.premises(self._holder, turn.claim, source)]
        if not turn.after:
            if fallen := [it for it in premises if it in self._ended]:
                return f"takes back {said}, which rested on {self._all(fallen)}"
            if source.rule:
                return f"takes back {said}: the rule {source.rule} no longer bears it out"
            return f"gives up {said}, which has no weight left"
        ousted = [claim for claim, it in self._ended.items() if it.by == turn.claim]
        instead = f", in place of {self._all(ousted)}" if ousted else ""
        if not source.rule or source.tick != turn.tick:
            return f"comes round to {said} at {holding.confidence:.2f}{instead}"
        basis = f" from {self._all(premises)}" if premises else ""
        return f"concludes {said}{basis} (rule {source.rule}, {holding.confidence:.2f}){instead}"

    def reweighings(self) -> Iterator[str]:
        """One sentence at most, with the largest changes first."""
        moves: dict[Claim, tuple[float, float, Prose | None]] = {}
        for _, claim, change, before, _ in self._turns:
            if isinstance(change, HoldingSet) and change.weighed and before:
                start = moves[claim][0] if claim in moves else before.confidence
                moves[claim] = start, change.confidence, change.record.wording
            elif isinstance(change, HoldingEnded):
                moves.pop(claim, None)
        largest = sorted(moves.items(), key=lambda it: -abs(it[1][0] - it[1][1]))
        if parts := [
            f"{self._said(claim, wording)} ({start:.2f} to {end:.2f})"
            for claim, (start, end, wording) in largest
            if round(abs(end - start), 9) >= _NOTABLE
        ]:
            yield f"thinks again about {listed(parts, _MOST_NAMED)}"
