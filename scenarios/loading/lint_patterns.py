"""Warnings of patterns that nothing in a scenario can make true, and of misspelt traits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ...actors.definition.behaviours import Gossip, Talk
from ...actors.definition.scenario import Scenario
from ...actors.operations.holdings_write import WitnessRequest
from ...actors.operations.talking.say import SayRequest
from ...actors.operations.tell import TellRequest
from ...actors.reasoning.pattern_text import Reader, pattern_of
from ...actors.reasoning.patterns import may_meet
from ...actors.state.claim_text import parse_claim
from ...actors.state.claims import THINKS
from ...actors.state.definitions import ClauseRecord, Definitions, PatternRecord, patterns_in
from ...actors.state.stage import Stage
from ...actors.values.errors import EvenfallError, KeyPath, did_you_mean, quoted
from .lint_sources import aims_of, all_writes, asks_questions, has_hooks_that_write, negated, things

Supply = tuple[KeyPath, PatternRecord]
"""Claims that may come about. They cannot set off the clauses under the path, if it has one."""


def _clauses(story: Scenario) -> Iterator[tuple[KeyPath, ClauseRecord]]:
    defined = story.definitions or Definitions()
    for key in ("rules", "goals", "actions"):
        for index, entry in enumerate(getattr(defined, key)):
            for part, clauses in (("if", entry.if_), ("unless", entry.unless)):
                yield from (((key, index, part, at), it) for at, it in enumerate(clauses))
    for index, action in enumerate(defined.actions):
        if upon := action.upon:
            yield ("actions", index, "upon"), ClauseRecord("holds", upon.text, upon.pattern)
        for at, reason in enumerate(action.reasons):
            path = "actions", index, "reasons", at
            yield from ((path, it) for it in (*reason.if_, reason.factor) if it)


def _stated(story: Scenario, stage: Stage) -> Iterator[Supply]:
    """By the first state, the beats, the triggers and the actions."""
    for path, write in (((), story), *all_writes(story)):
        place = (*path[:2], "if") if path[:1] == ("actions",) else ()
        given: list[Any] = [it.claim or it.id for it in getattr(write, "facts", ())]
        given += [it.claim for it in getattr(write, "holdings", ())]
        given += [write.claim] if isinstance(write, TellRequest) else []
        given += write.claims if isinstance(write, WitnessRequest) else []
        given += [it.claim for it in write.claims] if isinstance(write, SayRequest) else []
        for claim in filter(None, given):
            with suppress(EvenfallError):  # A beat may be one that the world will refuse.
                pattern = (
                    Reader(stage).pattern(claim) if place else pattern_of(parse_claim(stage, claim))
                )
                if not (pattern.is_variable and pattern.positive):  # That only passes one on.
                    yield place, pattern
                for _ in range(1, write.depth if isinstance(write, WitnessRequest) else 1):
                    pattern = PatternRecord("$who", THINKS, variables=("$who",), inner=pattern)
                    yield place, pattern


def _concluded(story: Scenario, stage: Stage) -> Iterator[Supply]:
    for index, rule in enumerate(story.definitions.rules if story.definitions else ()):
        yield ("rules", index, "if"), rule.then


def _noticed(story: Scenario, stage: Stage) -> Iterator[Supply]:
    for _, thing in things(story):
        for claim in (*thing.shows, *thing.says):
            with suppress(EvenfallError):
                yield (), Reader(stage).pattern(claim)


def _made_up(story: Scenario, stage: Stage) -> Iterator[Supply]:
    """The lies that goals suggest."""
    defined = story.definitions
    if defined and (asks_questions(story) or any(isinstance(it, Talk) for it in story.behaviours)):
        for index, goal in enumerate(defined.goals):
            for pattern, is_want in aims_of(goal, defined.rules):
                yield ("goals", index, "if"), pattern if is_want else negated(pattern)


_SOURCES = (_stated, _concluded, _noticed, _made_up)


def _garbled(stage: Stage, pattern: PatternRecord) -> Iterable[PatternRecord]:
    if pattern.inner:
        return (replace(pattern, inner=it) for it in _garbled(stage, pattern.inner))
    predicate = stage.predicates.get(pattern.predicate or "")
    return (replace(pattern, object=it) for it in (predicate.alternatives if predicate else ()))


def _consequence(story: Scenario, path: KeyPath) -> str:
    if path[0] == "actions" and path[2] in ("if", "upon"):
        return f"the action {quoted(story.actions[int(path[1])].id)} can never be taken: "
    return ""


def unmet_patterns(story: Scenario, stage: Stage) -> Iterator[tuple[KeyPath, str]]:
    clauses = list(_clauses(story))
    if not clauses or has_hooks_that_write(story):
        return
    mutates = any(isinstance(it, Gossip) and it.mutate for it in story.behaviours)
    by_predicate = defaultdict[str | None, set[Supply]](set)
    for source in _SOURCES:
        for place, pattern in source(story, stage):
            versions = (pattern, *(_garbled(stage, pattern) if mutates else ()))
            by_predicate[pattern.predicate].update((place, it) for it in versions)
    for path, clause in clauses:
        for wanted in patterns_in(clause):
            supplies = (*by_predicate[wanted.predicate], *by_predicate[None])
            if not wanted.is_variable and not any(
                (not place or path[: len(place)] != place) and may_meet(given, wanted)
                for place, given in supplies
            ):
                repair = "Add a fact, a holding, a beat or a rule that does"
                if not wanted.positive and "if" in path:
                    repair += ". For “does not believe”, put it under `unless`, without `not`"
                fault = f"nothing in this file can make {quoted(clause.text)} true. {repair}."
                yield path, _consequence(story, path) + fault


def misspelt_traits(story: Scenario) -> Iterator[tuple[KeyPath, str]]:
    """Any name is a trait, and one that is not given is 0.5, so only a near miss is suspect."""
    owners: list[tuple[KeyPath, Any]] = [((), story), *all_writes(story)]
    for path, owner in owners[:]:
        if isinstance(cast := getattr(owner, "characters", None), dict):
            owners += [((*path, "characters", key), it) for key, it in cast.items()]
    given = [
        ((*path, "traits", name), name)
        for path, owner in owners
        for name in getattr(owner, "traits", None) or ()
    ]
    read = [(path, it.name) for path, it in _clauses(story) if it.kind == "trait" and it.name]
    known, used = ({"honesty", *(name for _, name in each)} for each in (given, read))
    for path, name in read:
        if name not in known and (repair := did_you_mean(name, known)):
            yield path, f"nobody is given the trait {quoted(name)}, so it is 0.5.{repair}"
    for path, name in given:
        if name not in used and (repair := did_you_mean(name, used & known)):
            yield path, f"nothing in this file reads the trait {quoted(name)}.{repair}"
