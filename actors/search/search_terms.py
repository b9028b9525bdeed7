"""Finding the words in a memory or a query, in any script."""

import re
import unicodedata
from collections.abc import Iterable

from .stems import stem

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"  # kana and Han
    "\uac00-\ud7a3"  # Hangul, whose words carry their particles
)
_MARKS = "\u0900-\u0963\u0966-\u0dff\u0591-\u05bd\u064b-\u065f"
_LETTER = rf"(?:(?![{_UNSPACED}])[^\W_]|[{_MARKS}])"
_WORDS = rf"([{_UNSPACED}]+)|({_LETTER}+(?:'{_LETTER}+)*)"
"""Compiled on first use, since its ranges take a while."""
END = b"\xff"
"""Parts one text from the next. UTF-8 never has it."""
_ONLY_LETTERS = bytes(
    it if it > 127 or chr(it).isalnum() or chr(it) == "'" else ord(" ") for it in range(256)
).lower()
_LOOSE_APOSTROPHE = re.compile(b"'(?:(?=[ '])|(?<=[ ']'))")
_TYPOGRAPHY = re.compile("[–—‘“”…]")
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


def _runs(text: str) -> list[tuple[str, str]]:
    """Each run of an unspaced script, or else each word, without case or Latin accents."""
    text = text.casefold()
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
        text = unicodedata.normalize("NFC", bare).casefold()
    return re.findall(_WORDS, text)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _spaced(text: str) -> str:
    """A run of an unspaced script gives each letter, and each pair of them."""
    text = _TYPOGRAPHY.sub(" ", text.replace("’", "'"))
    if text.isascii():
        return text
    return " ".join(word or " ".join([*run, *_pairs(run)]) for run, word in _runs(text))


def words_of(texts: Iterable[str]) -> bytes:
    """The words, not yet stemmed, in UTF-8 with a space on each side, and `END` between texts.

    ASCII needs no folding, so one table finds the words of all such texts at once.
    """
    encoded = [(text if text.isascii() else _spaced(text)).encode() for text in texts]
    spaced = (b" %s " % (b" %s " % END).join(encoded)).translate(_ONLY_LETTERS)
    return _LOOSE_APOSTROPHE.sub(b" ", spaced) if b"'" in spaced else spaced


def terms_of(text: str) -> list[str]:
    return [stem(word.decode()) for word in words_of([text]).split()]


def query_terms(query: str) -> list[str]:
    """Words of grammar count only in a query that has no others."""
    runs = _runs(query)
    terms: list[str] = []
    for run, word in [pair for pair in runs if pair[1] not in _GRAMMAR] or runs:
        # A Han character can be a word by itself, which a letter or a kana is not.
        han = [letter for letter in run if "\u3400" <= letter <= "\u9fff"]
        terms += [stem(word)] if word else [*(_pairs(run) or [run]), *han]
    return list(dict.fromkeys(terms))
