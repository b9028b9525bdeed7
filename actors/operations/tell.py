"""Telling: the truth as the speaker has it, a lie, or something misremembered."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from attrs import field, frozen
from msgspec.structs import replace

from ..motives.chooser import may_deny
from ..motives.talk import keeps_secret
from ..reasoning.evidence import Offer, note_word, passed_on, take_offer
from ..rules.holds import HOLDS, stance
from ..rules.learn import hear
from ..state.claim_text import wording_of
from ..state.claims import Claim
from ..state.draft import Draft
from ..state.grounds import GroundRecord, LastWord
from ..state.holding_records import HoldingSet, Source
from ..state.hooks import hook_of
from ..state.log import Breached, EventRecord, Told
from ..state.mind import BLANK, Mind
from ..state.mind_editor import MindEditor
from ..state.stage import Stage
from ..state.viewpoint import Consult, Post
from ..state.weights import weight_of_prose
from ..values.convert import INTERNAL
from ..values.errors import InvalidError, RefusedError, quoted
from ..values.fields import CharacterRef, ClaimRef, Content, Unit
from ..values.prose import Prose, prose
from ..values.sizes import RECORD
from .base import Later, Write, once_each
from .relationships import interact, relationship_toward


@frozen
class TellRequest(Write):
    """One character tells one or more others a claim that it holds, or with `lie`, any claim.

    Each hearer is offered the speaker's confidence, or `confidence`, times its trust in them.
    """

    speaker: Annotated[CharacterRef, "The character who tells it."]
    to: Annotated[CharacterRef | Sequence[CharacterRef], "The hearer, or a list of hearers."]
    claim: ClaimRef
    lie: Annotated[bool, "Lets the speaker say what it does not hold."] = False
    confidence: Annotated[
        Unit | None, "How sure the speaker sounds. By default, as sure as it is."
    ] = None
    text: Annotated[Content | None, "A wording for the hearers' holdings, which travels on."] = (
        field(default=None, kw_only=True)
    )


@frozen
class GossipRequest(TellRequest):
    """A telling in which the speaker may say something other than what it holds."""

    held: Claim = field(kw_only=True, metadata=INTERNAL)
    said: Claim | None = field(default=None, metadata=INTERNAL)
    goal: str | None = field(default=None, metadata=INTERNAL)
    is_answer: bool = field(default=False, metadata=INTERNAL)


@frozen
class TalkRequest(GossipRequest):
    """One that `talk` chose. It is played before other behaviours."""


@frozen
class LineRequest(TellRequest):
    """A telling that is part of a line."""

    line: str = field(kw_only=True, metadata=INTERNAL)


@frozen
class Hearer:
    """`confidence` is the hearer's in the claim afterwards: 0 if it dismissed the telling."""

    id: str
    believed: bool
    confidence: float


@frozen
class TellWarning:
    kind: Literal["secret_breach"]
    fact: str
    hearer: str


@frozen
class TellResult:
    event_id: str
    hearers: list[Hearer]
    warnings: list[TellWarning]


@frozen
class Telling:
    """What the `believe` hook is told. `confidence` is the usual offer, with `trust` counted in."""

    speaker: str
    claim: str
    confidence: float
    trust: float


def tell(draft: Draft, request: TellRequest) -> Later[TellResult]:
    stage, to = draft.stage, request.to
    speaker = stage.active(request.speaker).id
    if isinstance(to, str):
        hearers: tuple[str, ...] = (stage.active(to).id,)
    else:
        hearers = once_each(stage.active(name).id for name in to)
    if not hearers or speaker in hearers:
        raise InvalidError("a telling is to one or more characters other than the speaker.")
    own = request if isinstance(request, GossipRequest) else None
    claim, definitions = own.held if own else draft.stated(request.claim), stage.definitions
    grounds: Sequence[GroundRecord] = ()
    mind = BLANK if request.lie else draft.mind_on(speaker, claim.topic)
    holds_as, held = ("none", None) if request.lie else stance(stage, mind, claim)
    text, line = prose(request.text), request.line if isinstance(request, LineRequest) else None
    if held and holds_as in HOLDS:
        said, record = own.said if own else None, held.record
        claim, confidence, salience = said or claim, held.confidence, record.salience
        held_as = None if record.claim.text == claim.text else record.claim
        told = Told(
            claim=claim,
            basis=record.source,
            held_as=held_as,
            mutated=said is not None,
            goal=own.goal if own else None,
        )
        wording = record.wording
        if text is None and record.text == record.told_as and record.claim == claim:
            text = record.text
        if definitions and definitions.weighing == "evidence":
            grounds = passed_on(stage, speaker, mind, held)
    else:
        is_own_word = bool(line) and not request.lie and stage.entities[speaker].type == "user"
        is_honest = is_own_word or (not request.lie and may_deny(stage, speaker, mind, claim))
        is_actor = draft.deed is not None and draft.entry.logged[draft.deed].source == speaker
        if not (is_honest or request.lie or is_actor):
            fault = "cannot recall" if holds_as == "withheld" else "does not hold"
            repair = "" if own else " To say it anyway, add `lie: true`."
            raise RefusedError(f"{speaker} {fault} {quoted(claim.text)}.{repair}")
        basis = (
            Source("authored" if is_own_word else "witnessed", draft.clock.tick)
            if is_honest
            else None
        )
        confidence, salience, wording = 1.0, 0.5, wording_of(stage, claim)
        told = Told(claim, basis, goal=own.goal if own else None, is_own_word=is_own_word)
    if text or line:
        told = replace(told, text=text, line=line)
        draft.spend(len(hearers) * weight_of_prose(text))

    # Each hearer has a holding, and a relationship with the speaker.
    draft.spend(len(hearers) * (2 * RECORD + claim.size) + (told.held_as or claim).size)
    carried, space = (claim.text,), stage.space_of(speaker)
    seen: dict[str, tuple[str, ...]] = {
        speaker: (*carried, told.held_as.text) if told.held_as else carried
    }
    for hearer in hearers:
        seen[hearer] = carried
        space = space if space and space == stage.space_of(hearer) else None
    target = hearers[0] if len(hearers) == 1 else None
    event = EventRecord(
        id=draft.next_event_id(),
        type="tell",
        tick=draft.clock.tick,
        time_ms=draft.time_ms,
        seen=seen,
        space=space,
        source=speaker,
        target=target,
        participants=hearers,
        told=told,
        content=wording,
        step=draft.step,
        cause=draft.deed,
    )
    draft.entry.logged[event.id] = event
    cause = Source(how="told", tick=event.tick, event=event.id, speaker=speaker)
    if request.confidence is not None:
        confidence, grounds = request.confidence, ()
    predicate = stage.predicates.get(claim.predicate or "")
    listen = _weigh if definitions or (predicate and predicate.firsthand) else _listen
    posts = []
    for hearer in hearers:
        offer = Offer(
            to=hearer,
            claim=claim,
            confidence=confidence,
            salience=salience,
            cause=cause,
            origin=speaker,
            wording=wording,
            grounds=grounds,
        )
        posts.append(post := draft.post(hearer, listen, offer, (claim.topic,)))
        draft.post(speaker, interact, hearer, ())
        if hook_of(draft.hooks, "believe"):
            post.consult = Consult("believe", partial(_telling, offer, stage))
        if text:
            draft.post(
                hearer, _take_wording, (claim, text, request.text is not None), (claim.topic,)
            )
        # A secret that has been told is no longer kept from that hearer.
        if (
            (definitions and definitions.keeps_words)
            or (own and own.is_answer)
            or (stage.facts.has_secrets and keeps_secret(stage, speaker, hearer, claim))
        ):
            draft.post(hearer, note_word, LastWord(claim, speaker, True, cause), (claim.topic,))
            draft.post(speaker, note_word, LastWord(claim, hearer, False, cause), (claim.topic,))

    secret = stage.facts.has_secrets and stage.secret(claim)
    breaches: list[Breached] = []
    if secret and speaker in secret.circle:
        breaches = [Breached(secret.id, speaker, h) for h in hearers if h not in secret.circle]
        draft.entry.noted += breaches
    return partial(_result, event.id, posts, breaches)


def _result(event: str, posts: list[Post[float | None]], breaches: list[Breached]) -> TellResult:
    return TellResult(
        event,
        [Hearer(post.character, post.value is not None, post.value or 0.0) for post in posts],
        [TellWarning("secret_breach", breach.fact, breach.hearer) for breach in breaches],
    )


def _telling(offer: Offer, stage: Stage, hearer: Mind) -> Telling:
    trust = relationship_toward(hearer, stage, offer.origin).trust
    return Telling(
        speaker=offer.origin,
        claim=offer.claim.text,
        confidence=offer.confidence * trust,
        trust=trust,
    )


def _listen(editor: MindEditor, stage: Stage, offer: Offer) -> float | None:
    trust = interact(editor, stage, offer.origin).trust
    weight = offer.confidence * trust if offer.advice is None else offer.advice
    return hear(editor, stage, offer.claim, weight, offer.salience, offer.cause, offer.wording)


def _take_wording(editor: MindEditor, _: Stage, given: tuple[Claim, Prose, bool]) -> None:
    """One that is only passed on does not displace the words that the hearer has."""
    claim, text, is_fresh = given
    if (held := editor.mind.holding(claim)) and (is_fresh or held.record.text is None):
        record = replace(held.record, text=text, told_as=text)
        editor.make(HoldingSet("kept", record, held.confidence, held.revision or 0))


def _weigh(editor: MindEditor, stage: Stage, offer: Offer) -> float | None:
    """In place of `_listen`, where there is more to it than the stronger winning."""
    return take_offer(editor, stage, offer, interact(editor, stage, offer.origin).trust)
