"""A character's rules, compiled: which claims wake each, and in what order they run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ..state.claims import Claim
from ..state.definitions import ClauseRecord, PatternRecord, RuleRecord
from ..state.stage import Stage
from ..values.errors import quoted
from .patterns import ME, Binding, match
from .query import Query, query_of, variables_of
from .who import had_by


class Rule:
    """`rank` is above that of every rule that it depends on, unless they depend on each other."""

    def __init__(self, record: RuleRecord) -> None:
        self.record, self.id, self.then = record, record.id, record.then
        self.named = f"the rule {quoted(record.id)}"
        self.query: Query = query_of(record.if_, record.unless)
        clauses = (*record.if_, *record.unless)
        self.names_me = ME in set(record.then.variables).union(*map(variables_of, clauses))
        self.rank, self.is_circular = 0, False

    def start(self, me: str) -> Binding:
        return {ME: me} if self.names_me else {}

    def seed(self, pattern: PatternRecord, claim: Claim, me: str) -> Binding | None:
        """What is bound in every proof in which a claim bears on one of its patterns."""
        found = match(pattern, claim, self.start(me), loosely=True)
        firm = self.query.firm
        return found and {name: it for name, it in found.items() if name in firm or name == ME}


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


def _may_bear_on(given: PatternRecord, wanted: PatternRecord) -> bool:
    """Whether two patterns could match claims that are weighed together."""
    if given.is_variable or wanted.is_variable:
        return True

    def agree(first: str | None, second: str | None) -> bool:
        return first == second or first in given.variables or second in wanted.variables

    if given.predicate != wanted.predicate or not agree(given.subject, wanted.subject):
        return False
    if given.inner and wanted.inner:
        return _may_bear_on(given.inner, wanted.inner)
    return given.single or agree(given.object, wanted.object)


def _upstream(rule: Rule, feeders: Mapping[Rule, set[Rule]]) -> set[Rule]:
    found, waiting = set[Rule](), [rule]
    while waiting:
        new = feeders[waiting.pop()] - found
        found |= new
        waiting += new
    return found


class Rulebook:
    def __init__(self, records: Sequence[RuleRecord]) -> None:
        self.rules = {it.id: Rule(it) for it in records}
        self._watches: dict[str | None, list[Watch]] = defaultdict(list)
        self._concluders: dict[str | None, list[Rule]] = defaultdict(list)
        for rule in self.rules.values():
            self._file(rule)
        feeders = {it: self._feeding(it) for it in self.rules.values()}
        for rule in feeders:
            upstream = _upstream(rule, feeders)
            rule.rank, rule.is_circular = len(upstream | {rule}), rule in upstream
        self.has_circles = any(it.is_circular for it in feeders)

    def _file(self, rule: Rule) -> None:
        self._concluders[family_of(rule.then.core)].append(rule)
        for is_block, clauses in ((False, rule.record.if_), (True, rule.record.unless)):
            for clause in clauses:
                if clause.pattern:
                    watch = Watch(rule, clause, is_block)
                    self._watches[family_of(clause.pattern.core)].append(watch)

    def _feeding(self, rule: Rule) -> set[Rule]:
        clauses = (*rule.record.if_, *rule.record.unless)
        read = [it.pattern for it in clauses if it.pattern and it.kind == "holds"]
        return {it for like in read for it in self.concluding(like) if _may_bear_on(it.then, like)}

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
