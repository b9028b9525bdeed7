"""Okapi BM25 over one character's memories."""

import math
import threading
from collections.abc import Collection, Mapping
from typing import Any, Protocol

from ..values.prose import Prose
from .postings import Postings
from .search_terms import query_words

K1 = 1.2
B = 0.6
_TRAIL = 500


class Document(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def order(self) -> int: ...
    @property
    def tick(self) -> int: ...
    @property
    def content(self) -> Prose: ...
    @property
    def claims(self) -> tuple[str, ...]: ...


class Edit:
    """A change to one memory, and the changes before it, as far back as an index may need."""

    __slots__ = ("before", "depth", "memory")

    def __init__(self, memory: str, before: "Edit | None") -> None:
        self.memory, self.before = memory, before
        self.depth: int = before.depth + 1 if before else 0


class Index:
    """Catches up with a character's memories when it is searched. `edited` must hear of each."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.chronicle: Any = None
        """What `hybrid` keeps of the memories, once it is in use."""
        self.unchronicled: set[str] = set()
        """Those that may have changed since it last looked."""
        self._names: dict[str, None] = {}
        """Of every memory in any view. To look each up takes half as long as to walk a view."""
        self._edit: Edit | None = None
        self._documents: Mapping[str, Document] = {}
        self._postings: Postings | None = None
        self._with_claims: set[str] = set()
        self._weights: dict[str, dict[str, float]] = {}
        self._weighed_without: Collection[str] = ()

    def edited(self, memory: str, before: Edit | None) -> Edit:
        """An index that is not in use keeps no trail, and compares every memory when it next is."""
        self._names[memory] = None
        in_use = self._edit and before and before.depth < _TRAIL
        return Edit(memory, before if in_use else None)

    def scores(
        self,
        query: str,
        edit: Edit | None,
        documents: Mapping[str, Document],
        language: str,
        left_out: set[str],
    ) -> dict[str, float]:
        """The score of each memory that matches. Those left out do not count even as figures.

        `documents` is kept, to be compared with the next, and so must never change.
        """
        with self.lock:
            postings, words = (
                self._catch_up(edit, documents, language),
                query_words(query, language),
            )
            if left_out != self._weighed_without:
                self._weighed_without, self._weights = left_out, {}
            counted = postings.of([term for terms in words for term in terms])
            weighed = {term: self._weigh(postings, term, it) for term, it in counted.items()}
        found = [_best_of([weighed[it] for it in terms if it in weighed]) for terms in words]
        found.sort(key=len)
        scores = found.pop().copy() if found else {}
        for weights in found:
            for name, weight in weights.items():
                scores[name] = scores.get(name, 0.0) + weight
        return scores

    def with_claims(
        self, edit: Edit | None, documents: Mapping[str, Document], language: str
    ) -> list[str]:
        with self.lock:
            self._catch_up(edit, documents, language)
            return list(self._with_claims)

    def _catch_up(
        self, edit: Edit | None, documents: Mapping[str, Document], language: str
    ) -> Postings:
        postings = self._postings
        if postings is None or postings.language != language:
            postings = self._build(documents, language)
        if edit and edit is not self._edit:
            for name in self._stale(edit) if documents is not self._documents else ():
                self._refresh(postings, name, documents.get(name))
            self._documents = documents
            self._edit, self._weights, edit.before, edit.depth = edit, {}, None, 0
        return postings

    def _build(self, documents: Mapping[str, Document], language: str) -> Postings:
        present = list(filter(None, map(documents.get, list(self._names))))
        self._documents, self._weights, self.chronicle = documents, {}, None
        self._with_claims = {it.id for it in present if it.claims}
        texts = [it.content.text for it in present]
        self._postings = Postings([it.id for it in present], texts, language)
        return self._postings

    def _weigh(self, postings: Postings, term: str, counts: Mapping[str, int]) -> dict[str, float]:
        if term not in self._weights:
            lengths, without = postings.lengths, self._weighed_without
            if without:
                counts = {name: n for name, n in counts.items() if name not in without}
            total = len(lengths) - len(without)
            length = postings.length - sum(lengths[name] for name in without)
            # Rounded, since a logarithm's last bit differs between CPUs.
            rarity = round(math.log(1 + (total - len(counts) + 0.5) / (len(counts) + 0.5)), 9)
            top, flat, slope = rarity * (K1 + 1), K1 * (1 - B), K1 * B * total / (length or 1)
            self._weights[term] = {
                name: top * n / (n + flat + slope * lengths[name]) for name, n in counts.items()
            }
        return self._weights[term]

    def _stale(self, edit: Edit | None) -> set[str]:
        names = set()
        while edit and edit is not self._edit:
            names.add(edit.memory)
            edit = edit.before
        return names if edit else set(self._names)

    def _refresh(self, postings: Postings, name: str, now: Document | None) -> None:
        before = self._documents.get(name)
        if self.chronicle:
            self.unchronicled.add(name)
        self._with_claims.discard(name)
        if now and now.claims:
            self._with_claims.add(name)
        if before and now and before.content == now.content:
            return
        if before:
            postings.remove(name, before.content.text)
        if now:
            postings.add(name, now.content.text)


def _best_of(forms: list[dict[str, float]]) -> dict[str, float]:
    """A word counts once in a memory, by whichever of its forms weighs most there."""
    if len(forms) == 1:
        return forms[0]
    return dict(sorted((it for form in forms for it in form.items()), key=lambda it: it[1]))
