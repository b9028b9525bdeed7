"""What history records of the stage."""

from __future__ import annotations

from typing import Literal, get_args

from ..values.fields import Visibility
from ..values.prose import Prose
from ..values.record import StoredId, StoredPredicate, Tagged
from .claims import Claim
from .curves import Curve
from .holding_records import GivenFact
from .kept import KeptByStage
from .mood import Mood
from .renaming import Renamed
from .stamp import Stamp

CharacterType = Literal["persona", "user", "secondary", "group"]


SpaceType = Literal["physical", "virtual", "abstract"]


MadeBy = Literal["file", "play"]
"""Who declared something. Format 1 did not say."""
CHARACTERS = frozenset(get_args(CharacterType))


SPACES = frozenset(get_args(SpaceType))


THINGS = frozenset({"thing"})
ENTITIES = CHARACTERS | THINGS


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
    unique_names: bool = True
    language: str = "english"

    def time_ms(self, tick: int) -> int:
        return self.start_ms + round(tick * self.seconds_per_tick * 1000)


class EnvironmentRecord(KeptByStage, frozen=True, tag="environment"):
    weather: str | None = None
    location: str | None = None
    ambiance: str | None = None


class Entity(Tagged, frozen=True, tag="entity"):
    """A character, a thing or a space: they share one set of ids and one of names."""

    id: StoredId
    name: str
    type: CharacterType | SpaceType | Literal["thing"]
    order: int
    profile: Prose | None = None
    retired: bool = False
    access: tuple[str, ...] = ()
    members: tuple[StoredId, ...] = ()
    capacity: int | None = None
    baseline: Mood = Mood()
    forgetting: Curve | None = None
    memory_forgetting: Curve | None = None
    made_by: MadeBy | None = None
    traits: tuple[tuple[str, float], ...] = ()

    def trait(self, name: str) -> float:
        return dict(self.traits).get(name, 0.5)


class Position(Tagged, frozen=True, tag="position"):
    """Where an entity is. On a trip it is in no space, and its place at `goal` is kept."""

    id: StoredId
    space: StoredId | None = None
    goal: StoredId | None = None
    arrives_at: int = 0
    origin: StoredId | None = None
    via: StoredId | None = None
    """The last space before `goal`."""


class ConnectionRecord(Tagged, frozen=True, tag="connection"):
    order: int
    start: StoredId
    end: StoredId
    distance: float | None
    traversal_time: float | None
    accessibility: str
    bidirectional: bool


class PredicateRecord(KeptByStage, frozen=True, tag="predicate"):
    """A predicate. One that an open vocabulary took on trust is `implicit`."""

    id: StoredPredicate
    object: Literal["entity", "value", "none"]
    single: bool
    label: str | None = None
    alternatives: tuple[StoredId, ...] = ()
    implicit: bool = False
    made_by: MadeBy | None = None
    firsthand: Literal["subject", "object", "both"] | None = None
    negative_label: str | None = None

    def key(self) -> str:
        return self.id


class FactRecord(Tagged, frozen=True, tag="fact"):
    """A fact or a rumor. One that has ended stays while its id or its secrecy still matters."""

    id: StoredId
    order: int
    claim: Claim
    visibility: Visibility = "ordinary"
    salience: float = 0.5
    pinned: bool = False
    content: Prose | None = None
    named: bool = False
    live: bool = True
    circle: tuple[StoredId, ...] = ()
    made_by: MadeBy | None = None

    @property
    def is_true(self) -> bool:
        return self.live and self.visibility != "rumor"

    @property
    def is_public(self) -> bool:
        return self.live and self.visibility == "public"

    @property
    def wording(self) -> Prose | None:
        return None if self.claim.predicate else self.content

    def as_given(self) -> GivenFact:
        return GivenFact(
            id=self.id, order=self.order, visibility=self.visibility, content=self.content
        )


class FactDropped(Tagged, frozen=True, tag="dropped"):
    fact: StoredId


class Tally(Tagged, frozen=True, tag="tally"):
    """A running count: of `event`, `fact`, `memory`, `session`, `connection` or `type <type>`."""

    name: str
    count: int


class Presentation(KeptByStage, frozen=True, tag="presentation"):
    """How the story reads to its characters. Like the curves, a change is saved with a write."""

    zone_ms: int = 0
    hidden_phases: tuple[str, ...] = ()

    def is_gone(self) -> bool:
        return self == Presentation()


class Curves(KeptByStage, frozen=True, tag="curves"):
    """How the world fades. A file is read without its scenario, so this is part of history."""

    forgetting: Curve
    memory_forgetting: Curve
    emotion_retention: float
    forgetting_hook: bool
    memory_hook: bool


class Crowded(KeptByStage, frozen=True, tag="crowded"):
    """From now on, events name this space as their audience, and not each character in it."""

    space: StoredId

    def key(self) -> str:
        return self.space


StageChange = (
    Renamed
    | Stamp
    | (
        Settings
        | Entity
        | Position
        | ConnectionRecord
        | FactRecord
        | FactDropped
        | Tally
        | KeptByStage
    )
)
