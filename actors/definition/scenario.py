"""A scenario: a world's rules and its first state."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from attrs import Factory, field, frozen

from ..operations.declare import (
    CharacterEntry,
    ConnectionEntry,
    PredicateEntry,
    SpaceEntry,
    ThingEntry,
    Trigger,
)
from ..operations.facts import FactEntry
from ..operations.holdings_write import HoldingEntry
from ..operations.relationships import RelateRequest
from ..operations.status import Environment
from ..operations.steps import Beat
from ..state.curves import Curve, for_memories
from ..state.hooks import Hooks
from ..state.stage import Stage
from ..values.convert import INTERNAL
from ..values.fields import Count, Data, Label, Positive, Roster, Several, Time, Unit, Whole
from ..values.prose import Prose, packed
from .behaviours import Behaviour
from .expectations import Expectation


class Origin:
    """Where a scenario came from. One that came from a file can name its lines."""

    def place(self, *path: str | int) -> str:
        """`file:line` for a path of keys and indices, or nothing."""
        return ""


@frozen(kw_only=True, eq=False, repr=False)
class Scenario:
    """A scenario that has been read and checked. Its fields are the keys of the file."""

    name: Label = "Untitled story"
    timescale: Label = "tick"
    ticks: Count = 10
    seed: Whole = 0
    seeds: Several = 1
    start: Time = 1_735_689_600_000
    seconds_per_tick: Positive = 86400.0
    phase: Label = "start"
    default_trust: Unit = 0.5
    emotion_retention: Unit = 0.5
    vocabulary: Literal["strict", "open"] = "strict"
    hooks: str | None = None
    hook_timeout: Positive = 30.0
    on_turn_error: Literal["fail", "skip"] = "fail"
    params: Data = Factory(dict)
    identity: Data = Factory(dict)
    culture: Data = Factory(dict)
    environment: Environment = Factory(Environment)
    spaces: Roster[SpaceEntry] = Factory(dict)
    connections: Sequence[ConnectionEntry] = ()
    characters: Roster[CharacterEntry]
    things: Roster[ThingEntry] = Factory(dict)
    predicates: Roster[PredicateEntry] = Factory(dict)
    facts: Sequence[FactEntry] = ()
    holdings: Sequence[HoldingEntry] = ()
    relationships: Sequence[RelateRequest] = ()
    forgetting: Curve = Factory(Curve)
    memory_forgetting: Curve = Factory(Curve)
    behaviours: Sequence[Behaviour] = ()
    triggers: Sequence[Trigger] = ()
    script: Sequence[Beat] = ()
    expect: Sequence[Expectation] = ()

    code: Hooks = field(factory=Hooks, metadata=INTERNAL)
    declared: Stage | None = field(default=None, metadata=INTERNAL)
    """A stage with all that the scenario ever declares, in its script and triggers too."""
    origin: Origin = field(factory=Origin, metadata=INTERNAL)

    def __attrs_post_init__(self) -> None:
        for_memories(self.memory_forgetting)

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}>"

    @cached_property
    def packed_params(self) -> Prose | None:
        return packed(self.params)

    @cached_property
    def beats(self) -> dict[int, list[tuple[int, Beat]]]:
        """The script by tick, each beat with its index."""
        by_tick: dict[int, list[tuple[int, Beat]]] = {}
        for index, beat in enumerate(self.script):
            by_tick.setdefault(beat.at, []).append((index, beat))
        return by_tick
