"""A character's rules, compiled: which claims wake each, and in what order they run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ..state.claims import Claim
from ..state.definitions import ClauseRecord, PatternRecord, RuleRecord
from ..state.stage import Stage
from .patterns import ME, Binding
from .query import Query, query_of, variables_of
from .who import had_by


class Rule:
    """`rank` is above that of every rule that it depends on, unless they depend on each other."""

    def __init__(self, record: RuleRecord) -> None:
        self.record, self.id, self.then = record, record.id, record.then
        self.query: Query = query_of(record.if_, record.unless)
        clauses = (*record.if_, *record.unless)
        self.names_me = ME in set(record.then.variables).union(*map(variables_of, clauses))
        self.rank, self.is_circular = 0, False

    def start(self, me: str) -> Binding:
        return {ME: me} if self.names_me else {}


class Watch(NamedTuple):
    rule: Rule
    clause: ClauseRecord
    is_block: bool


def family_of(core: PatternRecord | Claim) -> str | None:
    """What a pattern has in common with all claims that bear on it. None for a variable."""
    return (
        None
        if isinstance(core, PatternRecord) and core.is_variable
        else core.predicate or core.subject
    )


class Rulebook:
    def __init__(self, records: Sequence[RuleRecord]) -> None:
        self.rules = {it.id: Rule(it) for it in records}
        self._watches: dict[str | None, list[Watch]] = defaultdict(list)
        self._concluders: dict[str | None, list[Rule]] = defaultdict(list)
        for rule in self.rules.values():
            self._concluders[family_of(rule.then.core)].append(rule)
            for is_block, clauses in enumerate((rule.record.if_, rule.record.unless)):
                for clause in clauses:
                    if clause.pattern:
                        self._watches[family_of(clause.pattern.core)].append(
                            Watch(rule, clause, bool(is_block))
                        )
        for rule in self.rules.values():
            upstream = self._upstream(rule)
            rule.rank, rule.is_circular = len(upstream | {rule}), rule in upstream
        self.has_circles = any(it.is_circular for it in self.rules.values())

    def _upstream(self, rule: Rule) -> set[Rule]:
        found, waiting = set[Rule](), [rule]
        while waiting:
            record = waiting.pop().record
            for clause in (*record.if_, *record.unless):
                if clause.kind == "holds" and clause.pattern:
                    new = set(self.concluding(clause.pattern)) - found
                    found |= new
                    waiting += new
        return found

    def concluding(self, like: PatternRecord | Claim) -> Iterator[Rule]:
        """At least those whose conclusion could bear on it."""
        if (family := family_of(like.core)) is None:
            return iter(self.rules.values())
        return chain(self._concluders.get(family, ()), self._concluders.get(None, ()))

    def watching(self, claim: Claim) -> Sequence[Watch]:
        """At least the clauses on which it could bear."""
        own, of_any = self._watches.get(family_of(claim.core), ()), self._watches.get(None)
        return [*own, *of_any] if of_any else own


_compiled = lru_cache(maxsize=256)(Rulebook)


def rulebook_of(stage: Stage, name: str) -> Rulebook | None:
    """Characters with the same rules share one."""

    def find() -> Rulebook | None:
        rules = definitions.rules if (definitions := stage.definitions) else ()
        had = had_by(stage, name, rules)
        return stage.of_the_cast(
            ("rules", had), lambda: _compiled(tuple(rules[it] for it in had)) if had else None
        )

    return stage.of_the_cast(("rulebook", name), find)
