"""Weighing claims against their rivals. Only what has changed in the end is written to the mind."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, count
from operator import attrgetter
from typing import Literal

from msgspec.structs import replace

from ..state.claims import THINKS, Claim, Consistent
from ..state.grounds import GroundRecord, GroundsRecord, PremiseRecord
from ..state.holding_records import (
    ForgetStatus,
    HoldingEnded,
    HoldingRecord,
    HoldingSet,
    LiveHolding,
    Source,
)
from ..state.mind import Mind
from ..state.mind_editor import MindEditor
from ..state.stage import Stage
from .knower import Knower
from .support import TINY, at_most_the_limit, confidence_of, scale_for, scaled, support_of

_ALONE: Mapping[str, "Case"] = {}


class Case:
    """One claim on the scales. `confidence` is None while it is not held.

    `holding` and `saved` are what the mind had of it. `cause` is a telling that it has just had,
    and `ending` what history calls it, should it be left with no weight.
    """

    __slots__ = (
        "cause",
        "claim",
        "confidence",
        "ending",
        "grounds",
        "holding",
        "is_fixed",
        "order",
        "saved",
        "topic",
    )

    def __init__(
        self, claim: Claim, holding: LiveHolding | None, saved: GroundsRecord | None
    ) -> None:
        self.claim, self.holding, self.saved = claim, holding, saved
        self.grounds = list(saved.grounds) if saved else []
        self.confidence = holding.confidence if holding else None
        self.is_fixed, self.order = False, holding.record.serial if holding else 0
        self.topic = _ALONE
        self.cause: Source | None = None
        self.ending: ForgetStatus | Literal["replaced"] = "abandoned"

    @property
    def weighed_with(self) -> Collection["Case"]:
        """Every case on its topic, itself among them."""
        return self.topic.values() if self.topic else (self,)

    @property
    def rivals(self) -> list["Case"]:
        claim, topic = self.claim, self.topic
        if not topic:
            return []
        if len(claim.keys) > 1:
            return [it for it in topic.values() if it.claim.conflicts(claim)]
        return [topic[text] for text in claim.near[1:] if text in topic]

    @property
    def leading(self) -> GroundRecord | None:
        """The ground by which it was acquired while that has weight, or else the heaviest."""
        if len(self.grounds) < 2:
            return self.grounds[0] if self.grounds else None
        source = self.holding.record.source if self.holding else None
        return max(
            self.grounds, key=lambda it: (it.weight > TINY and it.source == source, it.weight)
        )

    @property
    def record(self) -> GroundsRecord:
        return GroundsRecord(self.claim, tuple(at_most_the_limit(self.grounds)), self.confidence)

    @property
    def is_plain(self) -> bool:
        """Whether the holding by itself says all that there is to say."""
        if self.holding is None or len(self.grounds) != 1:
            return not self.grounds
        (ground,) = self.grounds
        return (
            ground.source == self.holding.record.source
            and ground.weight == self.confidence
            and not any(it.grounds for it in self.rivals)  # They fade by what it has lost.
        )


def is_firsthand(stage: Stage, name: str, claim: Claim) -> bool:
    if name != claim.subject and name != claim.object:
        return False
    predicate = stage.predicates.get(claim.predicate or "")
    place = predicate and predicate.firsthand
    return place == "both" or (
        place is not None and name == (claim.subject if place == "subject" else claim.object)
    )


def adds_up(stage: Stage) -> bool:
    return (definitions := stage.definitions) is not None and definitions.weighing == "evidence"


@lru_cache(maxsize=2**14)
def _with_and_without_not(claim: Claim) -> tuple[str, ...]:
    """The texts of all claims on its topic, where a predicate may have many objects."""
    bodies = [claim.topic]
    if claim.inner:
        bodies = [f"{claim.subject} {THINKS} {it}" for it in _with_and_without_not(claim.inner)]
    return (*bodies, *(f"not {it}" for it in bodies))


class Scales(Knower):
    """A mind with some topics taken out to be weighed. Clauses read it as it would then be."""

    def __init__(self, me: str, mind: Mind, stage: Stage) -> None:
        super().__init__(me, mind, stage)
        self.adds_up = adds_up(stage)
        self.cases: dict[str, Case] = {}
        self._topics: dict[str, dict[str, Case]] = {}
        self._taken: dict[str, Case] = {}
        """The cases that are held, under their claims' keys."""
        self._new: dict[str, list[Claim]] = {}
        """By term, the claims that are held and of which the mind had nothing."""
        self._orders = count(mind.serial + 1)

    def own_claims(self, term: str | None) -> Iterable[Claim]:
        own = super().own_claims(term)
        new = chain(*self._new.values()) if term is None else self._new.get(term)
        return {*own, *new} if new else own

    def held_near(self, claim: Claim) -> list[Claim]:
        if claim.topic not in self._topics:
            return super().held_near(claim)
        return [case.claim for key in claim.near if (case := self._taken.get(key))]

    def own(self, claim: Claim) -> PremiseRecord | None:
        case = self.cases.get(claim.text)
        if case is None or case.is_fixed:
            return super().own(claim)
        if case.confidence is None:
            return None
        ground, record = case.leading, case.holding.record if case.holding else None
        if (of := ground or record) is None:
            return None
        return PremiseRecord(
            claim=claim,
            confidence=case.confidence,
            salience=(record or of).salience,
            source=of.source,
        )

    def grounds_of(self, claim: Claim) -> Sequence[GroundRecord]:
        """As they are now, or as they were saved, without taking the topic out."""
        found = self.cases.get(claim.text) or self.mind.grounds.get(claim.text)
        return found.grounds if found else ()

    def case(self, claim: Claim) -> Case:
        """A claim, taken out with all others on its topic."""
        if claim.topic not in self._topics:
            self._topics[claim.topic] = {}
            if known := self._known_on_the_topic(claim):
                self._fade([self._open(it) for it in known])
        return self.cases.get(claim.text) or self._open(claim)

    def _known_on_the_topic(self, claim: Claim) -> list[Claim]:
        if claim.head:
            alike = super().own_claims(claim.terms[1])
            return sorted((it for it in alike if it.topic == claim.topic), key=attrgetter("text"))
        held, grounds, known = self.mind.holdings, self.mind.grounds, []
        for text in _with_and_without_not(claim):
            if (at := held.position(text)) is not None:
                known.append(held.records[at].claim)
            elif text in grounds:
                known.append(grounds[text].claim)
        return known

    def _open(self, claim: Claim) -> Case:
        holding, saved = self.mind.holding(claim), self.mind.grounds.get(claim.text)
        topic = self._topics[claim.topic]
        case = self.cases[claim.text] = topic[claim.text] = Case(claim, holding, saved)
        if len(topic) > 1:
            case.topic = next(iter(topic.values())).topic = topic
        if holding:
            if saved is None or saved.confidence is None:
                case.grounds.append(self._as_a_ground(holding))
            case.is_fixed = (
                holding.record.pinned
                or not holding.available
                or is_firsthand(self.stage, self.me, claim)
            )
            self._taken.update(dict.fromkeys(claim.keys, case))
        return case

    def _as_a_ground(self, holding: LiveHolding) -> GroundRecord:
        """Under `evidence`, a holding with no grounds of its own came by the author's word."""
        record = holding.record
        origin = (not self.adds_up and record.source.speaker) or self.me
        return GroundRecord(
            source=record.source,
            origin=origin,
            weight=holding.confidence,
            began_with=(origin,),
            salience=record.salience,
            attitude=record.attitude,
            wording=record.wording,
        )

    def _fade(self, cases: Sequence[Case]) -> None:
        """Weights lose what their holding has lost, and so do its rivals'. None is given back."""
        scales: dict[Case, float] = {}
        for case in cases:
            was = case.saved and case.saved.confidence
            if was and case.confidence is not None and case.confidence != was:
                scale = self._scale_to_leave(case, case.confidence / was)
                for it in (case, *case.rivals):
                    scales[it] = min(scale, scales.get(it, scale))
        for case, scale in scales.items():
            case.grounds = [scaled(it, scale) for it in case.grounds]

    def _scale_to_leave(self, case: Case, share: float) -> float:
        """The factor on all weights that leaves a share of its confidence."""
        support = support_of(case.grounds, self.adds_up)
        if not (self.adds_up and support) or support < self._best_rival(case) - TINY:
            return share
        # A hook may raise a confidence, but no weight goes past 1.
        most = 1.0 if share < 1 else 1 / max(it.weight for it in case.grounds)
        wanted = share * self.confidence(case)
        return scale_for(partial(self.confidence, case, None), wanted, min(share, most), most)

    def _best_rival(self, case: Case, scale: float = 1.0) -> float:
        return max((support_of(it.grounds, True, scale) for it in case.rivals), default=0.0)

    def confidence(
        self, case: Case, grounds: Sequence[GroundRecord] | None = None, scale: float = 1.0
    ) -> float:
        """What its grounds, or some of them, come to against its rivals'."""
        support = support_of(case.grounds if grounds is None else grounds, self.adds_up, scale)
        if self.adds_up and case.topic:
            return confidence_of(support, self._best_rival(case, scale))
        return support

    def weigh(self, first: Case) -> dict[Case, float | None]:
        """Weigh a claim's topic. Gives each case that has changed, with the confidence it had."""
        taken = self._by_falling_support(first.weighed_with)
        outcomes: list[tuple[Case, float | None]] = [
            (it, None) for it in first.weighed_with if it not in taken
        ]
        changed = {}
        for case, now in (*outcomes, *taken.items()):
            was = case.confidence
            if not (case.is_fixed or was == now or (was and now and abs(now - was) < TINY)):
                changed[case] = was
                self._settle(case, now)
        return changed

    def _by_falling_support(self, cases: Collection[Case]) -> dict[Case, float]:
        """The confidence in each that conflicts with none taken before it."""
        if len(cases) == 1:
            (case,) = cases
            support = support_of(case.grounds, self.adds_up)
            return {case: support} if support > TINY and not self._is_overruled(case) else {}
        supports = {it: support_of(it.grounds, self.adds_up) for it in cases}

        def precedence(it: Case) -> tuple[object, ...]:
            had = it.holding is None, it.confidence is None, it.order
            return not it.is_fixed, -round(supports[it], 9), *had, it.claim.text

        claims = Consistent()
        return {
            it: self.confidence(it)
            for it in sorted(cases, key=precedence)
            if (it.is_fixed or (supports[it] > TINY and not self._is_overruled(it)))
            and not claims.rival_of(it.claim)
        }

    def _is_overruled(self, case: Case) -> bool:
        """A public fact outweighs anything, but for one who already has its own view of it."""
        if case.holding or not self.public.by_key:
            return False
        claim = case.claim
        facts = (it.claim for it in self.public.near(claim))
        return any(it == claim or it.conflicts(claim) for it in facts) and not any(
            it.holding and support_of(it.grounds, self.adds_up) > TINY for it in case.rivals
        )

    def _settle(self, case: Case, confidence: float | None) -> None:
        claim = case.claim
        if confidence is None:
            for key in claim.keys:
                self._taken.pop(key, None)
        elif case.confidence is None:
            self._taken.update(dict.fromkeys(claim.keys, case))
            for term in () if case.order or case.saved else claim.terms:
                self._new.setdefault(term, []).append(claim)
            case.order = case.order or next(self._orders)
        case.confidence = confidence

    def write(self, editor: MindEditor) -> None:
        cases = sorted(self.cases.values(), key=attrgetter("order"))
        for case in cases:
            if case.confidence is None:
                if case.holding:
                    editor.make(self._ending(case))
                if not self.adds_up:  # A telling that lost is gone.
                    case.grounds = [it for it in case.grounds if it.source.how != "told"]
        for case in cases:
            if case.confidence is not None and (change := _holding(case, editor)):
                editor.make(change)
            if (case.saved or not case.is_plain) and (record := case.record) != case.saved:
                editor.make(record)

    def _ending(self, case: Case) -> HoldingEnded:
        winner = next((it.claim for it in case.rivals if it.confidence is not None), None)
        if winner and (case.ending == "replaced" or support_of(case.grounds, self.adds_up) > TINY):
            return HoldingEnded(claim=case.claim, change="replaced", by=winner, weighed=True)
        assert case.holding
        is_retracted = case.ending == "retracted" or (
            case.holding.record.source.rule and not case.grounds
        )
        return HoldingEnded(
            claim=case.claim, change="retracted" if is_retracted else "abandoned", weighed=True
        )


def _holding(case: Case, editor: MindEditor) -> HoldingSet | None:
    """The change, if any, that a case which is held makes to its holding."""
    before, confidence, ground = case.holding, case.confidence, case.leading
    assert confidence is not None
    if before is None:
        assert ground
        return HoldingSet(
            change="learned",
            record=_first_record(case.claim, ground, editor),
            confidence=confidence,
            cause=case.cause,
            weighed=ground.source.tick != editor.tick and not case.cause,
        )
    record = before.record
    if ground and not case.is_fixed and ground.source != record.source:
        record = replace(record, source=ground.source)
    if not case.cause and record is before.record and abs(confidence - before.confidence) < TINY:
        return None
    return HoldingSet(
        change="reinforced" if case.cause or confidence > before.confidence else "adjusted",
        record=record,
        confidence=confidence,
        revision=(before.revision or 0) + 1,
        cause=case.cause,
        weighed=not case.cause,
    )


def _first_record(claim: Claim, ground: GroundRecord, editor: MindEditor) -> HoldingRecord:
    return HoldingRecord(
        serial=editor.mind.serial + 1,
        claim=claim,
        source=ground.source,
        learned_at=editor.tick,
        salience=ground.salience,
        attitude=ground.attitude,
        wording=ground.wording,
    )
