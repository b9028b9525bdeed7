"""Which memories have a term, and how often."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, repeat

from .search_terms import END, term_of, terms_of, words_of
from .stems import opening_of

_AS_X = bytes(byte if byte in b" " + END else ord("x") for byte in range(256))
_SLICE_BYTES = 2**18
_MOST_SCANNED = 32
"""To look for more terms than this in one scan takes longer than to list every word."""


class Postings:
    """To index every word would keep a first query waiting, so it scans for its own terms.

    Each later query with a new term lists a slice of the texts by word, and scans the rest, until
    none is left. A text that is added afterwards is counted at once.
    """

    def __init__(self, names: list[str], texts: Iterable[str], language: str) -> None:
        self._names, self._unlisted, self.language = names, words_of(texts, language), language
        shapes = self._unlisted.translate(_AS_X).split(END)
        self.lengths = dict(zip(names, map(bytes.count, shapes, repeat(b" x")), strict=False))
        self.length = sum(self.lengths.values())
        self._listed = defaultdict[bytes, list[str]](list)
        self._vocabulary: list[bytes] = []
        self._removed: set[str] = set()
        """Names whose first texts no longer count."""
        self._found: set[str] = set()
        """Terms that have been counted in the first texts."""
        self._counts = defaultdict[str, Counter[str]](Counter)

    def of(self, terms: Sequence[str]) -> dict[str, Mapping[str, int]]:
        """Each term's count in each text, leaving out a term that is in none."""
        if new := {term: opening_of(term).encode() for term in terms if term not in self._found}:
            if len(new) > _MOST_SCANNED:
                self._list(len(self._unlisted))
            elif self._found:
                self._list(_SLICE_BYTES)
            openings = set(new.values())
            for word, names in (*self._scanned(openings), *self._looked_up(openings)):
                if (term := term_of(word.decode(), self.language)) in new:
                    kept = (
                        [it for it in names if it not in self._removed] if self._removed else names
                    )
                    self._counts[term].update(kept)
            # Once all is listed, a miss is cheap, and to remember each would take ever more room.
            self._found.update(it for it in new if self._names or it in self._counts)
        return {term: counts for term in terms if (counts := self._counts.get(term))}

    def _list(self, size: int) -> None:
        if not self._names:
            return
        rest, _, unlisted = self._unlisted[size:].partition(END)
        texts, listed = (self._unlisted[:size] + rest).split(END), self._listed
        for name, text in zip(self._names, texts, strict=False):
            for word in text.split():
                listed[word].append(name)
        self._names, self._unlisted = self._names[len(texts) :], unlisted
        self._vocabulary = sorted(listed)

    def _scanned(self, openings: set[bytes]) -> Iterable[tuple[bytes, list[str]]]:
        words, names = defaultdict[bytes, list[str]](list), self._names
        if names:
            pattern = b" ((?:%s)[^ ]*+)" % b"|".join(map(re.escape, openings))
            parts = re.split(pattern, self._unlisted)
            places = accumulate(map(bytes.count, parts[::2], repeat(END[0])))
            for word, place in zip(parts[1::2], places, strict=False):
                words[word].append(names[place])
        return words.items()

    def _looked_up(self, openings: set[bytes]) -> Iterator[tuple[bytes, list[str]]]:
        known, words = self._vocabulary, set[bytes]()
        for opening in openings:
            words.update(known[bisect_left(known, opening) : bisect_left(known, opening + END)])
        return ((word, self._listed[word]) for word in words)

    def add(self, name: str, text: str) -> None:
        terms = terms_of(text, self.language)
        self.lengths[name] = len(terms)
        self.length += len(terms)
        for term in terms:
            self._counts[term][name] += 1

    def remove(self, name: str, text: str) -> None:
        self._removed.add(name)
        self.length -= self.lengths.pop(name)
        for term in set(terms_of(text, self.language)):
            self._counts[term].pop(name, None)
            if not self._counts[term]:
                del self._counts[term]
