"""What a batch keeps of one run."""

from attrs import frozen

from ...actors.motives.arcs import ArcFinder
from ...actors.rules import history
from ...actors.state.deeds import Casting
from ...actors.state.holding_records import HoldingSet
from ...actors.state.log import STAGE, Skipped
from ...actors.state.stage_records import FactRecord
from ...actors.state.world_state import WorldState
from ...runtime.saved_world import moment_of
from ..expectations import ExpectationOutcome
from ..run import RunResult
from .milestones import Milestone, conclusions, milestones, tellings_and_actions
from .stoppers import Named, Stopper, fired_in, stoppers_in


@frozen
class Played:
    """`fired`, `phases` and `arcs` are names with their ticks, in order. `skipped` is the reason
    for each beat, by its index, and `turn_error` that for the first of the `failed_turns`.
    `facts` gives, by claim, the id of each that is not public."""

    seed: int
    digest: str
    outcomes: list[ExpectationOutcome]
    triggers: list[str]
    fired: list[tuple[str, int]]
    phases: list[tuple[str, int]]
    casting: tuple[tuple[str, str], ...]
    arcs: list[tuple[str, int]]
    milestones: dict[Milestone, int]
    used: set[Named]
    stoppers: dict[Named, Stopper]
    skipped: dict[int, str]
    facts: dict[str, str | None]
    first_holders: dict[str, list[str]]
    learned: set[str]
    failed_turns: int
    turn_error: str
    seconds: float = 0.0


@frozen
class Erred:
    seed: int
    message: str
    seconds: float = 0.0


def _arcs(world: WorldState) -> list[tuple[str, int]]:
    found: list[tuple[str, int]] = []
    for arc in world.stage.definitions.arcs if world.stage.definitions else ():
        (finder := ArcFinder(arc)).read(world)
        found += sorted((arc.id, steps[-1].happening.tick) for steps in finder.found.values())
    return found


def observed(result: RunResult, seed: int, known: set[Named], is_searched: bool) -> Played:
    """What is `known` to have fired in another run of the batch needs no more looking into."""
    world = moment_of(result)
    canon = [fact for _, fact in history.changes(world, STAGE, FactRecord)]
    learned = {fact.claim.text for fact in canon if fact.visibility == "public"}
    canon += world.declared.facts.values() if world.declared else ()
    facts: dict[str, str | None] = {}
    for fact in canon:
        if fact.visibility != "public" and not facts.get(fact.claim.text):
            facts[fact.claim.text] = fact.id if fact.named else None

    first_holders: dict[str, list[str]] = {}
    cast = world.stage.cast()
    for character in cast if facts else ():
        held: dict[str, int] = {}
        for tick, change in history.changes(world, character.id, HoldingSet):
            if change.claim.text in facts:
                held.setdefault(change.claim.text, tick)
        for claim, tick in held.items():
            if tick:
                learned.add(claim)
            else:
                first_holders.setdefault(claim, []).append(character.id)
    learned.update(claim for claim, holders in first_holders.items() if len(holders) == len(cast))

    notes = [note for _, note in history.notes(world, Skipped)]
    turn_errors = [note.reason for note in notes if note.operation == "turn"]
    casting, arcs = (world.stage.kept.one(Casting) or Casting()).roles, _arcs(world)
    events, concluded = tellings_and_actions(world), list(conclusions(world))
    used = fired_in(world, events, concluded, known) | known
    return Played(
        seed=seed,
        digest=result.status().digest,
        outcomes=result.expectations,
        triggers=list(world.clock.triggers),
        fired=history.firings(world),
        phases=history.phases_entered(world),
        casting=casting,
        arcs=arcs,
        milestones=milestones(world, casting, arcs, events, concluded),
        used=used,
        stoppers=stoppers_in(world, used) if is_searched else {},
        skipped={int(note.name): note.reason for note in notes if note.origin == "beat"},
        facts=facts,
        first_holders={
            claim: holders for claim, holders in first_holders.items() if claim not in learned
        },
        learned=learned,
        failed_turns=len(turn_errors),
        turn_error=turn_errors[0] if turn_errors else "",
    )
