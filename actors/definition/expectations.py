"""What a scenario expects of its runs."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NewType

from attrs import field, frozen

from ..operations.base import ReadOperation
from ..operations.result_patterns import read_pattern
from ..operations.table import READS, Reads, operation_in
from ..values.convert import as_mapping, converter, input_fields
from ..values.errors import InvalidError, Problem, ProblemsError
from ..values.fields import Count, Label, Unit, fold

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
    """The keys of an expectation, other than its read."""

    name: Annotated[Label | None, "What the results call this expectation."] = None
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
    rate: Annotated[
        Rate | None, "The share of the seeds for which it must hold. By default, all."
    ] = None

    def __attrs_post_init__(self) -> None:
        if self.during is not None and self.when not in ("always", "never", "ever"):
            raise InvalidError("`during` goes with `when: always`, `never` or `ever`.")
        if self.during is not None and len(self.during) != 2:
            raise InvalidError("`during` is a first and a last tick, as in [0, 4].")


@frozen(kw_only=True)
class Expectation(Terms):
    """One read, when to make it, and what its result `is`."""

    operation: ReadOperation[..., Any] = field()
    request: Any = field()


def _read_expectation(value: Any, _: Any) -> Expectation:
    entry, keys = as_mapping(value), {key for key, _, _ in input_fields(Terms)}
    own = {key: item for key, item in entry.items() if isinstance(key, str) and fold(key) in keys}
    problems: list[Problem] = []
    try:
        terms = converter.structure(own, Terms)
    except ProblemsError as found:
        problems += found.problems
    try:
        rest = {key: item for key, item in entry.items() if key not in own}
        operation, request = operation_in(rest, READS, "read")
    except ProblemsError as found:
        problems += found.problems
    if not problems and terms.is_ is None and operation is not Reads.holds:
        problems.append(Problem(("is",), "is required: what the result should be.", of_key=True))
    if not problems:
        try:
            pattern = read_pattern(
                {"holds": True} if terms.is_ is None else terms.is_, operation.result
            )
        except ProblemsError as found:
            problems += found.under("is")
    if problems:
        raise ProblemsError(problems)
    return Expectation(
        name=terms.name,
        when=terms.when,
        during=terms.during,
        is_=pattern,
        rate=terms.rate,
        operation=operation,
        request=request,
    )


converter.register_structure_hook_func(lambda kind: kind is Pattern, lambda value, _: value)
converter.register_structure_hook_func(lambda kind: kind is Expectation, _read_expectation)
