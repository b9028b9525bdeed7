"""Clauses as a writer gives them, in `if` and `unless`."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from attrs import frozen

from ..reasoning.pattern_text import PatternRef, Reader, Who, need_bound
from ..reasoning.query import needs_of, variables_of
from ..rules.conditions import AtTick, bounds_meet
from ..state.definitions import ClauseKind, ClauseRecord
from ..state.stage_records import CHARACTERS, SPACES, THINGS
from ..values import limits
from ..values.convert import as_mapping, converter, fields_as_input, picked, unknown_key
from ..values.errors import Problem, ProblemsError, Within
from ..values.fields import Count, How, Id, Label, Unit, fold

T = TypeVar("T")
Term = Annotated[Label, "A variable, or an id or a name."]
Above = Annotated[float | None, "The value must be strictly more than this."]
Below = Annotated[float | None, "The value must be strictly less than this."]


class Clause:
    """A pattern, or a mapping whose first key says what kind of clause it is."""

    __slots__ = ()
    KINDS: ClassVar[dict[str, type["Clause"]]] = {}
    kind: ClassVar[ClauseKind]

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Clause.KINDS[cls.kind] = cls

    def __attrs_post_init__(self) -> None:
        bounds_meet(getattr(self, "above", None), getattr(self, "below", None), "")

    def parts(self, reader: Reader) -> dict[str, Any]:
        """The fields of its record, other than its bounds."""
        raise NotImplementedError

    def compiled(self, reader: Reader) -> ClauseRecord:
        given = fields_as_input(self)
        text = as_written(given["holds"] if list(given) == ["holds"] else given)
        bounds: dict[str, Any] = {key: given.get(key) for key in ("above", "below")}
        return ClauseRecord(self.kind, text, **bounds | self.parts(reader))


def as_written(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {as_written(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_written, value))}]"
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())


@frozen
class HoldsClause(Clause):
    """The character holds it, within any bounds on confidence."""

    kind = "holds"
    holds: PatternRef
    above: Above = None
    below: Below = None
    how: Annotated[How | None, "The way in which it must have been acquired."] = None

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"pattern": reader.pattern(self.holds), "label": self.how}


@frozen
class HeardClause(Clause):
    """It is the last that someone told the character on its matter, believed or not."""

    kind = "heard"
    heard: PatternRef
    from_: Term | None = None

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"pattern": reader.pattern(self.heard), "term": reader.term(self.from_, CHARACTERS)}


@frozen
class ToldClause(Clause):
    """It is the last that the character told someone on its matter."""

    kind = "told"
    told: PatternRef
    to: Term | None = None

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"pattern": reader.pattern(self.told), "term": reader.term(self.to, CHARACTERS)}


@frozen
class OneOfClause(Clause):
    """Always true, with the variable as each in turn."""

    kind = "one_of"
    one_of: Annotated[Label | Sequence[Label], "Ids, groups or the id of a `count`."]
    as_: Annotated[Label, "The variable that stands for each."]

    def parts(self, reader: Reader) -> dict[str, Any]:
        names = [self.one_of] if isinstance(self.one_of, str) else self.one_of
        return {"among": reader.names(names, any_kind=True), "term": reader.variable(self.as_)}


@frozen
class TraitClause(Clause):
    """The character has that trait within the bounds."""

    kind = "trait"
    trait: Annotated[Label, "The name of a trait. One that is not given is 0.5."]
    above: Above = None
    below: Below = None

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"name": self.trait}


@frozen
class WithClause(Clause):
    """The character is in the same space as that other."""

    kind = "with"
    with_: Term

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"term": reader.term(self.with_, CHARACTERS)}


@frozen
class InClause(Clause):
    """The character is in that space."""

    kind = "in"
    in_: Term

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"term": reader.term(self.in_, SPACES, "space")}


@frozen
class SeesClause(Clause):
    """The character has noticed that thing lying here."""

    kind = "sees"
    sees: Term

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"term": reader.term(self.sees, THINGS, "thing")}


@frozen
class CarriesClause(Clause):
    """The character carries that thing."""

    kind = "carries"
    carries: Term

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"term": reader.term(self.carries, THINGS, "thing")}


BondField = Annotated[
    Literal["strength", "trust", "intimacy", "interaction_count"], "The value to look at."
]
Dimension = Annotated[Literal["v", "a", "d"], "Valence, arousal or dominance."]


@frozen
class RelationshipClause(Clause):
    """The character has a relationship toward that one, within any bounds."""

    kind = "relationship"
    relationship: Term
    type: Annotated[Label | None, "The word that it must have, such as `friend`."] = None
    field: BondField = "strength"
    above: Above = None
    below: Below = None

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"term": reader.term(self.relationship), "name": self.field, "label": self.type}


@frozen
class MoodClause(Clause):
    """A persona's emotion is within the bounds."""

    kind = "mood"
    mood: Dimension
    above: Above = None
    below: Below = None

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"name": self.mood}


@frozen
class PhaseClause(Clause):
    """That is the current phase."""

    kind = "phase"
    phase: Annotated[Label, "The name of a phase of the story."]

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"name": self.phase}


@frozen
class TickRange:
    min: Annotated[Count | None, "The first tick on which it is true."] = None
    max: Annotated[Count | None, "The last tick on which it is true."] = None

    def __attrs_post_init__(self) -> None:
        AtTick(self.min or 0, self.max)


@frozen
class TickClause(Clause):
    """The tick is from `min` to `max`."""

    kind = "tick"
    tick: Annotated[TickRange, "`min`, `max` or both."]

    def parts(self, reader: Reader) -> dict[str, Any]:
        first, last = self.tick.min or 0, self.tick.max
        return {"above": first - 0.5, "below": None if last is None else last + 0.5}


@frozen
class ChanceClause(Clause):
    """It is drawn once a tick for each goal or action, and for each thing reacted to."""

    kind = "chance"
    chance: Annotated[Unit, "How likely it is to be true."]

    def parts(self, reader: Reader) -> dict[str, Any]:
        return {"below": self.chance}


IN_THE_MIND = ("holds", "heard", "told", "one_of", "trait")
"""The kinds that a rule may have."""


_MISPLACED = {
    "not": "`not` is no clause. For “believes not”, write `not` before the pattern, with no "
    "colon. For “does not believe”, put the pattern under `unless`.",
    **{
        key: f"`{key}` is no clause. Put it beside its pattern: {{holds: PATTERN, {key}: …}}."
        for key in ("above", "below", "how")
    },
}


def one_kind(value: Any, choices: Mapping[str, type[T]], what: str) -> T:
    """A mapping, as the class that one of its keys names."""
    keys = [fold(str(key)) for key in as_mapping(value)]
    kinds = [name for name in choices if fold(name) in keys]
    if len(kinds) == 1:
        return converter.structure(value, choices[kinds[0]])
    if keys and not kinds:
        raise ProblemsError([unknown_key(next(iter(value)), list(choices), f"kind of {what}")])
    given = " and ".join(kinds) or "none"
    raise ProblemsError([Problem((), f"give one {what} here, not {given}.")])


def _read_clause(value: Any, _: Any) -> Clause:
    is_pattern = isinstance(value, str) or picked(as_mapping(value), "subject")[0] is not None
    if not is_pattern and len(value or ()) == 1 and (text := _MISPLACED.get(fold(str(*value)))):
        raise ProblemsError([Problem((), text)])
    return one_kind({"holds": value} if is_pattern else value, Clause.KINDS, "clause")


converter.register_structure_hook_func(lambda kind: kind is Clause, _read_clause)


@frozen(kw_only=True)
class GuardedEntry:
    id: Id
    who: Who = None
    if_: Annotated[Sequence[Clause], "Clauses that must all be true."] = ()
    unless: Annotated[Sequence[Clause], "Clauses of which none may be true."] = ()

    def guard(self, reader: Reader, given: Collection[str] = ()) -> dict[str, Any]:
        """The fields of a `Guarded`. The variables that are `given` are bound beforehand."""
        with Within(("who",)):
            who = None if self.who is None else reader.names(self.who)
        if_ = clauses_of(reader, "if", self.if_, given)
        unless = clauses_of(reader, "unless", self.unless, bound_by(if_, given))
        return {"id": self.id, "who": who, "if_": if_, "unless": unless}


def bound_by(clauses: Sequence[ClauseRecord], given: Collection[str] = ()) -> set[str]:
    return set(given).union(*(variables_of(it) - needs_of(it) for it in clauses))


def clauses_of(
    reader: Reader, key: str, clauses: Sequence[Clause], given: Collection[str]
) -> tuple[ClauseRecord, ...]:
    """All their faults are raised together."""
    with Within((key,)):
        limits.at_most(
            limits.CLAUSES, len(clauses), "clauses", "Conclude some of it by another rule."
        )
    records, problems = [], list[Problem]()
    for index, clause in enumerate(clauses):
        with Within((key, index), problems):
            records.append(clause.compiled(reader))
    bound = bound_by(records, given) if key == "if" else given
    for index, record in enumerate(() if problems else records):
        with Within((key, index), problems):
            need_bound(
                needs_of(record),
                bound,
                "`not` before a variable needs another clause in `if` that has it.",
            )
    if problems:
        raise ProblemsError(problems)
    return tuple(records)
