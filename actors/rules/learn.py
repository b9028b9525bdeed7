"""The steps by which a character's holdings change."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..state.claims import Claim
from ..state.holdings import Belief, Dismissed, Ended, GivenFact, Held, Row, Source
from ..state.mind import Editor
from ..state.stage import Canon
from ..values.fields import Accessibility, Attitude
from ..values.prose import Prose
from .holds import on_the_matter, public_row, with_public

EPSILON = 1e-12
"""Values this close are equal, whatever the order of the products that made them."""


class Gift(Struct, frozen=True, gc=False):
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


def receive(editor: Editor, gifts: Sequence[Gift]) -> None:
    """Take what a write gives, ending whatever conflicts with it."""
    for gift in gifts:
        for belief in editor.mind.holdings.on(gift.claim.topic):
            if belief.row.claim.conflicts(gift.claim):
                editor.make(Ended(belief.row.claim, "replaced", by=gift.claim))
    for gift in gifts:
        held = editor.mind.holdings.find(gift.claim)
        if held is None:
            _learn(editor, gift)
            continue
        row = revised(
            held.row,
            attitude=gift.attitude,
            accessibility=gift.accessibility,
            source=gift.source,
            salience=gift.salience,
            pinned=gift.pinned,
            text=gift.text,
            fact=gift.fact,
            wording=gift.wording,
        )
        revise(editor, held, "reinforced", row, gift.confidence, gift.source)


def revised(record: Any, **given: object) -> Any:
    """A record with those of the fields changed that are not None."""
    return replace(record, **{name: value for name, value in given.items() if value is not None})


def revise(
    editor: Editor,
    held: Belief,
    change: Literal["faded", "adjusted", "reinforced"],
    row: Row,
    confidence: float,
    cause: Source | None = None,
    by_curve: bool = False,
) -> Belief:
    assert held.revision is not None
    editor.make(Held(change, row, confidence, held.revision + 1, cause, by_curve))
    return Belief(row, confidence, held.revision + 1)


def _learn(editor: Editor, gift: Gift) -> None:
    mind = editor.mind
    salience = gift.first_salience if gift.salience is None else gift.salience
    row = Row(
        mind.serial + 1, gift.claim, gift.source, gift.source.tick, salience, gift.attitude,
        gift.accessibility, bool(gift.pinned), gift.name, gift.text, gift.fact, gift.wording,
    )  # fmt: skip
    revision = mind.spent.get(gift.name, 0) if gift.name else 0
    editor.make(Held("learned", row, gift.confidence, revision))


def keep_public(editor: Editor, fact: Canon, tick: int) -> None:
    """A public fact has ended. Whoever knew it goes on holding it, none the wiser."""
    own = on_the_matter(editor.mind.holdings.on(fact.claim.topic), fact.claim)
    if not own:
        editor.make(
            Held("learned", replace(public_row(fact, tick), serial=editor.mind.serial + 1), 1.0)
        )
    elif (held := own[0]).row.claim == fact.claim and held.revision is not None:
        row = replace(held.row, fact=fact.as_given())
        editor.make(Held("kept", row, held.confidence, held.revision))


def outweighs(offer: float, held: Belief) -> bool:
    """A higher offer wins, and an equal one against hearsay; none against pinned or withheld."""
    if held.row.pinned or not held.available:
        return False
    margin = -EPSILON if held.row.source.how == "told" else EPSILON
    return offer > held.confidence + margin


def hear(
    editor: Editor,
    claim: Claim,
    offer: float,
    salience: float,
    cause: Source,
    public: Sequence[Canon],
    wording: Prose | None,
) -> float | None:
    """Decide what a telling does to the hearer, and give its confidence if it now believes.

    An echo never raises confidence past its source.
    """
    beliefs = editor.mind.holdings.on(claim.topic)
    rivals = with_public(beliefs, public) if public else beliefs
    rivals = rivals and on_the_matter(rivals, claim)
    if rivals and (held := rivals[0]).row.claim.text == claim.text:
        if held.revision is None:
            return held.confidence
        confidence = max(held.confidence, offer)
        return revise(editor, held, "reinforced", held.row, confidence, cause).confidence
    firm = next((held.row.claim for held in rivals if not outweighs(offer, held)), None)
    if firm or offer <= 0:
        editor.make(Dismissed(claim, offer, cause, firm))
        return None
    for held in rivals:
        editor.make(Ended(held.row.claim, "replaced", by=claim))
    row = Row(editor.mind.serial + 1, claim, cause, cause.tick, salience, wording=wording)
    editor.make(Held("learned", row, offer))
    return offer
