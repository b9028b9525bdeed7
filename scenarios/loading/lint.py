"""Warnings: what is valid in a scenario, but probably not what its writer meant."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...actors.definition.expectations import Check
from ...actors.definition.scenario import Scenario
from ...actors.operations.establish import FactEntry
from ...actors.operations.facts import RetractRequest
from ...actors.operations.holdings_write import CommitRequest, WitnessRequest
from ...actors.operations.table import Reads
from ...actors.rules.conditions import Condition, EventCount, InPhase, TimeElapsed
from ...actors.state.claim_text import parse_claim
from ...actors.state.claims import Claim
from ...actors.state.stage import Stage
from ...actors.tick.dry_run import later_writes
from ...actors.values.errors import EvenfallError, KeyPath, did_you_mean, quoted
from ...actors.values.fields import spellings
from .key_paths import follow
from .lint_behaviours import idle_behaviours
from .lint_curves import stalled_fades
from .lint_motives import idle_motives
from .lint_patterns import misspelt_traits, unmet_patterns
from .lint_sources import event_types, phases
from .load import ScenarioSource

Warned = tuple[KeyPath, str]
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "week": 7 * 86400}


def warnings_of(story: Scenario) -> list[str]:
    assert story.declared
    found = (
        *_past_the_end(story),
        *_misspelt(story),
        *_length_of_a_tick(story),
        *stalled_fades(story),
        *idle_behaviours(story, story.declared),
        *_overturned_facts(story, story.declared),
        *unmet_patterns(story, story.declared),
        *idle_motives(story, story.declared),
        *misspelt_traits(story),
    )
    return [f"{story.origin.place(*path)}: warning: {text}" for path, text in found]


def _checks(story: Scenario) -> Iterator[tuple[KeyPath, Check]]:
    return (found for index, it in enumerate(story.expect) for found in it.checks(index))


def _past_the_end(story: Scenario) -> Iterator[Warned]:
    """What a run of the scenario's own length never reaches. A longer one may."""
    end = f"but the story ends at {story.timescale} {story.ticks}"
    for index, beat in enumerate(story.script):
        if beat.at > story.ticks:
            yield ("script", index), f"this beat is at {beat.at}, {end}."
    for path, it in _checks(story):
        first = it.when if isinstance(it.when, int) else (it.during or (0,))[0]
        if first > story.ticks:
            fate = "it will fail" if len(path) == 2 else "this part is never true"
            yield path, f"this expectation looks at {first}, {end}, so {fate}."


def _conditions(story: Scenario) -> Iterator[tuple[KeyPath, Condition]]:
    roots = [(("triggers", at, "condition"), it.condition) for at, it in enumerate(story.triggers)]
    roots += [(("script", at, "if"), it.if_) for at, it in enumerate(story.script) if it.if_]
    for path, root in roots:
        waiting = [root]
        while waiting:
            yield path, (condition := waiting.pop())
            waiting += condition.parts()


def _misspelt(story: Scenario) -> Iterator[Warned]:
    """A hook or a game may use any phase or type of event, so only a near miss is suspect."""
    stages, types = phases(story), event_types(story)

    def near_miss(path: KeyPath, what: str, word: object, known: set[str]) -> Iterator[Warned]:
        if isinstance(word, str) and word not in known and (repair := did_you_mean(word, known)):
            yield path, f"nothing in this file leads to the {what} {quoted(word)}.{repair}"

    for path, condition in _conditions(story):
        if isinstance(condition, InPhase):
            yield from near_miss(path, "phase", condition.phase, stages)
        elif isinstance(condition, EventCount) and not spellings(condition.event_type) & types:
            yield from near_miss(path, "event", condition.event_type, types)
    for path, it in _checks(story):
        if it.operation is Reads.status and isinstance(it.is_, dict):
            yield from near_miss((*path, "is"), "phase", it.is_.get("phase"), stages)
    for index, arc in enumerate(story.definitions.arcs if story.definitions else ()):
        for key in ("steps", "unless"):
            for at, step in enumerate(getattr(arc, key)):
                if step.kind == "phase":
                    yield from near_miss(("arcs", index, key, at), "phase", step.name, stages)
                elif step.kind == "event" and not spellings(step.name) & types:
                    yield from near_miss(("arcs", index, key, at), "event", step.name, types)


def _length_of_a_tick(story: Scenario) -> Iterator[Warned]:
    meant = _SECONDS.get(story.timescale.casefold())
    is_timed = any(it.traversal_time for it in story.connections) or any(
        isinstance(condition, TimeElapsed) for _, condition in _conditions(story)
    )
    if meant and is_timed and story.seconds_per_tick == 86400:
        fault = "timescale only names a tick, which still lasts a day"
        yield ("timescale",), f"{fault}. Add `seconds_per_tick: {meant}`."


def _overturned_facts(story: Scenario, stage: Stage) -> Iterator[Warned]:
    """Only what was declared a fact counts: one sight after another is the story moving on."""
    facts: dict[str, list[Claim]] = {}

    def overturn(claim: Claim) -> list[Claim]:
        peers = facts.get(claim.topic, [])
        facts[claim.topic] = [it for it in peers if not it.conflicts(claim)]
        return [it for it in peers if it.conflicts(claim)]

    def declare(entries: Sequence[FactEntry]) -> None:
        for entry in entries:
            if entry.visibility != "rumor" and (given := entry.claim or entry.id):
                with suppress(EvenfallError):  # A beat may be one that the world will refuse.
                    overturn(claim := parse_claim(stage, given))
                    facts[claim.topic].append(claim)

    assert isinstance(story.origin, ScenarioSource)
    declare(story.facts)
    for path, request in later_writes(story):
        if isinstance(request, CommitRequest):
            declare(request.facts)
        elif isinstance(request, RetractRequest):
            overturn(parse_claim(stage, request.claim).negated())
        elif isinstance(request, WitnessRequest) and request.canon:
            is_meant = len(follow(story.origin.data, (*path, "canon"))[0]) > len(path)
            ended = [it for given in request.claims for it in overturn(parse_claim(stage, given))]
            if ended and not is_meant:
                fault = f"what is seen becomes true, and ends the fact {quoted(ended[0].text)}"
                yield path, f"{fault}. Add `canon: false` if it only seems so, or `canon: true`."
