"""Reading a claim in the stage's vocabulary, and saying one in plain words."""

from collections.abc import Sequence

from ..values import limits
from ..values.errors import InvalidError, no_such, quoted
from ..values.fields import ClaimParts, ClaimRef, nfc
from ..values.prose import Prose, text_of
from .claims import LONGEST_CACHED, THINKS, Claim, claim_of
from .stage import Stage
from .stage_records import PredicateRecord

_FORM = "A claim is `[not] subject predicate [object]`, or the id of a fact."


def parse_claim(stage: Stage, given: ClaimRef) -> Claim:
    if not isinstance(given, str):
        return _from_parts(stage, given, 0)
    claim = stage.parsed.get(given)
    if claim is None:
        claim = _from_text(stage, given, 0)
        if len(stage.parsed) > 50_000:
            stage.parsed.clear()
        if max(len(given), len(claim.code)) <= LONGEST_CACHED:
            stage.parsed[given] = claim
    return claim


def predicate_named(stage: Stage, word: str, following: Sequence[str] = ()) -> PredicateRecord:
    predicate = stage.predicates.get(word)
    if predicate:
        return predicate
    if stage.settings.open_vocabulary and len(word.split()) == 1:
        return PredicateRecord(word, "value", single=False, implicit=True)
    if (joined := "-".join([word, *following])) in stage.predicates:
        raise no_such("predicate", word, (), f"Did you mean {quoted(joined)}?")
    raise no_such("predicate", word, [*stage.predicates, THINKS], "Declare it under `predicates`.")


def _words(text: str) -> list[str]:
    limits.at_most(limits.CLAIM_CHARS, len(text), "characters in a claim")
    return nfc(text).split()


def _from_text(stage: Stage, text: str, depth: int) -> Claim:
    words = _words(text)
    negative = words[:1] == ["not"]
    words = words[negative:]
    if not words or words[0] == "not":
        raise InvalidError(f"{quoted(text)} is not a claim. {_FORM}")
    if len(words) == 1:
        fact = stage.facts.get(words[0])
        if fact is None:
            raise no_such("fact", words[0], (f.id for f in stage.facts.values() if f.named), _FORM)
        claim = fact.claim
    elif words[1] == THINKS:
        thinker = id_in_text(stage, words[0])
        claim = _thought(thinker, _from_text(stage, " ".join(words[2:]), deeper(depth)))
    else:
        subject, predicate = (
            id_in_text(stage, words[0]),
            predicate_named(stage, words[1], words[2:3]),
        )
        claim = statement(subject, predicate, object_in_text(stage, predicate, words[2:]))
    return claim.negated() if negative else claim


def object_in_text(stage: Stage, predicate: PredicateRecord, words: Sequence[str]) -> str:
    rest = " ".join(words)
    if predicate.object != "entity" or not rest:
        return rest
    if len(words) > 1:
        raise InvalidError(
            f"the object of {quoted(predicate.id)} is one id, and {quoted(rest)} is not. "
            "For free text, declare the predicate with `object: value`."
        )
    return id_in_text(stage, rest)


def _from_parts(stage: Stage, parts: object, depth: int) -> Claim:
    assert isinstance(parts, ClaimParts)
    subject, word = stage.id_of(parts.subject), nfc(parts.predicate).strip()
    if subject == "not":
        raise InvalidError("'not' cannot be a subject. Use `polarity: false`.")
    if word == THINKS:
        if isinstance(parts.object, ClaimParts):
            claim = _thought(subject, _from_parts(stage, parts.object, deeper(depth)))
        else:
            claim = _thought(subject, _from_text(stage, parts.object or "", deeper(depth)))
    elif isinstance(parts.object, ClaimParts):
        raise InvalidError(f"only `{THINKS}` takes a claim as its object.")
    else:
        predicate, rest = predicate_named(stage, word), " ".join(_words(parts.object or ""))
        named = predicate.object == "entity" and rest
        claim = statement(subject, predicate, stage.id_of(rest) if named else rest)
    return claim if parts.polarity else claim.negated()


def deeper(depth: int) -> int:
    if depth >= limits.THINKS_DEPTH:
        raise InvalidError(f"`{THINKS}` nests to {limits.THINKS_DEPTH} levels, and no further.")
    return depth + 1


def _thought(thinker: str, inner: Claim) -> Claim:
    deeper(inner.depth)
    return inner.thought_by(thinker)


def id_in_text(stage: Stage, word: str) -> str:
    if word in stage.entities:
        return word
    if bearers := stage.named(word):
        repair = f"A claim's text takes ids: write {quoted(bearers[0].id)}."
        raise no_such("id", word, (), repair)
    return stage.id_of(word)


def statement(subject: str, predicate: PredicateRecord, rest: str) -> Claim:
    if predicate.object == "none" and rest:
        raise InvalidError(
            f"{quoted(predicate.id)} takes no object, so {quoted(rest)} is left over."
        )
    if predicate.object != "none" and not rest and not predicate.implicit:
        raise InvalidError(
            f"{quoted(predicate.id)} needs an object, as in '{subject} {predicate.id} …'. "
            "If it should take none, declare it with `object: none`."
        )
    return claim_of(subject, predicate.id, rest, single=predicate.single)


def predicate_id(stage: Stage, word: str) -> str:
    word = nfc(word).strip()
    return word if word == THINKS else predicate_named(stage, word).id


def wording_of(stage: Stage, claim: Claim) -> Prose | None:
    """Today's content of the fact behind a claim that is only an id."""
    fact = None if claim.core.predicate else stage.facts.get(claim.core.subject)
    return fact.wording if fact else None


def sentence(stage: Stage, claim: Claim, wording: Prose | None = None) -> str:
    """A claim in names and labels, for people and language models."""
    if claim.predicate is None:
        words = text_of(wording or wording_of(stage, claim)) or claim.subject
    elif claim.inner:
        thought = sentence(stage, claim.inner, wording)
        words = f"{stage.name_of(claim.subject)} thinks that {thought}"
    else:
        predicate = stage.predicates.get(claim.predicate)
        label = (predicate and predicate.label) or claim.predicate.replace("-", " ").replace(
            "_", " "
        )
        rest = claim.object or ""
        rest = stage.name_of(rest) if predicate and predicate.object == "entity" else rest
        if predicate and predicate.negative_label and not claim.positive:
            return f"{stage.name_of(claim.subject)} {predicate.negative_label} {rest}".rstrip()
        words = f"{stage.name_of(claim.subject)} {label} {rest}".rstrip()
    return words if claim.positive else f"it is not so that {words}"


def claim_in(stage: Stage, text: str) -> Claim:
    """One that was saved as its text. It need not fit today's vocabulary."""
    predicate = stage.predicates.get(claim_of(text).core.predicate or "")
    return claim_of(text, single=bool(predicate and predicate.single))
