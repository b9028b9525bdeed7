"""Weighing claims against their rivals. Only what has changed in the end is written to the mind."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, count
from typing import Literal

from msgspec.structs import replace

from ..state.claims import Claim, decoded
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


class Case:
    """One claim on the scales. `confidence` is None while it is not held."""

    __slots__ = (
        "cause",
        "claim",
        "confidence",
        "ending",
        "grounds",
        "holding",
        "is_fixed",
        "order",
        "rivals",
        "saved",
    )

    def __init__(
        self, claim: Claim, holding: LiveHolding | None, saved: GroundsRecord | None, me: str
    ) -> None:
        self.claim, self.holding, self.saved = claim, holding, saved
        self.grounds = list(saved.grounds) if saved else []
        self.confidence = holding.confidence if holding else None
        self.is_fixed, self.order = False, holding.record.serial if holding else 0
        self.rivals: list[Case] = []
        self.cause: Source | None = None
        """A telling that it has just had."""
        self.ending: ForgetStatus | Literal["replaced"] = "abandoned"
        """What it is called, should it be left with no weight."""
        if holding and (saved is None or saved.confidence is None):
            record = holding.record
            self.grounds.append(
                GroundRecord(
                    source=record.source,
                    origin=me,
                    weight=holding.confidence,
                    began_with=(me,),
                    salience=record.salience,
                    attitude=record.attitude,
                    wording=record.wording,
                )
            )

    @property
    def leading(self) -> GroundRecord | None:
        """The ground by which it was acquired while that has weight, or else the heaviest."""
        source = self.holding.record.source if self.holding else None
        return max(
            self.grounds,
            key=lambda it: (it.weight > TINY and it.source == source, it.weight),
            default=None,
        )


def is_firsthand(stage: Stage, name: str, claim: Claim) -> bool:
    predicate = stage.predicates.get(claim.predicate or "")
    if predicate is None or predicate.firsthand is None:
        return False
    places = {
        "subject": (claim.subject,),
        "object": (claim.object,),
        "both": (claim.subject, claim.object),
    }
    return name in places[predicate.firsthand]


class Scales(Knower):
    """A mind with some matters taken out to be weighed. Clauses read it as it would then be."""

    def __init__(self, me: str, mind: Mind, stage: Stage) -> None:
        super().__init__(me, mind, stage)
        definitions = stage.definitions
        self.adds_up = definitions is not None and definitions.weighing == "evidence"
        self.cases: dict[str, Case] = {}
        self._taken: dict[str, Case] = {}
        self._new: dict[str, list[Claim]] = {}
        self._orders = count(mind.serial + 1)

    def own_claims(self, term: str | None) -> Iterable[Claim]:
        own = super().own_claims(term)
        new = chain(*self._new.values()) if term is None else self._new.get(term)
        return {*own, *new} if new else own

    def held_near(self, claim: Claim) -> list[Claim]:
        untouched = [it for it in super().held_near(claim) if it.text not in self.cases]
        return untouched + [case.claim for key in claim.near if (case := self._taken.get(key))]

    def own(self, claim: Claim) -> PremiseRecord | None:
        case = self.cases.get(claim.text)
        if case is None or case.is_fixed:
            return super().own(claim)
        if case.confidence is None or (ground := case.leading) is None:
            return None
        salience = case.holding.record.salience if case.holding else ground.salience
        return PremiseRecord(
            claim=claim, confidence=case.confidence, salience=salience, source=ground.source
        )

    def grounds_of(self, claim: Claim) -> Sequence[GroundRecord]:
        """As they are now, or as they were saved, without taking the matter out."""
        found = self.cases.get(claim.text) or self.mind.grounds.get(claim.text)
        return found.grounds if found else ()

    def case(self, claim: Claim) -> Case:
        """A claim, taken out with every claim that it has to be weighed against."""
        if case := self.cases.get(claim.text):
            return case
        opened = [self._open(claim)]
        for case in opened:
            for other in self._rivals_of(case.claim):
                if (rival := self.cases.get(other.text)) is None:
                    opened.append(rival := self._open(other))
                if rival not in case.rivals:
                    case.rivals.append(rival)
                    rival.rivals.append(case)
        self._fade(opened)
        return opened[0]

    def _open(self, claim: Claim) -> Case:
        holding, saved = self.mind.holding(claim), self.mind.grounds.get(claim.text)
        case = self.cases[claim.text] = Case(claim, holding, saved, self.me)
        if holding:
            case.is_fixed = (
                holding.record.pinned
                or not holding.available
                or is_firsthand(self.stage, self.me, claim)
            )
            self._taken.update(dict.fromkeys(claim.keys, case))
        elif saved is None:
            for term in claim.terms:
                self._new.setdefault(term, []).append(claim)
        return case

    def _rivals_of(self, claim: Claim) -> list[Claim]:
        if len(claim.keys) > 1:
            found = [it for it in self.own_claims(claim.terms[1]) if it.conflicts(claim)]
            return sorted(found, key=lambda it: it.text)
        mind = self.mind
        known = (
            it
            for it in claim.near[1:]
            if it in self.cases or it in mind.holdings.by_key or it in mind.grounds
        )
        return [decoded(claim.code[0] + text) for text in known if text != claim.head]

    def _fade(self, opened: Sequence[Case]) -> None:
        """Weights lose what their holding has lost, and so do its rivals', so none is given
        back."""
        scales: dict[Case, float] = {}
        for case in opened:
            was = case.saved and case.saved.confidence
            if was and case.confidence is not None and case.confidence != was and not case.is_fixed:
                scale = case.confidence / was
                if self.adds_up:
                    scale = scale_for(partial(self.confidence, case, None), case.confidence, scale)
                for it in (case, *case.rivals):
                    scales[it] = min(scale, scales.get(it, scale))
        for case in opened:
            if case in scales:
                case.grounds = [scaled(it, scales[case]) for it in case.grounds]

    def confidence(
        self, case: Case, grounds: Sequence[GroundRecord] | None = None, scale: float = 1.0
    ) -> float:
        """What its grounds, or some of them, come to against its rivals'."""
        support = support_of(case.grounds if grounds is None else grounds, self.adds_up, scale)
        if not (self.adds_up and case.rivals):
            return support
        return confidence_of(
            support, max(support_of(it.grounds, True, scale) for it in case.rivals)
        )

    def weigh(self, first: Case) -> list[Case]:
        """Take claims by falling support. Gives those whose confidence has changed."""
        matter = [first]
        for case in matter:
            matter += [it for it in case.rivals if it not in matter]
        supports = {it: support_of(it.grounds, self.adds_up) for it in matter}
        taken = {it for it in matter if it.is_fixed}
        if len(matter) > 1:
            matter.sort(
                key=lambda it: (
                    -round(supports[it], 9),
                    it.confidence is None,
                    it.order,
                    it.claim.text,
                )
            )
        for case in matter:
            if (
                supports[case] > TINY
                and taken.isdisjoint(case.rivals)
                and not self._is_overruled(case, supports)
            ):
                taken.add(case)
        changed = []
        for case in sorted(matter, key=taken.__contains__) if len(matter) > 1 else matter:
            before, now = case.confidence, self.confidence(case) if case in taken else None
            if case.is_fixed or before == now or (before and now and abs(now - before) < TINY):
                continue
            changed.append(case)
            self._settle(case, now)
        return changed

    def _is_overruled(self, case: Case, supports: dict[Case, float]) -> bool:
        """A public fact outweighs anything, but for one who already has its own view of it."""
        if case.confidence is not None or not self.public.by_key:
            return False
        claim = case.claim
        if not any(
            it.claim == claim or it.claim.conflicts(claim) for it in self.public.near(claim)
        ):
            return False
        return not any(it.confidence is not None and supports[it] > TINY for it in case.rivals)

    def _settle(self, case: Case, confidence: float | None) -> None:
        if confidence is None:
            for key in case.claim.keys:
                self._taken.pop(key, None)
            if not self.adds_up:  # A telling that lost is gone.
                case.grounds = [it for it in case.grounds if it.source.how != "told"]
                case.ending = "replaced" if case.ending == "abandoned" else case.ending
        elif case.confidence is None:
            case.order = case.order if case.holding else next(self._orders)
            self._taken.update(dict.fromkeys(case.claim.keys, case))
        case.confidence = confidence

    def write(self, editor: MindEditor) -> None:
        cases = list(self.cases.values())
        for case in cases:
            if case.holding and case.confidence is None:
                editor.make(self._ending(case))
        for case in sorted(cases, key=lambda it: it.order):
            if case.confidence is not None and (change := self._holding(case, editor)):
                editor.make(change)
            record = GroundsRecord(
                case.claim, tuple(at_most_the_limit(case.grounds)), case.confidence
            )
            if record != case.saved and (case.saved or not self._is_plain(case)):
                editor.make(record)

    def _is_plain(self, case: Case) -> bool:
        """Whether the holding by itself says all that there is to say."""
        if case.holding is None or len(case.grounds) != 1:
            return not case.grounds
        (ground,) = case.grounds
        return ground.source == case.holding.record.source and ground.weight == case.confidence

    def _ending(self, case: Case) -> HoldingEnded:
        winner = next((it.claim for it in case.rivals if it.confidence is not None), None)
        if winner and (case.ending == "replaced" or support_of(case.grounds, self.adds_up) > TINY):
            return HoldingEnded(claim=case.claim, change="replaced", by=winner, weighed=True)
        change = "abandoned" if case.ending == "replaced" else case.ending
        return HoldingEnded(claim=case.claim, change=change, weighed=True)

    def _holding(self, case: Case, editor: MindEditor) -> HoldingSet | None:
        before, confidence, ground = case.holding, case.confidence, case.leading
        assert confidence is not None
        if before is None:
            assert ground
            record = HoldingRecord(
                serial=editor.mind.serial + 1,
                claim=case.claim,
                source=ground.source,
                learned_at=editor.tick,
                salience=ground.salience,
                attitude=ground.attitude,
                wording=ground.wording,
            )
            return HoldingSet(
                change="learned",
                record=record,
                confidence=confidence,
                cause=case.cause,
                weighed=ground.source.tick != editor.tick and not case.cause,
            )
        record = before.record
        if ground and not case.is_fixed and ground.source != record.source:
            record = replace(record, source=ground.source)
        if not case.cause and (record, confidence) == (before.record, before.confidence):
            return None
        is_up = case.cause or confidence > before.confidence
        return HoldingSet(
            change="reinforced" if is_up else "adjusted",
            record=record,
            confidence=confidence,
            revision=(before.revision or 0) + 1,
            cause=case.cause,
            weighed=not case.cause,
        )
