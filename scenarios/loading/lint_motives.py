"""Warnings of actions that can never be taken, and of goals on which nothing bears."""

from collections.abc import Iterator
from functools import cached_property

from ...actors.definition.behaviours import Gossip, Talk
from ...actors.definition.scenario import Scenario
from ...actors.operations.choosing.act import ActRequest
from ...actors.operations.choosing.things import CarryRequest, ExamineRequest
from ...actors.reasoning.clauses import is_between
from ...actors.reasoning.patterns import is_variable, may_meet, written
from ...actors.reasoning.who import members_in
from ...actors.state.definitions import (
    ActionRecord,
    ClauseRecord,
    Definitions,
    GoalRecord,
    Guarded,
    PatternRecord,
)
from ...actors.state.stage import Stage
from ...actors.values.errors import KeyPath, did_you_mean, quoted
from ...actors.values.fields import spellings
from .lint_behaviours import ever_placed
from .lint_sources import (
    aims_of,
    all_writes,
    asks_questions,
    event_types,
    has_hooks_that_write,
    negated,
    phases,
    things,
)


def idle_motives(story: Scenario, stage: Stage) -> Iterator[tuple[KeyPath, str]]:
    if not (defined := story.definitions) or has_hooks_that_write(story):
        return
    survey = _Survey(story, stage, defined)
    for index, action in enumerate(defined.actions):
        if found := next(survey.hindrances(action), None):
            fault = f"the action {quoted(action.id)} can never be taken: {found[1]}"
            yield ("actions", index, *found[0]), fault
    for index, goal in enumerate(defined.goals):
        if fault := survey.idleness(goal):
            yield ("goals", index), f"nothing can serve the goal {quoted(goal.id)}: {fault}"


def _touches(effect: PatternRecord, aim: PatternRecord) -> bool:
    """Whether it could serve or harm."""
    return any(may_meet(effect, it) or may_meet(it, effect) for it in (aim, negated(aim)))


class _Survey:
    def __init__(self, story: Scenario, stage: Stage, defined: Definitions) -> None:
        self.story, self.stage, self.defined = story, stage, defined
        self.requests = [it for _, it in all_writes(story)]
        self._owners: dict[tuple[str, ...] | None, set[str]] = {}

    def owners(self, entry: Guarded) -> set[str]:
        if entry.who not in self._owners:
            by_default = (it.id for it in self.stage.cast() if it.type in ("persona", "secondary"))
            named = by_default if entry.who is None else members_in(self.stage, entry.who)
            self._owners[entry.who] = set(named)
        return self._owners[entry.who]

    @cached_property
    def _carried(self) -> set[str]:
        taken = {it.thing for it in self.requests if isinstance(it, CarryRequest)}
        return taken | {name for name, it in things(self.story) if it.carrier}

    @cached_property
    def _noticed(self) -> set[str]:
        examined = {it.thing for it in self.requests if isinstance(it, ExamineRequest)}
        return examined | {name for name, it in things(self.story) if it.notice}

    @cached_property
    def _placed(self) -> set[str]:
        return ever_placed(self.story, self.stage)

    def _may_be_among(self, term: str | None, given: set[str]) -> bool:
        ids = {found.id if (found := self.stage.lookup(it)) else it for it in given}
        return term in ids or (bool(ids) and any(map(is_variable, (term or "", *ids))))

    def hindrances(self, action: ActionRecord) -> Iterator[tuple[KeyPath, str]]:
        """Other than patterns, which have a warning of their own."""
        owners, upon = self.owners(action), action.upon
        is_played = any(self.stage.entities[it].type != "user" for it in owners)
        if not owners:
            yield ("who",), "nobody has it. Name a character in `who`."
        if upon and not is_played:
            yield ("who",), "a `user` does not react. Give it to a persona."
        if upon and upon.kind == "event" and upon.name:
            types = event_types(self.story)
            if not spellings(upon.name) & types:
                repair = did_you_mean(upon.name, types, "Add an action or an `emit` that does.")
                yield ("upon",), f"nothing in this file logs the event {quoted(upon.name)}.{repair}"
        noticed = self._noticed | self._carried
        if upon and upon.kind == "notices" and not self._may_be_among(upon.name, noticed):
            yield ("upon",), f"nobody can notice {upon.name}. Give the thing a `notice`."
        for index, clause in enumerate(action.if_):
            if clause in action.unless:
                yield ("if", index), f"`{clause.text}` is in both `if` and `unless`. Keep one."
            elif fault := self._falsity(clause, owners):
                yield ("if", index), fault
        if self._is_never_worth_it(action, owners):
            yield ("weight",), "it cannot score above 0. Raise `weight`, or add a reason for it."

    def _falsity(self, clause: ClauseRecord, owners: set[str]) -> str:
        story, name = self.story, clause.name or ""
        match clause.kind:
            case "phase" if name not in (known := phases(story)):
                repair = did_you_mean(name, known, "Add a trigger or a `set_phase` that does.")
                return f"nothing in this file leads to the phase {quoted(name)}.{repair}"
            case "tick" if (clause.above or 0) > story.ticks:
                return f"the story ends at {story.timescale} {story.ticks}. Raise `ticks`."
            case "chance" if not clause.below:
                return "its `chance` is 0. Raise it."
            case "sees" if not self._may_be_among(clause.term, self._noticed):
                return f"nobody can notice {clause.term}. Give the thing a `notice`."
            case "carries" if not self._may_be_among(clause.term, self._carried):
                return f"nobody carries {clause.term}. Give it a `carrier`, or add a `carry`."
            case "with" | "in" if owners.isdisjoint(self._placed):
                return "all who have it are off stage. Give them a `space`."
            case "trait":
                values = [self.stage.entities[it].trait(name) for it in owners]
                later = (getattr(it, "traits", None) or {} for it in self.requests)
                values += [it[name] for it in later if it.get(name) is not None]
                if not any(is_between(clause, it) for it in values):
                    return f"nobody who has it meets `{clause.text}`. Change it, or `traits`."
        return ""

    def _is_never_worth_it(self, action: ActionRecord, owners: set[str]) -> bool:
        """A player, or an `act`, takes an option whatever its score."""
        best = action.weight + sum(
            abs(it.weight) if it.factor and it.factor.kind == "mood" else max(0, it.weight)
            for it in action.reasons
        )
        return best <= 0 and not (
            any(it.factor and it.factor.name == "interaction_count" for it in action.reasons)
            or any(self.stage.entities[it].type == "user" for it in owners)
            or any(isinstance(it, ActRequest) and it.action == action.id for it in self.requests)
            or any(self._bears_on(action, it) for it in self.defined.goals)
        )

    def _bears_on(self, action: ActionRecord, goal: GoalRecord) -> bool:
        if not (goal.pattern and action.effects and self.owners(action) & self.owners(goal)):
            return False
        thoughts = [pattern for pattern, _ in aims_of(goal, self.defined.rules)]
        for effect in action.effects:
            heard = [effect.pattern] * bool(effect.thinkers or effect.space)
            heard += filter(None, [effect.pattern.inner])
            if any(_touches(it, aim) for it in heard for aim in thoughts):
                return True
            if not effect.is_told and _touches(effect.pattern, goal.pattern):
                return True
        return False

    def idleness(self, goal: GoalRecord) -> str:
        """A goal that only holds its owner back is not idle."""
        owners = self.owners(goal)
        if not owners:
            return "nobody has it. Name a character in `who`."
        if not goal.pattern or any(self._bears_on(it, goal) for it in self.defined.actions):
            return ""
        if not goal.pattern.inner:
            fault = f"no action of its owners bears on {quoted(written(goal.pattern))}"
            return f"{fault}. Add one that commits or witnesses it, or has it in `hopes`."
        speakers = (
            it.who
            for it in self.story.behaviours
            if isinstance(it, Talk) or (isinstance(it, Gossip) and not goal.is_want)
        )
        if asks_questions(self.story) or any(it is None or owners & {*it} for it in speakers):
            return ""
        return "its owners never speak of it. Add `talk`, a `question`, or an action that tells it."
