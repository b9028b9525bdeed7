"""The stage: the cast, spaces and who is where, canon, the environment, event counts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct, field
from rpds import HashTrieMap, HashTrieSet

from ..values.errors import InvalidError, NotFoundError, RefusedError, no_such, quoted
from ..values.fields import as_name, nfc
from .canon import Facts, PublicFacts
from .claims import Claim
from .definitions import Definitions
from .kept import NOTHING_KEPT, Keeping
from .stage_records import (
    ANYTHING,
    CHARACTERS,
    ENTITIES,
    SPACES,
    ConnectionRecord,
    Entity,
    EnvironmentRecord,
    FactRecord,
    Position,
    PredicateRecord,
    Settings,
    StageChange,
    Tally,
)

T = TypeVar("T")

Names: TypeAlias = "HashTrieMap[str, HashTrieSet[str]]"
"""The ids that bear each name."""
NOBODY: HashTrieSet[str] = HashTrieSet()


class Stage(Struct, frozen=True):
    """Read-only. The clock's draft changes a copy of its own, through `stage_editor`.

    The maps iterate in no fixed order, so whatever lists one sorts it.
    """

    settings: Settings = Settings()
    entities: HashTrieMap[str, Entity] = HashTrieMap()
    positions: HashTrieMap[str, Position] = HashTrieMap()
    connections: HashTrieMap[str, tuple[ConnectionRecord, ...]] = HashTrieMap()
    facts: Facts = Facts()
    tallies: HashTrieMap[str, int] = HashTrieMap()
    kept: Keeping = NOTHING_KEPT
    # The rest follows from those.
    names: Names = HashTrieMap()
    present: HashTrieMap[str, HashTrieSet[str]] = HashTrieMap()
    expected: HashTrieMap[str, HashTrieSet[str]] = HashTrieMap()
    travellers: HashTrieSet[str] = NOBODY
    public: PublicFacts = PublicFacts()
    definitions: Definitions | None = None
    parsed: dict[str, Claim] = field(default_factory=dict)
    """A cache of claims by their text, shared by views with the same vocabulary."""
    found: dict[str, Entity] = field(default_factory=dict)
    """A cache of characters by id, shared by views with the same entities."""
    listed: dict[object, Any] = field(default_factory=dict)
    """A cache of lists of the cast, shared likewise."""
    words: dict[frozenset[str], list[str]] = field(default_factory=dict)
    """A cache of sorted names and ids, by the types that they name, shared likewise."""

    @property
    def environment(self) -> EnvironmentRecord:
        return self.kept.one(EnvironmentRecord) or EnvironmentRecord()

    @property
    def predicates(self) -> HashTrieMap[str, PredicateRecord]:
        return self.kept.of(PredicateRecord)

    def snapshot(self, *, with_shelf: bool = True) -> list[StageChange]:
        """The changes that make this view from an empty one."""
        return [
            self.settings,
            *self.entities.values(),
            *self.positions.values(),
            *self.all_connections(),
            *self.kept.records(),
            *(self.facts.values() if with_shelf else self.public.all()),
            *(Tally(name, count) for name, count in self.tallies.items()),
        ]

    def lookup(self, ref: str, types: frozenset[str] = ANYTHING) -> Entity | None:
        """What an id, or else a name, refers to. Of several so named, the one of those `types`."""
        if entity := self.entities.get(ref) or self.entities.get(as_name(ref)):
            return entity
        bearers = self.named(ref)
        fitting = [it for it in bearers if it.type in types]
        if len(fitting) > 1:
            some = ", ".join(it.id for it in fitting[:5]) + ", …" * (len(fitting) > 5)
            raise InvalidError(f"{quoted(ref)} is the name of {len(fitting):,}: {some}. Use an id.")
        return next(iter(fitting or bearers), None)

    def named(self, name: str) -> list[Entity]:
        """Those that have a name, oldest first."""
        found = map(self.entities.get, self.names.get(as_name(name), NOBODY))
        return sorted(filter(None, found), key=lambda it: it.order)

    def find(self, ref: str, types: frozenset[str], what: str) -> Entity:
        entity = self.lookup(ref, types)
        if entity is None:
            is_role = ref[:1] == "$" and ref[1:2].isalpha()
            repair = (
                "Only a role of `casting` can stand here."
                if is_role
                else "Declare it in the scenario, or with `ensure`."
            )
            raise no_such(what, ref, self._words_near(ref, types), repair)
        if entity.type not in types:
            actual = "space" if entity.type in SPACES else entity.type
            raise NotFoundError(f"there is no {what} {quoted(ref)}: that is a {actual}.")
        return entity

    def _words_near(self, ref: str, types: frozenset[str]) -> list[str]:
        """The names and ids that a misspelling may have meant: in a large world, its neighbours."""
        if types not in self.words:
            words = {
                w for it in self.entities.values() if it.type in types for w in (it.name, it.id)
            }
            self.words[types] = sorted(sorted(words), key=str.casefold)
        known = self.words[types]
        place = bisect_left(known, ref.casefold(), key=str.casefold)
        return known[max(0, place - 150) : place + 150]

    def character(self, ref: str) -> Entity:
        entity = self.found.get(ref)
        if entity is None:
            entity = self.find(ref, CHARACTERS, "character")
            self.found[entity.id] = entity
        return entity

    def active(self, ref: str) -> Entity:
        """A character that may still act and learn."""
        entity = self.found.get(ref) or self.character(ref)
        if entity.retired:
            raise RefusedError(f"{entity.id} is retired, and takes no further part.")
        return entity

    def entity(self, ref: str) -> Entity:
        return self.find(ref, ENTITIES, "character")

    def space(self, ref: str) -> Entity:
        return self.find(ref, SPACES, "space")

    def id_of(self, ref: str) -> str:
        """The id of a character, thing or space. An open vocabulary takes any word for a thing."""
        if self.settings.open_vocabulary and not self.lookup(ref) and len(ref.split()) == 1:
            return nfc(ref).strip()
        return self.find(ref, ANYTHING, "character, thing or space").id

    def name_of(self, name: str) -> str:
        entity = self.entities.get(name)
        return entity.name if entity else name

    def in_order(self, types: frozenset[str]) -> list[Entity]:
        return sorted((e for e in self.entities.values() if e.type in types), key=lambda e: e.order)

    def cast(self) -> list[Entity]:
        """Every character, retired or not, in the order declared."""
        return self.of_the_cast(None, lambda: self.in_order(CHARACTERS))

    def of_the_cast(self, key: object, make: Callable[[], T]) -> T:
        """Something that follows from the entities and definitions alone, and is made once."""
        if key not in self.listed:
            self.listed[key] = make()
        return self.listed[key]  # type: ignore[no-any-return]

    def position(self, name: str) -> Position:
        return self.positions.get(name) or Position(name)

    def space_of(self, name: str) -> str | None:
        position = self.positions.get(name)
        return position.space if position else None

    def occupants(self, space: str | None) -> list[str]:
        return sorted(self.present.get(space, NOBODY)) if space else []

    def has_room(self, space: Entity) -> bool:
        taken = len(self.present.get(space.id, NOBODY)) + len(self.expected.get(space.id, NOBODY))
        return space.capacity is None or taken < space.capacity

    def exits(self, space: str | None) -> Iterator[tuple[str, ConnectionRecord]]:
        for connection in self.connections.get(space or "", ()):
            yield (connection.end if connection.start == space else connection.start), connection

    def all_connections(self) -> list[ConnectionRecord]:
        unique = {
            connection.order: connection
            for connections in self.connections.values()
            for connection in connections
        }
        return [unique[order] for order in sorted(unique)]

    def stating(self, claim: Claim) -> list[FactRecord]:
        """The facts and rumors that stand and say just this, oldest first."""
        return [fact for fact in self.facts.ever_stating(claim) if fact.live]

    def secret(self, claim: Claim) -> FactRecord | None:
        """The secret that telling this claim would give away. The latest word on it decides."""
        latest = None
        for fact in self.facts.ever_stating(claim):
            if fact.visibility != "rumor" and not (latest and latest.live):
                latest = fact
        return latest if latest and latest.visibility == "secret" else None
