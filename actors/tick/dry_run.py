"""Checking a scenario without running it, so that all its faults can be named at once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve
from rpds import HashTrieMap

from ..definition.compile import compiled
from ..definition.expected_names import with_ids
from ..definition.scenario import Scenario
from ..operations.declare import EnsureRequest, declare
from ..operations.establish import establish
from ..operations.holdings_write import CommitRequest
from ..operations.references import References
from ..operations.steps import BatchRequest, Step
from ..operations.update import UpdateRequest
from ..state.claims import Consistent
from ..state.draft import Draft
from ..state.stage_editor import use_names, with_name
from ..state.world_state import blank_world
from ..values.errors import (
    EvenfallError,
    KeyPath,
    Problem,
    ProblemsError,
    declared_twice,
    note_problem,
    problem_of,
)
from ..values.fields import Ref
from .set_up import set_up


def writes_in(steps: Sequence[Step], *path: str | int) -> Iterator[tuple[KeyPath, Any]]:
    """Every request in some steps, however deep in batches and triggers."""
    for index, step in enumerate(steps):
        place = (*path, index, step.operation.name)
        requests: list[tuple[KeyPath, Any]] = [(place, step.request)]
        if isinstance(step.request, BatchRequest):
            items = enumerate(step.request.ops)
            requests = [
                ((*place, "ops", n, "params"), it.step.request) for n, it in items if it.step
            ]
        for place, request in requests:
            yield place, request
            for n, trigger in enumerate(getattr(request, "triggers", ())):
                yield from writes_in(trigger.then, *place, "triggers", n, "then")


def later_writes(scenario: Scenario) -> list[tuple[KeyPath, Any]]:
    """The requests of the script, in order of tick, and then those of the triggers."""
    later = list(writes_in(scenario.script, "script"))
    later.sort(key=lambda write: scenario.script[int(write[0][1])].at)
    for index, trigger in enumerate(scenario.triggers):
        later += writes_in(trigger.then, "triggers", index, "then")
    return later


def _declare_later(draft: Draft, scenario: Scenario) -> list[Problem]:
    """Add to the stage what beats, triggers and patches will declare."""
    later = later_writes(scenario)
    for index, patch in enumerate(scenario.patches):
        later += writes_in(patch.then, "patches", index, "then")
    problems: list[Problem] = []
    for path, request in later:
        if isinstance(request, EnsureRequest):
            draft.problems = []
            try:
                declare(draft, request, late=True)
            except ProblemsError:
                pass
            except EvenfallError as error:
                draft.problems.append(problem_of(error))
            # What is missing may yet be declared, and is looked for again at the end.
            found = (it for it in draft.problems if it.kind != "not_found")
            for problem in found:
                note_problem(problems, problem._replace(path=(*path, *problem.path)))
    draft.problems = None
    for _, request in later:
        if isinstance(request, UpdateRequest) and request.name:
            entity = None
            with suppress(EvenfallError):  # An ambiguous name is found with the other references.
                entity = draft.stage.lookup(request.character)
            if entity:
                names = draft.stage.names
                names = names.discard(request.name) if scenario.unique_names else names
                use_names(draft.stage, with_name(names, request.name, entity.id))
        elif isinstance(request, CommitRequest):
            for fact in request.facts:
                with suppress(EvenfallError):
                    establish(draft, evolve(fact, known_by=()), Consistent())
    return problems


def dry_run(scenario: Scenario) -> tuple[Scenario, list[Problem]]:
    """The scenario with ids in place of names, and all that is wrong with it."""
    try:
        return _dry_run(scenario)
    except ProblemsError as enough:
        return scenario, list(enough.problems)


def _dry_run(scenario: Scenario) -> tuple[Scenario, list[Problem]]:
    draft = Draft(blank_world(scenario.code), HashTrieMap(), 1)
    draft.problems = problems = list[Problem]()
    with draft.part():
        set_up(draft, scenario)
    references = References(draft.stage, scenario.code)
    # Where an entry is at fault, a closer look names each field that is.
    for section, index in {p.path[:2] for p in problems if p.path[:1] in _ENTRIES}:
        references.resolved(getattr(scenario, str(section))[index], section, index)
    closer = {problem.path[:2] for problem in references.problems}
    problems = [problem for problem in problems if problem.path[:2] not in closer]

    problems += _declare_later(draft, scenario)
    for key in ("triggers", "patches"):
        seen: set[str] = set()
        for index, entry in enumerate(getattr(scenario, key)):
            if entry.id in seen:
                problems.append(declared_twice(entry.id, key, index))
            seen.add(entry.id)
    if definitions := compiled(scenario, draft.stage, problems):
        draft.change(definitions)
    references.clues(scenario.things)
    resolved = evolve(
        scenario,
        behaviours=tuple(
            references.resolved(behaviour, "behaviours", index, behaviour.name)
            for index, behaviour in enumerate(scenario.behaviours)
        ),
        players=references.resolved_as(scenario.players, Ref("character"), "players"),
        triggers=references.resolved(scenario.triggers, "triggers"),
        script=references.resolved(scenario.script, "script"),
        patches=references.resolved(scenario.patches, "patches"),
        expect=tuple(
            with_ids(it, ("expect", index), references, scenario.casting)
            for index, it in enumerate(scenario.expect)
        ),
        declared=draft.stage,
        definitions=definitions,
    )
    # One that is at fault is not missing too.
    given = {(what, it.id) for what in ("action", "arc") for it in getattr(scenario, f"{what}s")}
    found = (*problems, *references.problems)
    return resolved, [it for it in found if (it.missing_kind, it.missing) not in given]


_ENTRIES = (("facts",), ("holdings",), ("relationships",))
