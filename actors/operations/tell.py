"""Telling: the truth as the speaker has it, a lie, or something misremembered."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from attrs import field, frozen
from msgspec import Struct

from ..motives.chooser import may_deny
from ..motives.talk import keeps_secret
from ..reasoning.evidence import Offer, note_word, passed_on
from ..reasoning.scales import adds_up
from ..rules.holds import HOLDS, stance
from ..state.claim_text import wording_of
from ..state.claims import Claim
from ..state.draft import Draft
from ..state.grounds import GroundRecord, LastWord
from ..state.holding_records import Source
from ..state.hooks import hook_of
from ..state.log import Breached, EventRecord, Told
from ..state.mind import BLANK
from ..state.viewpoint import Consult, Post
from ..state.weights import weight_of_prose
from ..values.convert import INTERNAL
from ..values.errors import InvalidError, RefusedError, quoted
from ..values.fields import CharacterRef, ClaimRef, Content, Unit
from ..values.prose import Prose, prose
from ..values.sizes import RECORD
from .base import Later, Write, once_each
from .hearing import listen, take_wording, telling_for_hook, weigh
from .relationships import interact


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
    text: Annotated[Content | None, "Words for the claim, which hearers keep and pass on."] = field(
        default=None, kw_only=True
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


class _Statement(Struct, frozen=True, gc=False):
    """What the speaker says, and how strongly, before any hearer's trust is counted in."""

    told: Told
    confidence: float
    salience: float
    wording: Prose | None
    grounds: Sequence[GroundRecord] = ()


def tell(draft: Draft, request: TellRequest) -> Later[TellResult]:
    stage, to = draft.stage, request.to
    speaker = stage.active(request.speaker).id
    if isinstance(to, str):
        hearers: tuple[str, ...] = (stage.active(to).id,)
    else:
        hearers = once_each(stage.active(name).id for name in to)
    if not hearers or speaker in hearers:
        raise InvalidError("a telling is to one or more characters other than the speaker.")

    statement = _statement(draft, request, speaker)
    told, claim = statement.told, statement.told.claim
    if told.text:
        draft.spend(len(hearers) * weight_of_prose(told.text))
    # Each hearer has a holding, and a relationship with the speaker.
    draft.spend(len(hearers) * (2 * RECORD + claim.size) + (told.held_as or claim).size)
    event = _log(draft, statement, speaker, hearers)
    posts = _offer(draft, request, statement, event, speaker)

    secret = stage.facts.has_secrets and stage.secret(claim)
    breaches: list[Breached] = []
    if secret and speaker in secret.circle:
        breaches = [Breached(secret.id, speaker, h) for h in hearers if h not in secret.circle]
        draft.entry.noted += breaches
    return partial(_result, event.id, posts, breaches)


def _statement(draft: Draft, request: TellRequest, speaker: str) -> _Statement:
    stage = draft.stage
    gossip = request if isinstance(request, GossipRequest) else None
    claim = gossip.held if gossip else draft.stated(request.claim)
    mind = BLANK if request.lie else draft.mind_on(speaker, claim.topic)
    holds_as, held = ("none", None) if request.lie else stance(stage, mind, claim)
    text = prose(request.text)
    line = request.line if isinstance(request, LineRequest) else None
    goal = gossip.goal if gossip else None

    if held and holds_as in HOLDS:
        record, misremembered = held.record, gossip.said if gossip else None
        said = misremembered or claim
        if text is None and record.text == record.told_as and record.claim == said:
            text = record.text
        told = Told(
            claim=said,
            basis=record.source,
            held_as=None if record.claim.text == said.text else record.claim,
            mutated=misremembered is not None,
            goal=goal,
            text=text,
            line=line,
        )
        grounds = passed_on(stage, speaker, mind, held) if adds_up(stage) else ()
        return _Statement(told, held.confidence, record.salience, record.wording, grounds)

    # What the speaker does not hold is a lie, unless it has some other right to say it.
    basis, is_own_word = None, False
    if not request.lie:
        is_own_word = bool(line) and stage.entities[speaker].type == "user"
        if is_own_word or may_deny(stage, speaker, mind, claim):
            basis = Source("authored" if is_own_word else "witnessed", draft.clock.tick)
        elif draft.deed is None or draft.entry.logged[draft.deed].source != speaker:
            # Only its own action may lie without saying so.
            fault = "cannot recall" if holds_as == "withheld" else "does not hold"
            repair = "" if gossip else " To say it anyway, add `lie: true`."
            raise RefusedError(f"{speaker} {fault} {quoted(claim.text)}.{repair}")
    told = Told(claim=claim, basis=basis, goal=goal, text=text, is_own_word=is_own_word, line=line)
    return _Statement(told, confidence=1.0, salience=0.5, wording=wording_of(stage, claim))


def _log(
    draft: Draft, statement: _Statement, speaker: str, hearers: tuple[str, ...]
) -> EventRecord:
    """It has a space only if they are all in it. This is `draft.record`, inlined for speed."""
    stage, told = draft.stage, statement.told
    carried, space = (told.claim.text,), stage.space_of(speaker)
    seen: dict[str, tuple[str, ...]] = {
        speaker: (*carried, told.held_as.text) if told.held_as else carried
    }
    for hearer in hearers:
        seen[hearer] = carried
        space = space if space and space == stage.space_of(hearer) else None
    event = EventRecord(
        id=draft.next_event_id(),
        type="tell",
        tick=draft.clock.tick,
        time_ms=draft.time_ms,
        seen=seen,
        space=space,
        source=speaker,
        target=hearers[0] if len(hearers) == 1 else None,
        participants=hearers,
        told=told,
        content=statement.wording,
        step=draft.step,
        cause=draft.deed,
    )
    draft.entry.logged[event.id] = event
    return event


def _offer(
    draft: Draft, request: TellRequest, statement: _Statement, event: EventRecord, speaker: str
) -> list[Post[float | None]]:
    """Post each hearer its steps. Gives, for each, the one in which it decides."""
    stage, definitions = draft.stage, draft.stage.definitions
    claim, text = statement.told.claim, statement.told.text
    topics = (claim.topic,)
    cause = Source(how="told", tick=event.tick, event=event.id, speaker=speaker)
    confidence, grounds = statement.confidence, statement.grounds
    if request.confidence is not None:
        confidence, grounds = request.confidence, ()
    predicate = stage.predicates.get(claim.predicate or "")
    decide = weigh if definitions or (predicate and predicate.firsthand) else listen
    keeps_words = (definitions and definitions.keeps_words) or (
        isinstance(request, GossipRequest) and request.is_answer
    )
    posts = []
    for hearer in event.participants:
        offer = Offer(
            to=hearer,
            claim=claim,
            confidence=confidence,
            salience=statement.salience,
            cause=cause,
            origin=speaker,
            wording=statement.wording,
            grounds=grounds,
        )
        posts.append(post := draft.post(hearer, decide, offer, topics))
        draft.post(speaker, interact, hearer, ())
        if hook_of(draft.hooks, "believe"):
            post.consult = Consult("believe", partial(telling_for_hook, offer, stage))
        if text:
            draft.post(hearer, take_wording, (claim, text, request.text is not None), topics)
        # A secret that has been told is no longer kept from that hearer.
        if keeps_words or (stage.facts.has_secrets and keeps_secret(stage, speaker, hearer, claim)):
            draft.post(hearer, note_word, LastWord(claim, speaker, True, cause), topics)
            draft.post(speaker, note_word, LastWord(claim, hearer, False, cause), topics)
    return posts


def _result(event: str, posts: list[Post[float | None]], breaches: list[Breached]) -> TellResult:
    return TellResult(
        event,
        [Hearer(post.character, post.value is not None, post.value or 0.0) for post in posts],
        [TellWarning("secret_breach", breach.fact, breach.hearer) for breach in breaches],
    )
