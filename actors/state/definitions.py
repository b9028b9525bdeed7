"""A scenario's rules, as history stores them. A file is read without its scenario."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import astuple

from ..values.fields import Attitude
from ..values.record import Record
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


class Definitions(KeptByStage, frozen=True, tag="definitions"):
    """A scenario that has none of these has no such record, and pays nothing for them."""

    weighing: Weighing = "strongest"
    rules: tuple[RuleRecord, ...] = ()
    keeps_words: bool = False
    """Whether anything asks what a character has heard or told."""

    def is_gone(self) -> bool:
        return self == Definitions()


def patterns_in(value: object) -> Iterator[PatternRecord]:
    """All that are anywhere in some definitions."""
    if isinstance(value, PatternRecord):
        yield value
    elif isinstance(value, Record | tuple):
        for part in astuple(value) if isinstance(value, Record) else value:
            yield from patterns_in(part)
