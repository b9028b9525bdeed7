"""Running a character's rules to the end, from what has just changed.

Rules run in order of rank. At each rank, conclusions that have lost something are weakened before
any is drawn, so nothing is drawn from what is about to fall.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.msgpack import encode
from msgspec.structs import replace

from ..rules.holds import gated
from ..state.claim_text import wording_of
from ..state.claims import Claim
from ..state.grounds import GroundRecord, LastWord, PremiseRecord
from ..state.holding_records import Source
from ..values import limits
from ..values.errors import TooLargeError, quoted
from .clauses import TESTS, accepts
from .knower import Knower
from .patterns import ME, Binding, binding_of, filled, is_sound, match, roles_of, term_of
from .query import Proof
from .rulebook import Rule, Rulebook
from .scales import Case, Scales, is_firsthand
from .support import TINY

_WEAKEN, _DRAW = 0, 1
_Key = tuple[str, str]
"""A rule's id and a claim's text: there is one ground for each, by the best proof."""


class Inference:
    """`start` is the character before the changes. `fallen` has the claims that it has ceased to
    hold since, other than by forgetting."""

    def __init__(self, scales: Scales, start: Knower, rulebook: Rulebook, tick: int) -> None:
        self.scales, self.start, self.rulebook, self.tick = scales, start, rulebook, tick
        self.fallen: set[str] = set()
        self._touched: set[str] = set()
        self._new_rules: set[str] = set()
        self._agenda: dict[tuple[int, int], dict[tuple[str, Any], Binding]] = {}
        self._lost: dict[_Key, float] = {}
        """What a weakened conclusion weighed before, to which another proof may restore it."""
        self._losses, self._in_this_wave = Counter[_Key](), set[_Key]()
        self._drawn = 0

    def touch(self, claim: Claim, *, is_gain: bool = False, said: LastWord | None = None) -> None:
        """Wake the rules that a change to a holding, or to a last word, could bear on."""
        self._touched.add(claim.text)
        for rule, clause, is_block in self.rulebook.watching(claim):
            if clause.kind != ("holds" if said is None else "heard" if said.is_heard else "told"):
                continue
            assert clause.pattern
            seed = match(clause.pattern, claim, rule.start(self.scales.me), loosely=True)
            if seed is not None:
                seed = {k: v for k, v in seed.items() if k in rule.query.firm or k == ME}
                if is_block or not is_gain or clause.below is not None or clause.label:
                    self._plan(rule, _WEAKEN, seed)
                self._plan(rule, _DRAW, seed)

    def wake(self, rule: Rule, *, is_new: bool = False) -> None:
        self._new_rules.update([rule.id] * is_new)
        for stage in (_WEAKEN, _DRAW):
            self._plan(rule, stage, rule.start(self.scales.me))

    def weigh(self, case: Case, *, has_lost: bool) -> None:
        """Weigh a claim whose grounds have changed, and wake what rests on the outcome."""
        before = {it: it.confidence for it in (case, *case.rivals)}
        changed = self.scales.weigh(case)
        for it in changed:
            if it.confidence is None:
                self.fallen.add(it.claim.text)
            self.touch(
                it.claim,
                is_gain=it in before and (it.confidence or 0) > (before[it] or 0) and not has_lost,
            )
            self.touch_public(it.claim)
        # In a circle, what a claim rests on matters as well as how much it weighs.
        circular = [it for it in self.rulebook.concluding(case.claim) if it.is_circular]
        if circular and case not in changed:
            self.touch(case.claim)
        for rule in circular if has_lost and case.holding else ():
            self._restore(rule, case.claim, case.holding.confidence if case.holding else 0)

    def touch_public(self, claim: Claim) -> None:
        """A holding of its own hides a public fact from a character."""
        for fact in self.scales.public.near(claim) if self.scales.public.by_key else ():
            if self.start.exactly(fact.claim) and not self.scales.exactly(fact.claim):
                self.fallen.update([fact.claim.text] * (fact.claim != claim))
            self.touch(fact.claim)

    def _plan(self, rule: Rule, stage: int, seed: Binding) -> None:
        self._agenda.setdefault((rule.rank, stage), {})[rule.id, frozenset(seed.items())] = seed

    def run(self) -> None:
        agenda, scales = self._agenda, self.scales
        while agenda:
            place = min(agenda)
            key = next(iter(agenda[place]))
            seed, rule = agenda[place].pop(key), self.rulebook.rules[key[0]]
            if not agenda[place]:
                del agenda[place]
            scales.asking = self.start.asking = f"the rule {quoted(rule.id)}"
            if place[1] == _WEAKEN:
                self._weaken(rule, seed)
            else:
                self._in_this_wave.clear()
                self._draw(rule, seed)

    def _weaken(self, rule: Rule, seed: Binding) -> None:
        scales = self.scales
        only = filled(rule.then, seed)
        claims = (
            [only]
            if only
            else sorted(scales.own_claims(term_of(rule.then, seed)), key=lambda it: it.text)
        )
        scales.spend(len(claims))
        for claim in claims:
            ground = _ground_by(rule, scales.grounds_of(claim))
            if ground is None or not seed.items() <= binding_of(ground.roles).items():
                continue
            case = scales.case(claim)
            ground = _ground_by(rule, case.grounds)
            assert ground
            weight = self._still_weighs(rule, claim, ground)
            if weight > ground.weight - TINY:
                continue
            key = rule.id, claim.text
            self._losses[key] += key not in self._in_this_wave
            self._in_this_wave.add(key)
            case.grounds = [it for it in case.grounds if it is not ground]
            if weight > TINY:
                case.grounds.append(replace(ground, weight=weight))
            case.ending = "retracted"
            self._restore(rule, claim, ground.weight)
            self.weigh(case, has_lost=True)

    def _restore(self, rule: Rule, claim: Claim, weight: float) -> None:
        if (seed := match(rule.then, claim, rule.start(self.scales.me), loosely=True)) is not None:
            self._lost.setdefault((rule.id, claim.text), weight)
            self._plan(
                rule, _DRAW, {k: v for k, v in seed.items() if k in rule.query.firm or k == ME}
            )

    def _still_weighs(self, rule: Rule, claim: Claim, ground: GroundRecord) -> float:
        """A premise that is merely forgotten or withheld counts as it stood."""
        scales, binding = self.scales, binding_of(ground.roles)
        if rule.query.block(scales, binding):
            return 0.0
        premises, now = iter(ground.premises), []
        for clause in rule.query.if_:
            if clause.pattern is None:
                if not any(True for _ in TESTS[clause.kind](clause, scales, binding)):
                    return 0.0
                continue
            then = next(premises)
            if not then.is_held:
                was_said, is_said = (
                    any(True for _ in TESTS[clause.kind](clause, it, binding))
                    for it in (self.start, scales)
                )
                if (
                    was_said
                    and not is_said
                    and not gated(scales.stage, scales.mind, [then.claim.text])
                ):
                    return 0.0
            premise = scales.exactly(then.claim) if then.is_held else None
            if premise is None and then.is_held and then.claim.text in self.fallen:
                return 0.0
            if premise and then.claim.text in self._touched and not accepts(clause, premise):
                return 0.0
            now.append(premise or then)
        return self._weight(rule, claim, now)

    def _weight(self, rule: Rule, claim: Claim, premises: Sequence[PremiseRecord]) -> float:
        """A conclusion never counts for or against a claim that it rests on."""
        confidences = (
            self._apart_from(claim, it) if rule.is_circular and it.is_held else it.confidence
            for it in premises
        )
        return rule.record.strength * min(confidences, default=1.0)

    def _apart_from(self, claim: Claim, premise: PremiseRecord) -> float:
        if premise.claim == claim or premise.claim.conflicts(claim):
            return 0.0
        if not any(self._rests_on(it, claim) for it in self.scales.grounds_of(premise.claim)):
            return premise.confidence
        case = self.scales.case(premise.claim)
        clean = [it for it in case.grounds if not self._rests_on(it, claim)]
        return min(premise.confidence, self.scales.confidence(case, clean)) if clean else 0.0

    def _rests_on(self, ground: GroundRecord, claim: Claim) -> bool:
        waiting, seen = [ground], set()
        while waiting:
            for premise in waiting.pop().premises:
                if premise.is_held and (other := premise.claim) not in seen:
                    if other == claim or other.conflicts(claim):
                        return True
                    seen.add(other)
                    waiting += self._counting(other)
        return False

    def _counting(self, claim: Claim) -> Iterable[GroundRecord]:
        """The grounds that a claim's confidence comes from."""
        grounds = self.scales.grounds_of(claim)
        if self.scales.adds_up or len(grounds) < 2:
            return grounds
        return [max(grounds, key=lambda it: (round(it.weight, 9), not it.premises))]

    def _draw(self, rule: Rule, seed: Binding) -> None:
        scales = self.scales
        for proof in rule.query.matches(scales, seed):
            claim = filled(rule.then, proof.binding)
            assert claim
            premises = [it for it in proof.premises if it]
            most = rule.record.strength * min((it.confidence for it in premises), default=1.0)
            key, before = (rule.id, claim.text), _ground_by(rule, scales.grounds_of(claim))
            is_open = claim.text in scales.cases
            if (
                most <= TINY
                or self._losses[key] >= 2
                or (before and is_open and most < before.weight + TINY)
            ):
                continue
            if rule.query.block(scales, proof.binding) or not self._may_conclude(rule, claim):
                continue
            most = 1.0 if self._is_news(rule, proof) else self._lost.get(key, 0.0)
            if most and (weight := min(most, self._weight(rule, claim, premises))) > TINY:
                self._conclude(rule, claim, weight, proof)

    def _may_conclude(self, rule: Rule, claim: Claim) -> bool:
        scales = self.scales
        if claim.depth > limits.THINKS_DEPTH:
            raise TooLargeError(
                f"the rule {quoted(rule.id)} would have {scales.me} nest `thinks` past the "
                "limit of "
                f"{limits.THINKS_DEPTH} levels. Narrow its `if`, so that it does not match "
                "its own conclusion."
            )
        return is_sound(scales.stage, claim) and not is_firsthand(scales.stage, scales.me, claim)

    def _is_news(self, rule: Rule, proof: Proof) -> bool:
        """Whether a premise has arrived or grown stronger, or a block has gone."""
        if rule.id in self._new_rules:
            return True
        for premise in proof.premises:
            if premise and premise.is_held and premise.claim.text in self._touched:
                then = self.start.exactly(premise.claim)
                if then is None or premise.confidence > then.confidence + TINY:
                    return True
        return next(rule.query.proofs(self.start, proof.binding), None) is None

    def _conclude(self, rule: Rule, claim: Claim, weight: float, proof: Proof) -> None:
        scales, record = self.scales, rule.record
        case = scales.case(claim)
        before = _ground_by(rule, case.grounds)
        if before and weight < before.weight + TINY:
            return
        self._drawn += 1
        if self._drawn > limits.CONCLUSIONS:
            raise TooLargeError(
                f"the rule {quoted(rule.id)} takes {scales.me} past the limit of "
                f"{limits.CONCLUSIONS:,} conclusions at a time. Narrow its `if`."
            )
        premises = tuple(filter(None, proof.premises))
        began = (
            {scales.me}.union(*(self._began_with(it) for it in premises)) if scales.adds_up else ()
        )
        checksum = zlib.crc32(encode([(it.claim.text, it.source) for it in premises]))
        ground = GroundRecord(
            source=Source(how="inferred", tick=self.tick, rule=rule.id, proof=checksum),
            origin=rule.id,
            weight=weight,
            began_with=tuple(sorted(began)),
            is_of_a_rule=True,
            salience=max((it.salience for it in premises), default=0.5)
            if record.salience is None
            else record.salience,
            attitude=record.attitude,
            wording=wording_of(scales.stage, claim),
            premises=premises,
            roles=roles_of(proof.binding),
        )
        case.grounds = [*(it for it in case.grounds if it is not before), ground]
        self.weigh(case, has_lost=False)

    def _began_with(self, premise: PremiseRecord) -> Iterable[str]:
        if not premise.is_held:
            return [premise.source.speaker] if premise.source and premise.source.speaker else []
        return (
            name
            for it in self.scales.grounds_of(premise.claim)
            if it.weight
            for name in it.began_with
        )


def _ground_by(rule: Rule, grounds: Iterable[GroundRecord]) -> GroundRecord | None:
    return next((it for it in grounds if it.source.rule == rule.id), None)
