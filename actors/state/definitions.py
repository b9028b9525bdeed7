"""A scenario's rules, goals, actions and arcs, as they are saved. A file is read without it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import astuple

from ..values.fields import Attitude
from ..values.record import Record, StoredId, Tagged
from .claims import Claim
from .grounds import Role
from .holding_records import Source
from .kept import KeptByStage

Weighing = Literal["strongest", "evidence"]
ClauseKind = Literal[
    "holds",
    "heard",
    "told",
    "one_of",
    "trait",
    "with",
    "in",
    "sees",
    "carries",
    "relationship",
    "mood",
    "phase",
    "tick",
    "chance",
]
HappeningKind = Literal["tell", "learns", "loses", "notices", "event", "phase"]


class PatternRecord(Record, frozen=True):
    """A claim with variables. With no predicate, `subject` is a variable or a fact's id."""

    subject: str
    predicate: str | None = None
    object: str | None = None
    positive: bool = True
    single: bool = False
    variables: tuple[str, ...] = ()
    """Those of this level, and of the levels within."""
    inner: PatternRecord | None = None

    @property
    def core(self) -> PatternRecord:
        return self.inner.core if self.inner else self

    @property
    def is_variable(self) -> bool:
        return self.predicate is None and bool(self.variables)


class ClauseRecord(Record, frozen=True):
    """`text` is as it was written. `term` is the variable or the id that it has beside a
    pattern."""

    kind: ClauseKind
    text: str
    pattern: PatternRecord | None = None
    term: str | None = None
    name: str | None = None
    """Of a trait, a phase, a dimension of emotion or a field of a relationship."""
    label: str | None = None
    """A way of acquiring, or a type of relationship."""
    above: float | None = None
    below: float | None = None
    among: tuple[str, ...] = ()


class Guarded(Record, frozen=True):
    """What a rule, a goal or an action needs to be so, and who has it."""

    id: str
    who: tuple[str, ...] | None
    if_: tuple[ClauseRecord, ...]
    unless: tuple[ClauseRecord, ...]


class RuleRecord(Guarded, frozen=True):
    then: PatternRecord
    strength: float
    attitude: Attitude
    salience: float | None


class GoalRecord(Guarded, frozen=True):
    """One with no pattern goes to prompts alone."""

    pattern: PatternRecord | None
    is_want: bool
    weight: float
    text: str | None
    indirect: bool


class Shape(Record, frozen=True):
    """Something that may happen: what a reaction waits for, or a step of an arc.

    `by`, `to` and `space` are variables or ids. `name` is a type of event, a phase or a thing.
    """

    kind: HappeningKind
    text: str
    pattern: PatternRecord | None = None
    name: str | None = None
    by: str | None = None
    to: str | None = None
    space: str | None = None
    lie: bool | None = None
    believed: bool | None = None
    canon: bool | None = None
    because: int | None = None
    """The place of an earlier step, from 0."""


class ReasonRecord(Record, frozen=True):
    """`factor` is a trait, a mood or a relationship, whose value multiplies the weight."""

    weight: float
    text: str
    if_: tuple[ClauseRecord, ...]
    factor: ClauseRecord | None


class Effect(Record, frozen=True):
    """What an action is to bring about: that a claim is so, or that some come to think it."""

    pattern: PatternRecord
    is_so: bool = False
    thinkers: tuple[str, ...] = ()
    space: str | None = None
    """All who are in it come to think so."""
    is_told: bool = False
    """Whether the actor says it, and so may be lying."""
    is_lie: bool = False


class Template(Record, frozen=True):
    """A write whose `params`, in JSON, have variables."""

    operation: str
    params: str


class ActionRecord(Guarded, frozen=True):
    upon: Shape | None
    do: tuple[Template, ...]
    requires: tuple[PatternRecord, ...]
    otherwise: tuple[Template, ...]
    weight: float
    reasons: tuple[ReasonRecord, ...]
    effects: tuple[Effect, ...]
    movers: tuple[str, ...]
    """The variables and ids that its writes move."""
    cooldown: int
    once: bool
    variables: tuple[str, ...]
    per: tuple[str, ...]
    target: str | None
    private: bool
    text: str | None


class ArcRecord(Record, frozen=True):
    id: str
    steps: tuple[Shape, ...]
    unless: tuple[Shape, ...]
    within: int | None
    text: str | None


class FitRecord(Record, frozen=True):
    """A compacted happening that fits an arc's step, or past the last step an `unless`.

    It is the `event`, or its telling to `who`, or how `who` came by a `claim`.
    """

    step: int
    rank: int
    tick: int
    roles: tuple[Role, ...]
    behind: tuple[int, ...]
    """The ranks of those that lie behind it."""
    event: str | None = None
    who: StoredId | None = None
    claim: Claim | None = None
    source: Source | None = None


class ArcProgress(Tagged, frozen=True, tag="arc"):
    """How far an arc had got in history that has been compacted."""

    arc: ArcRecord
    is_found: bool
    fits: tuple[FitRecord, ...]


class Definitions(KeptByStage, frozen=True, tag="definitions"):
    """A scenario that has none of these has no such record, and pays nothing for them."""

    weighing: Weighing = "strongest"
    rules: tuple[RuleRecord, ...] = ()
    keeps_words: bool = False
    """Whether anything asks what a character has heard or told."""
    goals: tuple[GoalRecord, ...] = ()
    actions: tuple[ActionRecord, ...] = ()
    arcs: tuple[ArcRecord, ...] = ()
    whim: float = 0.2

    def is_gone(self) -> bool:
        return self == Definitions()


def patterns_in(value: object) -> Iterator[PatternRecord]:
    """All that are anywhere in some definitions."""
    if isinstance(value, PatternRecord):
        yield value
    elif isinstance(value, Record | tuple):
        for part in astuple(value) if isinstance(value, Record) else value:
            yield from patterns_in(part)
