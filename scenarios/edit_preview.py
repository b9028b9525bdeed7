"""What an edited scenario would do to a saved world, for `check --against`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import trio
from attrs import asdict, frozen

from ..actors.definition.scenario import Scenario, as_cast
from ..actors.operations.declare import is_alike
from ..actors.rules import history
from ..actors.state.claim_text import parse_claim
from ..actors.state.clock_state import PhaseSet
from ..actors.state.definitions import Definitions
from ..actors.state.holding_records import HoldingSet
from ..actors.state.log import CLOCK, STAGE, Reconciled, Skipped
from ..actors.state.mind_records import RelationshipRecord
from ..actors.state.stage_records import CHARACTERS, SPACES, Entity, EnvironmentRecord, FactRecord
from ..actors.state.world_state import WorldState
from ..actors.storage.scratch import scratch_folder
from ..actors.tick.patches import patches_due
from ..actors.tick.reconcile import entities_in
from ..actors.tick.set_up import settings_of
from ..actors.values.errors import EvenfallError, StorageError, placed, quoted
from ..actors.values.prose import packed, text_of
from ..actors.values.record import Record
from ..runtime.saved_world import moment_of, read_world
from ..runtime.world import engine_of, running


@frozen
class EditPreview:
    """Sentences. The world does not open while there are `conflicts`."""

    added: list[str]
    reconciled: list[str]
    patches: list[str]
    ignored: list[str]
    conflicts: list[str]


def preview_edit(scenario: Scenario, db: Path) -> EditPreview:
    """The edit is tried on a copy, so `db` is left as it is."""
    with read_world(db) as saved, scratch_folder() as folder:
        world = moment_of(saved)
        edit = _Edit(as_cast(scenario, world.stage) if scenario.casting else scenario, world)
        conflicts, notes = list(edit.conflicts()), list[Any]()
        if not conflicts:
            saved.fork(copy := Path(folder, "trial.db"))
            try:
                notes = trio.run(_notes_on_opening, scenario, copy)
            except StorageError:
                raise
            except EvenfallError as error:
                conflicts = [str(error)]
            notes = notes[sum(1 for _ in history.notes(world, Record)) :]
        return EditPreview(
            added=list(edit.added()),
            reconciled=[it.reason for it in notes if isinstance(it, Reconciled)],
            patches=[] if conflicts else list(edit.patches(notes)),
            ignored=list(edit.ignored()),
            conflicts=conflicts,
        )


@trio.lowlevel.enable_ki_protection
async def _notes_on_opening(scenario: Scenario, db: Path) -> list[Any]:
    async with running(scenario, db, synchronous="off") as world:
        return [note for _, note in history.notes(engine_of(world).present(), Record)]


def _kind(entity: Entity) -> str:
    return (
        "character" if entity.type in CHARACTERS else "space" if entity.type in SPACES else "thing"
    )


class _Edit:
    """A value counts as ignored if the save never had it: play may have changed it since."""

    def __init__(self, scenario: Scenario, world: WorldState) -> None:
        assert scenario.declared
        self.scenario, self.declared = scenario, scenario.declared
        self.world, self.stage = world, world.stage
        self.entities = dict(entities_in(scenario))
        self.ever: dict[tuple[type, str], list[Any]] = {}
        """Each version that the save has had of an entity or a fact."""
        past = (it for _, it in history.changes(world, STAGE, Record))
        for it in (*past, *self.stage.snapshot()):
            if isinstance(it, Entity | FactRecord | EnvironmentRecord):
                self.ever.setdefault((type(it), getattr(it, "id", "")), []).append(it)
        first = history.set_up(world, STAGE)
        self._set_up = {it.id for it in first if hasattr(it, "made_by")}

    def _is_the_files(self, made: Any) -> bool:
        return bool(made.made_by == "file" or (not made.made_by and made.id in self._set_up))

    def _at(self, text: str, *path: str | int) -> str:
        return placed(self.scenario.origin.place(*path), text)

    def _at_entity(self, text: str, name: str, *keys: str) -> str:
        return self._at(text, f"{_kind(self.declared.entities[name])}s", name, *keys)

    def added(self) -> Iterator[str]:
        scenario, stage, declared = self.scenario, self.stage, self.declared
        for name in self.entities:
            if name not in stage.entities:
                yield f"the {_kind(declared.entities[name])} {name}"
        for way in scenario.connections:
            start, end = declared.space(way.from_).id, declared.space(way.to).id
            if end not in dict(stage.exits(start)):
                yield f"the connection from {start} to {end}"
        yield from (
            f"the predicate {it}" for it in scenario.predicates if it not in stage.predicates
        )
        yield from (
            f"the fact {it.id}" for it in scenario.facts if it.id and it.id not in stage.facts
        )
        for key in ("rules", "goals", "actions", "arcs"):
            old, new = (
                getattr(it or Definitions(), key)
                for it in (stage.definitions, scenario.definitions)
            )
            yield from (f"the {key[:-1]} {it.id}" for it in new if it.id not in {o.id for o in old})

    def conflicts(self) -> Iterator[str]:
        for name, entry in self.entities.items():
            made = self.stage.entities.get(name)
            if made and self._is_the_files(made) and not is_alike(made, entry):
                yield self._at_entity(f"{name} is of type {made.type} in the save.", name)
        for name in self.scenario.predicates:
            old, new = self.stage.predicates.get(name), self.declared.predicates[name]
            is_fixed = old and not old.implicit and self._is_the_files(old)
            if old and is_fixed and (old.object, old.single) != (new.object, new.single):
                shape = f"object: {old.object} and cardinality: {'one' if old.single else 'many'}"
                yield self._at(f"the predicate {name} has {shape} in the save.", "predicates", name)

    def patches(self, notes: list[Any]) -> Iterator[str]:
        failed = {it.name: it for it in notes if isinstance(it, Skipped) and it.origin == "patch"}
        for patch in patches_due(self.scenario, self.world.clock):
            it = failed.get(patch.id)
            outcome = f"skipped, since `{it.operation}` fails: {it.reason}" if it else "played."
            place = self.scenario.patches.index(patch)
            yield self._at(f"{patch.id} would be {outcome}", "patches", place)

    def ignored(self) -> Iterator[str]:
        yield from self._settings()
        yield from self._entities()
        yield from self._facts()
        yield from self._minds()

    def _settings(self) -> Iterator[str]:
        scenario, old, new = self.scenario, self.stage.settings, settings_of(self.scenario)
        phases = {it.phase for _, it in history.changes(self.world, CLOCK, PhaseSet)}
        differing = {
            "seed": old.seed != new.seed,
            "start": old.start_ms != new.start_ms,
            "seconds_per_tick": old.seconds_per_tick != new.seconds_per_tick,
            "phase": scenario.phase not in {*phases, self.world.clock.phase},
            "environment": EnvironmentRecord(**asdict(scenario.environment))
            not in self.ever.get((EnvironmentRecord, ""), ()),
        }
        for key in filter(differing.get, differing):
            yield self._at(f"{key}: the save has its own.", key)

    def _entities(self) -> Iterator[str]:
        names = dict(it for key, each in self.scenario.characters.items() for it in each.each(key))
        for name, entry in self.entities.items():
            new = self.declared.entities[name]
            olds = self.ever[Entity, name] if name in self.stage.entities else []
            wanted = {
                "name": names.get(name) or entry.name or name,
                "profile": packed(entry.profile),
                **{it: getattr(new, it) for it in ("access", "members", "capacity", "baseline")},
            }
            for key, value in wanted.items():
                if olds and all(getattr(it, key) != value for it in olds):
                    yield self._at_entity(f"the new {key} of {name}.", name, key)
        for old in sorted(self.stage.entities.values(), key=lambda it: it.order):
            if old.id not in self.declared.entities and self._is_the_files(old):
                yield f"the removal of {old.id}: the save keeps it."

    def _facts(self) -> Iterator[str]:
        facts = [it for (kind, _), each in self.ever.items() if kind is FactRecord for it in each]
        said = {words for it in facts for words in (it.claim.text, text_of(it.content))}
        for index, fact in enumerate(self.scenario.facts):
            claim = fact.claim and parse_claim(self.declared, fact.claim).text
            if not fact.id and (words := claim or fact.content or "") not in said:
                text = f"the new fact {quoted(words)}. Give it an id to add it."
                yield self._at(text, "facts", index)
            olds = self.ever.get((FactRecord, fact.id or ""), [])
            new = self.declared.facts.get(fact.id or "")
            for key in ("claim", "content", "visibility") if new and olds else ():
                is_changed = all(getattr(it, key) != getattr(new, key) for it in olds)
                if is_changed and self._is_the_files(olds[-1]):
                    yield self._at(f"the new {key} of the fact {fact.id}.", "facts", index, key)

    def _minds(self) -> Iterator[str]:
        scenario, world = self.scenario, self.world
        gifts = [(("holdings", n), it.holder, it.claim) for n, it in enumerate(scenario.holdings)]
        for n, fact in enumerate(scenario.facts):
            if fact.visibility != "public" and fact.id in self.stage.facts:
                gifts += [(("facts", n), it, fact.id or "") for it in fact.known_by]
        for path, holder, given in gifts:
            with suppress(EvenfallError):  # It is new, and so gets all that the file gives it.
                name = self.stage.character(self.declared.character(holder).id).id
                claim = parse_claim(self.stage if path[0] == "facts" else self.declared, given)
                held = (it.claim for _, it in history.changes(world, name, HoldingSet))
                if not (world.mind(name).holding(claim) or claim in held):
                    yield self._at(f"that {name} holds {quoted(claim.text)}.", *path)
        for index, bond in enumerate(scenario.relationships):
            name, other = map(self.declared.id_of, (bond.character, bond.toward))
            if name in self.stage.entities:
                olds = [it for _, it in history.changes(world, name, RelationshipRecord)]
                olds += world.mind(name).relationships.values()
                keys = ("trust", "strength", "intimacy", "type", "attachment_style")
                wanted = {key: it for key in keys if (it := getattr(bond, key)) is not None}
                if not any(
                    it.toward == other and all(getattr(it, k) == v for k, v in wanted.items())
                    for it in olds
                ):
                    text = f"the new relationship of {name} toward {other}."
                    yield self._at(text, "relationships", index)
