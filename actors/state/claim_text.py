"""Reading a claim in the stage's vocabulary, and saying one in plain words."""

from collections.abc import Sequence

from ..values import limits
from ..values.errors import InvalidError, no_such, quoted
from ..values.fields import ClaimParts, ClaimRef, nfc
from ..values.prose import Prose, text_of
from .claims import THINKS, Claim, claim_of
from .stage import Stage, Verb

_FORM = "A claim is `[not] subject predicate [object]`, or the id of a fact."


def parse_claim(stage: Stage, given: ClaimRef) -> Claim:
    if not isinstance(given, str):
        return _from_parts(stage, given, 0)
    claim = stage.parsed.get(given)
    if claim is None:
        claim = _from_text(stage, given, 0)
        if len(stage.parsed) > 50_000:
            stage.parsed.clear()
        stage.parsed[given] = claim
    return claim


def verb_named(stage: Stage, word: str, following: Sequence[str] = ()) -> Verb:
    verb = stage.verbs.get(word)
    if verb:
        return verb
    if stage.settings.open_vocabulary and len(word.split()) == 1:
        return Verb(word, "value", single=False, implicit=True)
    if (joined := "-".join([word, *following])) in stage.verbs:
        raise no_such("predicate", word, (), f"Did you mean {quoted(joined)}?")
    raise no_such("predicate", word, [*stage.verbs, THINKS], "Declare it under `predicates`.")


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
        thinker = _id_in_text(stage, words[0])
        claim = _thought(thinker, _from_text(stage, " ".join(words[2:]), _deeper(depth)))
    else:
        subject, verb = _id_in_text(stage, words[0]), verb_named(stage, words[1], words[2:3])
        rest = " ".join(words[2:])
        if verb.object == "entity" and rest:
            if len(words) > 3:
                raise InvalidError(
                    f"the object of {quoted(verb.id)} is one id, and {quoted(rest)} is not. "
                    "For free text, declare the predicate with `object: value`."
                )
            rest = _id_in_text(stage, rest)
        claim = _statement(subject, verb, rest)
    return claim.negated() if negative else claim


def _from_parts(stage: Stage, parts: object, depth: int) -> Claim:
    assert isinstance(parts, ClaimParts)
    subject, predicate = stage.id_of(parts.subject), nfc(parts.predicate).strip()
    if subject == "not":
        raise InvalidError("'not' cannot be a subject. Use `polarity: false`.")
    if predicate == THINKS:
        if isinstance(parts.object, ClaimParts):
            claim = _thought(subject, _from_parts(stage, parts.object, _deeper(depth)))
        else:
            claim = _thought(subject, _from_text(stage, parts.object or "", _deeper(depth)))
    elif isinstance(parts.object, ClaimParts):
        raise InvalidError(f"only `{THINKS}` takes a claim as its object.")
    else:
        verb, rest = verb_named(stage, predicate), " ".join(_words(parts.object or ""))
        named = verb.object == "entity" and rest
        claim = _statement(subject, verb, stage.id_of(rest) if named else rest)
    return claim if parts.polarity else claim.negated()


def _deeper(depth: int) -> int:
    if depth >= limits.THINKS_DEPTH:
        raise InvalidError(f"`{THINKS}` nests to {limits.THINKS_DEPTH} levels, and no further.")
    return depth + 1


def _thought(thinker: str, inner: Claim) -> Claim:
    _deeper(inner.depth)
    return inner.thought_by(thinker)


def _id_in_text(stage: Stage, word: str) -> str:
    if word in stage.entities:
        return word
    if word in stage.names:
        repair = f"A claim's text takes ids: write {quoted(stage.names[word])}."
        raise no_such("id", word, (), repair)
    return stage.id_of(word)


def _statement(subject: str, verb: Verb, rest: str) -> Claim:
    if verb.object == "none" and rest:
        raise InvalidError(f"{quoted(verb.id)} takes no object, so {quoted(rest)} is left over.")
    if verb.object != "none" and not rest and not verb.implicit:
        raise InvalidError(
            f"{quoted(verb.id)} needs an object, as in '{subject} {verb.id} …'. "
            "If it should take none, declare it with `object: none`."
        )
    return claim_of(subject, verb.id, rest, single=verb.single)


def predicate_named(stage: Stage, word: str) -> str:
    word = nfc(word).strip()
    return word if word == THINKS else verb_named(stage, word).id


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
        verb = stage.verbs.get(claim.predicate)
        label = (verb and verb.label) or claim.predicate.replace("-", " ").replace("_", " ")
        rest = claim.object or ""
        rest = stage.name_of(rest) if verb and verb.object == "entity" else rest
        words = f"{stage.name_of(claim.subject)} {label} {rest}".rstrip()
    return words if claim.positive else f"it is not so that {words}"
