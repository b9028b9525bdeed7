"""The grounds on which a character holds a claim, and the last words between it and others."""

from ..values.fields import Attitude
from ..values.prose import Prose
from ..values.record import Record, StoredId
from .claims import Claim
from .holding_records import Source
from .kept import KeptByMind


class PremiseRecord(Record, frozen=True):
    """What a conclusion or a choice rested on, as it stood then. A public fact has no source."""

    claim: Claim
    confidence: float
    salience: float
    source: Source | None
    is_held: bool = True
    """False for what was only heard or told."""


class Role(Record, frozen=True):
    """What a variable stood for: an id or a value, or else a claim."""

    name: str
    id: StoredId | None = None
    claim: Claim | None = None


class GroundRecord(Record, frozen=True):
    source: Source
    origin: StoredId
    weight: float
    began_with: tuple[StoredId, ...] = ()
    """The characters who ignore it, should they be told it."""
    is_of_a_rule: bool = False
    """Whether `origin` is a rule's id."""
    at_full_trust: float | None = None
    """If it follows trust in the speaker, its weight before that is counted in."""
    salience: float = 0.5
    attitude: Attitude = "believes"
    wording: Prose | None = None
    premises: tuple[PremiseRecord, ...] = ()
    roles: tuple[Role, ...] = ()


class GroundsRecord(KeptByMind, frozen=True, tag="grounds"):
    """All of one claim's grounds. A holding that has no such record is its own one ground."""

    claim: Claim
    grounds: tuple[GroundRecord, ...] = ()
    confidence: float | None = None
    """What they came to, if the claim was then held. Any less than that has faded since."""

    def key(self) -> str:
        return self.claim.text

    def is_gone(self) -> bool:
        return not self.grounds and self.confidence is None


class LastWord(KeptByMind, frozen=True, tag="word"):
    """The last that a character heard from another on a matter, or told it."""

    claim: Claim
    other: StoredId
    is_heard: bool
    source: Source | None

    def key(self) -> tuple[bool, str, str]:
        return self.is_heard, self.other, self.claim.keys[-1]

    def is_gone(self) -> bool:
        return self.source is None
