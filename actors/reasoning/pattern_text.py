"""Reading the patterns and the names in one rule, goal, action or arc."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Annotated

from ..state.claim_text import (
    deeper,
    id_in_text,
    object_in_text,
    parse_claim,
    predicate_named,
    statement,
)
from ..state.claims import THINKS, Claim
from ..state.definitions import PatternRecord
from ..state.stage import Stage
from ..state.stage_records import ANYTHING, ENTITIES
from ..values import limits
from ..values.errors import InvalidError, Within, did_you_mean, quoted
from ..values.fields import ClaimParts, ClaimRef, Label, nfc
from .patterns import ME, VARIABLE, is_variable

PatternRef = Annotated[
    str | ClaimParts, "A claim that may have `$variables` for its subject or object, or be one."
]
Who = Annotated[
    Sequence[Label] | None,
    "Characters, groups or the id of a `count`. By default, every persona and secondary.",
]


def pattern_of(claim: Claim) -> PatternRecord:
    """The pattern that only this claim matches."""
    inner = pattern_of(claim.inner) if claim.inner else None
    return PatternRecord(
        subject=claim.subject,
        predicate=claim.predicate,
        object=None if inner else claim.object,
        positive=claim.positive,
        single=claim.head is not None,
        inner=inner,
    )


def _joins(word: str) -> bool:
    return word in ("and", "or") or word.endswith(",")


class Reader:
    """`stage` has all that the scenario ever declares, and `counts` the ids of its `count`s."""

    def __init__(self, stage: Stage, counts: Collection[str] = ()) -> None:
        self.stage, self._counts = stage, counts
        self.is_claim: dict[str, bool] = {ME: False}
        """For each variable so far, whether it stands for a whole claim."""

    def variable(self, word: str, *, is_claim: bool = False) -> str:
        if not VARIABLE.fullmatch(word):
            raise InvalidError(
                f"{quoted(word)} is not a variable. One is `$` and a word, such as $x."
            )
        if self.is_claim.setdefault(word, is_claim) != is_claim:
            raise InvalidError(
                f"{word} cannot stand both for a whole claim and for a subject or an object. "
                "Use another variable for one of them."
            )
        return word

    def term(
        self, word: str | None, types: frozenset[str] = ENTITIES, what: str = "character"
    ) -> str | None:
        """A variable, or the id of something declared."""
        if word is None:
            return None
        return self.variable(word) if is_variable(word) else self.stage.find(word, types, what).id

    def names(self, names: Sequence[str], *, any_kind: bool = False) -> tuple[str, ...]:
        """Ids, among which a group's or a `count`'s stands for its members."""
        stage, found = self.stage, []
        for index, name in enumerate(names):
            with Within((index,)):
                if name in self._counts and name not in stage.entities:
                    found.append(name)
                else:
                    found.append(
                        stage.find(name, ANYTHING, "character, thing or space").id
                        if any_kind
                        else stage.character(name).id
                    )
        return tuple(dict.fromkeys(found))

    def pattern(self, given: PatternRef | ClaimRef) -> PatternRecord:
        assert isinstance(given, str | ClaimParts)
        text = given if isinstance(given, str) else self._text(given)
        limits.at_most(limits.CLAIM_CHARS, len(text), "characters in a claim")
        return self._from_words(nfc(text).split(), 0)

    def matter(self, given: PatternRef) -> str | PatternRecord:
        """What a question is about: an id, or else a pattern."""
        stage = self.stage
        if (
            not isinstance(given, str)
            or (word := nfc(given).strip()) in stage.facts
            or is_variable(word or " ")
        ):
            return self.pattern(given)
        return (
            stage.id_of(word)
            if stage.lookup(word) or len(word.split()) == 1
            else self.pattern(word)
        )

    def _text(self, parts: ClaimParts) -> str:
        def id_of(word: str) -> str:
            return word if is_variable(word) else self.stage.id_of(word)

        rest, predicate = parts.object or "", self.stage.predicates.get(parts.predicate)
        if isinstance(rest, ClaimParts):
            rest = self._text(rest)
        elif rest and predicate and predicate.object == "entity":
            rest = id_of(rest)
        return f"{'' if parts.polarity else 'not '}{id_of(parts.subject)} {parts.predicate} {rest}"

    def _from_words(self, words: list[str], depth: int) -> PatternRecord:
        if not any(map(is_variable, words)):
            return pattern_of(parse_claim(self.stage, " ".join(words)))
        positive = words[0] != "not"
        subject, *rest = words[not positive :]
        if not rest:
            return PatternRecord(
                subject, positive=positive, variables=(self.variable(subject, is_claim=True),)
            )
        if is_variable(rest[0]):
            raise InvalidError(
                f"a predicate cannot be a variable, as {rest[0]} is. Name it, or let one "
                "variable stand for the whole claim."
            )
        if rest[0] == "not" and rest[0] not in self.stage.predicates:
            moved = " ".join(["not", subject, *rest[1:]])
            raise InvalidError(f"`not` goes before the subject. Write {quoted(moved)}.")
        if any(is_variable(it) and _joins(before) for before, it in pairwise(rest)):
            raise InvalidError(
                f"{quoted(' '.join(words))} is more than one pattern. Make each an item of the "
                "list, as in [$x muddy, $x late]. For `or`, write two rules."
            )
        own = [self.variable(subject)] if is_variable(subject) else []
        subject = subject if own else id_in_text(self.stage, subject)
        if rest[0] == THINKS:
            inner = self._from_words(rest[1:], deeper(depth))
            return PatternRecord(
                subject=subject,
                predicate=THINKS,
                positive=positive,
                single=inner.single,
                variables=tuple(dict.fromkeys((*own, *inner.variables))),
                inner=inner,
            )
        predicate, text = predicate_named(self.stage, rest[0], rest[1:2]), " ".join(rest[1:])
        if len(rest) == 2 and is_variable(text):
            own.append(self.variable(text))
        elif inside := next(filter(is_variable, rest), None):
            raise InvalidError(
                f"a variable stands for a whole object, and {inside} is only a part of "
                f"{quoted(text)}."
            )
        else:
            text = object_in_text(self.stage, predicate, rest[1:])
        statement(subject, predicate, text)
        return PatternRecord(
            subject=subject,
            predicate=predicate.id,
            object=text or None,
            positive=positive,
            single=predicate.single,
            variables=tuple(dict.fromkeys(own)),
        )


def need_bound(
    wanted: Collection[str],
    bound: Collection[str],
    repair: str = "Add a clause to `if` that has it.",
) -> None:
    for variable in sorted(wanted):
        if variable != ME and variable not in bound:
            raise InvalidError(f"nothing binds {variable}.{did_you_mean(variable, bound, repair)}")
