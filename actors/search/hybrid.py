"""The ranker `hybrid`: words, meaning, and the memories made around each one.

Only this module uses numpy, and it is imported on first use, so that other programs start sooner.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bm25 import Document, Edit, Index
from .likeness import CALLERS, Vectors, model_of

BEFORE, AFTER, SAME_TICK = 0.4, 0.2, 0.6
_FIRST_FEW = 64
_MOST_MATRICES = 4
Array = NDArray[Any]


def _grown(array: Array, rows: int) -> Array:
    """With room to spare, so that each new memory does not cost a copy."""
    if rows <= len(array):
        return array
    larger = np.zeros((rows + rows // 4, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class _Matrix:
    """One model's vectors, a row for each place in a `Chronicle`."""

    def __init__(self, model: str, size: int, places: int) -> None:
        self._model, self._size, self._arrivals = model, size, 0
        self.rows: Array = np.zeros((0, size // 4), "<f4")
        self.has: Array = np.zeros(0, bool)
        self.unread = set(range(places))

    def read(self, memories: Sequence[Document | None], vectors: Vectors) -> None:
        self.has = _grown(self.has, len(memories))
        if vectors.embedder and self._arrivals != (arrivals := vectors.embedder.arrivals):
            self.unread.update(np.flatnonzero(~self.has[: len(memories)]).tolist())
            self._arrivals = arrivals
        wanted = {place: it for place in self.unread if (it := memories[place])}
        bodies = vectors.of(list(wanted.values()), self._model, self._size)
        found = {place: body for place, body in zip(wanted, bodies, strict=True) if body}
        self.has[list(self.unread)], self.unread = False, set()
        if found or len(self.rows):
            self.rows = _grown(self.rows, len(memories))
            read = np.frombuffer(b"".join(found.values()), "<f4").reshape(-1, self._size // 4)
            self.rows[list(found)], self.has[list(found)] = read, True


class Chronicle:
    """A character's memories in the order of their making. One that has gone leaves a gap."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        oldest = sorted(documents.values(), key=lambda it: it.order)
        self.memories: list[Document | None] = list(oldest)
        self.names, self._orders = [it.id for it in oldest], [it.order for it in oldest]
        self.places = {name: place for place, name in enumerate(self.names)}
        self.ticks: Array = np.array([it.tick for it in oldest], np.int64)
        self.is_there: Array = np.ones(len(oldest), bool)
        self._matrices: dict[tuple[str, int], _Matrix] = {}

    def follow(self, names: Collection[str], documents: Mapping[str, Document]) -> bool:
        """Take up changes to some memories. False if it is better to begin again."""
        for name in sorted(names, key=lambda it: documents[it].order if it in documents else 0):
            now, place = documents.get(name), self.places.get(name)
            if now and (place is None or self._orders[place] != now.order):
                if place is not None or (self._orders and now.order <= self._orders[-1]):
                    return False
                place = self.places[name] = len(self.names)
                self.names.append(name)
                self._orders.append(now.order)
                self.memories.append(None)
                self.ticks = _grown(self.ticks, place + 1)
                self.is_there = _grown(self.is_there, place + 1)
            if place is not None and self.memories[place] is not now:
                self.memories[place], self.is_there[place] = now, now is not None
                self.ticks[place] = now.tick if now else 0
                for matrix in self._matrices.values():
                    matrix.unread.add(place)
        return len(self.names) <= 2 * len(documents) + 64

    def likeness(self, vectors: Vectors, model: str, query: bytes, places: Array) -> Array | None:
        """The standard scores of some memories' cosines. One without a vector is average."""
        key = model, len(query)
        if key not in self._matrices and len(self._matrices) >= _MOST_MATRICES:
            self._matrices.clear()
        matrix = self._matrices.get(key) or _Matrix(*key, len(self.names))
        self._matrices[key] = matrix
        matrix.read(self.memories, vectors)
        if not (has := matrix.has[places]).any():
            return None
        # Row by row: in a matrix product, a row's last bits depend on how many come before it.
        cosines = np.vecdot(matrix.rows[: len(self.names)], np.frombuffer(query, "<f4"))
        known, scores = cosines[places[has]].astype(float), np.zeros(len(places))
        scores[has] = _in_deviations(known - known.mean())
        return scores


def _in_deviations(scores: Array) -> Array:
    deviation = scores.std()
    return scores / deviation if deviation > 1e-7 else scores


def _lifted(own: Array, ticks: Array) -> Array:
    """The newest memory has none after it yet, and must not lose by that to its like."""
    scores = own.copy()
    scores[1:] += BEFORE * own[:-1]
    scores += AFTER * np.append(own[1:], own[-1])
    starts = np.append(0, np.flatnonzero(ticks[1:] != ticks[:-1]) + 1)
    lengths = np.diff(starts, append=len(own))
    scores += SAME_TICK * np.repeat(np.maximum.reduceat(own, starts), lengths)
    return scores


def _highest_first(names: list[str], places: Array, scores: Array) -> Iterator[tuple[str, float]]:
    """Most callers want only a few, so the rest are sorted only if they are asked for."""
    few = min(_FIRST_FEW, len(scores) - 1)
    parted = np.argpartition(-scores, few) if few > 0 else np.arange(len(scores))
    for part in (parted[:few], parted[few:]):
        part = part[np.argsort(-scores[part])]
        yield from zip(
            map(names.__getitem__, places[part].tolist()), scores[part].tolist(), strict=True
        )


def hybrid_scores(
    index: Index,
    edit: Edit | None,
    documents: Mapping[str, Document],
    language: str,
    left_out: set[str],
    query: str,
    vectors: Vectors,
    given: bytes | None,
) -> Iterator[tuple[str, float]]:
    """Highest first. Without meaning, a memory that no word comes near is not among them."""
    embedder, models = vectors.embedder, [model_of(vectors), *([CALLERS] if given else [])]
    meant = (embedder.of_query("" if given else query) if embedder else None) or given
    with index.lock:
        by_words = index.scores(query, edit, documents, language, left_out)
        if not (index.chronicle and index.chronicle.follow(index.unchronicled, documents)):
            index.chronicle = Chronicle(documents)
        chronicle: Chronicle = index.chronicle
        index.unchronicled.clear()
        place_of, counts = chronicle.places.__getitem__, chronicle.is_there.copy()
        counts[list(map(place_of, left_out))] = False
        if not len(places := np.flatnonzero(counts)):
            return iter(())
        words, matches = np.zeros(len(counts)), len(by_words)
        matched = np.fromiter(map(place_of, by_words), np.intp, matches)
        words[matched] = np.fromiter(by_words.values(), float, matches)
        each = (chronicle.likeness(vectors, it, meant, places) for it in models if meant)
        meaning = next((it for it in each if it is not None), None)
        ticks = chronicle.ticks[places]
    # To take the mean from the words' scores would lower all alike, and hide which have no match.
    own = _in_deviations(words[places])
    if meaning is not None:
        return _highest_first(chronicle.names, places, _lifted(own + meaning, ticks))
    scores = _lifted(own, ticks)
    return _highest_first(chronicle.names, places[scores > 0], scores[scores > 0])
