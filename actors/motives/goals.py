"""A character's goals as they stand, and how an effect serves or harms them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..reasoning.patterns import ME
from ..reasoning.query import Proof
from ..state.claims import Claim
from ..state.definitions import GoalRecord
from .aims import Aim, aim_at
from .chooser import Chooser
from .designs import Bearing, Designs, Scheme, outweighs, scheme_of
from .repertoire import repertoire_of


class Pursuit(NamedTuple):
    """A goal whose `if` is true, in one way."""

    goal: GoalRecord
    proof: Proof
    aim: Aim | None


class Stake(NamedTuple):
    """Less than 0 for harm."""

    weight: float
    pursuit: Pursuit


class Stakes(dict[str, Stake]):
    """By goal."""

    def add(self, pursuit: Pursuit, weight: float) -> None:
        before = self.get(pursuit.goal.id)
        if outweighs(weight, before.weight if before else 0):
            self[pursuit.goal.id] = Stake(weight, pursuit)

    @property
    def total(self) -> float:
        return sum(it.weight for it in self.values())

    @property
    def is_harmed(self) -> bool:
        return any(it.weight < 0 for it in self.values())

    @property
    def best_served(self) -> str | None:
        served = (name for name, it in self.items() if it.weight > 0)
        return max(served, key=lambda name: self[name].weight, default=None)


_NO_DESIGNS = Designs((), ())


class Asked(NamedTuple):
    """A question. It has a pattern unless it is only about an id."""

    pattern: Aim | None


class Motives(Chooser):
    """A character with its goals."""

    @cached_property
    def pursuits(self) -> list[Pursuit]:
        found, asking, occasion = [], self.asking, self.occasion
        for goal, query, needs in repertoire_of(self.stage, self.me).goals:
            if not self.may_hold(needs):
                continue
            self.asking, self.occasion = f"the goal {goal.id!r}", f"goal {goal.id}"
            for proof in distinct(query.proofs(self, {ME: self.me})):
                aim = aim_at(goal.pattern, proof.binding, goal.is_want) if goal.pattern else None
                found.append(Pursuit(goal, proof, aim))
        self.asking, self.occasion = asking, occasion
        return found

    @cached_property
    def _on_thoughts(self) -> list[Pursuit]:
        return [it for it in self.pursuits if it.aim and it.aim.pattern.inner]

    @cached_property
    def _scheme(self) -> Scheme:
        intents = [(it.goal, it.aim) for it in self._on_thoughts if it.aim]
        return scheme_of(self.stage, self.me, intents)

    @cached_property
    def _designs(self) -> dict[str, Designs]:
        return {}

    def designs_on(self, hearer: str) -> Designs:
        if not self._on_thoughts:
            return _NO_DESIGNS
        if (designs := self._designs.get(hearer)) is None:
            designs = self._designs[hearer] = self._scheme.on(self.stage, hearer)
            self.spend(len(designs.aims))
        return designs

    def aims_of(self, pursuit: Pursuit, hearer: str) -> Iterator[Aim]:
        """What one pursuit comes to with a hearer."""
        aims = self.designs_on(hearer).aims
        return (aim for place, aim in aims if self._on_thoughts[place] is pursuit)

    def weigh(self, effect: Claim, stakes: Stakes) -> None:
        if effect.inner and effect.positive:
            self.weigh_telling(effect.subject, effect.inner, stakes)
            return
        for pursuit in self.pursuits:
            aim = pursuit.aim
            if not aim or not ((is_match := aim.matches(effect)) or aim.denied_by(effect)):
                continue
            if is_match != aim.is_want:
                stakes.add(pursuit, -pursuit.goal.weight)
            elif not self.takes_as_so(effect):
                stakes.add(pursuit, pursuit.goal.weight)

    def weigh_telling(
        self, hearer: str, claim: Claim, stakes: Stakes, asked: Asked | None = None
    ) -> None:
        """The effect that a hearer thinks a claim."""
        for bearing in self.designs_on(hearer).bearings(claim):
            if bearing.weight < 0 or (
                self._is_called_for(hearer, bearing, asked)
                and (asked or not self.takes_to_think(hearer, claim))
            ):
                stakes.add(self._on_thoughts[bearing.place], bearing.weight)

    def _is_called_for(self, hearer: str, bearing: Bearing, asked: Asked | None) -> bool:
        """Nobody denies what nobody has said, and nobody volunteers an alibi."""
        if denied := bearing.denied:
            is_put = asked and asked.pattern and asked.pattern.matches(denied)
            return bool(is_put) or self.takes_to_think(hearer, denied)
        pursuit = self._on_thoughts[bearing.place]
        assert pursuit.aim
        if asked or pursuit.aim.is_want == pursuit.aim.pattern.positive:
            return True
        avoided = (it for it in self.aims_of(pursuit, hearer) if not it.is_want)
        return any(self.is_thought_by(hearer, it) for it in avoided)

    def is_thought_by(self, other: str, aim: Aim) -> bool:
        if aim.claim:
            return self.takes_to_think(other, aim.claim)
        return any(map(aim.matches, self.thoughts_of(other)))

    def is_met(self, aim: Aim) -> bool:
        if aim.claim:
            return self.takes_as_so(aim.claim) == aim.is_want
        said = (
            it.claim.thought_by(it.other)
            for is_heard in (True, False)
            for it in self.words(is_heard, None)
        )
        claims = (*self.claims_like(aim.pattern, aim.binding), *said)
        return any(aim.matches(it) and self.takes_as_so(it) for it in claims) == aim.is_want


def distinct(proofs: Iterable[Proof]) -> Iterator[Proof]:
    seen = set()
    for proof in proofs:
        if (key := frozenset(proof.binding.items())) not in seen:
            seen.add(key)
            yield proof
