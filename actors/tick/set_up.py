"""Putting a scenario's first state into a world."""

from collections.abc import Container
from contextlib import suppress

from attrs import asdict, evolve

from ..definition.scenario import Scenario
from ..operations.choosing.things import notice_what_they_carry
from ..operations.declare import EnsureRequest, declare
from ..operations.giving import Giving
from ..operations.relationships import relate
from ..state.claim_text import predicate_named
from ..state.clock_state import PatchPlayed, PhaseSet, Ticked
from ..state.deeds import Casting
from ..state.definitions import Definitions, patterns_in
from ..state.draft import Draft
from ..state.hooks import hook_of
from ..state.stage_records import Curves, EnvironmentRecord, Presentation, Settings
from ..values.errors import InvalidError, quoted
from ..values.prose import packed
from ..values.times import to_ms


def settings_of(scenario: Scenario) -> Settings:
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
        unique_names=scenario.unique_names,
        language=scenario.language,
    )


def declarations_of(scenario: Scenario) -> EnsureRequest:
    given = ("characters", "things", "spaces", "connections", "predicates")
    return EnsureRequest(**{key: getattr(scenario, key) for key in given})


def set_up(draft: Draft, scenario: Scenario) -> None:
    draft.purpose = "set-up"
    draft.for_clock += [Ticked(0), PhaseSet(scenario.phase)]
    draft.for_clock += [PatchPlayed(it.id) for it in scenario.patches]
    draft.change(settings_of(scenario))
    draft.change(curves_of(scenario))
    if not (shown := Presentation(scenario.zone_ms, tuple(scenario.hidden_phases))).is_gone():
        draft.change(shown)
    draft.change(EnvironmentRecord(**asdict(scenario.environment)))
    declare(draft, declarations_of(scenario))
    define(draft, scenario)
    giving = Giving(draft)
    for index, fact in enumerate(scenario.facts):
        with draft.part("facts", index):
            if fact.id in draft.stage.facts:
                raise InvalidError(f"the fact {quoted(fact.id or '')} is declared twice.")
            giving.fact(fact)
    endow(giving, scenario, None)
    with suppress(InvalidError):  # A dry run names the line.
        notice_what_they_carry(draft, [it for it in scenario.things if it in draft.stage.entities])
    draft.purpose = "play"


def define(draft: Draft, scenario: Scenario) -> None:
    """In an open vocabulary, a pattern fixes the shape of its predicate, as a claim does."""
    stage, definitions = draft.stage, scenario.definitions
    if (casting := Casting(tuple(scenario.roles.items()))) != (
        stage.kept.one(Casting) or Casting()
    ):
        draft.change(casting)
    if (definitions or Definitions()) == (stage.definitions or Definitions()):
        return
    assert scenario.declared
    for pattern in patterns_in(definitions):
        word = pattern.core.predicate
        if word and word not in stage.predicates and word not in scenario.declared.predicates:
            draft.change(predicate_named(stage, word))
    draft.change(definitions or Definitions())


def endow(giving: Giving, scenario: Scenario, only: Container[str] | None) -> None:
    draft = giving.draft
    for index, holding in enumerate(scenario.holdings):
        with draft.part("holdings", index):
            if only is None:
                giving.holding(holding)
            elif (holder := draft.stage.character(holding.holder).id) in only:
                is_taken = holding.id in draft.mind(holder).named
                giving.holding(evolve(holding, id=None) if is_taken else holding)
    giving.deliver()
    for index, relationship in enumerate(scenario.relationships):
        with draft.part("relationships", index):
            if only is None or draft.stage.character(relationship.character).id in only:
                relate(draft, relationship)


def curves_of(scenario: Scenario) -> Curves:
    return Curves(
        forgetting=scenario.forgetting,
        memory_forgetting=scenario.memory_forgetting,
        emotion_retention=scenario.emotion_retention,
        forgetting_hook=bool(hook_of(scenario.code, "forgetting_curve")),
        memory_hook=bool(hook_of(scenario.code, "memory_curve")),
    )
