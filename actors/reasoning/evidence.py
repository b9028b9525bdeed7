"""What a telling, the author's word, forgetting and a change of trust do to grounds."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..rules.holds import known_near, within_reach
from ..rules.learn import NewHolding, hear, receive
from ..state.claims import Claim
from ..state.grounds import GroundRecord, LastWord
from ..state.holding_records import LiveHolding, Source, TellingDismissed
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.stage import Stage
from ..values.prose import Prose
from .scales import Case, Scales, adds_up, is_firsthand
from .support import TINY, drawn_by, heaviest_by_origin, scaled, support_of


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
    weight = offer.confidence * (1.0 if trust is None else trust)
    weight = weight if offer.advice is None else offer.advice
    if adds_up(stage):
        return _add_up(editor, stage, offer, _grounds_given(offer, trust, weight))
    if not _knows_firsthand(stage, editor.mind, offer):
        return _follow_the_table(editor, stage, offer, weight)
    if held := within_reach(stage, editor.mind, offer.claim):
        return held.confidence
    _dismiss(editor, stage, offer, weight)
    return None


def _knows_firsthand(stage: Stage, mind: Mind, offer: Offer) -> bool:
    """Whether the offer would talk the character into or out of something firsthand."""
    claim = offer.claim
    others = (it.record.claim for it in mind.near(claim)) if claim.head else ()
    return is_firsthand(stage, offer.to, claim) or any(
        is_firsthand(stage, offer.to, it) and it.conflicts(claim) for it in others
    )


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


def _follow_the_table(
    editor: MindEditor, stage: Stage, offer: Offer, weight: float
) -> float | None:
    """Under `strongest`. Of the rivals that a telling beats, only a conclusion may come back."""
    case = Scales(offer.to, editor.mind, stage).case(offer.claim) if editor.mind.grounds else None
    confidence = hear(
        editor, stage, offer.claim, weight, offer.salience, offer.cause, offer.wording
    )
    if case and any(it.saved for it in case.weighed_with) and editor.mind.holding(offer.claim):
        for rival in () if case.holding else case.rivals:
            rival.grounds, rival.confidence = list(filter(drawn_by, rival.grounds)), None
        undrawn = [it for it in case.grounds if not drawn_by(it)]
        told = _ground(offer, offer.origin, weight, began_with=(offer.origin,))
        heaviest = max(*undrawn, told, key=lambda it: it.weight) if undrawn else told
        case.grounds, case.confidence = [*filter(drawn_by, case.grounds), heaviest], confidence
        _save(editor, (it for it in case.weighed_with if it.saved or it is case))
    return confidence


def _save(editor: MindEditor, cases: Iterable[Case]) -> None:
    for case in cases:
        if (record := case.record) != case.saved:
            editor.make(record)


def _grounds_given(offer: Offer, trust: float | None, weight: float) -> list[GroundRecord]:
    """One for each of the speaker's origins, but for what began with the hearer."""
    if offer.grounds and offer.advice is None:
        return [
            _ground(
                offer,
                it.origin,
                it.weight * (trust or 0),
                began_with=it.began_with,
                is_of_a_rule=it.is_of_a_rule,
                at_full_trust=it.weight,
            )
            for it in offer.grounds
            if offer.to not in it.began_with
        ]
    full = None if trust is None else offer.confidence
    if offer.advice is not None:
        full = weight / trust if trust else None
    return [_ground(offer, offer.origin, weight, began_with=(offer.origin,), at_full_trust=full)]


def _add_up(
    editor: MindEditor, stage: Stage, offer: Offer, given: Sequence[GroundRecord]
) -> float | None:
    """Under `evidence`."""
    scales = Scales(offer.to, editor.mind, stage)
    case, firsthand = scales.case(offer.claim), is_firsthand(stage, offer.to, offer.claim)
    if offer.cause.speaker:
        _recant(case, offer.cause.speaker, offer.to)
    if not firsthand:
        _add_grounds(case, given)
        case.cause = offer.cause
    scales.weigh(case)
    scales.write(editor)
    if case.confidence is not None and not firsthand:
        return case.confidence
    held = within_reach(stage, editor.mind, offer.claim)
    if held and (firsthand or held.record.claim == offer.claim):
        return held.confidence
    _dismiss(editor, stage, offer, support_of(given, True))
    return None


def _recant(case: Case, speaker: str, hearer: str) -> None:
    """End what a speaker gave for the claim's rivals. What the author says it gave remains."""
    for rival in case.rivals:
        kept = [it for it in rival.grounds if it.source.speaker != speaker or it.origin == hearer]
        if len(kept) < len(rival.grounds):
            rival.grounds, rival.ending = kept, "replaced"


def _add_grounds(case: Case, given: Sequence[GroundRecord]) -> None:
    """A speaker who repeats itself leaves one ground for each origin: the heavier."""

    def way(it: GroundRecord) -> tuple[object, ...]:
        return it.source.how, it.source.speaker, it.is_of_a_rule, it.origin

    def full(it: GroundRecord) -> float:
        return it.at_full_trust or it.weight

    grounds = case.grounds
    places = {way(it): at for at, it in enumerate(grounds)}
    for ground in given:
        if (at := places.get(way(ground))) is None:
            grounds.append(ground)
        elif full(ground) > full(grounds[at]) + TINY:
            grounds[at] = replace(ground, source=grounds[at].source)


def clear_all_grounds(editor: MindEditor, stage: Stage, claims: Iterable[Claim]) -> None:
    """The author has spoken on some claims, or they are forgotten. Their grounds go, and their
    rivals'. Others on their topics are saved as they have faded, to be weighed again."""
    if editor.mind.grounds:
        scales = Scales("", editor.mind, stage)
        for case in map(scales.case, claims):
            for it in (case, *case.rivals):
                it.grounds, it.confidence = [], None
        _save(editor, (it for it in scales.cases.values() if it.saved))


def clear_grounds(editor: MindEditor, stage: Stage, claim: Claim) -> None:
    clear_all_grounds(editor, stage, [claim])


def take_the_authors_word(editor: MindEditor, stage: Stage, given: Sequence[NewHolding]) -> None:
    if stage.definitions:
        clear_all_grounds(editor, stage, (it.claim for it in given))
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
