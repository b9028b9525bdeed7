"""Declaring what a world is made of: characters, things, spaces, predicates and triggers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, NamedTuple

import msgspec
from attrs import field, frozen

from ..rules.emotion import Emotion
from ..state.claims import THINKS
from ..state.clock_state import TriggerRecord
from ..state.draft import Draft
from ..state.stage_records import (
    CHARACTERS,
    SPACES,
    THINGS,
    ConnectionRecord,
    Entity,
    Position,
    PredicateRecord,
)
from ..state.weights import weight_of_prose
from ..values import limits
from ..values.errors import ConflictError, InvalidError, ProblemsError, Within, quoted
from ..values.fields import (
    Roster,
    entries,
    roster,
)
from ..values.prose import packed
from .base import Later, Write, once_each
from .choosing.things import notice_what_they_carry
from .entries import (
    CharacterEntry,
    ConnectionEntry,
    EntityEntry,
    PredicateEntry,
    SpaceEntry,
    ThingEntry,
    Trigger,
    definition_of,
)
from .move import hand_over, need_room
from .references import References
from .update import claim_name, members_of, traits_of


@frozen
class EnsureRequest(Write):
    """Create what is missing, given as in a scenario. Nothing is overwritten."""

    characters: Annotated[
        Roster[CharacterEntry] | None, "The cast: a list of ids, or a mapping by id."
    ] = field(default=None, converter=roster)
    things: Annotated[
        Roster[ThingEntry] | None,
        "What else claims can be about: a list of ids, or a mapping by id.",
    ] = field(default=None, converter=roster)
    spaces: Annotated[
        Roster[SpaceEntry] | None, "The places: a list of ids, or a mapping by id."
    ] = field(default=None, converter=roster)
    connections: Annotated[
        Sequence[ConnectionEntry],
        "The ways between spaces. With none, every space is one step away.",
    ] = field(default=(), converter=entries)
    predicates: Annotated[Roster[PredicateEntry] | None, "The verbs of claims, by id."] = field(
        default=None, converter=roster
    )
    triggers: Annotated[
        Sequence[Trigger], "Conditions that move the story on when they turn true."
    ] = field(default=(), converter=entries)


@frozen
class EnsureResult:
    created: list[str]


def ensure(draft: Draft, request: EnsureRequest) -> Later[EnsureResult]:
    created = declare(draft, request)
    triggers = draft.settled_clock().triggers if request.triggers else {}
    references = References(draft.stage, draft.hooks)
    new: dict[str, Trigger] = {}
    things = {name: it for name, it in (request.things or {}).items() if name in created}
    with suppress(ProblemsError):  # They are in `references.problems` too.
        references.clues(things)
        for index, trigger in enumerate(request.triggers):
            if trigger.id not in triggers and trigger.id not in draft.scenario_triggers:
                new.setdefault(trigger.id, references.resolved(trigger, "triggers", index))
    if references.problems:
        raise ProblemsError(references.problems).error()
    notice_what_they_carry(draft, list(things))
    for order, trigger in enumerate(new.values(), len(triggers)):
        draft.spend(weight_of_prose(definition := definition_of(trigger)))
        draft.for_clock.append(TriggerRecord(trigger.id, order, definition))
    return lambda: EnsureResult([*created, *new])


class _New(NamedTuple):
    """An entity that has just been made, with its declaration and the keys that lead to that."""

    entity: Entity
    entry: EntityEntry | SpaceEntry
    path: tuple[str, str]


def declare(draft: Draft, given: EnsureRequest, *, late: bool = False) -> list[str]:
    """Create all but the triggers. One who comes `late` to a full room starts off stage."""
    _check_size_of_cast(draft, given.characters or {})
    # All exist before any is placed, since one may name another that is declared after it.
    new = _create_entities(draft, given)
    for it in new:
        _place(draft, it, late=late)
    for it in new:
        _hand_out(draft, it)
    _connect(draft, given.connections)

    created = [it.entity.id for it in new]
    for key, entry in (given.predicates or {}).items():
        with draft.part("predicates", key):
            predicate = predicate_of(draft, key, entry)
            if key not in draft.stage.predicates:
                draft.change(predicate)
                created.append(key)
    return created


def _check_size_of_cast(draft: Draft, characters: Mapping[str, CharacterEntry]) -> None:
    stage = draft.stage
    wanted = sum(1 if entry.count is None else entry.count for entry in characters.values())
    limits.at_most(limits.CAST, wanted, "characters")
    if wanted + len(stage.entities) > limits.CAST and draft.purpose != "edit":
        names = (name for key, entry in characters.items() for name, _ in entry.each(key))
        newcomers = sum(name not in stage.entities for name in names)
        limits.at_most(limits.CAST, len(stage.cast()) + newcomers, "characters")


def _create_entities(draft: Draft, given: EnsureRequest) -> list[_New]:
    new: list[_New] = []
    declared: set[str] = set()

    def create(path: tuple[str, str], entry: Any, name: str, called: str) -> None:
        if name in declared:
            raise ConflictError(f"{quoted(name)} is declared twice.")
        declared.add(name)
        if entity := _entity(draft, entry, name, called):
            draft.change(entity := msgspec.structs.replace(entity, made_by=draft.made_by))
            new.append(_New(entity, entry, path))

    for key, person in (given.characters or {}).items():
        with draft.part("characters", key):
            for name, called in person.each(key):
                create(("characters", key), person, name, called)
    for key, thing in (given.things or {}).items():
        with draft.part("things", key):
            create(("things", key), thing, key, thing.name or key)
    for key, space in (given.spaces or {}).items():
        with draft.part("spaces", key):
            create(("spaces", key), space, key, space.name or key)
    return new


def _place(draft: Draft, new: _New, *, late: bool) -> None:
    """Give a group its members, and put a character or a thing in its space."""
    stage = draft.stage
    entity, entry, path = new
    if isinstance(entry, CharacterEntry) and entry.members:
        with draft.part(*path, "members"):
            members = members_of(stage, entity, entry.members)
            draft.change(msgspec.structs.replace(entity, members=members))
    if isinstance(entry, EntityEntry) and entry.space is not None:
        with draft.part(*path, "space"):
            room = stage.space(entry.space)
            if not late or entity.type == "thing" or stage.has_room(room):
                need_room(stage, entity, room)
                draft.change(Position(entity.id, room.id))


def _hand_out(draft: Draft, new: _New) -> None:
    """Give a thing its clue and its carrier, who must be in place by now."""
    entity, entry, path = new
    if not isinstance(entry, ThingEntry):
        return
    if not (clue := entry.clue(entity.id)).is_gone():
        draft.change(clue)
    if entry.carrier is not None:
        with draft.part(*path, "carrier"):
            carrier = draft.stage.character(entry.carrier)
            hand_over(draft, entity.id, None if carrier.retired else carrier.id)


def is_alike(entity: Entity, entry: EntityEntry | SpaceEntry) -> bool:
    """Whether a declaration could be of something that exists."""
    if isinstance(entry, SpaceEntry):
        kinds = SPACES
    elif isinstance(entry, CharacterEntry):
        kinds = CHARACTERS
    else:
        kinds = THINGS
    return entity.type in kinds and getattr(entry, "type", None) in (None, entity.type)


def _entity(draft: Draft, entry: EntityEntry | SpaceEntry, name: str, called: str) -> Entity | None:
    """The entity to create, unless it exists."""
    stage, kind = draft.stage, getattr(entry, "type", None)
    if before := stage.entities.get(name):
        if not is_alike(before, entry):
            what = f"{before.type} space" if before.type in SPACES else before.type
            raise ConflictError(f"{quoted(name)} is a {what} already.")
        return None
    if name in stage.facts:
        raise ConflictError(f"{quoted(name)} is the id of a fact already.")
    claim_name(draft, name, name)
    claim_name(draft, called, name)
    order, profile = len(stage.entities), packed(entry.profile)
    if isinstance(entry, SpaceEntry):
        return Entity(
            id=name,
            name=called,
            type=kind or "physical",
            order=order,
            profile=profile,
            capacity=entry.capacity,
        )
    if not isinstance(entry, CharacterEntry):
        return Entity(id=name, name=called, type="thing", order=order, profile=profile)
    return Entity(
        id=name,
        name=called,
        type=kind or "persona",
        order=order,
        profile=profile,
        access=once_each(entry.access),
        baseline=(entry.baseline or Emotion()).as_mood(),
        forgetting=entry.forgetting,
        memory_forgetting=entry.memory_forgetting,
        traits=traits_of(entry.traits),
    )


def _connect(draft: Draft, connections: Sequence[ConnectionEntry]) -> None:
    stage = draft.stage
    before = msgspec.structs.replace(stage)
    joined_to = cache(lambda space: {other for other, _ in before.exits(space)})
    for index, it in enumerate(connections):
        with draft.part("connections", index):
            with Within(("from",)):
                start = stage.space(it.from_).id
            with Within(("to",)):
                end = stage.space(it.to).id
            if start == end:
                raise InvalidError(f"a connection joins two spaces, and this has only {start}.")
            if end not in joined_to(start):
                order = draft.count("connection")
                draft.change(
                    ConnectionRecord(
                        order=order,
                        start=start,
                        end=end,
                        distance=it.distance,
                        traversal_time=it.traversal_time,
                        accessibility=it.accessibility,
                        bidirectional=it.bidirectional,
                    )
                )


def predicate_of(draft: Draft, name: str, entry: PredicateEntry) -> PredicateRecord:
    stage, alternatives = draft.stage, once_each(entry.alternatives)
    if name == THINKS:
        raise InvalidError(f"`{THINKS}` is built in, and needs no declaring.")
    with Within(("alternatives",)):
        if entry.object == "entity":
            alternatives = once_each(map(stage.id_of, alternatives))
        elif entry.object == "none" and alternatives:
            raise InvalidError("a predicate without an object has no alternatives.")
    predicate = PredicateRecord(
        id=name,
        object=entry.object,
        single=entry.cardinality == "one",
        label=entry.label,
        alternatives=alternatives,
        firsthand=entry.firsthand,
        negative_label=entry.negative_label,
        made_by=draft.made_by,
    )
    before = stage.predicates.get(name, predicate)
    if (before.object, before.single) != (predicate.object, predicate.single):
        raise ConflictError(
            f"the predicate {quoted(name)} already has object: {before.object} and cardinality: "
            f"{'one' if before.single else 'many'}, and its shape cannot change."
        )
    return msgspec.structs.replace(predicate, made_by=before.made_by)
