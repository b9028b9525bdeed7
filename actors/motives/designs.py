"""All that a character would have a hearer think, or not think, and how a claim bears on that.

It follows from the character's goals and the hearer's rules alone, so it lasts from tick to tick.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..reasoning.patterns import bind_term
from ..reasoning.rulebook import Rulebook, family_of, rulebook_of
from ..reasoning.scales import is_firsthand
from ..state.claims import Claim
from ..state.definitions import GoalRecord
from ..state.stage import Stage
from .aims import Aim, aim_at, passed_down

_HEARERS = 32
"""For how many a character keeps its designs, so that a crowd takes no more memory."""

Intent = tuple[GoalRecord, Aim]
"""A goal about what someone thinks, with its variables bound in one way."""


class Bearing(NamedTuple):
    """`weight` is less than 0 for harm. `denied` is the avoided claim that it serves by denying."""

    place: int
    weight: float
    denied: Claim | None


def outweighs(weight: float, other: float) -> bool:
    """A goal counts once, at its largest, and harm comes before service."""
    return (weight < 0, abs(weight)) > (other < 0, abs(other))


class Designs:
    """Each of its `aims` has the place of the intent from which it was passed down."""

    def __init__(self, intents: Sequence[Intent], aims: Sequence[tuple[int, Aim]]) -> None:
        self.aims, self._goals = aims, [goal for goal, _ in intents]
        self._by_topic: dict[str, list[tuple[int, Aim]]] = {}
        self._open: list[tuple[int, Aim]] = []
        for it in aims:
            claim = it[1].claim
            (self._by_topic.setdefault(claim.topic, []) if claim else self._open).append(it)
        self._families = {family_of(aim.pattern.core) for _, aim in self._open}
        self._bearings: dict[str, list[Bearing]] = {}
        self._mosts: dict[tuple[str, bool], float] = {}

    def _near(self, claim: Claim) -> Sequence[tuple[int, Aim]]:
        own = self._by_topic.get(claim.topic, ())
        if self._open and (None in self._families or family_of(claim.core) in self._families):
            return [*own, *self._open]
        return own

    def bearings(self, claim: Claim) -> Sequence[Bearing]:
        if (found := self._bearings.get(claim.text)) is not None:
            return found
        if not (near := self._near(claim)):
            return ()
        found = []
        for place, aim in near:
            goal = self._goals[place]
            denied = None if (is_match := aim.matches(claim)) else aim.denied_by(claim)
            if (is_match or denied) and is_match != aim.is_want:
                found.append(Bearing(place, -goal.weight * aim.share, None))
            elif (is_match or denied) and not (goal.indirect and self._is_outright(place, claim)):
                found.append(Bearing(place, goal.weight * aim.share, denied))
        self._bearings[claim.text] = found
        return found

    def _is_outright(self, place: int, claim: Claim) -> bool:
        """Rules in a circle may pass a goal's own claim down to itself."""
        own = next(aim for at, aim in self.aims if at == place)
        return own.matches(claim) if own.is_want else own.denied_by(claim) is not None

    def _most(self, claim: Claim, is_aired: bool) -> float:
        """The most that it can serve. There is nothing to deny on a topic that is not aired."""
        if (most := self._mosts.get(key := (claim.text, is_aired))) is None:
            weights: dict[str, float] = {}
            for place, weight, denied in self.bearings(claim):
                goal = self._goals[place].id
                if (is_aired or not denied) and outweighs(weight, weights.get(goal, 0)):
                    weights[goal] = weight
            most = self._mosts[key] = sum(it for it in weights.values() if it > 0)
        return most

    @cached_property
    def suggested(self) -> Collection[Claim]:
        """What it wants thought, and the negation of what it would avoid."""
        claims = (it.claim if it.is_want else it.claim.negated() for _, it in self.aims if it.claim)
        return dict.fromkeys(claims)

    @cached_property
    def _wanted(self) -> Collection[Claim]:
        """Of what it suggests, all that could serve before anyone has said anything."""
        wants = (it.claim for _, it in self.aims if it.claim and it.is_want)
        is_open = any(it.is_want for _, it in self._open)
        return self.suggested if is_open else list(dict.fromkeys(wants))

    def prospects(
        self, held: Sequence[Claim], aired: Collection[str]
    ) -> Iterator[tuple[Claim, float]]:
        """Each claim that is held or suggested and could serve, with the most that it could."""
        near = [it for it in held if it.topic in self._by_topic or (self._open and self._near(it))]
        denials = [it for it in self.suggested if it.topic in aired]
        for claim in (*near, *self._wanted, *denials):
            if most := self._most(claim, claim.topic in aired):
                yield claim, most


@lru_cache(maxsize=256)
def _names_me(rulebook: Rulebook) -> bool:
    return any(it.names_me for it in rulebook.rules.values())


class Scheme:
    """A character's designs on everyone. Hearers who are alike to its intents share theirs."""

    def __init__(self, intents: Sequence[Intent]) -> None:
        self.intents, self._designs = intents, dict[object, Designs]()
        self._named: set[object] = set()
        self._is_open = False
        for _, aim in intents:
            pattern, binding = aim.pattern, aim.binding
            assert pattern.inner
            self._named.update(binding.values(), (pattern.subject,))
            claim = aim_at(pattern.inner, binding, True).claim
            self._named.update((claim.subject, claim.object) if claim else ())
            self._is_open |= claim is None

    def on(self, stage: Stage, hearer: str) -> Designs:
        rulebook = rulebook_of(stage, hearer)
        in_rules = hearer if rulebook and _names_me(rulebook) else None
        key = rulebook, hearer if self._is_open or hearer in self._named else in_rules
        if (designs := self._designs.get(key)) is None:
            aims: list[tuple[int, Aim]] = []
            for place, (_, aim) in enumerate(self.intents):
                pattern = aim.pattern
                bound = bind_term(aim.binding, pattern.subject, hearer)
                if pattern.inner and bound is not None:
                    thought = aim_at(pattern.inner, bound, aim.is_want == pattern.positive)
                    is_closed = thought.claim and is_firsthand(stage, hearer, thought.claim)
                    beneath = passed_down(thought, None if is_closed else rulebook, in_rules)
                    aims += [(place, it) for it in beneath]
            if len(self._designs) == _HEARERS:
                self._designs.clear()
            designs = self._designs[key] = Designs(self.intents, aims)
        return designs


def scheme_of(stage: Stage, name: str, intents: Sequence[Intent]) -> Scheme:
    """The one that a character had last, unless its intents have changed."""
    last = stage.of_the_cast("schemes", dict[str, Scheme])
    if (scheme := last.get(name)) is None or scheme.intents != intents:
        scheme = last[name] = Scheme(intents)
    return scheme
