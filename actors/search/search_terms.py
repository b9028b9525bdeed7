"""Finding the words in a memory or a query, in any script."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, partial

from .languages import ENGLISH, forms_of
from .stems import cached_if_short, stem

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"  # kana and Han
    "\uac00-\ud7a3"  # Hangul, whose words carry their particles
)
_LETTER = rf"(?:(?![{_UNSPACED}])[^\W_]|[\u0900-\u0963\u0966-\u0dff])"
_WORDS = rf"([{_UNSPACED}]+)|({_LETTER}+(?:'{_LETTER}+)*)"
"""Compiled on first use, since its ranges take a while."""
_OPTIONAL = (
    "[\u00ad\u200d\u0300-\u036f"  # soft hyphens, joiners, and stress marks
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]"  # Arabic vowels, and its long stroke
)
_APOSTROPHE = r"'(?:(?<=[ ']')|(?:[sdm]|ll|re|ve)(?=[ '])|(?!(?<=n')t[ ']))"
"""It parts two words, and takes an English `'s` or `'ll` with it. `won't` is not `won`."""
_ELIDED = r"\b(?:[cdjlmnost]|qu|un|(?:a|da|de|ne|su)ll)['’ʼ](?=\w\w)"
_PARTICLE = (
    "([\uac00-\ud7a3])(?:에게서?|에서?|한테|으?로|까지|부터|처럼|보다|하고|이?[랑나야다]|[와과])?"
    "[은는이가을를의도만]?"
)
END = b"\xff"
"""Parts one text from the next. UTF-8 never has it."""
_ONLY_LETTERS = bytes(
    it if it > 127 or chr(it).isalnum() or chr(it) == "'" else ord(" ") for it in range(256)
).lower()
_TYPOGRAPHY = re.compile("[–—‘“”…]")
_GRAMMAR = frozenset(
    re.findall(
        r"\w+",
        """a an the and or but if of to in on at by for with from as about into than then so
        is am are was were be been being do does did has have had would could should
        i me my you your he him his she her it its we our they them their
        this that these those there what which who whom whose when where why how""",
    )
)


def _runs(text: str, language: str) -> list[tuple[str, str]]:
    """Each run of an unspaced script, or else each word, without case or optional marks."""
    if language == "turkish":
        text = text.replace("I", "ı")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("’", "'").replace("ʼ", "'"))
        text = re.sub(_OPTIONAL, "", unicodedata.normalize("NFC", text.casefold()))
    return [
        (run, part)
        for run, word in re.findall(_WORDS, text.casefold())
        for part in (re.sub(_APOSTROPHE, " ", f" {word} ").split() if "'" in word else [word])
    ]


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _forms_in(language: str, text: str) -> str:
    """A run of an unspaced script gives each letter, and each pair of them."""
    return " ".join(
        " ".join(forms_of(word, language) if word else [*run, *_pairs(run)])
        for run, word in _runs(text, language)
    )


@cache
def _cached_forms(language: str) -> Callable[[str], str]:
    return cached_if_short(partial(_forms_in, language))


def _spaced(text: str, language: str) -> str:
    text = _TYPOGRAPHY.sub(" ", text.replace("’", "'"))
    if language == ENGLISH and text.isascii():
        return text
    return " ".join(map(_cached_forms(language), text.split()))


def words_of(texts: Iterable[str], language: str) -> bytes:
    """The words' forms in UTF-8, with a space on each side, and `END` between texts.

    English in ASCII needs no folding, so one table finds the words of all such texts at once.
    """
    is_english = language == ENGLISH
    encoded = [
        (text if is_english and text.isascii() else _spaced(text, language)).encode()
        for text in texts
    ]
    spaced = (b" %s " % (b" %s " % END).join(encoded)).translate(_ONLY_LETTERS)
    return re.sub(_APOSTROPHE.encode(), b" ", spaced) if b"'" in spaced else spaced


def term_of(form: str, language: str) -> str:
    return stem(form) if language == ENGLISH else form


def terms_of(text: str, language: str = ENGLISH) -> list[str]:
    return [term_of(form.decode(), language) for form in words_of([text], language).split()]


def query_terms(query: str, language: str = ENGLISH) -> list[str]:
    return list(dict.fromkeys(term for terms in query_words(query, language) for term in terms))


def query_words(query: str, language: str) -> list[tuple[str, ...]]:
    """For each word, the terms of which any will do.

    Words of grammar, and what is elided before an apostrophe, count only if there are no others.
    """
    runs = _runs(re.sub(_ELIDED, " ", query, flags=re.IGNORECASE), language)
    grammar = _GRAMMAR if language == ENGLISH else ()
    terms: list[tuple[str, ...]] = []
    for run, word in [pair for pair in runs if pair[1] not in grammar] or runs:
        if word:
            forms = forms_of(word, language, is_sought=True)
            terms.append(tuple(term_of(it, language) for it in forms))
            continue
        # A Han character can be a word by itself, and so can a Korean syllable before a particle.
        whole = [letter for letter in run if "\u3400" <= letter <= "\u9fff"]
        whole += noun.groups() if (noun := re.fullmatch(_PARTICLE, run)) else ()
        terms += [(it,) for it in (*(_pairs(run) or [run]), *whole)]
    return list(dict.fromkeys(terms))
