"""Recalling memories, and how far their embedding has got."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated

from attrs import field, frozen

from ..state.fader import EPSILON
from ..state.mind_records import MemoryRecord
from ..state.world_state import WorldState
from ..values.convert import converter
from ..values.fields import (
    TIME,
    CharacterRef,
    Count,
    Form,
    Label,
    MemoryType,
    Time,
    Unit,
)
from ..values.prose import in_quotes
from ..values.scalars import read_time
from ..values.times import DAY_MS, is_date, to_ms
from ..values.vectors import Vector
from .base import Listed, Listing, Page, Read, extended, paged, start_of
from .memories import Memory, memory_of
from .ranking import Scored, ranked

Until = Annotated[int | str | date, TIME, Form("until")]


def _read_until(value: object, _: object) -> int:
    """A date is the last moment of its day. Unquoted, 20250301 is milliseconds and no date."""
    ms = read_time(value)
    return ms + DAY_MS - 1 if is_date(value) and str(ms) != str(value) else ms


converter.register_structure_hook_func(lambda kind: kind == Until, _read_until)


@frozen
class RecallRequest(Listing):
    """The memories that a character can reach, best first.

    `ranker` is `terms`, `bm25`, `hybrid` or the name of a `ranker` hook.
    """

    character: CharacterRef
    query: Annotated[str | None, "The words to look for in memories."] = None
    tags: Annotated[Sequence[Label], "Only memories with all of these tags."] = ()
    types: Annotated[Sequence[MemoryType], "Only memories of any of these types."] = ()
    min_salience: Annotated[Unit, "Only memories at least this salient."] = 0.0
    since: Annotated[Time | None, "Only memories created at this time or later."] = None
    until: Annotated[
        Until | None,
        "Only memories created at this time or earlier. A date takes in its whole day.",
    ] = None
    limit: Annotated[Count | None, "The most items to give."] = field(default=10, kw_only=True)
    ranker: Annotated[Label, "`terms`, `bm25`, `hybrid`, or the name of a `ranker` hook."] = "terms"
    vector: Vector | None = None


@frozen
class HydrateRequest(RecallRequest):
    """What `recall` gives, and the same as a block of text for a prompt."""


@frozen
class RecalledMemory(Memory):
    """A memory, and its score for the query."""

    score: float


@frozen
class HydrateResult(Listed[RecalledMemory]):
    items: list[RecalledMemory]
    next_cursor: str | None
    text: str


def _filter(request: RecallRequest) -> Callable[[MemoryRecord], bool]:
    tags, types, least = set(request.tags), request.types, request.min_salience - EPSILON
    since = -math.inf if request.since is None else to_ms(request.since)
    until = math.inf if request.until is None else to_ms(request.until)
    return lambda memory: (
        memory.salience >= least
        and since <= memory.created_ms <= until
        and (not types or memory.type in types)
        and tags.issubset(memory.tags)
    )


def recall(world: WorldState, request: RecallRequest) -> Page[RecalledMemory]:
    character = world.stage.character(request.character).id
    count = math.inf if request.limit is None else start_of(request) + request.limit + 1
    query, ranker, admits = request.query, request.ranker, _filter(request)
    best = ranked(world, character, query, ranker, request.vector, admits=admits, count=count)

    def show(found: Scored) -> RecalledMemory:
        return extended(memory_of(character, found[0]), RecalledMemory, score=round(found[1], 12))

    return paged(world, request, best, show)


def memory_line(memory: Memory) -> str:
    return f"- ({memory.type}, {memory.created_at[:10]}) {in_quotes(memory.content)}"


def hydrate(world: WorldState, request: HydrateRequest) -> HydrateResult:
    page = recall(world, request)
    lines = ["## What you remember", *map(memory_line, page.items)] if page.items else []
    return HydrateResult(page.items, page.next_cursor, "\n".join(lines))


@frozen
class EmbeddingRequest(Read):
    """How many memories still wait for a vector, and any fault. It ignores `at`."""


@frozen
class EmbeddingResult:
    """`pending` is 0 once every memory has its vector, saved. `error` is a fault that lasts."""

    model: str | None
    pending: int
    error: str | None


def embedding(world: WorldState, request: EmbeddingRequest) -> EmbeddingResult:
    if embedder := world.vectors.embedder:
        return EmbeddingResult(embedder.model, embedder.pending(), embedder.error())
    return EmbeddingResult(model=None, pending=0, error=None)
