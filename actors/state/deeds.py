"""What history records of actions, of things that are carried and noticed, and of casting."""

from ..values.record import Record, StoredId
from .claims import Claim
from .grounds import PremiseRecord, Role
from .kept import KeptByMind, KeptByStage


class Weighed(Record, frozen=True):
    text: str
    weight: float


class Deed(Record, frozen=True):
    """Why an action was taken. `causes` are the events behind what the actor saw or reacted to."""

    reasons: tuple[Weighed, ...]
    premises: tuple[PremiseRecord, ...]
    causes: tuple[str, ...]
    weight: float
    unmet: Claim | None = None
    """What it required, if that was not so."""


class Acted(KeptByMind, frozen=True, tag="acted"):
    """When it last took an action that has a `cooldown` or is `once`, with those values of
    `per`."""

    action: str
    roles: tuple[Role, ...]
    tick: int

    def key(self) -> tuple[str, tuple[Role, ...]]:
        return self.action, self.roles


class Clue(KeptByStage, frozen=True, tag="clue"):
    """What there is to notice of a thing. Its claims may have `$place`, `$carrier` and `$me`."""

    thing: StoredId
    notice: float = 0.0
    shows: tuple[str, ...] = ()
    says: tuple[str, ...] = ()
    credence: float = 0.8

    def key(self) -> str:
        return self.thing

    def is_gone(self) -> bool:
        return self == Clue(self.thing)


class Placed(KeptByStage, frozen=True, tag="placed"):
    """How many `times` a thing has been moved or changed hands, and the action that did so last."""

    thing: StoredId
    times: int = 0
    carrier: StoredId | None = None
    deed: str | None = None

    def key(self) -> str:
        return self.thing


class Carrying(KeptByStage, frozen=True, tag="carrying"):
    carrier: StoredId
    things: tuple[StoredId, ...] = ()

    def key(self) -> str:
        return self.carrier

    def is_gone(self) -> bool:
        return not self.things


class Noticed(KeptByMind, frozen=True, tag="noticed"):
    """It counts while `times` is still the thing's own. `deed` is the action that last moved it."""

    thing: StoredId
    times: int
    deed: str | None

    def key(self) -> str:
        return self.thing


class Casting(KeptByStage, frozen=True, tag="casting"):
    roles: tuple[tuple[str, str], ...] = ()

    def is_gone(self) -> bool:
        return not self.roles
