"""Which rules, goals and actions fired in a run, and what stopped the others."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...actors.motives.goals import Motives
from ...actors.motives.happenings import fitted, happenings
from ...actors.motives.options import consider, courses_for
from ...actors.motives.repertoire import Action, repertoire_of
from ...actors.operations.choosing.goals import motives_of
from ...actors.reasoning.knower import Knower
from ...actors.reasoning.patterns import ME, Binding
from ...actors.reasoning.query import needs_of, query_of
from ...actors.reasoning.rulebook import rulebook_of
from ...actors.reasoning.support import TINY
from ...actors.reasoning.who import had_by
from ...actors.rules import history
from ...actors.state.definitions import ActionRecord, Definitions, Guarded
from ...actors.state.log import EventRecord, Skipped
from ...actors.state.world_state import WorldState
from ...actors.values.errors import TooLargeError
from ...actors.values.fields import spellings
from .milestones import Conclusion

Named = tuple[str, str]
"""`rule`, `goal` or `action`, and an id."""
SEARCHED = 5
"""In how many of a batch's first seeds the stoppers are looked for."""


class Stopper(NamedTuple):
    """The greater the `progress`, the nearer that `character` came."""

    progress: tuple[int, float]
    character: str
    clause: str | None
    reason: str


def _stopper(me: Knower, it: Guarded, start: Binding) -> Stopper | None:
    """The clause after the longest run of them that is true."""
    if matches := (whole := query_of(it.if_, it.unless)).matches(me, start):
        blocks = [whole.block(me, each.binding) for each in matches]
        if not (blocks[0] and all(blocks)):
            return None
        text = blocks[0][0].text
        return Stopper((2, 0), me.me, f"unless {text}", f"blocked by `unless: {text}`")
    clauses = sorted(it.if_, key=lambda each: bool(needs_of(each) - set(start)))
    count = len(clauses) - 1
    while count and not query_of(tuple(clauses[:count])).matches(me, start):
        count -= 1
    text, before = clauses[count].text, " along with the clauses before it" * bool(count)
    return Stopper((1, count), me.me, text, f"`{text}` was not true{before}")


def _of_an_action(me: Motives, action: Action, start: Binding) -> Stopper:
    consider(me, action.record)
    if stopper := _stopper(me, action.record, start):
        return stopper
    score = max((it.score for it in courses_for(me, action, start)), default=0)
    reason = "it was open, but was not chosen" if score > TINY else f"it scored {score:g} at best"
    return Stopper((3, score), me.me, None, reason)


def _occasions(world: WorldState, action: ActionRecord, me: str) -> Iterator[tuple[int, Binding]]:
    """The ticks at which a character had something to react to, and what that bound."""
    upon = action.upon
    assert upon
    types = {"event": spellings(upon.name or ""), "tell": {"tell"}}.get(upon.kind, set())
    for entry in history.moments(world, [me], types):
        logged = entry.logged.values()
        for it in happenings(entry.number, entry.tick, entry.changed, logged, [upon.kind]):
            is_mine = not it.event or (it.to == me if it.kind == "tell" else me in it.event.seen)
            if is_mine and (start := fitted(upon, it, {ME: me})) is not None:
                yield it.tick, start


def _at(world: WorldState, name: str, idle: Collection[Named]) -> Iterator[tuple[Named, Stopper]]:
    """All but reactions, for one character at the end of one tick."""
    me, book = motives_of(world, name), rulebook_of(world.stage, name)
    repertoire = repertoire_of(world.stage, name)
    for rule in book.rules.values() if book else ():
        if (key := ("rule", rule.id)) in idle:
            knower = Knower(name, me.mind, world.stage)
            met = Stopper((3, 0), name, None, "its clauses were true, but it concluded nothing")
            yield key, _stopper(knower, rule.record, rule.start(name)) or met
    for goal, _, _ in repertoire.goals:
        me.occasion = f"goal {goal.id}"
        if (key := ("goal", goal.id)) in idle and (found := _stopper(me, goal, {ME: name})):
            yield key, found
    for action in repertoire.actions:
        if (key := ("action", action.record.id)) in idle:
            yield key, _of_an_action(me, action, {ME: name})


def _defined(world: WorldState) -> dict[Named, Guarded]:
    given = world.stage.definitions or Definitions()
    kinds = {"rule": given.rules, "goal": given.goals, "action": given.actions}
    return {(kind, it.id): it for kind, each in kinds.items() for it in each}


def _havers(world: WorldState, wanted: Sequence[Guarded]) -> list[str]:
    return [it.id for it in world.stage.cast() if had_by(world.stage, it.id, wanted)]


def fired_in(
    world: WorldState,
    events: Sequence[EventRecord],
    concluded: Sequence[Conclusion],
    known: Collection[Named],
) -> set[Named]:
    """No record says who had a goal, so it is worked out, unless it is `known` to have fired."""
    fired = {("rule", it.rule) for it in concluded}
    fired.update(("action", it.type) for it in events if it.deed)
    fired.update(("goal", it.told.goal) for it in events if it.told and it.told.goal)
    goals = {key: it for key, it in _defined(world).items() if key[0] == "goal"}
    for tick in range(world.clock.tick + 1):
        if not (left := [it for key, it in goals.items() if key not in fired and key not in known]):
            break
        for name in _havers(then := world.at(tick), left):
            with suppress(TooLargeError):
                fired.update(("goal", it.goal.id) for it in motives_of(then, name).pursuits)
    return fired


def stoppers_in(world: WorldState, known: Collection[Named]) -> dict[Named, Stopper]:
    """For each that is not `known` to have fired, the nearest that anyone came."""
    idle = {key: it for key, it in _defined(world).items() if key not in known}
    nearest: dict[Named, Stopper] = {}

    def note(key: Named, it: Stopper) -> None:
        if key not in nearest or it.progress > nearest[key].progress:
            nearest[key] = it

    for tick in range(world.clock.tick + 1) if idle else ():
        for name in _havers(then := world.at(tick), list(idle.values())):
            with suppress(TooLargeError):  # A search that play never made must not fail the run.
                for found in _at(then, name, idle):
                    note(*found)
    for key, it in idle.items():
        if isinstance(it, ActionRecord) and it.upon:
            for name in _havers(world.at(0), [it]):
                text = it.upon.text
                note(key, Stopper((0, 0), name, f"upon {text}", f"`upon: {text}` did not happen"))
                for tick, start in _occasions(world, it, name):
                    me = motives_of(then := world.at(tick), name)
                    for action in repertoire_of(then.stage, name).reactions.get(it.upon.kind, ()):
                        with suppress(TooLargeError):
                            if action.record.id == it.id:
                                note(key, _of_an_action(me, action, start))
    for _, skip in history.notes(world, Skipped) if idle else ():
        if (key := ("action", skip.operation.partition("act ")[2])) in idle:
            note(key, Stopper((4, 0), skip.name, None, f"the world refused it: {skip.reason}"))
    return nearest
