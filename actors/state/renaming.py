"""Giving another id to something made in play, once an edited scenario has taken its own."""

from typing import TypeVar

from ..values.record import Rewrites, StoredClaim, StoredId, StoredPredicate, Tagged, rewritten
from .claims import Claim, claim_of

T = TypeVar("T")


class Renamed(Tagged, frozen=True, tag="renamed"):
    """Every view takes this up, and the log reads what came before it in the new words."""

    old: str
    new: str
    is_predicate: bool = False
    single: bool | None = None
    """For a predicate, a new cardinality."""
    taking_values: tuple[str, ...] = ()
    """The predicates whose objects are not ids."""

    def applied_to(self, record: T) -> T:
        named = StoredPredicate if self.is_predicate else StoredId
        rewrites: Rewrites = {named: self.name, StoredClaim: self.text, Claim: self._claim}
        result: T = rewritten(record, rewrites)
        return result

    def name(self, name: str) -> str:
        return self.new if name == self.old else name

    def text(self, text: str) -> str:
        return self._claim(claim_of(text)).text if self.old in text else text

    def _claim(self, claim: Claim) -> Claim:
        if self.old not in claim.text:
            return claim
        subject, predicate, rest, single = (
            claim.subject,
            claim.predicate,
            claim.object,
            bool(claim.head),
        )
        if not self.is_predicate:
            subject = self.name(subject)
            rest = rest if predicate in self.taking_values else rest and self.name(rest)
        elif predicate == self.old:
            predicate, single = self.new, single if self.single is None else self.single
        after = (
            self._claim(claim.inner).thought_by(subject)
            if claim.inner
            else claim_of(subject, predicate, rest, single=single)
        )
        return after if claim.positive else after.negated()
