"""The only way in which a stage changes. It is the clock's: no character's step may import it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import assert_never

from msgspec.structs import asdict, force_setattr as put, replace
from rpds import HashTrieMap, HashTrieSet

from .definitions import Definitions
from .kept import KeptByStage
from .renaming import Renamed
from .stage import NOBODY, Names, Stage
from .stage_records import (
    CHARACTERS,
    ConnectionRecord,
    Entity,
    FactDropped,
    FactRecord,
    Position,
    Settings,
    StageChange,
    Tally,
)
from .stamp import Stamp


def stage_after(stage: Stage, changes: Iterable[StageChange]) -> Stage:
    stage = replace(stage)
    for change in changes:
        apply(stage, change)
    return stage


def apply(stage: Stage, change: StageChange) -> None:
    """Change a stage in place. It must be the caller's own copy."""
    match change:
        case Stamp():
            return
        case Tally():
            put(stage, "tallies", stage.tallies.insert(change.name, change.count))
            return
        case Position():
            _place(stage, change)
            return
        case ConnectionRecord():
            for end in (change.start, change.end)[: 1 + change.bidirectional]:
                exits = (*stage.connections.get(end, ()), change)
                put(stage, "connections", stage.connections.insert(end, exits))
        case Entity():
            _enter(stage, change)
        case FactRecord():
            _file(stage, change.id, change)
        case FactDropped():
            _file(stage, change.fact, None)
        case Settings():
            put(stage, "settings", change)
        case KeptByStage():
            put(stage, "kept", stage.kept.after(change))
            if isinstance(change, Definitions):
                put(stage, "definitions", stage.kept.one(Definitions))
                put(stage, "listed", {})
        case Renamed():
            renamed = stage_after(Stage(), map(change.applied_to, stage.snapshot()))
            for name, value in asdict(renamed).items():
                put(stage, name, value)
        case _:
            assert_never(change)
    put(stage, "parsed", {})


def use_names(stage: Stage, names: Names) -> None:
    """Look names up by another table. It is no change to the story, and is not saved."""
    put(stage, "names", names)


def with_name(names: Names, name: str, bearer: str) -> Names:
    return names.insert(name, names.get(name, NOBODY).insert(bearer))


def _enter(stage: Stage, entity: Entity) -> None:
    before = stage.entities.get(entity.id)
    names = stage.names
    if before:
        others = names.get(before.name, NOBODY).discard(entity.id)
        names = names.insert(before.name, others) if others else names.discard(before.name)
    put(stage, "entities", stage.entities.insert(entity.id, entity))
    put(stage, "names", with_name(names, entity.name, entity.id))
    put(stage, "found", {})
    put(stage, "listed", {})
    put(stage, "words", {})


def _place(stage: Stage, now: Position) -> None:
    before, travellers = stage.position(now.id), stage.travellers
    put(stage, "positions", stage.positions.insert(now.id, now))
    if now.goal or before.goal:
        put(stage, "travellers", (travellers.insert if now.goal else travellers.discard)(now.id))
    if stage.entities[now.id].type in CHARACTERS:
        put(stage, "present", _moved(stage.present, now.id, before.space, now.space))
        put(stage, "expected", _moved(stage.expected, now.id, before.goal, now.goal))


def _moved(
    rooms: HashTrieMap[str, HashTrieSet[str]], name: str, before: str | None, after: str | None
) -> HashTrieMap[str, HashTrieSet[str]]:
    if before:
        left = rooms[before].discard(name)
        rooms = rooms.insert(before, left) if left else rooms.discard(before)
    return rooms.insert(after, rooms.get(after, NOBODY).insert(name)) if after else rooms


def _file(stage: Stage, name: str, fact: FactRecord | None) -> None:
    before = stage.facts.get(name)
    put(stage, "facts", stage.facts.after(name, before, fact))
    put(stage, "public", stage.public.after(before, fact))
