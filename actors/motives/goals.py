"""A character's goals as they stand, and how an effect serves or harms them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..reasoning.patterns import ME, bind_term
from ..reasoning.query import Proof
from ..reasoning.rulebook import family_of, rulebook_of
from ..reasoning.scales import is_firsthand
from ..state.claims import Claim
from ..state.definitions import GoalRecord
from .aims import Aim, aim_at, passed_down
from .chooser import Chooser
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
    """By goal. Each counts once, at its largest, and harm comes before service."""

    def add(self, pursuit: Pursuit, weight: float) -> None:
        before = self.get(pursuit.goal.id)
        if weight and (
            before is None or (weight < 0, abs(weight)) > (before.weight < 0, abs(before.weight))
        ):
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


Held = tuple[Pursuit, Aim]


class Designs:
    """All that a character would have one hearer think, or not think."""

    def __init__(self, aims: Sequence[Held]) -> None:
        self.aims = aims
        self._by_topic: dict[str, list[Held]] = {}
        self._open: list[Held] = []
        for held in aims:
            claim = held[1].claim
            (self._by_topic.setdefault(claim.topic, []) if claim else self._open).append(held)
        self._families = {family_of(aim.pattern.core) for _, aim in self._open}

    def near(self, claim: Claim) -> Sequence[Held]:
        """At least those on which a claim bears."""
        own = self._by_topic.get(claim.topic, ())
        if self._open and (None in self._families or family_of(claim.core) in self._families):
            return [*own, *self._open]
        return own

    @cached_property
    def suggested(self) -> list[Claim]:
        """What it wants thought, and the negation of what it would avoid."""
        return list(
            dict.fromkeys(
                it.claim if it.is_want else it.claim.negated() for _, it in self.aims if it.claim
            )
        )


_NO_DESIGNS = Designs(())


class Asked(NamedTuple):
    """A question. It has a pattern unless it is only about an id."""

    pattern: Aim | None


class Motives(Chooser):
    """A character with its goals."""

    @cached_property
    def pursuits(self) -> list[Pursuit]:
        found, asking, occasion = [], self.asking, self.occasion
        for goal, query in repertoire_of(self.stage, self.me).goals:
            self.asking, self.occasion = f"the goal {goal.id!r}", f"goal {goal.id}"
            for proof in distinct(query.proofs(self, {ME: self.me})):
                found.append(
                    Pursuit(
                        goal,
                        proof,
                        aim_at(goal.pattern, proof.binding, goal.is_want) if goal.pattern else None,
                    )
                )
        self.asking, self.occasion = asking, occasion
        return found

    @cached_property
    def _designs(self) -> dict[object, Designs]:
        return {}

    @cached_property
    def _on_thoughts(self) -> list[Held]:
        return [(it, it.aim) for it in self.pursuits if it.aim and it.aim.pattern.inner]

    def designs_on(self, hearer: str) -> Designs:
        if not self._on_thoughts:
            return _NO_DESIGNS
        if hearer not in self._designs:
            self._designs[hearer] = self._work_out(hearer)
        return self._designs[hearer]

    def _work_out(self, hearer: str) -> Designs:
        rulebook, aims = rulebook_of(self.stage, hearer), list[Held]()
        named = hearer if rulebook and any(it.names_me for it in rulebook.rules.values()) else None
        for pursuit, aim in self._on_thoughts:
            pattern = aim.pattern
            if (
                pattern.inner
                and (binding := bind_term(aim.binding, pattern.subject, hearer)) is not None
            ):
                thought = aim_at(pattern.inner, binding, aim.is_want == pattern.positive)
                is_closed = thought.claim and is_firsthand(self.stage, hearer, thought.claim)
                aims += [
                    (pursuit, it)
                    for it in passed_down(thought, None if is_closed else rulebook, named)
                ]
        self.spend(len(aims))
        return Designs(aims)

    def weigh(self, effect: Claim, stakes: Stakes) -> None:
        if effect.inner and effect.positive:
            self.weigh_telling(effect.subject, effect.inner, stakes)
            return
        for pursuit in self.pursuits:
            if (aim := pursuit.aim) and (
                (is_match := aim.matches(effect)) or aim.denied_by(effect)
            ):
                if is_match != aim.is_want:
                    stakes.add(pursuit, -pursuit.goal.weight)
                elif not self.takes_as_so(effect):
                    stakes.add(pursuit, pursuit.goal.weight)

    def weigh_telling(
        self, hearer: str, claim: Claim, stakes: Stakes, asked: Asked | None = None
    ) -> None:
        """The effect that a hearer thinks a claim."""
        for pursuit, aim in self.designs_on(hearer).near(claim):
            denied = None if (is_match := aim.matches(claim)) else aim.denied_by(claim)
            weight = pursuit.goal.weight * aim.share
            if not (is_match or denied):
                continue
            if is_match != aim.is_want:
                stakes.add(pursuit, -weight)
            elif (
                (aim.depth or not pursuit.goal.indirect)
                and self._is_called_for(hearer, pursuit, denied, asked)
                and (asked or not self.takes_to_think(hearer, claim))
            ):
                stakes.add(pursuit, weight)

    def _is_called_for(
        self, hearer: str, pursuit: Pursuit, denied: Claim | None, asked: Asked | None
    ) -> bool:
        """Nobody denies what nobody has said, and nobody volunteers an alibi."""
        if denied:
            return bool(
                asked and asked.pattern and asked.pattern.matches(denied)
            ) or self.takes_to_think(hearer, denied)
        assert pursuit.aim
        if asked or pursuit.aim.is_want == pursuit.aim.pattern.positive:
            return True
        avoided = (
            aim
            for it, aim in self.designs_on(hearer).aims
            if it.goal is pursuit.goal and not aim.is_want
        )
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
