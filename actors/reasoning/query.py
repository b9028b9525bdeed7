"""Finding the bindings under which all of some clauses are true, and none of some others."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..state.definitions import ClauseRecord
from ..state.grounds import PremiseRecord
from .clauses import TESTS
from .knower import Knower
from .patterns import Binding, is_variable, spelt


class Proof(NamedTuple):
    """`premises` follows the clauses of `if`, with None for one that rests on no claim."""

    binding: Binding
    premises: Sequence[PremiseRecord | None]


def variables_of(clause: ClauseRecord) -> set[str]:
    term = {clause.term} if clause.term and is_variable(clause.term) else set()
    return term.union(clause.pattern.variables if clause.pattern else ())


def needs_of(clause: ClauseRecord) -> set[str]:
    """The variables that it cannot bind itself."""
    core = clause.pattern and clause.pattern.core
    return {core.subject} if core and core.is_variable and not core.positive else set()


def _may_be_implied(clause: ClauseRecord) -> bool:
    pattern = clause.pattern
    return bool(
        clause.kind == "holds"
        and pattern
        and pattern.single
        and not (pattern.positive or pattern.inner)
    )


class Query:
    """It is compiled once for all minds. The order of the clauses follows what is bound."""

    def __init__(self, if_: Sequence[ClauseRecord], unless: Sequence[ClauseRecord]) -> None:
        self.if_, self.unless = if_, unless
        self._variables = [variables_of(it) for it in if_]
        self.firm = frozenset[str]().union(
            *(
                found
                for it, found in zip(if_, self._variables, strict=True)
                if not _may_be_implied(it)
            )
        )
        """The variables that are bound whatever is implied, and so may be given beforehand."""
        self._orders: dict[frozenset[str], list[tuple[int, ...]]] = {}

    def _orders_from(self, bound: frozenset[str], left: Collection[int]) -> list[tuple[int, ...]]:
        """Tests come first. What may be implied comes last, and if only such are left, each in
        turn."""
        if not left:
            return [()]
        ready = [at for at in left if needs_of(self.if_[at]) <= bound] or list(left)
        tests = [at for at in ready if self._variables[at] <= bound]
        firm = [at for at in ready if not _may_be_implied(self.if_[at])]
        firm.sort(key=lambda at: not self._variables[at] & bound)
        return [
            (at, *rest)
            for at in tests[:1] or firm[:1] or ready[:3]
            for rest in self._orders_from(
                bound | self._variables[at], [it for it in left if it != at]
            )
        ]

    def _orders_for(self, binding: Binding) -> list[tuple[int, ...]]:
        if (orders := self._orders.get(bound := frozenset(binding))) is None:
            orders = self._orders[bound] = self._orders_from(bound, range(len(self.if_)))
        return orders

    def matches(self, knower: Knower, binding: Binding) -> list[Proof]:
        """Each way in which `if` is true. The same binding may come more than once."""
        found = []
        for order in self._orders_for(binding):
            partial = [Proof(binding, [None] * len(order))]
            for at in order:
                if not (partial := self._step(knower, at, partial)):
                    break
            found += partial
        return found

    def _step(self, knower: Knower, at: int, partial: list[Proof]) -> list[Proof]:
        clause, after = self.if_[at], []
        test = TESTS[clause.kind]
        knower.spend(len(partial))
        for binding, premises in partial:
            for found, premise in test(clause, knower, binding):
                after.append(
                    Proof(
                        found,
                        [*premises[:at], premise, *premises[at + 1 :]] if premise else premises,
                    )
                )
        return after

    def block(self, knower: Knower, binding: Binding) -> tuple[ClauseRecord, Binding] | None:
        """The first `unless` that is true."""
        for clause in self.unless:
            for found, _ in TESTS[clause.kind](clause, knower, binding):
                return clause, found
        return None

    def proofs(self, knower: Knower, binding: Binding) -> Iterator[Proof]:
        return (it for it in self.matches(knower, binding) if not self.block(knower, it.binding))

    def stopper(self, knower: Knower, binding: Binding) -> str | None:
        """The clause that stops it, with what was bound by then. None if nothing does."""
        if matches := self.matches(knower, binding):
            blocks = [self.block(knower, it.binding) for it in matches]
            return (
                f"unless {spelt(blocks[0][0].text, blocks[0][1])}"
                if blocks[0] and all(blocks)
                else None
            )
        partial = [Proof(binding, [None] * len(self.if_))]
        for at in self._orders_for(binding)[0]:
            last, partial = partial[0], self._step(knower, at, partial)
            if not partial:
                return spelt(self.if_[at].text, last.binding)
        raise AssertionError


@lru_cache(maxsize=4096)
def query_of(if_: tuple[ClauseRecord, ...], unless: tuple[ClauseRecord, ...] = ()) -> Query:
    return Query(if_, unless)
