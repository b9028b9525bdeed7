"""The check that no rule depends on itself through `unless`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ..reasoning.patterns import may_meet
from ..reasoning.rulebook import family_of
from ..reasoning.who import members_in
from ..state.definitions import ClauseRecord, RuleRecord
from ..state.stage import Stage
from ..values.errors import Problem, quoted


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
