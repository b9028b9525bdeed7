"""Matching patterns to claims, and filling them in."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..state.claims import Claim, claim_of
from ..state.definitions import PatternRecord
from ..state.grounds import Role
from ..state.stage import Stage

Binding = Mapping[str, Any]
"""What each variable stands for: an id, a value or a `Claim`."""

ME = "$me"


def is_variable(term: str) -> bool:
    """`$5` is a price."""
    return term[:1] == "$" and term[1:2].isalpha() and " " not in term


def bind(binding: Binding, variable: str, value: object) -> Binding | None:
    """Different variables never stand for the same thing."""
    if variable in binding:
        return binding if binding[variable] == value else None
    return None if value is None or value in binding.values() else {**binding, variable: value}


def bind_term(binding: Binding, term: str | None, value: str | None) -> Binding | None:
    """A term that is left out takes anything."""
    if term is None or not is_variable(term):
        return binding if term in (None, value) else None
    return bind(binding, term, value)


def match(
    pattern: PatternRecord, claim: Claim, binding: Binding, *, loosely: bool = False
) -> Binding | None:
    """The binding under which a claim is the pattern.

    `loosely`, it is a part of any binding under which the claim could bear on the pattern.
    """
    variables, subject = pattern.variables, pattern.subject
    if pattern.predicate is None and variables:
        if pattern.positive:
            return bind(binding, subject, claim)
        return (
            binding
            if (claim.conflicts(binding[subject]) if subject in binding else loosely)
            else None
        )
    implies = (
        loosely and pattern.single and not (pattern.positive or pattern.inner) and claim.positive
    )
    if pattern.predicate != claim.predicate or (pattern.positive != claim.positive and not implies):
        return None
    found = (
        bind(binding, subject, claim.subject)
        if subject in variables
        else binding
        if subject == claim.subject
        else None
    )
    if found is None or implies:
        return found
    if pattern.inner and claim.inner:
        return match(pattern.inner, claim.inner, found, loosely=loosely)
    if pattern.object in variables:
        return bind(found, pattern.object or "", claim.object)
    return found if pattern.object == claim.object else None


def filled(pattern: PatternRecord, binding: Binding) -> Claim | None:
    """The claim that it makes, if every variable is bound. `not $c` makes the negation."""
    for variable in pattern.variables:
        if variable not in binding:
            return None
    subject = binding.get(pattern.subject, pattern.subject)
    if isinstance(subject, Claim):
        claim = subject
    elif pattern.inner:
        inner = filled(pattern.inner, binding)
        assert inner
        claim = inner.thought_by(subject)
    else:
        rest = binding.get(pattern.object or "", pattern.object)
        claim = claim_of(subject, pattern.predicate, rest, single=pattern.single)
    return claim if pattern.positive else claim.negated()


def is_sound(stage: Stage, claim: Claim) -> bool:
    """A variable that stood for a value cannot be put where an id belongs."""
    if claim.predicate is None:
        return True
    predicate = stage.predicates.get(claim.predicate)
    ids = [claim.subject, claim.object or ""][
        : 2 if predicate and predicate.object == "entity" else 1
    ]
    is_open = stage.settings.open_vocabulary
    if not all(it in stage.entities or (is_open and it and " " not in it) for it in ids):
        return False
    return is_sound(stage, claim.inner) if claim.inner else predicate is not None or is_open


def term_of(pattern: PatternRecord, binding: Binding) -> str | None:
    """The narrowest of `Claim.terms` that every match has. None if it could be any claim."""
    if pattern.is_variable:
        return None
    name, variables = pattern.predicate or "", pattern.variables
    if pattern.subject not in variables or pattern.subject in binding:
        return f"{name} {binding.get(pattern.subject, pattern.subject)}"
    rest = (
        pattern.core.predicate
        if pattern.inner
        else binding.get(pattern.object or "", pattern.object)
    )
    return name if rest is None or rest in variables else f"{name}  {rest}"


def spelt(text: str, binding: Binding) -> str:
    """A clause's or an action's text, with what its variables stand for in their places."""

    def value(found: re.Match[str]) -> str:
        it = binding.get(found[0], found[0])
        return it.text if isinstance(it, Claim) else str(it)

    return VARIABLE.sub(value, text)


VARIABLE = re.compile(r"\$[^\W\d_](?:[\w-]*\w)?")


def roles_of(binding: Binding) -> tuple[Role, ...]:
    pairs = sorted(binding.items())
    return tuple(
        Role(name, claim=it) if isinstance(it, Claim) else Role(name, it) for name, it in pairs
    )


def binding_of(roles: Iterable[Role]) -> Binding:
    return {role.name: role.claim or role.id for role in roles}


def may_meet(given: PatternRecord, wanted: PatternRecord) -> bool:
    """Whether some claim that matches one pattern could make the other true."""
    if given.is_variable or wanted.is_variable:
        return True

    def agree(first: str | None, second: str | None) -> bool:
        return first == second or first in given.variables or second in wanted.variables

    if given.predicate != wanted.predicate or not agree(given.subject, wanted.subject):
        return False
    if given.inner and wanted.inner:
        return given.positive == wanted.positive and may_meet(given.inner, wanted.inner)
    if given.positive == wanted.positive:
        return agree(given.object, wanted.object)
    return (
        given.positive
        and given.single
        and (given.object != wanted.object or given.object in given.variables)
    )


def written(pattern: PatternRecord) -> str:
    rest = written(pattern.inner) if pattern.inner else pattern.object
    return " ".join(
        filter(None, ["not" * (not pattern.positive), pattern.subject, pattern.predicate, rest])
    )


PROSE_KEYS = frozenset({"content", "title", "text", "reason"})
"""Under these, a variable becomes a name. Anywhere else it becomes an id."""
