"""Okapi BM25 over one character's memories."""

import math
import re
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, lru_cache
from typing import Protocol

from ..values.prose import Prose

K1 = 1.2
B = 0.6
_TRAIL = 500

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"  # kana and Han
    "\uac00-\ud7a3"  # Hangul, whose words carry their particles
)
_MARKS = "\u0900-\u0963\u0966-\u0dff\u0591-\u05bd\u064b-\u065f"
_LETTER = rf"(?:(?![{_UNSPACED}])[^\W_]|[{_MARKS}])"
_WORDS = rf"([{_UNSPACED}]+)|({_LETTER}+(?:'{_LETTER}+)*)"
"""Compiled on first use, since its ranges take a while."""
_ASCII_WORDS = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")
_ACCENTS = re.compile("[\u0300-\u036f]")
_GRAMMAR = frozenset(
    re.findall(
        r"\w+",
        """a an the and or but if of to in on at by for with from as about into than then so
        is am are was were be been being do does did has have had would could should
        i me my you your he him his she her it its we our they them their
        this that these those there what which who whom whose when where why how""",
    )
)


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer

    stemmer, lock = snowballstemmer.stemmer("english"), threading.Lock()

    @lru_cache(maxsize=2**16)
    def stem(word: str) -> str:
        with lock:  # A stemmer has state.
            return str(stemmer.stemWord(word))

    return stem


def _runs(text: str) -> list[tuple[str, str]]:
    """Each run of an unspaced script, or else each word, without case or Latin accents."""
    text = text.casefold()
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
        text = unicodedata.normalize("NFC", bare).casefold()
    return re.findall(_WORDS, text)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _terms(text: str) -> list[str]:
    stem = _stemmer()
    if text.isascii():
        return list(map(stem, _ASCII_WORDS.findall(text.lower())))
    terms: list[str] = []
    for run, word in _runs(text):
        terms += [stem(word)] if word else [*run, *_pairs(run)]
    return terms


def _query_terms(query: str) -> list[str]:
    """Words of grammar count only in a query that has no others."""
    runs, stem = _runs(query), _stemmer()
    terms: list[str] = []
    for run, word in [pair for pair in runs if pair[1] not in _GRAMMAR] or runs:
        # A Han character can be a word by itself, which a letter or a kana is not.
        han = [letter for letter in run if "\u3400" <= letter <= "\u9fff"]
        terms += [stem(word)] if word else [*(_pairs(run) or [run]), *han]
    return list(dict.fromkeys(terms))


class Document(Protocol):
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
    """An inverted index that catches up with a character's memories when it is searched."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._edit: Edit | None = None
        self._contents: dict[str, Prose] = {}
        self._lengths: dict[str, int] = {}
        self._postings: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._claims: dict[str, tuple[str, ...]] = {}
        self._length = 0
        self._weights: dict[str, dict[str, float]] = {}
        self._weighed_without: Collection[str] = ()

    def edited(self, memory: str, before: Edit | None) -> Edit:
        """An index that is not in use keeps no trail, and compares every memory when it next is."""
        in_use = self._edit and before and before.depth < _TRAIL
        return Edit(memory, before if in_use else None)

    def scores(
        self,
        query: str,
        edit: Edit | None,
        documents: Mapping[str, Document],
        gated: Callable[[tuple[str, ...]], bool] | None,
    ) -> dict[str, float]:
        """The score of each memory that matches. Gated ones count for nothing, even as figures."""
        with self._lock:
            if edit and edit is not self._edit:
                for name in self._stale(edit, documents):
                    self._refresh(name, documents.get(name))
                self._edit, self._weights, edit.before, edit.depth = edit, {}, None, 0
            without = {n for n, claims in self._claims.items() if gated(claims)} if gated else set()
            if without != self._weighed_without:
                self._weighed_without, self._weights = without, {}
            found = [self._weigh(term) for term in _query_terms(query) if term in self._postings]
        found.sort(key=len)
        scores = found.pop().copy() if found else {}
        for weights in found:
            for name, weight in weights.items():
                scores[name] = scores.get(name, 0.0) + weight
        return scores

    def _weigh(self, term: str) -> dict[str, float]:
        if term not in self._weights:
            lengths, without, counts = self._lengths, self._weighed_without, self._postings[term]
            if without:
                counts = {name: n for name, n in counts.items() if name not in without}
            total = len(lengths) - len(without)
            length = self._length - sum(lengths[name] for name in without)
            # Rounded, since a logarithm's last bit differs between CPUs.
            rarity = round(math.log(1 + (total - len(counts) + 0.5) / (len(counts) + 0.5)), 9)
            top, flat, slope = rarity * (K1 + 1), K1 * (1 - B), K1 * B * total / (length or 1)
            self._weights[term] = {
                name: top * n / (n + flat + slope * lengths[name]) for name, n in counts.items()
            }
        return self._weights[term]

    def _stale(self, edit: Edit | None, documents: Mapping[str, Document]) -> Iterable[str]:
        names = []
        while edit and edit is not self._edit:
            names.append(edit.memory)
            edit = edit.before
        return names if edit else {*self._contents, *documents}

    def _refresh(self, name: str, document: Document | None) -> None:
        before, now, postings = (
            self._contents.get(name),
            document and document.content,
            self._postings,
        )
        self._claims.pop(name, None)
        if document and document.claims:
            self._claims[name] = document.claims
        if before and before != now:
            del self._contents[name]
            self._length -= self._lengths.pop(name)
            for term in set(_terms(before.text)):
                del postings[term][name]
                if not postings[term]:
                    del postings[term]
        if document and before != now:
            terms = _terms(document.content.text)
            self._contents[name], self._lengths[name] = document.content, len(terms)
            self._length += len(terms)
            for counts in map(postings.__getitem__, terms):
                counts[name] = counts.get(name, 0) + 1
