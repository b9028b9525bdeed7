"""Ranking the memories that pass a character's gate, by a built-in ranker or a hook."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from ..rules.holds import memory_gated
from ..search.bm25 import Index
from ..state.hooks import BUILT_IN_RANKERS, HOOK_FAULTS, hook_failed, hook_names, hook_of
from ..state.mind_records import MemoryRecord
from ..state.world_state import WorldState
from ..values.errors import InvalidError, did_you_mean, quoted
from ..values.fields import (
    fold,
    nfc,
)
from ..values.vectors import as_bytes
from .memories import memory_of

Scored = tuple[MemoryRecord, float]
_MANY_TERMS = 32


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else nfc(nfc(text).casefold())


def _terms(query: str) -> set[str]:
    query = _folded(query)
    marks = "".join({c for c in query if unicodedata.category(c).startswith("P")})
    return {word.strip(marks) for word in query.split()} - {""}


def _matcher(terms: set[str]) -> Callable[[str], int]:
    """Counts the terms that are in a text.

    Where many are of one length, it is quicker to look up each word's parts of that length.
    """
    sizes = {size for size, count in Counter(map(len, terms)).items() if count > _MANY_TERMS}
    few = [term for term in terms if len(term) not in sizes]
    if not sizes:
        return lambda text: sum(map(text.__contains__, few))

    @cache
    def within(word: str) -> set[str]:
        parts = (word[at : at + size] for size in sizes for at in range(len(word) - size + 1))
        return terms.intersection(parts)

    return lambda text: (
        sum(map(text.__contains__, few)) + len(set[str]().union(*map(within, text.split())))
    )


def _by_terms(terms: set[str], memories: Iterable[MemoryRecord]) -> dict[str, float]:
    if not terms:
        return {memory.id: memory.salience for memory in memories}
    scores, matches = {}, _matcher(terms)
    for memory in memories:
        if matched := matches(_folded(memory.content.text)):
            scores[memory.id] = 0.7 * matched / len(terms) + 0.3 * memory.salience
    return scores


def _by_hook(
    world: WorldState, character: str, query: str, ranker: str, memories: Sequence[MemoryRecord]
) -> dict[str, float]:
    key = f"ranker {ranker}"
    rank = hook_of(world.hooks, key)
    if rank is None:
        known = [*BUILT_IN_RANKERS, "hybrid", *hook_names(world.hooks, "ranker")]
        repair = did_you_mean(ranker, known, f"The choices are {', '.join(known)}.")
        raise InvalidError(f"there is no ranker {quoted(ranker)}.{repair}")
    if not memories:
        return {}
    try:
        given = list(rank(query, [memory_of(character, each) for each in memories]))
    except HOOK_FAULTS as fault:
        raise hook_failed(world.hooks, key, character, world.clock.tick, fault) from fault
    if len(given) != len(memories) or not all(it is None or _is_score(it) for it in given):
        wanted = f"it must give a list of {len(memories)} finite numbers, one for each memory."
        raise hook_failed(world.hooks, key, character, world.clock.tick, wanted)
    return {m.id: float(it) for m, it in zip(memories, given, strict=True) if it is not None}


def _is_score(value: Any) -> bool:
    """Any library's scalar will do."""
    try:
        return math.isfinite(value)
    except (TypeError, ValueError, OverflowError):
        return False


def _best(
    scores: Iterable[tuple[str, float]],
    memories: Mapping[str, MemoryRecord],
    admits: Callable[[MemoryRecord], bool],
    count: float,
    tie_break: Callable[[MemoryRecord], Any],
) -> list[Scored]:
    """At least the first `count`, of scores that come highest first. They tie at 9 decimals."""
    best: list[Scored] = []
    for name, score in scores:
        if len(best) >= count and not (best and round(score, 9) == round(best[-1][1], 9)):
            break
        if admits(memory := memories[name]):
            best.append((memory, score))
    return sorted(best, key=lambda it: (-round(it[1], 9), tie_break(it[0])))


def ranked(
    world: WorldState,
    character: str,
    query: str | None,
    ranker: str,
    vector: Sequence[float] | None = None,
    *,
    leave_out: Callable[[MemoryRecord], bool] | None = None,
    admits: Callable[[MemoryRecord], bool] = lambda _: True,
    count: float = math.inf,
) -> list[Scored]:
    """The memories that pass the gate and bear on a query, best first: at least `count` of them.

    One that is gated or left out has no effect on the rest. `admits` only sifts the result.
    """
    mind, query, kind = world.mind(character), query or "", fold(ranker)
    if kind == "hybrid" and hook_of(world.hooks, f"ranker {ranker}"):
        kind = "hook"
    memories, as_set, index = mind.memories, mind.memories_as_set, mind.index
    language, tie_break = world.stage.settings.language, _by_weight if kind == "hybrid" else _by_id

    def is_out(memory: MemoryRecord) -> bool:
        is_shut = memory.claims and memory_gated(world.stage, mind, memory)
        return bool(is_shut or (leave_out and leave_out(memory)))

    def is_wanted(memory: MemoryRecord) -> bool:
        return admits(memory) and not is_out(as_set[memory.id])

    def left_out(index: Index) -> set[str]:
        if leave_out:
            return {it.id for it in as_set.values() if is_out(it)}
        doubtful = index.with_claims(mind.edit, as_set, language) if mind.hidden else ()
        return {it for it in doubtful if is_out(as_set[it])}

    if kind == "hybrid" and index and (query.strip() or vector):
        from ..search.hybrid import hybrid_scores

        given, out = as_bytes(vector) if vector else None, left_out(index)
        found = hybrid_scores(index, mind.edit, as_set, language, out, query, world.vectors, given)
        return _best(found, memories, admits, count, tie_break)
    if kind == "bm25" and index and query.strip():
        scores = index.scores(query, mind.edit, as_set, language, left_out(index))
    elif kind in (*BUILT_IN_RANKERS, "hybrid"):
        scores = _by_terms(_terms(query), memories.values())
    else:
        wanted = list(filter(is_wanted, mind.oldest_memories()))
        scores = _by_hook(world, character, query, ranker, wanted)
    in_order = ((it, scores[it]) for it in sorted(scores, key=scores.__getitem__, reverse=True))
    return _best(in_order, memories, is_wanted, count, tie_break)


def _by_id(memory: MemoryRecord) -> str:
    return memory.id


def _by_weight(memory: MemoryRecord) -> tuple[float, int]:
    return -memory.salience, -memory.order
