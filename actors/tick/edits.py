"""Bringing a saved world up to its edited scenario."""

from collections.abc import Collection, Container

from attrs import evolve
from msgspec.structs import replace

from ..definition.scenario import Scenario
from ..operations.choosing.things import notice_what_they_carry
from ..operations.declare import declare, predicate_of
from ..operations.establish import FactEntry
from ..operations.giving import Giving
from ..operations.update import traits_of
from ..rules import history
from ..rules.fade import follow_curves
from ..state.deeds import Clue
from ..state.draft import Draft
from ..state.log import STAGE
from ..state.stage_editor import use_names, with_name
from ..state.stage_records import Curves, FactDropped, FactRecord
from ..state.viewpoint import record_change
from ..values.prose import text_of
from .set_up import declarations_of, define, endow, settings_of


def patch(draft: Draft, scenario: Scenario, merged: Collection[str]) -> None:
    """Add what the file has and the world lacks. The seed and the calendar stand.

    What play had made under the `merged` ids gets all that a newcomer would.
    """
    stage, draft.purpose = draft.stage, "edit"
    assert scenario.declared
    # The file calls characters by its own names for them, whatever play has made of those.
    in_play = stage.names
    use_names(stage, scenario.declared.names)
    for name in filter(lambda it: it in stage.entities, _add(draft, scenario, merged)):
        in_play = with_name(in_play, stage.name_of(name), name)
    use_names(stage, in_play)


def _add(draft: Draft, scenario: Scenario, merged: Collection[str]) -> set[str]:
    stage, saved = draft.stage, draft.stage.settings
    settings = replace(
        settings_of(scenario),
        seed=saved.seed,
        start_ms=saved.start_ms,
        seconds_per_tick=saved.seconds_per_tick,
    )
    if settings != saved:
        draft.change(settings)
    new = set(declare(draft, declarations_of(scenario), late=True))
    new.update(it for it in merged if it not in stage.entities or not stage.entities[it].retired)
    for key, entry in scenario.characters.items():
        for name, _ in entry.each(key):
            before = stage.entities[name]
            curves = entry.forgetting, entry.memory_forgetting
            if (before.forgetting, before.memory_forgetting) != curves:
                draft.change(replace(before, forgetting=curves[0], memory_forgetting=curves[1]))
                draft.post(name, follow_curves, name)
            now = stage.entities[name]
            if (traits := traits_of(entry.traits, dict(now.traits))) != now.traits:
                draft.change(replace(now, traits=traits))
    for key, wanted_as in scenario.predicates.items():
        if (predicate := predicate_of(draft, key, wanted_as)) != stage.predicates[key]:
            draft.change(predicate)
    for key, thing in scenario.things.items():
        if (clue := thing.clue(key)) != stage.kept.of(Clue).get(key, Clue(key)):
            draft.change(clue)
    define(draft, scenario)
    giving = Giving(draft)
    for index, fact in enumerate(scenario.facts):
        with draft.part("facts", index):
            if addition := _addition(draft, fact, new):
                giving.fact(addition)
    if new or draft.entry.changed:
        endow(giving, scenario, new)
    notice_what_they_carry(draft, [it for it in scenario.things if it in new])
    return new


def _addition(draft: Draft, entry: FactEntry, new: Container[str]) -> FactEntry | None:
    """A new fact with an id, or one that stands for the new characters who know it."""
    knowers = [each.id for each in map(draft.stage.character, entry.known_by) if not each.retired]
    is_merged = entry.id in new and entry.id in draft.stage.facts
    if is_merged or (
        entry.id and entry.id not in draft.stage.facts and not _gains_id(draft, entry.id, entry)
    ):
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
    draft.change(
        replace(now or old, id=name, named=True, live=bool(now and now.live), made_by="file")
    )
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


def change_curves(draft: Draft, curves: Curves) -> None:
    """The curves differ from those in force, or the world is of format 1 and has none."""
    if draft.stage.kept.one(Curves) is None:
        for name, left in list(history.as_they_left(draft)):
            draft.post(name, record_change, left)
            draft.post(name, follow_curves, name)
    draft.change(curves)
    for name in sorted(draft.minds):
        if name in draft.stage.entities:
            draft.post(name, follow_curves, name)
