"""The steps by which a character's holdings change."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..state.claims import Claim
from ..state.fader import EPSILON
from ..state.holding_records import (
    GivenFact,
    HoldingEnded,
    HoldingRecord,
    HoldingSet,
    LiveHolding,
    Source,
    TellingDismissed,
)
from ..state.mind_editor import MindEditor
from ..state.mind_records import Retired
from ..state.stage import Stage
from ..state.stage_records import FactRecord
from ..values.fields import Accessibility, Attitude
from ..values.prose import Prose
from .holds import known_near, on_the_matter, public_record, public_to


class NewHolding(Struct, frozen=True, gc=False):
    """A holding that a write gives. What it leaves as None, a claim already held keeps."""

    claim: Claim
    source: Source
    attitude: Attitude = "believes"
    confidence: float = 1.0
    salience: float | None = None
    accessibility: Accessibility = "available"
    pinned: bool | None = None
    name: str | None = None
    text: Prose | None = None
    fact: GivenFact | None = None
    first_salience: float = 0.5
    wording: Prose | None = None


def receive(editor: MindEditor, _: Stage, given: Sequence[NewHolding]) -> None:
    """Take what a write gives, ending whatever conflicts with it."""
    for new in given:
        for holding in editor.mind.near(new.claim):
            if holding.record.claim.conflicts(new.claim):
                editor.make(HoldingEnded(holding.record.claim, "replaced", by=new.claim))
    for new in given:
        held = editor.mind.holding(new.claim)
        if held is None:
            _learn(editor, new)
            continue
        record = revised(
            held.record,
            attitude=new.attitude,
            accessibility=new.accessibility,
            source=new.source,
            salience=new.salience,
            pinned=new.pinned,
            text=new.text,
            fact=new.fact,
            wording=new.wording,
        )
        revise(editor, held, "reinforced", record, new.confidence, new.source)


def revised(record: Any, **given: object) -> Any:
    """A record with those of the fields changed that are not None."""
    return replace(record, **{name: value for name, value in given.items() if value is not None})


def revise(
    editor: MindEditor,
    held: LiveHolding,
    change: Literal["faded", "adjusted", "reinforced"],
    record: HoldingRecord,
    confidence: float,
    cause: Source | None = None,
    by_curve: bool = False,
) -> LiveHolding:
    assert held.revision is not None
    editor.make(
        HoldingSet(
            change=change,
            record=record,
            confidence=confidence,
            revision=held.revision + 1,
            cause=cause,
            by_curve=by_curve,
        )
    )
    return LiveHolding(record, confidence, held.revision + 1)


def _learn(editor: MindEditor, new: NewHolding) -> None:
    mind = editor.mind
    salience = new.first_salience if new.salience is None else new.salience
    record = HoldingRecord(
        serial=mind.serial + 1,
        claim=new.claim,
        source=new.source,
        learned_at=new.source.tick,
        salience=salience,
        attitude=new.attitude,
        accessibility=new.accessibility,
        pinned=bool(new.pinned),
        name=new.name,
        text=new.text,
        fact=new.fact,
        wording=new.wording,
    )
    revision = mind.spent.get(new.name, 0) if new.name else 0
    editor.make(
        HoldingSet(change="learned", record=record, confidence=new.confidence, revision=revision)
    )


def keep_public(editor: MindEditor, stage: Stage, fact: FactRecord) -> None:
    """A public fact has ended. Whoever knew it goes on holding it, none the wiser."""
    if (
        Retired in editor.mind.kept
        and public_to(stage, editor.mind).stating(fact.claim.text) != fact
    ):
        return
    own = on_the_matter(editor.mind.near(fact.claim), fact.claim)
    if not own:
        editor.make(
            HoldingSet(
                "learned",
                replace(public_record(fact, editor.tick), serial=editor.mind.serial + 1),
                1.0,
            )
        )
    elif (held := own[0]).record.claim == fact.claim and held.revision is not None:
        record = replace(held.record, fact=fact.as_given())
        editor.make(
            HoldingSet(
                change="kept", record=record, confidence=held.confidence, revision=held.revision
            )
        )


def outweighs(offer: float, held: LiveHolding) -> bool:
    """A higher offer wins, and an equal one against hearsay; none against pinned or withheld."""
    if held.record.pinned or not held.available:
        return False
    margin = -EPSILON if held.record.source.how == "told" else EPSILON
    return offer > held.confidence + margin


def hear(
    editor: MindEditor,
    stage: Stage,
    claim: Claim,
    offer: float,
    salience: float,
    cause: Source,
    wording: Prose | None,
) -> float | None:
    """Decide what a telling does to the hearer, and give its confidence if it now believes.

    An echo never raises confidence past its source.
    """
    rivals = known_near(stage, editor.mind, claim)
    rivals = rivals and on_the_matter(rivals, claim)
    if rivals and (held := rivals[0]).record.claim.text == claim.text:
        if held.revision is None:
            return held.confidence
        confidence = max(held.confidence, offer)
        return revise(editor, held, "reinforced", held.record, confidence, cause).confidence
    firm = next((held.record.claim for held in rivals if not outweighs(offer, held)), None)
    if firm or offer <= 0:
        editor.make(TellingDismissed(claim=claim, offer=offer, cause=cause, against=firm))
        return None
    for held in rivals:
        editor.make(HoldingEnded(held.record.claim, "replaced", by=claim))
    record = HoldingRecord(
        serial=editor.mind.serial + 1,
        claim=claim,
        source=cause,
        learned_at=cause.tick,
        salience=salience,
        wording=wording,
    )
    editor.make(HoldingSet("learned", record, offer))
    return offer
