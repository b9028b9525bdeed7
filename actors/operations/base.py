"""What all operations share: their common parameters, paging, and the form of a table entry."""

import inspect
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import cached_property
from typing import Annotated, Any, Generic, ParamSpec, Self, TypeVar, get_args, overload

from attrs import asdict, frozen
from msgspec import Struct

from ..state.draft import Draft
from ..state.world_state import WorldState
from ..values.convert import convert, input_fields
from ..values.errors import InvalidError, quoted
from ..values.fields import Content, Count, When

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
Later = Callable[[], R]
"""A write's result, to be asked for once the characters have taken their steps."""


@frozen(kw_only=True)
class Read:
    at: Annotated[
        When | None, "Read the world as it was at this tick or bookmark. By default, now."
    ] = None


@frozen(kw_only=True)
class Listing(Read):
    limit: Annotated[Count | None, "The most items to give."] = None
    cursor: Annotated[str | None, "The `next_cursor` of the page before."] = None


@frozen(kw_only=True)
class Write:
    attempt_id: Annotated[
        Content | None, "Makes a retry safe: the same request again gives the first result."
    ] = None
    based_on: Annotated[
        str | None, "A bookmark. The write is stale if there has been a rewind since it was given."
    ] = None

    def attempt_keys(self, world: WorldState) -> list[str]:
        """The keys under which a retry of this write is recognised."""
        return [f"attempt {self.attempt_id}"] if self.attempt_id else []


@frozen
class Done:
    """The result of a write that has nothing to say."""


class Listed(Generic[T]):
    """A result that can be looped over and counted, and is falsy when it has no items."""

    __slots__ = ()
    items: list[T]

    def __iter__(self) -> Iterator[T]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


@frozen
class Page(Listed[T]):
    """A list. Pass `next_cursor` as `cursor` for the rest; it is None on the last page."""

    items: list[T]
    next_cursor: str | None


def read_cursor(cursor: str) -> tuple[str, int]:
    """The bookmark of the first page, and where the next begins."""
    bookmark, _, position = cursor.partition(".")
    if not (position.isascii() and position.isdigit() and len(position) < 19):
        raise InvalidError(f"{quoted(cursor)} is not a cursor. Pass the last page's next_cursor.")
    return bookmark, int(position)


def start_of(request: Listing) -> int:
    return 0 if request.cursor is None else read_cursor(request.cursor)[1]


def cursor_at(world: WorldState, position: int) -> str:
    return f"{world.mark}.{position}"


def paged(
    world: WorldState, request: Listing, items: Sequence[T], show: Callable[[T], R]
) -> Page[R]:
    start = start_of(request)
    end = len(items) if request.limit is None else start + request.limit
    more = cursor_at(world, end) if end < len(items) else None
    return Page([show(item) for item in items[start:end]], more)


def extended(result: Any, kind: type[R], **more: Any) -> R:
    """A result as a subclass of its own, with the fields that that adds."""
    return kind(**asdict(result, recurse=False), **more)


def once_each(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))


class Offers:
    """Marks a front: a class that has the operations as methods."""


class Awaits:
    """Marks a front whose methods are awaited."""


class Defers:
    """Marks a front whose writes give futures."""


class Operation(Generic[P, R]):
    """One line of the table. Its request class gives the parameters and the description."""

    name: str
    request: type[Any]
    rule: Callable[[Any, Any], Any]

    def __set_name__(self, table: type, name: str) -> None:
        self._table, self.name = table, name

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self._table, self.name)

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.request) or ""

    @cached_property
    def result(self) -> Any:
        return self.rule.__annotations__["return"]

    @cached_property
    def positional(self) -> tuple[str, ...]:
        return tuple(key for key, _, field in input_fields(self.request) if not field.kw_only)

    def parse(self, params: object) -> Any:
        return convert(params, self.request)


class ReadOperation(Operation[P, R]):
    def __init__(self, request: Callable[P, T], rule: Callable[[WorldState, T], R]) -> None:
        assert isinstance(request, type)
        self.request, self.rule = request, rule
        self._paged = issubclass(request, Listing)

    def answer(self, present: WorldState, request: Any) -> R:
        when = request.at
        if self._paged and request.cursor is not None:
            when = read_cursor(request.cursor)[0]
        result: R = present.steadily(
            lambda now: self.rule(now if when is None else now.at(when), request)
        )
        return result

    @overload
    def __get__(self, front: None, _: type) -> Self: ...
    @overload
    def __get__(self, front: Awaits, _: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, front: Offers, _: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, front: object, _: type) -> Self: ...
    def __get__(self, front: object, _: type) -> Any:
        """Tells type checkers of the methods that `Front` makes."""
        return self


class WriteOperation(Operation[P, R]):
    """`consults` names the user's hook, if any, that the write may have to wait for."""

    def __init__(
        self,
        request: Callable[P, T],
        rule: Callable[[Draft, T], Later[R]],
        consults: str = "",
    ) -> None:
        assert isinstance(request, type)
        self.request, self.rule, self.consults = request, rule, consults

    @cached_property
    def result(self) -> Any:
        return get_args(self.rule.__annotations__["return"])[-1]

    @overload
    def __get__(self, front: None, _: type) -> Self: ...
    @overload
    def __get__(self, front: Awaits, _: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, front: Defers, _: type) -> Callable[P, Future[R]]: ...
    @overload
    def __get__(self, front: Offers, _: type) -> Callable[P, None]: ...
    @overload
    def __get__(self, front: object, _: type) -> Self: ...
    def __get__(self, front: object, _: type) -> Any:
        """Tells type checkers of the methods that `Front` makes."""
        return self


class ClockOperation(WriteOperation[P, R]):
    """A write that is about other writes, so the clock carries it out and it has no rule."""

    def __init__(self, request: Callable[P, Write], result: type[R]) -> None:
        assert isinstance(request, type)
        self.request, self.result, self.consults = request, result, ""


class Call(Struct, frozen=True, gc=False):
    """A write to make. `actor` is the character whose act it is, if it is one."""

    operation: WriteOperation[..., Any]
    request: Any
    actor: str | None = None
    deed: str | None = None
    """The event of the action that makes it."""
