"""Running a character's rules to the end, from what has just changed.

Rules run in order of rank. At each rank, conclusions that have lost something are weakened before
any is drawn, so nothing is drawn from what is about to fall.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from msgspec.msgpack import encode
from msgspec.structs import replace

from ..rules.holds import gated
from ..state.claim_text import wording_of
from ..state.claims import Claim
from ..state.definitions import ClauseRecord
from ..state.grounds import GroundRecord, LastWord, PremiseRecord
from ..state.holding_records import Source
from ..values import limits
from ..values.errors import TooLargeError
from .clauses import TESTS, accepts
from .knower import Knower
from .patterns import Binding, binding_of, filled, is_sound, match, roles_of, term_of
from .proofs import at_face_value, began_with, weight_of
from .query import Proof
from .rulebook import Rule, Rulebook
from .scales import Case, Scales, is_firsthand
from .support import TINY, drawn_by

_WEAKEN, _DRAW = 0, 1
_Conclusion = tuple[str, str]
"""A rule's id and a claim's text: there is one ground for each, by the best proof."""


class Inference:
    """One run of a character's rules. `start` is the character before the changes."""

    def __init__(self, scales: Scales, start: Knower, rulebook: Rulebook, tick: int) -> None:
        self.scales, self.start, self.rulebook, self.tick = scales, start, rulebook, tick
        self.fallen: set[str] = set()
        """The claims that it has ceased to hold since the start, other than by forgetting."""
        self._touched: set[str] = set()
        self._new_rules: set[str] = set()
        self._agenda: dict[tuple[int, int], dict[tuple[Rule, Any], Binding]] = {}
        """By rank and then `_WEAKEN` or `_DRAW`: rules, each with some variables bound."""
        self._unweighed: dict[Case, bool] = {}
        """The cases whose grounds have changed, and whether each has lost any."""
        self._lost: dict[_Conclusion, float] = {}
        """What a weakened conclusion weighed before, to which another proof may restore it."""
        self._losses: dict[_Conclusion, int] = {}
        self._in_this_fall: set[_Conclusion] = set()
        """Losses with nothing drawn between them count as one."""
        self._drawn = 0

    def touch(self, claim: Claim, *, is_gain: bool = False, said: LastWord | None = None) -> None:
        """Wake the rules that a change to a holding, or to a last word, could bear on."""
        self._touched.add(claim.text)
        kind = "holds" if said is None else "heard" if said.is_heard else "told"
        # `not key in box` takes the place of `key in jar`, which only implied it.
        is_gain = is_gain and (claim.positive or not claim.head)
        for rule, clause, is_block in self.rulebook.watching(claim):
            assert clause.pattern
            seed = rule.seed(clause.pattern, claim, self.scales.me) if clause.kind == kind else None
            if seed is not None:
                if is_block or not is_gain or clause.below is not None or clause.label:
                    self._plan(rule, _WEAKEN, seed)
                self._plan(rule, _DRAW, seed)

    def touch_public(self, claim: Claim) -> None:
        """A holding of its own hides a public fact from a character."""
        for fact in self.scales.public.near(claim) if self.scales.public.by_key else ():
            is_hidden = self.start.exactly(fact.claim) and not self.scales.exactly(fact.claim)
            if is_hidden and fact.claim != claim:
                self.fallen.add(fact.claim.text)
            self.touch(fact.claim)

    def wake(self, rule: Rule, *, is_new: bool) -> None:
        if is_new:
            self._new_rules.add(rule.id)
        for step in (_WEAKEN, _DRAW):
            self._plan(rule, step, rule.start(self.scales.me))

    def weigh(self, case: Case, *, has_lost: bool) -> None:
        """Have a claim weighed, and then wake what rests on the outcome."""
        self._unweighed[case] = has_lost or self._unweighed.get(case, False)

    def run(self) -> None:
        agenda = self._agenda
        self._weigh_now()
        while agenda:
            place = min(agenda)
            planned = agenda[place]
            key = next(iter(planned))
            rule, seed = key[0], planned.pop(key)
            if not planned:
                del agenda[place]
            self.scales.asking = self.start.asking = rule.named
            if place[1] == _WEAKEN:
                self._weaken_all(rule, seed)
            else:
                self._in_this_fall.clear()
                self._draw_all(rule, seed)
            if not planned:
                self._weigh_now()

    def _plan(self, rule: Rule, step: int, seed: Binding) -> None:
        self._agenda.setdefault((rule.rank, step), {})[rule, frozenset(seed.items())] = seed

    def _weigh_now(self) -> None:
        """Each topic is weighed once, however many of its claims have new grounds."""
        if not (unweighed := self._unweighed):
            return
        self._unweighed = {}
        changed: dict[Case, float | None] = {}
        for case in {it.claim.topic: it for it in unweighed}.values():
            changed |= self.scales.weigh(case)
        for case, was in changed.items():
            if case.confidence is None:
                self.fallen.add(case.claim.text)
            is_gain = (case.confidence or 0) > (was or 0) and not unweighed.get(case)
            self.touch(case.claim, is_gain=is_gain)
            self.touch_public(case.claim)
        self._follow_new_grounds(unweighed, changed)

    def _follow_new_grounds(self, cases: Mapping[Case, bool], changed: Mapping[Case, Any]) -> None:
        """What a claim rests on matters, as well as its weight, to a circle and to `how`."""
        rulebook = self.rulebook
        for case, has_lost in cases.items():
            concluding = rulebook.concluding(case.claim) if rulebook.has_circles else ()
            circular = [it for it in concluding if it.is_circular]
            if case not in changed and (circular or (has_lost and case.confidence)):
                self.touch(case.claim)
            if has_lost and case.holding:
                for rule in circular:
                    self._seek_another_proof(rule, case.claim, case.holding.confidence)

    def _weaken_all(self, rule: Rule, seed: Binding) -> None:
        scales = self.scales
        only = filled(rule.then, seed)
        alike = [only] if only else scales.own_claims(term_of(rule.then, seed))
        claims = sorted(alike, key=attrgetter("text"))
        scales.spend(len(claims))
        for claim in claims:
            ground = _ground_by(rule, scales.grounds_of(claim))
            if ground and seed.items() <= binding_of(ground.roles).items():
                self._weaken(rule, scales.case(claim))

    def _weaken(self, rule: Rule, case: Case) -> None:
        ground = _ground_by(rule, case.grounds)
        assert ground
        weight = self._still_weighs(rule, case.claim, ground)
        if weight and weight > ground.weight - TINY:
            return
        if (key := (rule.id, case.claim.text)) not in self._in_this_fall:
            self._in_this_fall.add(key)
            self._losses[key] = self._losses.get(key, 0) + 1
        self._seek_another_proof(rule, case.claim, ground.weight)
        case.ending = "retracted"
        weaker = replace(ground, weight=weight) if weight > TINY else None
        self._reground(rule, case, ground, weaker, has_lost=True)

    def _reground(
        self,
        rule: Rule,
        case: Case,
        old: GroundRecord | None,
        new: GroundRecord | None,
        *,
        has_lost: bool,
    ) -> None:
        case.grounds = [it for it in (*case.grounds, new) if it and it is not old]
        self.weigh(case, has_lost=has_lost)
        if rule.is_circular:  # Its next proof may read this.
            self._weigh_now()

    def _seek_another_proof(self, rule: Rule, claim: Claim, weight: float) -> None:
        if (seed := rule.seed(rule.then, claim, self.scales.me)) is not None:
            self._lost.setdefault((rule.id, claim.text), weight)
            self._plan(rule, _DRAW, seed)

    def _still_weighs(self, rule: Rule, claim: Claim, ground: GroundRecord) -> float:
        """A conclusion is weighed again only when a premise is, and never by time alone."""
        scales, binding = self.scales, binding_of(ground.roles)
        if rule.query.block(scales, binding):
            return 0.0
        premises, now, is_touched = iter(ground.premises), [], False
        for clause in rule.query.if_:
            if clause.pattern is None:
                if not _is_true(clause, scales, binding):
                    return 0.0
                continue
            then = next(premises)
            if (premise := self._as_it_stands(clause, then, binding)) is None:
                return 0.0
            now.append(premise)
            if premise is not then:
                is_touched |= premise.claim.text in self._touched
        return weight_of(scales, rule, claim, now) if is_touched else ground.weight

    def _as_it_stands(
        self, clause: ClauseRecord, then: PremiseRecord, binding: Binding
    ) -> PremiseRecord | None:
        """None if a premise has failed. One merely forgotten or withheld counts as it stood."""
        scales, text = self.scales, then.claim.text
        if not then.is_held:
            is_unsaid = not _is_true(clause, scales, binding) and _is_true(
                clause, self.start, binding
            )
            return None if is_unsaid and not gated(scales.stage, scales.mind, [text]) else then
        if (premise := scales.exactly(then.claim)) is None:
            return None if text in self.fallen else then
        if (pattern := clause.pattern) and pattern.single and not pattern.positive:
            premise = scales.exactly(filled(pattern, binding) or then.claim) or premise
        has_failed = premise.claim.text in self._touched and not accepts(clause, premise)
        return None if has_failed else premise

    def _draw_all(self, rule: Rule, seed: Binding) -> None:
        for proof in rule.query.matches(self.scales, seed):
            claim = filled(rule.then, proof.binding)
            assert claim
            self._draw(rule, claim, proof)

    def _draw(self, rule: Rule, claim: Claim, proof: Proof) -> None:
        scales, key = self.scales, (rule.id, claim.text)
        premises = tuple(filter(None, proof.premises))
        # Until its topic is taken out, a ground has yet to lose what has faded.
        case = scales.cases.get(claim.text)
        before = case and _ground_by(rule, case.grounds)
        if (
            at_face_value(rule, premises) <= (before.weight if before else 0) + TINY
            or self._losses.get(key, 0) >= 2
            or rule.query.block(scales, proof.binding)
            or not self._may_conclude(rule, claim, proof.binding)
        ):
            return
        most = 1.0 if self._is_news(rule, proof) else self._lost.get(key, 0.0)
        if most and (weight := min(most, weight_of(scales, rule, claim, premises))) > TINY:
            case = scales.case(claim)
            before = _ground_by(rule, case.grounds)
            if before is None or weight > before.weight + TINY:
                ground = self._conclusion(rule, claim, weight, premises, proof.binding)
                self._reground(rule, case, before, ground, has_lost=False)

    def _may_conclude(self, rule: Rule, claim: Claim, binding: Binding) -> bool:
        scales = self.scales
        if claim.depth > limits.THINKS_DEPTH:
            raise TooLargeError(
                f"{rule.named} would have {scales.me} nest `thinks` past the limit of "
                f"{limits.THINKS_DEPTH} levels. Narrow its `if`, so that it does not match its own "
                "conclusion."
            )
        # A value of several words, put where an id belongs, would read as some other claim.
        is_as_written = rule.then.core.is_variable or match(rule.then, claim, binding) is not None
        return (
            is_as_written
            and is_sound(scales.stage, claim)
            and not is_firsthand(scales.stage, scales.me, claim)
        )

    def _is_news(self, rule: Rule, proof: Proof) -> bool:
        """Whether a premise has arrived or grown stronger, or a block has gone."""
        if rule.id in self._new_rules:
            return True
        for premise in proof.premises:
            if premise and premise.is_held and premise.claim.text in self._touched:
                then = self.start.exactly(premise.claim)
                if then is None or premise.confidence > then.confidence + TINY:
                    return True
        return all(
            _is_stronger(proof.premises, it.premises)
            for it in rule.query.proofs(self.start, proof.binding)
        )

    def _conclusion(
        self,
        rule: Rule,
        claim: Claim,
        weight: float,
        premises: tuple[PremiseRecord, ...],
        binding: Binding,
    ) -> GroundRecord:
        scales, salience = self.scales, rule.record.salience
        self._drawn += 1
        if self._drawn > limits.CONCLUSIONS:
            raise TooLargeError(
                f"{rule.named} takes {scales.me} past the limit of {limits.CONCLUSIONS:,} "
                "conclusions at a time. Narrow its `if`."
            )
        if salience is None:
            salience = max([it.salience for it in premises], default=0.5)
        checksum = zlib.crc32(encode([(it.claim.text, it.source) for it in premises]))
        return GroundRecord(
            source=Source(how="inferred", tick=self.tick, rule=rule.id, proof=checksum),
            origin=rule.id,
            weight=weight,
            began_with=began_with(scales, premises) if scales.adds_up else (scales.me,),
            is_of_a_rule=True,
            salience=salience,
            attitude=rule.record.attitude,
            wording=wording_of(scales.stage, claim),
            premises=premises,
            roles=roles_of(binding),
        )


def _ground_by(rule: Rule, grounds: Iterable[GroundRecord]) -> GroundRecord | None:
    for ground in grounds:
        if drawn_by(ground) == rule.id:
            return ground
    return None


def _is_true(clause: ClauseRecord, knower: Knower, binding: Binding) -> bool:
    return any(True for _ in TESTS[clause.kind](clause, knower, binding))


def _is_stronger(now: Sequence[PremiseRecord | None], then: Sequence[PremiseRecord | None]) -> bool:
    pairs = zip(now, then, strict=True)
    return any(new and old and new.confidence > old.confidence + TINY for new, old in pairs)
