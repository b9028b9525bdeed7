"""Adding a fact to canon, and ending those whose place it takes."""

from collections.abc import Sequence
from typing import Annotated, Any

from attrs import frozen
from msgspec.structs import replace

from ..rules.learn import NewHolding, keep_public, revised
from ..state.claims import Claim, Consistent, claim_of
from ..state.draft import Draft
from ..state.holding_records import Source
from ..state.stage import Stage
from ..state.stage_records import FactDropped, FactRecord
from ..values.convert import picked
from ..values.errors import ConflictError, InvalidError, quoted
from ..values.fields import (
    CharacterRef,
    ClaimRef,
    Content,
    Id,
    Pinned,
    Salience,
    Visibility,
)
from ..values.prose import prose
from ..values.sizes import RECORD
from .base import once_each


@frozen
class FactEntry:
    """A fact, or just its claim. With `content` and no claim, its id is its claim."""

    id: Id | None = None
    claim: ClaimRef | None = None
    content: Annotated[
        Content | None, "The fact in prose. With no claim, the fact's id is its claim."
    ] = None
    visibility: Annotated[
        Visibility | None,
        "Everyone knows what is public. A secret has a circle. A rumor is not canon.",
    ] = None
    known_by: Annotated[
        Sequence[CharacterRef], "The characters who hold it. For a secret, they are its circle."
    ] = ()
    salience: Salience | None = None
    pinned: Pinned | None = None

    @staticmethod
    def expand(value: Any) -> Any:
        is_claim = isinstance(value, dict) and picked(value, "subject")[0] is not None
        return {"claim": value} if is_claim or isinstance(value, str) else value

    def __attrs_post_init__(self) -> None:
        if self.claim is None and self.content is None:
            raise InvalidError("a fact needs a claim, or content.")


def establish(draft: Draft, entry: FactEntry, earlier: Consistent) -> FactRecord:
    """Add a fact, or state one again, and end those that it conflicts with.

    `earlier` holds what this same write has established.
    """
    stage = draft.stage
    _check_id(draft, entry.id)
    if entry.claim is None:
        claim = claim_of(entry.id or f"fact.{stage.tallies.get('fact', 0) + 1}")
    else:
        claim = draft.stated(entry.claim)
    rumor = entry.visibility == "rumor"
    if not rumor and (other := earlier.rival_of(claim)):
        raise InvalidError(f"{quoted(claim.text)} conflicts with {quoted(other.text)}.")

    peers = [f for f in stage.facts.near(claim) if f.live and (f.visibility == "rumor") == rumor]
    same = next((fact for fact in peers if fact.claim == claim), None)
    rivals = [] if rumor else [fact for fact in peers if fact.claim.conflicts(claim)]
    namesake = stage.facts.get(entry.id or "")
    if namesake and namesake.live and namesake.claim != claim and namesake not in rivals:
        raise ConflictError(
            f"the id {quoted(namesake.id)} is taken by {quoted(namesake.claim.text)}."
        )

    if same is None:
        fact = _new_fact(draft, entry, claim, rivals)
    elif entry.id in (None, same.id):
        fact = same
    else:
        draft.count("fact")  # It takes a number, though it keeps its place in the order.
        fact = replace(same, id=entry.id, named=True)
    fact = revised(
        fact,
        visibility=entry.visibility,
        content=prose(entry.content),
        salience=entry.salience,
        pinned=entry.pinned,
    )
    if entry.id:
        made_by = namesake.made_by if namesake and draft.purpose == "play" else draft.made_by
        fact = replace(fact, made_by=made_by)
    fact = with_circle(fact, [stage.active(name).id for name in entry.known_by])

    for old in once_each(f.id for f in (*rivals, same, namesake) if f and f.live):
        end_fact(draft, stage.facts[old], fact)
    if stage.facts.get(fact.id) != fact:
        draft.change(fact)
    return fact


def _check_id(draft: Draft, name: str | None) -> None:
    stage = draft.stage
    is_unique = stage.settings.unique_names and draft.purpose != "edit" and name not in stage.facts
    if name and (name in stage.entities or (is_unique and stage.named(name))):
        raise ConflictError(f"{quoted(name)} already names a character, a thing or a space.")


def _new_fact(
    draft: Draft, entry: FactEntry, claim: Claim, rivals: Sequence[FactRecord]
) -> FactRecord:
    """One that replaces a secret is secret too, with the same circle, unless it says otherwise."""
    order = draft.count("fact")
    if entry.visibility != "rumor" and (ended := _ended(draft.stage, claim, entry.id)):
        kept: Visibility = "secret" if ended.visibility == "secret" else "ordinary"
        fact = replace(ended, order=order, live=True, visibility=kept)
    else:
        is_named = bool(entry.id) or entry.claim is None
        fact = FactRecord(entry.id or f"fact.{order}", order, claim, named=is_named)
    secrets = [it for it in rivals if it.visibility == "secret"]
    if secrets and not entry.visibility:
        circle = once_each(member for secret in secrets for member in secret.circle)
        fact = replace(fact, visibility="secret", circle=circle)
    return fact


def _ended(stage: Stage, claim: Claim, name: str | None) -> FactRecord | None:
    """A fact that comes true again has its id and its content back."""
    for fact in reversed(stage.facts.ever_stating(claim)):
        if fact.named and not fact.live and name in (None, fact.id):
            return fact
    return None


def with_circle(fact: FactRecord, members: Sequence[str]) -> FactRecord:
    """With some more members in its circle. Only a secret has one."""
    if fact.visibility != "secret":
        return replace(fact, circle=())
    return replace(fact, circle=once_each((*fact.circle, *members)))


def end_fact(draft: Draft, fact: FactRecord, heir: FactRecord | None = None) -> None:
    """`heir` is the fact that takes its place, if one does."""
    still_public = heir and heir.claim == fact.claim and heir.visibility == "public"
    if fact.visibility == "public" and not still_public:
        for character in draft.stage.cast():
            draft.spend(RECORD + fact.claim.size)
            draft.post(character.id, keep_public, fact)
    if heir is None or heir.id != fact.id:
        matters = fact.named or fact.visibility == "secret"
        draft.change(replace(fact, live=False) if matters else FactDropped(fact.id))


def holding_given(fact: FactRecord, source: Source) -> NewHolding:
    """The holding that `known_by` and `reveal` give."""
    attitude: Any = "believes" if fact.visibility == "rumor" else "knows"
    return NewHolding(
        fact.claim,
        source,
        attitude,
        pinned=fact.pinned or None,
        fact=fact.as_given(),
        first_salience=fact.salience,
        wording=fact.wording,
    )
