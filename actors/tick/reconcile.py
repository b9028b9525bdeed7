"""An edited scenario may declare an id or a predicate that play has made already.

The two are merged where they can be. Otherwise what play made is renamed, since the scenario's
beats and the game's code will use the declared one. So nothing that a player did locks a save.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from attrs import evolve
from msgspec.structs import replace

from ..definition.scenario import Scenario
from ..operations.declare import EnsureRequest, is_alike
from ..operations.entries import EntityEntry, SpaceEntry, definition_of, trigger_of
from ..operations.holdings_write import CommitRequest
from ..operations.references import References
from ..rules import history
from ..state.claims import Consistent
from ..state.draft import Draft
from ..state.hooks import Hooks
from ..state.log import STAGE, Reconciled
from ..state.renaming import Renamed
from ..state.stage import Stage
from ..state.stage_records import Crowded, Entity, FactRecord, PredicateRecord
from ..state.viewpoint import record_change
from ..values import limits
from ..values.errors import quoted
from ..values.fields import ClaimParts, Ref

Made = Entity | FactRecord | PredicateRecord


def reconcile(draft: Draft, scenario: Scenario, declaring: Sequence[Any] = ()) -> set[str]:
    """With what the scenario declares, or else some of its requests. Gives the ids merged."""
    return _Reconciler(draft, scenario, declaring or [scenario]).run()


def entities_in(declaring: Any) -> Iterator[tuple[str, EntityEntry | SpaceEntry]]:
    """Those of a scenario or an `ensure`."""
    for key, entry in (declaring.characters or {}).items():
        yield from ((name, entry) for name, _ in entry.each(key))
    yield from (declaring.things or {}).items()
    yield from (declaring.spaces or {}).items()


class _Reconciler:
    def __init__(self, draft: Draft, scenario: Scenario, declaring: Sequence[Any]) -> None:
        assert scenario.declared
        self.draft, self.declared = draft, scenario.declared
        self.rosters = [it for it in declaring if isinstance(it, Scenario | EnsureRequest)]
        self.commits = [it for it in declaring if isinstance(it, Scenario | CommitRequest)]
        self.merged: set[str] = set()
        self.renamings: list[Renamed] = []

    def run(self) -> set[str]:
        stage = self.draft.stage
        for name, entry in (it for each in self.rosters for it in entities_in(each)):
            if made := stage.entities.get(name) or stage.facts.get(name):
                self._meet(made, isinstance(made, Entity) and is_alike(made, entry))
        for name in [it.id for each in self.commits for it in each.facts if it.id]:
            if made := stage.entities.get(name):
                self._meet(made, False)
            elif (fact := stage.facts.get(name)) and fact.made_by == "play":
                wanted = self.declared.facts.get(name) or fact
                self._meet(fact, fact.claim == wanted.claim)
        for name in (it for each in self.rosters for it in each.predicates or ()):
            if predicate := stage.predicates.get(name):
                self._meet_predicate(predicate, self.declared.predicates[name])
        if self.renamings:
            self._tell_everyone()
        return self.merged

    @cached_property
    def _set_up(self) -> set[tuple[type, str]]:
        made = history.set_up(self.draft, STAGE)
        return {(type(it), it.id) for it in made if isinstance(it, Made)}

    def _is_the_files(self, made: Made) -> bool:
        """Then a clash is the author's own, and a conflict."""
        return made.made_by == "file" or (
            not made.made_by and (type(made), made.id) in self._set_up
        )

    def _meet(self, made: Entity | FactRecord, is_same: bool) -> None:
        if is_same and made.made_by == "play":
            self.draft.change(replace(made, made_by="file"))
            self.merged.add(made.id)
            self._note(made.id, None)
        elif not (is_same or self._is_the_files(made)):
            predicates = self.draft.stage.predicates.values()
            values = sorted(it.id for it in predicates if it.object == "value" and not it.implicit)
            self._rename(
                Renamed(old=made.id, new=self._unused(made.id), taking_values=tuple(values))
            )

    def _meet_predicate(self, made: PredicateRecord, wanted: PredicateRecord) -> None:
        is_same = (made.object, made.single) == (wanted.object, wanted.single)
        if not made.implicit and (made.made_by != "play" if is_same else self._is_the_files(made)):
            return
        if not (is_same or self._fits(wanted)):
            self._rename(Renamed(old=made.id, new=self._unused(made.id), is_predicate=True))
            return
        if made.single != wanted.single:
            self._apply(Renamed(old=made.id, new=made.id, is_predicate=True, single=wanted.single))
        self.draft.change(wanted)
        self._note(made.id, None)

    def _fits(self, wanted: PredicateRecord) -> bool:
        """Whether all that is held or true with that predicate could be said in its new shape."""
        stage, minds = self.draft.stage, self.draft.minds.values()
        recoded = Renamed(old=wanted.id, new=wanted.id, is_predicate=True, single=wanted.single)
        facts = stage.facts.values()
        groups: list[list[Any]] = [[it for it in facts if it.is_true], *([it] for it in facts)]
        for records in (*groups, *(mind.holdings.records for mind in minds)):
            together = Consistent()
            for record in records:
                if (core := record.claim.core).predicate != wanted.id:
                    continue
                rest = core.object or ""
                is_entity = rest in stage.entities or rest in self.declared.entities
                is_entity |= self.declared.settings.open_vocabulary and len(rest.split()) == 1
                fits = {"none": not rest, "value": bool(rest), "entity": is_entity}[wanted.object]
                if not fits or together.rival_of(recoded.applied_to(record).claim):
                    return False
        return True

    def _unused(self, old: str) -> str:
        tables = [
            it
            for stage in (self.draft.stage, self.declared)
            for it in (stage.entities, stage.facts, stage.predicates, stage.names)
        ]
        names = (f"{old[: limits.ID_CHARS - 10]}-{number}" for number in count(2))
        return next(name for name in names if not any(name in table for table in tables))

    def _note(self, old: str, new: str | None) -> None:
        outcome = f"What play made is now {quoted(new)}." if new else "The two are one from now on."
        reason = f"the scenario declares {quoted(old)}, which was made in play. {outcome}"
        self.draft.entry.noted.append(Reconciled(old, new, reason))

    def _rename(self, renamed: Renamed) -> None:
        self._apply(renamed)
        self._note(renamed.old, renamed.new)
        draft = self.draft
        if not renamed.is_predicate and (mind := draft.minds.get(renamed.old)):
            draft.minds = draft.minds.discard(renamed.old).insert(renamed.new, mind)
            draft.entry.changed.append((renamed.old, [renamed]))

    def _apply(self, renamed: Renamed) -> None:
        self.draft.change(renamed)
        self.renamings.append(renamed)

    def _tell_everyone(self) -> None:
        draft, stage = self.draft, self.draft.stage
        for name in sorted(draft.minds):
            for renamed in self.renamings:
                draft.post(name, record_change, renamed)
        for space in stage.kept.of(Crowded):
            draft.entry.stays += [(name, 0, space) for name in stage.occupants(space)]
        for record in sorted(draft.clock.triggers.values(), key=lambda it: it.order):
            trigger = trigger_of(record)
            for renamed in self.renamings:
                trigger = _Renaming(stage, draft.hooks, renamed).resolved(trigger)
            draft.for_clock.append(replace(record, definition=definition_of(trigger)))


class _Renaming(References):
    """The references in a trigger that play added."""

    def __init__(self, stage: Stage, hooks: Hooks, renamed: Renamed) -> None:
        super().__init__(stage, hooks)
        self._renamed = renamed

    def _resolve(self, name: Any, ref: Ref) -> Any:
        renamed = self._renamed
        if isinstance(name, ClaimParts):
            rest = name.object and self._resolve(name.object, ref)
            word = Ref("predicate"), Ref("anything")
            return evolve(
                name,
                predicate=self._resolve(name.predicate, word[0]),
                subject=self._resolve(name.subject, word[1]),
                object=rest,
            )
        if ref.kind == "claim":
            return renamed.text(" ".join(name.split()))
        applies = ref.kind != "condition" and (ref.kind == "predicate") == renamed.is_predicate
        return renamed.name(name) if applies else name
