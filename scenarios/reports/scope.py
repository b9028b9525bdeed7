"""The characters and the ticks that a report or a table is asked to cover."""

from collections.abc import Iterable
from typing import NamedTuple

from ...actors.rules import history
from ...actors.state.stage_records import Entity
from ...actors.state.world_state import WorldState
from ...actors.values.convert import convert_field
from ...actors.values.errors import InvalidError
from ...actors.values.fields import Count


class Scope(NamedTuple):
    """`world` is as it stood at the last tick wanted. `who` is empty if nobody was singled out."""

    world: WorldState
    who: list[Entity]
    first: int

    @property
    def last(self) -> int:
        return self.world.clock.tick


def scope_of(world: WorldState, who: str | Iterable[str], since: int, until: int | None) -> Scope:
    """An entry of `who` is an id, a name, or several of them with commas between."""
    if until is not None:
        world = world.at(convert_field("until", until, Count))
    if convert_field("since", since, Count) > world.clock.tick:
        raise InvalidError(f"since is {since}, which is past the last tick, {world.clock.tick}.")
    stage = world.stage
    entries = list(who) if isinstance(who, Iterable) and not isinstance(who, str) else [who]
    if not all(isinstance(entry, str) for entry in entries):
        raise InvalidError("who takes a character's id or name, or a list of them.")
    named = (
        stage.character(name)
        for entry in entries
        for name in ([entry] if stage.lookup(entry) else entry.split(","))
    )
    first = max(int(since), history.whole_since(world))
    return Scope(world, list({each.id: each for each in named}.values()), first)
