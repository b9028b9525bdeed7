"""Gathering the facts and holdings that one write gives, and sending them to their holders."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated

from attrs import frozen
from msgspec.structs import replace

from ..reasoning.evidence import take_the_authors_word
from ..rules.learn import NewHolding
from ..state.claim_text import wording_of
from ..state.claims import Claim, Consistent
from ..state.draft import Draft
from ..state.holding_records import Source
from ..state.stage_records import CHARACTERS
from ..state.weights import weight_of_prose
from ..values import limits
from ..values.errors import ConflictError, InvalidError, quoted
from ..values.fields import (
    Accessibility,
    Attitude,
    ClaimRef,
    Confidence,
    Data,
    EntityRef,
    HolderRef,
    Id,
    Pinned,
    Salience,
    SpaceRef,
)
from ..values.prose import packed, prose
from ..values.sizes import RECORD, size_of_all
from .establish import FactEntry, establish, holding_given
from .events import EventType, taking_part
from .holdings_read import Acquired


@frozen
class EventEntry:
    """The scene in which something happens."""

    id: Id | None = None
    type: Annotated[EventType, "A kind of event of your own naming."] = "scene"
    title: Annotated[str | None, "What happened, in a few words."] = None
    participants: Annotated[Sequence[EntityRef], "The characters who took part."] = ()
    space: SpaceRef | None = None
    provenance: Annotated[Data | None, "Data of your own on where the scene came from."] = None


@frozen
class HoldingEntry:
    """A holding to give. `salience` is 0.5 and `pinned` false, unless the claim is held already."""

    holder: HolderRef
    claim: ClaimRef
    id: Id | None = None
    attitude: Annotated[Attitude, "The manner in which the claim is held."] = "believes"
    confidence: Confidence = 1.0
    salience: Salience | None = None
    accessibility: Annotated[
        Accessibility, "What is suppressed or inaccessible is held, but cannot be used."
    ] = "available"
    pinned: Pinned | None = None
    acquired: Annotated[Acquired | None, "How the holder came by it."] = None
    text: Annotated[str | None, "The holder's own wording of it."] = None


class Giving:
    """The holdings that one write gives, and the scene, if any, in which it gives them."""

    def __init__(self, draft: Draft, event: EventEntry | None = None) -> None:
        self.draft, self.event = draft, event
        self.event_id = (event.id or draft.next_event_id()) if event else None
        if (
            event
            and event.id
            and (draft.log.event(event.id) or draft.log.owner(f"event {event.id}"))
        ):
            raise ConflictError(f"there is already an event {quoted(event.id)}.")
        named = event.participants if event else ()
        self.participants = {each.id: each for each in (taking_part(draft, n) for n in named)}
        self.witnessed = Source("witnessed", draft.clock.tick, self.event_id)
        self._authored = Source("authored", draft.clock.tick, self.event_id or draft.deed)
        self._given: dict[str, dict[str, NewHolding]] = {}
        self._claims = defaultdict[str, Consistent](Consistent)
        self._names: dict[tuple[str, str], Claim] = {}
        self._facts = Consistent()
        self._count = 0

    def fact(self, given: FactEntry) -> None:
        fact = establish(self.draft, given, self._facts)
        for name in given.known_by:
            holder = self.draft.stage.active(name).id
            self.give(holder, holding_given(fact, self._source(holder)))

    def holding(self, given: HoldingEntry) -> None:
        draft = self.draft
        holder, claim = draft.stage.active(given.holder).id, draft.stated(given.claim)
        source = self._source(holder)
        if acquired := given.acquired:
            speaker = acquired.speaker and draft.stage.character(acquired.speaker).id
            source = Source(
                how=acquired.how,
                tick=source.tick,
                event=acquired.event or self._authored.event,
                speaker=speaker,
            )
        if given.id:
            self._reserve(holder, given.id, claim)
        new = NewHolding(
            claim=claim,
            source=source,
            attitude=given.attitude,
            confidence=given.confidence,
            salience=given.salience,
            accessibility=given.accessibility,
            pinned=given.pinned,
            name=given.id,
            text=prose(given.text),
        )
        self.give(holder, new)

    def _source(self, holder: str) -> Source:
        return self.witnessed if holder in self.participants else self._authored

    def _reserve(self, holder: str, name: str, claim: Claim) -> None:
        owner = self.draft.mind_on(holder, f"id {name}").named.get(name, claim)
        if name not in self.draft.mind_on(holder, owner.topic).named or owner.conflicts(claim):
            owner = claim
        owner = self._names.setdefault((holder, name), owner)
        if owner != claim:
            raise ConflictError(
                f"{holder}'s holding {quoted(name)} is {quoted(owner.text)} already."
            )

    def give(self, holder: str, new: NewHolding) -> None:
        self._count += 1
        limits.at_most(limits.HOLDINGS_PER_WRITE, self._count, "holdings in one write", "Split it.")
        self.draft.spend(RECORD + new.claim.size)
        claim, news = new.claim, self._given.setdefault(holder, {})
        if wording := wording_of(self.draft.stage, claim):
            new = replace(new, wording=wording)
        if before := news.get(claim.text):
            new = replace(new, fact=new.fact or before.fact, name=before.name or new.name)
        elif other := self._claims[holder].rival_of(claim):
            raise InvalidError(
                f"{holder} cannot be given both {quoted(other.text)} and {quoted(claim.text)}, "
                "which conflict."
            )
        news[claim.text] = new

    def deliver(self, witnesses: Iterable[str] = (), space: str | None = None) -> None:
        draft, event = self.draft, self.event
        for holder, news in self._given.items():
            topics = [new.claim.topic for new in news.values()]
            topics += [f"id {new.name}" for new in news.values() if new.name]
            draft.post(holder, take_the_authors_word, list(news.values()), topics)
        if event:
            cast = (name for name, each in self.participants.items() if each.type in CHARACTERS)
            seen = sorted({*cast, *witnesses})
            provenance = packed(event.provenance)
            draft.spend(RECORD + size_of_all(seen) + weight_of_prose(provenance))
            draft.record(
                event.type,
                {name: tuple(self._given.get(name, ())) for name in seen},
                event.id,
                space=draft.stage.space(event.space).id if event.space else space,
                participants=tuple(self.participants),
                content=prose(event.title),
                provenance=provenance,
            )
