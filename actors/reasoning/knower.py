"""A character as its clauses read it: its own mind, and the public facts."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from ..rules.holds import gated, public_to
from ..state.canon import PublicFacts
from ..state.claims import Claim
from ..state.definitions import PatternRecord
from ..state.grounds import LastWord, PremiseRecord
from ..state.mind import Mind
from ..state.stage import Stage
from ..values import limits
from ..values.errors import TooLargeError
from .patterns import Binding, term_of

_TEXT = attrgetter("text")
_PUBLIC_TERMS: dict[int, tuple[PublicFacts, dict[str | None, list[Claim]]]] = {}


def _public_by_term(public: PublicFacts) -> dict[str | None, list[Claim]]:
    """All minds share one index of the same public facts."""
    if (known := _PUBLIC_TERMS.get(id(public))) is None:
        if len(_PUBLIC_TERMS) > 16:
            _PUBLIC_TERMS.clear()
        known = public, {}
        for fact in public.all():
            for term in (None, *fact.claim.terms):
                known[1].setdefault(term, []).append(fact.claim)
        _PUBLIC_TERMS[id(public)] = known
    return known[1]


class Knower:
    def __init__(self, me: str, mind: Mind, stage: Stage) -> None:
        self.me, self.mind, self.stage = me, mind, stage
        self.public = public_to(stage, mind)
        self.asking = ""
        """What is being worked out, for the error if it goes on too long."""
        self._steps = 0
        self._by_predicate: dict[str, list[Claim]] | None = None

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.MATCHES:
            raise TooLargeError(
                f"{self.asking} takes {self.me} past the limit of {limits.MATCHES:,} matches at a "
                "time. Give its clauses a variable in common, or narrow them."
            )

    def own_claims(self, term: str | None) -> Iterable[Claim]:
        """At least those under a term that it holds or has grounds for."""
        mind = self.mind
        if term is None:
            return mind.claims()
        if mind.by_term is not None:
            return mind.by_term.get(term, ())
        if self._by_predicate is None:
            self._by_predicate = {}
            for claim in mind.claims():
                self._by_predicate.setdefault(claim.predicate or "", []).append(claim)
        return self._by_predicate.get(term.partition(" ")[0], ())

    def claims_like(self, pattern: PatternRecord, binding: Binding) -> list[Claim]:
        """In order, some claims among which are all that it holds and that match."""
        if pattern.is_variable and (bound := binding.get(pattern.subject)):
            found: Iterable[Claim] = [
                *self.held_near(bound),
                *(it.claim for it in self.public.near(bound)),
            ]
        else:
            found = self.own_claims(term := term_of(pattern, binding))
            if self.public.by_key:
                found = {*found, *_public_by_term(self.public).get(term, ())}
        claims = sorted(found, key=_TEXT)
        self.spend(len(claims))
        return claims

    def held_near(self, claim: Claim) -> list[Claim]:
        """Its own holdings that may bear on a claim, withheld or not."""
        held = self.mind.holdings
        return [held.records[at].claim for at in held.near(claim)]

    def own(self, claim: Claim) -> PremiseRecord | None:
        holding = self.mind.holding(claim)
        if holding is None or not holding.available:
            return None
        record = holding.record
        return PremiseRecord(
            claim=claim,
            confidence=holding.confidence,
            salience=record.salience,
            source=record.source,
        )

    def exactly(self, claim: Claim) -> PremiseRecord | None:
        """Just that claim, within reach."""
        if (own := self.own(claim)) or not self.public.by_key:
            return own
        fact = self.public.stating(claim.text)
        if fact is None or any(it == claim or it.conflicts(claim) for it in self.held_near(claim)):
            return None
        return PremiseRecord(claim=claim, confidence=1.0, salience=fact.salience, source=None)

    def holding(self, claim: Claim) -> PremiseRecord | None:
        """The claim, or one that implies it."""
        if (same := self.exactly(claim)) or claim.positive or not claim.head:
            return same
        near = (*self.held_near(claim), *(it.claim for it in self.public.near(claim)))
        return next(filter(None, (self.exactly(it) for it in near if it.implies(claim))), None)

    def words(
        self, is_heard: bool, other: str | None, claim: Claim | None = None
    ) -> Iterator[LastWord]:
        """In order, the last words that pass the gate: at least those on a claim's matter."""
        words = self.mind.kept.of(LastWord)
        if other and claim:
            found = [it for key in claim.near if (it := words.get((is_heard, other, key)))]
        else:
            found = [
                it for it in words.values() if it.is_heard == is_heard and other in (None, it.other)
            ]
            found.sort(key=lambda it: (it.other, it.claim.text))
            self.spend(len(found))
        return (it for it in found if not gated(self.stage, self.mind, [it.claim.text]))
