"""What a scenario expects of its runs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, NewType

from attrs import asdict, frozen

from ..operations.base import ReadOperation
from ..operations.result_patterns import read_pattern
from ..operations.table import READS, Reads, operation_in
from ..values.convert import as_mapping, converter, input_fields, structure_under
from ..values.errors import InvalidError, KeyPath, Problem, ProblemsError
from ..values.fields import Count, Id, Label, Unit, fold
from ..values.scalars import is_null
from .casting import candidates

Pattern = NewType("Pattern", object)
"""What a result should be. It is read once the operation, and so the result's type, is known."""


@frozen
class Rate:
    """The share of seeds for which an expectation must hold."""

    min: Annotated[Unit, "The least share of the seeds."] = 0.0
    max: Annotated[Unit, "The greatest share of the seeds."] = 1.0

    def __attrs_post_init__(self) -> None:
        if self.min > self.max:
            raise InvalidError(f"no rate is both at least {self.min:g} and at most {self.max:g}.")


@frozen(kw_only=True)
class Terms:
    """When a check looks, and what it wants."""

    when: Annotated[
        Count | Literal["end", "always", "never", "ever"],
        "A tick, the end, or always, never or ever over a span of ticks.",
    ] = "end"
    during: Annotated[
        Sequence[Count] | None,
        "The first and the last tick of the span. By default, the whole run.",
    ] = None
    is_: Annotated[
        Pattern | None, "Part of the result. A value may be {min, max}, {length} or {contains}."
    ] = None

    def __attrs_post_init__(self) -> None:
        if self.during is not None and self.when not in ("always", "never", "ever"):
            raise InvalidError("`during` goes with `when: always`, `never` or `ever`.")
        if self.during is not None and len(self.during) != 2:
            raise InvalidError("`during` is a first and a last tick, as in [0, 4].")


@frozen(kw_only=True)
class Heading:
    """The keys that an expectation has and its parts do not, other than `if`."""

    name: Annotated[Label | None, "What the results call this expectation."] = None
    rate: Annotated[
        Rate | None, "The share of the seeds for which it must hold. By default, all."
    ] = None


Roles = Mapping[Id, Label | Sequence[Label]]
_IN_PLACE_OF_A_READ = ("all", "any", "casting")


@frozen(kw_only=True)
class Check(Terms):
    """One read and what its result `is`, or `all` or `any` of some parts, or a `casting`.

    `key` says which. A part that `is_untimed` looks at the tick that its whole is looking at.
    """

    key: str
    operation: ReadOperation[..., Any] | None = None
    request: Any = None
    parts: Sequence["Check"] = ()
    casting: Mapping[str, Sequence[str]] | None = None
    is_untimed: bool = False

    def within(self, *path: str | int) -> Iterator[tuple[KeyPath, "Check"]]:
        """Itself and every check inside it."""
        yield path, self
        for index, part in enumerate(self.parts):
            yield from part.within(*path, self.key, index)


@frozen(kw_only=True)
class Expectation(Check):
    """A check on each run in which `if` is true."""

    name: str | None = None
    rate: Rate | None = None
    if_: Check | None = None

    def checks(self, index: int) -> Iterator[tuple[KeyPath, Check]]:
        yield from self.within("expect", index)
        yield from self.if_.within("expect", index, "if") if self.if_ else ()


def _taken(entry: dict[Any, Any], *keys: str) -> dict[Any, Any]:
    """Removes those keys from the entry, however they are spelt."""
    return {it: entry.pop(it) for it in list(entry) if isinstance(it, str) and fold(it) in keys}


def _own(entry: dict[Any, Any], kind: type, problems: list[Problem]) -> dict[str, Any]:
    try:
        own = _taken(entry, *(key for key, _, _ in input_fields(kind)))
        return asdict(converter.structure(own, kind), recurse=False)
    except ProblemsError as found:
        problems += found.problems
        return {}


def _subject(entry: dict[Any, Any]) -> dict[str, Any]:
    """What a check looks at."""
    keys = list(map(str, entry))
    if not (special := _taken(entry, *_IN_PLACE_OF_A_READ)):
        operation, request = operation_in(entry, READS, "read")
        return {"key": operation.name, "operation": operation, "request": request}
    if len(keys) > 1:
        fault = f"give one read, `all`, `any` or `casting` here, not {' and '.join(keys)}."
        raise ProblemsError([Problem((), fault)])
    ((key, value),) = special.items()
    if not value or is_null(value):
        raise ProblemsError([Problem((key,), "is empty. Give it something to check.")])
    if fold(key) == "casting":
        return {"key": "casting", "casting": candidates(structure_under(key, value, Roles))}
    return {"key": fold(key), "parts": structure_under(key, value, Sequence[Check])}


def _check_fields(entry: dict[Any, Any], problems: list[Problem]) -> dict[str, Any]:
    is_untimed = all(fold(str(key)) != "when" or is_null(it) for key, it in entry.items())
    fields: dict[str, Any] = _own(entry, Terms, problems) | {"is_untimed": is_untimed}
    try:
        fields |= _subject(entry)
    except ProblemsError as found:
        problems += found.problems
    operation, pattern = fields.get("operation"), fields.get("is_")
    if problems:
        raise ProblemsError(problems)
    if operation is None:
        if pattern is None:
            return fields
        fault = f"goes with a read, and not with `{fields['key']}`."
        raise ProblemsError([Problem(("is",), fault, of_key=True)])
    if pattern is None and operation is not Reads.holds:
        fault = "is required: what the result should be."
        raise ProblemsError([Problem(("is",), fault, of_key=True)])
    try:
        pattern = read_pattern({"holds": True} if pattern is None else pattern, operation.result)
    except ProblemsError as found:
        raise ProblemsError(list(found.under("is"))) from None
    return fields | {"is_": pattern}


def _read_check(value: Any, _: Any) -> Check:
    entry, fault = dict(as_mapping(value)), "goes on the expectation itself, not on a part of it."
    misplaced = [Problem((it,), fault, of_key=True) for it in _taken(entry, "name", "rate", "if")]
    return Check(**_check_fields(entry, misplaced))


def _read_expectation(value: Any, _: Any) -> Expectation:
    entry, problems = dict(as_mapping(value)), list[Problem]()
    heading = _own(entry, Heading, problems)
    for key, given in _taken(entry, "if").items():
        try:
            heading["if_"] = None if is_null(given) else structure_under(key, given, Check)
        except ProblemsError as found:
            problems += found.problems
    return Expectation(**heading, **_check_fields(entry, problems))


converter.register_structure_hook_func(lambda kind: kind is Pattern, lambda value, _: value)
converter.register_structure_hook_func(lambda kind: kind is Check, _read_check)
converter.register_structure_hook_func(lambda kind: kind is Expectation, _read_expectation)
