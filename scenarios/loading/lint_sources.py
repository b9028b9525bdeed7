"""What may come about in a scenario, as far as its file shows. Where it cannot tell, it may."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ...actors.definition.scenario import Scenario
from ...actors.operations.choosing.question import QuestionRequest
from ...actors.operations.entries import ThingEntry
from ...actors.operations.talking.say import SayRequest
from ...actors.reasoning.patterns import may_meet
from ...actors.state.definitions import GoalRecord, PatternRecord, RuleRecord
from ...actors.state.hooks import hook_of
from ...actors.tick.dry_run import later_writes, writes_in
from ...actors.values.errors import KeyPath
from ...actors.values.fields import RESERVED_EVENTS

_LOGS: dict[type, str] = {QuestionRequest: "question", SayRequest: "say"}
_HOOKS_THAT_WRITE = ("turn", "on_phase", "believe", "appraise")


def has_hooks_that_write(story: Scenario) -> bool:
    return any(hook_of(story.code, it) for it in _HOOKS_THAT_WRITE)


def action_writes(story: Scenario) -> Iterator[tuple[KeyPath, Any]]:
    """Their requests may have variables."""
    for index, action in enumerate(story.actions):
        for key in ("do", "otherwise"):
            yield from writes_in(getattr(action, key), "actions", index, key)


def all_writes(story: Scenario) -> list[tuple[KeyPath, Any]]:
    return [*later_writes(story), *action_writes(story)]


def things(story: Scenario) -> Iterator[tuple[str, ThingEntry]]:
    for owner in (story, *(it for _, it in all_writes(story))):
        yield from getattr(owner, "things", {}).items()


def phases(story: Scenario) -> set[str]:
    requests = [it for _, it in all_writes(story)]
    triggers = [*story.triggers, *(it for each in requests for it in getattr(each, "triggers", ()))]
    found = {story.phase, *(it.target_phase or story.phase for it in triggers)}
    return found | {it.phase for it in requests if hasattr(it, "phase")}


def asks_questions(story: Scenario) -> bool:
    return any(isinstance(it, QuestionRequest) for _, it in all_writes(story))


def event_types(story: Scenario) -> set[str]:
    events = (getattr(it, "event", None) or it for _, it in all_writes(story))
    found = {*RESERVED_EVENTS, "scene", *(getattr(it, "type", None) or "scene" for it in events)}
    found |= {_LOGS[type(it)] for _, it in all_writes(story) if type(it) in _LOGS}
    return found | {it.id for it in story.actions}


def negated(pattern: PatternRecord) -> PatternRecord:
    return replace(pattern, positive=not pattern.positive)


def aims_of(goal: GoalRecord, rules: Sequence[RuleRecord]) -> set[tuple[PatternRecord, bool]]:
    """At least all that it passes down, each with whether it is to be thought or not."""
    if not (goal.pattern and goal.pattern.inner):
        return set()
    found, waiting = set(), [(goal.pattern.inner, goal.is_want == goal.pattern.positive)]
    while waiting:
        if (aim := waiting.pop()) not in found:
            found.add(aim)
            waiting += [
                (it.pattern, is_want)
                for rule in rules
                if may_meet(rule.then, aim[0])
                for is_want, clauses in ((aim[1], rule.if_), (not aim[1], rule.unless))
                for it in clauses
                if it.kind == "holds" and it.pattern
            ]
    return found
