"""What a goal comes to: the claims that it wants or avoids, passed down a hearer's rules."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..reasoning.pattern_text import pattern_of
from ..reasoning.patterns import Binding, bind, bind_term, filled, match
from ..reasoning.rulebook import Rule, Rulebook
from ..state.claims import Claim
from ..state.definitions import PatternRecord

_DEPTH = 3
_NONE: frozenset[str] = frozenset()


class Aim(NamedTuple):
    """`share` is of the goal's weight. `claim` is the pattern filled in, if all of it is bound."""

    pattern: PatternRecord
    binding: Binding
    claim: Claim | None
    is_want: bool
    share: float = 1.0
    depth: int = 0
    barred: Mapping[str, frozenset[str]] = {}
    """What its free variables may not stand for, beyond the values in `binding`."""

    def matches(self, claim: Claim) -> bool:
        if self.claim:
            return claim == self.claim or claim.implies(self.claim)
        found = match(self.pattern, claim, self.binding)
        return found is not None and not any(
            found.get(name) in it for name, it in self.barred.items()
        )

    def denied_by(self, claim: Claim) -> Claim | None:
        """The claim of its own with which another conflicts."""
        if self.claim:
            return self.claim if claim.conflicts(self.claim) else None
        if self.matches(opposite := claim.negated()):
            return opposite
        pattern = self.pattern
        rival = (
            filled(pattern, bind_term(self.binding, pattern.subject, claim.subject) or {})
            if pattern.single and pattern.predicate
            else None
        )
        return rival if rival and rival.conflicts(claim) and self.matches(rival) else None


def aim_at(pattern: PatternRecord, binding: Binding, is_want: bool) -> Aim:
    claim = filled(pattern, binding)
    return Aim(
        pattern_of(claim) if claim and pattern.core.is_variable else pattern,
        binding,
        claim,
        is_want,
    )


def passed_down(aim: Aim, rulebook: Rulebook | None, hearer: str | None) -> list[Aim]:
    """The aim that a hearer think something, and all that it passes down."""
    if aim.claim and rulebook:
        return [aim, *_beneath_a_claim(aim.claim, aim.is_want, rulebook, hearer)]
    return [aim, *(_beneath(aim, rulebook, hearer) if rulebook else ())]


@lru_cache(maxsize=4096)
def _beneath_a_claim(
    claim: Claim, is_want: bool, rulebook: Rulebook, hearer: str | None
) -> list[Aim]:
    return _beneath(Aim(pattern_of(claim), {}, claim, is_want), rulebook, hearer)


def _beneath(aim: Aim, rulebook: Rulebook, hearer: str | None) -> list[Aim]:
    """Of aims that are alike, only the weightiest is kept, so that rules in a circle add little."""
    found: dict[object, Aim] = {}
    level = [aim]
    for _ in range(_DEPTH):
        below = [
            it
            for above in level
            for rule in rulebook.concluding(above.pattern)
            for it in _by_rule(above, rule, hearer)
        ]
        level = []
        for it in below:
            key = (
                it.is_want,
                it.claim
                or (it.pattern, frozenset(it.binding.items()), frozenset(it.barred.items())),
            )
            if key not in found or it.share > found[key].share:
                level.append(it)
                found[key] = it
    return list(found.values())


def _by_rule(aim: Aim, rule: Rule, hearer: str | None) -> Iterator[Aim]:
    barred: dict[str, frozenset[str]] = {}
    start = rule.start(hearer or "")
    if aim.claim and rule.then.is_variable:
        binding = bind(
            start, rule.then.subject, aim.claim if rule.then.positive else aim.claim.negated()
        )
    else:
        binding = (
            match(rule.then, aim.claim, start)
            if aim.claim
            else _unified(rule.then, aim.pattern, aim, start, barred)
        )
    if binding is None:
        return
    share, record = aim.share * rule.record.strength, rule.record
    for is_want, clauses in ((aim.is_want, record.if_), (not aim.is_want, record.unless)):
        for clause in clauses:
            if clause.kind == "holds" and clause.pattern:
                yield aim_at(clause.pattern, binding, is_want)._replace(
                    share=share, depth=aim.depth + 1, barred=barred
                )


def _unified(
    then: PatternRecord,
    wanted: PatternRecord,
    aim: Aim,
    start: Binding,
    barred: dict[str, frozenset[str]],
) -> Binding | None:
    """The binding under which a conclusion is what an aim with free variables is about."""
    if (
        then.is_variable
        or wanted.is_variable
        or (then.predicate, then.positive) != (wanted.predicate, wanted.positive)
    ):
        return None
    binding: Binding | None = start
    for own, term in ((then.subject, wanted.subject), (then.object, wanted.object)):
        if binding is None or own is None or term is None:
            continue
        if term not in wanted.variables or term in aim.binding:
            binding = bind_term(binding, own, aim.binding.get(term, term))
            continue
        others = aim.barred.get(term, _NONE).union(aim.binding.values())
        if own in then.variables and own not in binding:
            barred[own] = others
        elif binding.get(own, own) in others:
            return None
    if binding is not None and then.inner and wanted.inner:
        return _unified(then.inner, wanted.inner, aim, binding, barred)
    return binding
