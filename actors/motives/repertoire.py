"""The goals and the actions that a character has, compiled. Those who have the same share one."""

from collections.abc import Sequence
from typing import NamedTuple

from ..reasoning.query import Query, query_of
from ..reasoning.who import had_by
from ..state.definitions import ActionRecord, Definitions, GoalRecord, ReasonRecord
from ..state.stage import Stage


class Goal(NamedTuple):
    record: GoalRecord
    query: Query


class Action(NamedTuple):
    record: ActionRecord
    query: Query
    reasons: Sequence[tuple[ReasonRecord, Query]]


class Repertoire:
    def __init__(self, goals: Sequence[GoalRecord], actions: Sequence[ActionRecord]) -> None:
        self.goals = [Goal(it, query_of(it.if_, it.unless)) for it in goals]
        compiled = [
            Action(
                it, query_of(it.if_, it.unless), [(each, query_of(each.if_)) for each in it.reasons]
            )
            for it in actions
        ]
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
