"""The operations on facts and rumors, and on secrets and their circles."""

from collections.abc import Sequence
from typing import Annotated

from attrs import frozen
from msgspec.structs import replace

from ..reasoning.evidence import take_the_authors_word
from ..rules import history
from ..state.claims import Claim
from ..state.draft import Draft
from ..state.holding_records import HoldingEnded, Source
from ..state.log import Breached
from ..state.mind_editor import MindEditor
from ..state.stage import Stage
from ..state.stage_records import FactRecord
from ..state.world_state import WorldState
from ..values.errors import NotFoundError, RefusedError, quoted
from ..values.fields import (
    AnyRef,
    CharacterRef,
    ClaimRef,
    Ref,
    Visibility,
    nfc,
)
from ..values.prose import text_of
from ..values.sizes import RECORD
from .base import Done, Later, Listing, Page, Write, once_each, paged
from .establish import end_fact, holding_given, with_circle
from .holdings_read import holders_of

FactRef = Annotated[str, Ref("claim")]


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
    if (widened := with_circle(fact, characters)) != fact:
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
    end_fact(draft, _standing(draft, draft.claim(request.claim)))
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
