"""The stage's view: the cast, spaces and who is where, canon, the environment, event counts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from msgspec import Struct, field
from msgspec.structs import replace
from rpds import HashTrieMap, HashTrieSet

from ..values.errors import NotFoundError, RefusedError, no_such, quoted
from ..values.fields import Visibility, as_name, nfc
from ..values.prose import Prose
from ..values.record import Tagged
from .claims import Claim
from .curves import Curve
from .holdings import GivenFact
from .mind import Mood

CharacterType = Literal["persona", "user", "secondary", "group"]
SpaceType = Literal["physical", "virtual", "abstract"]
CHARACTERS = frozenset(get_args(CharacterType))
SPACES = frozenset(get_args(SpaceType))
ENTITIES = CHARACTERS | {"thing"}
ANYTHING = ENTITIES | SPACES


class Settings(Tagged, frozen=True, tag="settings"):
    name: str = ""
    timescale: str = "tick"
    seed: int = 0
    start_ms: int = 0
    seconds_per_tick: float = 86400.0
    default_trust: float = 0.5
    emotion_retention: float = 0.5
    open_vocabulary: bool = False
    identity: Prose | None = None
    culture: Prose | None = None

    def time_ms(self, tick: int) -> int:
        return self.start_ms + round(tick * self.seconds_per_tick * 1000)


class EnvironmentRecord(Tagged, frozen=True, tag="environment"):
    weather: str | None = None
    location: str | None = None
    ambiance: str | None = None


class Entity(Tagged, frozen=True, tag="entity"):
    """A character, a thing or a space: they share one set of ids and one of names."""

    id: str
    name: str
    type: CharacterType | SpaceType | Literal["thing"]
    order: int
    profile: Prose | None = None
    retired: bool = False
    access: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    capacity: int | None = None
    baseline: Mood = Mood()
    forgetting: Curve | None = None
    memory_forgetting: Curve | None = None


class Position(Tagged, frozen=True, tag="position"):
    """Where an entity is. On a trip it is in no space, and its place at `goal` is kept."""

    id: str
    space: str | None = None
    goal: str | None = None
    arrives_at: int = 0
    origin: str | None = None


class ConnectionRecord(Tagged, frozen=True, tag="connection"):
    order: int
    start: str
    end: str
    distance: float | None
    traversal_time: float | None
    accessibility: str
    bidirectional: bool


class PredicateRecord(Tagged, frozen=True, tag="predicate"):
    """A predicate. One that an open vocabulary took on trust is `implicit`."""

    id: str
    object: Literal["entity", "value", "none"]
    single: bool
    label: str | None = None
    alternatives: tuple[str, ...] = ()
    implicit: bool = False


class FactRecord(Tagged, frozen=True, tag="fact"):
    """A fact or a rumor. One that has ended stays while its id or its secrecy still matters."""

    id: str
    order: int
    claim: Claim
    visibility: Visibility = "ordinary"
    salience: float = 0.5
    pinned: bool = False
    content: Prose | None = None
    named: bool = False
    live: bool = True
    circle: tuple[str, ...] = ()

    @property
    def is_true(self) -> bool:
        return self.live and self.visibility != "rumor"

    @property
    def wording(self) -> Prose | None:
        return None if self.claim.predicate else self.content

    def as_given(self) -> GivenFact:
        return GivenFact(
            id=self.id, order=self.order, visibility=self.visibility, content=self.content
        )


class FactDropped(Tagged, frozen=True, tag="dropped"):
    fact: str


class Tally(Tagged, frozen=True, tag="tally"):
    """A running count: of `event`, `fact`, `memory`, `session`, `connection` or `type <type>`."""

    name: str
    count: int


StageChange = (
    Settings
    | EnvironmentRecord
    | Entity
    | Position
    | ConnectionRecord
    | PredicateRecord
    | FactRecord
    | FactDropped
    | Tally
)
_NOBODY: HashTrieSet[str] = HashTrieSet()


class Stage(Struct):
    """Never changed once shared: a draft calls `apply` on its own copy.

    The maps iterate in no fixed order, so whatever lists one sorts it.
    """

    settings: Settings = Settings()
    environment: EnvironmentRecord = EnvironmentRecord()
    entities: HashTrieMap[str, Entity] = HashTrieMap()
    positions: HashTrieMap[str, Position] = HashTrieMap()
    connections: HashTrieMap[str, tuple[ConnectionRecord, ...]] = HashTrieMap()
    predicates: HashTrieMap[str, PredicateRecord] = HashTrieMap()
    facts: HashTrieMap[str, FactRecord] = HashTrieMap()
    tallies: HashTrieMap[str, int] = HashTrieMap()
    # The rest follows from those.
    names: HashTrieMap[str, str] = HashTrieMap()
    present: HashTrieMap[str, HashTrieSet[str]] = HashTrieMap()
    expected: HashTrieMap[str, HashTrieSet[str]] = HashTrieMap()
    travellers: HashTrieSet[str] = _NOBODY
    topics: HashTrieMap[str, tuple[FactRecord, ...]] = HashTrieMap()
    public: HashTrieMap[str, tuple[FactRecord, ...]] = HashTrieMap()
    secrets: bool = False
    """Whether any fact has been secret."""
    parsed: dict[str, Claim] = field(default_factory=dict)
    """A cache of claims by their text, shared by views with the same vocabulary."""
    found: dict[str, Entity] = field(default_factory=dict)
    """A cache of characters by id, shared by views with the same entities."""
    listed: list[list[Entity]] = field(default_factory=list)
    """A cache of the cast in order, shared likewise."""
    words: dict[frozenset[str], list[str]] = field(default_factory=dict)
    """A cache of sorted names and ids, by the types that they name, shared likewise."""

    def after(self, changes: Iterable[StageChange]) -> Stage:
        stage = replace(self)
        for change in changes:
            stage.apply(change)
        return stage

    def apply(self, change: StageChange) -> None:
        if isinstance(change, Tally):
            self.tallies = self.tallies.insert(change.name, change.count)
        elif isinstance(change, Position):
            self._place(change)
        elif isinstance(change, EnvironmentRecord):
            self.environment = change
        elif isinstance(change, ConnectionRecord):
            for end in (change.start, change.end)[: 1 + change.bidirectional]:
                self.connections = self.connections.insert(
                    end, (*self.connections.get(end, ()), change)
                )
        else:
            self.parsed = {}
            if isinstance(change, Entity):
                self._enter(change)
            elif isinstance(change, PredicateRecord):
                self.predicates = self.predicates.insert(change.id, change)
            elif isinstance(change, FactRecord):
                self._file(change.id, change)
            elif isinstance(change, FactDropped):
                self._file(change.fact, None)
            else:
                self.settings = change

    def snapshot(self) -> list[StageChange]:
        """The changes that make this view from an empty one."""
        return [
            self.settings,
            self.environment,
            *self.entities.values(),
            *self.positions.values(),
            *self.all_connections(),
            *self.predicates.values(),
            *self.facts.values(),
            *(Tally(name, count) for name, count in self.tallies.items()),
        ]

    def _enter(self, entity: Entity) -> None:
        if before := self.entities.get(entity.id):
            self.names = self.names.discard(before.name)
        self.entities = self.entities.insert(entity.id, entity)
        self.names = self.names.insert(entity.name, entity.id)
        self.found, self.listed, self.words = {}, [], {}

    def _place(self, now: Position) -> None:
        before = self.position(now.id)
        self.positions = self.positions.insert(now.id, now)
        if now.goal or before.goal:
            self.travellers = (self.travellers.insert if now.goal else self.travellers.discard)(
                now.id
            )
        if self.entities[now.id].type in CHARACTERS:
            self.present = _moved(self.present, now.id, before.space, now.space)
            self.expected = _moved(self.expected, now.id, before.goal, now.goal)

    def _file(self, name: str, fact: FactRecord | None) -> None:
        before = self.facts.get(name)
        self.secrets |= fact is not None and fact.visibility == "secret"
        self.facts = self.facts.insert(name, fact) if fact else self.facts.discard(name)
        for topic in {each.claim.topic for each in (before, fact) if each}:
            filed = [other for other in self.topics.get(topic, ()) if other.id != name]
            if fact and fact.claim.topic == topic:
                filed = sorted([*filed, fact], key=lambda each: each.order)
            known = tuple(each for each in filed if each.live and each.visibility == "public")
            self.topics = (
                self.topics.insert(topic, tuple(filed)) if filed else self.topics.discard(topic)
            )
            self.public = self.public.insert(topic, known) if known else self.public.discard(topic)

    def lookup(self, ref: str) -> Entity | None:
        """What an id or a name refers to."""
        entity = self.entities.get(ref)
        if entity is None:
            ref = as_name(ref)
            entity = self.entities.get(ref) or self.entities.get(self.names.get(ref, ""))
        return entity

    def find(self, ref: str, types: frozenset[str], what: str) -> Entity:
        entity = self.lookup(ref)
        if entity is None:
            repair = "Declare it in the scenario, or with `ensure`."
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
        if not self.listed:
            self.listed.append(self.in_order(CHARACTERS))
        return self.listed[0]

    def position(self, name: str) -> Position:
        return self.positions.get(name) or Position(name)

    def space_of(self, name: str) -> str | None:
        position = self.positions.get(name)
        return position.space if position else None

    def occupants(self, space: str | None) -> list[str]:
        return sorted(self.present.get(space, _NOBODY)) if space else []

    def has_room(self, space: Entity) -> bool:
        taken = len(self.present.get(space.id, _NOBODY)) + len(self.expected.get(space.id, _NOBODY))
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

    def facts_on(self, claim: Claim) -> tuple[FactRecord, ...]:
        return self.topics.get(claim.topic, ())

    def stating(self, claim: Claim) -> list[FactRecord]:
        """The facts and rumors that stand and say just this, oldest first."""
        return [fact for fact in self.facts_on(claim) if fact.live and fact.claim == claim]

    def public_fact(self, claim: Claim) -> FactRecord | None:
        return next((it for it in self.public.get(claim.topic, ()) if it.claim == claim), None)

    def secret(self, claim: Claim) -> FactRecord | None:
        """The secret that telling this claim would give away. The latest word on it decides."""
        latest = None
        for fact in self.topics.get(claim.topic, ()):
            if fact.claim == claim and fact.visibility != "rumor" and not (latest and latest.live):
                latest = fact
        return latest if latest and latest.visibility == "secret" else None


def _moved(
    rooms: HashTrieMap[str, HashTrieSet[str]], name: str, before: str | None, after: str | None
) -> HashTrieMap[str, HashTrieSet[str]]:
    if before:
        rooms = rooms.insert(before, rooms[before].discard(name))
    return rooms.insert(after, rooms.get(after, _NOBODY).insert(name)) if after else rooms
