"""What goes on a world's page, when not everything will fit."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...actors.rules import history
from ...actors.rules.holds import canon_on
from ...actors.state.claims import Claim
from ...actors.state.log import STAGE
from ...actors.state.stage_records import Entity, FactRecord
from ..shared.timeline import sampled_ticks
from .scope import Scope


class Budget(NamedTuple):
    """The most that a page takes of each thing. A strand is one character's hold on one claim."""

    characters: int = 40
    named_characters: int = 200
    claims: int = 5000
    strands: int = 6000
    stops: int = 301
    points: int = 600_000
    notes: int = 30_000
    tellings: int = 24_000
    premises: int = 24_000
    events: int = 12_000
    memories: int = 2000
    moods: int = 4000
    actions: int = 2000
    arcs: int = 200
    phases: int = 200
    spaces: int = 60
    relationships: int = 40
    letters: int = 400

    def halved(self) -> "Budget":
        return Budget(*(max(2, most // 2) for most in self))


class Choice(NamedTuple):
    """`claims` are in the order of the grid, and `ticks` are the stops of the slider."""

    cast: list[Entity]
    claims: list[Claim]
    ticks: list[int]
    public: set[Claim]
    """Those of the claims that have ever been public facts."""
    strands: int
    claims_left_out: int


def _prominence(character: Entity) -> tuple[int, bool]:
    """Those declared singly come first, and then the first of each crowd, the second, and so on."""
    number = re.search(r"-([0-9]{1,9})$", character.id)
    return int(number[1]) if number else 0, character.type not in ("persona", "user")


def _cast(scope: Scope, budget: Budget) -> list[Entity]:
    if scope.who:
        return scope.who[: budget.named_characters]
    first = sorted(scope.world.stage.cast(), key=_prominence)[: budget.characters]
    return sorted(first, key=lambda character: character.order)


def _heard_of(scope: Scope, holder: str) -> list[Claim]:
    """What a character held or dismissed within the scope, in the order that it first did."""
    found = {}
    if scope.first:
        records = next(history.minds(scope.world, holder, [scope.first - 1])).mind.holdings.records
        found = dict.fromkeys(record.claim for record in records)
    made = history.holding_changes(scope.world, holder)
    return list(found | dict.fromkeys(it.claim for it in made if it.tick >= scope.first))


def choose(scope: Scope, budget: Budget, landmarks: Sequence[int]) -> Choice:
    """Claims rank by whether they are disputed, then named, then by how many hold them."""
    world, cast = scope.world, _cast(scope, budget)
    facts = [fact for _, fact in history.changes(world, STAGE, FactRecord)]
    holders, holders_shown = Counter[Claim](), Counter[Claim]()
    shown = {character.id for character in cast}
    place = dict.fromkeys((fact.claim for fact in facts), 1 << 30)
    for character in scope.who or world.stage.cast():
        for position, claim in enumerate(_heard_of(scope, character.id)):
            holders[claim] += 1
            holders_shown[claim] += character.id in shown
            place[claim] = min(position, place.get(claim, position))
    public = {fact.claim for fact in facts if fact.visibility == "public"}
    named = {fact.claim for fact in facts if fact.named}
    versions = Counter(claim.topic for claim in place)

    def rank(claim: Claim) -> tuple[int, ...]:
        disputed = versions[claim.topic] > 1 or canon_on(world.stage, claim)[0] == "contradicts"
        plain = claim.depth > 0, not disputed, claim not in named, not holders_shown[claim]
        return *plain, -holders[claim], place[claim]

    chosen: set[Claim] = set()
    strands = 0
    for claim in sorted(place, key=rank)[: budget.claims]:
        cost = len(cast) if claim in public else holders_shown[claim]
        if strands + cost <= budget.strands:
            chosen.add(claim)
            strands += cost

    # Versions of one matter stand together, and what others are thought to think comes last.
    topics = {topic: order for order, topic in enumerate(versions)}
    claims = sorted(filter(chosen.__contains__, place), key=lambda it: (it.depth, topics[it.topic]))
    stops = max(2, min(budget.stops, budget.points // max(1, strands)))
    ticks = {scope.first + tick for tick in sampled_ticks(scope.last - scope.first, stops)}
    ticks.update(list(dict.fromkeys(landmarks))[: stops // 4])
    return Choice(
        cast=cast,
        claims=claims,
        ticks=sorted(ticks),
        public=public & chosen,
        strands=strands,
        claims_left_out=len(place) - len(chosen),
    )
