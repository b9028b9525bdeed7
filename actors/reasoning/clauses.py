"""What makes each kind of clause true. Those that only goals and actions have are added by them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..state.definitions import ClauseRecord, PatternRecord
from ..state.fader import EPSILON
from ..state.grounds import PremiseRecord
from .knower import Knower
from .patterns import Binding, bind_term, filled, is_variable, match
from .who import members_in

Match = tuple[Binding, PremiseRecord | None]
Test = Callable[[ClauseRecord, Any, Binding], Iterable[Match]]


def is_between(clause: ClauseRecord, value: float) -> bool:
    """A value equal to a bound is outside."""
    above, below = clause.above, clause.below
    return (above is None or value > above + EPSILON) and (below is None or value < below - EPSILON)


def accepts(clause: ClauseRecord, premise: PremiseRecord) -> bool:
    how = premise.source.how if premise.source else "authored"
    return clause.label in (None, how) and is_between(clause, premise.confidence)


def _is_open(pattern: PatternRecord) -> bool:
    """`not $c` is any claim that conflicts, so it is never just one."""
    return pattern.core.is_variable and not pattern.core.positive


def _holds(clause: ClauseRecord, knower: Knower, binding: Binding) -> Iterator[Match]:
    pattern = clause.pattern
    assert pattern
    if not _is_open(pattern) and (claim := filled(pattern, binding)):
        if (premise := knower.holding(claim)) and accepts(clause, premise):
            yield binding, premise
        return
    for claim in knower.claims_like(pattern, binding):
        found = match(pattern, claim, binding)
        if found is not None and (premise := knower.exactly(claim)) and accepts(clause, premise):
            yield found, premise


def _said(clause: ClauseRecord, knower: Knower, binding: Binding) -> Iterator[Match]:
    pattern, term = clause.pattern, clause.term
    assert pattern
    other = binding.get(term) if term and is_variable(term) else term
    claim = None if _is_open(pattern) else filled(pattern, binding)
    for word in knower.words(clause.kind == "heard", other, claim):
        found = bind_term(binding, term, word.other)
        if found is not None and (found := match(pattern, word.claim, found)) is not None:
            yield (
                found,
                PremiseRecord(
                    claim=word.claim,
                    confidence=1.0,
                    salience=0.5,
                    source=word.source,
                    is_held=False,
                ),
            )


def each_of(clause: ClauseRecord, binding: Binding, values: Iterable[str]) -> Iterator[Match]:
    for value in values:
        if (found := bind_term(binding, clause.term, value)) is not None:
            yield found, None


def _one_of(clause: ClauseRecord, knower: Knower, binding: Binding) -> Iterable[Match]:
    among = members_in(knower.stage, clause.among)
    if (bound := binding.get(clause.term or "")) is not None:
        return [(binding, None)] if bound in among else []
    knower.spend(len(among))
    return each_of(clause, binding, among)


def _trait(clause: ClauseRecord, knower: Knower, binding: Binding) -> Iterable[Match]:
    value = knower.stage.entities[knower.me].trait(clause.name or "")
    return [(binding, None)] if is_between(clause, value) else []


TESTS: dict[str, Test] = {
    "holds": _holds,
    "heard": _said,
    "told": _said,
    "one_of": _one_of,
    "trait": _trait,
}
