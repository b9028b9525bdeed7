"""Warnings of patterns that nothing in a scenario can make true, and of misspelt traits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ...actors.definition.behaviours import Gossip
from ...actors.definition.scenario import Scenario
from ...actors.operations.holdings_write import WitnessRequest
from ...actors.operations.tell import TellRequest
from ...actors.reasoning.pattern_text import pattern_of
from ...actors.reasoning.patterns import may_meet
from ...actors.state.claim_text import parse_claim
from ...actors.state.claims import THINKS
from ...actors.state.definitions import ClauseRecord, PatternRecord, patterns_in
from ...actors.state.hooks import hook_of
from ...actors.state.stage import Stage
from ...actors.tick.dry_run import later_writes
from ...actors.values.errors import EvenfallError, KeyPath, did_you_mean, quoted

Supply = tuple[KeyPath, PatternRecord]
"""Claims that may come about. They cannot set off the clauses under the path, if it has one."""

_GUARDED = ("rules",)
"""The keys of a scenario whose entries have `if` and `unless`."""
_HOOKS_THAT_WRITE = ("turn", "on_phase", "believe", "appraise")


def _clauses(story: Scenario) -> Iterator[tuple[KeyPath, ClauseRecord]]:
    for key in _GUARDED:
        for index, entry in enumerate(getattr(story.definitions, key, ())):
            for part, clauses in (("if", entry.if_), ("unless", entry.unless)):
                yield from (((key, index, part, at), it) for at, it in enumerate(clauses))


def _stated(story: Scenario, stage: Stage) -> Iterator[Supply]:
    """By the first state, the beats and the triggers."""
    for write in (story, *(request for _, request in later_writes(story))):
        given: list[Any] = [it.claim or it.id for it in getattr(write, "facts", ())]
        given += [it.claim for it in getattr(write, "holdings", ())]
        given += [write.claim] if isinstance(write, TellRequest) else []
        given += write.claims if isinstance(write, WitnessRequest) else []
        for claim in filter(None, given):
            with suppress(EvenfallError):  # A beat may be one that the world will refuse.
                yield (), (pattern := pattern_of(parse_claim(stage, claim)))
                for _ in range(1, write.depth if isinstance(write, WitnessRequest) else 1):
                    pattern = PatternRecord("$who", THINKS, variables=("$who",), inner=pattern)
                    yield (), pattern


def _concluded(story: Scenario, stage: Stage) -> Iterator[Supply]:
    for index, rule in enumerate(story.definitions.rules if story.definitions else ()):
        yield ("rules", index, "if"), rule.then


_SOURCES = (_stated, _concluded)


def _garbled(stage: Stage, pattern: PatternRecord) -> Iterable[PatternRecord]:
    if pattern.inner:
        return (replace(pattern, inner=it) for it in _garbled(stage, pattern.inner))
    predicate = stage.predicates.get(pattern.predicate or "")
    return (replace(pattern, object=it) for it in (predicate.alternatives if predicate else ()))


def unmet_patterns(story: Scenario, stage: Stage) -> Iterator[tuple[KeyPath, str]]:
    clauses = list(_clauses(story))
    if not clauses or any(hook_of(story.code, it) for it in _HOOKS_THAT_WRITE):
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
                yield path, f"nothing in this file can make {quoted(clause.text)} true. {repair}."


def misspelt_traits(story: Scenario) -> Iterator[tuple[KeyPath, str]]:
    """Any name is a trait, and one that is not given is 0.5, so only a near miss is suspect."""
    owners: list[tuple[KeyPath, Any]] = [((), story), *later_writes(story)]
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
