"""Turning a scenario's rules, goals, actions and arcs into the `Definitions` that a world saves."""

from typing import Any

from ..reasoning.pattern_text import Reader
from ..state.definitions import Definitions
from ..state.stage import Stage
from ..values import limits
from ..values.errors import Problem, ProblemsError, Within, declared_twice, note_problem
from .circles import circles_through_unless
from .scenario import Scenario


def _each(scenario: Scenario, stage: Stage, key: str, problems: list[Problem]) -> dict[int, Any]:
    """The sound entries under a key, compiled, by their places."""
    counts = {name for name, it in scenario.characters.items() if it.count is not None}
    entries, compiled, seen = getattr(scenario, key), {}, set()
    with Within((key,), problems):
        limits.at_most(limits.DEFINITIONS, len(entries), key)
    for index, entry in enumerate(entries):
        if entry.id in seen:
            note_problem(problems, declared_twice(entry.id, key, index))
        seen.add(entry.id)
        try:
            with Within((key, index), problems):
                compiled[index] = entry.compiled(Reader(stage, counts))
        except ProblemsError as found:
            if found.problems is problems:
                raise
            for problem in found.problems:
                note_problem(problems, problem._replace(path=(key, index, *problem.path)))
    return compiled


def compiled(scenario: Scenario, stage: Stage, problems: list[Problem]) -> Definitions | None:
    """None for a scenario that has nothing of the kind. Its faults are added to `problems`."""
    rules = _each(scenario, stage, "rules", problems)
    problems += circles_through_unless(stage, rules)
    clauses = (it for rule in rules.values() for it in (*rule.if_, *rule.unless))
    goals, actions, arcs = (
        tuple(_each(scenario, stage, it, problems).values()) for it in ("goals", "actions", "arcs")
    )
    chooses = bool(goals or actions) or any(it.name == "talk" for it in scenario.behaviours)
    definitions = Definitions(
        weighing=scenario.weighing,
        rules=tuple(rules.values()),
        goals=goals,
        actions=actions,
        arcs=arcs,
        whim=scenario.whim if chooses else Definitions().whim,
        keeps_words=chooses or any(it.kind in ("heard", "told") for it in clauses),
    )
    return None if definitions == Definitions() else definitions
