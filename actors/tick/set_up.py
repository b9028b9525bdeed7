"""Putting a scenario's first state into a world, and what an edit adds into a saved one."""

from collections.abc import Container
from functools import reduce

from attrs import asdict, evolve
from msgspec.structs import replace
from rpds import HashTrieMap

from ..definition.scenario import Scenario
from ..operations.declare import EnsureRequest, declare, predicate_of
from ..operations.facts import FactEntry
from ..operations.holdings_write import Giving
from ..operations.relationships import relate
from ..rules import history
from ..state.clock_state import PhaseSet, Ticked
from ..state.draft import Draft
from ..state.log import STAGE
from ..state.stage_editor import use_names
from ..state.stage_records import EnvironmentRecord, FactDropped, FactRecord, Settings
from ..values.errors import InvalidError, quoted
from ..values.prose import packed, text_of
from ..values.times import to_ms


def _settings(scenario: Scenario) -> Settings:
    return Settings(
        name=scenario.name,
        timescale=scenario.timescale,
        seed=scenario.seed,
        start_ms=to_ms(scenario.start),
        seconds_per_tick=scenario.seconds_per_tick,
        default_trust=scenario.default_trust,
        emotion_retention=scenario.emotion_retention,
        open_vocabulary=scenario.vocabulary == "open",
        identity=packed(scenario.identity),
        culture=packed(scenario.culture),
    )


def _declarations(scenario: Scenario) -> EnsureRequest:
    given = ("characters", "things", "spaces", "connections", "predicates")
    return EnsureRequest(**{key: getattr(scenario, key) for key in given})


def set_up(draft: Draft, scenario: Scenario) -> None:
    draft.for_clock += [Ticked(0), PhaseSet(scenario.phase)]
    draft.change(_settings(scenario))
    draft.change(EnvironmentRecord(**asdict(scenario.environment)))
    declare(draft, _declarations(scenario))
    giving = Giving(draft)
    for index, fact in enumerate(scenario.facts):
        with draft.part("facts", index):
            if fact.id in draft.stage.facts:
                raise InvalidError(f"the fact {quoted(fact.id or '')} is declared twice.")
            giving.fact(fact)
    _endow(giving, scenario, None)


def _endow(giving: Giving, scenario: Scenario, only: Container[str] | None) -> None:
    draft = giving.draft
    for index, holding in enumerate(scenario.holdings):
        with draft.part("holdings", index):
            if only is None or draft.stage.character(holding.holder).id in only:
                giving.holding(holding)
    giving.deliver()
    for index, relationship in enumerate(scenario.relationships):
        with draft.part("relationships", index):
            if only is None or draft.stage.character(relationship.character).id in only:
                relate(draft, relationship)


def patch(draft: Draft, scenario: Scenario) -> None:
    """Add what the file has and the world lacks. The seed and the calendar stand."""
    stage = draft.stage
    # The file calls characters by its own names for them, whatever play has made of those.
    in_file = scenario.declared.names.items() if scenario.declared else ()
    older = {
        name: it for name, it in in_file if it in stage.entities and stage.names.get(name) != it
    }
    taken = {name: stage.names[name] for name in older if name in stage.names}
    use_names(stage, stage.names.update(older))
    _add(draft, scenario)
    use_names(stage, reduce(HashTrieMap.discard, older, stage.names).update(taken))


def _add(draft: Draft, scenario: Scenario) -> None:
    stage, saved = draft.stage, draft.stage.settings
    settings = replace(
        _settings(scenario),
        seed=saved.seed,
        start_ms=saved.start_ms,
        seconds_per_tick=saved.seconds_per_tick,
    )
    if settings != saved:
        draft.change(settings)
    new = set(declare(draft, _declarations(scenario), late=True))
    for key, entry in scenario.characters.items():
        for name, _ in entry.each(key):
            before = stage.entities[name]
            curves = entry.forgetting, entry.memory_forgetting
            if (before.forgetting, before.memory_forgetting) != curves:
                draft.change(replace(before, forgetting=curves[0], memory_forgetting=curves[1]))
    for key, wanted_as in scenario.predicates.items():
        if (predicate := predicate_of(draft, key, wanted_as)) != stage.predicates[key]:
            draft.change(predicate)
    giving = Giving(draft)
    for index, fact in enumerate(scenario.facts):
        with draft.part("facts", index):
            if addition := _addition(draft, fact, new):
                giving.fact(addition)
    if new or draft.entry.changed:
        _endow(giving, scenario, new)


def _addition(draft: Draft, entry: FactEntry, new: Container[str]) -> FactEntry | None:
    """A new fact with an id, or one that stands for the new characters who know it."""
    knowers = [each.id for each in map(draft.stage.character, entry.known_by) if not each.retired]
    if entry.id and entry.id not in draft.stage.facts and not _gains_id(draft, entry.id, entry):
        return evolve(entry, known_by=knowers)
    newcomers = [name for name in knowers if name in new]
    fact = _standing(draft, entry) if newcomers else None
    if fact is None:
        return None
    return FactEntry(claim=fact.claim.text, visibility=fact.visibility, known_by=newcomers)


def _gains_id(draft: Draft, name: str, entry: FactEntry) -> bool:
    """Name a fact that the set-up had without an id, rather than play it again."""
    if entry.claim is None:
        return False
    claim, first = draft.stated(entry.claim), history.set_up(draft, STAGE)
    olds = (it for it in first if isinstance(it, FactRecord) and not it.named and it.claim == claim)
    old = next(olds, None)
    if old is None:
        return False
    now = draft.stage.facts.get(old.id)
    if now:
        draft.change(FactDropped(old.id))
    draft.change(replace(now or old, id=name, named=True, live=bool(now and now.live)))
    return True


def _standing(draft: Draft, entry: FactEntry) -> FactRecord | None:
    stage = draft.stage
    if entry.id:
        found = [stage.facts[entry.id]]
    elif entry.claim is None:
        found = [fact for fact in stage.facts.values() if text_of(fact.content) == entry.content]
    else:
        found = stage.stating(draft.claim(entry.claim))
    return min((fact for fact in found if fact.live), key=lambda fact: fact.order, default=None)
