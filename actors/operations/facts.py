"""Canon: facts and rumors, secrets and their circles."""

from collections.abc import Sequence
from typing import Annotated, Any

from attrs import frozen
from msgspec.structs import replace

from ..reasoning.evidence import take_the_authors_word
from ..rules import history
from ..rules.learn import NewHolding, keep_public, revised
from ..state.claims import Claim, Consistent, claim_of
from ..state.draft import Draft
from ..state.holding_records import HoldingEnded, Source
from ..state.log import Breached
from ..state.mind_editor import MindEditor
from ..state.stage import Stage
from ..state.stage_records import FactDropped, FactRecord
from ..state.world_state import WorldState
from ..values.convert import picked
from ..values.errors import ConflictError, InvalidError, NotFoundError, RefusedError, quoted
from ..values.fields import (
    AnyRef,
    CharacterRef,
    ClaimRef,
    Content,
    Id,
    Pinned,
    Ref,
    Salience,
    Visibility,
    nfc,
)
from ..values.prose import prose, text_of
from ..values.sizes import RECORD
from .base import Done, Later, Listing, Page, Write, once_each, paged
from .holdings_read import holders_of

FactRef = Annotated[str, Ref("claim")]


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
    is_unique = (
        stage.settings.unique_names and draft.purpose != "edit" and entry.id not in stage.facts
    )
    if entry.id and (entry.id in stage.entities or (is_unique and stage.named(entry.id))):
        raise ConflictError(f"{quoted(entry.id)} already names a character, a thing or a space.")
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

    if same and entry.id in (None, same.id):
        fact = same
    else:
        order = draft.count("fact")
        name = entry.id or f"fact.{order}"
        fact = FactRecord(name, order, claim, named=bool(entry.id) or entry.claim is None)
        if same:
            fact = replace(same, id=name, named=True)
        elif not rumor and (ended := _ended(stage, claim, entry.id)):
            kept: Visibility = "secret" if ended.visibility == "secret" else "ordinary"
            fact = replace(ended, order=order, live=True, visibility=kept)
        if not (same or entry.visibility) and (
            secrets := [f for f in rivals if f.visibility == "secret"]
        ):
            circle = once_each(member for secret in secrets for member in secret.circle)
            fact = replace(fact, visibility="secret", circle=circle)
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
    fact = _joined(fact, [stage.active(name).id for name in entry.known_by])
    for old in once_each(f.id for f in (*rivals, same, namesake) if f and f.live):
        _end(draft, stage.facts[old], fact)
    if stage.facts.get(fact.id) != fact:
        draft.change(fact)
    return fact


def _ended(stage: Stage, claim: Claim, name: str | None) -> FactRecord | None:
    """A fact that comes true again has its id and its content back."""
    for fact in reversed(stage.facts.ever_stating(claim)):
        if fact.named and not fact.live and name in (None, fact.id):
            return fact
    return None


def _joined(fact: FactRecord, members: Sequence[str]) -> FactRecord:
    if fact.visibility != "secret":
        return replace(fact, circle=())
    return replace(fact, circle=once_each((*fact.circle, *members)))


def _end(draft: Draft, fact: FactRecord, heir: FactRecord | None = None) -> None:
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


def _fact(draft: Draft, ref: str) -> FactRecord:
    """The fact with this id or, failing that, this claim."""
    if fact := draft.stage.facts.get(nfc(ref).strip()):
        heirs = (it for it in draft.stage.stating(fact.claim) if it.is_true)
        return fact if fact.live else next(heirs, fact)
    return _standing(draft, draft.claim(ref))


def _standing(draft: Draft, claim: Claim) -> FactRecord:
    facts = draft.stage.stating(claim)
    if not facts:
        raise NotFoundError(
            f"{quoted(claim.text)} is not a fact now. `facts` lists those that are."
        )
    return max(facts, key=lambda fact: fact.is_true)


@frozen
class RevealRequest(Write):
    """Give characters a fact, and a place in its circle if it is secret."""

    fact: Annotated[FactRef, "A fact's id, or its claim."]
    characters: Annotated[
        Sequence[CharacterRef], "Those who come to hold the fact, and join its circle."
    ]


def reveal(draft: Draft, request: RevealRequest) -> Later[Done]:
    fact = _fact(draft, request.fact)
    if not fact.live:
        raise RefusedError(
            f"the fact {quoted(fact.id)} has ended. `commit` can give it as a belief."
        )
    characters = once_each(draft.stage.active(name).id for name in request.characters)
    draft.spend(len(characters) * (RECORD + fact.claim.size))
    if (widened := _joined(fact, characters)) != fact:
        draft.change(widened)
    for character in characters:
        draft.post(
            character,
            take_the_authors_word,
            [holding_given(fact, Source("revealed", draft.clock.tick, draft.deed))],
        )
    return Done


@frozen
class HideRequest(Write):
    """Revoke characters' holdings of a fact, and their places in its circle."""

    fact: Annotated[FactRef, "A fact's id, or its claim."]
    characters: Annotated[
        Sequence[CharacterRef], "Those who lose the holding, and leave the circle."
    ]


def hide(draft: Draft, request: HideRequest) -> Later[Done]:
    fact = _fact(draft, request.fact)
    if fact.live and fact.visibility == "public":
        raise RefusedError(
            f"{quoted(fact.id)} is public, so everyone knows it. "
            "Commit it again with another visibility first."
        )
    characters = once_each(draft.stage.character(name).id for name in request.characters)
    circle = tuple(member for member in fact.circle if member not in characters)
    if circle != fact.circle:
        draft.change(replace(fact, circle=circle))
    for character in characters:
        draft.post(character, _revoke, fact.claim)
    return Done


def _revoke(editor: MindEditor, _: Stage, claim: Claim) -> None:
    """With the claim goes whatever the character holds of who thinks so."""
    for record in [it for it in editor.mind.holdings.records if it.claim.contains(claim)]:
        editor.make(HoldingEnded(record.claim, "revoked"))


@frozen
class RetractRequest(Write):
    """End a fact. No belief is touched."""

    claim: ClaimRef


def retract(draft: Draft, request: RetractRequest) -> Later[Done]:
    _end(draft, _standing(draft, draft.claim(request.claim)))
    return Done


@frozen
class FactsRequest(Listing):
    """The facts and rumors that stand, oldest first."""

    visibility: Annotated[
        Visibility | None,
        "Everyone knows what is public. A secret has a circle. A rumor is not canon.",
    ] = None
    about: Annotated[AnyRef | None, "Only claims that have this as their subject or object."] = None


@frozen
class Fact:
    """`known_by` is who holds it now, sorted, and empty for a public fact."""

    id: str
    claim: str
    content: str | None
    visibility: Visibility
    known_by: list[str]
    salience: float
    pinned: bool


def facts(world: WorldState, request: FactsRequest) -> Page[Fact]:
    about = request.about and world.stage.id_of(request.about)
    found = [
        fact
        for fact in world.stage.facts.values()
        if fact.live
        and request.visibility in (None, fact.visibility)
        and (not about or fact.claim.is_about(about))
    ]

    def show(fact: FactRecord) -> Fact:
        known_by = [] if fact.visibility == "public" else holders_of(world, fact.claim)
        content = text_of(fact.content)
        return Fact(
            id=fact.id,
            claim=fact.claim.text,
            content=content,
            visibility=fact.visibility,
            known_by=known_by,
            salience=fact.salience,
            pinned=fact.pinned,
        )

    return paged(world, request, found, show)


@frozen
class BreachesRequest(Listing):
    """Each time that a member of a secret's circle told an outsider, oldest first."""


@frozen
class Breach:
    fact: str
    speaker: str
    hearer: str
    tick: int


def breaches(world: WorldState, request: BreachesRequest) -> Page[Breach]:
    found = [
        Breach(note.fact, note.speaker, note.hearer, tick)
        for tick, note in history.notes(world, Breached)
    ]
    return paged(world, request, found, lambda breach: breach)
