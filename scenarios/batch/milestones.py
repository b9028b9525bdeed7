"""What one run came to, in words by which it can be compared with others."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

from ...actors.rules import history
from ...actors.state.claim_text import sentence
from ...actors.state.claims import Claim
from ...actors.state.grounds import GroundsRecord
from ...actors.state.holding_records import HoldingSet
from ...actors.state.log import EventRecord
from ...actors.state.world_state import WorldState
from ...actors.values.prose import on_one_line

Kind = Literal["casting", "lie", "action", "conclusion", "arc"]


class Milestone(NamedTuple):
    """`name` is a role's or an arc's. Of two that fit the same runs, the less `vague` is shown."""

    kind: Kind
    text: str
    name: str = ""
    vague: bool = False


class Conclusion(NamedTuple):
    tick: int
    holder: str
    rule: str
    claim: Claim
    is_held: bool


def conclusions(world: WorldState) -> Iterator[Conclusion]:
    """Each time that a rule gave grounds for a claim, whether or not it came to be held."""
    has_rules = world.stage.definitions and world.stage.definitions.rules
    for character in world.stage.cast() if has_rules else ():
        for _, tick, made in history.rows(world, character.id):
            for it in made:
                if type(it) is HoldingSet and (rule := it.record.source.rule):
                    yield Conclusion(tick, character.id, rule, it.claim, is_held=True)
                elif type(it) is GroundsRecord:
                    is_held = it.confidence is not None
                    for rule in (each.origin for each in it.grounds if each.is_of_a_rule):
                        yield Conclusion(tick, character.id, rule, it.claim, is_held)


def tellings_and_actions(world: WorldState) -> list[EventRecord]:
    actions = world.stage.definitions.actions if world.stage.definitions else ()
    return list(history.events(world, "tell", *(it.id for it in actions)))


def milestones(
    world: WorldState,
    casting: Sequence[tuple[str, str]],
    arcs: Sequence[tuple[str, int]],
    events: Sequence[EventRecord],
    concluded: Sequence[Conclusion],
) -> dict[Milestone, int]:
    """With the first tick of each. Casting comes before tick 0."""
    stage, first = world.stage, dict[Milestone, int]()
    said, name = cache(partial(sentence, stage)), cache(stage.name_of)

    def note(tick: int, kind: Kind, text: str, name: str = "", vague: bool = False) -> None:
        first.setdefault(Milestone(kind, on_one_line(text), name, vague), tick)

    for role, value in casting:
        note(-1, "casting", f"{role} is {name(value)}", role)
    for arc, tick in arcs:
        note(tick, "arc", f"the arc {arc} happens", arc)
    for event in events:
        who = name(event.source or "")
        if event.deed:
            note(event.tick, "action", f"{who} takes the action {event.type}")
            note(event.tick, "action", f"someone takes the action {event.type}", vague=True)
        elif event.told and event.told.is_lie:
            note(event.tick, "lie", f"{who} lies")
            note(event.tick, "lie", f"{who} lies that “{said(event.told.claim)}”")
            note(event.tick, "lie", "someone lies", vague=True)
    for it in concluded:
        if it.is_held:
            note(it.tick, "conclusion", f"{name(it.holder)} concludes “{said(it.claim)}”")
    return first
