"""Claims, and when they conflict or imply one another."""

from functools import lru_cache
from typing import Literal
from weakref import WeakValueDictionary

THINKS = "thinks"
LONGEST_CACHED = 200
"""No cache keeps a claim of more characters alive."""


class Claim:
    """`[not] subject predicate [object]`, or the bare id of a fact that has only content.

    Claims that can conflict or imply one another share a `topic`. A set of claims that are free of
    conflict files each under its `keys`, and finds those that bear on a claim under its `near`.
    """

    __slots__ = (
        "__weakref__",
        "_near",
        "code",
        "head",
        "inner",
        "keys",
        "object",
        "positive",
        "predicate",
        "size",
        "subject",
        "text",
        "topic",
    )

    def __init__(self, code: str) -> None:
        """`code` is the stored form: `1` or `*` for the cardinality, and then the text."""
        self.code = code
        self.text = code[1:]
        self.size = len(self.text) * (1 if code.isascii() else 4)
        """Its bytes in a write. One wide character widens a whole string, and a claim has many."""
        self.positive = not self.text.startswith("not ")
        body = self.text if self.positive else self.text[4:]
        words: list[str | None] = [*body.split(" ", 2), None, None]
        self.subject = body.partition(" ")[0]
        self.predicate, self.object = words[1], words[2]
        self.inner: Claim | None = None
        self.topic: str = body
        if self.predicate == THINKS:
            self.inner = decoded(f"{code[0]}{self.object}")
            self.topic = f"{self.subject} {THINKS} {self.inner.topic}"
        elif code[0] == "1":
            self.topic = f"{self.subject} {self.predicate}"
        self.head = f"\0{self.topic}" if code[0] == "1" else None
        """The key of whichever one claim on the topic has no `not` in it."""
        is_head = self.positive and (self.inner is None or len(self.inner.keys) > 1)
        self.keys: tuple[str, ...] = (
            (self.text, self.head) if self.head and is_head else (self.text,)
        )
        self._near: tuple[str, ...] = ()

    @property
    def near(self) -> tuple[str, ...]:
        if not self._near:
            self._near = (self.text, *self._negations(), *([self.head] if self.head else []))
        return self._near

    def _negations(self) -> list[str]:
        within = self.inner._negations() if self.inner and self.positive else []
        opposite = f"not {self.text}" if self.positive else self.text[4:]
        return [opposite, *(f"{self.subject} {THINKS} {it}" for it in within)]

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Claim) and self.text == other.text)

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"Claim({self.text!r})"

    @property
    def depth(self) -> int:
        return self.inner.depth + 1 if self.inner else 0

    @property
    def core(self) -> "Claim":
        """What is left when every `thinks` is taken off."""
        return self.inner.core if self.inner else self

    @property
    def terms(self) -> tuple[str, str, str]:
        """What a mind's index files it under: its predicate, alone and with each argument."""
        name, rest = self.predicate or "", self.core.predicate if self.inner else self.object
        return name, f"{name} {self.subject}", f"{name}  {rest}"

    def negated(self) -> "Claim":
        return decoded(self.code[0] + (f"not {self.text}" if self.positive else self.text[4:]))

    def thought_by(self, thinker: str) -> "Claim":
        return decoded(f"{self.code[0]}{thinker} {THINKS} {self.text}")

    def contains(self, other: "Claim") -> bool:
        """Whether it is that claim, or about who thinks so."""
        return self == other or bool(self.inner and self.inner.contains(other))

    def is_about(self, name: str) -> bool:
        return name in (self.subject, self.object) or bool(self.inner and self.inner.is_about(name))

    def negates(self, other: "Claim") -> bool:
        return (
            self.topic == other.topic
            and self.object == other.object
            and self.positive != other.positive
        )

    def conflicts(self, other: "Claim") -> bool:
        if self.topic != other.topic:
            return False
        if not (self.positive and other.positive):
            return self.negates(other)
        if self.inner and other.inner:
            return self.inner.conflicts(other.inner)
        return self.object != other.object

    def implies(self, other: "Claim") -> bool:
        """`key in jar` implies `not key in box` when `in` has cardinality one."""
        return (
            self.topic == other.topic
            and self.inner is None
            and self.positive
            and not other.positive
            and self.object != other.object
        )

    def bears_on(self, other: "Claim") -> Literal["same", "implied", "opposite", "other-value", ""]:
        """What holding this claim says about `other`."""
        if self.text == other.text:
            return "same"
        if self.implies(other):
            return "implied"
        if self.negates(other):
            return "opposite"
        return "other-value" if self.conflicts(other) else ""


_short = lru_cache(maxsize=2**17)(Claim)
_long = WeakValueDictionary[str, Claim]()


def decoded(code: str) -> Claim:
    """One object for a claim, however many hold it."""
    if len(code) <= LONGEST_CACHED:
        return _short(code)
    return _long.get(code) or _long.setdefault(code, Claim(code))


def claim_of(*words: str | None, single: bool = False) -> Claim:
    return decoded(("1" if single else "*") + " ".join(word for word in words if word))


class Consistent(dict[str, Claim]):
    """Claims that are being gathered, no two of which may conflict."""

    def rival_of(self, claim: Claim) -> Claim | None:
        """One that conflicts with it. If there is none, the claim is added."""
        for key in claim.near:
            if (other := self.get(key)) and other.conflicts(claim):
                return other
        self.update(dict.fromkeys(claim.keys, claim))
        return None
