"""The steps that a telling gives each hearer to take."""

from attrs import frozen
from msgspec.structs import replace

from ..reasoning.evidence import Offer, take_offer
from ..rules.learn import hear
from ..state.claims import Claim
from ..state.holding_records import HoldingSet
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.stage import Stage
from ..values.prose import Prose
from .relationships import interact, relationship_toward


@frozen
class Telling:
    """What the `believe` hook is told. `confidence` is the usual offer, with `trust` counted in."""

    speaker: str
    claim: str
    confidence: float
    trust: float


def telling_for_hook(offer: Offer, stage: Stage, hearer: Mind) -> Telling:
    trust = relationship_toward(hearer, stage, offer.origin).trust
    return Telling(
        speaker=offer.origin,
        claim=offer.claim.text,
        confidence=offer.confidence * trust,
        trust=trust,
    )


def listen(editor: MindEditor, stage: Stage, offer: Offer) -> float | None:
    """The stronger wins: the offer, or what the hearer holds against it."""
    trust = interact(editor, stage, offer.origin).trust
    weight = offer.confidence * trust if offer.advice is None else offer.advice
    return hear(editor, stage, offer.claim, weight, offer.salience, offer.cause, offer.wording)


def take_wording(editor: MindEditor, _: Stage, given: tuple[Claim, Prose, bool]) -> None:
    """A fresh wording replaces the hearer's own. One that is only passed on does not."""
    claim, text, is_fresh = given
    if (held := editor.mind.holding(claim)) and (is_fresh or held.record.text is None):
        record = replace(held.record, text=text, told_as=text)
        editor.make(HoldingSet("kept", record, held.confidence, held.revision or 0))


def weigh(editor: MindEditor, stage: Stage, offer: Offer) -> float | None:
    """In place of `listen`, for a story with definitions or a `firsthand` predicate."""
    return take_offer(editor, stage, offer, interact(editor, stage, offer.origin).trust)
