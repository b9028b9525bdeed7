"""Rules as a writer gives them, and the check that none depends on itself through `unless`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from attrs import frozen

from ..reasoning.pattern_text import PatternRef, Reader, need_bound
from ..reasoning.patterns import may_meet
from ..reasoning.rulebook import family_of
from ..reasoning.who import members_in
from ..state.definitions import ClauseRecord, RuleRecord
from ..state.stage import Stage
from ..values.errors import Problem, ProblemsError, Within, quoted
from ..values.fields import Attitude, Unit
from .clauses import IN_THE_MIND, GuardedEntry, bound_by


@frozen(kw_only=True)
class RuleEntry(GuardedEntry):
    """A way of reasoning. Whoever has it concludes `then` from its own mind."""

    then: Annotated[PatternRef, "The conclusion: one pattern."]
    strength: Annotated[Unit, "The conclusion's share of its weakest premise's confidence."] = 1.0
    attitude: Annotated[Attitude, "The manner in which the conclusion is held."] = "believes"
    salience: Annotated[Unit | None, "By default, that of its most salient premise."] = None

    def compiled(self, reader: Reader) -> RuleRecord:
        for key, clauses in (("if", self.if_), ("unless", self.unless)):
            for index, clause in enumerate(clauses):
                if clause.kind not in IN_THE_MIND:
                    text = (
                        f"a rule reads only the mind, so it cannot have `{clause.kind}`. It may "
                        f"have {', '.join(IN_THE_MIND)}."
                    )
                    raise ProblemsError([Problem((key, index), text)])
        guard = self.guard(reader)
        with Within(("then",)):
            then = reader.pattern(self.then)
            need_bound(then.variables, bound_by(guard["if_"]))
        return RuleRecord(
            **guard,
            then=then,
            strength=self.strength,
            attitude=self.attitude,
            salience=self.salience,
        )


def _share_a_mind(stage: Stage, first: RuleRecord, second: RuleRecord) -> bool:
    """A group may gain members."""
    if first.who is None or second.who is None:
        return True
    named = map(stage.entities.get, (*first.who, *second.who))
    return any(it and it.type == "group" for it in named) or not set(
        members_in(stage, first.who)
    ).isdisjoint(members_in(stage, second.who))


def circles_through_unless(stage: Stage, rules: Mapping[int, RuleRecord]) -> Iterator[Problem]:
    """`rules` are by their places in the file."""
    by_family = defaultdict[str | None, list[int]](list)
    for at, rule in rules.items():
        by_family[family_of(rule.then.core)].append(at)

    def feeding(rule: RuleRecord, clauses: Sequence[ClauseRecord]) -> Iterator[int]:
        for clause in clauses:
            if clause.kind == "holds" and (pattern := clause.pattern):
                family = family_of(pattern.core)
                for at in rules if family is None else (*by_family[family], *by_family[None]):
                    if may_meet(rules[at].then, pattern) and _share_a_mind(stage, rule, rules[at]):
                        yield at

    if not any(it.unless for it in rules.values()):
        return
    feeders = {at: sorted(set(feeding(it, (*it.if_, *it.unless)))) for at, it in rules.items()}
    named: set[int] = set()
    for at, rule in rules.items():
        for index, clause in enumerate(rule.unless):
            if at not in named and (way := _way(feeders, list(feeding(rule, [clause])), at)):
                named.update(way)
                others = ", ".join(quoted(rules[it].id) for it in way[1:])
                how = (
                    f"its conclusion leads to {quoted(clause.text)}, by {others}"
                    if others
                    else f"it concludes {quoted(clause.text)}"
                )
                text = (
                    f"the rule {quoted(rule.id)} depends on itself through `unless`: {how}. Take "
                    "that clause out, or conclude a `not` claim and let the two be weighed."
                )
                yield Problem(("rules", at, "unless", index), text)


def _way(feeders: Mapping[int, Sequence[int]], starts: list[int], goal: int) -> list[int]:
    """The shortest way upstream from one of some rules to another, told from that end."""
    came_from: dict[int, int | None] = dict.fromkeys(starts)
    for at in starts:
        if at == goal:
            way = [goal]
            while (earlier := came_from[way[-1]]) is not None:
                way.append(earlier)
            return way
        new = [it for it in feeders[at] if it not in came_from]
        came_from.update(dict.fromkeys(new, at))
        starts += new
    return []
