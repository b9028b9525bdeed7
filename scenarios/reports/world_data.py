"""Everything that a world's page shows, as the plain data that its script reads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ...actors.operations.status import casting_of
from ...actors.operations.why_text import Words
from ...actors.rules import history
from ...actors.rules.holds import canon_on
from ...actors.state.claim_text import sentence
from ...actors.state.claims import Claim, claim_of
from ...actors.state.log import STAGE
from ...actors.state.stage import Stage
from ...actors.state.stage_records import SPACES, Entity
from ...actors.state.world_state import WorldState
from ...actors.values.errors import clip
from ...actors.values.times import to_iso
from ..shared.words import counted, listed
from .character_data import CharacterData
from .deed_data import DeedData
from .news_data import NewsData
from .page_budget import Budget, Choice, choose
from .phase_data import milestones
from .runs import Phrases, runs
from .scope import Scope
from .spread_data import Spread


def _surveyed(world: WorldState, choice: Choice, budget: Budget) -> Spread:
    share = max(1, budget.tellings // max(1, len(choice.claims)))
    spread = Spread(world, choice.claims, choice.ticks, share)
    retired: dict[str, int] = {}
    if any(character.retired for character in world.stage.cast()):
        for tick, entity in history.changes(world, STAGE, Entity):
            if entity.retired:
                retired.setdefault(entity.id, tick)
    for character in world.stage.cast():
        spread.survey(character.id, retired.get(character.id))
    return spread


def _standing(stage: Stage, claim: Claim, said: Phrases) -> list[Any]:
    """`[canon's verdict, the visibility of a fact that says just this, the truth instead]`."""
    verdict, truth = canon_on(stage, claim)
    own = stage.stating(claim)
    instead = said[truth.claim.text] if truth and verdict == "contradicts" else None
    return [verdict, own[-1].visibility if own else None, instead]


def _tellings(spread: Spread, said: Phrases, disbelieved: set[int]) -> list[list[Any]]:
    found = []
    for index, (acquisition, link, parent) in enumerate(spread.nodes):
        ending = (
            (link.tick, "dismissed") if index in disbelieved else spread.endings.get(acquisition)
        )
        twist = "lie" if link.lie else "misremembered" if link.mutated_from else None
        found.append(
            [
                link.holder,
                said[link.claim],
                link.tick,
                link.how,
                link.speaker,
                parent,
                twist,
                ending,
            ]
        )
    return found


def _spaces(stages: Sequence[Stage], cast: Sequence[Entity], most: int) -> list[dict[str, Any]]:
    """If there are too many, those where the characters shown spend most time."""
    last = stages[-1]
    visits = Counter(stage.position(each.id).space for stage in stages for each in cast)
    busiest = sorted(last.in_order(SPACES), key=lambda space: -visits[space.id])[:most]
    return [
        {
            "id": space.id,
            "capacity": space.capacity,
            "exits": list(dict.fromkeys(other for other, _ in last.exits(space.id)))[:most],
            "count": runs(len(stage.present.get(space.id, ())) for stage in stages),
        }
        for space in sorted(busiest, key=lambda space: space.order)
    ]


def _omissions(scope: Scope, choice: Choice, counts: dict[tuple[str, ...], int]) -> Iterator[str]:
    stage = scope.world.stage
    cast, unit, span = len(stage.cast()), stage.settings.timescale, scope.last - scope.first + 1
    if len(choice.cast) < cast:
        yield (
            f"It follows {len(choice.cast):,} of the {cast:,} characters. The rest appear in the"
            " counts and the trees. Choose whom to follow with --who."
        )
    if len(choice.ticks) < span:
        yield (
            f"The slider stops at {len(choice.ticks):,} of the {span:,} ticks. To see every {unit}"
            " of a shorter stretch, use --since and --until."
        )
    if lost := [counted(count, *what) for what, count in counts.items() if count]:
        yield f"There was no room for {listed(lost)}. The commands ask and export have them."


def world_data(scope: Scope, budget: Budget) -> dict[str, Any]:
    world, stage = scope.world, scope.world.stage
    marks, marks_left_out = milestones(scope, budget.phases)
    choice = choose(scope, budget, [mark.tick for mark in marks])
    moments = [(it.stage, it.clock.phase) for it in map(world.at, choice.ticks)]
    stages = [each for each, _ in moments]
    spread = _surveyed(world, choice, budget)
    characters = CharacterData(scope, choice, stages, spread, budget)
    cast = [characters.data_of(character) for character in choice.cast]
    spread.add_the_rest()
    said = Phrases((claim.text, row) for row, claim in enumerate(choice.claims))
    deeds = DeedData(scope, spread, said, budget)
    proofs = spread.add_proofs(budget.premises)

    topics = Phrases()
    drawn = Counter(
        node.link.claim for at, node in enumerate(spread.nodes) if at not in characters.disbelieved
    )
    rows: list[dict[str, Any]] = [
        {
            "topic": topics[claim.topic],
            "canon": runs(_standing(each, claim, said) for each in stages),
            "holders": runs(spread.holders(claim)),
            "undrawn": max(0, spread.totals[claim.text] - drawn[claim.text]),
        }
        for claim in choice.claims
    ]
    tellings = _tellings(spread, said, characters.disbelieved)
    proved = [
        [
            at,
            spread.nodes[at].link.rule,
            None if basis is None else [(said[c], n) for c, n in basis],
        ]
        for at, basis in proofs.items()
    ]
    spaces = _spaces(stages, choice.cast, budget.spaces)
    news = NewsData(scope, choice, characters.phrases, budget)
    left_out: dict[tuple[str, ...], int] = {
        ("claim",): choice.claims_left_out,
        ("link of the trees", "links of the trees"): sum(row["undrawn"] for row in rows),
        ("proof",): sum(it is None for it in proofs.values()),
        ("line of history", "lines of history"): characters.notes_left_out,
        ("relationship",): characters.relationships_left_out,
        ("memory", "memories"): characters.memories.left_out,
        ("version of a memory", "versions of memories"): characters.memories.versions_left_out,
        ("change of mood", "changes of mood"): characters.moods.left_out,
        ("event",): news.left_out,
        **deeds.left_out,
        ("phase or firing", "phases and firings"): marks_left_out,
        ("space",): len(stage.in_order(SPACES)) - len(spaces),
    }
    mentioned = {each.id for each in choice.cast}
    mentioned.update(node.link.holder for node in spread.nodes)
    mentioned.update(node.link.speaker for node in spread.nodes if node.link.speaker)
    mentioned.update(relationship["toward"] for each in cast for relationship in each["bonds"])
    mentioned.update(space.id for space in stage.in_order(SPACES))

    def short(text: str) -> str:
        return clip(text, budget.letters)

    return {
        "title": stage.settings.name or "A saved world",
        "unit": stage.settings.timescale,
        "seed": str(stage.settings.seed),
        "castSize": len(stage.cast()),
        "singledOut": bool(scope.who),
        "leftOut": list(_omissions(scope, choice, left_out)),
        "ticks": choice.ticks,
        "times": [to_iso(stage.settings.time_ms(tick)) for tick in choice.ticks],
        "phase": runs(phase for _, phase in moments),
        "environment": runs(_surroundings(each, budget.letters) for each in stages),
        "milestones": [
            mark._replace(reason=mark.reason and clip(mark.reason, 2 * budget.letters))._asdict()
            for mark in marks
        ],
        "news": news.lines,
        "names": [[name, short(stage.name_of(name))] for name in sorted(mentioned)],
        "spaces": spaces,
        "cast": cast,
        "rows": rows,
        "claims": [[short(text), short(sentence(stage, claim_of(text)))] for text in said],
        "tellings": tellings,
        "proofs": proved,
        "noticings": [
            [at, short(Words(world, link.holder).noticing(link.thing, link.event))]
            for at, (_, link, _) in enumerate(spread.nodes)
            if link.thing
        ],
        "deeds": deeds.deeds,
        "arcs": deeds.arcs,
        "casting": [[role, short(stage.name_of(it))] for role, it in casting_of(stage).items()],
        "phrases": list(characters.phrases),
    }


def _surroundings(stage: Stage, letters: int) -> str:
    around = stage.environment
    return clip(
        " · ".join(filter(None, (around.location, around.weather, around.ambiance))), letters
    )
