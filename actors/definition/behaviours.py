"""The built-in behaviours: what characters do in their turns without any code."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, compress
from operator import mul
from typing import Annotated, Any, ClassVar, Literal

from attrs import frozen

from ..motives.goals import Motives, Stakes
from ..motives.talk import best_to_say, keeps_secret, may_garble
from ..operations.base import Call
from ..operations.move import MoveRequest
from ..operations.table import Writes
from ..operations.tell import GossipRequest, TalkRequest
from ..rules.sight import is_open
from ..state.claims import Claim, claim_of
from ..state.mind import Mind
from ..state.stage import Stage
from ..state.stage_records import Entity
from ..state.viewpoint import Surroundings
from ..values import random_draws
from ..values.convert import as_mapping, chosen, converter, structure_under
from ..values.errors import InvalidError, Problem, ProblemsError
from ..values.fields import CharacterRef, SpaceRef, Unit


class Company:
    """Who is where during one tick's turns, sorted once for all of them."""

    def __init__(self, around: Surroundings) -> None:
        self.around, self.stage, self.tick = around, around.stage, around.clock.tick
        self._rooms: dict[str | None, list[str]] = {}

    @cached_property
    def everyone(self) -> list[str]:
        stage = self.stage
        return stage.of_the_cast(
            "active", lambda: sorted(it.id for it in stage.cast() if not it.retired)
        )

    def beside(self, character: str) -> list[str]:
        space = self.stage.space_of(character)
        if space not in self._rooms:
            self._rooms[space] = self.stage.occupants(space)
        return self._rooms[space]


@frozen(kw_only=True)
class Behaviour:
    """`who` limits it to some characters. Otherwise every persona and secondary has it."""

    name: ClassVar[str]
    who: Annotated[
        Sequence[CharacterRef] | None,
        "The characters who behave so. By default, every persona and secondary.",
    ] = None

    def act(
        self, me: Entity, mind: Mind, company: Company, luck: list[float], motives: Motives | None
    ) -> Call | None:
        raise NotImplementedError


@frozen
class Gossip(Behaviour):
    """Tells one other character one holding, drawn by salience × confidence."""

    name = "gossip"
    chance: Annotated[Unit, "How likely it is in each turn."] = 0.5
    reach: Annotated[
        Literal["space", "world"],
        "Whether the hearer is drawn from the same space or from everyone.",
    ] = "space"
    mutate: Annotated[
        Unit, "How likely the object is misremembered as one of the `alternatives`."
    ] = 0.0
    slip: Annotated[Unit, "How likely a secret is not kept from an outsider."] = 0.0

    def act(
        self, me: Entity, mind: Mind, company: Company, luck: list[float], motives: Motives | None
    ) -> Call | None:
        whom, what, slips, errs, how = luck[1:6]
        stage = company.stage
        if not (held := mind.holdings).records:
            return None
        near = company.everyone if self.reach == "world" else company.beside(me.id)
        if len(near) < 2:
            return None
        index = int(whom * (len(near) - 1))
        hearer = near[index + (index >= bisect_left(near, me.id))]

        weights = list(map(mul, held.salience, mind.confidences()))
        guarded = slips >= self.slip and stage.facts.has_secrets
        if guarded or held.withheld:
            for position, record in enumerate(held.records):
                kept = guarded and keeps_secret(stage, me.id, hearer, record.claim)
                if kept or record.accessibility != "available":
                    weights[position] = 0.0
        if motives and motives.designs_on(hearer).aims:
            for position, record in enumerate(held.records):
                motives.weigh_telling(hearer, record.claim, stakes := Stakes())
                weights[position] *= not stakes.is_harmed
        totals = list(accumulate(weights))
        position = bisect_right(totals, what * totals[-1])
        if position == len(totals):
            return None
        claim = held.records[position].claim
        said = _misremembered(stage, claim, how) if errs < self.mutate else None
        if said and motives:
            motives.weigh_telling(hearer, said, stakes := Stakes())
            said = None if stakes.is_harmed else said
        return Call(
            Writes.tell, GossipRequest(me.id, hearer, claim.text, held=claim, said=said), me.id
        )


@frozen
class Talk(Gossip):
    """Says the best thing that it has to say, given its goals, to one of up to eight hearers."""

    name = "talk"

    def act(
        self, me: Entity, mind: Mind, company: Company, luck: list[float], motives: Motives | None
    ) -> Call | None:
        assert motives
        slips, errs, how = luck[3:6]
        stage, near = (
            company.stage,
            company.everyone if self.reach == "world" else company.beside(me.id),
        )
        if len(near) < 2:
            return None
        draws = random_draws.uniforms(stage.settings.seed, company.tick, me.id, "hearers")
        best = best_to_say(
            motives, _some_of(near, me.id, draws), slips >= self.slip and stage.facts.has_secrets
        )
        if best is None:
            return None
        said = (
            _misremembered(stage, best.claim, how) if errs < self.mutate and not best.goal else None
        )
        if said and not may_garble(motives, best.hearer, said):
            said = None
        request = TalkRequest(
            me.id,
            best.hearer,
            best.claim.text,
            best.is_lie,
            held=best.claim,
            said=said,
            goal=best.goal,
        )
        return Call(Writes.tell, request, me.id)


def _some_of(near: Sequence[str], me: str, draws: Sequence[float]) -> list[str]:
    """The start of a shuffle of the others, which takes no longer in a crowd."""
    swapped, left, found = {bisect_left(near, me): len(near) - 1}, len(near) - 1, []
    for draw in draws[:left]:
        at, left = int(draw * left), left - 1
        found.append(near[swapped.get(at, at)])
        swapped[at] = swapped.get(left, left)
    return found


def _misremembered(stage: Stage, claim: Claim, luck: float) -> Claim | None:
    predicate = stage.predicates.get(claim.predicate or "")
    others = (
        [other for other in predicate.alternatives if other != claim.object] if predicate else []
    )
    if not (predicate and others):
        return None
    said = claim_of(
        claim.subject, predicate.id, others[int(luck * len(others))], single=predicate.single
    )
    return said if claim.positive else said.negated()


@frozen
class Wander(Behaviour):
    """Moves to an adjacent space that is open to it."""

    name = "wander"
    chance: Annotated[Unit, "How likely it is in each turn."] = 0.5

    def act(
        self, me: Entity, mind: Mind, company: Company, luck: list[float], motives: Motives | None
    ) -> Call | None:
        exits = company.stage.exits(company.stage.space_of(me.id))
        near = sorted({space for space, connection in exits if is_open(connection, me)})
        return _go(me, near[int(luck[1] * len(near))]) if near else None


@frozen
class Routine(Behaviour):
    """Moves to the stop whose number is the tick, modulo their count."""

    name = "routine"
    stops: Annotated[Sequence[SpaceRef], "Spaces to go to in turn, one a tick."]

    def __attrs_post_init__(self) -> None:
        if not self.stops:
            raise InvalidError("a routine needs at least one stop.")

    def act(
        self, me: Entity, mind: Mind, company: Company, luck: list[float], motives: Motives | None
    ) -> Call | None:
        on_a_trip = company.stage.position(me.id).goal
        return None if on_a_trip else _go(me, self.stops[company.tick % len(self.stops)])


def _go(me: Entity, space: str) -> Call:
    return Call(Writes.move, MoveRequest(me.id, space), me.id)


BEHAVIOURS = {kind.name: kind for kind in (Gossip, Talk, Wander, Routine)}


Draws = list[tuple[Behaviour, list[float]]]
"""The behaviours that a character's luck has chosen for this turn, each with that luck."""


def _gambles(
    behaviours: Sequence[Behaviour], stage: Stage
) -> list[random_draws.Gamble[tuple[str, Behaviour]]]:
    """One for each behaviour of each who takes turns."""
    limits = [None if it.who is None else frozenset(it.who) for it in behaviours]

    @cache
    def having(some: tuple[bool, ...]) -> list[tuple[Behaviour, str, float]]:
        own, had = [], Counter[str]()
        for it in compress(behaviours, some):
            had[it.name] += 1
            own.append((it, f"{it.name} {had[it.name]}", getattr(it, "chance", 1.0)))
        return own

    return [
        (random_draws.label(name, purpose), chance, (name, behaviour))
        for name in takers_of_turns(stage)
        for behaviour, purpose, chance in having(tuple(it is None or name in it for it in limits))
    ]


def takers_of_turns(stage: Stage) -> list[str]:
    def find() -> list[str]:
        return [
            it.id for it in stage.cast() if it.type in ("persona", "secondary") and not it.retired
        ]

    return stage.of_the_cast("turns", find)


def draws_for(
    behaviours: Sequence[Behaviour],
    stage: Stage,
    tick: int,
    paced: Callable[[Iterable[Any]], Iterable[Any]],
) -> dict[str, Draws]:
    """The clock draws, so that a character whose luck is to do nothing need not be woken."""
    gambles = stage.of_the_cast("behaviours", lambda: _gambles(behaviours, stage))
    chosen: dict[str, Draws] = {}
    for (name, behaviour), luck in random_draws.won(stage.settings.seed, tick, paced(gambles)):
        chosen.setdefault(name, []).append((behaviour, luck))
    return chosen


def _read_behaviour(value: Any, _: Any) -> Behaviour:
    entry = {value: None} if isinstance(value, str) else as_mapping(value)
    if len(entry) != 1:
        text = "each entry is one behaviour with its settings, as in `- gossip: {chance: 0.5}`."
        raise ProblemsError([Problem((), text)])
    ((key, settings),) = entry.items()
    behaviour: Behaviour = structure_under(key, settings, chosen(key, BEHAVIOURS, "behaviour"))
    return behaviour


converter.register_structure_hook_func(lambda kind: kind is Behaviour, _read_behaviour)
