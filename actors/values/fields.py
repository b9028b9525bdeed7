"""The types of input fields. Their marks drive conversion, reference checks and JSON Schema.

Text at the end of an `Annotated` describes the field, for editors' hints and OpenAPI.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from attrs import frozen

from . import limits
from .errors import InvalidError, quoted


class Plain(str):
    """An unquoted scalar from a file or a command line: its field's type decides what it is."""

    __slots__ = ()


class Bounds(NamedTuple):
    low: float
    high: float
    above_low: bool = False


@frozen
class Tidy:
    """Checks text and gives its one spelling."""

    rule: Callable[[str], str]


@frozen
class Form:
    """Input that has a reader of its own."""

    name: str


@frozen
class Ref:
    """Names something that must have been declared."""

    kind: Literal[
        "character",
        "persona",
        "entity",
        "space",
        "anything",
        "claim",
        "predicate",
        "condition",
        "matter",
        "clue",
        "thing",
        "action",
        "arc",
    ]


def fold(key: str) -> str:
    """The form in which keys and enumerated values are compared."""
    return key.strip().replace("_", "").replace("-", "").casefold()


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def as_name(text: str) -> str:
    """The form in which names are kept and compared."""
    return " ".join(nfc(text).split())


GENERATED_ID = re.compile(r"(held|event|fact|memory|session)\.\d+")


def _word(text: str) -> str:
    word = nfc(text).strip()
    limits.at_most(limits.ID_CHARS, len(word), "characters in an id")
    if len(word.split()) != 1 or any(unicodedata.category(letter) == "Cc" for letter in word):
        repair = f" Try {quoted('-'.join(word.split()))}." if " " in word else ""
        raise InvalidError(f"an id is one word, and {quoted(text)} is not.{repair}")
    return word


def _id(text: str) -> str:
    word = _word(text)
    if word == "not":
        raise InvalidError("'not' negates a claim, so it cannot be an id.")
    if GENERATED_ID.fullmatch(word):
        raise InvalidError(f"ids of the form {quoted(word)} are generated. Choose another.")
    return word


def label(text: str) -> str:
    label = as_name(text)
    limits.at_most(limits.CLAIM_CHARS, len(label), "characters in a name")
    return _content(label)


def _door(text: str) -> str:
    return fold(text) if fold(text) in ("open", "hidden") else label(text)


def _content(text: str) -> str:
    if not text.strip():
        raise InvalidError("this cannot be blank.")
    return text


WHOLE = 2**63 - 1
TIME, DATA, ROSTER = Form("time"), Form("data"), Form("roster")

Unit = Annotated[float, Bounds(0, 1)]
Signed = Annotated[float, Bounds(-1, 1)]
Amount = Annotated[float, Bounds(0, 1e15)]
Positive = Annotated[float, Bounds(0, 1e15, above_low=True)]
Whole = Annotated[int, Bounds(-WHOLE, WHOLE)]
Count = Annotated[int, Bounds(0, WHOLE)]
Several = Annotated[int, Bounds(1, WHOLE)]
Id = Annotated[str, Tidy(_id), "One word that identifies it."]
Label = Annotated[str, Tidy(label)]
Door = Annotated[str, Tidy(_door)]
"""A connection's `accessibility`, or a word in a character's `access`."""
Content = Annotated[str, Tidy(_content), "The text."]
Time = Annotated[int | str | datetime | date, TIME]
Data = Annotated[Mapping[str, Any], DATA, "Data of your own."]
Traits = Annotated[
    Mapping[Label, Unit], "Freely named numbers from 0 to 1. One that is not given is 0.5."
]
When = Count | str
"""A tick or a bookmark."""

CharacterRef = Annotated[str, Ref("character"), "A character, by id or name."]
EntityRef = Annotated[str, Ref("entity"), "A character or a thing, by id or name."]
SpaceRef = Annotated[str, Ref("space"), "A space, by id or name."]
ThingRef = Annotated[str, Ref("thing"), "A thing, by id or name."]
PredicateRef = Annotated[str, Ref("predicate"), "The id of a predicate."]
AnyRef = Annotated[str, Ref("anything")]
"""A character, a thing or a space."""
HolderRef = Annotated[CharacterRef, "The character whose mind it is, by id or name."]
Salience = Annotated[Unit, "How much it matters to the character."]
Confidence = Annotated[Unit, "How sure the holder is."]
Pinned = Annotated[bool, "What is pinned never fades."]
MaxEvents = Annotated[Count, "How many of the latest events to include."]

_T = TypeVar("_T")
Roster = Annotated[Mapping[Id, _T], ROSTER]
"""Declarations by id. A plain list of ids will do."""

Attitude = Literal["knows", "believes", "suspects", "remembers"]
Accessibility = Literal["available", "suppressed", "inaccessible"]
How = Literal["witnessed", "told", "revealed", "authored", "inferred", "evidence"]
Visibility = Literal["ordinary", "public", "secret", "rumor"]
CaptureType = Literal[
    "dialogue", "choice", "quest", "relationship", "inventory", "achievement", "world", "custom"
]
MemoryType = Literal["episodic", "semantic", "relationship", "world"]


RESERVED_EVENTS = {"tell": "tell", "move": "move", "phase": "set_phase"}
"""Each type of event that only the world logs, and the operation that does."""


def spellings(event_type: str) -> set[str]:
    """A built-in type of event is found however it is spelt, and a user's own as typed."""
    built_in = fold(event_type) in (*get_args(CaptureType), *RESERVED_EVENTS, "scene")
    return {event_type, fold(event_type)} if built_in else {event_type}


@frozen
class ClaimParts:
    """A claim by its parts, which unlike its text form may use names."""

    subject: Annotated[str, "The character, thing or space that the claim is about."]
    predicate: Annotated[str, "The id of a predicate."]
    object: Annotated[
        "str | ClaimParts | None", "An entity, a value, or for `thinks` another claim."
    ] = None
    polarity: Annotated[bool, "False negates the claim."] = True


ClaimRef = Annotated[
    str | ClaimParts | Mapping[str, Any],
    Ref("claim"),
    "`[not] subject predicate [object]`, or a fact's id.",
]


# A field that holds converted classes is given by callers as plain data. As attrs converters,
# these three say so to type checkers.
def entry(value: Mapping[str, Any] | None) -> Any:
    return value


def entries(value: Sequence[Mapping[str, Any] | str]) -> Any:
    return value


def roster(value: Sequence[Mapping[str, Any] | str] | Mapping[str, Any] | None) -> Any:
    return value


def description_of(kind: Any) -> str | None:
    """The last words in a field's type, or in that of its first member if it has none."""
    if get_origin(kind) in (Union, UnionType):
        kind = get_args(kind)[0]
    words = (it for it in reversed(getattr(kind, "__metadata__", ())) if isinstance(it, str))
    return next(words, None)
