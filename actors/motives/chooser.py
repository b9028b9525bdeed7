"""A character as its goals and actions read it: its own mind, and what is in front of it."""

from collections.abc import Iterable
from functools import cached_property

from ..reasoning.clauses import TESTS, Match, each_of, is_between
from ..reasoning.knower import Knower
from ..reasoning.patterns import Binding, is_variable
from ..reasoning.scales import is_firsthand
from ..rules.emotion import felt_by
from ..rules.holds import gated, within_reach
from ..state.claims import THINKS, Claim
from ..state.clock_state import ClockState
from ..state.definitions import ClauseRecord, Definitions
from ..state.grounds import LastWord
from ..state.mind import Mind
from ..state.mind_records import RelationshipRecord
from ..state.stage import NOBODY, Stage
from ..values import random_draws
from .things import carried_by, in_view


class Chooser(Knower):
    def __init__(self, me: str, mind: Mind, stage: Stage, clock: ClockState) -> None:
        super().__init__(me, mind.at(clock.tick), stage)
        self.clock, self.entity, self.space = clock, stage.entities[me], stage.space_of(me)
        self.definitions = stage.definitions or Definitions()
        self.occasion = ""
        """What it is deciding, which keys the draws of `chance` clauses."""

    @cached_property
    def company(self) -> list[str]:
        return [it for it in self.stage.occupants(self.space) if it != self.me]

    def may_hold(self, predicates: Iterable[str]) -> bool:
        """False only if it holds nothing with one of them, which is quick to see."""
        return bool(self.public.by_key) or all(map(self.own_claims, predicates))

    def is_with(self, other: object) -> bool:
        return other != self.me and other in self.stage.present.get(self.space or "", NOBODY)

    def draw(self, purpose: str) -> float:
        return random_draws.uniform(self.stage.settings.seed, self.clock.tick, self.me, purpose)

    def whim(self, purpose: str) -> float:
        whim = self.definitions.whim
        return 1 + whim * (2 * self.draw(purpose) - 1) if whim else 1.0

    @property
    def cost_of_a_lie(self) -> float:
        return 10 * self.entity.trait("honesty")

    def last_word(self, is_heard: bool, other: str, claim: Claim) -> LastWord | None:
        """On a claim's matter."""
        words = self.words(is_heard, other, claim)
        return next((it for it in words if it.claim == claim or it.claim.conflicts(claim)), None)

    def _has_passed(self, is_heard: bool, other: str, claim: Claim) -> bool:
        """Whether it is the last word one way."""
        word = self.mind.kept.of(LastWord).get((is_heard, other, claim.keys[-1]))
        return bool(word and word.claim == claim) and not gated(self.stage, self.mind, [claim.text])

    def has_told(self, other: str, claim: Claim) -> bool:
        return self._has_passed(False, other, claim)

    def takes_to_think(self, other: str, claim: Claim) -> bool:
        """It holds that the other thinks so, or that was the last word between them."""
        if self._has_passed(True, other, claim) or self.has_told(other, claim):
            both = filter(None, (self.last_word(it, other, claim) for it in (True, False)))
            if max(both, key=_place).claim == claim:
                return True
        return self.exactly(claim.thought_by(other)) is not None

    def topics_aired(self) -> set[str]:
        """At least those on which it takes anyone to think anything."""
        held = (*self.own_claims(THINKS), *(it.claim for it in self.public.all()))
        said = {it.claim.topic for it in self.mind.kept.of(LastWord).values()}
        return said.union(it.inner.topic for it in held if it.inner)

    def thoughts_of(self, other: str) -> list[Claim]:
        """All that it takes another to think."""
        said = (it.claim for is_heard in (True, False) for it in self.words(is_heard, other))
        own = (*self.own_claims(f"{THINKS} {other}"), *(it.claim for it in self.public.all()))
        held = (it.inner for it in own if it.inner and it.subject == other and it.positive)
        return [it for it in {*said, *held} if self.takes_to_think(other, it)]

    def takes_as_so(self, claim: Claim) -> bool:
        if claim.inner and claim.positive:
            return self.takes_to_think(claim.subject, claim.inner)
        return self.holding(claim) is not None

    def would_lie(self, claim: Claim) -> bool:
        return self.holding(claim) is None and not may_deny(self.stage, self.me, self.mind, claim)

    def value_of(self, clause: ClauseRecord, binding: Binding) -> float:
        """Of a trait, a mood or a relationship."""
        name = clause.name or ""
        if clause.kind == "trait":
            return self.entity.trait(name)
        if clause.kind == "mood":
            return float(getattr(felt_by(self.entity, self.mind), name, 0))
        other = binding.get(clause.term or "", clause.term)
        unmet = RelationshipRecord(toward=other, order=0, trust=self.stage.settings.default_trust)
        return float(getattr(self.mind.relationships.get(other, unmet), name))


def _place(word: LastWord) -> int:
    """A telling's id is always generated, and so gives its place in the log."""
    assert word.source and word.source.event
    return int(word.source.event.rpartition(".")[2])


def may_deny(stage: Stage, name: str, mind: Mind, denial: Claim) -> bool:
    """One in a `firsthand` place knows what it never did."""
    if denial.positive or not is_firsthand(stage, name, denial):
        return False
    claim = denial.negated()
    return not (
        mind.holding(claim) or claim.text in mind.hidden or within_reach(stage, mind, claim)
    )


def _when(is_true: bool, binding: Binding) -> Iterable[Match]:
    return [(binding, None)] if is_true else ()


def _with(clause: ClauseRecord, me: Chooser, binding: Binding) -> Iterable[Match]:
    if (other := binding.get(clause.term or "")) is not None:
        return _when(me.is_with(other), binding)
    me.spend(len(me.company))
    return each_of(clause, binding, me.company)


def _sees(clause: ClauseRecord, me: Chooser, binding: Binding) -> Iterable[Match]:
    lying = (it.thing for it in in_view(me.stage, me.me, me.mind) if it.carrier is None)
    return each_of(clause, binding, lying)


def _relationship(clause: ClauseRecord, me: Chooser, binding: Binding) -> Iterable[Match]:
    known, term = me.mind.relationships, clause.term or ""
    other = binding.get(term) if is_variable(term) else term
    if other is None:
        some = me.mind.oldest_relationships()
    else:
        some = [known[other]] if other in known else []
    me.spend(len(some))
    fitting = (
        it
        for it in some
        if clause.label in (None, it.type) and is_between(clause, getattr(it, clause.name or ""))
    )
    return each_of(clause, binding, (it.toward for it in fitting))


def _mood(clause: ClauseRecord, me: Chooser, binding: Binding) -> Iterable[Match]:
    return _when(
        me.entity.type == "persona" and is_between(clause, me.value_of(clause, binding)), binding
    )


def _chance(clause: ClauseRecord, me: Chooser, binding: Binding) -> Iterable[Match]:
    return _when(me.draw(f"chance {me.occasion} {clause.text}") < (clause.below or 0), binding)


TESTS.update(
    {
        "with": _with,
        "in": lambda clause, me, binding: each_of(clause, binding, filter(None, [me.space])),
        "sees": _sees,
        "carries": lambda clause, me, binding: each_of(
            clause, binding, carried_by(me.stage, me.me)
        ),
        "relationship": _relationship,
        "mood": _mood,
        "phase": lambda clause, me, binding: _when(me.clock.phase == clause.name, binding),
        "tick": lambda clause, me, binding: _when(is_between(clause, me.clock.tick), binding),
        "chance": _chance,
    }
)
