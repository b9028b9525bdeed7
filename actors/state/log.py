"""What history holds beyond the views, and the questions that rules may put to it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple, Protocol

from msgspec import Struct, field

from ..values.prose import Prose
from ..values.record import Record, StoredClaim, StoredId, Tagged
from .claims import Claim
from .deeds import Deed
from .holding_records import Source
from .mentions import mentions_in

# Actors are stored under their ids. An id is one word, so no character can have either of these.
CLOCK = "the clock"
STAGE = "the stage"


class Told(Record, frozen=True):
    """What was said in a telling. All but the claim is for `why` alone."""

    claim: Claim
    basis: Source | None
    """How the speaker came by what it said; None for a lie."""
    held_as: Claim | None = None
    """What the speaker held, if it said something else."""
    mutated: bool = False
    goal: str | None = None
    """The goal that saying it served best."""
    text: Prose | None = None
    """A wording that goes with the claim."""
    is_own_word: bool = False
    """A `user` said it without holding it, so nothing lies behind it."""
    line: str | None = None
    """The `say` event that it is part of."""

    @property
    def is_lie(self) -> bool:
        return self.basis is None


class Captured(Record, frozen=True):
    importance: float
    source: str
    session: str | None
    world: str | None
    metadata: Prose | None
    idempotency_key: str | None


class Crowd(Record, frozen=True):
    """Everyone in some spaces, once so many positions of the moment had been set."""

    spaces: tuple[StoredId, ...]
    placed: int


class Audience(Mapping[str, tuple[str, ...]]):
    """Those who saw an event. The crowd among them is found only if somebody asks."""

    def __init__(
        self, named: Mapping[str, tuple[str, ...]], rooms: Callable[[], Sequence[Collection[str]]]
    ) -> None:
        self.named, self._rooms = named, rooms

    def __getitem__(self, character: str) -> tuple[str, ...]:
        """For one who is known to have seen it."""
        return self.named.get(character, ())

    def __contains__(self, character: object) -> bool:
        return character in self.named or any(character in room for room in self._rooms())

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(set(self.named).union(*self._rooms())))

    def __len__(self) -> int:
        return len(set(self.named).union(*self._rooms()))


class EventRecord(Record, frozen=True):
    """An event. `seen` gives, for each character who saw it, the claims that it carried.

    The file's `seen` leaves out the `crowd`. The log gives an `Audience`, which has them.
    """

    id: str
    type: str
    tick: int
    time_ms: int
    seen: Mapping[StoredId, tuple[StoredClaim, ...]]
    space: StoredId | None = None
    source: StoredId | None = None
    target: StoredId | None = None
    participants: tuple[StoredId, ...] = ()
    told: Told | None = None
    payload: Prose | None = None
    content: Prose | None = None
    character: StoredId | None = None
    captured: Captured | None = None
    provenance: Prose | None = None
    appraisal: dict[str, float] | None = None
    private: bool = False
    step: int = 0
    """Its place in its moment, as a `Stamp` gives that of a change."""
    crowd: Crowd | None = None
    way: tuple[StoredId | None, StoredId | None] | None = None
    """For a move, the space next to each end: where it was seen to go, and to come from."""
    deed: Deed | None = None
    """Set if it is an action's own event."""
    cause: str | None = None
    """The event of the action whose write logged it."""
    line_importance: float | None = None
    """Set if it is a line, which only `say` logs."""

    @property
    def named(self) -> Mapping[str, tuple[str, ...]]:
        """Those who saw it, without the crowd."""
        return self.seen.named if isinstance(self.seen, Audience) else self.seen


class Fired(Tagged, frozen=True, tag="fired"):
    """`condition` is as in a scenario, in JSON. The file has no scenario to look it up in."""

    trigger: str
    phase: str | None
    condition: str
    place: tuple[int, int] | None = None
    """Its moment, and the step that it came after. Format 1 has none."""


class Skipped(Tagged, frozen=True, tag="skipped"):
    """A write that the world refused. `origin` is `beat`, `trigger`, `patch` or `turn`, and `name`
    the beat's index in the script, or the id of the trigger, the patch or the character."""

    origin: str
    name: str
    operation: str
    kind: str
    reason: str
    place: tuple[int, int] | None = None
    """As in `Fired`."""


class Breached(Tagged, frozen=True, tag="breach"):
    fact: StoredId
    speaker: StoredId
    hearer: StoredId


class Reconciled(Tagged, frozen=True, tag="reconciled"):
    """An edited scenario declared what play had made. With no `new_id`, the two were merged."""

    id: str
    new_id: str | None
    reason: str


Note = Fired | Skipped | Breached | Reconciled
"""Remarks on a moment. They follow from its changes, and stay out of the digest."""


class Gap(Tagged, frozen=True, tag="gap"):
    """Heads a row that stands for compacted changes. What follows it is never replayed.

    If the actor `resumes` here, the log gives one more row: `Resumed`, and then its snapshot.
    """

    resumes: bool = True


class Resumed(Struct, frozen=True):
    """The actor is blank again, and what follows restates it. It is not stored."""


class Attempt(NamedTuple):
    fingerprint: bytes
    result: bytes
    until_tick: int | None = None
    """Set while an `advance` has ticks still to play."""


class EventFilter(NamedTuple):
    character: str | None = None
    types: Collection[str] = ()
    space: str | None = None
    session: str | None = None

    def admits(self, event: EventRecord) -> bool:
        return (
            (self.character is None or self.character in event.seen)
            and (not self.types or event.type in self.types)
            and self.space in (None, event.space)
            and self.session in (None, event.captured and event.captured.session)
        )


Row = tuple[int, int, Sequence[Any]]
"""A moment's number and tick, and one actor's changes in it."""


class Log(Protocol):
    """The history that leads to one moment."""

    def events(
        self, where: EventFilter, *, newest_first: bool = False, start: int = 0
    ) -> Iterator[tuple[int, EventRecord]]:
        """Events with their keys, which rise with time. `start` is the least key wanted."""

    def event(self, name: str) -> EventRecord | None: ...

    def owner(self, key: str) -> str | None:
        """The character that `memory <id>` or `session <id>` belongs to.

        A compacted event whose id an author chose has an owner too, as `event <id>`.
        """

    def attempt(self, key: str) -> Attempt | None: ...

    def changes(self, actor: str, mentions: Collection[int] = ()) -> Iterator[Row]:
        """An actor's changes, oldest first: all, or those with such `mentions`."""

    def mentions(self, actor: str, mention: int) -> bool: ...

    def mentioners(self, mention: int) -> Iterator[str]:
        """At least the characters whose changes have had that mention."""

    def notes(self) -> Iterator[tuple[int, Note]]: ...


def latest_phases(log: Log) -> Iterator[EventRecord]:
    return (it for _, it in log.events(EventFilter(types=["phase"]), newest_first=True))


class _NoHistory:
    def events(self, *_: object, **__: object) -> Iterator[Any]:
        return iter(())

    def event(self, *_: object, **__: object) -> None:
        return None

    changes = notes = mentioners = events

    def mentions(self, *_: object, **__: object) -> bool:
        return False

    owner = attempt = event


NO_HISTORY: Log = _NoHistory()
EVENT_BITS = 24
"""An event's key is its moment's number, and then this many bits for its place in the moment."""


class Entry(Struct):
    """Everything that one moment adds to history. Until it is saved, it is a `Log` over `base`."""

    base: Log
    number: int
    tick: int
    changed: list[tuple[str, Sequence[Any]]] = field(default_factory=list)
    logged: dict[str, EventRecord] = field(default_factory=dict)
    noted: list[Note] = field(default_factory=list)
    owners: dict[str, str] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    stays: list[tuple[str, int, str | None]] = field(default_factory=list)
    """A character, how many events came before, and the crowded space that it is in from then."""
    given_vectors: dict[tuple[str, bytes], bytes] = field(default_factory=dict)
    """The caller's, by the memory's id and the key of its text."""

    def sizes(self) -> tuple[int, ...]:
        return (
            len(self.changed),
            len(self.noted),
            len(self.stays),
            len(self.logged),
            len(self.owners),
            len(self.attempts),
            len(self.given_vectors),
        )

    def cut_back(self, sizes: tuple[int, ...]) -> None:
        del self.changed[sizes[0] :], self.noted[sizes[1] :], self.stays[sizes[2] :]
        parts: list[dict[Any, Any]] = [self.logged, self.owners, self.attempts, self.given_vectors]
        for part, size in zip(parts, sizes[3:], strict=True):
            while len(part) > size:
                part.popitem()

    def events(
        self, where: EventFilter, *, newest_first: bool = False, start: int = 0
    ) -> Iterator[tuple[int, EventRecord]]:
        first, logged = self.number << EVENT_BITS, self.logged.values()
        keyed: Iterable[tuple[int, EventRecord]] = enumerate(logged, first)
        if newest_first:
            keyed = zip(count(first + len(logged) - 1, -1), reversed(logged))
        own = ((key, event) for key, event in keyed if key >= start and where.admits(event))
        earlier = self.base.events(where, newest_first=newest_first, start=start)
        return chain(own, earlier) if newest_first else chain(earlier, own)

    def seen_by(self, so_far: int, character: str) -> Iterator[EventRecord]:
        """Newest first, as things stood when this entry had `so_far` events."""
        end = (self.number << EVENT_BITS) + so_far
        return (
            it for key, it in self.events(EventFilter(character), newest_first=True) if key < end
        )

    def phases(self) -> Iterator[EventRecord]:
        return latest_phases(self)

    def event(self, name: str) -> EventRecord | None:
        return self.logged.get(name) or self.base.event(name)

    def owner(self, key: str) -> str | None:
        return self.owners.get(key) or self.base.owner(key)

    def attempt(self, key: str) -> Attempt | None:
        return self.attempts.get(key) or self.base.attempt(key)

    def changes(self, actor: str, mentions: Collection[int] = ()) -> Iterator[Row]:
        yield from self.base.changes(actor, mentions)
        yield from (
            (self.number, self.tick, changes) for name, changes in self.changed if name == actor
        )

    def mentions(self, actor: str, mention: int) -> bool:
        own = (mentions_in(changes) for name, changes in self.changed if name == actor)
        return any(mention in it for it in own) or self.base.mentions(actor, mention)

    def mentioners(self, mention: int) -> Iterator[str]:
        own = (name for name, _ in self.changed if name not in (CLOCK, STAGE))
        return chain(self.base.mentioners(mention), own)

    def notes(self) -> Iterator[tuple[int, Note]]:
        yield from self.base.notes()
        yield from ((self.tick, note) for note in self.noted)
