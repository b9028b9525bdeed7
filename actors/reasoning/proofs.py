"""What a proof weighs. A conclusion never counts for or against a claim that it rests on."""

from collections.abc import Iterable, Sequence

from ..state.claims import Claim
from ..state.grounds import GroundRecord, PremiseRecord
from .rulebook import Rule
from .scales import Scales


def at_face_value(rule: Rule, premises: Sequence[PremiseRecord]) -> float:
    return rule.record.strength * min([it.confidence for it in premises], default=1.0)


def weight_of(scales: Scales, rule: Rule, claim: Claim, premises: Sequence[PremiseRecord]) -> float:
    if not rule.is_circular:
        return at_face_value(rule, premises)
    confidences = (_apart_from(scales, claim, it) for it in premises)
    return rule.record.strength * min(confidences, default=1.0)


def _apart_from(scales: Scales, claim: Claim, premise: PremiseRecord) -> float:
    """A premise's confidence, without those of its grounds that rest on a claim's matter."""
    if not premise.is_held:
        return premise.confidence
    if premise.claim == claim or premise.claim.conflicts(claim):
        return 0.0
    if not any(_rests_on(scales, it, claim) for it in scales.grounds_of(premise.claim)):
        return premise.confidence
    case = scales.case(premise.claim)
    clean = [it for it in case.grounds if not _rests_on(scales, it, claim)]
    return min(premise.confidence, scales.confidence(case, clean)) if clean else 0.0


def _rests_on(scales: Scales, ground: GroundRecord, claim: Claim) -> bool:
    waiting, seen = [ground], set()
    while waiting:
        for premise in waiting.pop().premises:
            if premise.is_held and (other := premise.claim).text not in seen:
                if other.topic == claim.topic and (other == claim or other.conflicts(claim)):
                    return True
                seen.add(other.text)
                waiting += _counting(scales, other)
    return False


def _counting(scales: Scales, claim: Claim) -> Iterable[GroundRecord]:
    """The grounds that a claim's confidence comes from."""
    grounds = scales.grounds_of(claim)
    if scales.adds_up or len(grounds) < 2:
        return grounds
    return [max(grounds, key=lambda it: (round(it.weight, 9), not it.premises))]


def began_with(scales: Scales, premises: Sequence[PremiseRecord]) -> tuple[str, ...]:
    """Whoever draws a conclusion, and those with whom its premises began."""
    names = {scales.me}
    for premise in premises:
        if premise.is_held:
            names.update(*[it.began_with for it in scales.grounds_of(premise.claim) if it.weight])
        elif premise.source and premise.source.speaker:
            names.add(premise.source.speaker)
    return tuple(sorted(names))
