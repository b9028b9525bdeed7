"""The goals and the actions that a character has, compiled. Those who have the same share one."""

from collections.abc import Sequence
from typing import NamedTuple

from ..reasoning.query import Query, query_of
from ..reasoning.who import had_by
from ..state.definitions import ActionRecord, Definitions, GoalRecord, Guarded, ReasonRecord
from ..state.stage import Stage


class Goal(NamedTuple):
    """`needs` has the predicates with which it must hold something, or `if` is false."""

    record: GoalRecord
    query: Query
    needs: frozenset[str]


class Action(NamedTuple):
    """`query` is `as_written` in an order that is quicker, but would blame another clause."""

    record: ActionRecord
    query: Query
    as_written: Query
    needs: frozenset[str]
    reasons: Sequence[tuple[ReasonRecord, Query]]


def _needs(it: Guarded) -> frozenset[str]:
    patterns = (each.pattern for each in it.if_ if each.kind == "holds")
    return frozenset(each.predicate for each in patterns if each and each.predicate)


def _compiled(action: ActionRecord) -> Action:
    """To ask whether one character is here is cheaper than to try each who is."""
    company_last = tuple(sorted(action.if_, key=lambda it: it.kind == "with"))
    return Action(
        record=action,
        query=query_of(company_last, action.unless),
        as_written=query_of(action.if_, action.unless),
        needs=_needs(action),
        reasons=[(it, query_of(it.if_)) for it in action.reasons],
    )


class Repertoire:
    def __init__(self, goals: Sequence[GoalRecord], actions: Sequence[ActionRecord]) -> None:
        self.goals = [Goal(it, query_of(it.if_, it.unless), _needs(it)) for it in goals]
        compiled = list(map(_compiled, actions))
        self.actions = [it for it in compiled if it.record.upon is None]
        self.reactions: dict[str, list[Action]] = {}
        """By the kind of thing that they wait for."""
        for action in compiled:
            if upon := action.record.upon:
                self.reactions.setdefault(upon.kind, []).append(action)


def repertoire_of(stage: Stage, name: str) -> Repertoire:
    def find() -> Repertoire:
        defined = stage.definitions or Definitions()
        goals, actions = had_by(stage, name, defined.goals), had_by(stage, name, defined.actions)
        return stage.of_the_cast(
            ("repertoire", goals, actions),
            lambda: Repertoire(
                [defined.goals[it] for it in goals], [defined.actions[it] for it in actions]
            ),
        )

    return stage.of_the_cast(("repertoire", name), find)
