"""English stems, by the Porter2 rules as Snowball 3.1 has them.

A hook may act on what `bm25` finds, so digests rest on these rules, and they must never change.
The libraries revise theirs from one release to the next.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache


def _table(pairs: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+):(\w*)", pairs))


_IRREGULAR = _table(
    """andes:andes atlas:atlas bias:bias cosmos:cosmos early:earli gently:gentl howe:howe idly:idl
    news:news only:onli singly:singl skies:sky skis:ski sky:sky ugly:ugli"""
)
_STEP_2 = _table(
    """anci:ance enci:ence ogi:og ogist:og li: bli:ble alli:al fulli:ful lessli:less ousli:ous
    entli:ent aliti:al biliti:ble iviti:ive tional:tion ational:ate alism:al ation:ate ization:ize
    izer:ize ator:ate iveness:ive fulness:ful ousness:ous"""
)
_STEP_3 = _table("icate:ic ative: alize:al iciti:ic ical:ic tional:tion ational:ate ful: ness:")
_STEP_4 = _table(
    "ic: ance: ence: able: ible: ate: ive: ize: iti: al: ism: ion: er: ous: ant: ent: ment: ement:"
)
_ONLY_AFTER = {"ogi": "l", "li": "cdeghkmnrt", "ion": "st"}
_SYLLABLE = "[^aeiouy]*[aeiouy]+[^aeiouy]"
_REGIONS = re.compile(
    f"(arsen|commun|emerg|gener|inter|later|organ|past|univers|{_SYLLABLE})?({_SYLLABLE})?"
)
_LONGEST_CACHED = 48
_VOWEL = re.compile("[aeiouy]")
_SHORT = re.compile("([^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$")


def _singular(word: str) -> str:
    word = word.removesuffix("'s")
    if word.endswith(("ied", "ies")):
        return word[:-2] if len(word) > 4 else word[:-1]
    if word.endswith("sses"):
        return word[:-2]
    is_plural = word[-1] == "s" and not word.endswith(("ss", "us")) and _VOWEL.search(word[:-2])
    return word[:-1] if is_plural else word


def _without_tense(word: str, r1: int) -> str:
    if not (ending := re.search("(eed|ed|ing)(ly)?$", word)):
        return word
    root = word[: ending.start()]
    if ending[1] == "eed":
        return word if len(root) < r1 or root in ("succ", "proc", "exc") else f"{root}ee"
    if ending[0] == "ing" and re.fullmatch("[^aeiouy]y", root):
        return f"{root[0]}ie"
    is_noun = ending[0] == "ing" and root in ("even", "cann", "inn", "earr", "herr", "out")
    if is_noun or not _VOWEL.search(root):
        return word
    if re.search(r"(?<!^[aeo])([bdfgmnprt])\1$", root):
        return root[:-1]
    lacks_e = root.endswith(("at", "bl", "iz")) or (len(root) == r1 and _SHORT.search(root))
    return f"{root}e" if lacks_e else root


def _replaced(word: str, suffixes: Mapping[str, str], region: int) -> str:
    """Only the longest suffix counts, and only if it lies in the region."""
    for start in range(max(0, len(word) - 7), len(word) - 1):
        if (suffix := word[start:]) in suffixes:
            before = word[start - 1]
            if start >= region and before in _ONLY_AFTER.get(suffix, before):
                return word[:start] + suffixes[suffix]
            break
    return word


def cached_if_short(rule: Callable[[str], str]) -> Callable[[str], str]:
    """A pasted page may be all one word, and a cache of those would have no bound."""
    cached = lru_cache(maxsize=2**16)(rule)
    return lambda word: cached(word) if len(word) <= _LONGEST_CACHED else rule(word)


@cached_if_short
def stem(word: str) -> str:
    """Of a word in lower case, with no apostrophe at either end."""
    if len(word) < 3 or word in _IRREGULAR:
        return _IRREGULAR.get(word, word)
    if "y" in word:  # Y is a y that serves as a consonant.
        word = re.sub("(^|[aeiouy])y", r"\1Y", word)
    regions = _REGIONS.match(word)
    assert regions
    r1, r2 = (regions.end(n) if regions[n] else len(word) for n in (1, 2))
    word = _without_tense(_singular(word), r1)
    if len(word) > 2 and word[-1] in "yY" and word[-2] not in "aeiouy":
        word = f"{word[:-1]}i"
    word = _replaced(word, _STEP_2, r1)
    word = _replaced(word, _STEP_3, r2 if word.endswith("ative") else r1)
    word = _replaced(word, _STEP_4, r2)
    root = word[:-1]
    if len(root) >= r2:
        word = root if word.endswith(("e", "ll")) else word
    elif word[-1] == "e" and len(root) >= r1 and not _SHORT.search(root):
        word = root
    return word.replace("Y", "y")


def opening_of(stem: str) -> str:
    """What every word with this stem begins with. The rules add no letters but these."""
    return stem.rstrip("eily") or stem[0]
