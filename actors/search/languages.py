"""The forms under which a word is filed, in each language and script.

Two words match if they share a form. English is stemmed later, and only as far as a query needs.
"""

import re
import unicodedata
from typing import Annotated

import Stemmer

from ..values.errors import InvalidError, did_you_mean, quoted
from ..values.fields import Tidy, fold

ENGLISH = "english"
_CODES: dict[str, str] = dict(
    re.findall(
        r"(\w+):(\w+)",
        """ar:arabic hy:armenian eu:basque ca:catalan cs:czech da:danish nl:dutch en:english
        eo:esperanto et:estonian fi:finnish fr:french de:german el:greek hi:hindi hu:hungarian
        id:indonesian ga:irish it:italian lt:lithuanian ne:nepali no:norwegian fa:persian pl:polish
        pt:portuguese ro:romanian ru:russian sr:serbian st:sesotho es:spanish sv:swedish ta:tamil
        tr:turkish yi:yiddish""",
    )
)
_OF_SCRIPT = {
    "ARABIC": ("arabic", "persian"),
    "ARMENIAN": ("armenian",),
    "CYRILLIC": ("russian", "serbian"),
    "DEVANAGARI": ("hindi", "nepali"),
    "GREEK": ("greek",),
    "HEBREW": ("", "yiddish"),
    "TAMIL": ("tamil",),
}
"""A script's own stemmer, then any other that the scenario's `language` may put in its place."""
_ACCENTS = re.compile("[\u0300-\u036f\u0653-\u0655]")
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ıłøđðħŧךםןףץٱةىیک", "iloddhtכמנפצاهييك", strict=True))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
)
_JOINED_ON = {"ARABIC": "[وف]?(?:لل|[بكل]?(?:ال)?)", "HEBREW": "ו?(?:כ?ש)?[בכלמ]?ה?"}
"""Conjunctions, prepositions and articles."""
_ENDINGS = {"CYRILLIC": "[аеиоуыьюяіє]", "HEBREW": "ימ|ות|[היו]", "ARABIC": "ات"}
"""Those that Snowball lacks, or takes too much with: it gives Ивана and Ивану different stems."""


def _language(text: str) -> str:
    name: str = _CODES.get(fold(text), fold(text))
    names = list(_CODES.values())
    if name not in names:
        repair = did_you_mean(text, names, f"The choices are {', '.join(names)}.")
        raise InvalidError(f"there is no stemmer for {quoted(text)}.{repair}")
    return name


Language = Annotated[
    str, Tidy(_language), "How words in Latin script are stemmed, such as `french` or `fr`."
]


def _bare(word: str) -> str:
    unmarked = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", unmarked).translate(_PLAIN_LETTERS)


def forms_of(word: str, language: str, *, is_sought: bool = False) -> list[str]:
    """Of a word in lower case. Stemmers need its accents, and a player may have left them out."""
    script, bare = unicodedata.name(word[0], "").partition(" ")[0], _bare(word)
    if choices := _OF_SCRIPT.get(script):
        language = language if language in choices else choices[0]
    elif language == ENGLISH:
        return [bare]
    # Too little of a word that is sought would find unrelated ones, unless it had an article.
    least = 3 if is_sought and not bare.startswith(("ה", "ال")) else 2
    joined, ending = _JOINED_ON.get(script, ""), _ENDINGS.get(script)
    forms = [bare]
    forms += [bare[n:] for n in range(1, 6) if joined and re.fullmatch(joined, bare[:n])]
    forms += [re.sub(f"(?<=...)(?:{ending})$", "", it) for it in forms if ending]
    if language:  # One stemmer may not be shared between threads, and costs little to make.
        forms += map(_bare, Stemmer.Stemmer(language, 0).stemWords([word, bare]))
    return list(dict.fromkeys(it for it in forms if it and (it == bare or len(it) >= least)))
