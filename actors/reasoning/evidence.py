"""What a telling, the author's word, forgetting and a change of trust do to grounds."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..rules.holds import known_near, within_reach
from ..rules.learn import NewHolding, hear, receive
from ..state.claims import Claim
from ..state.grounds import GroundRecord, GroundsRecord, LastWord
from ..state.holding_records import LiveHolding, Source, TellingDismissed
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.stage import Stage
from ..values.prose import Prose
from .knower import Knower
from .scales import Case, Scales, is_firsthand
from .support import TINY, heaviest_by_origin, scaled, support_of


class Offer(Struct, frozen=True, gc=False):
    """A claim that is put to a character. `grounds` are the speaker's, before trust is counted."""

    to: str
    claim: Claim
    confidence: float
    salience: float
    cause: Source
    origin: str
    wording: Prose | None = None
    grounds: Sequence[GroundRecord] = ()
    advice: float | None = None
    """What a `believe` hook makes of it, in place of all that."""


def passed_on(stage: Stage, speaker: str, mind: Mind, holding: LiveHolding) -> list[GroundRecord]:
    """Each of a speaker's origins, scaled by its confidence over its support."""
    saved = mind.grounds.get(holding.record.claim.text)
    if saved is None or saved.confidence is None:
        return []
    grounds: Sequence[GroundRecord] = saved.grounds
    if saved.confidence != holding.confidence and len(grounds) > 1:
        grounds = Scales(speaker, mind, stage).case(saved.claim).grounds
    if not (support := support_of(grounds, True)):
        return []
    scale = holding.confidence / support
    return [
        scaled(it, scale) if scale != 1 else it for it in heaviest_by_origin(grounds) if it.weight
    ]


def take_offer(editor: MindEditor, stage: Stage, offer: Offer, trust: float | None) -> float | None:
    """Give the character's confidence, if it now believes. A thing is not trusted, and has None."""
    me, claim, mind, definitions = offer.to, offer.claim, editor.mind, stage.definitions
    weight = (
        offer.confidence * (1.0 if trust is None else trust)
        if offer.advice is None
        else offer.advice
    )
    if is_firsthand(stage, me, claim):
        if held := within_reach(stage, mind, claim):
            return held.confidence
        _dismiss(editor, stage, offer, weight)
        return None
    if definitions and definitions.weighing == "evidence":
        return _add_up(editor, stage, me, offer, trust, weight)
    if claim.head and any(
        is_firsthand(stage, me, it.record.claim) and it.record.claim.conflicts(claim)
        for it in mind.near(claim)
    ):
        _dismiss(editor, stage, offer, weight)
        return None
    scales = Scales(me, editor.view(), stage) if definitions and mind.grounds else None
    confidence = hear(editor, stage, claim, weight, offer.salience, offer.cause, offer.wording)
    if scales and confidence is not None and editor.mind.holding(claim):
        _note_the_table(
            editor, scales.case(claim), _ground(offer, offer.origin, weight), confidence
        )
    return confidence


def _dismiss(editor: MindEditor, stage: Stage, offer: Offer, weight: float) -> None:
    rivals = (it.record.claim for it in known_near(stage, editor.mind, offer.claim))
    against = next((it for it in rivals if it.conflicts(offer.claim)), None)
    editor.make(
        TellingDismissed(claim=offer.claim, offer=weight, cause=offer.cause, against=against)
    )


def _ground(offer: Offer, origin: str, weight: float, **details: Any) -> GroundRecord:
    return GroundRecord(
        source=offer.cause,
        origin=origin,
        weight=weight,
        salience=offer.salience,
        wording=offer.wording,
        **details,
    )


def _note_the_table(editor: MindEditor, case: Case, told: GroundRecord, confidence: float) -> None:
    """Under `strongest`, the telling has won. Of its rivals, only a conclusion may come back."""
    for rival in case.rivals:
        if rival.saved:
            editor.make(
                GroundsRecord(rival.claim, tuple(it for it in rival.grounds if it.is_of_a_rule))
            )
    if case.saved:
        drawn = [it for it in case.grounds if it.is_of_a_rule]
        others = [*(it for it in case.grounds if not it.is_of_a_rule), told]
        editor.make(
            GroundsRecord(case.claim, (*drawn, max(others, key=lambda it: it.weight)), confidence)
        )


def _add_up(
    editor: MindEditor, stage: Stage, me: str, offer: Offer, trust: float | None, weight: float
) -> float | None:
    speaker, scales = offer.cause.speaker, Scales(me, editor.mind, stage)
    case = scales.case(offer.claim)
    if offer.advice is not None or not offer.grounds:
        full = (
            None
            if trust is None
            else offer.confidence
            if offer.advice is None
            else weight / trust
            if trust
            else None
        )
        given = [
            _ground(offer, offer.origin, weight, began_with=(offer.origin,), at_full_trust=full)
        ]
    else:
        given = [
            _ground(
                offer,
                it.origin,
                it.weight * (trust or 0),
                began_with=it.began_with,
                is_of_a_rule=it.is_of_a_rule,
                at_full_trust=it.weight,
            )
            for it in offer.grounds
            if me not in it.began_with
        ]
    for rival in case.rivals if speaker else ():
        if len(
            kept := [it for it in rival.grounds if it.source.speaker != speaker or it.origin == me]
        ) < len(rival.grounds):
            rival.grounds, rival.ending = kept, "replaced"
    earlier = {
        (it.source.speaker, it.is_of_a_rule, it.origin): at
        for at, it in enumerate(case.grounds)
        if it.source.how == offer.cause.how
    }
    for ground in given:
        at = earlier.get((speaker, ground.is_of_a_rule, ground.origin))
        if at is None:
            case.grounds.append(ground)
        elif (ground.at_full_trust or ground.weight) > (
            case.grounds[at].at_full_trust or case.grounds[at].weight
        ) + TINY:
            case.grounds[at] = replace(ground, source=case.grounds[at].source)
    case.cause = offer.cause
    scales.weigh(case)
    scales.write(editor)
    if case.confidence is not None:
        return case.confidence
    if (
        public := within_reach(stage, editor.mind, offer.claim)
    ) and public.record.claim == offer.claim:
        return public.confidence
    _dismiss(editor, stage, offer, support_of(given, True))
    return None


def clear_grounds(editor: MindEditor, stage: Stage, claim: Claim) -> None:
    """The author has spoken on a claim, or it is forgotten. Its grounds go, and its rivals'."""
    grounds = editor.mind.grounds
    near = [it.claim for key in claim.near if (it := grounds.get(key))]
    if len(claim.keys) > 1:
        near += sorted(
            Knower("", editor.mind, stage).own_claims(claim.terms[1]), key=lambda it: it.text
        )
    for other in dict.fromkeys(near):
        if other.text in grounds and (other == claim or other.conflicts(claim)):
            editor.make(GroundsRecord(other))


def take_the_authors_word(editor: MindEditor, stage: Stage, given: Sequence[NewHolding]) -> None:
    for new in given if editor.mind.grounds else ():
        clear_grounds(editor, stage, new.claim)
    receive(editor, stage, given)


def note_word(editor: MindEditor, _: Stage, word: LastWord) -> None:
    """It takes the place of whatever went the same way on the matter."""
    words = editor.mind.kept.of(LastWord)
    for key in word.claim.near:
        if (old := words.get((word.is_heard, word.other, key))) and old.claim.conflicts(word.claim):
            editor.make(replace(old, source=None))
    editor.make(word)


def follow_trust(scales: Scales, speaker: str, trust: float) -> list[Case]:
    """Weigh again all that a speaker has told the character."""

    def follows(ground: GroundRecord) -> bool:
        return ground.at_full_trust is not None and ground.source.speaker == speaker

    told = (it.claim for it in scales.mind.grounds.values() if any(map(follows, it.grounds)))
    cases = [scales.case(claim) for claim in sorted(told, key=lambda it: it.text)]
    for case in cases:
        case.grounds = [
            replace(it, weight=min(1.0, (it.at_full_trust or 0) * trust)) if follows(it) else it
            for it in case.grounds
        ]
    return cases
